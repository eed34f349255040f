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
    width = j1 - j0
    sums = np.empty((i1 - i0 + 2 * far, width + 2 * far + 1), np.float32)
    out[i0:i1, j0:j1] = 0
    for size, radius in enumerate(RADII):
        for a in range(far - radius, len(sums) - far + radius):
            source, total = possible[size, min(max(i0 + a - far, 0), nx - 1)], np.float32(0)
            for b in range(sums.shape[1]):
                sums[a, b] = total
                total += source[np.uint64(min(max(j0 + b - far, 0), ny - 1))]
        cells = 0
        for step in range(1 - radius, radius):
            cells += 2 * int(math.sqrt((radius - 0.5) ** 2 - step * step)) + 1
        weight = np.float32(1 / (cells * len(RADII)))
        for step in range(1 - radius, radius):
            half = int(math.sqrt((radius - 0.5) ** 2 - step * step))
            for i in range(i0, i1):
                a, row = i - i0 + far + step, out[i, j0:]
                low, high = sums[a, far - half :], sums[a, far + half + 1 :]
                for j in range(width):
                    row[j] += weight * (high[j] - low[j])
