import numpy as np
import pytest
from support import models
from support.models import SEEDS, as_model, random_partition, random_problem

from minimax_nav.dp import (
    ActorCritic,
    Model,
    ModelError,
    QHat,
    WorstMember,
    aggregate,
    error_bound,
    value_iteration,
)

seeded = pytest.mark.parametrize("seed", SEEDS)


@seeded
def test_aggregated_q_hat_reaches_the_solution_of_the_clustered_problem(seed):
    """1998, Theorem 2."""
    problem, partition = random_problem(seed, every_action=True), random_partition(seed)
    model, merged = as_model(problem), models.clustered(problem, partition)
    exact, learner = models.solve(merged, 0.9), QHat(model, 0.9, partition=partition, seed=seed)
    learner.learn(200_000)
    assert learner.factors == pytest.approx(models.factors(merged, exact, 0.9))
    assert value_iteration(aggregate(model, partition), 0.9).values == pytest.approx(exact)


@seeded
def test_the_aggregated_actor_critic_reaches_the_clusters_gamma_factors(seed):
    """2003, Proposition 5.1."""
    problem, partition = random_problem(seed, every_action=True), random_partition(seed)
    merged, policy = models.clustered(problem, partition), [0, 1, 2, 0]
    learner = ActorCritic(as_model(problem), 0.9, partition=partition, policy=policy, seed=seed)
    learner.learn(200_000)
    own = models.solve(models.under(merged, policy), 0.9)
    assert learner.factors == pytest.approx(models.factors(merged, own, 0.9))
    assert learner.solve().values == pytest.approx(models.solve(merged, 0.9)[partition], abs=1e-5)


@seeded
def test_the_worst_member_scheme_has_one_limit_in_any_order_of_visits(seed):
    problem, partition = random_problem(seed), random_partition(seed)

    def operator(values):
        best = np.array(models.backup(problem, np.take(values, partition), 0.9))
        return [best[partition == cluster].max() for cluster in range(4)]

    exact = models.fixed_point(operator, 4)
    swept, visited = (WorstMember(as_model(problem), partition, 0.9) for _ in range(2))
    visited.visit(np.random.default_rng(seed).integers(12, size=20_000))
    assert visited.values == pytest.approx(exact)
    assert swept.solve().values == pytest.approx(exact[partition])


@seeded
@pytest.mark.parametrize("discount", [0.3, 0.9])
def test_the_worst_member_scheme_keeps_within_its_bound(seed, discount):
    problem = random_problem(seed)
    exact = models.solve(problem, discount)
    partition = exact.argsort().argsort() // 2  # alike states, so that the bound is tight
    spread = max(np.ptp(exact[partition == cluster]) for cluster in range(6))
    solution = WorstMember(as_model(problem), partition, discount).solve()
    assert solution.converged
    assert error_bound(exact, partition, discount) == pytest.approx(spread / (1 - discount))
    assert abs(solution.values - exact).max() <= spread / (1 - discount) + 1e-8


def test_a_cluster_has_only_the_actions_that_all_its_members_have():
    model = Model.from_transitions([0, 0, 1], [0, 1, 1], [0, 1, 1], [0, 1, 2])
    assert aggregate(model, [0, 0]).action.tolist() == [1]
    learned = QHat(model, 0.5, partition=[0, 0]).settle()
    assert (learned.policy.tolist(), learned.values) == ([1, 1], pytest.approx([4, 4]))


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        ([0, 0], "cluster 0 share no action"),
        ([1, 1], "cluster 0 of the partition has no state"),
        ([0], "partition has 1 entries"),
        ([0, -1], r"partition\[1\] is -1"),
    ],
)
def test_a_bad_partition_is_refused_by_name(partition, message):
    with pytest.raises(ModelError, match=message):
        aggregate(Model.from_transitions([0, 1], [0, 1], [0, 1], [0, 0]), partition)
