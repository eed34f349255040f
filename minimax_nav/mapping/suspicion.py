"""Presume where a zone reaches, from a few detections and the places that read clear.

A detection lies in some zone. A fixed set of discs and bars through it stands for what that zone
could be. Each loses weight for every clear reading inside it, and gains for every other detection
that it explains. A spot's risk grows with the share of the weight that covers it. A zone of
another shape is a union of such pieces, one for each detection.
"""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mapping.evidence import SPOTS_A_RADIUS

DISCS, BARS = 144, 112
BAR_SHARE = 0.08  # of the weight, before any evidence
STEADY_MISS = 0.1  # a steady zone can read clear in a spot that it only partly covers
FLICKER_MISS = 0.6
FLICKER_SHARE = 0.6
APPEARED = 1e-3  # the chance that a zone is newer than every clear reading inside it
EXPLAINED = 8.0  # the gain for each patch of detections covered, up to three
# The risk is nearly the square of the share, so that a faint suspicion does not bend a route.
FAINT = 0.05
_PATCH = 4  # spots a side
_MARK = 1 << 16  # clear readings and patches are summed in one integer
_CLEARS_A_SPOT = 3
_MOST = 64


def _shapes() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each shape's prior weight, its first row, and rows of (dy, first dx, last dx + 1)."""
    count = DISCS + BARS
    # The R4 sequence (Roberts) spreads few points evenly over the four parameters.
    a, b, c, d = ((0.5 + np.arange(1, count + 1)[:, None] / 1.1673039783 ** np.arange(1, 5)) % 1).T
    bar = np.arange(count) >= DISCS
    radius = SPOTS_A_RADIUS * np.where(bar, 0.3 + 0.4 * a, 0.6 + 1.2 * a)
    half = SPOTS_A_RADIUS * np.where(bar, 1 + 2.5 * b, 0)
    # A zone is usually met at its rim, which may lie just outside the spot of the detection.
    along = np.where(bar, (2 * c - 1) * half, (radius + 0.7) * c**0.25)
    across = np.where(bar, 0.95 * radius * (2 * ((7 * a + 3 * c) % 1) - 1), 0)
    reach = int((2 * (half + radius)).max()) + 1
    offsets = np.arange(-reach, reach + 1, dtype=np.float32)
    first, rows = [0], []
    for k, angle in enumerate(math.tau * d):
        cos, sin = math.cos(angle), math.sin(angle)
        u = np.abs(offsets * cos + offsets[:, None] * sin - along[k]) - half[k]
        v = offsets[:, None] * cos - offsets * sin - across[k]
        inside = np.maximum(u, 0) ** 2 + v**2 <= radius[k] ** 2
        lines = np.flatnonzero(inside.any(axis=1))
        start = inside[lines].argmax(axis=1)
        rows.append(np.c_[lines, start, start + inside[lines].sum(axis=1)] - reach)
        first.append(first[-1] + len(lines))
    prior = np.where(bar, BAR_SHARE / BARS, (1 - BAR_SHARE) / DISCS)
    return prior, np.array(first, np.int64), np.concatenate(rows).astype(np.int16)


_PRIOR, _FIRST, _ROWS = _shapes()
REACH = int(np.abs(_ROWS).max())


def likelihoods(flicker: bool) -> np.ndarray:
    """A shape's weight factor by the clear readings in it (row 0), and by patches (row 1)."""
    n = np.arange(_MOST, dtype=float)
    share = FLICKER_SHARE if flicker else 0.0
    missed = (1 - share) * STEADY_MISS**n + share * FLICKER_MISS**n + APPEARED
    return np.array([missed, EXPLAINED ** np.minimum(n, 3)])


