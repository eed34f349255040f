"""Keeps the critic in step with the danger, the limits and the vehicle, and draws routes."""

import math

import numpy as np

from minimax_nav.mapping.danger import PENALTY_WEIGHT, Danger, Window
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.practice import Stance
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning import lines
from minimax_nav.planning.critic import Critic
from minimax_nav.planning.reentry import way_in
from minimax_nav.planning.route import trace
from minimax_nav.vehicle.legs import Outcomes
from minimax_nav.vehicle.motion import ground_speed
from minimax_nav.zones.grid import COMPASS, Point

UNLIMITED = 2**62


class Planner:
    """Positions come in the mission's frame; routes go out relative to the area's `corner`."""

    def __init__(self, mission: Mission, evidence: Evidence, without: frozenset[str]) -> None:
        grid = self._grid = mission.exemplars
        self.corner, self.speed = (grid.x0, grid.y0), mission.speed
        self.danger = Danger(evidence, without)
        self.critic = Critic(grid, evidence.lattice.shape)
        self.terms = np.zeros(lines.TERMS)
        self.terms[lines.NUDGE] = 0.0 if "any_angle" in without else evidence.spot_size
        self.margin = 0.0
        self.busy = True  # whether the critic has work left
        self._least_stray = evidence.spot_size
        self._unpriced: Window | None = None
        self.prepared: np.ndarray | None = None  # a route from where the vehicle is expected

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self.limits = limits
        self.critic.set_goal(*limits.goal_cells(goal.x, goal.y, goal.radius))
        self.terms[lines.WEIGHT] = PENALTY_WEIGHT if limits.graded else 0.0
        self.terms[lines.GOAL_X : lines.GOAL_Y + 1] = self.local([(goal.x, goal.y)])
        self.terms[lines.GOAL_RADIUS] = goal.radius
        self._reprice(self.danger.everywhere)

    def set_vehicle(self, wind: tuple[float, float], outcomes: Outcomes, margin: float) -> None:
        grid, seconds = self._grid, []
        for i, j in COMPASS:
            east, north = i * grid.dx, j * grid.dy
            length = math.hypot(east, north)
            seconds.append(length / self.speed / ground_speed(east / length, north / length, *wind))
        self.critic.set_legs(np.array(seconds), outcomes.drift_cells(grid))
        self.terms[lines.LEFT :] = np.maximum(outcomes.strays, self._least_stray).ravel()
        self.margin = self.terms[lines.MARGIN] = margin
        self._reprice(self.danger.everywhere)

    def rebuild(self, stance: Stance) -> None:
        self._reprice(self.danger.rebuild(stance))

    def update(self, spots: list[tuple[int, int]], wariness: int) -> None:
        self._reprice(self.danger.update(spots, wariness))

    def _reprice(self, spots: Window) -> None:
        a, b = spots, self._unpriced or spots
        self._unpriced = min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])
        self.busy, self.prepared = True, None

    def solve(self, budget: int = UNLIMITED) -> None:
        if self._unpriced:
            danger = self.danger.cost
            self.critic.set_costs(danger, self.limits, self.margin, self._unpriced)
            self._unpriced = None
        if self.busy:
            self.busy = not self.critic.solve(budget)

    def local(self, points: list[Point]) -> np.ndarray:
        x0, y0 = self.corner
        return np.array([(x - x0, y - y0) for x, y in points])

    def prepare(self, place: Point, budget: int = UNLIMITED) -> None:
        """Work on a route from a place that the vehicle has yet to reach."""
        if self.prepared is None:
            self.prepared = self.route(*place, budget=budget)

    def take_prepared(self, x: float, y: float, tolerance: float) -> np.ndarray | None:
        """The prepared route, if it starts this near and no blocked cell can lie between."""
        route, self.prepared, grid = self.prepared, None, self._grid
        if route is None or len(route) == 0:
            return None
        start = route.item(0, 0) + grid.x0, route.item(0, 1) + grid.y0
        walled = len(self.limits.nearest) and grid.cell(*start) != grid.cell(x, y)
        return None if walled or math.dist(start, (x, y)) > tolerance else route

    def route(
        self, x: float, y: float, keep: Point = (0.0, 0.0), budget: int = UNLIMITED
    ) -> np.ndarray | None:
        """The route from a position: empty if there is none, None if the budget ran out first."""
        grid, limits, critic = self._grid, self.limits, self.critic
        lead = []
        if not grid.contains(x, y) or limits.keep_out.blocked.item(grid.cell(x, y)):
            lead = [(x, y), *way_in(limits.keep_out, x, y)]
            if len(lead) == 1:
                return np.empty((0, 2))
            x, y = lead.pop()
        self.solve(budget)
        if self.busy and not critic.is_settled(*grid.cell(x, y)):
            return None
        route = trace(
            *critic.tables,
            critic.pad,
            critic.settled_below,
            critic.unit * self.speed,
            x - grid.x0,
            y - grid.y0,
            *keep,
            self.danger.cost,
            limits.cost,
            limits.nearest,
            limits.frame,
            self.terms,
        )
        return np.vstack([self.local(lead), route]) if lead and len(route) else route
