import math
from dataclasses import replace

import numpy as np
import pytest

from minimax_nav import Mission, MissionError, Navigator
from minimax_nav.errors import GoalError
from minimax_nav.guidance import recipe
from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.zones.keepout import KeepOut


def mission(**changes):
    square = {"area": {"x": [0, 1], "y": [0, 1]}, "goal": {"x": 1, "y": 1, "radius": 0.125}}
    return Mission.from_dict(square | {"speed": 0.05, "learner": "paper"} | changes)


def fly(navigator, start=(0.11, 0.12), radar=lambda x, y: 0, interval=None, steps=600):
    """The track and the commands of a vehicle that does just as it is told."""
    navigator.start_flight()
    interval = interval or navigator.mission.sample_time
    track, commands = [np.array(start)], []
    while len(commands) < steps and (not commands or commands[-1].status != "arrived"):
        time = (len(commands) + 1) * interval
        commands.append(navigator.step(time, *track[-1], float(radar(*track[-1]))))
        track.append(track[-1] + interval * np.array(commands[-1].velocity))
    return np.array(track), commands


def block(navigator, blocked):
    navigator.set_keep_out(replace(KeepOut.empty(navigator.mission.exemplars), blocked=blocked))


def tables(navigator):
    return navigator.memory().vehicle


def test_it_arrives_by_compass_headings_from_the_straight_line_policy():
    navigator = Navigator(mission())
    policy = navigator.policy()
    assert (policy[0, 0], policy[0, 19], policy[19, 0], policy[19, 19]) == (1, 0, 2, -1)
    _, commands = fly(navigator)
    eighths = [command.heading / (math.pi / 4) for command in commands]
    assert commands[-1].status == "arrived"
    assert eighths == pytest.approx(np.rint(eighths))
    assert len(set(eighths)) > 4


def test_one_transition_sets_one_factor_to_the_printed_cost():
    navigator = Navigator(mission())
    _, commands = fly(navigator, (0.51, 0.26), radar=lambda x, y: 1, steps=2)
    factors = tables(navigator)["paper_factors"].reshape(20, 20, 8)
    action = round(commands[0].heading / (math.pi / 4)) % 8
    assert np.argwhere(factors).tolist() == [[10, 5, action]]
    assert factors.max() == pytest.approx(0.475**2 + 0.725**2 + recipe.HIGH_COST)


def test_poses_faster_than_the_sample_time_make_the_same_transitions():
    slow, fast = Navigator(mission()), Navigator(mission())
    start = 0.31, 0.32  # far from an edge, where the safety filter would slow them differently
    fly(slow, start, steps=11)
    fly(fast, start, interval=0.1, steps=101)
    assert tables(fast)["paper_factors"] == pytest.approx(tables(slow)["paper_factors"])


def test_a_pilots_flying_teaches_it_nothing():
    navigator = Navigator(mission())
    navigator.engaged = False
    for time in range(10):
        assert navigator.step(time, 0.1 + 0.05 * time, 0.5, 1.0).hold == Hold.NOT_ENGAGED
    assert not tables(navigator)["paper_factors"].any()


def test_the_policy_improves_after_its_share_of_flights_and_is_kept_in_memory(monkeypatch):
    monkeypatch.setattr(recipe, "TRAJECTORIES", 3)
    navigator = Navigator(mission())
    first = navigator.policy()
    for _ in range(3):
        fly(navigator)
    assert np.array_equal(navigator.policy(), first)
    fly(navigator, steps=10)
    assert not np.array_equal(navigator.policy(), first)

    memory = decode(encode(navigator.memory()), "memory")
    restored = Navigator(mission(), memory)
    assert tables(restored)["paper_progress"].tolist() == [1, 1, 0]
    assert np.array_equal(restored.policy(), navigator.policy())
    assert np.array_equal(restored.cost_to_go(), navigator.cost_to_go())
    assert restored.cost_to_go().any()


def test_tables_of_another_task_or_with_a_bad_policy_are_not_used():
    navigator = Navigator(mission())
    fly(navigator)
    memory = navigator.memory()
    spoiled = replace(memory, vehicle=memory.vehicle | {"paper_policy": np.full(400, 9.0)})
    for task, saved in ((mission(speed=0.04), memory), (mission(), spoiled)):
        assert not Navigator(task, saved).cost_to_go().any()
    navigator.set_goal(0.2, 0.9)
    assert not navigator.cost_to_go().any()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sample_time", [0.3, 1, 3.3])
def test_no_step_enters_a_blocked_cell_or_leaves_the_area(seed, sample_time):
    blocked = np.random.default_rng(seed).random((20, 20)) < 0.15
    blocked[range(4, 16), range(15, 3, -1)] = True  # cells that touch only at corners
    blocked[:4, :4] = blocked[16:, 16:] = False
    navigator = Navigator(mission(sample_time=sample_time))
    block(navigator, blocked)
    track, commands = fly(navigator, steps=2000)
    swept = np.linspace(track[:-1], track[1:], 200).reshape(-1, 2)
    assert commands[-1].status == "arrived"
    assert 0 <= swept.min() <= swept.max() <= 1
    assert not blocked[navigator.mission.exemplars.cells(*swept.T)].any()


def test_a_wall_from_edge_to_edge_is_no_route():
    navigator = Navigator(mission())
    block(navigator, np.eye(20, dtype=bool)[::-1])
    assert navigator.step(0, 0.1, 0.1, 0).hold == Hold.NO_ROUTE
    with pytest.raises(GoalError, match="walled in"):
        navigator.plan(0.1, 0.1)


@pytest.mark.parametrize("start", [(0.27, 0.27), (-0.2, 0.3), (0.3, -0.1), (1.1, -0.1)])
def test_it_comes_back_from_a_known_zone_or_from_outside(start):
    navigator, blocked = Navigator(mission()), np.zeros((20, 20), bool)
    blocked[:8, 4:8] = True
    block(navigator, blocked)
    track, commands = fly(navigator, start)
    inside = [navigator.keep_out.covers(x, y) and x >= 0 for x, y in track]
    assert commands[-1].status == "arrived"
    assert not any(inside[3:])
    assert navigator.plan(*start).route[-1] == pytest.approx([1, 1], abs=0.125)


def test_a_goal_smaller_than_a_cell_is_reached():
    _, commands = fly(Navigator(mission(goal={"x": 0.71, "y": 0.64, "radius": 0.004})))
    assert commands[-1].status == "arrived"


def test_a_vehicle_that_ignores_its_commands_is_reported():
    navigator = Navigator(mission())
    holds = {navigator.step(time, 0.3 + 1e-9 * time, 0.3, 0).hold for time in range(40)}
    assert Hold.NO_PROGRESS in holds


def test_a_grid_too_large_to_evaluate_is_refused():
    with pytest.raises(MissionError, match="40,000 cells"):
        Navigator(mission(grid=[300, 300]))


def test_a_plan_is_the_corners_of_the_policys_track_and_promises_no_time():
    plan = Navigator(mission()).plan(0.11, 0.11)
    assert plan.route.ravel() == pytest.approx([0.11] * 2 + [0.11 + 1.15 / 2**0.5] * 2)
    assert (plan.length, plan.bound) == (pytest.approx(1.15), math.inf)
