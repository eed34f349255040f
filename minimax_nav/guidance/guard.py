"""Every command's way through the safety filter: flying, holding, arrived, or with no pose."""

import math

import numpy as np

from minimax_nav.guidance.command import FLYING, WAITING, Command, Hold
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.vehicle.motion import Motion
from minimax_nav.vehicle.safety import Circle, filtered, holding
from minimax_nav.vehicle.state import copied

_RIM = 0.05  # of a goal's radius, in which a vehicle is not left to come to rest
_LONGEST_RECKONING = 3600.0  # seconds that one call catches up on


class Guard:
    def __init__(self, mission: Mission, motion: Motion, active: bool) -> None:
        self._motion, self._active, self._speed = motion, active, mission.speed
        self._corner = mission.area.x[0], mission.area.y[0]
        self._sample_time, self._longest = mission.sample_time, mission.max_pose_age
        self.start_flight()

    def start_flight(self) -> None:
        self._motion.restart()
        self.turned_away = self._located = False
        # A copy of the state that is flown on with no poses, its age, and its heading.
        self._reckoning: tuple[np.ndarray, float, float] | None = None
        self._missed = 0.0

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self._bounds = limits.bounds
        self.stop_at(goal)
        self._motion.forget_backup()

    def stop_at(self, goal: Goal | None) -> None:
        x, y, radius = (goal.x, goal.y, goal.radius) if goal else (0.0, 0.0, math.inf)
        self._goal = np.array([x - self._corner[0], y - self._corner[1], radius])

    def observe(
        self, seconds: float, last: Command | None, x: float, y: float, deviation: float
    ) -> None:
        """`last` has been in force for `seconds`, unless someone else is flying."""
        motion, followed = self._motion, None
        if last is not None and last.status is FLYING:
            followed = last.heading, last.speed / self._speed
        elif last is not None and last is not WAITING:
            # A fixed wing that is not described may be left to loiter by itself. With no route it
            # must go on learning, since only better weather opens one.
            heeded = motion.description or motion.stops or last.hold is Hold.NO_ROUTE
            followed = (last.heading, float(motion.keeps_speed)) if heeded else None
        motion.doubt(deviation)
        motion.observe(seconds, followed, x, y)
        self._reckoning, self._missed, self._located = None, 0.0, True

    def filtered(self, command: Command) -> Command:
        heading, speed, status, reason, bound, hold, setback = command[:7]
        motion, changed = self._motion, False
        if self._active and status is FLYING:
            (frame, fences, zones), throttle = self._bounds, speed / self._speed
            heading, share, changed = filtered(
                motion.state, frame, fences, zones, self._goal, heading, throttle
            )
            speed = speed if share == throttle else share * self._speed
        elif self._active and not motion.stops:
            heading = holding(motion.state, self._bounds, heading, 0.0)
        self.turned_away = changed and math.cos(heading - command.heading) < 0.5
        if not (changed or motion.warning) and heading == command.heading:
            return command
        return Command(
            heading, speed, status, reason, bound, hold, setback, changed, motion.warning
        )

    def would_rest_in(self, goal: Goal) -> bool:
        """Whether a stop now would end inside the goal's radius, as far as can be told."""
        place = self._motion.resting_place() if self._active else None
        if place is None:
            return True
        doubt = min(2 * place[2] + _RIM * goal.radius, goal.radius / 2)
        return math.dist(place[:2], (goal.x, goal.y)) <= goal.radius - doubt

    def missed(self, last: Command, seconds: float) -> Command:
        """A pose was refused, `seconds` after the one before."""
        self._missed += seconds
        return self.reckoned(last, self._missed)

    def reckoned(self, last: Command, age: float) -> Command:
        """`last` with the heading to hold, `age` seconds after the latest good pose."""
        if self._motion.stops or not (self._active and self._located and age < math.inf):
            return last
        state, reached, heading = self._reckoning or (copied(self._motion.state), 0.0, last.heading)
        reached = max(reached, age - _LONGEST_RECKONING)
        if self._reckoning is None:  # until now it has flown that command
            unnoticed, reached = min(age, 2 * self._longest), age
            heading = holding(state, self._bounds, heading, unnoticed)
        count = math.ceil((age - reached) / self._sample_time)
        for _ in range(count):
            heading = holding(state, self._bounds, heading, (age - reached) / count)
        self._reckoning = state, max(age, reached), heading
        return last._replace(heading=heading)

    @property
    def circle(self) -> Circle | None:
        s = (self._reckoning[0] if self._reckoning else self._motion.state)[0]
        if not s["side"]:
            return None
        x, y = float(s["centre_x"]) + self._corner[0], float(s["centre_y"]) + self._corner[1]
        return Circle(x, y, float(s["radius"]), int(s["side"]))
