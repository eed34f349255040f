"""The control path: poses and penalties in; `heading`, `command` and `cmd_vel` out."""

import math
from collections.abc import Callable
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PoseStamped, Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from std_msgs.msg import Float64, Header

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.feed import Feed, Sensed, Stepped
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.ros.fields import to_seconds
from minimax_nav.ros.messages import RELIABLE, SENSOR, to_answer
from minimax_nav.ros.stream import Stream
from minimax_nav.ros.wiring import Wiring

FIRST_WARNING, LATER_WARNINGS = 1.5, 10.0  # seconds of silence on an input
EVERY_ANSWER = QoSProfile(depth=400)


class Control:
    def __init__(
        self, wiring: Wiring, navigator: Navigator, rate: float, frame_known: Callable[[], None]
    ) -> None:
        self.problem = ""  # why some poses are being ignored
        self._wiring, self._navigator, self._frame_known = wiring, navigator, frame_known
        self._relabelled = bool(wiring.frame)
        self._source: tuple[str, str] | None = None  # the topic and frame label of the first pose
        self._calls: list[Stepped | Sensed] = []
        self._feed: Feed | None = None
        self._slowest = 0.0
        self._warn_at = self._ignored_at = -math.inf
        self._heading = Float64()
        self._stepped = False  # whether the navigator has had a pose since the start
        self._headings = wiring.publisher(Float64, "heading", RELIABLE)
        self._answers = wiring.publisher(DiagnosticArray, "command", EVERY_ANSWER)
        self._stream = Stream(wiring, rate)
        self._pose_topic = wiring.subscribe(PoseStamped, "pose", self._on_pose, SENSOR)
        self._odometry_topic = wiring.subscribe(Odometry, "odometry", self._on_odometry, SENSOR)
        self._penalty_topic = wiring.subscribe(Vector3Stamped, "penalty", self._on_penalty, SENSOR)

    def start(self) -> None:
        self._navigator.start_flight()
        self._feed, self._stepped = Feed(self._navigator, self._calls.append), False
        self._warn_at = monotonic() + FIRST_WARNING
        self._stream.start()

    def stop(self) -> None:
        self._feed = None
        self._stream.stop()

    def tend(self, now: float) -> Command | None:
        """The command in force, which goes stale as time passes. None unless started."""
        if self._feed is None:
            return None
        command = self._feed.command(now)
        self._pass_on(now, command)
        if self._feed.ages(now).pose > self._navigator.mission.max_pose_age:
            self._steer(command)
        if now >= self._warn_at and command.hold in (Hold.WAITING, Hold.STALE_PENALTY):
            self._warn_at = now + LATER_WARNINGS
            self._warn_of_silence(self._feed, now)
        if now - self._ignored_at > LATER_WARNINGS:
            self.problem = ""
        return command

    def details(self, now: float) -> dict[str, float]:
        """For diagnostics. The tick time is the longest since the last call."""
        ages = self._feed.ages(now) if self._feed else (math.inf, math.inf)
        slowest, self._slowest = self._slowest, 0.0
        return {
            "pose age (s)": ages[0],
            "penalty age (s)": ages[1],
            "tick time (ms)": slowest * 1e3,
        }

    def _on_pose(self, message: PoseStamped) -> None:
        self._take(self._pose_topic, message.header, message.pose.position)

    def _on_odometry(self, message: Odometry) -> None:
        self._take(self._odometry_topic, message.header, message.pose.pose.position)

    def _take(self, topic: str, header: Header, position: Point) -> None:
        source = topic, header.frame_id
        if self._feed and (source == self._source or self._admit(source)):
            now = monotonic()
            self._answer(
                now, self._feed.pose(now, to_seconds(header.stamp), position.x, position.y)
            )

    def _on_penalty(self, message: Vector3Stamped) -> None:
        if self._feed:
            now, stamp = monotonic(), to_seconds(message.header.stamp)
            self._answer(now, self._feed.penalty(now, stamp, message.vector.x))

    def _admit(self, source: tuple[str, str]) -> bool:
        """Two estimators seldom agree, so only the one that was heard first is followed."""
        if self._source is None:
            self._source = source
            if not self._relabelled:
                self._wiring.frame = source[1]
            self._frame_known()
        elif not (self._relabelled and source[0] == self._source[0]):
            problem = "ignoring poses on {} in the frame '{}': the first came on {} in '{}'"
            known, self.problem = self.problem, problem.format(*source, *self._source)
            self._ignored_at = monotonic()
            if not known:
                self._wiring.log.error(self.problem)
            return False
        return True

    def _answer(self, now: float, command: Command | None) -> None:
        if command is not None:
            self._stepped = True
            self._steer(command)
            self._pass_on(now, command)
            self._slowest = max(self._slowest, monotonic() - now)

    def _steer(self, command: Command) -> None:
        """A vehicle that cannot stop needs a heading for its circle too."""
        navigator = self._navigator
        circling = self._stepped and navigator.engaged and not navigator.can_stop
        if command.status is Status.FLYING or circling:
            self._heading.data = command.heading
            self._headings.publish(self._heading)

    def _pass_on(self, now: float, command: Command) -> None:
        self._stream.offer(now, command)
        if self._calls and self._answers.get_subscription_count():
            for call in self._calls:
                if isinstance(call, Stepped):
                    self._answers.publish(to_answer(call.time, call.command))
        self._calls.clear()

    def _warn_of_silence(self, feed: Feed, now: float) -> None:
        ages = feed.ages(now)
        if math.isinf(ages.pose):
            self._wiring.log.warning(
                f"no pose has come on {self._pose_topic} or {self._odometry_topic}"
            )
        elif refusal := feed.refusal(now):
            self._wiring.log.warning(f"on {self._penalty_topic}, {refusal}")
        elif math.isinf(ages.penalty):
            self._wiring.log.warning(
                f"no penalty reading has come on {self._penalty_topic}; "
                "with no sensor, set penalty_timeout to 0"
            )
