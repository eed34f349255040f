"""`learner: paper`: the actor-critic of Chakravorty and Hyland (2003), §4, flying a vehicle.

To the printed recipe it adds only what keeps to the known zones and the area.
"""

import math
from copy import copy
from typing import NamedTuple

import numpy as np

from minimax_nav.dp.learners import ActorCritic
from minimax_nav.errors import InputError, MissionError
from minimax_nav.guidance import recipe
from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.compass import Compass
from minimax_nav.guidance.learner import Plan, Sample
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.zones.grid import COMPASS

MAX_CELLS = 40_000  # 15,000 trajectories cannot evaluate a policy on more
FLIGHTS, POLICIES, FINAL = range(3)  # flights of this policy; earlier policies; 1 if it is the last


class _Move(NamedTuple):
    """The transition under way."""

    x: float
    y: float
    action: int
    throttle: float
    cost: float | None  # None where the actor did not choose it, so that it teaches nothing


def saved_tables(
    mission: Mission, goal: Goal, learner: ActorCritic, progress: tuple[int, ...]
) -> dict[str, np.ndarray]:
    """The `Memory.vehicle` from which a `PaperLearner` carries on."""
    task = goal.x, goal.y, goal.radius, *mission.exemplars.shape, mission.speed, mission.sample_time
    return {
        "paper_task": np.array(task, float),
        "paper_progress": np.array(progress, float),
        "paper_policy": learner.policy.astype(float),
        "paper_factors": learner.factors.copy(),
    }


