"""Keeps the critic in step with the danger, the limits and the vehicle, and draws routes from it."""

import math

import numpy as np

from minimax_nav.guidance import route as terms
from minimax_nav.guidance.critic import Critic
from minimax_nav.guidance.danger import PENALTY_WEIGHT, Danger, Window
from minimax_nav.guidance.evidence import Evidence
from minimax_nav.guidance.grid import COMPASS
from minimax_nav.guidance.legs import drift_cells
from minimax_nav.guidance.limits import Limits
from minimax_nav.guidance.mission import Goal, Mission
from minimax_nav.guidance.reentry import way_in

NO_ROUTE = np.empty((0, 2))


class Planner:
    """Routes are relative to the area's south-west corner."""

    def __init__(
        self, mission: Mission, evidence: Evidence, danger: Danger, any_angle: bool
    ) -> None:
        self._grid, self._speed, self._danger = mission.exemplars, mission.speed, danger
        self._everywhere = (0, evidence.lattice.nx, 0, evidence.lattice.ny)
        self._least_stray = evidence.spot_size
        self.critic = Critic(self._grid, evidence.lattice.shape)
        self.terms = np.zeros(terms.TERMS)
        self.terms[terms.NUDGE] = evidence.spot_size if any_angle else 0.0
        self.margin = 0.0
        self._unpriced: Window | None = self._everywhere

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self.limits = limits
        self.critic.set_goal(*limits.goal_cells(goal.x, goal.y, goal.radius))
        self.terms[terms.WEIGHT] = PENALTY_WEIGHT if limits.graded else 0.0
        self.terms[terms.GOAL_X] = goal.x - self._grid.x0
        self.terms[terms.GOAL_Y] = goal.y - self._grid.y0
        self.terms[terms.GOAL_RADIUS] = goal.radius
        self.reprice(self._everywhere)

    def set_vehicle(
        self, wind: tuple[float, float], left: np.ndarray, right: np.ndarray, margin: float
    ) -> None:
        grid, seconds = self._grid, []
        for i, j in COMPASS:
            length = math.hypot(i * grid.dx, j * grid.dy)
            tailwind = (i * grid.dx * wind[0] + j * grid.dy * wind[1]) / length
            crab = wind[0] ** 2 + wind[1] ** 2 - tailwind**2
            seconds.append(length / self._speed / max(tailwind + math.sqrt(max(1 - crab, 0)), 0.1))
        self.critic.set_legs(np.array(seconds), drift_cells(grid, left, right))
        self.terms[terms.LEFT : terms.RIGHT] = np.maximum(left, self._least_stray)
        self.terms[terms.RIGHT :] = np.maximum(right, self._least_stray)
        self.margin = self.terms[terms.MARGIN] = margin
        self.reprice(self._everywhere)

    def reprice(self, spots: Window) -> None:
        """The danger has changed in this window."""
        a, b = spots, self._unpriced or spots
        self._unpriced = min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])

    def solve(self, cell: tuple[int, int] | None = None, budget: int = 2**62) -> bool:
        if self._unpriced:
            danger = self._danger.cost
            self.critic.set_costs(danger, self.limits, self.margin, PENALTY_WEIGHT, self._unpriced)
            self._unpriced = None
        return self.critic.solve(cell, budget)

    def route(
        self, x: float, y: float, keep: tuple[float, float] = (0.0, 0.0), budget: int = 2**62
    ) -> np.ndarray | None:
        """The route from a position in the area's own frame; None if the budget ran out first."""
        grid, limits, critic = self._grid, self.limits, self.critic
        lead, cell = [], grid.cell(x, y)
        if not grid.contains(x, y) or limits.keep_out.blocked[cell]:
            lead = [(x, y), *way_in(limits.keep_out, x, y)]
            if len(lead) == 1:
                return NO_ROUTE
            x, y = lead.pop()
            cell = grid.cell(x, y)
        if not self.solve(cell, budget):
            return None
        route = terms.trace(
            critic.values,
            critic.actions,
            critic.pad,
            critic.settled_below,
            critic.unit * self._speed,
            x - grid.x0,
            y - grid.y0,
            *keep,
            self._danger.cost,
            limits.cost,
            limits.nearest,
            limits.frame,
            self.terms,
        )
        return (
            np.vstack([np.subtract(lead, (grid.x0, grid.y0)), route])
            if lead and len(route)
            else route
        )
