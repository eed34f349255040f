"""Writes a simulated run as the MCAP file that recording the navigator node would have given."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer

from minimax_nav.files import write_whole
from minimax_nav.guidance.command import Command, Status
from minimax_nav.guidance.memory_file import encode
from minimax_nav.recording.bag_log import STORE
from minimax_nav.recording.fields import DEFAULT_FRAME, to_texts
from minimax_nav.recording.topics import TYPES
from minimax_nav.sim.record import Flight, Run

_UNSET = interfaces.QosTime(0, 0)
_LATCHED = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    interfaces.QosLiveliness.AUTOMATIC,
    _UNSET,
    False,
)
_OFFERED = {role: [_LATCHED] for role in ("mission", "start_memory", "goal")}


def write_mcap(path: str | PathLike[str], run: Run) -> None:
    """It is not compressed, so that a copy cut short keeps every message before the cut."""
    with TemporaryDirectory() as folder:
        # Version 8 writes QoS in the form that every distribution from Humble on reads.
        with Writer(Path(folder, "bag"), version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            links = {}
            for role, time, message in messages_of(run):
                if role not in links:
                    links[role] = writer.add_connection(
                        f"/{role}",
                        TYPES[role],
                        typestore=STORE,
                        offered_qos_profiles=_OFFERED.get(role, ()),
                    )
                logged = round(run.epoch * 1e9) + round(time * 1e9)
                writer.write(links[role], logged, STORE.serialize_cdr(message, TYPES[role]))
        write_whole(path, Path(folder, "bag", "bag.mcap").read_bytes())


def messages_of(run: Run) -> Iterator[tuple[str, float, Any]]:
    """Each message's topic, its time on the run's clock, and the message."""
    mission = run.scenario.mission
    yield "mission", 0.0, new("std_msgs/msg/String", json.dumps(mission.to_dict()))
    if run.memory is not None:
        layout = new("std_msgs/msg/MultiArrayLayout", [], 0)
        data = np.frombuffer(encode(run.memory), np.uint8)
        yield "start_memory", 0.0, new(TYPES["start_memory"], layout, data)
    for flight in run.flights:
        start = float(flight.times[0])
        for role in ("goal_pose", "goal"):
            yield role, start, pose(header(start), mission.goal.x, mission.goal.y)
        yield from _samples(flight, not mission.vehicle or mission.vehicle.can_stop)


def new(kind: str, *fields: Any) -> Any:
    return STORE.types[kind](*fields)


def header(time: float) -> Any:
    stamp = new("builtin_interfaces/msg/Time", *divmod(round(time * 1e9), 10**9))
    return new("std_msgs/msg/Header", stamp, DEFAULT_FRAME)


def pose(stamped: Any, x: float, y: float) -> Any:
    position = new("geometry_msgs/msg/Point", x, y, 0.0)
    level = new("geometry_msgs/msg/Quaternion", 0.0, 0.0, 0.0, 1.0)
    return new(TYPES["pose"], stamped, new("geometry_msgs/msg/Pose", position, level))


def _vector(x: float = 0.0, y: float = 0.0) -> Any:
    return new("geometry_msgs/msg/Vector3", x, y, 0.0)


def _answer(stamped: Any, command: Command) -> Any:
    values = [
        new("diagnostic_msgs/msg/KeyValue", key, text) for key, text in to_texts(command).items()
    ]
    kind = "diagnostic_msgs/msg/DiagnosticStatus"
    return new(
        TYPES["command"], stamped, [new(kind, 0, "command", str(command.status), "", values)]
    )


def _samples(flight: Flight, can_stop: bool) -> Iterator[tuple[str, float, Any]]:
    columns = flight.times.tolist(), flight.measured.tolist(), flight.penalties.tolist()
    for time, (x, y), penalty, command in zip(*columns, flight.commands, strict=False):
        stamped = header(time)
        yield "penalty", time, new(TYPES["penalty"], stamped, _vector(penalty))
        yield "pose", time, pose(stamped, x, y)
        if command.status is Status.FLYING or not can_stop:
            yield "heading", time, new(TYPES["heading"], command.heading)
        yield "command", time, _answer(stamped, command)
        twist = new("geometry_msgs/msg/Twist", _vector(*command.velocity), _vector())
        yield "cmd_vel", time, new(TYPES["cmd_vel"], stamped, twist)
