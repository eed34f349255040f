"""The exemplar grid: the aggregation of positions into cells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# Action k is the step to the neighbouring exemplar k * 45 degrees counter-clockwise from east.
COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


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
