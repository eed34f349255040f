"""The bucketed, resumable sweep against `minimax_nav.dp`, and against closed forms."""

import math

import numpy as np
import pytest
import shapely
from numba.extending import is_jitted
from support.critic_model import HELD, Legs
from support.ground import square_km

from minimax_nav import Navigator
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.limits import Limits
from minimax_nav.planning import sweep
from minimax_nav.planning.critic import PAD, WIDEST, Critic
from minimax_nav.planning.planner import Planner
from minimax_nav.planning.pricing import BRINK, CAUTION, MAX_COST
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World
from minimax_nav.tuning import DEFAULT
from minimax_nav.vehicle.motion import Motion
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut

WEIGHT = 25.0
HELD_STRETCH = (math.sqrt(10) + 1) / 3


class Problem:
    """Seeds take turns at strays of no cell, of one, of a few, and of more than a leg allows."""

    def __init__(self, seed):
        random = self.random = np.random.default_rng(seed)
        cells, side, crowding = [(0.4, 14, 0.3), (1.4, 16, 0.1), (3, 22, 0.02), (9, 30, 0.005)][
            seed % 4
        ]
        shape = self.shape = tuple(random.integers(2 * side // 3, side + 1, 2).tolist())
        sizes = random.uniform(1, 6) * random.uniform(0.7, 1.4, 2)
        self.grid = Grid(0.0, 0.0, *(shape * sizes).tolist(), *shape)
        self.blocked = random.random(shape) < crowding * random.choice([0, 1, 1])
        x, y = np.indices(shape) - random.integers(shape)[:, None, None]
        in_goal = np.hypot(x, y) <= random.choice([0, 2, 4])
        self.blocked[in_goal] = False
        self.goals = list(map(tuple, np.argwhere(in_goal).tolist()))
        heights = random.choice([0, 1, 30, 2 * MAX_COST], shape, p=[0.7, 0.2, 0.09, 0.01])
        self.danger = (heights * random.random(shape)).astype(np.float32)
        self.graded = (random.random(shape) < 0.05) * np.float32(0.25)
        self.limits = Limits(KeepOut(self.grid, self.blocked, self.graded))
        self.margin = random.choice([0.0, 5.0])
        wind = tuple(random.uniform(-0.5, 0.5, 2).tolist())
        self.vehicle = random.uniform(1, 20), wind, random.random((2, 8)) * cells * sizes.min()

    def critic(self):
        critic = Critic(self.grid, self.shape)
        critic.set_goal(*np.transpose(self.goals))
        critic.set_legs(*self.vehicle)
        critic.set_costs(self.danger, self.limits, self.margin, WEIGHT)
        return critic

    def solved(self):
        critic = self.critic()
        assert critic.solve()
        return critic

    def legs(self):
        near = np.maximum(1 - self.limits.room / max(self.margin, 1e-9), 0)
        caution = CAUTION * near**4 + BRINK * near**12
        cost = np.minimum(1 + self.danger + caution + WEIGHT * self.graded, MAX_COST)
        return Legs(self.grid, np.where(self.blocked, np.inf, cost), self.goals, *self.vehicle)


def assert_solves(legs, values, policy):
    """Returns the most next states of each cell's best legs."""
    expected, members = legs.by_reach_goal(), []
    np.testing.assert_allclose(values, expected, rtol=1e-5)
    np.testing.assert_allclose(values, legs.by_value_iteration(), rtol=1e-5)
    for cell, direction in np.ndenumerate(policy):
        if expected[cell] in (0, np.inf):
            assert direction == -1
            continue
        factor, action = min(
            (legs.factor(expected, cell, a), a) for a in (direction, direction + HELD)
        )
        assert factor == pytest.approx(expected[cell], rel=1e-5)
        members.append(len({end for end, _ in legs.legs[cell, action]}))
    return np.array(members)


def open_ground(side, goals, stray):
    """Solved, with cells of 1 m, at 1 m/s."""
    grid = Grid(0.0, 0.0, side, side, side, side)
    critic = Critic(grid, grid.shape)
    critic.set_goal(*np.transpose(goals))
    critic.set_legs(1.0, (0.0, 0.0), np.full((2, 8), float(stray)))
    critic.set_costs(np.zeros(grid.shape, np.float32), Limits(KeepOut.empty(grid)), 0.0, WEIGHT)
    assert critic.solve()
    return critic


@pytest.mark.parametrize("seed", range(32))
def test_values_are_those_of_value_iteration_and_the_policy_attains_them(seed):
    problem = Problem(seed)
    critic = problem.solved()
    assert_solves(problem.legs(), critic.cost_to_go(), critic.policy())


@pytest.mark.parametrize("vehicle", [{}, {"turn_rate": 25}], ids=["ideal", "slow turns"])
@pytest.mark.parametrize("seed", range(2))
def test_the_sweep_equals_value_iteration_on_states_that_flights_in_gusts_reached(seed, vehicle):
    zones = [{"x": 300, "y": 720, "radius": 70}, {"polygon": [[650, 150], [750, 150], [700, 330]]}]
    mission = square_km(grid=[44, 40], speed=20, known_zones=zones)
    radars = [{"x": 420, "y": 480, "radius": 90}, {"x": 700, "y": 620, "radius": 60}]
    weather = {"wind": [2, -3], "gust": 11, "gust_time": 3, "vehicle": vehicle}
    world = World.from_dict({"start": [100, 500], "radars": radars, **weather})
    navigator = Navigator(mission)
    list(each_flight(navigator, Scenario("gusts", mission, world), 4, seed))
    navigator.start_flight()
    assert navigator.sensed().any()

    critic, goal = navigator._learner.planner.solved(), mission.goal
    goals = np.transpose(Limits(mission.keep_out).goal_cells(goal.x, goal.y, goal.radius))
    legs = Legs(mission.exemplars, critic.cost(), map(tuple, goals.tolist()), *critic._legs)
    members = assert_solves(legs, navigator.cost_to_go(), navigator.policy())
    assert (members > 1).mean() > 0.2


def test_with_no_stray_the_value_is_the_length_of_the_shortest_eight_way_path():
    x, y = abs(np.indices((15, 15)) - np.reshape([4, 9], (2, 1, 1)))
    expected = abs(x - y) + math.sqrt(2) * np.minimum(x, y)
    np.testing.assert_allclose(open_ground(15, [(4, 9)], 0).cost_to_go(), expected, rtol=1e-6)


@pytest.mark.parametrize("stray", [1, 2, WIDEST])
def test_towards_a_wide_front_every_leg_takes_its_longest_way(stray):
    values = open_ground(61, [(60, y) for y in range(61)], stray).cost_to_go()
    for legs in (1, 2, 3):
        assert values[60 - 3 * stray * legs, 30] == pytest.approx(legs * stray * math.sqrt(10))


def test_a_value_depends_on_the_values_of_the_successors_beside_the_nominal_one():
    """The costs are the same throughout. Only the goal, and so J beside the leg's end, differs."""
    front = [(13, 9), (13, 10), (13, 11)]
    whole, *parts = (
        open_ground(21, goals, 1).cost_to_go()[10, 10] for goals in (front, front[1:], front[:2])
    )
    assert whole == pytest.approx(math.sqrt(10))
    assert parts == pytest.approx([3 * HELD_STRETCH] * 2)


def test_the_worst_case_gives_up_a_narrow_gap_that_the_nominal_successor_takes():
    walls = [
        {"polygon": [[400, south], [600, south], [600, north], [400, north]]}
        for south, north in ((0, 480), (520, 700))
    ]
    nimble = {"acceleration": 1000, "delay": 0}
    mission, found = square_km(grid=[50, 50], known_zones=walls, vehicle=nimble), {}
    for without in (frozenset(), frozenset({"worst_case"})):
        planner = Planner(
            mission, RiskMap(mission, DEFAULT, without), Motion(mission), DEFAULT, without
        )
        planner.set_task(mission.goal, Limits(mission.keep_out))
        planner.set_vehicle((0.0, 0.0), np.full((2, 8), 40.0))
        route = shapely.LineString(planner.route(110, 510))
        crossing = route.intersection(shapely.LineString([(500, 0), (500, 1000)])).y
        found[bool(without)] = crossing, planner.solved().cost_to_go()[5, 25]
    (nominal_y, nominal), (worst_y, worst) = found[True], found[False]
    assert 480 < nominal_y < 520
    assert nominal == pytest.approx(78)
    assert worst_y > 700
    assert 2 * math.hypot(290, 190) / 10 + 20 < worst < 10 * 2 * (1 + CAUTION)


@pytest.mark.parametrize("seed", range(12))
def test_a_cell_called_settled_has_its_final_value_at_any_budget(seed):
    problem = Problem(seed)
    final, critic, budget, calls = problem.solved().cost_to_go(), problem.critic(), 1 + 3 * seed, 1
    while not critic.solve(budget):
        calls += 1
        settled = final < critic.settled_below * critic.unit * (1 - 1e-12)
        assert np.array_equal(critic.cost_to_go()[settled], final[settled])
        assert (critic.cost_to_go() >= final).all()
    assert np.array_equal(critic.cost_to_go(), final)
    assert calls >= np.isfinite(final).sum() / budget


@pytest.mark.parametrize("seed", range(12))
def test_a_solve_until_a_cell_settles_all_below_it_and_can_go_on(seed):
    problem = Problem(seed)
    final, critic = problem.solved().cost_to_go(), problem.critic()
    ranked = np.argsort(final, axis=None)[: np.isfinite(final).sum()]
    cell = tuple(map(int, np.unravel_index(ranked[len(ranked) // 3], final.shape)))
    while not critic.solve(50, until=cell):
        pass
    nearer = final <= final[cell]
    assert np.array_equal(critic.cost_to_go()[nearer], final[nearer])
    assert final[cell] < critic.settled_below * critic.unit < math.inf
    assert critic.solve()
    assert np.array_equal(critic.cost_to_go(), final)


def test_a_solve_until_a_walled_in_cell_ends_with_no_value_there():
    problem = Problem(1)
    critic = problem.critic()
    blocked = np.zeros(problem.shape, bool)
    blocked[1, :2] = blocked[:2, 1] = True
    critic.set_goal(np.array([5]), np.array([5]))
    critic.set_costs(
        problem.danger, Limits(KeepOut(problem.grid, blocked, problem.graded)), 0.0, 0.0
    )
    assert critic.solve(until=(0, 0))
    assert np.argwhere(np.isinf(critic.cost_to_go()) & ~blocked).tolist() == [[0, 0]]


@pytest.mark.parametrize("seed", range(8))
def test_changes_in_the_middle_of_a_sweep_give_the_values_of_a_fresh_one(seed):
    problem = Problem(seed)
    critic = problem.critic()
    for change in ("costs", "goal", "legs"):
        critic.solve(40)
        if change == "costs":
            problem.danger = problem.danger[::-1].copy()
            critic.set_costs(problem.danger, problem.limits, problem.margin, WEIGHT)
        elif change == "goal":
            problem.goals = np.argwhere(~problem.blocked)[-2:].tolist()
            critic.set_goal(*np.transpose(problem.goals))
        else:
            problem.vehicle = Problem(seed + 1).vehicle
            critic.set_legs(*problem.vehicle)
        assert critic.solve()
        assert np.array_equal(critic.cost_to_go(), problem.solved().cost_to_go())


@pytest.mark.parametrize("stray", [WIDEST, 7, 1e6])
def test_the_widest_strays_read_nothing_outside_the_arrays(monkeypatch, stray):
    goals = [(0, 0), (5, 5), (0, 5), (5, 0)]
    compiled = open_ground(6, goals, stray)
    assert abs(compiled.paths).max() <= PAD and abs(compiled.strays).max() < PAD
    for name, kernel in vars(sweep).copy().items():  # Python checks every index
        if is_jitted(kernel):
            monkeypatch.setattr(sweep, name, kernel.py_func)
            monkeypatch.setattr(
                f"minimax_nav.planning.critic.{name}", kernel.py_func, raising=False
            )
    checked = open_ground(6, goals, stray)
    np.testing.assert_allclose(checked.cost_to_go(), compiled.cost_to_go(), rtol=1e-6)
    assert np.array_equal(checked.policy() < 0, compiled.policy() < 0)


def test_a_route_waits_for_the_next_step_only_after_a_long_part_of_a_large_sweep():
    mission = square_km(grid=[100, 100])
    risk = RiskMap(mission, DEFAULT, frozenset())

    def routes(budget):
        planner = Planner(mission, risk, Motion(mission), DEFAULT, frozenset())
        planner.set_task(mission.goal, Limits(mission.keep_out))
        return [planner.route(20.0, 20.0, budget) for _ in range(3)]

    whole = routes(20_000)[0]
    for budget, waits in ((9_000, 1), (6_000, 2)):  # either ends the sweep in the second step
        found = routes(budget)
        assert all(route is None for route in found[:waits])
        assert np.array_equal(found[waits], whole)
