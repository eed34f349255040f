"""What is known of how the vehicle moves: its state, its response, the wind, and the worst."""

import math
from typing import Any

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.mission import Mission
from minimax_nav.mission.vehicle import CAUTIOUS_ACCELERATION, CAUTIOUS_DELAY, Vehicle
from minimax_nav.vehicle import bank, stored
from minimax_nav.vehicle.braking import DEPTH
from minimax_nav.vehicle.commands import new_commands
from minimax_nav.vehicle.dynamics import COURSE, HOVERS, NOSE, can_stop, stopping
from minimax_nav.vehicle.envelope import RESERVE, choose
from minimax_nav.vehicle.escapes import circle_radius
from minimax_nav.vehicle.observer import observe
from minimax_nav.vehicle.state import STATE, State, copied, new_state
from minimax_nav.vehicle.tube import least_room

_QUICKEST = 0.7  # 1/s; in any units, a vehicle that is not described takes a moment to stop
_OVERWHELMING = 0.9  # of the speed, for wind and gust: a gale, or a vehicle that is stuck
_OBEDIENT = 0.3  # of the speed; a vehicle that strays by more is not flying as it is told
_THROWN = 0.08  # of the speed; a gust this much over the one allowed for is reported
_REPORTED_FOR = 20  # windows


@kernel(like(STATE), _nrt=False, direct=True)
def _traits(state: np.ndarray) -> tuple[Any, ...]:
    """What follows from the state, as `Motion._derive` names it."""
    s: State = state[0]
    stops, allowed, wind = can_stop(s.kind), s.allowed, math.hypot(s.wind_x, s.wind_y)
    turn_time, lag = RESERVE / allowed.rate, RESERVE * allowed.delay + allowed.lag
    reversal = (2 + math.pi * (not stops)) * turn_time + 2 * lag  # a U-turn has a width to make up
    carried = allowed.delay + (stopping(1.0, allowed.rate, allowed.lag) if stops else turn_time)
    reach, gap_room = carried * s.speed * (1 + min(wind, 1.0)), least_room(s)
    hold_room = gap_room + (0.0 if stops else circle_radius(s))
    return (
        (stops, s.widened, wind + s.gust > _OVERWHELMING, (s.wind_x, s.wind_y), s.gust),
        (turn_time, lag, reversal, 2 * (turn_time + lag + s.window)),
        (reach, gap_room, hold_room, reach + 2 * gap_room),
    )


@kernel(like(STATE, bank.BANKS), _nrt=False)
def _choose(state: np.ndarray, banks: np.ndarray) -> None:
    choose(state[0], banks[0])


@kernel(like(STATE), _nrt=False)
def _resting_place(state: np.ndarray) -> tuple[float, float, float]:
    s: State = state[0]
    at, speed = s.ahead, math.hypot(s.ahead.vx, s.ahead.vy) + 1e-30
    seconds = s.speed * stopping(speed, s.likely.rate, s.likely.lag) / speed
    return at.x + seconds * at.vx, at.y + seconds * at.vy, math.sqrt(s.variance[0])


