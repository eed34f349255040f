"""2003, §4 and Figures 2 to 5: the UAV among radars, by the actor-critic as printed."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from minimax_nav.dp.learners import ActorCritic
from minimax_nav.dp.model import Model, Solution
from minimax_nav.dp.simulator import Simulator
from minimax_nav.dp.solvers import value_iteration
from minimax_nav.dp.walk import CALLBACK, RESET, STEP
from minimax_nav.guidance import recipe
from minimax_nav.guidance.recipe import DIRECTIONS, HIGH_COST
from minimax_nav.jit import kernel
from minimax_nav.mission.limits import Limits
from minimax_nav.papers import Result, Table, picture
from minimax_nav.sim.scenario import Scenario

LAYOUTS = ("paper", "paper2")
CELLS = 20  # a side. One sample moves one cell, so positions are in cells
HORIZON = 200  # a poor policy may never reach the target
MAX_POLICIES = 25

# The simulator's data: position; gust; radar samples along a cell's side; then each exemplar's
# distance cost, which is -1 at the target; then the penalty at each radar sample.
X, Y, GUST, DETAIL, COSTS = range(5)
PENALTIES = COSTS + CELLS * CELLS


@kernel(RESET, **CALLBACK)
def _reset(data: np.ndarray, rng: np.random.Generator) -> int:
    data[X], data[Y] = CELLS * rng.random(), CELLS * rng.random()
    return int(data[X]) * CELLS + int(data[Y])


@kernel(STEP, **CALLBACK)
def _step(
    state: int, action: int, data: np.ndarray, rng: np.random.Generator
) -> tuple[int, float, bool, bool]:
    """Eq. 4.1 and 4.2. A step out of the square is charged and not made."""
    if data[COSTS + state] < 0:
        return state, 0.0, True, False
    x, y, detail = data[X], data[Y], int(data[DETAIL])
    sample = int(x * detail) * CELLS * detail + int(y * detail)
    cost = data[COSTS + state] + HIGH_COST * data[PENALTIES + sample]
    x, y = x + DIRECTIONS[action, 0], y + DIRECTIONS[action, 1]
    if data[GUST]:
        x, y = x + data[GUST] * (2 * rng.random() - 1), y + data[GUST] * (2 * rng.random() - 1)
    if not (0 <= x < CELLS and 0 <= y < CELLS):
        return state, cost + HIGH_COST, False, False
    data[X], data[Y] = x, y
    ahead = int(x) * CELLS + int(y)
    return ahead, cost, data[COSTS + ahead] < 0, False


def with_gust(scenario: Scenario, share: float) -> Scenario:
    """The scenario with gusts of up to this share of the speed along each axis."""
    return replace(scenario, world=replace(scenario.world, gust=share * scenario.mission.speed))


def simulator(scenario: Scenario, detail: int = 1) -> Simulator:
    """The paper's task with a scenario's radars and gust. At `detail` 1, exemplars sense them."""
    mission, goal, world = scenario.mission, scenario.mission.goal, scenario.world
    costs = recipe.distance_costs(mission.exemplars, goal).reshape(CELLS, CELLS)
    costs[Limits(mission.keep_out).goal_cells(goal.x, goal.y, goal.radius)] = -1
    samples = product(*mission.area.grid(CELLS * detail, CELLS * detail).axes())
    penalties = [max(radar.penalty_at(0, x, y) for radar in world.radars) for x, y in samples]
    data = np.concatenate(([0, 0, world.gust / mission.speed, detail], costs.ravel(), penalties))
    return Simulator(CELLS * CELLS, len(DIRECTIONS), _reset, _step, data, horizon=HORIZON)


def train(scenario: Scenario, task: Simulator, seed: int) -> tuple[ActorCritic, Solution]:
    """Policy iteration with ε = 0, ending on a policy that has been evaluated."""
    first = recipe.straight_line_policy(scenario.mission.exemplars, scenario.mission.goal)
    learner = ActorCritic(
        task, recipe.DISCOUNT, policy=first, exploration=recipe.EXPLORATION, seed=seed
    )
    for policies in range(1, MAX_POLICIES + 1):
        learner.learn(episodes=recipe.TRAJECTORIES)
        if policies == MAX_POLICIES or not learner.improve():
            break
    converged = bool((learner.values == learner.factors.min(axis=1)).all())
    return learner, Solution(learner.values, learner.policy, converged, policies)


def exact_model(task: Simulator) -> Model:
    """The calm task's next-state sets: a cell's four corners reach all that the cell does."""
    data, rng, rows = task.data.copy(), np.random.default_rng(0), []
    corners = list(product((0.01, 0.99), repeat=2))
    for state, action, corner in product(range(CELLS**2), range(len(DIRECTIONS)), corners):
        data[:2] = state // CELLS + corner[0], state % CELLS + corner[1]
        rows.append((state, action, *_step(state, action, data, rng)[:2]))
    return Model.from_transitions(*np.transpose(rows))


class Track(NamedTuple):
    points: np.ndarray  # on the unit square
    arrived: bool
    charged: bool  # paid the high cost


def fly(task: Simulator, policy: np.ndarray, state: int) -> Track:
    """Follow a policy from an exemplar."""
    data, rng, worst = task.data.copy(), np.random.default_rng(0), 0.0
    data[:2] = np.add(divmod(state, CELLS), 0.5)
    points, done = [data[:2] / CELLS], False
    while not done and len(points) <= HORIZON:
        state, cost, done, _ = _step(state, policy[state], data, rng)
        points.append(data[:2] / CELLS)
        worst = max(worst, cost)
    return Track(np.array(points), done, worst >= HIGH_COST)


def run(seed: int) -> Result:
    layouts, panels = [], []
    for name in LAYOUTS:
        scenario = with_gust(Scenario.load(name), 0)
        task = simulator(scenario)
        learner, learned = train(scenario, task, seed)
        exact = value_iteration(exact_model(task), recipe.DISCOUNT)
        starts = np.flatnonzero((task.data[PENALTIES:] == 0) & (task.data[COSTS:PENALTIES] >= 0))
        tracks = {state: fly(task, learned.policy, state) for state in starts.tolist()}
        layouts.append(
            {
                "layout": name,
                "policies": learned.iterations,
                "converged": learned.converged,
                "updates": learner.updates,
                "starts": len(tracks),
                "arrived": sum(track.arrived for track in tracks.values()),
                "clear": sum(track.arrived and not track.charged for track in tracks.values()),
                "exact_values": int(np.isclose(learned.values, exact.values, atol=1e-6).sum()),
            }
        )
        shown = [t.points for s, t in tracks.items() if s // CELLS % 4 == s % CELLS % 4 == 1]
        panels.append((scenario, shown, learned.values.reshape(CELLS, CELLS)))

    def ours(text: str) -> list[str]:
        return [text.format(**layout) for layout in layouts]

    table: Table = [
        ("", "published", "our layout 1", "our layout 2"),
        ("trajectories a policy", "15,000", *ours(f"{recipe.TRAJECTORIES:,}")),
        ("policies", "not printed", *ours("{policies}")),
        ("stopping rule met", "not printed", *("yes" if c["converged"] else "no" for c in layouts)),
        ("starts that arrive", "not printed", *ours("{arrived} of {starts}")),
        ("and pay no high cost", "not printed", *ours("{clear} of {starts}")),
        ("exact values", "not printed", *ours(f"{{exact_values}} of {CELLS**2}")),
    ]
    notes = [
        "The paper shows only pictures. The radar layouts are ours, as are the high cost of "
        f"{HIGH_COST:g}, the exploration rate of {recipe.EXPLORATION:g}, and the limits of "
        f"{HORIZON} steps a trajectory and {MAX_POLICIES} policies.",
        "The starts are the exemplars outside the radars and the target. A value is exact if it is "
        "within 1e-6 of value iteration on the true next-state sets.",
    ]
    title = "Chakravorty and Hyland (2003), Figures 2 to 5: a UAV among radars"
    return Result(title, table, notes, {"layouts": layouts}, picture("uav", panels))
