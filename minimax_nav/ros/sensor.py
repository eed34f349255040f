"""The sensor's topic: `penalty`, or any field of any topic whose type is installed."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from geometry_msgs.msg import Vector3Stamped
from rclpy.exceptions import InvalidTopicNameException

from minimax_nav.errors import InputError
from minimax_nav.recording.fields import PENALTY, stamp_of
from minimax_nav.recording.selector import Selector
from minimax_nav.ros.messages import SENSOR
from minimax_nav.ros.wiring import Wiring

LOOK_EVERY = 0.25  # seconds between searches for a publisher


class Sensor:
    """A named topic's type is that of its first publisher. `take` gets a stamp and a value."""

    def __init__(
        self, wiring: Wiring, reading: str, take: Callable[[float, float], object]
    ) -> None:
        self.problem = ""  # why the topic cannot be read
        self._wiring, self._take = wiring, take
        self._selector = selector = Selector.parse(reading) if reading else PENALTY
        if selector.instance:
            raise selector.refusal("a topic has no instances", ["TOPIC.field", "TOPIC.field[0]"])
        try:
            self.topic = wiring.node.resolve_topic_name(selector.source)
        except (InvalidTopicNameException, RuntimeError, ValueError):
            raise selector.refusal(f"{selector.source} is no name for a topic", ()) from None
        self._look_at: float | None = 0.0
        if not reading:
            self._subscribe(Vector3Stamped)

    def tend(self, now: float) -> None:
        if self._look_at is None or now < self._look_at:
            return
        self._look_at = now + LOOK_EVERY
        # By the name before remapping, since these calls apply the rules themselves.
        for publisher in self._wiring.node.get_publishers_info_by_topic(self._selector.source):
            try:
                self._subscribe(self._installed(publisher.topic_type))
                return
            except InputError as error:
                self._complain(error)

    def _installed(self, name: str) -> type:
        package, _, kind = name.rpartition("/")
        try:
            found: type = getattr(import_module(package.replace("/", ".")), kind)
        except (ImportError, AttributeError, ValueError):
            fault = f"its type {name} is not installed; source the workspace that has it"
            raise self._selector.refusal(fault, ()) from None
        return found

    def _subscribe(self, kind: type) -> None:
        self._wiring.subscribe(kind, self._selector.source, self._on_message, SENSOR)
        self._look_at, self.problem = None, ""

    def _on_message(self, message: Any) -> None:
        try:
            value = self._selector.value(message)
        except InputError as error:
            self._complain(error)
        else:
            self._take(stamp_of(message), value)

    def _complain(self, error: InputError) -> None:
        if str(error) != self.problem:
            self.problem = str(error)
            self._wiring.log.error(self.problem)
