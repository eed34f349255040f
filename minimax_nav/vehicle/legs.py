"""The outcomes of the legs flown in each direction, shared by all cells: the next-state sets."""

from typing import NamedTuple

import numpy as np

KEPT = 48  # outcomes for each direction, so that a maximum does come down in the end
_SLOWNESS = 2  # an outcome is the stray to the left, the stray to the right, and this
_MOST_SLOWNESS = 20.0
_JOINED = 0.95  # of its pace along a route; then a vehicle that is near it has joined it


class Outcomes(NamedTuple):
    strays: np.ndarray  # (2, 8): each direction's furthest stray to the left, and to the right
    usual: float  # a leg's mean time, over the time that the steady wind explains; at least 1
    slowest: float
    length: float  # metres of a leg


class Legs:
    def __init__(self, length: float) -> None:
        self.length = length
        self.outcomes = np.zeros((8, KEPT, 3))  # a slowness of 0 is no outcome
        self._next = [0] * 8
        self.skip(0.0)

    def skip(self, metres: float) -> None:
        """Record nothing for this far, or until it has joined: a route may begin with any turn."""
        self._flown = -metres
        self._left = self._right = self._seconds = self._expected = 0.0

    def observe(
        self, gained: float, left: float, seconds: float, expected: float, direction: int
    ) -> None:
        """`gained` is metres along the route, and `expected` the time that the wind explains."""
        if self._flown < 0:
            joined = expected >= _JOINED * seconds and abs(left) < (1 - _JOINED) * self.length
            self._flown = 0.0 if joined else min(self._flown + gained, 0.0)
            return
        if left > self._left:
            self._left = left
        elif -left > self._right:
            self._right = -left
        self._seconds += seconds
        self._expected += expected
        self._flown = max(self._flown + gained, 0.0)
        if self._flown >= self.length:
            slot, slowness = self._next[direction], self._seconds / max(self._expected, 1e-9)
            self.outcomes[direction, slot] = self._left, self._right, min(slowness, _MOST_SLOWNESS)
            self._next[direction] = (slot + 1) % KEPT
            self.skip(0.0)

    def worst(self) -> Outcomes:
        """A direction that has not been flown is given the worst of those that have."""
        worst = self.outcomes.max(axis=1)
        overall = worst.max(axis=0)
        worst[worst[:, _SLOWNESS] == 0] = overall
        seen = self.outcomes[..., _SLOWNESS]
        usual = max(float(seen.sum()) / max(int(np.count_nonzero(seen)), 1), 1.0)
        slowest = max(overall.item(_SLOWNESS), usual)
        return Outcomes(worst[:, :_SLOWNESS].T.copy(), usual, slowest, self.length)

    def saved(self) -> np.ndarray:
        """Oldest first."""
        return np.array([np.roll(self.outcomes[a], -self._next[a], axis=0) for a in range(8)])

    def restore(self, saved: np.ndarray) -> None:
        self.outcomes[:], self._next = np.maximum(saved, 0), [0] * 8
