import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from support import models

from minimax_nav.dp import ActorCritic, ModelError, QHat, model_from_gymnasium, value_iteration
from minimax_nav.dp.gym import Numbering

TAXI = max(name for name in gymnasium.registry if name.startswith("Taxi-"))


def own_table(env):
    table = env.unwrapped.P
    end = len(table)
    problem = {
        state: {
            action: [(end if done else to, -reward, p) for p, to, reward, done in outcomes]
            for action, outcomes in actions.items()
        }
        for state, actions in table.items()
    }
    return problem | {end: {0: [(end, 0, 1)]}}


@pytest.mark.parametrize(
    ("name", "options", "reachable", "updates"),
    [("CliffWalking-v1", {"is_slippery": True}, 37, 60_000), (TAXI, {}, 400, 300_000)],
)
def test_q_hat_matches_the_environments_own_table(name, options, reachable, updates):
    env = gymnasium.make(name, **options)
    exact, learner = models.solve(own_table(env), 0.8), QHat(env, 0.8, exploration=0.7)
    learner.learn(updates)
    seen = learner.visits.any(axis=1)
    assert seen.sum() == reachable
    assert learner.values[seen] == pytest.approx(exact[:-1][seen], abs=1e-6)
    assert value_iteration(model_from_gymnasium(env), 0.8).values == pytest.approx(exact, abs=1e-8)


def test_the_actor_critic_solves_cliff_walking_from_its_table():
    solution = ActorCritic(model_from_gymnasium(gymnasium.make("CliffWalking-v1")), 0.9).solve()
    assert solution.converged
    assert solution.values[36] == pytest.approx((1 - 0.9**13) / (1 - 0.9))


def test_a_time_limit_is_not_taken_for_termination():
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=2)
    learner = ActorCritic(env, 0.5, policy=[3] * 48, exploration=0)
    learner.learn(episodes=30)
    assert (learner.updates, learner.values[36]) == (60, pytest.approx(2))


def test_an_environment_with_a_compound_space_is_learned_repeatably():
    first, second = (QHat(gymnasium.make("Blackjack-v1"), 0.9, seed=3) for _ in range(2))
    for learner in (first, second):
        learner.learn(episodes=200)
    assert first.visits.any(axis=1).sum() > 50
    assert np.array_equal(first.factors, second.factors)


def test_every_member_of_a_discrete_space_has_its_own_number():
    parts = spaces.MultiDiscrete([2, 3], start=[5, -1]), spaces.MultiBinary(2)
    space = spaces.Dict(a=spaces.Discrete(3, start=-1), b=spaces.Tuple(parts))
    numbering = Numbering(space)
    members = [numbering.member(number) for number in range(numbering.size)]
    assert all(member in space for member in members)
    assert [numbering.number(member) for member in members] == list(range(72))


def test_a_continuous_space_and_a_missing_table_are_refused():
    env = gymnasium.make("CartPole-v1")
    with pytest.raises(ModelError, match="is not discrete"):
        QHat(env, 0.9)
    with pytest.raises(ModelError, match="no transition table"):
        model_from_gymnasium(env)
