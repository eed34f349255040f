import numpy as np
import pytest
from support import models
from support.models import SEEDS, as_model, random_problem

from minimax_nav.dp import ActorCritic, Model, ModelError, QHat, QLearning, Simulator

seeded = pytest.mark.parametrize("seed", SEEDS)


@seeded
def test_q_hat_reaches_the_optimal_factors_despite_negative_costs(seed):
    problem = random_problem(seed, low=-50)
    learner, exact = QHat(as_model(problem), 0.9, seed=seed), models.solve(problem, 0.9)
    solution = learner.settle()
    assert solution.converged
    assert solution.values == pytest.approx(exact, abs=1e-6)
    assert learner.factors == pytest.approx(models.factors(problem, exact, 0.9), abs=1e-6)


@seeded
def test_single_transitions_never_lift_a_factor_above_the_truth(seed):
    problem, rng = random_problem(seed, 4, every_action=True), np.random.default_rng(seed)
    exact = models.factors(problem, models.solve(problem, 0.5), 0.5)
    learner = QHat((4, 3), 0.5, exploration=1, seed=seed)
    for count, state in enumerate(rng.integers(4, size=1500)):
        action = learner.act(state)
        outcomes = problem[state][action]
        ahead, cost, _ = outcomes[rng.integers(len(outcomes))]
        learner.update(state, action, cost, ahead)
        assert count < 300 or (learner.factors <= exact + 1e-9).all()
    assert learner.factors == pytest.approx(exact, abs=1e-3)


def test_a_late_negative_cost_lowers_what_was_learned_before_it():
    learner = QHat((2, 1), 0.5)
    for transition in [(0, 0, 1, 1)] * 5 + [(1, 0, -10, 1), (0, 0, 1, 1)] * 5:
        learner.update(*transition)
    assert learner.values == pytest.approx([-9, -20])


def test_nothing_is_paid_after_termination():
    learner = QHat((1, 1), 0.9)
    for _ in range(3):
        learner.update(0, 0, -2, 0, terminated=True)
    assert learner.values.tolist() == [-2]


@seeded
def test_the_critic_alone_evaluates_its_policy(seed):
    problem = random_problem(seed)
    policy = [max(actions) for actions in problem.values()]
    learner = ActorCritic(as_model(problem), 0.9, policy=policy, exploration=0, seed=seed)
    exact = models.solve(models.under(problem, policy), 0.9)
    assert learner.settle().values == pytest.approx(exact, abs=1e-6)
    assert learner.visits[range(12), policy].sum() == learner.updates


@seeded
def test_rare_actor_updates_find_the_gamma_factors(seed):
    problem = random_problem(seed, every_action=True)
    learner = ActorCritic(as_model(problem), 0.9, policy=[1] * 12, exploration=0.15, seed=seed)
    learner.learn(200_000)
    own = models.solve(models.under(problem, [1] * 12), 0.9)
    assert learner.factors == pytest.approx(models.factors(problem, own, 0.9), abs=1e-6)
    assert learner.visits.sum(axis=0) / 200_000 == pytest.approx([0.05, 0.9, 0.05], abs=0.005)


@seeded
def test_the_actor_critic_ends_on_an_optimal_policy(seed):
    problem = random_problem(seed)
    solution = ActorCritic(as_model(problem), 0.9, seed=seed).solve()
    exact = models.solve(problem, 0.9)
    assert solution.converged
    assert solution.values == pytest.approx(exact, abs=1e-5)
    assert models.solve(models.under(problem, solution.policy), 0.9) == pytest.approx(exact)


def test_the_actor_keeps_a_policy_within_epsilon_and_else_restarts_the_factors():
    learner = ActorCritic((1, 2), 0.5)
    learner.update(0, 0, 3, 0, terminated=True)
    learner.update(0, 1, 2, 0, terminated=True)
    assert not learner.improve(epsilon=2)
    assert learner.improve(epsilon=1.9)
    assert (learner.policy.tolist(), learner.factors.tolist()) == ([1], [[0, 0]])


