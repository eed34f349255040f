"""The undiscounted worst-case cost of reaching a goal."""

import heapq
from typing import Any

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.backup import worst_outcome
from minimax_nav.dp.model import INDICES, SETS, Model, Sets, Solution
from minimax_nav.jit import kernel


@kernel(f"void({SETS}, {INDICES}, {INDICES}, float64[::1], int64[::1])")
def _settle(
    sets: Sets, owner: np.ndarray, goals: np.ndarray, values: np.ndarray, chosen: np.ndarray
) -> None:
    """Dijkstra's algorithm, in which a pair is ready once all its successors are settled."""
    _, first_outcome, successor, _ = sets
    first_reader = np.zeros(len(values) + 2, np.uint32)
    for ahead in successor:
        first_reader[ahead + 2] += 1
    for state in range(len(values)):
        first_reader[state + 2] += first_reader[state + 1]
    readers, waiting = np.empty(len(successor), np.uint32), np.empty(len(owner), np.uint32)
    for pair in range(len(owner)):
        waiting[pair] = first_outcome[pair + 1] - first_outcome[pair]
        for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
            readers[first_reader[successor[outcome] + 1]] = pair
            first_reader[successor[outcome] + 1] += 1

    closed, heap = np.zeros(len(values), np.bool_), [(0.0, goal) for goal in goals]
    for goal in goals:
        values[goal], closed[goal] = 0.0, True
    while heap:
        value, state = heapq.heappop(heap)
        if value != values[state]:
            continue
        closed[state] = True
        for at in range(first_reader[state], first_reader[state + 1]):
            ready = np.uint64(readers[at])
            waiting[ready] -= 1
            if waiting[ready] == 0 and not closed[owner[ready]]:
                factor = worst_outcome(sets, ready, values, 1.0, False)[0]
                if factor < values[owner[ready]]:
                    values[owner[ready]], chosen[owner[ready]] = factor, ready
                    heapq.heappush(heap, (factor, owner[ready]))


@kernel(f"boolean({SETS}, {INDICES}, float64[::1], int64[::1])")
def _lower(sets: Sets, owner: np.ndarray, values: np.ndarray, chosen: np.ndarray) -> bool:
    """One sweep of Bellman and Ford. Returns whether a value fell by more than rounding."""
    fell = False
    for pair in range(len(owner)):
        state = owner[pair]
        if chosen[state] >= 0:
            factor, outcome = worst_outcome(sets, np.uint64(pair), values, 1.0, False)
            if factor < values[state] - 1e-13 * (abs(values[state]) + abs(sets[3][outcome])):
                values[state], chosen[state], fell = factor, pair, True
    return fell


def _dijkstra(model: Model, goals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, chosen = np.full(model.states, np.inf), np.full(model.states, -1)
    _settle(model.sets, model.state, goals, values, chosen)
    return values, chosen


def reach_goal(model: Model, goals: Any, *, max_sweeps: int = 10_000) -> Solution:
    """The least worst-case total cost among the policies that are sure to reach one of `goals`.

    A state that cannot be sure of it has an infinite value. Those states and the goals have the
    action -1, or by name None. Negative costs take further sweeps, which `iterations` counts. It is
    not converged if a cycle of negative cost pays to go round: no stationary policy is then best.
    """
    goals = np.unique(model.names.read_states("goals", goals, model.states))
    checks.whole("the number of goals", len(goals))
    limit = min(checks.whole("max_sweeps", max_sweeps), model.states)
    values, chosen = _dijkstra(model, goals)
    sweeps, converged = 1, bool(model.cost.min() >= 0)
    while not converged and sweeps <= limit:
        sweeps, converged = sweeps + 1, not _lower(model.sets, model.state, values, chosen)
    if converged and sweeps > 1:
        own = model.only(np.where(chosen < 0, model.first_pair[:-1], chosen))
        converged = np.array_equal(np.isinf(_dijkstra(own, goals)[0]), np.isinf(values))
    policy = np.where(chosen < 0, -1, model.action[chosen])
    return Solution(values, policy, converged, sweeps).by(model.names)
