"""What overlap means: which cells an interval enters by more than a rounding error."""

import numpy as np

from minimax_nav.zones.grid import Grid


def slack(grid: Grid) -> float:
    """An overlap thinner than this many metres is a shared edge."""
    return 1e-12 * max(abs(grid.x0), abs(grid.x1), abs(grid.y0), abs(grid.y1))


def entered(
    low: np.ndarray, high: np.ndarray, start: float, size: float, count: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each interval, the range `first:stop` that it enters of `count` cells from `start`."""
    first = np.clip(np.floor((low + tolerance - start) / size), 0, count)
    stop = np.clip(np.floor((high - tolerance - start) / size) + 1, 0, count)
    return first.astype(np.intp), stop.astype(np.intp)


class Canvas:
    """Marks blocks of cells, each in constant time, by their corners in a difference table."""

    def __init__(self, grid: Grid) -> None:
        self._corners = np.zeros((grid.nx + 1, grid.ny + 1), np.int32)

    def mark(self, i0: np.ndarray, i1: np.ndarray, j0: np.ndarray, j1: np.ndarray) -> None:
        flat, stride = self._corners.reshape(-1), self._corners.shape[1]
        for i, j, sign in ((i0, j0, 1), (i0, j1, -1), (i1, j0, -1), (i1, j1, 1)):
            np.add.at(flat, i * stride + j, np.int32(sign))

    def marked(self) -> np.ndarray:
        counts = self._corners[:-1, :-1].cumsum(1, dtype=np.int32)
        return counts.cumsum(0, dtype=np.int32) > 0
