"""What a user would otherwise fly, a replanner or Q-learning; and the true shortest route."""

import math

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt, gaussian_filter
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from minimax_nav.guidance.command import Command, Status
from minimax_nav.mission.mission import Mission
from minimax_nav.sim.scenario import Scenario
from minimax_nav.zones.grid import COMPASS

MARKED_COST = 100.0  # a free cell costs 1
INFLATED_COST = 10.0  # more, beside a marked cell; it falls with the square of the distance


class _CellPilot:
    """Steers for the centre of a cell. Cells are numbered `ix * ny + iy`."""

    moves: tuple[tuple[int, int], ...] = COMPASS

    def __init__(self, mission: Mission) -> None:
        self.grid, self.goal, self.speed = mission.exemplars, mission.goal, mission.speed
        grid = self.grid
        ix, iy = np.divmod(np.arange(grid.nx * grid.ny), grid.ny)
        xs, ys = grid.axes()
        self.xs, self.ys = xs[ix], ys[iy]
        self.to_goal = np.hypot(self.xs - self.goal.x, self.ys - self.goal.y)
        wholly_inside = self.goal.radius - math.hypot(grid.dx, grid.dy) / 2
        self.at_goal = self.to_goal <= max(wholly_inside, self.to_goal.min())
        east, north = np.array(self.moves).T
        jx, jy = ix[:, None] + east, iy[:, None] + north
        self.on_grid = (jx >= 0) & (jx < grid.nx) & (jy >= 0) & (jy < grid.ny)
        self.neighbours = np.where(self.on_grid, jx * grid.ny + jy, 0)
        self.lengths = np.hypot(east * grid.dx, north * grid.dy)

    def start_flight(self) -> None:
        """What was learned carries over."""

    def cell(self, x: float, y: float) -> int:
        ix, iy = self.grid.cell(x, y)
        return ix * self.grid.ny + iy

    def towards(self, cell: int, x: float, y: float) -> Command:
        """A negative cell stands for the goal itself."""
        aim_x, aim_y = (self.goal.x, self.goal.y) if cell < 0 else (self.xs[cell], self.ys[cell])
        return Command(math.atan2(aim_y - y, aim_x - x), self.speed, Status.FLYING)


class Replanner(_CellPilot):
    """Marks sensed cells on a costmap, inflates them by `inflation` cells, and replans."""

    def __init__(self, mission: Mission, inflation: int = 2) -> None:
        super().__init__(mission)
        self.inflation = inflation
        self.unmarked = np.ones(self.grid.shape, bool)
        self.sources, actions = np.nonzero(self.on_grid)
        self.half_lengths = self.lengths[actions] / 2
        firsts = np.r_[0, self.on_grid.sum(axis=1).cumsum()]
        edges = 2 * self.half_lengths, self.neighbours[self.on_grid], firsts
        self.graph = csr_matrix(edges, (self.unmarked.size,) * 2)
        self._search()

    def _search(self) -> None:
        goals = np.flatnonzero(self.at_goal)
        found = dijkstra(self.graph, indices=goals, return_predecessors=True, min_only=True)
        self.cost_to_go, self.onward = found[0], found[1].tolist()

    def _costs(self) -> np.ndarray:
        gap = distance_transform_edt(self.unmarked).ravel()
        inflated = INFLATED_COST * (gap < self.inflation + 0.5) / np.maximum(gap, 1) ** 2
        return np.where(gap > 0, 1 + inflated, MARKED_COST)

    def _replan(self) -> None:
        cost = self._costs()
        self.graph.data = self.half_lengths * (cost[self.sources] + cost[self.graph.indices])
        self._search()

    def step(self, time: float, x: float, y: float, penalty: float | None) -> Command:
        cell = self.cell(x, y)
        if penalty and self.unmarked.flat[cell]:
            self.unmarked.flat[cell] = False
            self._replan()
        return self.towards(self.onward[cell], x, y)


class Costmap(Replanner):
    """For a sensor that errs: it blurs counts of alarms and clear readings into a chance of a zone.

    It replans at every alarm, with a knight's moves too, so that its routes are nearly straight.
    """

    moves = (*COMPASS, *((i, j) for i in (-2, -1, 1, 2) for j in (3 - abs(i), abs(i) - 3)))

    def __init__(self, mission: Mission) -> None:
        super().__init__(mission)
        self.counts = np.zeros((2, *self.grid.shape))  # clear readings, and alarms

    def _costs(self) -> np.ndarray:
        clear, alarms = (
            math.tau * cells**2 * gaussian_filter(counts, cells)
            for counts, cells in zip(self.counts, (1, self.inflation), strict=True)
        )
        return 1 + MARKED_COST * (alarms / (alarms + clear + 1)).ravel() ** 2

    def step(self, time: float, x: float, y: float, penalty: float | None) -> Command:
        cell = self.cell(x, y)
        self.counts[1 if penalty else 0].flat[cell] += 1
        if penalty:
            self._replan()
        return self.towards(self.onward[cell], x, y)


class QLearner(_CellPilot):
    """Tabular Q-learning of the expected time plus weighted exposure, one update a cell.

    It starts from the straight-line time, so it is as direct as the others on its first flight.
    That start is optimistic, which makes the greedy policy explore.
    """

    def __init__(self, mission: Mission, rate: float = 1.0) -> None:
        super().__init__(mission)
        self.rate = rate
        rest = np.maximum(self.to_goal - self.goal.radius, 0)[self.neighbours]
        self.q = np.where(self.on_grid, (self.lengths + rest) / self.speed, np.inf)
        self.q[self.at_goal] = 0
        self.start_flight()

    def start_flight(self) -> None:
        self.state, self.action, self.aim, self.cost, self.time = -1, 0, -1, 0.0, 0.0

    def step(self, time: float, x: float, y: float, penalty: float | None) -> Command:
        self.cost += (time - self.time) * (1 + MARKED_COST * (penalty or 0))
        self.time, cell = time, self.cell(x, y)
        if cell != self.state:
            if self.state >= 0 and not self.at_goal[self.state]:
                error = self.cost + self.q[cell].min() - self.q[self.state, self.action]
                self.q[self.state, self.action] += self.rate * error
            self.state, self.action, self.cost = cell, int(self.q[cell].argmin()), 0.0
            self.aim = -1 if self.at_goal[cell] else int(self.neighbours[cell, self.action])
        return self.towards(self.aim, x, y)


def shortest_route(scenario: Scenario) -> float:
    """The length of the shortest way to the goal round the true radars, by a visibility graph."""
    mission, world = scenario.mission, scenario.world
    zones = shapely.union_all([shapely.Polygon(radar.outline(sides=32)) for radar in world.radars])
    corners = [c for c in shapely.get_coordinates(zones) if mission.exemplars.contains(*c)]
    points = np.array([world.start_in(mission), (mission.goal.x, mission.goal.y), *corners])
    inside = zones.buffer(-1e-6 * mission.exemplars.diagonal)
    shapely.prepare(inside)
    a, b = np.triu_indices(len(points), 1)
    clear = ~shapely.intersects(inside, shapely.linestrings(np.stack([points[a], points[b]], 1)))
    a, b = a[clear], b[clear]
    graph = csr_matrix((np.hypot(*(points[a] - points[b]).T), (a, b)), (len(points),) * 2)
    return float(dijkstra(graph, directed=False, indices=0)[1]) - mission.goal.radius
