"""The bucketed, resumable sweep against a plain Dijkstra."""

import heapq
import math

import numpy as np
import pytest

from minimax_nav.mapping.danger import PENALTY_WEIGHT
from minimax_nav.mission.limits import Limits
from minimax_nav.planning import sweep
from minimax_nav.planning.critic import Critic
from minimax_nav.planning.pricing import CAUTION, MAX_COST
from minimax_nav.vehicle.legs import Outcomes
from minimax_nav.zones.grid import COMPASS, Grid
from minimax_nav.zones.keepout import KeepOut

ALL = 2**62


class Problem:
    def __init__(self, seed):
        random = self.random = np.random.default_rng(seed)
        shape = self.shape = tuple(random.integers(2, 22, 2).tolist())
        self.grid = Grid(0.0, 0.0, *(shape * random.uniform(1, 6, 2)), *shape)
        self.blocked = random.random(shape) < random.choice([0, 0.1, 0.3])
        self.goals = {tuple(random.integers(shape).tolist()) for _ in range(random.integers(1, 4))}
        self.danger, self.graded = self.draw(shape), (self.draw(shape) > 1) * np.float32(0.25)
        self.margin = random.choice([0.0, 5.0])
        lengths = [math.hypot(i * self.grid.dx, j * self.grid.dy) for i, j in COMPASS]
        self.seconds = lengths * random.uniform(0.4, 2, 8)
        self.drift = random.integers(-2, 3, (8, random.integers(0, 4), 2))

    def draw(self, shape):
        sizes = self.random.choice([0, 0, 0, 1, 30, 2 * MAX_COST], shape)
        return (sizes * self.random.random(shape)).astype(np.float32)

    def limits(self):
        self.blocked[tuple(np.transpose(list(self.goals)))] = False
        return Limits(KeepOut(self.grid, self.blocked.copy(), self.graded))

    def price(self, critic, window=None):
        window = window or (0, self.shape[0], 0, self.shape[1])
        critic.set_costs(self.danger, self.limits(), self.margin, window)

    def critic(self):
        critic = Critic(self.grid, self.shape)
        critic.set_goal(*np.transpose(list(self.goals)))
        critic.set_legs(self.seconds, self.drift)
        self.price(critic)
        return critic

    def legs(self):
        """The seconds of each (start, action) that meets no blocked cell."""
        near = np.maximum(1 - self.limits().room / max(self.margin, 1e-9), 0)
        price = 1 + self.danger + CAUTION * near**4 + PENALTY_WEIGHT * self.graded
        price = np.minimum(price, MAX_COST)
        cost = {cell: float(price[cell]) for cell in np.ndindex(self.shape)}
        cost = {cell: value for cell, value in cost.items() if not self.blocked[cell]}
        legs = {}
        for x, y in cost:
            for action, (i, j) in enumerate(COMPASS):
                swept = [(x, y), (x + i, y + j), (x + i, y), (x, y + j)]
                if all(cell in cost for cell in swept):
                    ends, all_four = (np.mean([cost[c] for c in swept[:n]]) for n in (2, 4))
                    strays = [(x + i + a, y + j + b) for a, b in self.drift[action].tolist()]
                    worst = max(ends, all_four, *(cost.get(c, 1 + CAUTION) for c in strays))
                    legs[(x, y), action] = self.seconds[action] * worst
        return legs

    def dijkstra(self):
        values, legs = np.full(self.shape, np.inf), self.legs()
        queue = [(0.0, goal) for goal in sorted(self.goals)]
        while queue:
            value, (x, y) = heapq.heappop(queue)
            if values[x, y] == np.inf:
                values[x, y] = value
                for action, (i, j) in enumerate(COMPASS):
                    if (leg := ((x - i, y - j), action)) in legs:
                        heapq.heappush(queue, (value + legs[leg], leg[0]))
        return values


