"""The critic: the worst-case cost to reach the goal from every exemplar.

    gamma(s, a) = max over y in next_states(s, a) of [ cost(s, a, y) + J(y) ]
    J(s) = min over a of gamma(s, a)

A free leg runs in one of eight directions to a front that it must cross, and the adversary chooses
where on that front it ends. Where that set does not fit, in a narrow gap or at a small goal, the
actor can take a held leg to the next exemplar, and pay for flying back from the worst stray.
"""

import math
from typing import Any

import numpy as np

from minimax_nav.mission.limits import Limits
from minimax_nav.planning.pricing import MAX_COST, price_cells
from minimax_nav.planning.sweep import TAKEN, WAITING, Problem, new_queue, policy, restart, sweep
from minimax_nav.vehicle.dynamics import ground_speed
from minimax_nav.zones.grid import COMPASS, Grid, Point, first_held

UNLIMITED = 2**62
LEG_OVER_STRAY = 3  # a free leg is this many times as long as its widest stray
WIDEST = 5  # cells of stray that a free leg allows for; a held leg prices up to PAD
PAD = WIDEST * (LEG_OVER_STRAY + 1)
_SLOWER_WITH_SETS = 12  # the work of settling a cell, over that with one next state


class Critic:
    """Arrays carry a blocked border, wide enough for any leg, and are swept as flat ones."""

    def __init__(self, grid: Grid, evidence_cells: tuple[int, int]) -> None:
        self.grid = grid
        shape = (grid.nx + 2 * PAD, grid.ny + 2 * PAD)
        self._evidence_cells = evidence_cells
        self._held = first_held(grid.nx, evidence_cells[0]), first_held(grid.ny, evidence_cells[1])
        self._values = np.full(shape, np.inf)  # in units of the quickest leg
        self._cost = np.full(shape, np.inf, np.float32)
        self._goals = np.empty(0, np.int32)
        self._queue = new_queue(grid.nx * grid.ny)
        self.set_legs(1.0, (0.0, 0.0), np.zeros((2, 8)))

    def copy(self) -> "Critic":
        """With the same goal and legs, but no costs yet."""
        other = Critic(self.grid, self._evidence_cells)
        other._goals = self._goals
        other.set_legs(*self._legs)
        return other

    def set_goal(self, ix: np.ndarray, iy: np.ndarray) -> None:
        self._goals, self._begun = self._flat(ix + PAD, iy + PAD).astype(np.int32), False

    def set_legs(self, speed: float, wind: Point, strays: np.ndarray) -> None:
        """`wind` is a share of `speed`; `strays` (2, 8) are metres to the left and to the right."""
        size, self._legs = (self.grid.dx, self.grid.dy), (speed, wind, strays)

        def seconds(i: int, j: int) -> float:
            length = math.hypot(east := i * size[0], north := j * size[1])
            return length / speed / ground_speed(east / length, north / length, *wind)

        held = np.array([seconds(*step) for step in COMPASS])
        self.unit = float(held.min())
        self.strays, self.paths = _next_states(size, strays)
        self._effort = _SLOWER_WITH_SETS if self.paths.size else 1
        free = np.zeros(self.paths.shape[:2])
        if free.size:
            free[:] = [[seconds(*end) for end in ends] for ends in self.paths[:, :, -1].tolist()]
            held *= math.hypot(1, 1 / LEG_OVER_STRAY) + 1 / LEG_OVER_STRAY
        self.problem = Problem(
            self._values.ravel(),
            self._cost.ravel(),
            self._flat(*np.transpose(COMPASS)),
            held / self.unit,
            self._flat(self.strays[..., 0], self.strays[..., 1]),
            self._flat(self.paths[..., 0], self.paths[..., 1]),
            np.maximum(free / self.unit, 1),
        )
        longest = max(held.max(), free.max(initial=0)) / self.unit
        ring = 2 ** math.ceil(math.log2(MAX_COST * longest + 2))
        if ring != len(self._queue.heads):
            self._queue = self._queue._replace(heads=np.empty(ring, np.int32))
        self._begun = False

    def set_costs(
        self, danger: np.ndarray, limits: Limits, standoff: float, weight: float, gap: float = 0.0
    ) -> None:
        """`danger` is the extra cost of a second in each evidence cell."""
        price_cells(
            self._cost, danger, limits.room, limits.cost, *self._held, standoff, gap, weight
        )
        self._begun = False

    def close(self, x: float, y: float, radius: float) -> None:
        """Block a disc of cells, placed from the area's corner, until the next `set_costs`."""
        xs, ys = self.grid.axes()
        east, north = xs - self.grid.x0 - x, ys - self.grid.y0 - y
        ix, iy = np.flatnonzero(abs(east) < radius), np.flatnonzero(abs(north) < radius)
        i, j = np.nonzero(np.hypot(east[ix, None], north[iy]) < radius)
        self.cost()[ix[i], iy[j]] = np.inf

    def is_open(self, cells: Any) -> Any:
        return self.cost()[cells] < math.inf

    def has_route(self, cells: Any) -> Any:
        return self._values[PAD:-PAD, PAD:-PAD][cells] < math.inf

    def solve(self, budget: int = UNLIMITED, until: tuple[int, int] | None = None) -> bool:
        """Do about `budget` cells of work. True once the cell `until`, or else all, is settled."""
        if not self._begun:
            restart(self.problem, self._queue, self._goals)
            self._begun = True
        cell = self._flat(until[0] + PAD, until[1] + PAD) if until else 0
        budget, waiting = -(-budget // self._effort), self._queue.counters
        while (budget := sweep(self.problem, self._queue, cell, budget)) > 0 and waiting[WAITING]:
            self._queue = self._queue._replace(links=np.concatenate([self._queue.links] * 2))
        return budget < 0 or not waiting[WAITING]

    @property
    def work(self) -> int:
        """Of a whole sweep, in the units of a budget."""
        return self.grid.nx * self.grid.ny * self._effort

    @property
    def spent(self) -> int:
        """It grows by the work that is done."""
        return self._queue.counters.item(TAKEN) * self._effort

    @property
    def settled_below(self) -> float:
        """The values under this are final."""
        current, waiting, *_ = self._queue.counters.tolist()
        return float(current) if waiting else math.inf

    def cost(self) -> np.ndarray:
        """Of a second in each cell."""
        return self._cost[PAD:-PAD, PAD:-PAD]

    def cost_to_go(self) -> np.ndarray:
        """In seconds; infinite where there is no route, or the sweep has yet to come."""
        return self._values[PAD:-PAD, PAD:-PAD] * self.unit

    def policy(self) -> np.ndarray:
        """Each cell's direction of least gamma-factor, or -1."""
        return policy(self.problem).reshape(self._values.shape)[PAD:-PAD, PAD:-PAD]

    def _flat(self, i: Any, j: Any) -> Any:
        return i * self._values.shape[1] + j


def _next_states(size: Point, strays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In cells: each direction's strays (8, n, 2), and its free leg's paths (8, 1 + n, length, 2).

    Both are empty where no stray leaves its cell.
    """
    if strays.max() >= 0.5 * min(size):
        ahead, (left, right) = np.multiply(COMPASS, size), strays
        to_left = ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None] / size
        halves = [left / 2, -right / 2] if strays.max() > 1.5 * min(size) else []
        beside = np.stack([left, -right, *halves], axis=1)[..., None] * to_left[:, None]
        if widest := min(round(abs(beside).max()), WIDEST):
            ends = np.insert(beside * min(WIDEST / abs(beside).max(), 1), 0, 0, axis=1)
            flown = np.arange(1, LEG_OVER_STRAY * widest + 1)[:, None]
            nominal = np.array(COMPASS)[:, None, None] * flown
            paths = nominal + np.rint(ends[:, :, None] * flown / len(flown)).astype(np.int64)
            return np.rint(beside).clip(1 - PAD, PAD - 1).astype(np.int64), paths
    return np.zeros((8, 0, 2), np.int64), np.zeros((8, 0, 1, 2), np.int64)
