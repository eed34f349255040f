"""Named problems with a plain Python step, against closed forms."""

import itertools
import math
import pickle
from enum import Enum

import pytest

from minimax_nav.dp import (
    ActorCritic,
    Model,
    ModelError,
    PythonSimulator,
    QHat,
    QLearning,
    Simulator,
    WorstMember,
    aggregate,
    error_bound,
    evaluate_policy,
    expected_value_iteration,
    gamma_factors,
    minimax_operator,
    model_from_step,
    policy_iteration,
    reach_goal,
    value_iteration,
)

STATES, ACTIONS = ["new", "worn"], ["run", "replace"]
# At a discount of a half: new = 1 + worn / 2, and worn = 6 + new / 2.
VALUES = {"new": 16 / 3, "worn": 26 / 3}
POLICY = {"new": "run", "worn": "replace"}
FACTORS = {"new": {"run": 16 / 3, "replace": 26 / 3}, "worn": {"run": 73 / 3, "replace": 26 / 3}}


def wear(state, action):
    if action == "replace":
        return [("new", 6, 1)]
    if state == "new":
        return [("new", 1, 0.5), ("worn", 1, 0.5)]
    return [("worn", 0, 0.9), ("worn", 20, 0.1)]


def draw(state, action, rng):
    first, *others = wear(state, action)
    return (first if rng.random() < first[2] else others[0])[:2]


MACHINE = model_from_step(wear, ["new"], ACTIONS)
SIMULATOR = PythonSimulator(draw, STATES, ACTIONS)


def assert_optimal(solution):
    assert solution.converged
    assert solution.policy == POLICY
    assert solution.values == pytest.approx(VALUES, abs=1e-5)


def test_every_worst_case_solver_answers_by_name():
    assert_optimal(value_iteration(MACHINE, 0.5))
    assert_optimal(value_iteration(pickle.loads(pickle.dumps(MACHINE)), 0.5, initial=len))
    assert_optimal(policy_iteration(MACHINE, 0.5, policy={"new": "replace", "worn": "run"}))
    assert_optimal(WorstMember(MACHINE, str.upper, 0.5).solve())


def test_values_and_policies_are_taken_by_name():
    running = evaluate_policy(MACHINE, lambda state: "run", 0.5)
    assert running.values == pytest.approx({"new": 21, "worn": 40})
    assert minimax_operator(MACHINE, VALUES, 0.5) == pytest.approx(VALUES)
    assert minimax_operator(MACHINE, {"worn": 4, "new": 2}, 0.5, POLICY) == {"new": 3, "worn": 7}
    assert gamma_factors(MACHINE, VALUES, 0.5)["worn"] == pytest.approx(FACTORS["worn"])


def test_the_expected_cost_runs_the_risk_that_the_worst_case_refuses():
    learner = QLearning(SIMULATOR, 0.5)
    learner.learn(5000)
    solution = expected_value_iteration(MACHINE, 0.5)
    assert solution.policy == learner.policy == {"new": "run", "worn": "run"}
    assert solution.values == pytest.approx({"new": 8 / 3, "worn": 4})


@pytest.mark.parametrize("source", [MACHINE, SIMULATOR], ids=["listed", "drawn"])
def test_the_learners_answer_by_name(source):
    learner = QHat(source, 0.5, exploration=0.5)
    assert_optimal(learner.settle())
    assert learner.factors == {state: pytest.approx(row) for state, row in FACTORS.items()}
    assert sum(sum(row.values()) for row in learner.visits.values()) == learner.updates
    assert_optimal(ActorCritic(source, 0.5, policy=lambda state: "replace").solve())


def test_single_transitions_are_given_by_name():
    learner = QHat((["here", "home"], lambda state: ["go", "wait"] * (state == "here")), 0.5)
    for _ in range(50):
        learner.update("here", "go", -4, "home")
        learner.update("here", "wait", -1, "here")
    assert learner.values == {"here": -4, "home": 0}
    assert learner.factors == {"here": {"go": -4, "wait": -3}, "home": {}}
    learner.exploration = 0
    assert (learner.act("here"), learner.act("home")) == ("go", None)


