"""Bags of the bytes that the real nodes sent over DDS, logged as they arrived."""

from dataclasses import replace
from functools import partial
from importlib import import_module

from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from support.recordings import flown, messages, usual_run
from support.ros import Network

from minimax_nav.guidance import memory_file
from minimax_nav.recording.bag_log import STORE, read_bag
from minimax_nav.recording.fields import to_command
from minimax_nav.recording.replay import replay
from minimax_nav.recording.topics import TYPES
from minimax_nav.ros.messages import LATCHED


def get_message(kind):
    package, _, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def record(network):
    heard = []

    def log(role, data, info):
        heard.append((role, info["received_timestamp"], data))

    for role in TYPES.keys() - {"sensed_zones"}:
        qos = LATCHED if role in ("mission", "start_memory") else 2000
        kind = get_message(TYPES[role])
        network.node.create_subscription(kind, f"/uav/{role}", partial(log, role), qos, raw=True)
    return heard


def save(folder, heard, without):
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        links = {
            role: writer.add_connection(f"/uav/{role}", TYPES[role], typestore=STORE)
            for role in TYPES
        }
        for role, nanoseconds, data in heard:
            if role not in without:
                writer.write(links[role], nanoseconds, data)
    return folder


def test_a_bag_of_the_two_nodes_replays_to_the_same_commands(tmp_path):
    mission, _ = usual_run().scenario.save(tmp_path)
    memory = tmp_path / "start.memory"
    memory_file.save(memory, flown(1)[1].memory())
    with Network(tmp_path) as network:
        heard = record(network)
        simulator = network.start(
            "simulator", namespace="uav", scenario=mission, flights=3, lockstep=True
        )
        network.until(lambda: network.node.count_publishers("/uav/goal_pose"))
        network.start("navigator", namespace="uav", mission=mission, memory=memory)
        network.until(lambda: simulator.popen.poll() is not None)
        network.until(lambda: {"mission", "start_memory"} <= {role for role, *_ in heard})
        network.spin(0.3)
    for without in ([], ["command", "goal"]):
        result = replay(read_bag(save(tmp_path / f"without{len(without)}", heard, without)))
        assert [flight.arrived for flight in result.flights] == [True] * 3
        assert result.recording.memory is not None
        assert result.comparison.compared > 0
        assert not result.comparison.differences


def test_real_rclpy_reads_every_message_that_a_recorded_run_has():
    run = replace(usual_run(), memory=flown(1)[1].memory())
    answers = []
    for topic, _, message in messages(run):
        kind = message.__msgtype__
        read = deserialize_message(bytes(STORE.serialize_cdr(message, kind)), get_message(kind))
        if topic == "/command":
            answers.append(to_command(read))
    assert answers == [command for flight in run.flights for command in flight.commands]
