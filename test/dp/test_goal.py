import math

import numpy as np
import pytest
from support import models
from support.models import SEEDS, as_model, random_problem

from minimax_nav.dp import Model, ModelError, reach_goal

GOALS = [0, 1, 2]


def within_n_steps(problem):
    values = [0.0 if state in GOALS else math.inf for state in problem]
    for _ in problem:
        values[len(GOALS) :] = models.backup(problem, values, 1)[len(GOALS) :]
    return values


def model_of(*rows):
    return Model.from_transitions(*np.transpose(rows))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("negative", [False, True])
def test_values_and_policy_match_a_plain_solver(seed, negative):
    problem = random_problem(seed, states=15, low=0, high=3)
    if negative:  # a potential makes costs negative and leaves every cycle's sum alone
        height = np.random.default_rng(seed).integers(20, size=15)
        for state, actions in problem.items():
            for outcomes in actions.values():
                outcomes[:] = [(to, c + height[to] - height[state], p) for to, c, p in outcomes]
    solution, exact = reach_goal(as_model(problem), GOALS), within_n_steps(problem)
    assert solution.converged
    assert solution.values == pytest.approx(exact)
    assert (solution.policy < 0).tolist() == [s in GOALS or exact[s] == math.inf for s in problem]
    policy = [a if a >= 0 else min(problem[s]) for s, a in enumerate(solution.policy)]
    assert within_n_steps(models.under(problem, policy)) == pytest.approx(exact)


def test_a_state_that_may_loop_for_ever_is_marked_even_if_the_loop_is_free():
    solution = reach_goal(model_of((0, 0, 0, 0), (1, 0, 0, 1), (1, 0, 1, 0)), [0])
    assert solution.values.tolist() == [0, math.inf]
    assert solution.policy.tolist() == [-1, -1]


def test_free_waiting_is_not_preferred_to_arriving():
    solution = reach_goal(model_of((0, 0, 0, 0), (1, 0, 1, 0), (1, 1, 0, 5)), [0])
    assert (solution.values[1], solution.policy[1]) == (5, 1)


@pytest.mark.parametrize("way_out", [[], [(1, 0, 0, 0)]])
def test_a_cycle_that_pays_is_not_converged(way_out):
    model = model_of((0, 0, 0, 0), (1, 0, 1, -1), (1, 1, 0, 1), *way_out)
    assert not reach_goal(model, [0]).converged


@pytest.mark.parametrize(("goals", "message"), [([], "number of goals"), ([1], r"goals\[0\] is 1")])
def test_bad_goals_are_refused(goals, message):
    with pytest.raises(ModelError, match=message):
        reach_goal(model_of((0, 0, 0, 0)), goals)