def test_clusters_have_names():
    together = dict.fromkeys(STATES, "any")
    for solution in (
        QHat(MACHINE, 0.5, partition=together).settle(),
        WorstMember(MACHINE, together, 0.5).solve(),
    ):
        assert solution.values == pytest.approx({"new": 12, "worn": 12})
    assert value_iteration(aggregate(MACHINE, together), 0.5).policy == {"any": "replace"}
    assert error_bound(VALUES, together, 0.5) == pytest.approx(20 / 3)


class Move(Enum):
    WALK = 1
    LEAP = 2


def stairs(state, move):
    """A leap costs less than two steps, but may gain only one."""
    for gain in range(1, move.value + 1):
        yield ("stair", max(state[1] - gain, 0)), 1 if move is Move.WALK else 1.5


def moves(state):
    return Move if state[1] else ()


def test_states_are_found_from_the_start_and_the_problem_ends_where_there_is_no_action():
    model = model_from_step(stairs, [("stair", 4)], moves)
    policy = {("stair", k): Move.WALK if k else None for k in range(5)}
    discounted, total = value_iteration(model, 0.5), reach_goal(model, [("stair", 0)])
    assert discounted.policy == total.policy == policy
    assert discounted.values == pytest.approx({("stair", k): 2 - 2 ** (1 - k) for k in range(5)})
    assert total.values == {("stair", k): k for k in range(5)}
    assert evaluate_policy(model, policy, 0.5).values == pytest.approx(discounted.values)
    assert reach_goal(model, [("stair", 2)]).values["stair", 1] == math.inf


@pytest.mark.parametrize("flagged", [False, True], ids=["no action", "terminated"])
def test_episodes_from_a_start_reach_a_far_end_and_pay_nothing_after_it(flagged):
    def step(state, action, rng):
        return (state + 1, -1, state == 11) if flagged else (state + 1, -1)

    actions = ["on"] if flagged else lambda state: ["on"] * (state < 12)
    learner = QHat(PythonSimulator(step, range(13), actions, starts=[0]), 0.5)
    learner.learn(episodes=13)
    assert learner.updates == 12 * 13
    assert [learner.values[k] for k in range(12)] == [2 ** (k - 11) - 2 for k in range(12)]


def test_odd_names_and_repeated_ones_are_names_like_any_other():
    model = model_from_step(
        lambda s, a: [(frozenset(), a is not None, 1)], [None, None], [0, None, 0]
    )
    assert value_iteration(model, 0.5).values == {None: 0, frozenset(): 0}
    by_enum = model_from_step(stairs, [("stair", 1)], Move)
    assert set(value_iteration(by_enum, 0.5).policy.values()) == {Move.WALK}


