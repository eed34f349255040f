"""A learned zone that an operator has deleted.

Removing its passes would not do, since any older copy would merge them back. So the deletion is
kept and merged too, and the passes that it covers are left out as they are read.
"""

from typing import NamedTuple

import numpy as np

from minimax_nav.mission.mission import Origin

Ring = tuple[tuple[float, float], ...]


class Erasure(NamedTuple):
    """Alarms and levels inside `rings`, stamped up to `time`, no longer count."""

    origin: Origin | None
    rings: tuple[Ring, ...]  # metres from it; a ring inside another is a hole
    time: float
    vehicle_id: int | None = None  # if `time` is by this vehicle's clock, and for it alone

    def concerns(self, vehicle_id: int | None) -> bool:
        """A vehicle's twin has the odd id after its own."""
        return self.vehicle_id is None or (
            vehicle_id is not None and vehicle_id // 2 == self.vehicle_id // 2
        )

    def covers(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Places in its own frame, by the count of edges that lie to the east of each."""
        corners = np.concatenate(self.rings)
        (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
        inside = (west <= x) & (x <= east) & (south <= y) & (y <= north)
        x, y, odd = x[inside], y[inside], np.zeros(np.count_nonzero(inside), bool)
        for ring in self.rings:
            for (ax, ay), (bx, by) in zip(ring, ring[1:] + ring[:1], strict=True):
                if ay != by:
                    odd ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
        inside[inside] = odd
        return inside
