import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support.recordings import (
    flown,
    messages,
    mission,
    offset_of_pose,
    samples,
    usual_run,
    write_bag,
)

from minimax_nav.guidance.memory_file import encode
from minimax_nav.recording.bag_log import read_bag
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.replay import replay
from minimax_nav.recording.topics import TYPES
from minimax_nav.recording.writer import header, new, pose


@pytest.fixture
def replayed(tmp_path):
    def run(entries, *arguments, **options):
        folder = tmp_path / f"bag{len(list(tmp_path.iterdir()))}"
        return replay(read_bag(write_bag(folder, entries), *arguments, **options))

    return run


def is_usual(result):
    commands = [flight.commands for flight in result.flights]
    return commands == [flight.commands for flight in usual_run().flights]


def as_odometry(entries, topic="/odometry"):
    still = new("geometry_msgs/msg/Vector3", 0.0, 0.0, 0.0)
    twist = new("geometry_msgs/msg/Twist", still, still)
    twist = new("geometry_msgs/msg/TwistWithCovariance", twist, np.zeros(36))
    for name, time, message in entries:
        if name == "/pose":
            place = new("geometry_msgs/msg/PoseWithCovariance", message.pose, np.zeros(36))
            name, message = topic, new(TYPES["odometry"], message.header, "base", place, twist)
        yield name, time, message


def zones_message(memory, sender):
    label = new("std_msgs/msg/MultiArrayDimension", sender, 0, 0)
    layout = new("std_msgs/msg/MultiArrayLayout", [label], 0)
    return new(TYPES["sensed_zones"], layout, np.frombuffer(encode(memory), np.uint8))


def test_a_namespace_is_found(replayed):
    assert is_usual(replayed(messages(namespace="/fleet/uav1")))


def test_one_of_two_vehicles_must_be_chosen(replayed):
    both = messages(namespace="/uav1") + messages(flown(1, speed=5)[0], namespace="/uav2")
    with pytest.raises(RecordingError, match="/uav1, /uav2; choose one with --namespace"):
        replayed(both)
    assert is_usual(replayed(both, namespace="uav1/"))


def test_odometry_serves_as_the_pose(replayed):
    assert is_usual(replayed(as_odometry(messages())))


def test_of_two_estimators_only_the_first_heard_is_followed(replayed):
    other = messages(flown(1, speed=5)[0], "pose")
    late = [(name, time + 0.5, message) for name, time, message in as_odometry(other)]
    result = replayed(messages() + late)
    assert is_usual(result)
    assert f"{len(late)} poses on odometry" in result.notes[0]


def test_a_remapped_topic_is_named(replayed):
    entries = list(as_odometry(messages(), "/ekf/filtered"))
    with pytest.raises(RecordingError, match="--topic pose=NAME"):
        replayed(entries)
    assert is_usual(replayed(entries, renamed={"pose": "ekf/filtered"}))
    with pytest.raises(RecordingError, match=r"no messages of type \S+Vector3Stamped on /heading"):
        replayed(entries, renamed={"penalty": "/heading"})
    with pytest.raises(RecordingError, match="the role 'posse'; allowed: pose, odometry"):
        replayed(entries, renamed={"posse": "/heading"})


@pytest.mark.parametrize(
    ("only", "missing"), [("heading penalty", "poses"), ("heading pose mission", "penalty")]
)
def test_a_bag_without_the_topics_lists_those_it_has(replayed, only, missing):
    with pytest.raises(RecordingError, match=f"has no {missing}") as refusal:
        replayed(messages(only=only))
    assert all(f"/{name}  ({TYPES[name]})" in str(refusal.value) for name in only.split())


def test_a_bag_without_a_mission_needs_one_given(replayed):
    entries = messages(only="pose penalty goal command")
    with pytest.raises(RecordingError, match="--mission"):
        replayed(entries)
    assert is_usual(replayed(entries, mission()))


def test_a_vehicle_with_no_sensor_needs_no_penalty_topic(replayed):
    run = flown(1, penalty_timeout=0, world={"radars": []})[0]
    comparison = replayed(messages(run, "mission pose goal command")).comparison
    assert (comparison.compared, comparison.differences) == (samples(run), ())


@pytest.mark.parametrize("commands", ["command", "heading", "cmd_vel"])
@pytest.mark.parametrize("goals", ["goal", "goal_pose"])
def test_topics_logged_in_any_order_replay_the_same(replayed, commands, goals):
    random, entries = Random(3), messages(only=f"mission pose penalty {goals} {commands}")
    result = replayed([(name, time + random.uniform(0, 0.05), m) for name, time, m in entries])
    assert is_usual(result)
    assert result.comparison.compared == len(messages(only=commands))
    assert not result.comparison.differences


def test_goal_requests_are_taken_or_refused_as_the_node_would(replayed):
    elsewhere = replace(header(0), frame_id="base_link")
    requests = [
        ("/goal_pose", 3.5, pose(header(0), 900.0, 0.0)),
        ("/goal_pose", 4.5, pose(elsewhere, 50.0, 50.0)),
        ("/goal_pose", 6.5, pose(header(6.5), 20.0, 150.0)),
        ("/goal_pose", 8.5, pose(header(6.5), 20.0, 150.0)),
    ]
    result = replayed(messages(only="mission pose penalty")[:41] + requests)
    assert [(goal.x, goal.y) for goal in result.goals] == [(180, 180), (20, 150)]
    assert [len(flight.times) for flight in result.flights] == [6, 14]
    assert "'base_link'" in result.notes[0]
    assert "off the map" in result.notes[1]


