"""What is known of how the vehicle moves: its state, its response, the wind, and the worst."""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.mission import Mission
from minimax_nav.mission.vehicle import CAUTIOUS_ACCELERATION, CAUTIOUS_DELAY, Vehicle
from minimax_nav.vehicle import bank
from minimax_nav.vehicle.braking import DEPTH
from minimax_nav.vehicle.commands import new_commands
from minimax_nav.vehicle.dynamics import COURSE, DRIFTS, HOVERS, NOSE, can_stop, stopping
from minimax_nav.vehicle.envelope import RESERVE, choose
from minimax_nav.vehicle.escapes import circle_radius
from minimax_nav.vehicle.observer import observe
from minimax_nav.vehicle.state import STATE, State, new_state
from minimax_nav.vehicle.tube import least_room

_QUICKEST = 0.7  # 1/s; in any units, a vehicle that is not described takes a moment to stop
_OVERWHELMING = 0.9  # of the speed, for wind and gust: a gale, or a vehicle that is stuck
_FIRST_SCATTER = 0.1**2
_WEATHER = "wind_x", "wind_y", "wind_xx", "gust"


@kernel(like(STATE), _nrt=False)
def _traits(
    state: np.ndarray,
) -> tuple[bool, bool, float, float, float, float, float, float, float, float]:
    s: State = state[0]
    stops, allowed = can_stop(s.kind), s.allowed
    turn_time, lag = RESERVE / allowed.rate, RESERVE * allowed.delay + allowed.lag
    carried = allowed.delay + (stopping(1.0, allowed.rate, allowed.lag) if stops else turn_time)
    room = least_room(s) + (0.0 if stops else circle_radius(s))
    return (
        stops,
        s.widened,
        s.wind_x,
        s.wind_y,
        s.gust,
        turn_time,
        lag,
        carried,
        least_room(s),
        room,
    )


@kernel(like(STATE, bank.BANKS), _nrt=False)
def _choose(state: np.ndarray, banks: np.ndarray) -> None:
    choose(state[0], banks[0])


