"""How a trip is flown as it is repeated: boldly and widely at first, then on proven ground."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.guidance.mission import Goal

# A short cut found early pays on every later flight, so a new trip is bold about ground that is
# untried or only presumed covered. Each repeat makes it less so, and each failed attempt more.
BOLD, LW = 14.0, 0.7
GROW, LESSON, MOST = 0.07, 0.0, 0.6
# Early flights keep a little to the left, then to the right, of the route. A zone that gusts
# would carry some later flight into is then found while a change of route still pays.
SIDES = (0, 1, -1, 1, -1)
SWEEP = 1.3


class Stance(NamedTuple):
    presumed: float  # the cost of a second in a zone, in seconds, where the zone is only presumed
    untried: float  # the extra cost of a second over ground that has never read clear
    side: float  # 1 to keep to the left of the route, -1 to the right


def stance(repeats: float = 0, failures: float = 0) -> Stance:
    lessons = min(max(failures - 1, 0), 4)
    side = SWEEP * SIDES[int(repeats)] if 0 <= repeats < len(SIDES) else 0
    return Stance(BOLD * (1 + LW * lessons), min(GROW * max(repeats, 0) + LESSON * lessons, MOST), side)


class Practice:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        # The flights made, those that met a new zone, and the start and goal that they shared.
        self.trip = np.zeros(6)
        self._failed = False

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
        self.trip[:], self._failed = (flights + 1, failures, x, y, goal.x, goal.y), False
        return stance(flights, failures)

    def fail(self) -> None:
        self.trip[1] += not self._failed
        self._failed = True

    def _is_repeat(self, x: float, y: float, goal: Goal) -> bool:
        return math.dist(self.trip[2:].tolist(), (x, y, goal.x, goal.y)) < 2 * self._scale
