"""Known zones as the navigator sees them: cells for the planner, and outlines for the filter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from minimax_nav.zones.grid import Grid
from minimax_nav.zones.outline import Outline, round_cells

Covers = Callable[[float, float], bool]


@dataclass(frozen=True, eq=False)
class KeepOut:
    grid: Grid
    blocked: np.ndarray  # bool: a hard limit, margin included, overlaps the cell
    cost: np.ndarray  # float32, 0 to 1: counts like a sensed penalty of that size
    exact: Covers | None = None  # whether a hard limit covers a point
    traced: Callable[[], Outline] | None = None  # the hard limits themselves, margin aside
    margin: float = 0.0

    @classmethod
    def empty(cls, grid: Grid) -> "KeepOut":
        return cls(grid, np.zeros(grid.shape, bool), np.zeros(grid.shape, np.float32))

    def covers(self, x: float, y: float) -> bool:
        """Whether the point itself is in a hard limit, as far as the source of the zones tells."""
        if not self.grid.contains(x, y):
            return self.exact is not None and self.exact(x, y)
        return bool(self.blocked[self.grid.cell(x, y)]) and (not self.exact or self.exact(x, y))

    def outline(self) -> Outline:
        """Where the source of the zones tells no better, that of the blocked cells."""
        if self.traced:
            return self.traced()
        grid = self.grid
        return round_cells(self.blocked, complex(grid.x0, grid.y0), grid.dx, grid.dy * 1j)

    def __or__(self, other: "KeepOut") -> "KeepOut":
        return KeepOut(
            self.grid,
            self.blocked | other.blocked,
            np.maximum(self.cost, other.cost),
            partial(_either, self.exact or self.covers, other.exact or other.covers),
            partial(_both, self, other),
            max(self.margin, other.margin),
        )


def _either(first: Covers, second: Covers, x: float, y: float) -> bool:
    return first(x, y) or second(x, y)


def _both(*parts: KeepOut) -> Outline:
    return Outline.joined(part.outline() for part in parts)