class PaperLearner:
    """One transition a sample time, and a new policy after every `recipe.TRAJECTORIES` flights."""

    _critic: ActorCritic
    _progress: list[int]

    def __init__(self, mission: Mission, mapper: Mapper, vehicle: dict[str, np.ndarray]) -> None:
        if math.prod(mission.exemplars.shape) > MAX_CELLS:
            raise MissionError(
                f"grid is {list(mission.exemplars.shape)}; allowed with the paper's learner: "
                f"{MAX_CELLS:,} cells or fewer"
            )
        self._mission, self._mapper, self._saved = mission, mapper, vehicle
        self._grid, self._stride = mission.exemplars, mission.speed * mission.sample_time
        self._goal: Goal | None = None
        self._move: _Move | None = None
        self._heading = self._seconds = self.headway = 0.0

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self._compass, self._move = Compass(limits, goal, self._stride), None
        zoned = limits.keep_out.blocked.any()
        first = self._compass.policy if zoned else recipe.straight_line_policy(self._grid, goal)
        if goal != self._goal:  # costs are distances to the goal, so no table outlives it
            self._goal, self._costs = goal, recipe.distance_costs(self._grid, goal)
            self._begin(first)
            self._restore()
        if not any(self._progress[POLICIES:]) and (self._critic.policy != first).any():
            self._begin(first)

    def start_flight(self, wait: bool) -> None:
        self._move, self._counted = None, False
        self._visited: set[tuple[float, float]] = set()
        _, policies, final = self._progress
        if self._progress[FLIGHTS] >= recipe.TRAJECTORIES and not final:
            improved = self._critic.improve()
            self._progress = [0, policies + improved, int(not improved)]

    def act(self, sample: Sample) -> Command:
        x, y, steered = sample.x, sample.y, sample.steered
        self._seconds += steered
        move = self._move if steered else None
        # Poses may come faster than samples. Half of this pose's interval allows for their jitter.
        if move and self._seconds + steered / 2 >= self._mission.sample_time:
            self._finish(move, x, y, arrived=False)
        elif move and self._compass.is_clear(x, y, move.action, move.throttle):
            return self._command(move)
        self._move, self._seconds = self._choose(x, y), 0.0
        return self._command(self._move)

    def arrive(self, sample: Sample) -> str:
        if self._move and sample.steered:
            self._finish(self._move, sample.x, sample.y, arrived=True)
        self._move = None
        return ""

    def miss(self, clock: float) -> str:
        return ""

    def stall(self) -> None:
        self._move = None
        self._visited.clear()

    def plan(self, x: float, y: float) -> Plan | None:
        if self._compass.shortest(x, y) is None:
            return None
        route, arrives = self._follow(x, y)
        if not arrives:
            raise InputError(
                f"the paper's learner has no policy that reaches the goal from ({x:.10g}, "
                f"{y:.10g}); use learner: flight"
            )
        return Plan(route, float(np.hypot(*np.diff(route, axis=0).T).sum()), math.inf)

    def route(self) -> np.ndarray:
        move = self._move
        return self._follow(move.x, move.y)[0] if move else np.empty((0, 2))

    def cost_to_go(self) -> np.ndarray:
        """The critic's discounted costs, which are not seconds."""
        values = np.where(self._compass.has_route, self._critic.values, np.inf)
        return values.reshape(self._grid.shape)

    def policy(self) -> np.ndarray:
        steers = self._compass.has_route & ~self._compass.at_goal
        return np.where(steers, self._critic.policy, -1).reshape(self._grid.shape)

    def presumed(self) -> np.ndarray:
        return np.zeros(self._grid.shape, np.float32)

    def vehicle(self) -> dict[str, np.ndarray]:
        assert self._goal is not None
        return saved_tables(self._mission, self._goal, self._critic, tuple(self._progress))

    def _begin(self, policy: np.ndarray, progress: tuple[int, ...] = (0, 0, 0)) -> None:
        self._progress = list(progress)
        self._critic = ActorCritic(
            (len(policy), len(COMPASS)),
            recipe.DISCOUNT,
            policy=policy,
            exploration=recipe.EXPLORATION,
            seed=np.random.default_rng(progress),
        )

    def _restore(self) -> None:
        """Tables hold only for the goal, grid and stride with which they were learned."""
        saved, blank = self._saved, self.vehicle()
        if (
            all(name in saved and saved[name].shape == blank[name].shape for name in blank)
            and np.array_equal(saved["paper_task"], blank["paper_task"])
            and np.isin(saved["paper_policy"], range(len(COMPASS))).all()
            and saved["paper_progress"].min() >= 0
        ):
            self._begin(saved["paper_policy"], tuple(map(int, saved["paper_progress"])))
            self._critic.factors[:] = saved["paper_factors"]

    def _choose(self, x: float, y: float) -> _Move | None:
        compass, state = self._compass, recipe.state_at(self._grid, x, y)
        if compass.policy_steers(x, y):
            self._critic.exploration = 0.0 if self._progress[FINAL] else recipe.EXPLORATION
            action, sensed = self._critic.act(state), self._mapper.sensed_at(x, y)
            penalty = max(sensed, compass.limits.cost.item(state))
            cost = self._costs.item(state) + recipe.HIGH_COST * penalty
            if compass.is_clear(x, y, action):
                return _Move(x, y, action, 1.0, cost)
            self._critic.update(state, action, cost + recipe.HIGH_COST, state)  # as for straying
        way = compass.shortest(x, y)
        return _Move(x, y, *way, None) if way else None

    def _finish(self, move: _Move, x: float, y: float, arrived: bool) -> None:
        if move.cost is not None:
            state, ahead = (recipe.state_at(self._grid, *at) for at in ((move.x, move.y), (x, y)))
            done = arrived or self._compass.at_goal[ahead]
            self._critic.update(state, move.action, move.cost, ahead, done)
            self._progress[FLIGHTS] += not self._counted
            self._counted = True
        # Only new ground is headway, since a policy can lead round in a circle.
        place = x // self._stride, y // self._stride
        if place not in self._visited:
            self._visited.add(place)
            self.headway += float(recipe.DIRECTIONS[move.action] @ (x - move.x, y - move.y))

    def _command(self, move: _Move | None) -> Command:
        if move is None:
            walled_in = "known zones leave no way to the goal by compass headings"
            return Command(self._heading, 0.0, Status.HOLDING).held(Hold.NO_ROUTE, walled_in)
        self._heading = math.atan2(*COMPASS[move.action][::-1])
        return Command(self._heading, move.throttle * self._mission.speed, Status.FLYING)

    def _follow(self, x: float, y: float) -> tuple[np.ndarray, bool]:
        """The corners of the policy's track in calm air, not exploring, and whether it arrives."""
        compass, policy, points = copy(self._compass), self._critic.policy, [(x, y)]
        compass.stride = max(self._stride, min(self._grid.dx, self._grid.dy) / 4)  # fewer points
        seen, before, heading = set(), (x, y), None
        while not compass.arrives(before, (x, y)):
            action = policy.item(recipe.state_at(self._grid, x, y))
            own = compass.policy_steers(x, y) and compass.is_clear(x, y, action)
            way = (action, 1.0) if own else compass.shortest(x, y)
            place = round(16 * x / compass.stride), round(16 * y / compass.stride)
            if way is None or place in seen:
                return np.array(points), False
            seen.add(place)
            if way[0] == heading:
                points.pop()
            before, heading, (x, y) = (x, y), way[0], compass.ahead(x, y, *way)
            points.append((x, y))
        return np.array(points if len(points) > 1 else points * 2), True