def test_a_new_goal_stamped_by_a_simulated_clock_follows_the_pose_with_that_stamp(replayed):
    goal = ("/goal_pose", 6.5, pose(header(6), 20.0, 150.0))
    result = replayed([*messages(only="mission pose penalty")[:41], goal])
    assert [len(flight.times) for flight in result.flights] == [6, 14]


def test_a_latched_goal_that_is_logged_late_does_not_split_the_flight(replayed):
    goals = [("/goal", 2.5, pose(replace(header(0), frame_id="odom"), 180.0, 180.0))]
    goals += [("/goal", 4.5, pose(header(0), 180.0, 180.0))]
    assert len(replayed(messages(only="mission pose penalty")[:41] + goals).flights) == 1


def test_engaged_hands_the_vehicle_over_and_back(replayed):
    switches = [("/engaged", at, new(TYPES["engaged"], on)) for at, on in [(3.5, 0), (6.5, 1)]]
    first = replayed(messages() + switches).flights[0]
    reasons = [command.reason for command in first.commands[:8]]
    assert reasons == [""] * 3 + ["not engaged"] * 3 + [""] * 2


def test_a_keep_out_mask_is_applied_where_it_lies(replayed):
    corner = pose(header(0), 10.0, 150.0).pose
    info = new("nav_msgs/msg/MapMetaData", header(0).stamp, 10.0, 2, 1, corner)
    mask = new(TYPES["keepout_filter_mask"], header(0), info, np.array([0, 100], np.int8))
    result = replayed([*messages(), ("/keepout_filter_mask", 0.5, mask)])
    blocked = np.argwhere(result.navigator.keep_out.blocked).tolist()
    assert blocked == [[4, 30], [4, 31], [5, 30], [5, 31]]  # cells of 5 m


def test_other_vehicles_zones_count_only_if_this_one_was_sharing(replayed):
    memory = flown()[1].memory()
    entries = messages(flown(1, world={"radars": []})[0], namespace="/a")
    entries.append(("/sensed_zones", 0.5, zones_message(memory, "/b/navigator#1")))
    assert not replayed(entries).navigator.sensed().any()
    entries.append(("/sensed_zones", 0.7, zones_message(memory, "/a/navigator#2")))
    assert replayed(entries).navigator.sensed().any()


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_truncated_bag_replays_as_far_as_it_goes_and_says_where(tmp_path, storage):
    file = write_bag(tmp_path / "bag", messages(), storage)
    file.write_bytes(file.read_bytes()[: offset_of_pose(file, samples(usual_run()) * 2 // 3)])
    result = replay(read_bag(tmp_path / "bag"))
    poses = sum(len(flight.times) for flight in result.flights)
    assert 20 < poses < samples(usual_run())
    assert "cut short" in result.notes[0]
    assert f"with the pose stamped {poses}.000" in result.notes[0]
    assert result.comparison.compared >= poses - 1
    assert not result.comparison.differences


def test_a_bag_cut_before_its_first_pose_says_so(tmp_path):
    file = write_bag(tmp_path / "bag", messages())
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(RecordingError, match=r"cut short at byte \d+, .*has no poses"):
        read_bag(file)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_damage_anywhere_gives_a_replay_or_a_message(tmp_path, storage):
    """Which of the two depends on the library's bytes, so the tests below aim at each outcome."""
    file = write_bag(tmp_path / "bag", messages()[:80], storage)
    data, random = file.read_bytes(), Random(5)
    for at in range(0, len(data), len(data) // 150):
        file.write_bytes(data[:at] + random.randbytes(6) + data[at + 6 :])
        try:
            assert replay(read_bag(file)).flights
        except RecordingError as refusal:
            assert str(refusal).startswith(f"{file}: ")


def test_damage_to_a_files_signature_is_refused(tmp_path):
    file = write_bag(tmp_path / "bag", messages()[:80])
    file.write_bytes(b"??" + file.read_bytes()[2:])
    with pytest.raises(RecordingError, match="is neither an MCAP nor an SQLite file"):
        read_bag(file)


def test_damage_to_one_message_leaves_it_out_and_says_so(tmp_path):
    file = write_bag(tmp_path / "bag", messages()[:80], "sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(
            "UPDATE messages SET data = x'00010000' WHERE timestamp = 3000000000 "
            "AND topic_id = (SELECT id FROM topics WHERE name = '/pose')"
        )
    assert read_bag(file).notes == ("Left out: 1 messages on /pose that cannot be decoded.",)


def test_a_bag_that_lists_messages_which_it_does_not_hold_is_refused(tmp_path):
    file = write_bag(tmp_path / "bag", messages()[:80], "sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("DELETE FROM messages")
    with pytest.raises(RecordingError, match=r"listed on /cmd_vel cannot be found.*has no poses"):
        read_bag(file.parent)


@pytest.mark.parametrize("given", [{}, {"waypoints": [{"x": 50, "y": 50}]}])
def test_waypoints_that_were_sent_in_flight_are_flown_again(replayed, given):
    corners = [(20.0, 150.0), (100.0, 170.0)]
    run, _ = flown(2, waypoints=[{"x": x, "y": y} for x, y in corners])
    entries = messages(run)
    for _, time, goal in messages(run, "goal"):
        poses = [pose(goal.header, *corner) for corner in corners]
        entries.append(("/waypoints", time + 0.01, new(TYPES["waypoints"], goal.header, poses)))
    result = replayed(entries, mission(**given))
    assert result.comparison.compared and not result.comparison.differences
    assert [flight.commands[-1].waypoint for flight in result.flights] == [2, 2]
