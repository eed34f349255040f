"""The exemplar grid: the aggregation of positions into cells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# Action k is the step to the neighbouring exemplar k * 45 degrees counter-clockwise from east.
COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_MOST_CELLS_TESTED = 4096  # at once; a line over more is halved

Point = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    """`nx` by `ny` equal cells over a rectangle. Arrays over it are indexed `[ix, iy]`."""

    x0: float
    y0: float
    x1: float
    y1: float
    nx: int
    ny: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.nx, self.ny

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        return self.x0, self.y0, self.x1, self.y1

    @cached_property
    def dx(self) -> float:
        return (self.x1 - self.x0) / self.nx

    @cached_property
    def dy(self) -> float:
        return (self.y1 - self.y0) / self.ny

    @cached_property
    def diagonal(self) -> float:
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    def contains(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """The cell of a finite position; the nearest cell for one on or beyond an edge."""
        ix, iy = int((x - self.x0) / self.dx), int((y - self.y0) / self.dy)
        if 0 <= ix < self.nx and 0 <= iy < self.ny:
            return ix, iy
        return min(max(ix, 0), self.nx - 1), min(max(iy, 0), self.ny - 1)

    def cells(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`cell` for arrays of positions."""
        ix = np.clip((x - self.x0) / self.dx, 0, self.nx - 1)
        iy = np.clip((y - self.y0) / self.dy, 0, self.ny - 1)
        return ix.astype(np.intp), iy.astype(np.intp)

    def exemplar(self, ix: int, iy: int) -> tuple[float, float]:
        return self.x0 + (ix + 0.5) * self.dx, self.y0 + (iy + 0.5) * self.dy

    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The exemplars' x coordinates, and their y coordinates."""
        return (
            self.x0 + (np.arange(self.nx) + 0.5) * self.dx,
            self.y0 + (np.arange(self.ny) + 0.5) * self.dy,
        )


def first_held(cells: int, finer: int) -> np.ndarray:
    """Along one axis, cell i holds the `finer` cells from item i up to item i + 1, or one."""
    edges = np.arange(cells + 1) * (finer / cells)
    if cells > finer:
        return np.minimum((edges + 0.5 * finer / cells).astype(np.int64), finer - 1)
    return np.rint(edges).astype(np.int64)


def line_meets(
    values: np.ndarray, least: int, start: Point, end: Point, after: float = 0.0
) -> bool:
    """Whether a line touches a cell of value `least` or more, if only at a corner.

    Positions are in cells. The share `after` of the line, at its start, does not count.
    """
    axes = list(zip(start, end, strict=True))
    window = [slice(max(int(min(at)) - 1, 0), max(int(max(at)) + 2, 0)) for at in axes]
    marked = values[tuple(window)] >= least
    if not marked.any():
        return False
    if marked.size > _MOST_CELLS_TESTED:
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        halves = (start, middle, 2 * after), (middle, end, max(2 * after - 1, 0.0))
        return any(line_meets(values, least, *half) for half in halves)
    cells = np.nonzero(marked)
    enters, leaves = np.full(len(cells[0]), after), np.ones(len(cells[0]))
    for (first, last), index, part in zip(axes, cells, window, strict=True):
        sides = index + part.start - first + [[-1e-9], [1 + 1e-9]]
        shares = sides / (last - first or 1e-30)
        enters, leaves = np.maximum(enters, shares.min(0)), np.minimum(leaves, shares.max(0))
    return bool((enters <= leaves).any())