class Motion:
    """Positions come in the mission's frame."""

    def __init__(self, mission: Mission, learns: bool = True) -> None:
        self._speed, self._corner = mission.speed, (mission.area.x[0], mission.area.y[0])
        self.window = max(mission.sample_time, min(1.0, mission.zone_radius / 2 / mission.speed))
        self.state = new_state()
        s = self._record = self.state[0]
        s["speed"], s["interval"], s["window"] = mission.speed, mission.sample_time, self.window
        s["learns"], s["scatter"] = learns, (_FIRST_SCATTER, 0.0)
        self._commands, self._sample_time = new_commands(), mission.sample_time
        self._last, self._stood = (math.nan, math.nan), 0.0
        self.describe(mission.vehicle)

    def describe(self, vehicle: Vehicle | None) -> None:
        """Begin from this description, knowing nothing more."""
        s, (rate, delay) = self._record, _nominal(vehicle, self._speed)
        self.description, self.bank = vehicle, bank.new_bank(rate, delay)
        kinds = (HOVERS, DRIFTS) if vehicle and vehicle.can_stop else (NOSE, COURSE)
        s["first_kind"], s["last_kind"] = kinds if vehicle else (HOVERS, COURSE)
        s["nominal"], s["nominal_row"] = (rate, delay, bank.USUAL_LAG), bank.SHARES.index(1)
        s["described"], s["windows"] = vehicle is not None, 0
        self._premise = rate, delay, s["first_kind"], s["last_kind"]
        self._choose()

    def restart(self) -> None:
        """A new flight, which owes nothing to the motion of the last."""
        s = self._record
        s["now"], s["side"], s["backup"] = (0.0, 0.0, 0.0, 0.0), 0.0, 0.0
        self.restore(self.saved())  # so that a restarted program flies just the same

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

    def _choose(self) -> None:
        _choose(self.state, self.bank)
        self._derive()

    def _derive(self) -> None:
        self.stops, self.widened, wind_x, wind_y, self.gust, *rest = _traits(self.state)
        # Seconds a radian, and of lag; seconds of flight that it carries on for when told not to;
        # metres to each side that it needs in a gap, and round a place where it waits.
        self.turn_time, self.lag, carried, self.gap_room, self.hold_room = rest
        self.wind, self.turn_radius = (wind_x, wind_y), self._speed * self.turn_time
        self.overwhelmed = math.hypot(wind_x, wind_y) + self.gust > _OVERWHELMING
        self.warning = self._worse() if self.widened or not (self.stops or self.description) else ""
        # Seconds lost in turning right round; a U-turn also has its width to make up.
        self.reversal = (2 + math.pi * (not self.stops)) * self.turn_time + 2 * self.lag
        self.reach = carried * self._speed * (1 + min(math.hypot(wind_x, wind_y), 1))
        self.patience = 2 * (self.turn_time + self.lag + self.window)  # to answer a new route
        self.standoff = self.reach + 2 * self.gap_room  # nearer to a limit, the filter may act

    @property
    def keeps_speed(self) -> bool:
        """Whether it flies on when it is told to stop."""
        return bool(self._record["kind"] >= NOSE)

    @property
    def needs(self) -> str:
        """The end of a sentence that says that there is no route."""
        turn = "" if self.stops else f", and turns with a radius of {self.turn_radius:.3g} m"
        return f"for a vehicle that needs gaps over {2 * self.gap_room:.3g} m wide{turn}"

    def _worse(self) -> str:
        (rate, delay, _), told = self._record["allowed"].item(), self._record["nominal"].item()
        if not (self.stops or self.description):
            return "the vehicle turns and does not brake, so it is flown as a fixed wing"
        scale, what = (
            (self._speed, "brakes at {:.2g} m/s²")
            if self.stops
            else (math.degrees(1), "turns at {:.2g}°/s")
        )
        said = f"{what} after {{:.2g}} s".format
        return (
            f"the vehicle {said(scale * rate / RESERVE, delay * RESERVE)}, "
            f"and was taken for one that {said(scale * told[0], told[1])}"
        )

    def arrival(self, radius: float) -> tuple[float, float]:
        """Metres from a goal's centre at which it slows down, and the seconds lost by its rim."""
        rate, delay, lag = self._record["allowed"].item()
        delay, room = delay + lag + self._sample_time, (1 + DEPTH) * radius / self._speed
        fastest = 1 + min(math.hypot(*self.wind), 1)
        begins = fastest * (delay + fastest / (2 * rate))
        if not self.stops or begins <= room:
            return 0.0, 0.0
        rim = 2 * room / (delay + math.sqrt(delay * delay + 2 * room / rate))
        taken = delay * math.log(fastest / rim) + (fastest - rim) / rate
        return begins * self._speed - DEPTH * radius, taken - (begins - room) / fastest

    def settled(self) -> np.ndarray:
        """A copy of the state as it will be in steady flight, with the wind known."""
        s = (state := self.state.copy())[0]
        s["wind_doubt"], s["variance"], s["samples"] = (
            0.0,
            (min(s["variance"][0], s["noise"]), 0, 0),
            1,
        )
        return state

    def saved(self) -> dict[str, np.ndarray]:
        s = self._record
        weather = (
            *(self.bank[name].item(s["row"]) for name in _WEATHER),
            *s["scatter"],
            s["seen"],
            s["noise"],
            s["noise_samples"],
        )
        response = np.append(self._premise, self.bank["misfit"])
        return {"weather": np.array(weather), "response": response}

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        """What was learned of the response holds only for the description that it began from."""
        s, blank = self._record, self.saved()
        weather, response = (saved.get(name, np.empty(0)) for name in blank)
        if not weather.size and "motion" in saved:
            weather = _weather_of_first_bank(saved["motion"])
        if weather.shape == blank["weather"].shape:
            weather = np.append(weather[:2].clip(-3, 3), weather[2:].clip(0, 1e12))
            for name, value in zip(
                (*_WEATHER, "wind_yy", "wind_xy"), (*weather[:4], weather[2], 0), strict=True
            ):
                self.bank[name] = value
            s["scatter"], s["seen"], s["noise"], s["noise_samples"] = weather[4:6], *weather[6:]
            s["variance"][0] = s["noise"]
        if response.shape == blank["response"].shape and tuple(response[:4]) == self._premise:
            self.bank["misfit"] = response[4:].clip(0, bank.REFUTED)
        s["windows"] = 0
        self._choose()


def _weather_of_first_bank(motion: np.ndarray) -> np.ndarray:
    """Older memories hold 168 rows of a wind, an error and a gust, and then a count of windows."""
    if motion.shape != (168 * 4 + 1,):
        return np.empty(0)
    rows, seen = motion[:-1].reshape(-1, 4), max(motion[-1], 0.0)
    wind_x, wind_y, error, _ = rows[rows[:, 2].argmin()]
    scatter = (error / 2 + _FIRST_SCATTER) / (seen + 1)
    doubt = scatter / min(seen, 60) if seen else bank.UNKNOWN_WIND
    return np.array([wind_x, wind_y, doubt, abs(scatter) ** 0.5, scatter, scatter, seen, 0.0, 0.0])


def _nominal(vehicle: Vehicle | None, speed: float) -> tuple[float, float]:
    """The rate at which it changes its velocity, as a share of the speed, and its delay."""
    vehicle, rate = vehicle or Vehicle(), min(CAUTIOUS_ACCELERATION / speed, _QUICKEST)
    if vehicle.can_stop and vehicle.acceleration:
        rate = vehicle.acceleration / speed
    elif not vehicle.can_stop and vehicle.turn_rate:
        rate = math.radians(vehicle.turn_rate)
    return rate, CAUTIOUS_DELAY if vehicle.delay is None else vehicle.delay