class Motion:
    """Positions come in the mission's frame."""

    def __init__(self, mission: Mission, learns: bool = True) -> None:
        self._speed, self._corner = mission.speed, (mission.area.x[0], mission.area.y[0])
        self.window = max(mission.sample_time, min(1.0, mission.zone_radius / 2 / mission.speed))
        self.state = new_state()
        s = self._record = self.state[0]
        s["speed"], s["interval"], s["window"] = mission.speed, mission.sample_time, self.window
        s["learns"], s["scatter"] = learns, (bank.FIRST_SCATTER, 0.0, 0.0)
        self._commands, self._sample_time = new_commands(), mission.sample_time
        self._last, self._stood, self._deviation = (math.nan, math.nan), 0.0, 0.0
        self.describe(mission.vehicle)

    def describe(self, vehicle: Vehicle | None) -> None:
        """Begin from this description, knowing nothing more."""
        s, (rate, delay) = self._record, _nominal(vehicle, self._speed)
        self.nominal_radius = self._speed / rate  # of a turn, whatever is learned
        self.description, self.bank = vehicle, bank.new_bank(rate, delay, vehicle is not None)
        # A multirotor that is described holds its place, however its top speed makes it look.
        kinds = (HOVERS, HOVERS) if vehicle and vehicle.can_stop else (NOSE, COURSE)
        s["first_kind"], s["last_kind"] = kinds if vehicle else (HOVERS, COURSE)
        s["nominal"], s["nominal_row"] = (rate, delay, bank.USUAL_LAG), bank.SHARES.index(1)
        s["kind"] = s["first_kind"]
        s["described"], s["windows"] = vehicle is not None, 0
        self._choose()

    def restart(self) -> None:
        """A new flight, which owes nothing to the motion of the last."""
        s = self._record
        s["now"], s["side"], s["backup"] = (0.0, 0.0, 0.0, 0.0), 0.0, 0.0
        s["launched"] = False
        self.forget_backup()
        self.restore(self.saved())  # so that a restarted program flies just the same

    def forget_backup(self) -> None:
        """It was safe only among the limits of its time."""
        self._record["lengths"] = 0

    def observe(
        self, seconds: float, command: tuple[float, float] | None, x: float, y: float
    ) -> None:
        """The vehicle is at (x, y), `seconds` after its last position; 0 if they cannot be joined.

        `command` is the heading and throttle that it has followed meanwhile, if it has.
        """
        self._stood += seconds
        # A slow position source may be repeated at a faster rate, and stamps may all but stand.
        if seconds and self._stood < (0.99 if (x, y) == self._last else 1e-3) * self._sample_time:
            return
        seconds, self._stood, self._last = seconds and self._stood, 0.0, (x, y)
        heading, throttle = command or (0.0, 0.0)
        east, north = throttle * math.cos(heading), throttle * math.sin(heading)
        x, y, obeyed = x - self._corner[0], y - self._corner[1], command is not None
        if observe(self.state, self.bank, self._commands, seconds, obeyed, east, north, x, y):
            self._derive()

    def doubt(self, deviation: float) -> None:
        """A position's source reports this error, which may change too slowly to show as noise."""
        if deviation != self._deviation:
            self._deviation, self._record["reported"] = deviation, deviation * deviation

    def _choose(self) -> None:
        _choose(self.state, self.bank)
        self.gust, self._thrown = math.inf, 0
        self._derive()

    def _derive(self) -> None:
        weather, seconds, metres = _traits(self.state)
        self.stops, self.widened, self.overwhelmed, self.wind, gust = weather
        # For a radian; of lag; lost in turning right round; and to answer a new route.
        self.turn_time, self.lag, self.reversal, self.patience = seconds
        # That it carries on for when told not to; that it needs to each side in a gap, and round
        # a place where it waits; and from a limit, within which the filter may act.
        self.reach, self.gap_room, self.hold_room, self.standoff = metres
        self._thrown -= 1
        if gust > self.gust + _THROWN and gust > self.gust + _THROWN + self._noise():
            self._thrown, self._thrown_by = _REPORTED_FOR, f"{gust * self._speed:.3g} m/s"
        self.gust, self.warning = gust, self._worse()

    @property
    def turn_radius(self) -> float:
        return self._speed * self.turn_time

    def resting_place(self) -> tuple[float, float, float] | None:
        """Where it would stop if told to now, and the deviation.

        None where that cannot be told, or it may be an ideal vehicle, which stops on the spot.
        """
        rate, delay, lag = self._record["nimblest"].item()
        if not (delay or lag) and rate * self._sample_time > 2:
            return None
        if not self.stops or self.widened or self.gust > _OBEDIENT or self._record["windows"] < 2:
            return None
        x, y, deviation = _resting_place(self.state)
        return x + self._corner[0], y + self._corner[1], deviation

    @property
    def keeps_speed(self) -> bool:
        """Whether it flies on when it is told to stop."""
        return bool(self._record["kind"] >= NOSE)

    @property
    def needs(self) -> str:
        """The end of a sentence that says that there is no route."""
        turn = "" if self.stops else f", and turns with a radius of {self.turn_radius:.3g} m"
        return f"for a vehicle that needs gaps over {2 * self.gap_room:.3g} m wide{turn}"

    def _noise(self) -> float:
        """The gust that position noise alone can feign."""
        return math.sqrt(self._record["noise"]) / (self._speed * self.window)

    def _worse(self) -> str:
        """How it has done worse than was allowed for, if it has."""
        if not (self.stops or self.description):
            return "the vehicle turns and does not brake, so it is flown as a fixed wing"
        if self.widened:
            seen, told = (self._said(*self._record[name].item()) for name in ("likely", "nominal"))
            return f"the vehicle {seen}, and was taken for one that {told}"
        if self._thrown > 0:
            return (
                f"the vehicle was thrown off course, so gusts of {self._thrown_by} are allowed for"
            )
        return ""

    def _said(self, rate: float, delay: float, lag: float) -> str:
        if not self.stops:
            return f"turns at {math.degrees(rate):.3g}°/s after {delay:.2g} s"
        delay += max(lag - bank.USUAL_LAG, 0.0)
        return f"brakes at {self._speed * rate:.3g} m/s² after {delay:.2g} s"

    def arrival(self, radius: float) -> tuple[float, float]:
        """Metres from a goal's centre at which it slows down, and the seconds lost by its rim."""
        if not self.stops:
            return 0.0, 0.0
        rate, delay, lag = self._record["allowed"].item()
        delay, room = delay + lag + max(self._sample_time, lag), (1 + DEPTH) * radius / self._speed
        fastest = 1 + min(math.hypot(*self.wind), 1)
        begins = fastest * (delay + fastest / (2 * rate))
        if begins <= room:
            return 0.0, 0.0
        rim = 2 * room / (delay + math.sqrt(delay * delay + 2 * room / rate))
        taken = delay * math.log(fastest / rim) + (fastest - rim) / rate
        return begins * self._speed - DEPTH * radius, taken - (begins - room) / fastest

    def settled(self, caution: float = 1.0) -> np.ndarray:
        """A copy of the state, with the wind known and the gusts `caution` times as strong."""
        s = (state := copied(self.state))[0]
        s["gust"] = caution * s["gust"]
        s["wind_doubt"], s["samples"], s["lengths"] = 0.0, 1, 0
        s["variance"] = min(s["variance"][0], s["noise"]), 0.0, min(s["variance"][2], s["noise"])
        return state

    def saved(self) -> dict[str, np.ndarray]:
        return stored.saved(self._record, self.bank[0])

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        stored.restore(self._record, self.bank[0], saved)
        self._record["windows"] = 0
        self._choose()


def _nominal(vehicle: Vehicle | None, speed: float) -> tuple[float, float]:
    """The rate at which it changes its velocity, as a share of the speed, and its delay."""
    vehicle, rate = vehicle or Vehicle(), min(CAUTIOUS_ACCELERATION / speed, _QUICKEST)
    if vehicle.can_stop and vehicle.acceleration:
        rate = vehicle.acceleration / speed
    elif not vehicle.can_stop and vehicle.turn_rate:
        rate = math.radians(vehicle.turn_rate)
    return rate, CAUTIOUS_DELAY if vehicle.delay is None else vehicle.delay
