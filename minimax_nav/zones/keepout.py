"""Known zones as the navigator sees them: blocked cells and graded costs on the exemplar grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from minimax_nav.zones.grid import Grid

Covers = Callable[[float, float], bool]
Entered = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class KeepOut:
    grid: Grid
    blocked: np.ndarray  # bool: a hard limit, margin included, overlaps the cell
    cost: np.ndarray  # float32, 0 to 1: counts like a sensed penalty of that size
    exact: Covers | None = None  # whether a hard limit covers a point
    # For each segment of a track, whether it touches a hard limit itself, margin aside.
    entered: Entered | None = None

    @classmethod
    def empty(cls, grid: Grid) -> "KeepOut":
        return cls(grid, np.zeros(grid.shape, bool), np.zeros(grid.shape, np.float32))

    def covers(self, x: float, y: float) -> bool:
        """Whether the point itself is in a hard limit, as far as the source of the zones tells."""
        if not self.grid.contains(x, y):
            return self.exact is not None and self.exact(x, y)
        return bool(self.blocked[self.grid.cell(x, y)]) and (not self.exact or self.exact(x, y))

    def __or__(self, other: "KeepOut") -> "KeepOut":
        tests = [part.entered for part in (self, other) if part.entered]
        return KeepOut(
            self.grid,
            self.blocked | other.blocked,
            np.maximum(self.cost, other.cost),
            partial(_either, self.exact or self.covers, other.exact or other.covers),
            partial(_entered_any, tests) if tests else None,
        )


def _either(first: Covers, second: Covers, x: float, y: float) -> bool:
    return first(x, y) or second(x, y)


def _entered_any(tests: list[Entered], track: np.ndarray) -> np.ndarray:
    return np.logical_or.reduce([entered(track) for entered in tests])
