"""Checks on what comes in: stamps, positions, and whether the vehicle gets anywhere."""

import math

from minimax_nav.guidance.command import Hold
from minimax_nav.mission.mission import Mission
from minimax_nav.mission.sensor import Sensor

Fault = tuple[Hold, str]


def out_of_range(sensor: Sensor, value: float) -> str:
    """Why a reading does not count, and the usual cure."""
    cure = "; for another unit, set the mission's sensor.threshold" * (sensor.threshold is None)
    return f"the reading is {value:g}; allowed: {sensor.allowed}{cure}"


class SensorCheck:
    """Holds when no reading has counted for too long, and says what was wrong with them."""

    def __init__(self, mission: Mission) -> None:
        self._sensor, self._longest = mission.sensor, mission.max_penalty_age
        self._unread, self._refused = 0.0, math.nan

    def heard(self, given: float | None, checked: float | None, seconds: float) -> None:
        if checked is not None:
            self._unread, self._refused = 0.0, math.nan
        else:
            self._unread += seconds
            self._refused = self._refused if given is None else given

    def fault(self) -> Fault | None:
        if self._unread <= self._longest:
            return None
        if math.isnan(self._refused):
            return Hold.STALE_PENALTY, f"no reading for {self._unread:.1f} s"
        return Hold.STALE_PENALTY, out_of_range(self._sensor, self._refused)


class Clock:
    """A clock that never goes back, made from stamps that may repeat, restart or leap."""

    def __init__(self, mission: Mission, start: float) -> None:
        self.now = start
        self.gap = 0.0  # the leap in the stamps at the last tick, if there was one
        self._longest = mission.max_pose_age
        self._stamp = self._earlier = math.nan

    def tick(self, stamp: float) -> float:
        """Seconds since the last stamp; 0 where the stamps do not tell."""
        seconds, leap, self.gap = stamp - self._stamp, self.gap, 0.0
        if not 0 <= seconds <= self._longest and 0 < stamp - self._earlier <= 2 * self._longest:
            seconds, leap = min(stamp - self._earlier, self._longest), 0.0  # the last one was wild
        if math.isfinite(stamp):
            self._stamp, self._earlier = stamp, self._stamp
        if not 0 < seconds < 1e9:
            return 0.0
        # A leap counts once the next stamp goes on from it, so a wild one forgets nothing.
        self.now += leap
        if seconds > self._longest:
            self.gap = seconds
            return 0.0
        self.now += seconds
        return seconds


