"""The field that a sensor with a threshold reads, as a Gaussian process: it shows a zone coming.

The field is a fine and a broad layer of Gaussian bumps with unknown heights, which a Kalman filter
learns. It runs in units of the field's own spread, about its own mean. Both are learned too, so
the sensor's unit makes no difference. Positions are in evidence cells.
"""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like, quick_exp
from minimax_nav.mapping.cells import CELLS_A_RADIUS
from minimax_nav.tuning import Tuning

MOST_BUMPS = 700  # in the fine layer; a larger area gets wider ones
_SETTLED = 0.035  # the variance at which half of a chance is doubt that more passes would settle
# Two fields are learned at once: the levels, and a constant 1. Any mean can then be taken out.
LEVELS, ONES, VARIANCE = range(3)
_WEIGHT, _SUM, _SQUARES, _STEPS, _ROUGHNESS, _LAST, _BEFORE, _UNIT = range(8)
_LARGEST = 1e25  # units; sums of such levels still fit single precision


class Field(NamedTuple):
    knots: np.ndarray  # [layer]: bumps along x and along y, and the index of the first
    lengths: np.ndarray  # [layer]: the bumps' width and spacing
    heights: np.ndarray  # [layer]: their standard deviation
    across: np.ndarray  # [layer, bump along x, cell along x]
    along: np.ndarray  # [layer, bump along y, cell along y]
    covariance: np.ndarray
    means: np.ndarray  # [LEVELS or ONES, bump]
    cells: np.ndarray  # [LEVELS, ONES or VARIANCE, i, j]
    totals: np.ndarray  # running sums, from which the mean, the spread and the noise come
    step: int  # evidence cells to a side of one of `cells`, in which the lengths above are
    spread: float  # these are as in `Tuning`
    spread_weight: float
    roughness: float
    margin: float
    quiet: float
    noise_margin: float

    @classmethod
    def untried(cls, shape: tuple[int, int], tuning: Tuning) -> "Field":
        fine = max(tuning.fine * CELLS_A_RADIUS, math.sqrt(math.prod(shape) / MOST_BUMPS))
        step = max(int(fine / 3), 1)
        fine, shape = fine / step, (-(-shape[0] // step), -(-shape[1] // step))
        lengths = np.array([fine, fine * tuning.broad / tuning.fine])
        heights = np.sqrt(np.array([tuning.fine_share, 1 - tuning.fine_share]) / math.pi)
        counts = (np.array(shape) / lengths[:, None]).astype(np.int64) + 3
        across, along = (
            np.exp(-0.5 * np.minimum(_offsets(lengths, counts[0, axis], shape[axis]) ** 2, 40))
            for axis in range(2)
        )
        sizes = counts.prod(axis=1)
        cells = np.zeros((3, *shape), np.float32)
        for layer, (nx, ny) in enumerate(counts):
            squares = (across[layer, :nx] ** 2).sum(axis=0), (along[layer, :ny] ** 2).sum(axis=0)
            cells[VARIANCE] += heights[layer] ** 2 * np.outer(*squares)
        return cls(
            np.column_stack([counts, [0, sizes[0]]]),
            lengths,
            heights,
            across.astype(np.float32),
            along.astype(np.float32),
            np.eye(sizes.sum(), dtype=np.float32),
            np.zeros((2, sizes.sum())),
            cells,
            np.zeros(8),
            step,
            float(tuning.spread),
            float(tuning.spread_weight),
            float(tuning.roughness),
            float(tuning.level_margin),
            float(tuning.quiet),
            float(tuning.noise_margin),
        )


def _offsets(lengths: np.ndarray, bumps: int, cells: int) -> np.ndarray:
    return (np.arange(cells) + 0.5) / lengths[:, None, None] + 1 - np.arange(bumps)[:, None]


_EXAMPLE = Field.untried((2, 2), Tuning())


@kernel(_nrt=False)
def _scales(f: Field) -> tuple[float, float, float]:
    """The field's mean and standard deviation, and the noise's."""
    totals, spread, doubt = f.totals, f.spread, f.spread_weight
    mean = totals[_SUM] / totals[_WEIGHT]
    noise = 0.512 * totals[_ROUGHNESS] / max(totals[_STEPS], 1)  # from second differences
    seen = max(totals[_SQUARES] - mean * totals[_SUM], 0.0)
    deviation = math.sqrt((doubt * (spread * mean) ** 2 + seen) / (doubt + totals[_WEIGHT]))
    deviation = max(deviation, noise, 1e-30)
    return min(mean, -f.quiet * deviation), deviation, noise  # most ground is clear


@kernel()
def _spread_over_cells(
    f: Field, gain: np.ndarray, surprise: float, unit: float, scatter: float
) -> None:
    nx, ny = f.cells.shape[1:]
    strips, change = np.zeros((2, f.knots[0, 0], ny), np.float32), np.empty(ny, np.float32)
    for layer in range(2):
        for a in range(f.knots[layer, 0]):
            strip = strips[layer, a]
            for b in range(f.knots[layer, 1]):
                height = np.float32(
                    f.heights[layer] * gain[f.knots[layer, 2] + a * f.knots[layer, 1] + b]
                )
                if height != 0:
                    bump = f.along[layer, b]
                    for j in range(ny):
                        strip[j] += height * bump[j]
    for i in range(nx):
        change[:] = 0
        for layer in range(2):
            u = int((i + 0.5) / f.lengths[layer]) + 1
            for a in range(max(u - 2, 0), min(u + 4, f.knots[layer, 0])):
                strip, bump = strips[layer, a], f.across[layer, a, i]
                for j in range(ny):
                    change[j] += bump * strip[j]
        levels, ones, variances = f.cells[LEVELS, i], f.cells[ONES, i], f.cells[VARIANCE, i]
        for j in range(ny):
            levels[j] += change[j] * np.float32(surprise)
            ones[j] += change[j] * np.float32(unit)
            variances[j] -= change[j] * change[j] * np.float32(1 / scatter)


@kernel(like(_EXAMPLE, 0.0, 0.0, 0.0), direct=True)
def add_level(f: Field, x: float, y: float, level: float) -> None:
    x, y = x / f.step, y / f.step
    totals, size = f.totals, len(f.covariance)
    if totals[_WEIGHT] == 0:
        if level == 0:  # a reading at the threshold says nothing of the field's scale
            return
        # It is 1 for any usual sensor, and brings the rest within single precision.
        totals[_UNIT] = 2.0 ** (32 * np.trunc(math.log2(max(abs(level), 1e-290)) / 32))
    level = min(max(level / totals[_UNIT], -_LARGEST), _LARGEST)
    gain, here, bumps = np.zeros(size, np.float32), np.empty(72), np.empty(72, np.int64)
    count = 0
    for layer in range(2):
        u, v = x / f.lengths[layer] + 1, y / f.lengths[layer] + 1
        for a in range(max(int(u) - 2, 0), min(int(u) + 4, f.knots[layer, 0])):
            for b in range(max(int(v) - 2, 0), min(int(v) + 4, f.knots[layer, 1])):
                bumps[count] = f.knots[layer, 2] + a * f.knots[layer, 1] + b
                here[count] = f.heights[layer] * math.exp(-0.5 * ((u - a) ** 2 + (v - b) ** 2))
                row, height = f.covariance[bumps[count]], np.float32(here[count])
                for k in range(size):
                    gain[k] += height * row[k]
                count += 1
    variance = levels = ones = 0.0
    for k in range(count):
        variance += here[k] * gain[bumps[k]]
        levels += here[k] * f.means[LEVELS, bumps[k]]
        ones += here[k] * f.means[ONES, bumps[k]]

    relative = 1.0
    if totals[_WEIGHT] > 0:
        mean, deviation, noise = _scales(f)
        level = min(max(level, mean - 4 * deviation), 2 * deviation)
        relative = (noise / deviation) ** 2
        step = level - totals[_LAST]
        totals[_STEPS] += 1
        totals[_ROUGHNESS] += min(abs(step - totals[_BEFORE]), 3 * deviation)
        totals[_BEFORE] = step
    scatter = max(variance, 0.0) + relative + f.roughness**2
    novelty = max(variance, 1e-9) / scatter  # ground that is known already counts for little
    totals[_WEIGHT] += novelty
    totals[_SUM] += novelty * level
    totals[_SQUARES] += novelty * level * level
    totals[_LAST] = level

    surprise, unit = (level - levels) / scatter, (1 - ones) / scatter
    for k in range(size):
        f.means[LEVELS, k] += gain[k] * surprise
        f.means[ONES, k] += gain[k] * unit
        gain[k] = gain[k] if abs(gain[k]) > 1e-5 else 0  # so that far ground takes no time
    for k in range(size):
        if gain[k] != 0:
            row, share = f.covariance[k], np.float32(gain[k] / scatter)
            for other in range(size):
                row[other] -= share * gain[other]
    _spread_over_cells(f, gain, surprise, unit, scatter)


@kernel(like(_EXAMPLE, *np.zeros((2, 2, 2), np.float32)), direct=True)
def exceedance(f: Field, out: np.ndarray, doubtful: np.ndarray) -> None:
    """Each evidence cell's chance of a level beyond the threshold, and the doubtful part of it."""
    if f.totals[_WEIGHT] == 0:
        out[:] = doubtful[:] = 0
        return
    mean, deviation, noise = _scales(f)
    one, scale, centre = np.float32(1), np.float32(1 / deviation), np.float32(mean / deviation)
    row, unsettled = np.empty((2, f.cells.shape[2]), np.float32)
    for i in range(f.cells.shape[1]):
        levels, ones, variances = f.cells[LEVELS, i], f.cells[ONES, i], f.cells[VARIANCE, i]
        for j in range(len(row)):
            level = (
                levels[j] * scale
                + centre * (one - ones[j])
                + np.float32(f.margin + f.noise_margin * noise / deviation)
            )
            variance = max(variances[j], np.float32(0))
            z = level / math.sqrt(variance + np.float32(f.roughness**2))
            odds = quick_exp(np.float32(1.702) * z)  # a logistic for the normal distribution
            row[j] = odds / (one + odds)
            unsettled[j] = row[j] * variance / (variance + np.float32(_SETTLED))
        for a in range(i * f.step, min((i + 1) * f.step, len(out))):
            for b in range(out.shape[1]):
                held = np.uint32(b) // np.uint32(f.step) if f.step > 1 else np.uint32(b)
                out[a, b], doubtful[a, b] = row[held], unsettled[held]
