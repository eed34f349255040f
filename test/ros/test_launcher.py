import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from support.fields import write_ramp
from support.memories import zones_of
from support.pilots import strip
from support.recordings import PLANE, flown
from support.ros import DEADLINE, ROOT

from minimax_nav import InputError, Navigator
from minimax_nav.guidance.memory_file import load
from minimax_nav.ros import launcher
from minimax_nav.settings import MAX_SEED
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario


@pytest.mark.parametrize(("name", "seed"), [("paper", 5), ("field", MAX_SEED), ("emitters", 1)])
def test_the_nodes_in_lockstep_fly_the_same_track_as_one_process(name, seed, tmp_path):
    scenario, seen = Scenario.load(name), []
    navigator = Navigator(scenario.mission)
    expected = fly(navigator, scenario, flights=3, seed=seed)
    run = launcher.fly(scenario, 3, seed, memory=tmp_path / "été.mem", on_flight=seen.append)
    assert tuple(seen) == run.flights
    for ours, theirs in zip(run.flights, expected.flights, strict=True):
        assert np.array_equal(ours.track, theirs.track)
        assert ours.commands == theirs.commands
        assert ours.arrived
    saved = load(tmp_path / "été.mem")
    assert zones_of(saved) == zones_of(navigator.memory())


def test_the_nodes_fly_over_a_field_with_a_faulty_sensor_as_one_process_does(tmp_path):
    sensor = {"noise": 2, "misses": 0.2, "false_alarms": 0.1, "delay": 1.3}
    mission = {"sensor": {"threshold": 40, "danger": "below", "delay": 1.3}}
    scenario = strip(mission, field=write_ramp(tmp_path), sensor=sensor, time_limit=20)
    expected = fly(Navigator(scenario.mission), scenario, flights=2, seed=3)
    for ours, theirs in zip(launcher.fly(scenario, 2, 3).flights, expected.flights, strict=True):
        assert np.array_equal(ours.penalties, theirs.penalties)
        assert (ours.commands, ours.exposure) == (theirs.commands, theirs.exposure)
        assert ours.detected


def test_a_plane_circles_after_arrival_through_the_nodes_as_in_one_process():
    expected, _ = flown(2, **PLANE)
    through_ros = launcher.fly(expected.scenario, 2, expected.seed)
    for ours, theirs in zip(through_ros.flights, expected.flights, strict=True):
        assert np.array_equal(ours.track, theirs.track)
        assert (ours.commands, ours.summary()) == (theirs.commands, theirs.summary())
        assert ours.times[-1] - ours.times[0] > ours.time + 2 * 360 / 40


@pytest.mark.parametrize("endurance", [None, 25], ids=["to the goal", "turning home"])
def test_the_nodes_fly_waypoints_through_the_goals_disc_as_one_process_does(endurance):
    waypoints = [{"x": x, "y": y} for x, y in [(100, 0), (200, 0), (200, 80)]]
    area = {"x": [-100, 300], "y": [-150, 150]}
    scenario = strip({"area": area, "waypoints": waypoints, "endurance": endurance})
    expected = fly(Navigator(scenario.mission), scenario, flights=2, seed=3)
    for ours, theirs in zip(launcher.fly(scenario, 2, 3).flights, expected.flights, strict=True):
        assert np.array_equal(ours.track, theirs.track)
        assert (ours.commands, ours.summary()) == (theirs.commands, theirs.summary())
        if endurance:
            assert (ours.arrived, ours.commands[-1].hold) == (False, "home")
        else:
            assert ours.arrived and ours.track[:, 1].max() > 60


def test_a_memory_that_cannot_be_saved_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be saved"):
        launcher.fly(Scenario.load(), 1, 0, memory=tmp_path / "file/site.mem")


def test_the_nodes_do_not_outlive_a_killed_launcher():
    words = [sys.executable, "-m", "minimax_nav", "fly", "--ros", "--flights", "100000"]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE) as command:
        assert b"paper" in command.stdout.readline()
        nodes = psutil.Process(command.pid).children()
        command.kill()
    assert len(nodes) == 2
    end = time.monotonic() + DEADLINE
    for node in nodes:
        with suppress(psutil.NoSuchProcess):
            while node.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < end, "a node is still running"
                time.sleep(0.05)
