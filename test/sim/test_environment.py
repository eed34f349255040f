import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from support.pilots import strip

from minimax_nav.dp import QHat
from minimax_nav.errors import InputError
from minimax_nav.sim.environment import UavEnv
from minimax_nav.sim.scenario import shipped_names

NORTH_EAST, WEST = 1, 4


def episode(env, choose):
    state, steps = env.reset(seed=0)[0], []
    while not steps or not any(steps[-1][2:4]):
        steps.append(env.step(choose(state)))
        state = steps[-1][0]
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_scenario_passes_gymnasiums_checks(name):
    check_env(gymnasium.make("minimax_nav.sim.environment:Uav-v0", scenario=name).unwrapped)


def test_the_straight_line_pays_for_distance_and_radars_and_arrives():
    steps = episode(UavEnv(random_start=False), lambda state: NORTH_EAST)
    assert steps[0][1] == pytest.approx(-2 * 0.875**2)
    assert min(step[1] for step in steps) < -100
    assert steps[-1][2:4] == (True, False)
    assert steps[-1][4]["arrived"]


def test_a_raw_reading_costs_only_beyond_the_missions_threshold():
    radars = [{"x": 50, "y": 0, "radius": 15}]
    plain, dbm = (
        episode(UavEnv(strip(mission, radars=radars), random_start=False), lambda state: 0)
        for mission in ({}, {"sensor": {"threshold": -70}})
    )
    assert [step[1] for step in dbm] == [step[1] for step in plain]
    assert sum(step[1] < -100 for step in dbm) == 3


def test_straying_terminates_at_a_high_cost_and_dithering_is_truncated():
    env = UavEnv(random_start=False)
    _, reward, terminated, _, info = episode(env, lambda state: WEST)[-1]
    assert (reward < -1000, terminated, info["arrived"]) == (True, True, False)
    turns = iter([0, WEST] * 10_000)
    assert episode(env, lambda state: next(turns))[-1][2:4] == (False, True)


def test_q_hat_learns_a_way_round_the_radars():
    learner = QHat(UavEnv(), 0.9)
    learner.learn(120_000)
    policy = learner.policy
    steps = episode(UavEnv(random_start=False), lambda state: policy[state])
    assert steps[-1][4]["arrived"]
    assert min(step[1] for step in steps) > -2


def test_an_action_out_of_range_is_refused():
    env = UavEnv()
    env.reset(seed=0)
    with pytest.raises(InputError, match="action is -1"):
        env.step(-1)
