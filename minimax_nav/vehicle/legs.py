"""The outcomes of the legs flown in each direction, shared by all cells: the next-state sets."""

from typing import NamedTuple

import numpy as np

from minimax_nav.zones.grid import COMPASS, Grid

KEPT = 48  # outcomes for each action, so that a maximum does come down in the end
_SLOWNESS = 2  # an outcome is the stray to the left, the stray to the right, and this
_MOST_SLOWNESS = 20.0


class Outcomes(NamedTuple):
    strays: np.ndarray  # (2, 8): each action's furthest stray to the left, and to the right
    slowness: float  # the slowest leg, over the time that the steady wind explains

    @property
    def usual_stray(self) -> float:
        return float(self.strays.mean())

    def drift_cells(self, grid: Grid) -> np.ndarray | None:
        """For each action, the cells beside its end that it may stray into; None if none."""
        if self.strays.max() < 0.5 * min(grid.dx, grid.dy):
            return None
        size, (left, right) = np.array([grid.dx, grid.dy]), self.strays
        ahead = np.array(COMPASS) * size
        to_left = ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None]
        strays = np.stack([left, left / 2, -right / 2, -right], axis=1)
        return np.rint(strays[..., None] * to_left[:, None] / size).astype(np.int64)


class Legs:
    def __init__(self, length: float) -> None:
        self.length = length
        self.outcomes = np.zeros((8, KEPT, 3))  # a slowness of 0 is no outcome
        self._next = [0] * 8
        self.skip(0.0)

    def skip(self, metres: float) -> None:
        """Record nothing until this far along the route: a new one begins with any kind of turn."""
        self._from, self._open = metres, False
        self._left = self._right = self._seconds = self._expected = 0.0

    def observe(
        self, flown: float, left: float, seconds: float, expected: float, action: int
    ) -> None:
        """`flown` is metres along the route, and `expected` the time that the wind explains."""
        if left > self._left:
            self._left = left
        elif -left > self._right:
            self._right = -left
        self._seconds += seconds
        self._expected += expected
        if flown - self._from >= (self.length if self._open else 0.0):
            if self._open and self._expected > 0:
                slot, slowness = self._next[action], self._seconds / self._expected
                self.outcomes[action, slot] = self._left, self._right, min(slowness, _MOST_SLOWNESS)
                self._next[action] = (slot + 1) % KEPT
            self.skip(flown)
            self._open = True

    def worst(self) -> Outcomes:
        """A direction that has not been flown is given the worst of those that have."""
        worst = self.outcomes.max(axis=1)
        overall = worst.max(axis=0)
        worst[worst[:, _SLOWNESS] == 0] = overall
        return Outcomes(worst[:, :_SLOWNESS].T, max(overall.item(_SLOWNESS), 1.0))

    def saved(self) -> np.ndarray:
        """Oldest first."""
        return np.array([np.roll(self.outcomes[a], -self._next[a], axis=0) for a in range(8)])

    def restore(self, saved: np.ndarray) -> None:
        self.outcomes[:], self._next = np.maximum(saved, 0), [0] * 8
