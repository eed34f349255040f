"""The critic: the worst-case cost to reach the goal from every exemplar.

An action is a leg to one of the eight neighbouring exemplars. The leg's next-state set is the
cells in which the vehicle may find itself on the way, and the worst of them prices the leg:

    gamma(s, a) = seconds[a] * max(cost[y] for y in next_states(s, a)) + J(s + a)
    J(s) = min over a of gamma(s, a)
"""

import math

import numpy as np

from minimax_nav.mapping.danger import PENALTY_WEIGHT, Window
from minimax_nav.mapping.evidence import first_spots
from minimax_nav.mission.limits import Limits
from minimax_nav.planning.pricing import MAX_COST, price_cells
from minimax_nav.planning.sweep import CURRENT, WAITING, Tables, policy, rewind, sweep
from minimax_nav.zones.grid import COMPASS, Grid


class Critic:
    """Arrays carry a blocked border, wide enough for any drift, and are swept as flat ones."""

    def __init__(self, grid: Grid, spots: tuple[int, int]) -> None:
        self.grid = grid
        self.pad = max(grid.shape) // 40 + 2
        shape = (grid.nx + 2 * self.pad, grid.ny + 2 * self.pad)
        self._inner = np.s_[self.pad : -self.pad, self.pad : -self.pad]
        self._spots = first_spots(grid.nx, spots[0]), first_spots(grid.ny, spots[1])
        self.values = np.full(shape, np.inf)  # in units of the quickest leg
        self._cost = np.full(shape, np.inf, np.float32)
        self._flat = self.values.ravel(), self._cost.ravel()
        self._steps = np.array([i * shape[1] + j for i, j in COMPASS])
        self._goals = np.empty(0, np.int32)
        self._batch = np.empty(1024, np.int32)
        self._links = np.empty((self.values.size + 4096, 2), np.int32)  # mostly never touched
        self._counters = np.zeros(4, np.int64)
        self._heads = np.empty(0, np.int32)
        self._stale_from = 0.0
        self.set_legs(np.array([math.hypot(i * grid.dx, j * grid.dy) for i, j in COMPASS]))

    def set_goal(self, ix: np.ndarray, iy: np.ndarray) -> None:
        self._goals = ((ix + self.pad) * self.values.shape[1] + iy + self.pad).astype(np.int32)
        self._stale_from = 0.0

    def set_legs(self, seconds: np.ndarray, drift: np.ndarray | None = None) -> None:
        """Each action's duration, and the cells (8, n, 2) round its end that it may stray into."""
        self.unit = float(seconds.min())
        lengths = seconds / self.unit
        offsets = np.zeros((8, 0, 2), np.int64) if drift is None else drift
        offsets = np.minimum(np.maximum(offsets, -self.pad), self.pad)
        flat_drift = offsets[..., 0] * self.values.shape[1] + offsets[..., 1]
        self.tables: Tables = (*self._flat, self._steps, lengths, flat_drift)
        ring = 2 ** math.ceil(math.log2(MAX_COST * lengths.max() + 2))
        if ring != len(self._heads):
            self._heads = np.empty(ring, np.int32)
        self._stale_from = 0.0

    def set_costs(self, danger: np.ndarray, limits: Limits, margin: float, spots: Window) -> None:
        """Reprice the cells over a window of the spots of `danger`."""
        (nx, ny), (sx, sy) = self.grid.shape, danger.shape
        lowest = price_cells(
            self._cost,
            self.values,
            danger,
            limits.room,
            limits.cost,
            *self._spots,
            margin,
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
            rewind(*self._flat, self._goals, self._steps, *queue, level)
            self._stale_from = math.inf
        while (budget := sweep(*self.tables, *queue, self._batch, budget)) and counters[WAITING]:
            self._links = np.concatenate([self._links, self._links])
            queue = self._heads, self._links, counters
        return not counters[WAITING]

    def is_settled(self, ix: int, iy: int) -> bool:
        return bool(self.values[ix + self.pad, iy + self.pad] < self.settled_below)

    @property
    def settled_below(self) -> float:
        return float(self._counters[CURRENT]) if self._counters[WAITING] else math.inf

    def cost_to_go(self) -> np.ndarray:
        """In seconds; infinite where there is no route, or the sweep has yet to come."""
        return self.values[self._inner] * self.unit

    def policy(self) -> np.ndarray:
        """Each cell's action of least gamma-factor, or -1."""
        return policy(*self.tables).reshape(self.values.shape)[self._inner]
