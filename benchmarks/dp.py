"""The DP library against Storm, QuantEcon and a bare Gymnasium loop, and the time of `reproduce`.

MINIMAX_BENCH_QUICK=1 leaves out a million states, on which Storm takes minutes a row, and 12 GB.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import gymnasium
import numpy as np
import stormpy
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from benchmarks.measure import Row, seconds
from minimax_nav.cli.reproduce import EXPERIMENTS
from minimax_nav.dp.expected import expected_value_iteration
from minimax_nav.dp.gym import model_from_gymnasium
from minimax_nav.dp.learners import ActorCritic, QHat
from minimax_nav.dp.model import Model, ModelError
from minimax_nav.dp.plain import PythonSimulator, model_from_step
from minimax_nav.dp.solvers import evaluate_policy, value_iteration
from minimax_nav.zones.grid import COMPASS

ACTIONS, SUCCESSORS = 8, 5
DRIFT = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
TOLERANCE = 1e-6
SEED = 8

processor_seconds = partial(seconds, clock=time.process_time)


def make_model(kind: str, side: int) -> Model:
    """On a grid an action moves two cells and drifts by up to one, towards a goal in a corner.

    "zones" has a fifth of the cells cost 11 times their length; "rough" has a random cost for each
    pair. "random" has no grid: successors are anywhere.
    """
    rng, states = np.random.default_rng(SEED), side * side
    shape = states, ACTIONS, SUCCESSORS
    cost = 1 + rng.random((states, ACTIONS))
    if kind == "random":
        successor = rng.integers(states, size=shape)
    else:
        x, y = np.divmod(np.arange(states)[:, None, None], side)
        move = 2 * np.array(COMPASS)[:, None] + DRIFT
        successor = (x + move[..., 0]).clip(0, side - 1) * side
        successor += (y + move[..., 1]).clip(0, side - 1)
        if kind == "zones":
            cost = np.hypot(*np.transpose(COMPASS)) * (1 + 10 * (rng.random((states, 1)) < 0.2))
        goal = np.flatnonzero(np.minimum(x, y) >= side - 4)
        successor[goal], cost[goal] = goal[:, None, None], 0
    state, action = np.divmod(np.arange(successor.size, dtype=np.int32) // SUCCESSORS, ACTIONS)
    chance = np.full(successor.size, 1 / SUCCESSORS)
    return Model.from_transitions(state, action, successor.ravel(), cost.repeat(SUCCESSORS), chance)


def storm(model: Model, discount: float) -> tuple[float, np.ndarray]:
    """The time to check the model as an interval MDP, and its values.

    Storm refuses a lower bound of zero. Each successor has a chance of up to `discount`, and a sink
    takes the rest, so the worst resolution is the discounted worst case.
    """
    stormpy.developer.set_log_level(stormpy.developer.LogLevel.ERR)
    interval, sink = stormpy.Interval, model.states
    anything, rest = interval(1e-12, discount), interval(1 - discount, 1 - discount)
    builder = stormpy.datastructures.SparseMatrixBuilder[interval](
        force_dimensions=False, has_custom_row_grouping=True
    )
    for pair, successors in enumerate(model.successor.reshape(-1, SUCCESSORS)):
        if pair % ACTIONS == 0:
            builder.new_row_group(pair)
        for successor in sorted(set(successors.tolist())):
            builder.add_next_value(pair, successor, anything)
        builder.add_next_value(pair, sink, rest)
    builder.new_row_group(len(model.action))
    builder.add_next_value(len(model.action), sink, interval(1, 1))
    labels = stormpy.models.StateLabeling(sink + 1)
    for label, state in (("init", 0), ("sink", sink)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    costs = [interval(cost, cost) for cost in [*model.cost[::SUCCESSORS].tolist(), 0.0]]
    rewards = stormpy.models.SparseRewardModel[interval](optional_state_action_reward_vector=costs)
    parts = stormpy.models.SparseModelComponents[interval](builder.build(), labels, {"": rewards})
    mdp = stormpy.models.SparseMdp[interval](parts)
    question = stormpy.parse_property('Rmin=? [F "sink"]')
    start = time.process_time()
    result = stormpy.model_checking(
        mdp, question, uncertainty_resolution_mode=stormpy.UncertaintyResolutionMode.ROBUST
    )
    taken = time.process_time() - start
    return taken, np.array([result.get_value(state) for state in range(sink)])


def quantecon(model: Model, discount: float) -> tuple[float, np.ndarray]:
    """The time of modified policy iteration, and the expected costs."""
    chances = csr_matrix(
        (model.probability, model.successor.astype(np.int32), model.first_outcome.astype(np.int32)),
        (len(model.action), model.states),
    )
    state = model.state.astype(np.int64)
    problem = DiscreteDP(-model.cost[::SUCCESSORS], chances, discount, state, model.action.copy())
    problem.solve("mpi", max_iter=1)  # compiles
    results = []
    solve = partial(problem.solve, "mpi", epsilon=TOLERANCE, max_iter=10_000)
    return processor_seconds(lambda: results.append(solve()), 3), -results[0].v


def solver_rows(kind: str, side: int, discount: float) -> Iterator[Row]:
    model, small = make_model(kind, side), side <= 200
    work = f"{kind}, {model.states:,} states, discount {discount}"
    solve = partial(value_iteration, model, discount, tolerance=TOLERANCE)
    ours, solution = processor_seconds(solve, 3 if small else 1), solve()
    assert solution.converged
    taken, values = storm(model, discount)
    np.testing.assert_allclose(values, solution.values, rtol=2e-6 / (1 - discount), atol=1e-6)
    yield Row(f"Discounted solve, {work}", ours, "s", "Storm", taken, 100)
    if (kind, side, discount) == ("random", 200, 0.9):
        taken, expected = quantecon(model, discount)
        own = expected_value_iteration(model, discount).values
        np.testing.assert_allclose(own, expected, atol=TOLERANCE)
        peer = "QuantEcon, on the expected cost"
        yield Row(f"A different problem: {work}", ours, "s", peer, taken)


def named_rows() -> Iterator[Row]:
    """A walk on a ring of named states, with steps that do next to nothing themselves."""
    states, actions = [("cell", k) for k in range(10_000)], range(ACTIONS)

    def outcomes(state: tuple[str, int], action: int) -> list[tuple[tuple[str, int], float]]:
        return [(states[state[1] - action - k], 1.0) for k in range(SUCCESSORS)]

    def refuse() -> None:
        with suppress(ModelError):
            model_from_step(lambda n, _: [(n + 1, 1.0)], [0], ["on"])

    listed = processor_seconds(partial(model_from_step, outcomes, states, actions), 2)
    yield Row(f"`model_from_step`, {len(states) * ACTIONS * SUCCESSORS:,} outcomes", listed)
    yield Row("`model_from_step` refuses an endless problem", processor_seconds(refuse, 1))
    simulator = PythonSimulator(lambda s, a, _: (states[s[1] - a], 1.0), states, actions)
    rate = 50_000 / processor_seconds(partial(QHat(simulator, 0.9).learn, 50_000), 2)
    yield Row("Q-hat updates, `PythonSimulator`", rate, "/s")


def bare_q_learning(env: Any, updates: int) -> None:
    table, draw = np.zeros((env.observation_space.n, env.action_space.n)), random.Random(SEED)
    state, _ = env.reset(seed=SEED)
    for _ in range(updates):
        explore = draw.random() < 0.2
        action = draw.randrange(table.shape[1]) if explore else int(table[state].argmax())
        ahead, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else 0.9 * table[ahead].max())
        table[state, action] += 0.1 * (target - table[state, action])
        state = env.reset()[0] if terminated or truncated else ahead


def learner_rows(name: str, **options: bool) -> Iterator[Row]:
    env = gymnasium.make(name, **options)
    model = model_from_gymnasium(env)
    peer = 50_000 / processor_seconds(partial(bare_q_learning, env, 50_000), 3)
    for title, learner in (("Q-hat", QHat(model, 0.9)), ("Actor-critic", ActorCritic(model, 0.9))):
        ours = 10**7 / processor_seconds(partial(learner.learn, 10**7), 3)
        exact = evaluate_policy(model, learner.policy, 0.9)
        np.testing.assert_allclose(learner.values, exact.values, atol=TOLERANCE)
        yield Row(f"{title} updates, {name}", ours, "/s", "Gymnasium loop", peer, 200, True)


def run() -> Iterator[Row]:
    sides = (100, 200) if os.environ.get("MINIMAX_BENCH_QUICK") else (100, 200, 1000)
    for side, kind, discount in product(sides, ("zones", "rough", "random"), (0.9, 0.99)):
        yield from solver_rows(kind, side, discount)
    yield from named_rows()
    yield from learner_rows("CliffWalking-v1", is_slippery=True)
    yield from learner_rows(max(name for name in gymnasium.registry if name.startswith("Taxi-")))
    with tempfile.TemporaryDirectory() as folder:
        for name in EXPERIMENTS:
            command = [sys.executable, "-m", "minimax_nav", "reproduce", name]
            command += ["--picture", f"{folder}/{name}.png"]
            once = partial(subprocess.run, command, capture_output=True, check=True)
            yield Row(f"`reproduce {name}`, with its picture", seconds(once, 2))