@kernel()
def _tally(active: np.ndarray, clears: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Running sums along x of the evidence, and the detections that shapes are drawn through."""
    nx, ny = active.shape
    sums = np.zeros((nx + 1, ny), np.int32)
    marked = np.zeros((nx // _PATCH + 1, ny // _PATCH + 1), np.bool_)
    anchors = np.full((nx // 2 + 1, ny // 2 + 1), -1, np.int32)  # the worst of each 2 x 2 spots
    for i in range(nx):
        hits = 0
        for j in range(ny):
            hit = active[i, j] > 0
            hits += hit
            sums[i + 1, j] = sums[i, j] + (0 if hit else min(clears[i, j], _CLEARS_A_SPOT))
        for j in range(ny if hits else 0):
            if active[i, j] > 0:
                if not marked[i // _PATCH, j // _PATCH]:
                    marked[i // _PATCH, j // _PATCH] = True
                    sums[i + 1, j] += _MARK
                rival = anchors[i // 2, j // 2]
                if rival < 0 or active[i, j] > active[rival // ny, rival % ny]:
                    anchors[i // 2, j // 2] = i * ny + j
    return sums, anchors


@kernel(
    "void(f4[:, ::1], f4[:, ::1], u1[:, ::1], f8[:, ::1], f8[::1], i8[::1], i2[:, ::1],"
    " i8, i8, i8, i8)"
)
def _presume(
    risk: np.ndarray,
    active: np.ndarray,
    clears: np.ndarray,
    factors: np.ndarray,
    prior: np.ndarray,
    first: np.ndarray,
    rows: np.ndarray,
    i0: int,
    i1: int,
    j0: int,
    j1: int,
) -> None:
    nx, ny = active.shape
    for i in range(i0, i1):
        for j in range(j0, j1):
            risk[i, j] = active[i, j]
    sums, anchors = _tally(active, clears)
    weight, faint = np.empty(len(prior)), np.float32(FAINT)
    paint = np.zeros((i1 - i0 + 1, j1 - j0), np.float32)  # differences along x
    level = np.empty(j1 - j0, np.float32)
    for anchor in anchors.ravel():
        if anchor < 0:
            continue
        x, y = anchor // ny, anchor % ny
        if not (i0 - REACH < x < i1 + REACH and j0 - REACH < y < j1 + REACH):
            continue
        for i in range(max(x - 1, i0), min(x + 2, i1)):
            for j in range(max(y - 1, j0), min(y + 2, j1)):
                risk[i, j] = max(risk[i, j], active[x, y])
        total = 0.0
        for k in range(len(prior)):
            inside = 0
            for r in range(np.uint64(first[k]), np.uint64(first[k + 1])):
                line = np.uint64(y + rows[r, 0])
                if line < np.uint64(ny):
                    high, low = min(x + rows[r, 2], nx), max(x + rows[r, 1], 0)
                    if low < high:
                        inside += sums[np.uint64(high), line] - sums[np.uint64(low), line]
            missed, explained = min(inside % _MARK, _MOST - 1), min(inside // _MARK, _MOST - 1)
            weight[k] = prior[k] * factors[0, missed] * factors[1, explained]
            total += weight[k]
        west, east = i1 - i0, 0
        for k in range(len(prior)):
            share = np.float32(weight[k] / total)
            if share < 3e-4:
                continue
            for r in range(np.uint64(first[k]), np.uint64(first[k + 1])):
                line = np.uint64(y + rows[r, 0] - j0)
                low, high = max(x + rows[r, 1], i0) - i0, min(x + rows[r, 2], i1) - i0
                if line < np.uint64(j1 - j0) and low < high:
                    paint[np.uint64(low), line] += share
                    paint[np.uint64(high), line] -= share
                    west, east = min(west, low), max(east, high)
        south, north = max(y - REACH, j0) - j0, min(y + REACH + 1, j1) - j0
        level[:], penalty = 0, active[x, y]
        for i in range(west, east + 1):
            painted, running = paint[i, south:north], level[south:north]
            for j in range(north - south):
                running[j] += painted[j]
                painted[j] = 0
            if i < east:
                out = risk[i0 + i, j0 + south : j0 + north]
                for j in range(north - south):
                    out[j] = max(out[j], penalty * running[j] * (faint + (1 - faint) * running[j]))


def presume(
    risk: np.ndarray,
    active: np.ndarray,
    clears: np.ndarray,
    factors: np.ndarray,
    window: tuple[int, int, int, int],
) -> None:
    """Rewrite `risk[i0:i1, j0:j1]` as the penalty to be expected at each spot."""
    _presume(risk, active, clears, factors, _PRIOR, _FIRST, _ROWS, *window)