class PoseCheck:
    """Refuses a position that the vehicle's motion does not explain, until the next confirms it."""

    def __init__(self, mission: Mission) -> None:
        grid = mission.exemplars
        self._speed, self._sample_time = mission.speed, mission.sample_time
        self._longest = mission.max_pose_age
        self._centre = complex(grid.x0 + grid.x1, grid.y0 + grid.y1) / 2
        self._furthest = max(10 * grid.diagonal, 10_000.0)
        self._jitter = 0.25 * mission.speed * mission.sample_time  # what nothing explains
        # With more doubt than this, a reading could as well belong inside a zone as outside it.
        self._vaguest, self._heeds_deviation = mission.zone_radius / 2, mission.use_covariance
        self.deviation = 0.0  # of the last position, as far as it is heeded
        self.restart()

    def restart(self) -> None:
        self.position: complex | None = None  # the last one accepted
        self.joined = False  # whether the vehicle was seen to fly there from the one before
        self._velocity: complex | None = None
        self._suspect: complex | None = None
        self._unmoved = 0.0

    def is_near(self, here: complex) -> bool:
        """Whether it is a finite position, and not absurdly far from the area."""
        offset = here - self._centre
        return math.hypot(offset.real, offset.imag) <= self._furthest

    def check(
        self, here: complex, seconds: float, commanded: complex, deviation: float = 0.0
    ) -> Fault | None:
        """`commanded` is the velocity that the vehicle was told to fly for those `seconds`."""
        seconds = seconds or self._sample_time
        self._unmoved += seconds
        if not self.is_near(here):
            return Hold.BAD_POSE, f"({here.real:g}, {here.imag:g}) is not a position near the area"
        self.deviation = deviation if self._heeds_deviation and deviation > 0 else 0.0
        if self.deviation > self._vaguest:
            return Hold.BAD_POSE, (
                f"its standard deviation is {deviation:.3g} m; allowed: {self._vaguest:.3g} m, "
                "or any with use_covariance false"
            )
        self.joined = self.position is not None and seconds <= self._longest
        if here == self.position:  # a slow position source may be repeated at a faster rate
            self._unmoved = max(min(self._unmoved, self._sample_time - seconds), 0.0)
            self._suspect = None
            return None
        if self.position is not None and (
            fault := self._jump(here, here - self.position, commanded)
        ):
            return fault
        known = self.joined and self.position is not None
        self._velocity = (here - (self.position or 0)) / self._unmoved if known else None
        self.position, self._suspect, self._unmoved = here, None, 0.0
        return None

    def _jump(self, here: complex, moved: complex, commanded: complex) -> Fault | None:
        seconds, suspect, noise = self._unmoved, self._suspect, 5 * self._jitter
        before = self._velocity
        stride = max(self._speed, abs(before or 0)) * seconds  # a pilot may fly faster than we do
        if before is None:
            surprise = unexplained = max(abs(moved) - stride, 0.0)
            gate = 0.5 * stride + noise
        else:  # it may carry on, obey the command, or do anything between
            surprise = abs(moved - before * seconds)
            unexplained = min(surprise, abs(moved - commanded * seconds))
            gate = 0.5 * stride + abs(commanded - before) * seconds + noise
        if surprise <= gate or (abs(moved) < 1.3 * stride and surprise < 1.8 * stride + noise):
            self._jitter += 0.1 * (
                min(unexplained, self._speed * self._sample_time + noise) - self._jitter
            )
            self.joined &= suspect is None
            return None
        if suspect is not None:
            if abs(2 * (here - suspect) - moved) <= 0.2 * abs(moved):  # two like steps: it is fast
                return None
            if abs(here - suspect) <= stride + noise:
                self.joined = False
                return None
            self._jitter += 0.1 * min(unexplained, 2 * gate)  # neither agrees: the source is noisy
        self._suspect = here
        return Hold.POSITION_JUMP, f"{surprise:.3g} m from where the vehicle should be"


class ProgressCheck:
    """Holds when the vehicle makes too little headway, and lets it try again after a rest."""

    def __init__(self, mission: Mission) -> None:
        # Long enough for a fixed wing to turn right round at 2 m/s2, with time to spare.
        self._patience = max(20.0, 10 * mission.sample_time, 2.4 * mission.speed)
        self._speed = mission.speed
        self._enough = 0.05 * mission.speed * self._patience
        self.restart()

    def restart(self) -> None:
        self._mark, self._waited, self._resting_until = -math.inf, 0.0, -math.inf
        self._grace = 0.0

    def stalled(self, clock: float, seconds: float, headway: float) -> bool:
        self._waited += seconds
        if headway >= self._mark + self._enough:
            self._mark, self._waited, self._grace = headway, 0.0, 0.0
        elif headway < self._mark:
            # A fixed wing may have had to fly far on before it could turn, and must make that up.
            lost = min((self._mark - headway) / self._speed, self._patience / 2)
            self._grace = max(self._grace, 2 * lost)
        if self._waited < self._patience + self._grace:
            return False
        self.restart()
        self._resting_until = clock + 3 * self._patience
        return True

    def fault(self, clock: float) -> Fault | None:
        if clock < self._resting_until:
            return Hold.NO_PROGRESS, f"under {self._enough:.3g} m gained in {self._patience:.3g} s"
        return None
