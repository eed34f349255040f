"""The `mavlink` node: the autopilot link, with the navigator node's goals, views and services."""

import gc
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace

from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Reading
from minimax_nav.guidance.feed import Stepped
from minimax_nav.guidance.news import News
from minimax_nav.mavlink.session import Session, check_memory_is_placed
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.fields import DEFAULT_FRAME
from minimax_nav.ros.actions import Actions
from minimax_nav.ros.diagnostics import Diagnostics
from minimax_nav.ros.goals import Goals
from minimax_nav.ros.host import Host
from minimax_nav.ros.messages import RELIABLE, to_pose
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.ros.sensor import Sensor
from minimax_nav.ros.settings import NO_MEMORY, HostSettings
from minimax_nav.ros.wiring import Wiring
from minimax_nav.signals import finish

POLL = 0.01  # seconds; an executor cannot wait on the link's socket


@dataclass(frozen=True)
class MavlinkSettings(HostSettings, LinkSettings):
    pass


class MavlinkNode(Node):
    def __init__(self) -> None:
        super().__init__("mavlink", **NODE_OPTIONS)
        options = Parameters(self, MavlinkSettings, Mission)
        settings = options.read(MavlinkSettings)
        mission = settings.load_mission(options.given(Mission))
        if settings.share and mission.origin is None:
            raise InputError("share needs `origin` in the mission: no two autopilots have the same")
        check_memory_is_placed(mission, None if settings.memory == NO_MEMORY else settings.memory)
        gc.freeze()  # a full collection of numba's objects would hold up a setpoint
        self._diagnostics = Diagnostics(self)
        self._latest: Stepped | None = None
        self._slowest = 0.0
        with ExitStack() as unless_made:
            self._wiring = unless_made.enter_context(Wiring(self, DEFAULT_FRAME))
            self._wire(self._wiring, mission, settings)
            unless_made.pop_all()
        self.create_timer(POLL, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _wire(self, wiring: Wiring, mission: Mission, settings: MavlinkSettings) -> None:
        self._host = Host(wiring, mission, settings)
        runtime = self._host.runtime
        runtime.listeners.append(self._hear)
        self._goals = Goals(wiring, runtime, settings.wait_for_goal)
        self._actions = Actions(wiring, runtime, self._goals, settings.action_patience)
        self._poses = wiring.publisher(PoseStamped, "pose", RELIABLE)
        # Two sensors would have two units, so naming one shuts out the other.
        over_ros = "/" in settings.reading
        self._sensor = None
        if over_ros or not settings.reading:
            self._sensor = Sensor(wiring, settings.reading, self._on_reading)
        link = replace(settings, reading="") if over_ros else settings
        self._session = Session(runtime, link, senses=not over_ros)
        self._session.link.asked_hold = lambda: self._goals.hold
        wiring.callback(self._session.close)
        self._actions.start()

    def destroy_node(self) -> None:
        """Stops the vehicle, then saves."""
        self._wiring.close()
        self._diagnostics.report(time.monotonic(), self._session.link.command, {})
        if self._host.failure:
            finish(self._host.failure)
        super().destroy_node()

    def _hear(self, news: News) -> None:
        if isinstance(news, Stepped):
            self._latest = news

    def _on_reading(self, stamp: float, value: float) -> None:
        # A ROS stamp says nothing on the autopilot's clock, so the reading counts as taken now.
        self._host.runtime.take(Reading(time.monotonic(), 0.0, value))

    def _tick(self) -> None:
        try:
            now = self._session.poll()
        except InputError as error:
            finish(str(error))
            return
        self._slowest = max(self._slowest, time.monotonic() - now)
        command, step, self._latest = self._session.link.command, self._latest, None
        if step:
            self._poses.publish(to_pose(self._wiring.header(), step.x, step.y, command.heading))
        self._goals.tend(command)
        self._actions.tend(now, command)
        if self._sensor:
            self._sensor.tend(now)
        if self._diagnostics.due(now, command):
            details = self._host.details(now) | {"tick time (ms)": self._slowest * 1e3}
            problems = [part.problem for part in (self._goals, self._sensor) if part]
            self._diagnostics.report(
                now, command, details, problems + self._host.runtime.problems()
            )
            self._slowest = 0.0
