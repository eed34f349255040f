"""The critic: the worst-case cost to reach the goal from every exemplar.

An action is a leg to one of the eight neighbouring exemplars. The leg's next-state set is the
cells in which the vehicle may find itself on the way, and the worst of them prices the leg:

    gamma(s, a) = seconds[a] * max(cost[y] for y in next_states(s, a)) + J(s + a)
    J(s) = min over a of gamma(s, a)

No leg is cheaper than the quickest one in free air, so a ring of buckets of that width settles
the cells in order, with no heap. The sweep can stop at any point and go on later, and new costs
rewind it only as far as the first value that they can change.
"""

import math

import numpy as np

from minimax_nav.guidance.danger import PENALTY_WEIGHT, Window
from minimax_nav.guidance.evidence import first_spots
from minimax_nav.guidance.grid import COMPASS, Grid
from minimax_nav.guidance.limits import Limits
from minimax_nav.jit import kernel

CAUTION = 20.0  # the extra cost of a second spent against a hard limit
MAX_COST = 400.0
_CURRENT, _WAITING, _FREE, _USED = range(4)  # the sweep's counters


@kernel(inline="always")
def caution_cost(room: float, margin: float) -> float:
    return CAUTION * (1 - room / margin) ** 4 if room < margin else 0.0


@kernel(
    "f8(f4[:, ::1], f8[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], i8[::1], i8[::1], f8, f8,"
    " i8, i8, i8, i8)"
)
def _price_cells(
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
            near = max(np.float32(1) - rooms[j] / np.float32(margin), np.float32(0))
            price = line[j] + np.float32(CAUTION) * (near * near) * (near * near) + np.float32(weight) * grades[j]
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


@kernel(inline="always")
def _push(
    cell: int, bucket: int, heads: np.ndarray, links: np.ndarray, counters: np.ndarray
) -> None:
    link = counters[_FREE]
    if link < 0:
        link = counters[_USED]
        counters[_USED] += 1
    else:
        counters[_FREE] = links[np.uint64(link), 1]
    slot = np.uint64(bucket & (len(heads) - 1))
    links[np.uint64(link), 0], links[np.uint64(link), 1] = cell, heads[slot]
    heads[slot] = link
    counters[_WAITING] += 1


@kernel("void(f8[::1], f4[::1], i1[::1], i8[::1], i8[::1], i4[::1], i4[:, ::1], i8[::1], f8)")
def _rewind(
    values: np.ndarray,
    cost: np.ndarray,
    policy: np.ndarray,
    goals: np.ndarray,
    steps: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    counters: np.ndarray,
    level: float,
) -> None:
    """Drop every value from `level` up, and queue the cells that border on those dropped."""
    heads[:] = -1
    counters[_CURRENT], counters[_WAITING], counters[_FREE], counters[_USED] = int(level), 0, -1, 0
    if level <= 0:
        values[:] = math.inf
        for cell in goals:
            values[cell], policy[cell] = 0.0, -1
            _push(cell, 0, heads, links, counters)
        return
    dropped = np.empty(len(values), np.uint8)
    for cell in range(len(values)):
        keep = values[cell] < level
        dropped[cell] = (not keep) & (cost[cell] < math.inf)
        values[cell] = values[cell] if keep else math.inf
    row = steps[0]
    border = np.empty(row - 2, np.uint8)
    for start in range(row, len(values) - row, row):
        west, here, east = dropped[start - row :], dropped[start:], dropped[start + row :]
        kept, found = values[start + 1 :], np.uint8(0)
        for j in range(row - 2):
            near = west[j] | west[j + 1] | west[j + 2] | here[j] | here[j + 2]
            near |= east[j] | east[j + 1] | east[j + 2]
            border[j] = near & np.uint8(kept[j] < level)
            found |= border[j]
        for j in range(row - 2 if found else 0):
            if border[j]:
                counters[_CURRENT] = min(counters[_CURRENT], int(kept[j]))
                _push(start + 1 + j, int(kept[j]), heads, links, counters)


@kernel(inline="always")
def _leg_cost(
    cost: np.ndarray, start: int, end: int, side: int, drift: np.ndarray, a: int
) -> float:
    """The worst cost of a second on a leg; infinite if the leg itself meets a blocked cell."""
    worst = 0.5 * (cost[np.uint64(start)] + cost[np.uint64(end)])
    if a & 1:  # a diagonal also sweeps the two cells beside it
        beside = cost[np.uint64(start + side)] + cost[np.uint64(end - side)]
        worst = max(worst, 0.5 * worst + 0.25 * beside)
    for k in range(drift.shape[1]):
        strayed = cost[np.uint64(end + drift[a, k])]
        worst = max(worst, strayed if strayed < math.inf else 1 + CAUTION)
    return worst


@kernel(
    "i8(f8[::1], f4[::1], i1[::1], i8[::1], i8[::1], f8[::1], i8[:, ::1], i4[::1], i4[:, ::1],"
    " i8[::1], i8)"
)
def _sweep(
    values: np.ndarray,
    cost: np.ndarray,
    policy: np.ndarray,
    steps: np.ndarray,
    sides: np.ndarray,
    lengths: np.ndarray,
    drift: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    counters: np.ndarray,
    budget: int,
) -> int:
    """Settle cells until all are, or the budget or the links run out."""
    spare = len(links) - 8
    while counters[_WAITING] and budget > 0 and counters[_USED] < spare:
        current = counters[_CURRENT]
        slot = np.uint64(current & (len(heads) - 1))
        link = heads[slot]
        if link < 0:
            counters[_CURRENT] += 1
            continue
        end, heads[slot] = links[np.uint64(link), 0], links[np.uint64(link), 1]
        links[np.uint64(link), 1], counters[_FREE] = counters[_FREE], link
        counters[_WAITING] -= 1
        value = values[np.uint64(end)]
        if value < current:  # it was queued again, and settled, at a lower value
            continue
        budget -= 1
        for a in range(8):
            start = end - steps[a]
            known = values[np.uint64(start)]
            if value + lengths[a] < known:
                factor = value + lengths[a] * _leg_cost(cost, start, end, sides[a], drift, a)
                if factor < known:
                    values[np.uint64(start)], policy[np.uint64(start)] = factor, a
                    if known >= int(factor) + 1:
                        _push(start, int(factor), heads, links, counters)
    return budget


class Critic:
    """Arrays carry a blocked border, wide enough for any drift, and are swept as flat ones."""

    def __init__(self, grid: Grid, spots: tuple[int, int]) -> None:
        self.grid = grid
        self.pad = max(grid.shape) // 40 + 2
        shape = (grid.nx + 2 * self.pad, grid.ny + 2 * self.pad)
        self._inner = np.s_[self.pad : -self.pad, self.pad : -self.pad]
        self._spots = first_spots(grid.nx, spots[0]), first_spots(grid.ny, spots[1])
        self.values = np.full(shape, np.inf)  # in units of the quickest leg
        self.actions = np.zeros(shape, np.int8)
        self._cost = np.full(shape, np.inf, np.float32)
        self._flat = self.values.ravel(), self._cost.ravel(), self.actions.ravel()
        self._steps = np.array([i * shape[1] + j for i, j in COMPASS])
        self._sides = np.array([j for _, j in COMPASS])
        self._goals = np.empty(0, np.int64)
        self._links = np.empty((self.values.size, 2), np.int32)  # mostly never touched
        self._counters = np.zeros(4, np.int64)
        self._heads = np.empty(0, np.int32)
        self._stale_from = 0.0
        self.set_legs(np.array([math.hypot(i * grid.dx, j * grid.dy) for i, j in COMPASS]))

    def set_goal(self, ix: np.ndarray, iy: np.ndarray) -> None:
        self._goals = (ix + self.pad) * self.values.shape[1] + iy + self.pad
        self._stale_from = 0.0

    def set_legs(self, seconds: np.ndarray, drift: np.ndarray | None = None) -> None:
        """Each action's duration, and the cells (8, n, 2) round its end that it may stray into."""
        self.unit = float(seconds.min())
        self._lengths = seconds / self.unit
        offsets = np.zeros((8, 0, 2), np.int64) if drift is None else drift
        offsets = np.minimum(np.maximum(offsets, -self.pad), self.pad)
        self._drift = offsets[..., 0] * self.values.shape[1] + offsets[..., 1]
        ring = 2 ** math.ceil(math.log2(MAX_COST * self._lengths.max() + 2))
        if ring != len(self._heads):
            self._heads = np.empty(ring, np.int32)
        self._stale_from = 0.0

    def set_costs(
        self, danger: np.ndarray, limits: Limits, margin: float, spots: Window
    ) -> None:
        """Reprice the cells over a window of the spots of `danger`."""
        (nx, ny), (sx, sy) = self.grid.shape, danger.shape
        lowest = _price_cells(
            self._cost,
            self.values,
            danger,
            limits.room,
            limits.cost,
            *self._spots,
            max(margin, 1e-9),
            PENALTY_WEIGHT,
            spots[0] * nx // sx,
            -(-spots[1] * nx // sx),
            spots[2] * ny // sy,
            -(-spots[3] * ny // sy),
        )
        self._stale_from = min(self._stale_from, lowest)

    def solve(self, budget: int) -> bool:
        """Settle at most `budget` cells. True once every cell has its value."""
        counters = self._counters
        queue = self._heads, self._links, counters
        if self._stale_from < math.inf:
            level = self._stale_from and min(self._stale_from, self.settled_below)
            _rewind(*self._flat, self._goals, self._steps, *queue, level)
            self._stale_from = math.inf
        legs = self._steps, self._sides, self._lengths, self._drift
        while (budget := _sweep(*self._flat, *legs, *queue, budget)) and counters[_WAITING]:
            self._links = np.concatenate([self._links, self._links])
            queue = self._heads, self._links, counters
        return not counters[_WAITING]

    def is_settled(self, ix: int, iy: int) -> bool:
        return bool(self.values[ix + self.pad, iy + self.pad] < self.settled_below)

    @property
    def settled_below(self) -> float:
        return float(self._counters[_CURRENT]) if self._counters[_WAITING] else math.inf

    def cost_to_go(self) -> np.ndarray:
        """In seconds; infinite where there is no route, or the sweep has yet to come."""
        return self.values[self._inner] * self.unit

    def policy(self) -> np.ndarray:
        """Each cell's action of least gamma-factor, or -1."""
        return np.where(
            np.isfinite(self.values[self._inner]), self.actions[self._inner], np.int8(-1)
        )
