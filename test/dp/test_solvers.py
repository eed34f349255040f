from itertools import pairwise

import numpy as np
import pytest
from support import models
from support.models import SEEDS, as_model, random_problem

from minimax_nav.dp import (
    Model,
    ModelError,
    evaluate_policy,
    expected_value_iteration,
    gamma_factors,
    minimax_operator,
    policy_iteration,
    value_iteration,
)

seeded = pytest.mark.parametrize("seed", SEEDS)


def first_actions(problem):
    return [next(iter(actions)) for actions in problem.values()]


@seeded
def test_the_operator_and_the_factors_match_their_definitions(seed):
    problem, values = random_problem(seed), np.random.default_rng(seed).normal(0, 20, 12)
    model, policy = as_model(problem), first_actions(problem)
    assert minimax_operator(model, values, 0.9) == pytest.approx(
        models.backup(problem, values, 0.9)
    )
    assert minimax_operator(model, values, 0.9, policy) == pytest.approx(
        models.backup(models.under(problem, policy), values, 0.9)
    )
    assert gamma_factors(model, values, 0.9) == pytest.approx(models.factors(problem, values, 0.9))


@seeded
def test_both_operators_contract_by_the_discount(seed):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    model, discount, (one, other) = as_model(problem), rng.random(), rng.normal(0, 50, (2, 12))
    for policy in (None, first_actions(problem)):
        images = [minimax_operator(model, values, discount, policy) for values in (one, other)]
        assert abs(images[0] - images[1]).max() <= discount * abs(one - other).max() + 1e-12


@seeded
@pytest.mark.parametrize("discount", [0, 0.5, 0.97])
def test_value_and_policy_iteration_agree_with_a_plain_solver(seed, discount):
    problem = random_problem(seed, states=20)
    model, exact = as_model(problem), models.solve(problem, discount)
    anywhere = np.random.default_rng(seed).normal(0, 1e4, 20)
    for solution in (
        value_iteration(model, discount),
        value_iteration(model, discount, initial=anywhere),
        value_iteration(model, discount, accelerate=False),
        policy_iteration(model, discount),
    ):
        assert solution.converged
        assert solution.values == pytest.approx(exact, abs=1e-8)
        own = models.backup(models.under(problem, solution.policy), exact, discount)
        assert own == pytest.approx(exact, abs=1e-7)


@seeded
def test_policy_evaluation_gives_the_policys_own_fixed_point(seed):
    problem = random_problem(seed)
    policy = first_actions(problem)
    solution = evaluate_policy(as_model(problem), policy, 0.9)
    assert solution.values == pytest.approx(models.solve(models.under(problem, policy), 0.9))
    assert solution.policy.tolist() == policy


def test_policy_iteration_stops_sooner_for_a_larger_epsilon_and_within_it():
    problem = random_problem(0, states=60)
    exact, counts = models.solve(problem, 0.8), []
    for epsilon in (0, 10, 30, 1000):
        solution = policy_iteration(as_model(problem), 0.8, epsilon=epsilon)
        own = models.solve(models.under(problem, solution.policy), 0.8)
        assert solution.converged
        assert solution.values == pytest.approx(own)
        assert (own - exact).max() <= epsilon + 1e-8
        counts.append(solution.iterations)
    assert all(more >= fewer for more, fewer in pairwise(counts))
    assert counts[0] > counts[-1] == 1


@pytest.mark.parametrize("reach", [3, 70, 5000])
@pytest.mark.parametrize("discount", [0.9, 0.999])
def test_skipping_settled_blocks_leaves_no_residual(reach, discount):
    rng, states = np.random.default_rng(reach), 5003
    state = np.arange(states)[:, None, None]
    successor = (state + rng.integers(-reach, reach + 1, (states, 4, 3))) % states
    cost = rng.normal(size=successor.shape)
    rows = np.broadcast_arrays(state, np.arange(4)[:, None], successor, cost)
    solution = value_iteration(Model.from_transitions(*map(np.ravel, rows)), discount)
    factors = (cost + discount * solution.values[successor]).max(axis=2)
    assert solution.converged
    assert solution.iterations < 200
    assert factors.min(axis=1) == pytest.approx(solution.values, abs=1e-9 * (1 - discount) + 1e-11)
    assert factors[state.ravel(), solution.policy] == pytest.approx(factors.min(axis=1), abs=1e-11)


@seeded
def test_value_and_policy_iteration_agree_at_a_discount_near_one(seed):
    model = as_model(random_problem(seed, states=200, low=-3, high=4))
    by_values, by_policies = value_iteration(model, 0.999999), policy_iteration(model, 0.999999)
    assert by_values.converged
    assert by_policies.converged
    assert by_values.values == pytest.approx(by_policies.values, rel=1e-7, abs=1e-6)


def test_one_huge_cost_does_not_blur_the_other_values():
    model = Model.from_transitions([0, 0, 1], [0, 1, 0], [0, 0, 1], [1.001, 1, 1e30])
    for solver in (value_iteration, policy_iteration):
        solution = solver(model, 0.99)
        assert solution.values == pytest.approx([100, 1e32], rel=1e-12)
        assert solution.policy[0] == 1


def test_a_solver_that_runs_out_of_iterations_says_so():
    model = as_model(random_problem(0, states=60))
    assert not value_iteration(model, 0.99, max_sweeps=1).converged
    assert not policy_iteration(model, 0.99, max_policies=1).converged
    assert not expected_value_iteration(model, 0.99, max_sweeps=2).converged


@seeded
def test_expected_costs_match_a_plain_solver_and_never_exceed_the_worst(seed):
    problem = random_problem(seed)
    solution = expected_value_iteration(as_model(problem), 0.9)
    own = models.solve(models.under(problem, solution.policy), 0.9, models.mean)
    assert solution.converged
    assert solution.values == pytest.approx(models.solve(problem, 0.9, models.mean), abs=1e-8)
    assert solution.values == pytest.approx(own, abs=1e-8)
    assert (solution.values <= models.solve(problem, 0.9) + 1e-8).all()


def test_expected_costs_need_probabilities():
    with pytest.raises(ModelError, match="probabilities"):
        expected_value_iteration(Model.from_transitions([0], [0], [0], [1]), 0.9)
