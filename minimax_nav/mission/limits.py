"""Hard limits, which are the area's edges and the blocked cells, and the room left to them.

Kernels here and in their callers take positions relative to the area's south-west corner.
"""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.zones.keepout import KeepOut

_NONE = -30000  # the index of a "blocked cell" that is further off than any real one


@kernel(inline="always")
def _box_distance(x: float, y: float, i: int, j: int, dx: float, dy: float) -> float:
    """Squared distance from a point to cell (i, j)."""
    gap_x = max(i * dx - x, x - (i + 1) * dx, 0.0)
    gap_y = max(j * dy - y, y - (j + 1) * dy, 0.0)
    return gap_x * gap_x + gap_y * gap_y


@kernel("void(i2[:, :, ::1], f4[:, ::1], f8, f8)")
def _spread_nearest(nearest: np.ndarray, room: np.ndarray, dx: float, dy: float) -> None:
    """Pass each cell's nearest blocked cell on to its neighbours, in a sweep from each side."""
    nx, ny = room.shape
    for way in (1, -1):
        for i in range(0 if way > 0 else nx - 1, nx if way > 0 else -1, way):
            for side in (1, -1):
                for j in range(0 if side > 0 else ny - 1, ny if side > 0 else -1, side):
                    for a, b in ((i - way, j), (i, j - side), (i - way, j - side)):
                        if 0 <= a < nx and 0 <= b < ny and nearest[a, b, 0] != _NONE:
                            p, q = nearest[a, b, 0], nearest[a, b, 1]
                            gap = _box_distance((i + 0.5) * dx, (j + 0.5) * dy, p, q, dx, dy)
                            if gap < room[i, j]:
                                room[i, j], nearest[i, j, 0], nearest[i, j, 1] = gap, p, q


@kernel()
def zone_room(nearest: np.ndarray, dx: float, dy: float, x: float, y: float) -> float:
    """Distance to the nearest blocked cell: exact within a cell of one, and close further off."""
    nx, ny = nearest.shape[0], nearest.shape[1]
    if nx == 0:
        return math.inf
    i, j = min(max(int(x / dx), 0), nx - 1), min(max(int(y / dy), 0), ny - 1)
    least = math.inf
    for a in range(max(i - 1, 0), min(i + 2, nx)):
        for b in range(max(j - 1, 0), min(j + 2, ny)):
            least = min(least, _box_distance(x, y, nearest[a, b, 0], nearest[a, b, 1], dx, dy))
    for k in range(2, nearest.shape[2]):  # long cells: one exemplar cannot speak for both ends
        for step in (-1, 0, 1):
            if dx > dy and 0 <= i + step < nx:
                least = min(least, _box_distance(x, y, i + step, nearest[i + step, j, k], dx, dy))
            elif dx < dy and 0 <= j + step < ny:
                least = min(least, _box_distance(x, y, nearest[i, j + step, k], j + step, dx, dy))
    return math.sqrt(least)


def _in_line(blocked: np.ndarray, axis: int) -> list[np.ndarray]:
    """For each cell, the index of the nearest blocked one before it along `axis`, and after it."""
    index = np.expand_dims(np.arange(blocked.shape[axis], dtype=np.int16), 1 - axis)
    before, after = (np.where(blocked, index, np.int16(none)) for none in (_NONE, -_NONE))
    return [
        np.maximum.accumulate(before, axis),
        np.flip(np.minimum.accumulate(np.flip(after, axis), axis), axis),
    ]


@kernel(inline="always")
def edge_room(width: float, height: float, x: float, y: float) -> float:
    """Distance to the area's nearest edge; negative outside."""
    return min(x, y, width - x, height - y)


class Limits:
    """A `KeepOut`, with the distance to it. Building one is slow on a large grid."""

    def __init__(self, keep_out: KeepOut) -> None:
        grid, blocked = keep_out.grid, keep_out.blocked
        self.keep_out = keep_out
        self.frame = np.array([grid.dx, grid.dy, grid.x1 - grid.x0, grid.y1 - grid.y0])
        self.cost = np.ascontiguousarray(keep_out.cost, np.float32)
        self.graded = bool(self.cost.any())
        self.room = np.full(grid.shape, np.inf, np.float32)  # from each exemplar; 0 if blocked
        self.nearest = np.empty((0, 0, 2), np.int16)
        if blocked.any():
            self.nearest = np.full((*grid.shape, 2), _NONE, np.int16)
            self.nearest[blocked], self.room[blocked] = np.argwhere(blocked), 0
            _spread_nearest(self.nearest, self.room, grid.dx, grid.dy)
            np.sqrt(self.room, out=self.room)
            if not 0.8 < grid.dx / grid.dy < 1.25:
                self.nearest = np.dstack([self.nearest, *_in_line(blocked, int(grid.dx > grid.dy))])
        for axis, size in ((0, grid.dx), (1, grid.dy)):
            inward = (np.arange(grid.shape[axis], dtype=np.float32) + 0.5) * size
            to_edge = np.minimum(inward, inward[::-1])
            np.minimum(self.room, np.expand_dims(to_edge, 1 - axis), out=self.room)

    def goal_cells(self, x: float, y: float, radius: float) -> tuple[np.ndarray, np.ndarray]:
        """The free cells in which a flight to this goal ends."""
        grid = self.keep_out.grid
        i0, j0 = grid.cell(x - radius, y - radius)
        i1, j1 = grid.cell(x + radius, y + radius)
        xs, ys = grid.axes()
        inside = np.hypot(xs[i0 : i1 + 1, None] - x, ys[j0 : j1 + 1] - y) < 0.9 * radius
        i, j = grid.cell(x, y)
        inside[i - i0, j - j0] = True
        ix, iy = np.nonzero(inside & ~self.keep_out.blocked[i0 : i1 + 1, j0 : j1 + 1])
        return ix + i0, iy + j0
