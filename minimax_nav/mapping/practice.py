"""How a trip is flown as it is repeated: boldly and widely at first, then on proven ground."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.mission import Goal

# Early flights keep a little to the left, then to the right, of the route. A zone that gusts
# would carry some later flight into is then found while a change of route still pays.
SIDES = (0, 1, -1, 1, -1)
_UNRELIABLE = 4  # the failures that one flight counts for, if clear readings proved false


class Stance(NamedTuple):
    fear: float  # the factor on the cost of a zone
    untried: float  # the extra cost of a second over ground that has never read clear
    side: int  # 1 to keep to the left of the route, -1 to the right


def stance(repeats: float = 0, failures: float = 0) -> Stance:
    """A short cut found early pays on every later flight, so a new trip is bold.

    Each repeat makes it less so, and so does each flight after the first that met a new zone.
    """
    lessons, repeats = min(max(failures - 1, 0), 4), max(repeats, 0)
    side = SIDES[int(repeats)] if repeats < len(SIDES) else 0
    return Stance(1 + 0.5 * lessons, min(0.07 * repeats + 0.1 * lessons, 0.6), side)


class Practice:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        # The flights made, those that met a new zone, and the start and goal that they shared.
        self.trip = np.zeros(6)
        self._failed = 0

    @property
    def last_start(self) -> tuple[float, float] | None:
        flights, _, x, y, *_ = self.trip.tolist()
        return (x, y) if flights else None

    def expected(self) -> Stance:
        """For one more flight of the last trip."""
        return stance(*self.trip[:2].tolist())

    def stance_from(self, x: float, y: float, goal: Goal) -> Stance:
        return self.expected() if self._is_repeat(x, y, goal) else stance()

    def set_off(self, x: float, y: float, goal: Goal) -> Stance:
        """Count a flight, and say how to fly it."""
        flights, failures = self.trip[:2].tolist() if self._is_repeat(x, y, goal) else (0, 0)
        self.trip[:], self._failed = (flights + 1, failures, x, y, goal.x, goal.y), 0
        return stance(flights, failures)

    def fail(self, unreliable: bool) -> None:
        """`unreliable`: the zone was met over ground that had just read clear."""
        weight = _UNRELIABLE if unreliable else 1
        self.trip[1] += max(weight - self._failed, 0)
        self._failed = max(weight, self._failed)

    def _is_repeat(self, x: float, y: float, goal: Goal) -> bool:
        return math.dist(self.trip[2:].tolist(), (x, y, goal.x, goal.y)) < 2 * self._scale
