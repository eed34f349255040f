"""The control path: poses and readings in; `heading`, `command` and `cmd_vel` out."""

import math
from collections.abc import Callable
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile
from std_msgs.msg import Float64

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.events import Activated, Pose, Reading, Tick
from minimax_nav.guidance.feed import Stepped
from minimax_nav.guidance.news import News
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.ros.messages import RELIABLE, to_answer
from minimax_nav.ros.poses import Poses
from minimax_nav.ros.sensor import Sensor
from minimax_nav.ros.settings import NavigatorSettings
from minimax_nav.ros.stream import Stream
from minimax_nav.ros.wiring import Wiring

FIRST_WARNING, LATER_WARNINGS = 1.5, 10.0  # seconds of silence on an input
EVERY_ANSWER = QoSProfile(depth=400)


class Control:
    def __init__(
        self,
        wiring: Wiring,
        runtime: Runtime,
        settings: NavigatorSettings,
        frame_known: Callable[[], None],
    ) -> None:
        self._wiring, self._runtime = wiring, runtime
        self._steps: list[Stepped] = []
        self._slowest, self._warn_at = 0.0, -math.inf
        self._heading = Float64()
        self._stepped = False  # whether the navigator has had a pose since the start
        self._headings = wiring.publisher(Float64, "heading", RELIABLE)
        self._answers = wiring.publisher(DiagnosticArray, "command", EVERY_ANSWER)
        self._stream = Stream(wiring, settings.rate)
        self._poses = Poses(wiring, runtime.mission.origin, self._take, frame_known)
        self._sensor = Sensor(wiring, settings.reading, self._on_reading)
        runtime.listeners.append(self._hear)

    def start(self) -> None:
        self._runtime.take(Activated(now := monotonic()))
        self._poses.wanted, self._stepped, self._warn_at = True, False, now + FIRST_WARNING
        self._stream.start()

    def stop(self) -> None:
        self._poses.wanted = False
        self._stream.stop()

    def tend(self, now: float) -> Command | None:
        """The command in force, which goes stale as time passes. None unless started."""
        runtime = self._runtime
        self._sensor.tend(now)
        runtime.take(Tick(now))
        if not self._poses.wanted:
            self._steps.clear()
            return None
        command = runtime.command
        self._pass_on(now, command)
        if runtime.feed.ages(now).pose > runtime.mission.max_pose_age:
            self._steer(command)
        if now >= self._warn_at and command.hold in (Hold.WAITING, Hold.STALE_PENALTY):
            self._warn_at = now + LATER_WARNINGS
            self._warn_of_silence(now)
        return command

    def slowest(self) -> float:
        """The longest that an input has taken since the last call, in seconds."""
        slowest, self._slowest = self._slowest, 0.0
        return slowest

    def problems(self, now: float) -> list[str]:
        return [self._poses.problem(now), self._sensor.problem]

    def _on_reading(self, stamp: float, value: float) -> None:
        if self._poses.wanted:
            self._take(Reading(monotonic(), stamp, value))

    def _take(self, event: Pose | Reading) -> None:
        if (command := self._runtime.take(event)) is not None:
            self._stepped = True
            self._steer(command)
            self._pass_on(event.now, command)
            self._slowest = max(self._slowest, monotonic() - event.now)

    def _hear(self, news: News) -> None:
        if isinstance(news, Stepped):
            self._steps.append(news)

    def _steer(self, command: Command) -> None:
        """A vehicle that cannot stop needs a heading for its circle too."""
        navigator = self._runtime.navigator
        circling = self._stepped and navigator.engaged and not navigator.can_stop
        if command.status is Status.FLYING or circling:
            self._heading.data = command.heading
            self._headings.publish(self._heading)

    def _pass_on(self, now: float, command: Command) -> None:
        self._stream.offer(now, command)
        if self._steps and self._answers.get_subscription_count():
            for step in self._steps:
                self._answers.publish(to_answer(step.time, step.command))
        self._steps.clear()

    def _warn_of_silence(self, now: float) -> None:
        feed, log, topic = self._runtime.feed, self._wiring.log, self._sensor.topic
        ages = feed.ages(now)
        if math.isinf(ages.pose):
            log.warning(f"no pose has come on {' or '.join(self._poses.topics.values())}")
        elif self._sensor.problem:
            log.warning(self._sensor.problem)
        elif refusal := feed.refusal(now):
            log.warning(f"on {topic}, {refusal}")
        elif math.isinf(ages.penalty) and math.isfinite(self._runtime.mission.max_penalty_age):
            log.warning(
                f"no penalty reading has come on {topic}; with no sensor, set penalty_timeout to 0"
            )
