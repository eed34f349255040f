"""The cost of a second in each exemplar cell: its danger, its grade, and its nearness to limits."""

import math

import numpy as np

from minimax_nav.jit import kernel, like

CAUTION = 20.0  # the extra cost of a second near a hard limit, falling off over the standoff
BRINK = 300.0  # and more right against it, so that no fear of a zone squeezes a route there
MAX_COST = 2000.0


@kernel(inline="always")
def caution_cost(room: float, standoff: float) -> np.float32:
    near = max(np.float32(1) - np.float32(room) / np.float32(standoff + 1e-9), np.float32(0))
    fourth = (near * near) * (near * near)
    return fourth * (np.float32(CAUTION) + np.float32(BRINK) * fourth * fourth)


@kernel(like(*np.zeros((4, 2, 2), np.float32), *np.zeros((2, 2), int), 0.0, 0.0, 0.0), direct=True)
def price_cells(
    cost: np.ndarray,
    danger: np.ndarray,
    room: np.ndarray,
    graded: np.ndarray,
    held_x: np.ndarray,
    held_y: np.ndarray,
    standoff: float,
    gap: float,
    weight: float,
) -> None:
    """Write each cell's cost inside the border of `cost`, from its evidence cells' mean danger.

    A cell with no more room than `gap` is closed.
    """
    nx, ny = room.shape
    pad = (cost.shape[0] - nx) // 2
    strip, line = np.empty(danger.shape[1], np.float32), np.empty(ny, np.float32)
    for i in range(nx):
        a0, a1 = held_x[i], max(held_x[i + 1], held_x[i] + 1)
        if i == 0 or a0 != held_x[i - 1]:
            strip[:] = 0
            for a in range(a0, a1):
                for b in range(len(strip)):
                    strip[b] += danger[a, b]
            for j in range(ny):
                b0, b1 = held_y[j], max(held_y[j + 1], held_y[j] + 1)
                total = np.float32(0)
                for b in range(b0, b1):
                    total += strip[np.uint64(b)]
                line[j] = 1 + total / np.float32((a1 - a0) * (b1 - b0))
        out, rooms, grades = cost[i + pad, pad:], room[i], graded[i]
        for j in range(ny):
            price = line[j] + caution_cost(rooms[j], standoff) + np.float32(weight) * grades[j]
            out[j] = min(price, np.float32(MAX_COST)) if rooms[j] > gap else np.float32(math.inf)
