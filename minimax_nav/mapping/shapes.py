"""The shapes that a zone may have, given one point in it: a fixed, weighted sample of ellipses.

Lengths are in evidence cells, and positions are relative to that point.
"""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mapping.cells import CELLS_A_RADIUS
from minimax_nav.tuning import Tuning

# An ellipse is where XX x² + XY x y + YY y² < 1, with x and y measured from its centre.
X, Y, XX, XY, YY, PRIOR = range(6)
_COUNT = 1024
WHOLE = 2**30  # whole numbers add up alike in any order, so many can be added at once
_DRAWN = 96  # shapes that a picture is made of
_EDGE_BIAS = 2.5  # a zone is nearly always met at its edge, so most shapes have the point there


def _spread_evenly(count: int, dimensions: int) -> np.ndarray:
    """A Kronecker sequence: as good as random points in the unit cube, and the same everywhere."""
    roots = np.sqrt([2, 3, 5, 7, 11, 13, 17][:dimensions])
    return (0.5 + np.outer(roots, np.arange(count) + 0.31)) % 1


@cache
def shapes_through_a_point(tuning: Tuning) -> np.ndarray:
    """Those that reach furthest come first, so that a far pass is tried against few."""
    size, kind, aspect, facing, bearing, depth = _spread_evenly(_COUNT, 6)
    normal = np.array([NormalDist().inv_cdf(share) for share in size])
    radius = tuning.zone_radius * CELLS_A_RADIUS * np.exp(tuning.zone_spread * normal)
    stretch = np.sqrt(np.where(kind < tuning.long_zones, 2 + 6 * aspect, 1.0))
    long, short = radius * stretch, radius / stretch
    inward = 0.998 * depth**_EDGE_BIAS + 0.001
    # The point is anywhere in the shape, and a larger shape is more often the one that covers it.
    prior = np.log((1 - inward) * depth ** (_EDGE_BIAS - 1) * radius + 1e-12)
    centre = (1 - inward) * (
        long * np.cos(math.tau * bearing) + 1j * short * np.sin(math.tau * bearing)
    )
    turn = np.exp(1j * math.pi * facing)
    cos, sin, a, b = turn.real, turn.imag, long**-2, short**-2
    rows = (
        (centre * turn).real,
        (centre * turn).imag,
        a * cos**2 + b * sin**2,
        2 * (a - b) * cos * sin,
        a * sin**2 + b * cos**2,
        prior - np.log(np.exp(prior).sum()),
    )
    shapes = np.array(rows, np.float32)
    return shapes.take(np.argsort(-reaches(shapes), kind="stable"), axis=1)


def reaches(shapes: np.ndarray) -> np.ndarray:
    """How far from the point each shape can go, at most."""
    x, y, xx, xy, yy = shapes[:PRIOR].astype(float)
    return np.hypot(x, y) + ((xx + yy - np.hypot(xx - yy, xy)) / 2) ** -0.5


@kernel(_nrt=False)
def tally(
    shapes: np.ndarray, totals: np.ndarray, chances: np.ndarray, x: float, y: float, amount: float
) -> float:
    """Add `amount` to the totals of the shapes that cover a point. Returns their joint chance."""
    px, py, add, covered = np.float32(x), np.float32(y), np.float32(amount), 0
    for k in range(len(totals)):
        dx, dy = px - shapes[X, k], py - shapes[Y, k]
        inside = np.float32(
            (shapes[XX, k] * dx + shapes[XY, k] * dy) * dx + shapes[YY, k] * dy * dy < np.float32(1)
        )
        totals[k] += inside * add
        covered += int(np.int32(inside * chances[k] * np.float32(WHOLE)))
    return covered / WHOLE


@kernel(_nrt=False)
def paint(shapes: np.ndarray, chances: np.ndarray, x: float, y: float, picture: np.ndarray) -> None:
    """The chance that each cell of `picture` is covered, where the point is at (x, y) in it."""
    nx, ny = picture.shape
    picture[:] = 0
    total = 0.0
    for chance in chances:
        total += chance
    step, owed = total / _DRAWN, 0.5 * total / _DRAWN
    for k in range(len(chances) if total > 1e-3 else 0):
        owed += chances[k]
        if owed < step:
            continue
        weight = math.floor(owed / step) * step
        owed -= weight
        cx, cy, slant = x + shapes[X, k], y + shapes[Y, k], 0.5 * shapes[XY, k] / shapes[XX, k]
        widest = 1 / shapes[XX, k]
        narrowing = shapes[YY, k] * widest - slant * slant
        height = math.sqrt(widest / narrowing)
        for j in range(max(int(cy - height + 0.5), 0), min(int(cy + height + 0.5), ny)):
            dy = j + 0.5 - cy
            half = math.sqrt(max(widest - narrowing * dy * dy, 0.0))
            for edge, sign in ((cx - slant * dy - half, weight), (cx - slant * dy + half, -weight)):
                at = min(max(edge, 0.0), nx - 1.001)
                i = int(at)
                picture[np.uint64(i), np.uint64(j)] += sign * (1 - (at - i))
                picture[np.uint64(i + 1), np.uint64(j)] += sign * (at - i)
    for i in range(1, nx):
        row, before = picture[i], picture[i - 1]
        for j in range(ny):
            row[j] += before[j]
