"""The least harmful way to an open exemplar, from beyond a limit or from too near one.

It is the cheapest path through rings of points round the vehicle. A line may cross the outline
only of a kind of limit that it starts beyond, so the way in leads round the exclusion zones.
"""

import math
from collections.abc import Callable

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import (
    AREA,
    BOUNDS,
    ZONES,
    Bounds,
    clearance,
    line_clearance,
    margin_of,
)
from minimax_nav.mission.limits import Limits
from minimax_nav.zones.grid import Grid, Point

_SECTORS = 24
_RINGS = np.outer(1.5 ** np.arange(-4, 5), np.exp(1j * math.tau * np.arange(_SECTORS) / _SECTORS))
_HARM = 10.0  # the cost of a metre in a zone, or right against one
_SHORT = 1 - 1e-9  # keeps a lower bound one, whatever the rounding

IsOpen = Callable[[tuple[slice, slice]], np.ndarray]  # which cells of a window may be flown


@kernel(_nrt=False, forceinline=True)
def _price(bounds: Bounds, a: np.ndarray, b: np.ndarray, standoff: float, exact: bool) -> float:
    """Of a metre between two points, each x, y, and its clearance to each kind of limit.

    Unless `exact`, it is the least that their clearances allow, which takes no search.
    """
    price = 1.0
    for kind in range(3):
        if a[2 + kind] <= 0:
            price += _HARM * (kind == ZONES)
            continue
        wanted = min(margin_of(bounds, kind) + standoff, 1e30)
        room = min(a[2 + kind], b[2 + kind], wanted)
        if exact:
            room = line_clearance(bounds, kind, a[0], a[1], b[0], b[1], wanted)
        if room <= 0:
            return math.inf
        price += _HARM * (1 - room / wanted) ** 2 * (kind != AREA)
    return price


@kernel(like(BOUNDS, np.zeros(2, complex), 0, 0.0))
def _cheapest(bounds: Bounds, places: np.ndarray, ends: int, standoff: float) -> np.ndarray:
    """A*, from place 0 to any of the next `ends`. Returns the way backwards, less its start."""
    count = len(places)
    points, ahead = np.empty((count, 5)), np.empty(count)
    for k in range(count):
        points[k, 0], points[k, 1], ahead[k] = places[k].real, places[k].imag, math.inf
        for kind in range(3):
            points[k, 2 + kind] = clearance(bounds, kind, points[k, 0], points[k, 1])
        for end in range(1, ends + 1):
            ahead[k] = min(ahead[k], abs(places[end] - places[k]))
    spent, before = np.full(count, math.inf), np.zeros(count, np.int64)
    here, best, spent[0] = 0, math.inf, 0.0
    while not 1 <= here <= ends:
        ahead[here], following, least = math.inf, 0, math.inf
        for k in range(1, count):
            a, b = points[here], points[k]
            spare = min(spent[k], best - ahead[k]) - spent[here]
            short = _SHORT * math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)
            if short < spare and short * _price(bounds, a, b, standoff, False) < spare:
                length = math.hypot(b[0] - a[0], b[1] - a[1])
                cost = spent[here] + length * _price(bounds, a, b, standoff, True)
                if cost < spent[k]:
                    spent[k], before[k] = cost, here
                    best = min(best, cost) if k <= ends else best
            if spent[k] + ahead[k] < least:
                following, least = k, spent[k] + ahead[k]
        here = following
        if least == math.inf:
            break
    way, length = np.empty(count, np.int64), 0
    while here:
        way[length], here, length = here, before[here], length + 1
    return way[:length]


def way_in(limits: Limits, is_open: IsOpen, x: float, y: float, standoff: float) -> list[Point]:
    """Waypoints from (x, y) to an open exemplar, the last of them; none if there is no way."""
    grid = limits.keep_out.grid
    corner, here, span = complex(grid.x0, grid.y0), complex(x, y), 2
    standoff = max(standoff, 0.2 * min(grid.dx, grid.dy))
    while True:
        ends = _nearest(grid, is_open, here, span)
        if len(ends):
            size = max(np.abs(ends - here).min(), span * min(grid.dx, grid.dy) / 4)
            places = np.concatenate([[here], ends, here + size * _RINGS.ravel()])
            way = places[_cheapest(limits.bounds, places - corner, len(ends), standoff)]
            if len(way):
                return [(place.real, place.imag) for place in way[::-1].tolist()]
        if span >= max(grid.shape):
            return []
        span *= 4


def _nearest(grid: Grid, is_open: IsOpen, here: complex, span: int) -> np.ndarray:
    """Of the open exemplars within `span` cells of the nearest cell, the nearest in each sector."""
    i, j = grid.cell(here.real, here.imag)
    i0, j0 = max(i - span, 0), max(j - span, 0)
    cells = np.pad(is_open((slice(i0, i + span + 1), slice(j0, j + span + 1))), 1)
    inner = cells[:-2, 1:-1] & cells[2:, 1:-1] & cells[1:-1, :-2] & cells[1:-1, 2:]
    ix, iy = np.nonzero(cells[1:-1, 1:-1] > inner)
    xs, ys = grid.axes()
    offsets = xs[ix + i0] + 1j * ys[iy + j0] - here
    offsets = offsets[np.argsort(np.abs(offsets), kind="stable")]
    sectors = np.floor(np.angle(offsets) * (_SECTORS / math.pi))
    return here + offsets[np.unique(sectors, return_index=True)[1]]
