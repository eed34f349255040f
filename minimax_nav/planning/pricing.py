"""The cost of a second in each exemplar cell: its danger, its grade, and its nearness to limits."""

import math

import numpy as np

from minimax_nav.jit import kernel

CAUTION = 20.0  # the extra cost of a second spent against a hard limit
MAX_COST = 400.0


@kernel(inline="always")
def caution_cost(room: float, margin: float) -> np.float32:
    near = max(np.float32(1) - np.float32(room) / np.float32(margin + 1e-9), np.float32(0))
    return np.float32(CAUTION) * (near * near) * (near * near)


@kernel(
    "f8(f4[:, ::1], f8[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], i8[::1], i8[::1], f8, f8,"
    " i8, i8, i8, i8)"
)
def price_cells(
    cost: np.ndarray,
    values: np.ndarray,
    danger: np.ndarray,
    room: np.ndarray,
    graded: np.ndarray,
    spots_x: np.ndarray,
    spots_y: np.ndarray,
    margin: float,
    weight: float,
    i0: int,
    i1: int,
    j0: int,
    j1: int,
) -> float:
    """Rewrite the cost of a window of cells. Returns the lowest value that this can change."""
    pad = (cost.shape[0] - room.shape[0]) // 2
    strip = np.empty(danger.shape[1], np.float32)
    line = np.empty(j1 - j0, np.float32)
    west, east, south, north = i1, -1, j1, -1
    for i in range(i0, i1):
        a0, a1 = spots_x[i], max(spots_x[i + 1], spots_x[i] + 1)
        if i == i0 or a0 != spots_x[i - 1]:
            strip[:] = 0
            for a in range(a0, a1):
                for b in range(len(strip)):
                    strip[b] += danger[a, b]
            for j in range(j0, j1):
                b0, b1 = spots_y[j], max(spots_y[j + 1], spots_y[j] + 1)
                total = np.float32(0)
                for b in range(b0, b1):
                    total += strip[b]
                line[j - j0] = 1 + total / ((a1 - a0) * (b1 - b0))
        out, rooms, grades = cost[i + pad, j0 + pad : j1 + pad], room[i, j0:j1], graded[i, j0:j1]
        low, high = j1, -1
        for j in range(j1 - j0):
            price = line[j] + caution_cost(rooms[j], margin) + np.float32(weight) * grades[j]
            price = min(price, np.float32(MAX_COST)) if rooms[j] > 0 else np.float32(math.inf)
            differs = price != out[j]
            low, high = min(low, j if differs else j1), max(high, j if differs else -1)
            out[j] = price
        if high >= 0:
            west, east, south, north = min(west, i), i, min(south, j0 + low), max(north, j0 + high)
    lowest = math.inf
    for i in range(west, east + 2 * pad + 1 if east >= 0 else 0):
        for value in values[i, south : north + 2 * pad + 1]:
            lowest = min(lowest, value)
    return lowest
