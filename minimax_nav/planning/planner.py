"""Keeps the critic in step with the map, the limits and the vehicle, and draws routes."""

import math

import numpy as np

from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning import lines
from minimax_nav.planning.critic import PAD, UNLIMITED, Critic
from minimax_nav.planning.reentry import way_in
from minimax_nav.planning.route import route_cost, trace
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import Point


class Planner:
    """Positions come in the mission's frame; routes go out relative to the area's `corner`."""

    def __init__(
        self, mission: Mission, risk: RiskMap, tuning: Tuning, without: frozenset[str]
    ) -> None:
        grid = self._grid = mission.exemplars
        self.corner, self.speed = (grid.x0, grid.y0), mission.speed
        self._risk, self._weight = risk, mission.exposure_weight
        self.critic = Critic(grid, risk.lattice.shape)
        self.terms = np.zeros(lines.TERMS)
        self.terms[lines.NUDGE] = 0.0 if "any_angle" in without else risk.cell
        self._least_stray = tuning.least_stray * mission.zone_radius
        self._branches = "worst_case" not in without
        self.margin = 0.0
        self._priced = -1  # the revision of the map that the critic has
        self.solving = self._prepared = False
        self._settings = 0  # how often they have changed
        self._whole: tuple[tuple[int, int], Critic] | None = None

    @property
    def behind(self) -> bool:
        """Whether the map, or anything else, has changed since the last route was drawn."""
        return self.solving or self._priced != self._risk.revision

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self.limits = limits
        self.critic.set_goal(*limits.goal_cells(goal.x, goal.y, goal.radius))
        self.terms[lines.WEIGHT] = self._weight if limits.graded else 0.0
        self.terms[lines.GOAL_X : lines.GOAL_Y + 1] = self.local([(goal.x, goal.y)])
        self.terms[lines.GOAL_RADIUS] = goal.radius
        self._ground = self._risk.cost, limits.cost, limits.nearest, limits.frame, self.terms
        self._start_again()

    def set_vehicle(self, wind: Point, strays: np.ndarray) -> None:
        """`strays` (2, 8): the metres to each side at which a leg in each direction may end."""
        strays = strays * self._branches
        self.critic.set_legs(self.speed, wind, strays)
        self.terms[lines.LEFT :] = np.maximum(strays, self._least_stray).ravel()
        self._start_again()

    def set_margin(self, margin: float) -> None:
        self.margin = self.terms[lines.MARGIN] = margin
        self._start_again()

    def _start_again(self) -> None:
        self._priced, self.solving = -1, False
        self._settings += 1

    def prepare(self, place: Point, budget: int) -> None:
        """Where a sweep takes several steps, work ahead for the next route, from near `place`."""
        if self.critic.work > budget:
            self.solve(budget, self._grid.cell(*place))
            self._prepared = True

    def solve(self, budget: int = UNLIMITED, until: tuple[int, int] | None = None) -> bool:
        """A sweep under way is finished first, or a busy map could keep it from ever ending."""
        keep = self.solving or (self._prepared and self._priced >= 0)
        if not keep and self._priced != self._risk.revision:
            self._priced = self._risk.revision
            self.critic.set_costs(self._risk.cost, self.limits, self.margin, self._weight)
        self.solving = not self.critic.solve(budget, until)
        return not self.solving

    def solved(self) -> Critic:
        """A copy of the critic with every cell settled. Another thread may ask for it."""
        state, whole = (self._settings, self._risk.revision), self._whole
        if whole is None or whole[0] != state:
            critic = self.critic.copy()
            critic.set_costs(self._risk.cost, self.limits, self.margin, self._weight)
            critic.solve()
            whole = self._whole = state, critic
        return whole[1]

    def local(self, points: list[Point]) -> np.ndarray:
        x0, y0 = self.corner
        return np.array([(x - x0, y - y0) for x, y in points])

    def route(self, x: float, y: float, budget: int = UNLIMITED) -> np.ndarray | None:
        """The route from a position: empty if there is none, None if the budget ran out first."""
        grid, limits, critic = self._grid, self.limits, self.critic
        lead = []
        if not grid.contains(x, y) or limits.keep_out.blocked.item(grid.cell(x, y)):
            lead = [(x, y), *way_in(limits.keep_out, x, y)]
            if len(lead) == 1:
                return np.empty((0, 2))
            x, y = lead.pop()
        if not self.solve(budget, grid.cell(x, y)):
            return None
        self._prepared, metres = False, critic.unit * self.speed
        start = x - grid.x0, y - grid.y0
        route = trace(critic.problem, self._ground, PAD, critic.settled_below, metres, *start)
        return np.vstack([self.local(lead), route]) if lead and len(route) else route

    def cost(self, route: np.ndarray, leg: int, here: Point, heading: float, turn: float) -> float:
        """Of the rest of a route, in metres. Turning right round to join it costs `turn` more."""
        x, y = here[0] - self.corner[0], here[1] - self.corner[1]
        east, north = math.cos(heading), math.sin(heading)
        return route_cost(self._ground, route, leg, x, y, east, north, turn)
