"""The way back to free cells, from outside the area or from a cell that a known zone overlaps."""

import math
from itertools import islice

import numpy as np

from minimax_nav.zones.keepout import KeepOut

_CANDIDATES = 12
_TRIED, _PROBES = 4, 8  # from inside a zone: the ways compared, and the points tested on each


def way_in(keep_out: KeepOut, x: float, y: float) -> list[tuple[float, float]]:
    """Waypoints from (x, y) to a free exemplar, the last of them; none if there is no clear way."""
    ways = _exits(keep_out, x, y) if keep_out.grid.contains(x, y) else _entries(keep_out, x, y)
    clear = (way for way in ways if not _crosses_a_zone(keep_out, np.array([(x, y), *way])))
    if not keep_out.covers(x, y):
        return next(clear, [])

    def covered(way: list[tuple[float, float]]) -> float:
        probes = np.linspace((x, y), way[0], _PROBES).tolist()
        return sum(keep_out.covers(*probe) for probe in probes) * math.dist((x, y), way[0])

    return min(islice(clear, _TRIED), key=covered, default=[])


def _crosses_a_zone(keep_out: KeepOut, track: np.ndarray) -> bool:
    """A blocked cell may hold a thin zone, with the nearest free cell on its far side."""
    if keep_out.entered is None:
        return False
    start, onward = track[0], track[1] - track[0]
    # The start may lie on an outline, and from inside a zone any way out will do.
    setting_off = np.array([start + 1e-6 * onward, start + 2e-6 * onward, *track[1:]])
    inside, *beyond = keep_out.entered(setting_off)
    return any(beyond) and not (inside and keep_out.entered(np.array([start, start]))[0])


def _exits(keep_out: KeepOut, x: float, y: float) -> list[list[tuple[float, float]]]:
    grid, (i, j), span = keep_out.grid, keep_out.grid.cell(x, y), 2
    while True:
        i0, j0 = max(i - span, 0), max(j - span, 0)
        ix, iy = np.nonzero(~keep_out.blocked[i0 : i + span + 1, j0 : j + span + 1])
        if len(ix) or span > max(grid.shape):
            return [[grid.exemplar(a, b)] for a, b in _nearest(keep_out, ix + i0, iy + j0, x, y)]
        span *= 2


def _entries(keep_out: KeepOut, x: float, y: float) -> list[list[tuple[float, float]]]:
    """Square on through a free cell of an edge, going round the outside where need be."""
    grid, blocked = keep_out.grid, keep_out.blocked
    xs, ys = np.arange(grid.nx), np.arange(grid.ny)
    edges = (
        (x < grid.x0, 0 * ys, ys, (-grid.dx, 0.0)),
        (x > grid.x1, 0 * ys + grid.nx - 1, ys, (grid.dx, 0.0)),
        (y < grid.y0, xs, 0 * xs, (0.0, -grid.dy)),
        (y > grid.y1, xs, 0 * xs + grid.ny - 1, (0.0, grid.dy)),
    )
    ways = []
    for facing, ix, iy, (out_x, out_y) in edges:
        free = ~blocked[ix, iy] & facing
        for cell in _nearest(keep_out, ix[free], iy[free], x, y):
            ex, ey = grid.exemplar(*cell)
            straight = cell == grid.cell(x, y)
            ways.append([(ex, ey)] if straight else [(ex + out_x, ey + out_y), (ex, ey)])
    ways.sort(key=lambda way: np.hypot(way[-1][0] - x, way[-1][1] - y))
    return ways or _exits(keep_out, x, y)


def _nearest(
    keep_out: KeepOut, ix: np.ndarray, iy: np.ndarray, x: float, y: float
) -> list[tuple[int, int]]:
    xs, ys = keep_out.grid.axes()
    order = np.argsort(np.hypot(xs[ix] - x, ys[iy] - y), kind="stable")[:_CANDIDATES]
    return list(zip(ix[order].tolist(), iy[order].tolist(), strict=True))
