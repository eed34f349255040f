"""A node's state on /diagnostics: once a second, and at once when it changes."""

import math
from collections.abc import Iterable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from minimax_nav.guidance.command import Command, Hold
from minimax_nav.ros.messages import RELIABLE

PERIOD = 1.0  # seconds
HARMLESS = (None, Hold.NOT_ENGAGED, Hold.PLANNING, Hold.CANCELLED, Hold.HOME, Hold.SHUTDOWN)


def _level(command: Command, troubled: bool) -> bytes:
    if command.hold in HARMLESS:
        return bytes(DiagnosticStatus.WARN if troubled else DiagnosticStatus.OK)
    waiting = command.hold is Hold.WAITING
    return bytes(DiagnosticStatus.WARN if waiting else DiagnosticStatus.ERROR)


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._sent_at = -math.inf
        self._state: object = None
        self._warning, self._returning = "", False

    def due(self, now: float, command: Command) -> bool:
        changed = self._state != (command.status, command.hold)
        changed |= self._returning != bool(command.returning)
        return now - self._sent_at >= PERIOD or changed or self._is_new(command.warning)

    def _is_new(self, warning: str) -> bool:
        """Its figures may change at every pose, so only its first appearance is news."""
        return bool(warning and not self._warning)

    def report(
        self,
        now: float,
        command: Command,
        details: Mapping[str, object],
        problems: Iterable[str] = (),
    ) -> None:
        """Publish, and log a change of state. Empty `problems` are left out."""
        summary = f"{command.status}: {command.reason}" if command.reason else str(command.status)
        turned = command.returning and f"it has turned home: {command.returning}"
        problem = "; ".join(filter(None, [*problems, turned, command.warning]))
        level = _level(command, bool(problem))
        if self._state != (command.status, command.hold):
            if level == DiagnosticStatus.ERROR:
                self._node.get_logger().warning(summary)
            else:
                self._node.get_logger().info(summary)
        if self._is_new(command.warning):
            self._node.get_logger().warning(command.warning)
        if turned and not self._returning:
            self._node.get_logger().warning(turned)
        self._warning, self._returning = command.warning, bool(turned)
        self._sent_at, self._state = now, (command.status, command.hold)
        values = {
            "state": command.status,
            "reason": command.reason,
            "bound (s)": command.bound,
            "setback": command.setback,
            "warning": command.warning,
            **details,
            "problem": problem,
        }
        name = self._node.get_fully_qualified_name()
        status = DiagnosticStatus(
            level=level,
            name=f"{name.lstrip('/')}: guidance",
            message=f"{summary}; {problem}" if problem else summary,
            hardware_id=name,
            values=[
                KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
                for key, value in values.items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
