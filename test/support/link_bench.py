"""The link and a test autopilot, joined by a wire that can lose packets, on a simulated clock."""

import json
import math
import random
from concurrent.futures import Executor, Future

import numpy as np
from support.autopilot import LAT, LON, Plane

from minimax_nav import Mission, Status
from minimax_nav.guidance.feed import Sensed, Stepped
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.link import Link
from minimax_nav.mavlink.sensor import Sensor
from minimax_nav.mavlink.settings import LinkSettings

STEP = 0.05


def mission_data(kind, **changes):
    """From the south-west to the north-east: 200 m square, or ten times that for a plane."""
    scale, speed = (10, 20) if issubclass(kind, Plane) else (1, 5)
    return {
        "area": {"x": [-100 * scale, 100 * scale], "y": [-100 * scale, 100 * scale]},
        "goal": {"x": 70 * scale, "y": 40 * scale, "radius": 8 * scale},
        "speed": speed,
        "sample_time": 0.1,
        "origin": {"lat": LAT, "lon": LON},
    } | changes


def box(west, east, south, north):
    return [(west, south), (east, south), (east, north), (west, north)]


def outside_of(track, west, east, south, north):
    """How far each place is outside a box; negative inside."""
    x, y = np.transpose(track)
    across, along = np.maximum(west - x, x - east), np.maximum(south - y, y - north)
    beyond = np.hypot(np.maximum(across, 0), np.maximum(along, 0))
    return beyond + np.minimum(np.maximum(across, along), 0)


def told(autopilot, severity=None):
    """The link's status texts, with their chunks joined."""
    texts = []
    for message in autopilot.messages("STATUSTEXT"):
        if severity in (None, message.severity):
            texts.append((texts.pop() if message.chunk_seq else "") + message.text)
    return [text.removeprefix("nav: ") for text in texts]


def short_hop(kind, folder, **changes):
    """An autopilot and a mission file for a flight of a few seconds, out of a radar."""
    plane = issubclass(kind, Plane)
    goal = {"x": 0, "y": 150 if plane else 17, "radius": 100 if plane else 12}
    path = folder / "mission.yaml"
    path.write_text(json.dumps(mission_data(kind, **{"goal": goal} | changes)))
    autopilot = kind(radars=[(0, 0, 20 if plane else 1)])
    autopilot.parked, autopilot.parameters["FENCE_TYPE"] = True, 4
    return autopilot, path


class AtOnce(Executor):
    def submit(self, work, *args):
        future = Future()
        try:
            future.set_result(work(*args))
        except Exception as error:
            future.set_exception(error)
        return future


class Bench:
    def __init__(
        self,
        autopilot,
        *,
        loss=0.0,
        memory=None,
        settings=None,
        worker=None,
        journal=None,
        **changes,
    ):
        self.autopilot, self.loss = autopilot, loss
        self.uplink = self.downlink = True
        self.mission = Mission.from_dict(mission_data(type(autopilot), **changes))
        self.runtime = Runtime(self.mission, memory, worker=worker or AtOnce(), journal=journal)
        self.navigator, self.calls = self.runtime.navigator, []
        self.runtime.listeners.append(
            lambda news: isinstance(news, Stepped | Sensed) and self.calls.append(news)
        )
        settings = LinkSettings("udpin:127.0.0.1:14550", **settings or {})
        self.link = Link(self.runtime, settings, Sensor(settings, self.mission), self._send)
        self._random = random.Random(0)

    def _send(self, packet):
        if self.uplink and self._random.random() >= self.loss:
            self.autopilot.receive(packet)

    @property
    def command(self):
        return self.link.command

    @property
    def to_goal(self):
        goal = self.navigator.goal
        return math.dist((self.autopilot.east, self.autopilot.north), (goal.x, goal.y))

    def run(self, seconds, until=lambda: False):
        """Returns whether `until` came true."""
        for _ in range(round(seconds / STEP)):
            for packet in self.autopilot.advance(STEP):
                if self.downlink and self._random.random() >= self.loss:
                    self.link.receive(self.autopilot.time, packet)
            self.link.tick(self.autopilot.time)
            if until():
                return True
        return False

    def engage(self):
        """The pilot waits for the link, and then chooses GUIDED or OFFBOARD."""
        self.run(3)
        self.autopilot.hand_over()
        assert self.run(30, lambda: self.command.status is Status.FLYING), self.command
        return self

    def arrive(self, seconds=400):
        assert self.run(seconds, lambda: self.command.status is Status.ARRIVED), self.command
        assert self.autopilot.violations == []
        return self
