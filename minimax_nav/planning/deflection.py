"""Near a hard limit, the safety filter may turn a fixed wing away, and into whatever lies there.

That is one more outcome of a leg, so a place costs at least a share of the worst that lies between
it and ground with room to spare. A strip between a zone and a fence is then no cheap way round.
"""

import math

import numpy as np

from minimax_nav.jit import kernel

STAGES = 3  # places that are looked at on the way out


@kernel("i4[:, ::1](f4[:, ::1], f8, f8, i8, i8, f8)")
def ways_out(room: np.ndarray, dx: float, dy: float, nx: int, ny: int, enough: float) -> np.ndarray:
    """A row for each of `nx` by `ny` evidence cells with less room than `enough`.

    It has that cell, and then those on its way out, as flat indices. `room` is of exemplars that
    are `dx` by `dy`, and the way climbs it.
    """
    (mx, my), ways, count = room.shape, np.empty((nx * ny, 1 + STAGES), np.int32), 0
    across, along = (np.arange(nx) + 0.5) * mx / nx, (np.arange(ny) + 0.5) * my / ny
    for a, b in np.ndindex(nx, ny):
        u, v = across[a], along[b]
        if not 0 < room[int(u), int(v)] < enough:
            continue
        ways[count, 0] = a * ny + b
        for stage in range(STAGES):
            i, j = int(u), int(v)
            i0, i1, j0, j1 = max(i - 1, 0), min(i + 1, mx - 1), max(j - 1, 0), min(j + 1, my - 1)
            east = (room[i1, j] - room[i0, j]) / ((i1 - i0) * dx)
            north = (room[i, j1] - room[i, j0]) / ((j1 - j0) * dy)
            here = room[i, j] + east * (u - i - 0.5) * dx + north * (v - j - 0.5) * dy
            slope = max(math.sqrt(east * east + north * north), 1.0)
            step = max(enough - here, 0.0) / ((STAGES - stage) * slope)
            u = min(max(u + east * step / dx, 0.0), mx - 1e-6)
            v = min(max(v + north * step / dy, 0.0), my - 1e-6)
            ways[count, 1 + stage] = int(u * nx / mx) * ny + int(v * ny / my)
        count += 1
    return ways[:count].copy()


@kernel("f4[:, ::1](f4[:, ::1], i4[:, ::1], f8)")
def deflected(danger: np.ndarray, ways: np.ndarray, share: float) -> np.ndarray:
    result = danger.copy()
    before, after = danger.reshape(-1), result.reshape(-1)
    for k in range(len(ways)):
        worst = np.float32(0)
        for stage in range(STAGES):
            worst = max(worst, before[np.uint32(ways[k, 1 + stage])])
        cell = np.uint32(ways[k, 0])
        after[cell] = max(before[cell], share * worst)
    return result
