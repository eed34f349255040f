"""How a vehicle answers a velocity command. The learner knows nothing of this model."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import setting
from minimax_nav.zones.grid import Point

LONGEST_SUBSTEP = 0.25  # s
MAX_SUBSTEPS = 20
AT_REST = 1e-3  # of the cruise speed; a lag never quite ends

# docs/simulation.md has the method and the error of the two fits.
PRESETS: dict[str, dict[str, Any]] = {
    "ideal": {},
    "multirotor": {"holds": "velocity", "acceleration": 2.42, "lag": 0.22, "delay": 0.36},
    "fixed_wing": {
        "holds": "course",
        "stops": False,
        "turn_rate": 16.4,
        "turn_lag": 3.5,
        "delay": 0.1,
    },
}


@dataclass(frozen=True)
class Vehicle:
    """A setting that is left out comes from the preset; the ideal vehicle has no limit or lag."""

    preset: str = setting("Where the other defaults come from", "ideal", choices=tuple(PRESETS))
    holds: str | None = setting(
        "What the autopilot holds: the nose's heading, or the course or velocity over the ground",
        None,
        choices=("heading", "course", "velocity"),
    )
    stops: bool | None = setting("Whether it can stop; if not, it always flies at cruise", None)
    turn_rate: float | None = setting("Fastest turn", None, unit="degrees/s", low=1e-3, high=1e5)
    turn_lag: float | None = setting(
        "Time constant of the heading", None, unit="s", low=0, high=600
    )
    acceleration: float | None = setting("Hardest acceleration", None, unit="m/s²", low=1e-9)
    lag: float | None = setting("Time constant of the velocity", None, unit="s", low=0, high=600)
    delay: float | None = setting("Age of a command when it acts", None, unit="s", low=0, high=60)

    def __post_init__(self) -> None:
        preset = PRESETS[self.preset]
        if self.stops is False and not (self.turn_rate or preset.get("turn_rate")):
            raise InputError("stops is false with no turn_rate; allowed: together with a turn_rate")

    def resolved(self) -> "Vehicle":
        """With the preset's values in place of those left out."""
        defaults: dict[str, Any] = {"holds": "heading", "stops": True} | PRESETS[self.preset]
        return replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is None})


class Airframe:
    """One flight's motion: delay the command, turn towards it, accelerate, and add the wind."""

    def __init__(
        self, vehicle: Vehicle, cruise: float, sample_time: float, wind: Point, heading: float
    ) -> None:
        self.vehicle = vehicle = vehicle.resolved()
        self.cruise, self.wind, self.heading = cruise, wind, heading
        self.drift = (0.0, 0.0) if vehicle.holds == "velocity" else wind
        self._turns = bool(vehicle.turn_rate or vehicle.turn_lag)
        self._accelerates = bool(vehicle.acceleration or vehicle.lag)
        speed = 0.0 if vehicle.stops and self._accelerates else cruise
        self.velocity = speed * math.cos(heading), speed * math.sin(heading)
        whole, part = divmod(round((vehicle.delay or 0.0) / sample_time, 9), 1)
        self._commands = deque([self.velocity] * (int(whole) + 2), maxlen=int(whole) + 2)
        # A delay that is no whole number of samples changes the command within a sample.
        self._substeps = self._split(0, part * sample_time) + self._split(
            1, (1 - part) * sample_time
        )

    @property
    def at_rest(self) -> bool:
        """Whether it is still, drift aside, with no command to move yet to act.

        A vehicle with no limit, lag or delay has nothing to run out, so it always counts as that.
        """
        if not (self._turns or self._accelerates or self.vehicle.delay):
            return True
        pending = list(self._commands)[1:]
        return all(math.hypot(*v) <= AT_REST * self.cruise for v in (self.velocity, *pending))

    def _split(self, command: int, duration: float) -> list[tuple[int, float]]:
        longest = LONGEST_SUBSTEP if self._turns or self._accelerates else math.inf
        count = min(max(math.ceil(duration / longest), 1), MAX_SUBSTEPS)
        return [(command, duration / count)] * count if duration else []

    def fly(self, command: Point, gust: Point) -> list[tuple[float, float, float]]:
        """One sample's straight pieces: duration, and ground velocity east and north."""
        self._commands.append(command)
        east, north = self.drift[0] + gust[0], self.drift[1] + gust[1]
        pieces = []
        for index, duration in self._substeps:
            vx, vy = self._respond(self._commands[index], duration)
            pieces.append((duration, vx + east, vy + north))
        return pieces

    def _respond(self, command: Point, duration: float) -> Point:
        """The mean velocity over a substep, before drift."""
        before = self.velocity
        if self._turns or self.vehicle.holds == "course":
            command = self._steer(command, duration)
        self.velocity = self._accelerate(command, duration) if self._accelerates else command
        if not self._turns and not self._accelerates:
            return self.velocity
        return (before[0] + self.velocity[0]) / 2, (before[1] + self.velocity[1]) / 2

    def _steer(self, command: Point, duration: float) -> Point:
        """`heading` is never wrapped, so it also counts the circles flown."""
        vehicle, steered, turn = self.vehicle, any(command), 0.0
        speed = math.hypot(*command) if vehicle.stops else self.cruise
        fastest = math.radians(vehicle.turn_rate or math.inf) * duration
        if steered:
            wanted = math.atan2(command[1], command[0])
            if vehicle.holds == "course":
                crosswind = self.wind[1] * math.cos(wanted) - self.wind[0] * math.sin(wanted)
                wanted -= math.asin(min(max(crosswind / speed, -1.0), 1.0))
            turn = math.remainder(wanted - self.heading, math.tau)
            turn *= _settled(duration, vehicle.turn_lag)
            turn = min(max(turn, -fastest), fastest)
        elif not vehicle.stops:
            turn = -fastest
        self.heading += turn
        return speed * math.cos(self.heading), speed * math.sin(self.heading)

    def _accelerate(self, wanted: Point, duration: float) -> Point:
        vx, vy = self.velocity
        dx, dy = wanted[0] - vx, wanted[1] - vy
        share = _settled(duration, self.vehicle.lag)
        if self.vehicle.acceleration and (dx or dy):
            share = min(share, self.vehicle.acceleration * duration / math.hypot(dx, dy))
        return vx + share * dx, vy + share * dy


def _settled(duration: float, lag: float | None) -> float:
    """The share of a step that a first-order lag covers in `duration`."""
    return -math.expm1(-duration / lag) if lag else 1.0
