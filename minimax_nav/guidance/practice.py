"""How a trip is flown as it is repeated: boldly and widely at first, then on proven ground."""

import math

import numpy as np

from minimax_nav.guidance.mission import Goal

# The extra cost of ground where nothing has read clear. A short cut found early pays on every
# later flight, so this starts low and grows.
UNTRIED, GROW, MOST = 0.0, 0.07, 0.6
# Early flights keep a little to the left, then to the right, of the route. A zone that gusts
# would carry some later flight into is then found while a change of route still pays.
SIDES = (0, 1, -1, 1, -1)
SWEEP = 1.3


def _untried(repeats: int) -> float:
    return min(UNTRIED + GROW * max(repeats, 0), MOST)


class Practice:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        self.trip = np.zeros(5)  # the flights made, then the start and the goal that they shared
        self.repeats = 0

    def set_off(self, x: float, y: float, goal: Goal) -> bool:
        """Count a flight. False if it is not the trip that `expect` took it for."""
        expected, self.repeats = self.repeats, self._flights_from(x, y, goal)
        self.trip[:] = self.repeats + 1, x, y, goal.x, goal.y
        return self.repeats == expected

    def _flights_from(self, x: float, y: float, goal: Goal) -> int:
        flights, *ends = self.trip.tolist()
        return int(flights) if math.dist(ends, (x, y, goal.x, goal.y)) < 2 * self._scale else 0

    def expect(self) -> None:
        """Take the next flight for one more of the last trip."""
        self.repeats = int(self.trip[0])

    @property
    def untried(self) -> float:
        return _untried(self.repeats)

    def untried_from(self, x: float, y: float, goal: Goal) -> float:
        return _untried(self._flights_from(x, y, goal))

    @property
    def side(self) -> float:
        return SWEEP * SIDES[self.repeats] if 0 <= self.repeats < len(SIDES) else 0