@pytest.mark.parametrize("seed", range(20))
def test_values_are_dijkstras_and_the_policy_attains_them(seed):
    problem = Problem(seed)
    critic, expected, legs = problem.critic(), problem.dijkstra(), problem.legs()
    assert critic.solve(ALL)
    np.testing.assert_allclose(critic.cost_to_go(), expected, rtol=1e-5)
    for (x, y), action in np.ndenumerate(critic.policy()):
        if expected[x, y] in (0, np.inf):
            assert action == -1
        else:
            i, j = COMPASS[action]
            factor = legs[(x, y), action] + expected[x + i, y + j]
            assert factor == pytest.approx(expected[x, y], rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_a_cell_called_settled_has_its_final_value_at_any_budget(seed):
    problem = Problem(seed)
    whole, critic, budget = problem.critic(), problem.critic(), 1 + 3 * seed
    whole.solve(ALL)
    final, calls = whole.cost_to_go(), 1
    while not critic.solve(budget):
        calls += 1
        for cell in problem.random.integers(problem.shape, size=(8, 2)).tolist():
            if critic.is_settled(*cell):
                assert critic.cost_to_go()[tuple(cell)] == final[tuple(cell)]
    assert np.array_equal(critic.cost_to_go(), final)
    assert calls >= np.isfinite(final).sum() / budget


@pytest.mark.parametrize("seed", range(40))
def test_a_repair_after_any_changes_and_interruptions_equals_a_fresh_solve(seed):
    problem = Problem(seed)
    critic, random = problem.critic(), problem.random
    for _ in range(5):
        for _ in range(random.integers(1, 4)):
            critic.solve(random.choice([1, 10, 100, ALL]))
            i0, j0 = random.integers(problem.shape).tolist()
            i1, j1 = np.minimum(np.add((i0, j0), random.integers(1, 4, 2)), problem.shape).tolist()
            if random.random() < 0.3:
                problem.blocked[i0:i1, j0:j1] ^= True
                problem.price(critic)
            else:
                problem.danger[i0:i1, j0:j1] = problem.draw((i1 - i0, j1 - j0))
                problem.price(critic, (i0, i1, j0, j1))
        fresh = problem.critic()
        assert critic.solve(ALL) and fresh.solve(ALL)
        np.testing.assert_allclose(critic.cost_to_go(), fresh.cost_to_go(), rtol=1e-12)


@pytest.mark.parametrize("cells", [(7, 9), (20, 20), (33, 64), (101, 45)])
@pytest.mark.parametrize("spots", [(20, 20), (37, 11)])
def test_repricing_a_window_of_spots_reaches_every_cell_that_holds_them(cells, spots):
    grid, random = Grid(0.0, 0.0, 100.0, 100.0, *cells), np.random.default_rng(0)
    limits, danger = Limits(KeepOut.empty(grid)), np.zeros(spots, np.float32)

    def solved(critic, window):
        critic.set_costs(danger, limits, 0.0, window)
        critic.solve(ALL)
        return critic.cost_to_go()

    def fresh():
        critic = Critic(grid, spots)
        critic.set_goal(np.array([0]), np.array([0]))
        return critic, solved(critic, (0, spots[0], 0, spots[1]))

    critic, _ = fresh()
    for i, j in random.integers(spots, size=(25, 2)).tolist():
        danger[i, j] += 20
        np.testing.assert_allclose(solved(critic, (i, i + 1, j, j + 1)), fresh()[1], rtol=1e-12)


def test_a_change_far_from_the_goal_is_repaired_without_starting_again():
    grid = Grid(0.0, 0.0, 100.0, 100.0, 100, 100)
    critic, limits = Critic(grid, grid.shape), Limits(KeepOut.empty(grid))
    danger = np.zeros(grid.shape, np.float32)
    critic.set_goal(np.array([0]), np.array([0]))
    critic.set_costs(danger, limits, 0.0, (0, 100, 0, 100))
    assert not critic.solve(9000) and critic.solve(2000)
    before, danger[95, 95] = critic.cost_to_go(), 5
    critic.set_costs(danger, limits, 0.0, (95, 96, 95, 96))
    assert critic.solve(1000)
    assert critic.cost_to_go()[95, 95] > before[95, 95]


def test_drift_beyond_the_border_reads_nothing_outside_the_arrays(monkeypatch):
    grid = Grid(0.0, 0.0, 1000.0, 1000.0, 20, 20)
    critic = Critic(grid, grid.shape)
    critic.set_goal(np.array([5]), np.array([5]))
    critic.set_legs(np.ones(8), Outcomes(np.full((2, 8), 120.0), 1.0).drift_cells(grid))
    limits = Limits(KeepOut.empty(grid))
    critic.set_costs(np.zeros(grid.shape, np.float32), limits, 0.0, (0, 20, 0, 20))
    critic.solve(ALL)
    monkeypatch.setattr(sweep, "_with_drift", sweep._with_drift.py_func)  # Python checks bounds
    cells = np.flatnonzero(np.isfinite(critic.values))
    actions = [sweep.best_action.py_func(critic.tables, cell) for cell in cells]
    assert actions == critic.policy().ravel().tolist()
