"""Conversions to and from ROS messages, and the kinds of QoS in use."""

import math

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from minimax_nav.guidance.command import Command
from minimax_nav.recording.fields import to_texts

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Best effort matches every publisher. The depth rides out two seconds' stall at 200 Hz.
SENSOR = QoSProfile(depth=400, reliability=ReliabilityPolicy.BEST_EFFORT)


def to_stamp(seconds: float) -> Time:
    whole = math.floor(seconds)
    return Time(sec=whole, nanosec=min(round((seconds - whole) * 1e9), 10**9 - 1))


def to_pose(header: Header, x: float, y: float, yaw: float = 0.0) -> PoseStamped:
    message = PoseStamped(header=header)
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = float(x), float(y)
    orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def to_answer(time: float, command: Command) -> DiagnosticArray:
    """The whole answer to the pose stamped `time`."""
    values = [KeyValue(key=key, value=text) for key, text in to_texts(command).items()]
    status = DiagnosticStatus(name="command", message=str(command.status), values=values)
    return DiagnosticArray(header=Header(stamp=to_stamp(time)), status=[status])
