"""What a world means under a mission: the true reading anywhere, the zones, and exposure."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.sim.emitters import ReceivedPower
from minimax_nav.sim.radar import exposure, within_reach
from minimax_nav.sim.world import World, WorldError
from minimax_nav.zones import contours
from minimax_nav.zones.grid import Point

STEPS_A_DIAGONAL = 2000  # at which a level is looked up along a track
STEPS_A_CELL = 4  # of a field, at least
MOVES_AT_ONCE = 16
OUTLINE_SIDE = 301  # samples

Move = tuple[float, float, Point, Point]  # when it begins, how long it takes, from and to


class RadarTruth:
    """Radars, or nothing at all. Under a threshold they read the sensor's `alarm` and `clear`."""

    def __init__(self, mission: Mission, world: World) -> None:
        self._area, self._radars = mission.area, world.radars
        plain = mission.sensor.threshold is None
        self._readings = None if plain else world.sensor.clear_and_alarm(mission.sensor)

    def reading(self, time: float, x: float, y: float, random: Random) -> float:
        """`random` decides whether a radar that flickers is sensed."""
        penalty = 0.0
        for radar in within_reach(self._radars, (x, y), (x, y)):
            true = radar.penalty_at(time, x, y)
            if true > penalty and (radar.detection == 1 or random.random() < radar.detection):
                penalty = true
        return self._readings[penalty > 0] if self._readings else penalty

    def exposure(self, moves: Sequence[Move]) -> float:
        total = 0.0
        for time, duration, a, b in moves:
            if duration and (near := within_reach(self._radars, a, b)):
                total += exposure(near, time, duration, a, b)
        return total

    def outlines(self) -> list[np.ndarray]:
        """None that stand still: a radar has its own outline at each time."""
        return []

    def has_zones(self) -> bool:
        """Whether any may reach the area."""
        (west, east), (south, north) = self._area.x, self._area.y
        return bool(within_reach(self._radars, (west, south), (east, north)))


class LevelTruth:
    """Emitters or a field. The zones are where the value is beyond the mission's threshold."""

    def __init__(
        self,
        mission: Mission,
        values: Callable[[np.ndarray, np.ndarray], np.ndarray],
        longest_step: float = math.inf,
    ) -> None:
        self._area, self._sensor, self._values = mission.area, mission.sensor, values
        self._step = min(math.hypot(*mission.area.size) / STEPS_A_DIAGONAL, longest_step)

    def reading(self, time: float, x: float, y: float, random: Random) -> float:
        return float(self._values(np.asarray(x), np.asarray(y)))

    def levels(self, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """How far into danger each `[ix, iy]` of those axes is."""
        return np.array([self._level(np.asarray(x), ys) for x in xs])

    def exposure(self, moves: Sequence[Move]) -> float:
        """Seconds in zones, with the level taken as linear over each short step."""
        total = 0.0
        for first in range(0, len(moves), MOVES_AT_ONCE):
            some = moves[first : first + MOVES_AT_ONCE]
            _, durations, a, b = map(np.array, zip(*some, strict=True))
            steps = np.clip(np.hypot(*(b - a).T).max() / self._step, 1, STEPS_A_DIAGONAL)
            shares = np.linspace(0, 1, math.ceil(steps) + 1)[:, None, None]
            levels = self._level(*(a + shares * (b - a)).T)
            high, low = (pick(levels[:, :-1], levels[:, 1:]) for pick in (np.maximum, np.minimum))
            inside = np.divide(high, high - low, out=(low > 0) * 1.0, where=(high > 0) & (low <= 0))
            total += float(durations @ inside.mean(axis=1))
        return total

    def outlines(self) -> list[np.ndarray]:
        """Closed (n, 2) rings round the zones in the area, and round their holes."""
        xs, ys = (np.linspace(*edges, OUTLINE_SIDE) for edges in (self._area.x, self._area.y))
        return contours.outlines(xs, ys, self.levels(xs, ys))

    def has_zones(self) -> bool:
        return bool(self.outlines())

    def _level(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        values: Any = self._values(x, y)
        return np.asarray(self._sensor.level(values))


def truth_of(mission: Mission, world: World) -> RadarTruth | LevelTruth:
    """Raises `WorldError` if the two do not fit."""
    try:
        world.sensor.clear_and_alarm(mission.sensor)
    except InputError as cause:
        raise WorldError(str(cause)) from None
    if misfit := _misfit(mission, world):
        raise WorldError(misfit)
    if world.field:
        cell = min(world.field.grid.dx, world.field.grid.dy)
        return LevelTruth(mission, world.field, cell / STEPS_A_CELL)
    if world.emitters:
        power = ReceivedPower(world.emitters, world.noise_floor, world.shadowing)
        return LevelTruth(mission, power)
    return RadarTruth(mission, world)


def _misfit(mission: Mission, world: World) -> str:
    threshold = mission.sensor.threshold
    if threshold is None:
        if not (world.emitters or world.field):
            return ""
        return (
            f"the world has {'a field' if world.field else 'emitters'}, so the mission must say "
            "at which reading a zone begins, as in sensor: {threshold: -70}"
        )
    if world.emitters and world.noise_floor >= threshold:
        return (
            f"noise_floor is {world.noise_floor:g} dBm, so no reading is ever under the mission's "
            f"sensor.threshold; allowed: below {threshold:g}"
        )
    if world.field and (gap := world.field.gap_in(mission.area)):
        return (
            f"the field {gap}; place it in metres with field.corner and field.cell_size, "
            "or give the rest a value with field.fill"
        )
    for index, radar in enumerate(world.radars):
        if radar.penalty != 1 or radar.edge_penalty is not None:
            return (
                f"radars[{index}] has a penalty of its own, but the mission has a "
                "sensor.threshold; allowed: plain radars, which read the world's sensor.alarm"
            )
    return ""
