"""Known zones as the navigator sees them: blocked cells and graded costs on the exemplar grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from minimax_nav.guidance.grid import Grid


@dataclass(frozen=True, eq=False)
class KeepOut:
    grid: Grid
    blocked: np.ndarray  # bool: a hard limit, margin included, overlaps the cell
    cost: np.ndarray  # float32, 0 to 1: counts like a sensed penalty of that size
    exact: Callable[[float, float], bool] | None = None  # whether a hard limit covers a point

    @classmethod
    def empty(cls, grid: Grid) -> "KeepOut":
        return cls(grid, np.zeros(grid.shape, bool), np.zeros(grid.shape, np.float32))

    def covers(self, x: float, y: float) -> bool:
        """Whether the point itself is in a hard limit, as far as the source of the zones tells."""
        return self.exact(x, y) if self.exact else bool(self.blocked[self.grid.cell(x, y)])

    def __or__(self, other: "KeepOut") -> "KeepOut":
        return KeepOut(
            self.grid,
            self.blocked | other.blocked,
            np.maximum(self.cost, other.cost),
            lambda x, y: self.covers(x, y) or other.covers(x, y),
        )
