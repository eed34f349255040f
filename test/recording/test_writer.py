from collections import Counter

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from support.recordings import PLANE, flown, messages, samples, usual_run, write_bag

from minimax_nav.guidance.memory_file import encode
from minimax_nav.recording.bag_log import read_bag
from minimax_nav.recording.replay import replay
from minimax_nav.recording.writer import write_mcap


def replayed(tmp_path, run):
    write_mcap(tmp_path / "run.mcap", run)
    return replay(read_bag(tmp_path / "run.mcap"))


def test_the_file_describes_its_own_messages_and_has_the_nodes_topics(tmp_path):
    run = usual_run()
    write_mcap(tmp_path / "run.mcap", run)
    assert [path.name for path in tmp_path.iterdir()] == ["run.mcap"]
    with AnyReader([tmp_path / "run.mcap"]) as reader:
        read = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    count = samples(run)
    flying = sum(command.speed > 0 for flight in run.flights for command in flight.commands)
    assert Counter(topic for topic, _ in read) == {
        **dict.fromkeys(["/pose", "/penalty", "/command", "/cmd_vel"], count),
        "/heading": flying,
        "/goal": 3,
        "/goal_pose": 3,
        "/mission": 1,
    }
    positions = [message.pose.position for topic, message in read if topic == "/pose"]
    measured = np.concatenate([flight.measured for flight in run.flights])
    assert [[point.x, point.y] for point in positions] == measured.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"sample_time": 0.1, "world": {"vehicle": {"preset": "multirotor"}}},
        {"known_zones": [{"x": 60, "y": 50, "radius": 15}], "grid": [50, 40]},
        {"world": {"time_limit": 9}},
        {"learner": "paper"},
        PLANE,
    ],
    ids=["usual", "fast samples", "known zone", "never arrives", "paper", "plane"],
)
def test_a_recorded_run_replays_to_the_same_commands_and_memory(tmp_path, changes):
    run, navigator = flown(**changes)
    result = replayed(tmp_path, run)
    assert [flight.commands for flight in result.flights] == [f.commands for f in run.flights]
    assert (result.comparison.compared, result.comparison.differences) == (samples(run), ())
    assert encode(result.memory()) == encode(navigator.memory())


def test_a_run_that_began_from_a_memory_replays_with_that_memory_and_its_age(tmp_path):
    epoch = 1.79e9
    memory = flown(epoch=epoch, forget_after=500)[1].memory()
    fresh, stale = (
        flown(2, memory=memory, epoch=epoch + wait, forget_after=500)[0] for wait in (200, 2000)
    )
    assert fresh.flights[0].exposure < stale.flights[0].exposure
    for run in (fresh, stale):
        comparison = replayed(tmp_path, run).comparison
        assert (comparison.compared, comparison.differences) == (samples(run), ())


def test_a_planes_circles_are_on_the_heading_topic_and_replay_from_that_alone(tmp_path):
    run, _ = flown(**PLANE)
    assert len(messages(run, "heading")) == samples(run)
    write_bag(tmp_path / "bag", messages(run, "mission goal pose penalty heading"))
    comparison = replay(read_bag(tmp_path / "bag")).comparison
    assert (comparison.compared, comparison.differences) == (samples(run), ())


def test_a_replay_scores_the_run_out_as_the_simulator_does(tmp_path):
    run, _ = flown(1, **PLANE | {"world": PLANE["world"] | {"position_noise": 0}})
    (ours,), (true,) = replayed(tmp_path, run).flights, run.flights
    assert (ours.clearance, ours.length) == pytest.approx((true.clearance, true.length), abs=4)
