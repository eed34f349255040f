"""The true outlines of known zones and fences, as rings that the page can fill."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from minimax_nav.mission.clearance import FENCES, ZONES, bounds_of, clearance
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.outline import AX, AY, BX, BY, RADIUS, Outline, round_cells

MOST_LOOSE_EDGES = 200_000  # of a mask's outline, which are joined one by one
COARSE_SIDE = 128


def outline_data(
    outline: Outline, grid: Grid, frame: np.ndarray, most: int, decimals: int
) -> dict[str, Any]:
    """In metres from the grid's corner, with at most `most` vertices; as cells if it has more.

    It is right within `frame`, which is the corners of all that the page can show.
    """
    corner = np.array(grid.bounds[:2])
    discs = outline.zones[outline.zones[:, RADIUS] > 0][:, [AX, AY, RADIUS]]
    discs = discs[(np.abs(discs[:, :2].clip(*frame) - discs[:, :2]) <= discs[:, 2:]).all(axis=1)]
    zones = _rings(outline.zones[outline.zones[:, RADIUS] == 0], frame)
    fences = _rings(outline.fences, frame)
    if zones is None or fences is None or sum(map(len, zones + fences)) + 2 * len(discs) > most:
        cells = _as_cells(outline, grid, most)
        return outline_data(cells, grid, frame, most, decimals) | {"coarse": True}
    return {
        "discs": (discs - (*corner, 0)).round(decimals).tolist(),
        "zones": [(ring - corner).round(decimals).tolist() for ring in zones],
        "fences": [(ring - corner).round(decimals).tolist() for ring in fences],
        "fenceCount": outline.fence_count,
    }


def _rings(edges: np.ndarray, frame: np.ndarray) -> list[np.ndarray] | None:
    """A polygon's edges come in order, and a mask's in none. None if they are too many to join."""
    starts, ends = edges[:, [AX, AY]], edges[:, [BX, BY]]
    breaks = np.flatnonzero((starts[1:] != ends[:-1]).any(axis=1)) + 1
    if len(breaks) > MOST_LOOSE_EDGES:
        return None
    runs = defaultdict(list)  # by where they start
    for first, end in pairwise([0, *breaks.tolist(), len(edges)] if len(edges) else []):
        runs[tuple(starts[first].tolist())].append((first, end))
    rings = []
    for origin, waiting in runs.items():
        while waiting:
            parts: list[np.ndarray] = []
            here = origin
            while runs.get(here) and (not parts or here != origin):
                first, end = runs[here].pop()
                parts.append(starts[first:end])
                here = tuple(ends[end - 1].tolist())
            rings.append(_within(np.concatenate(parts), frame))
    return [ring for ring in rings if len(ring) > 2]


def _within(ring: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Without the vertices that make no difference inside the frame."""
    sides = (ring > frame[1]).astype(int) - (ring < frame[0])
    if (np.abs(sides.sum(axis=0)) == len(ring)).any():
        return ring[:0]
    turns = (sides != np.roll(sides, 1, 0)) | (sides != np.roll(sides, -1, 0))
    return ring[turns.any(axis=1) | ~sides.any(axis=1)]


def _as_cells(outline: Outline, grid: Grid, most: int) -> Outline:
    """Round every cell of the area that a limit may touch."""
    bounds, side = bounds_of(grid, outline), COARSE_SIDE
    dx, dy = (grid.x1 - grid.x0) / side, (grid.y1 - grid.y0) / side
    rooms = [
        min(clearance(bounds, kind, (i + 0.5) * dx, (j + 0.5) * dy) for kind in (FENCES, ZONES))
        for i, j in np.ndindex(side, side)
    ]
    blocked = np.reshape(rooms, (side, side)) < np.hypot(dx, dy) / 2
    while True:
        cells = round_cells(blocked, complex(grid.x0, grid.y0), dx, dy * 1j)
        if len(cells.zones) <= most:
            return cells
        side, dx, dy = side // 2, 2 * dx, 2 * dy
        blocked = blocked.reshape(side, 2, side, 2).any(axis=(1, 3))