@seeded
def test_q_learning_reaches_the_expected_costs(seed):
    problem = random_problem(seed, states=6)
    learner = QLearning(as_model(problem), 0.7, exploration=0.5, seed=seed)
    learner.learn(1_000_000)
    assert learner.values == pytest.approx(models.solve(problem, 0.7, models.mean), abs=0.15)


def test_a_model_is_simulated_with_its_own_probabilities():
    chances = [0.02, 0.7, 0.03, 0.05, 0.2]
    state, successor = np.divmod(range(25), 5)
    model = Model.from_transitions(state, 0 * state, successor, 0 * state, chances * 5)
    learner = QHat(Simulator.from_model(model, horizon=None), 0.5)
    learner.learn(400_000)
    assert learner.visits.ravel() / 400_000 == pytest.approx(chances, abs=0.003)


def test_learners_that_run_out_of_updates_say_so():
    model = as_model(random_problem(0))
    assert not QHat(model, 0.99).settle(max_updates=100).converged
    assert not ActorCritic(model, 0.99).solve(max_updates=100).converged


def test_the_same_seed_learns_the_same_however_the_run_is_divided():
    model = as_model(random_problem(0))
    whole, parts, other = (QHat(model, 0.9, seed=seed) for seed in (1, 1, 2))
    for learner, counts in ((whole, [100]), (parts, [33, 67]), (other, [100])):
        for count in counts:
            learner.learn(count)
    assert np.array_equal(whole.factors, parts.factors)
    assert not np.array_equal(whole.factors, other.factors)


@pytest.fixture(scope="module")
def corridor():
    """Action 1 moves one or two cells towards cell 4. `data` holds its cost, and a fault."""

    def reset(data, rng):
        return 0

    def step(state, action, data, rng):
        ahead = min(state + action * (1 + (rng.random() < 0.5)), 4) + int(data[1])
        return ahead, data[0], ahead == 4, False

    return Simulator(5, 2, reset, step, [1, 0], horizon=20)


def test_a_users_own_functions_are_compiled_into_a_simulator(corridor):
    learner = QHat(corridor, 0.5)
    learner.learn(episodes=500)
    assert learner.episodes == 500
    assert learner.values[:4] == pytest.approx([1.875, 1.75, 1.5, 1])


@pytest.mark.parametrize(
    ("data", "message"),
    [([1, 9], "a state that the source gave is"), ([np.nan, 0], "a cost that the source gave is")],
)
def test_a_faulty_simulator_is_named_and_teaches_nothing(corridor, data, message):
    learner = QHat(Simulator(5, 2, corridor.reset, corridor.step, data), 0.5)
    with pytest.raises(ModelError, match=message):
        learner.learn(10)
    assert not learner.factors.any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: QHat((2, 2), 0.9).update(2, 0, 1, 0), "state is 2"),
        (lambda: QHat((2, 2), 0.9).update(0, -1, 1, 0), "action is -1"),
        (lambda: QHat((2, 2), 0.9).update(0, 0, np.nan, 0), "cost is nan"),
        (lambda: QHat((2, 2), 0.9).update(0, 0, 1, -1), "successor is -1"),
        (lambda: QHat((2, 2), 0.9).learn(5), "no source"),
        (lambda: QHat((2, 2), 0.9, exploration=2), "exploration is 2"),
        (lambda: QHat((2, 2), 1), "discount is 1"),
        (lambda: QHat((10**9, 8), 0.9), "over the limit"),
        (lambda: QHat("Taxi", 0.9), "the source is a str"),
        (lambda: ActorCritic((2, 2), 0.9, policy=[0, 2]), r"policy\[1\] is 2"),
        (lambda: Simulator(1, 1, lambda: 0, lambda: 0), "cannot compile the simulator's reset"),
    ],
)
def test_a_bad_argument_is_refused_by_name(call, message):
    with pytest.raises(ModelError, match=message):
        call()
