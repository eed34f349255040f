"""The zones that have not been met: discs scattered at random, less those that a pass ruled out.

Positions are in evidence cells.
"""

import math

import numpy as np

from minimax_nav.jit import kernel

RADII = (3, 7, 13)


@kernel("void(f4[:, :, ::1], f8, f8, f8)", _nrt=False)
def rule_out(possible: np.ndarray, x: float, y: float, factor: float) -> None:
    """Multiply by `factor` the odds of each disc, [size, i, j], that covers a place."""
    for size, radius in enumerate(RADII):
        for i in range(
            max(int(x - radius + 0.5), 0), min(int(x + radius + 0.5), possible.shape[1])
        ):
            half = math.sqrt(max(radius * radius - (i + 0.5 - x) ** 2, 0.0))
            row = possible[size, i, max(int(y - half + 0.5), 0) : int(y + half + 0.5)]
            for j in range(len(row)):
                row[j] = max(row[j] * np.float32(factor), np.float32(1e-6))


@kernel("void(f4[:, :, ::1], f4[:, ::1], UniTuple(i8, 4))")
def share_left(possible: np.ndarray, out: np.ndarray, window: tuple[int, int, int, int]) -> None:
    """For each cell of a window, the share of the discs that cover it which are still possible.

    The ground beyond an edge is taken to be like the ground at it.
    """
    (i0, i1, j0, j1), (nx, ny), far = window, out.shape, RADII[-1]
    # All is laid out in rows of one width, so that each column of a disc is one long loop.
    width, rows = j1 - j0 + 2 * far, i1 - i0
    sums, found = (
        np.empty((rows + 2 * far + 1) * width, np.float32),
        np.zeros(rows * width, np.float32),
    )
    west, east = max(far - j0, 0), min(ny - j0 + far, width)
    for size, radius in enumerate(RADII):
        sums[(far - radius) * width : (far - radius + 1) * width] = 0
        for a in range(far - radius, rows + far + radius):
            source = possible[size, min(max(i0 + a - far, 0), nx - 1)]
            before, after = sums[a * width :], sums[(a + 1) * width :]
            inner, earlier, later = source[j0 - far + west :], before[west:], after[west:]
            for b in range(west):
                after[b] = before[b] + source[0]
            for b in range(east - west):
                later[b] = earlier[b] + inner[b]
            for b in range(east, width):
                after[b] = before[b] + source[ny - 1]
        cells = 0
        for step in range(1 - radius, radius):
            cells += 2 * int(math.sqrt((radius - 0.5) ** 2 - step * step)) + 1
        weight = np.float32(1 / (cells * len(RADII)))
        for step in range(radius):  # a column to each side; the middle one is met twice
            half = int(math.sqrt((radius - 0.5) ** 2 - step * step))
            low, high = (far - half) * width + far, (far + half + 1) * width + far
            below, above = sums[low - step :], sums[high - step :]
            under, over = sums[low + step :], sums[high + step :]
            share = weight if step else weight / np.float32(2)
            for k in range(len(found) - 2 * far):
                found[k] += share * ((above[k] - below[k]) + (over[k] - under[k]))
    for i in range(rows):
        row, flat = out[i0 + i, j0:], found[i * width :]
        for j in range(j1 - j0):
            row[j] = flat[j]
