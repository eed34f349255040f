"""The hard limits, made ready for the planner and the safety filter."""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import (
    AREA,
    BOUNDS,
    DX,
    DY,
    FENCES,
    ZONES,
    Bounds,
    bounds_of,
    clearance,
    edge_room,
    zone_room_under,
)
from minimax_nav.zones.keepout import KeepOut


@kernel(like(BOUNDS, np.zeros((2, 2), bool)))
def _rooms(bounds: Bounds, blocked: np.ndarray) -> np.ndarray:
    """From each exemplar to the nearest limit: exact near one, and within an eighth further off."""
    (nx, ny), frame = blocked.shape, bounds[AREA]
    room = np.zeros((nx, ny), np.float32)
    for i in range(nx):
        x, j, before, last = (i + 0.5) * frame[DX], 0, 0.0, -1
        while j < ny:
            # It is no more than at the last exemplar plus the way from there, which saves search.
            most = before + (j - last + 1) * frame[DY] + frame[DX] if j else math.inf
            y = (j + 0.5) * frame[DY]
            found = 0.0 if blocked[i, j] else zone_room_under(bounds, x, y, most)
            found = min(max(found, 0.0), 1e30)
            for k in range(last + 1, j + 1):
                between = before + (found - before) * (k - last) / (j - last)
                edge = edge_room(frame, x, (k + 0.5) * frame[DY])
                room[i, k] = 0.0 if blocked[i, k] else min(between, edge)
            before, last = found, j
            j = max(int(min(j + found / (4 * frame[DY]), ny - 1)), j + 1)
    return room


class Limits:
    """A `KeepOut`, with the distance to it. Building one is slow on a large grid."""

    def __init__(self, keep_out: KeepOut) -> None:
        self.keep_out = keep_out
        self.bounds = bounds_of(keep_out.grid, keep_out.outline(), keep_out.margin)
        self.cost = np.ascontiguousarray(keep_out.cost, np.float32)
        self.graded = bool(self.cost.any())
        self.room = _rooms(self.bounds, np.ascontiguousarray(keep_out.blocked))  # 0 if blocked

    def clearance(self, x: float, y: float) -> float:
        """From a place in the mission's frame to the nearest limit's margin; negative beyond it."""
        grid, bounds = self.keep_out.grid, self.bounds
        return min(
            clearance(bounds, kind, x - grid.x0, y - grid.y0)
            - (kind != AREA) * self.keep_out.margin
            for kind in (AREA, FENCES, ZONES)
        )

    def is_beyond(self, x: float, y: float) -> bool:
        """Whether a place is outside the area or a fence, or in a zone; margin aside."""
        grid = self.keep_out.grid
        return not grid.contains(x, y) or self.clearance(x, y) < -self.keep_out.margin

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
