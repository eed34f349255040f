"""Which of the eight headings keep to the hard limits, and the shortest way round them by those."""

import math

import numpy as np

from minimax_nav.dp.goal import reach_goal
from minimax_nav.dp.model import Model
from minimax_nav.guidance import recipe
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal
from minimax_nav.planning.reentry import way_in
from minimax_nav.zones.grid import COMPASS, Grid, Point, line_meets

THROTTLES = tuple(0.5**halvings for halvings in range(8))


def _neighbour_model(grid: Grid, blocked: np.ndarray) -> Model:
    """Steps between free cells that cut no corner. Any other step stays where it is."""
    free, state = np.pad(~blocked, 1), np.arange(blocked.size)
    ix, iy = np.add(np.divmod(state, grid.ny), 1)
    rows = []
    for i, j in COMPASS:
        clear = free[ix, iy] & free[ix + i, iy] & free[ix, iy + j] & free[ix + i, iy + j]
        rows.append(state + clear * (i * grid.ny + j))
    lengths = np.hypot(*np.transpose(np.multiply(COMPASS, (grid.dx, grid.dy))))
    source, action = np.divmod(np.arange(blocked.size * len(COMPASS)), len(COMPASS))
    return Model.from_transitions(source, action, np.ravel(rows, "F"), lengths[action])


class Compass:
    """For a vehicle that moves `stride` between two commands. Arrays are over flattened cells."""

    def __init__(self, limits: Limits, goal: Goal, stride: float) -> None:
        self.limits, self._goal, self.stride = limits, goal, stride
        self._grid, self._blocked = limits.keep_out.grid, limits.keep_out.blocked
        at_goal = np.zeros(self._grid.shape, bool)
        at_goal[limits.goal_cells(goal.x, goal.y, goal.radius)] = True
        self.at_goal = at_goal.ravel()
        self.policy, self._distance = np.zeros(at_goal.size, int), np.full(at_goal.size, np.inf)
        if at_goal.any():
            way = reach_goal(_neighbour_model(self._grid, self._blocked), np.flatnonzero(at_goal))
            self.policy, self._distance = way.policy.clip(0), way.values
        self.has_route = np.isfinite(self._distance)

    def ahead(self, x: float, y: float, action: int, throttle: float = 1.0) -> Point:
        east, north = recipe.DIRECTIONS[action].tolist()
        return x + throttle * self.stride * east, y + throttle * self.stride * north

    def arrives(self, start: Point, end: Point) -> bool:
        """Whether a step ends in the goal, or passes well through it."""
        goal = self._goal
        step, to_goal = complex(*end) - complex(*start), complex(goal.x, goal.y) - complex(*start)
        passes = abs(step) > goal.radius
        share = min(max((to_goal / step).real, 0.0), 1.0) if passes else 1.0
        return abs(to_goal - share * step) <= goal.radius

    def policy_steers(self, x: float, y: float) -> bool:
        """Whether a policy over the cells has anything to say here."""
        state = recipe.state_at(self._grid, x, y)
        return self._grid.contains(x, y) and self.has_route[state] and not self.at_goal[state]

    def is_clear(self, x: float, y: float, action: int, throttle: float = 1.0) -> bool:
        """Whether a step stays out of every blocked cell, and does not leave the area."""
        end = self.ahead(x, y, action, throttle)
        leaves = self._grid.contains(x, y) and not self._grid.contains(*end)
        return not leaves and not self._crossed((x, y), end)

    def shortest(self, x: float, y: float) -> tuple[int, float] | None:
        """A clear heading and share of the speed towards the goal; None if there is none."""
        grid, state = self._grid, recipe.state_at(self._grid, x, y)
        if not grid.contains(x, y) or self._blocked.item(state):
            way = way_in(self.limits, self.has_route.reshape(grid.shape).__getitem__, x, y, 0.0)
            if not way:
                return None
            near = math.dist(way[0], (x, y)) < min(self.stride, grid.dx, grid.dy) / 2
            return self._towards(x, y, way[-1] if near else way[0])
        if not self.has_route[state]:
            return None
        if self.at_goal[state]:
            return self._towards(x, y, (self._goal.x, self._goal.y))
        ix, iy = np.add(grid.cell(x, y), COMPASS[self.policy[state]]).tolist()
        return self._towards(x, y, grid.exemplar(ix, iy))

    def _towards(self, x: float, y: float, aim: Point) -> tuple[int, float] | None:
        """The clear step that ends nearest to `aim`, at full speed if that gets any nearer."""
        inside = self._grid.contains(x, y) and self._blocked[self._grid.cell(x, y)]
        for throttle in THROTTLES:
            gaps = [math.dist(self.ahead(x, y, k, throttle), aim) for k in range(len(COMPASS))]
            for action in np.argsort(gaps, kind="stable").tolist():
                nearer = gaps[action] < math.dist((x, y), aim) - 0.25 * throttle * self.stride
                if nearer and (inside or self.is_clear(x, y, action, throttle)):
                    return action, throttle
        return None

    def _crossed(self, start: Point, end: Point) -> bool:
        """Whether a step meets a blocked cell, if only at a corner, anywhere but at its start."""
        grid = self._grid
        a, b = (((x - grid.x0) / grid.dx, (y - grid.y0) / grid.dy) for x, y in (start, end))
        return line_meets(self._blocked, 1, a, b, after=1e-6)