def test_an_outcome_of_probability_zero_leads_nowhere():
    model = model_from_step(lambda n, _: [(n, 1, 1), (n + 1, 9, 0)], [0], ["stay"])
    assert value_iteration(model, 0.5).values == pytest.approx({0: 2})


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        (None, "the step gave None"),
        ({("new", 1): 1}, "allowed: a list of outcomes"),
        (("new", 1), "an outcome is 'new'.*PythonSimulator"),
        ([], "no possible outcome"),
        ([("new", 1)], "all or none must have a probability"),
        ([(["new"], 1, 1)], r"the state \['new'\] is not hashable"),
        ([("new", math.nan, 1)], "the cost is nan"),
        ([("new", "1", 1)], "the cost is '1'"),
        ([("new", 1, -1)], "the probability is -1"),
        ([("new", 1, True)], "the probability is True"),
        ([("new", 1, 0.5)], "sum to 0.5"),
        (map(math.log, [0]), "ValueError"),
    ],
)
def test_a_bad_list_of_outcomes_is_named_with_its_state_and_action(outcomes, message):
    def step(state, action):
        return outcomes if (state, action) == ("worn", "replace") else wear(state, action)

    with pytest.raises(ModelError, match=f"action 'replace' in state 'worn'.*{message}"):
        model_from_step(step, ["new"], ACTIONS)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (lambda: ("nwe", 1), "the successor is 'nwe', which is not among the states"),
        (lambda: ("new", math.inf), "the cost is inf"),
        (lambda: ("new", 1, 0.5), "the step gave"),
        (lambda: [("new", 1), ("worn", 1)], "the step gave.*model_from_step"),
        (lambda: {}["spare"], "KeyError: 'spare'"),
    ],
)
def test_a_bad_draw_is_named_with_its_state_and_action(outcome, message):
    def step(state, action, rng):
        return outcome() if (state, action) == ("worn", "replace") else draw(state, action, rng)

    with pytest.raises(ModelError, match=f"action 'replace' in state 'worn': {message}"):
        QHat(PythonSimulator(step, STATES, ACTIONS), 0.5).learn(1000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model_from_step(wear, "new", ACTIONS), "states is 'new'; allowed: a list"),
        (lambda: model_from_step(wear, [], ACTIONS), "the number of states is 0"),
        (lambda: model_from_step(wear, STATES, []), "the number of actions is 0"),
        (lambda: model_from_step(wear, STATES, [[]]), r"the action \[\] is not hashable"),
        (lambda: model_from_step(wear, STATES, {}.get), "actions of state 'new': actions is None"),
        (lambda: evaluate_policy(MACHINE, {"new": "run"}, 0.5), "nothing for state 'worn'"),
        (lambda: evaluate_policy(MACHINE, [0, 0], 0.5), "allowed: a dict by state"),
        (lambda: evaluate_policy(MACHINE, str.upper, 0.5), "'NEW', which state 'new' lacks"),
        (lambda: value_iteration(MACHINE, 0.5, initial=str), "state 'new': the value is 'new'"),
        (lambda: reach_goal(MACHINE, ["old"]), "one of goals is 'old'"),
        (lambda: QHat(MACHINE, 0.5).act(0), "state is 0, which is not among"),
        (lambda: QHat(MACHINE, 0.5).update("new", "run", 1, "old"), "'run' in state 'new'.*'old'"),
        (lambda: PythonSimulator(draw, STATES, lambda state: []), "no state .* has an action"),
        (lambda: Simulator(STATES, ACTIONS, None, draw), "PythonSimulator"),
        (lambda: Model.from_transitions(["new"], [0], [0], [0]), "model_from_step takes names"),
    ],
)
def test_a_bad_argument_is_refused_by_name(call, message):
    with pytest.raises(ModelError, match=message):
        call()


def test_an_action_of_another_state_is_refused_by_name():
    model = model_from_step(wear, STATES, {"new": ["run"], "worn": ["replace"]}.get)
    for call in (
        lambda: evaluate_policy(model, lambda state: "run", 0.5),
        lambda: ActorCritic(model, 0.5, policy=lambda state: "run"),
        lambda: QHat(model, 0.5).update("worn", "run", 1, "new"),
    ):
        with pytest.raises(ModelError, match="action 'run', which state 'worn' lacks"):
            call()
    with pytest.raises(ModelError, match="cluster 'any' share no action"):
        aggregate(model, lambda state: "any")


@pytest.mark.parametrize("build", [model_from_step, PythonSimulator])
@pytest.mark.parametrize(
    ("states", "actions"), [(range(10**30), [0]), ([0], range(10**9)), (range(1001), range(1000))]
)
def test_lists_over_the_limit_are_refused_before_the_first_step(build, states, actions):
    with pytest.raises(ModelError, match="limit of 1,000,000"):
        build(pytest.fail, states, actions)


@pytest.mark.parametrize(
    ("step", "states", "actions"),
    [
        (lambda n, _: [(n + 1, 1)], [0], ["on"]),
        (lambda n, _: itertools.repeat((0, 1, 0)), [0], ["on"]),
        (pytest.fail, itertools.count(), ["on"]),
        (pytest.fail, [0], lambda n: itertools.count()),
    ],
)
def test_an_endless_problem_stops_at_the_limit(step, states, actions):
    with pytest.raises(ModelError, match="limit of 50"):
        model_from_step(step, states, actions, limit=50)


def test_a_problem_of_just_the_limit_is_taken():
    assert model_from_step(wear, ["new"], ACTIONS, limit=6).states == 2
    with pytest.raises(ModelError, match="limit of 5 outcomes"):
        model_from_step(wear, ["new"], ACTIONS, limit=5)
