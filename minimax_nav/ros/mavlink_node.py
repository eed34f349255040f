"""The `mavlink` node: the autopilot link, with the navigator node's goals, views and services."""

import logging
import time
from dataclasses import dataclass

from geometry_msgs.msg import PoseStamped, Vector3Stamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from minimax_nav.errors import InputError
from minimax_nav.guidance.feed import Feed, Sensed, Stepped
from minimax_nav.guidance.memory_file import MemoryKeeper
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mavlink import news
from minimax_nav.mavlink.session import Session, check_memory_is_placed
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.diagnostics import Diagnostics
from minimax_nav.ros.fields import DEFAULT_FRAME
from minimax_nav.ros.goals import Goals
from minimax_nav.ros.messages import RELIABLE, SENSOR, to_pose
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.ros.settings import NO_MEMORY
from minimax_nav.ros.sharing import Sharing
from minimax_nav.ros.storage import Storage, memory_path
from minimax_nav.ros.views import show_navigator
from minimax_nav.ros.wiring import Wiring
from minimax_nav.settings import setting
from minimax_nav.signals import finish

POLL = 0.01  # seconds; an executor cannot wait on the link's socket


@dataclass(frozen=True, kw_only=True)
class MavlinkSettings(LinkSettings):
    mission: str = setting("The mission file")
    memory: str = setting("As for the navigator node; none if the mission has no origin", "")
    share: bool = setting("Exchange sensed zones with other vehicles on /sensed_zones", False)


class _ToRosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            self._log.error(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._log.warning(record.getMessage())
        elif record.name != news.log.name:  # `Diagnostics` logs each change of state
            self._log.info(record.getMessage())


class MavlinkNode(Node):
    def __init__(self) -> None:
        super().__init__("mavlink", **NODE_OPTIONS)
        options = Parameters(self, MavlinkSettings, Mission)
        settings = options.read(MavlinkSettings)
        mission = Mission.load(settings.mission, options.given(Mission))
        log = logging.getLogger("minimax_nav")
        log.addHandler(_ToRosLog(self))
        log.setLevel(logging.INFO)

        keeper, self._memory_named = self._keeper(settings, mission), bool(settings.memory)
        self._navigator = Navigator(mission, keeper.loaded if keeper else None, epoch=time.time())
        self._wiring = wiring = Wiring(self, DEFAULT_FRAME)
        self._diagnostics = Diagnostics(self)
        self._storage = Storage(wiring, self._navigator, keeper)
        self._goals = Goals(wiring, self._navigator)
        self._sharing = Sharing(wiring, self._navigator) if settings.share else None
        show_navigator(wiring, self._navigator)
        self._poses = wiring.publisher(PoseStamped, "pose", RELIABLE)
        self._latest: Stepped | None = None
        self._slowest = 0.0
        self._session = Session(Feed(self._navigator, self._on_call), settings)
        wiring.callback(self._session.close)
        wiring.subscribe(Vector3Stamped, "penalty", self._on_penalty, SENSOR)
        self.create_timer(POLL, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def destroy_node(self) -> None:
        """Stops the vehicle, then saves."""
        self._wiring.close()
        self._diagnostics.report(time.monotonic(), self._session.link.command, {})
        if self._storage.problem and self._memory_named:
            finish(self._storage.problem)
        super().destroy_node()

    def _keeper(self, settings: MavlinkSettings, mission: Mission) -> MemoryKeeper | None:
        if settings.share and mission.origin is None:
            raise InputError("share needs `origin` in the mission: no two autopilots have the same")
        memory = settings.memory or ("" if mission.origin else NO_MEMORY)
        path = memory_path(memory, self.get_fully_qualified_name(), mission)
        check_memory_is_placed(mission, path)
        self.get_logger().info(f"memory file: {path or 'none, so nothing learned is kept'}")
        return MemoryKeeper(path, mission) if path else None

    def _on_call(self, call: Stepped | Sensed) -> None:
        if isinstance(call, Stepped):
            self._latest = call

    def _on_penalty(self, message: Vector3Stamped) -> None:
        # A ROS stamp says nothing on the autopilot's clock, so the reading counts as taken now.
        self._session.link.feed.penalty(time.monotonic(), 0.0, message.vector.x)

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
        self._storage.tend(now, command)
        if self._sharing:
            self._sharing.tend(now)
        if self._diagnostics.due(now, command):
            parts = self._goals, self._storage, self._sharing
            problems = [part.problem for part in parts if part]
            self._diagnostics.report(now, command, self._details(now), problems)

    def _details(self, now: float) -> dict[str, object]:
        ages, slowest = self._session.link.feed.ages(now), self._slowest
        self._slowest = 0.0
        return {
            "pose age (s)": ages.pose,
            "penalty age (s)": ages.penalty,
            "tick time (ms)": slowest * 1e3,
            "engaged": self._navigator.engaged,
        }
