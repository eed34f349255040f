"""Asks a running MAVROS for poses. It requests no streams itself, and ArduCopter sends none."""

from dataclasses import dataclass
from time import monotonic
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from minimax_nav.errors import InputError
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.settings import setting

LOCAL_POSITION_NED = 32  # the MAVLink message from which MAVROS makes its pose
SERVICE = "set_message_interval"
PERIOD = 2.0  # seconds over which poses are counted
ENOUGH = 0.5  # of the rate asked for


@dataclass(frozen=True)
class MavrosSettings:
    pose_rate: float = setting("The rate of poses to ask for", 10.0, unit="Hz", low=2, high=100)


class MavrosPoses(Node):
    """It asks whenever poses are too few, whatever the cause, and leaves a fast stream alone.

    That covers a restart of the autopilot or of MAVROS, and a ground station that lowers the rate.
    """

    def __init__(self) -> None:
        try:
            from mavros_msgs.srv import MessageInterval
        except ImportError:
            raise InputError(
                "asking MAVROS for poses needs mavros_msgs: install ros-$ROS_DISTRO-mavros-msgs"
            ) from None
        super().__init__("mavros_poses", **NODE_OPTIONS)
        self._rate = Parameters(self, MavrosSettings).read(MavrosSettings).pose_rate
        self._request = MessageInterval.Request(
            message_id=LOCAL_POSITION_NED, message_rate=self._rate
        )
        self._client: Any = self.create_client(MessageInterval, SERVICE)
        self._pending: Any = None
        self._poses, self._since, self._said = 0, monotonic(), ""
        self.create_subscription(
            PoseStamped, "pose", self._count, qos_profile_sensor_data, raw=True
        )
        self.create_timer(PERIOD, self._check, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _count(self, _: object) -> None:
        self._poses += 1

    def _check(self) -> None:
        now = monotonic()
        enough = self._poses >= ENOUGH * self._rate * (now - self._since)
        self._poses, self._since = 0, now
        if enough:
            self._say("poses are coming")
        elif self._client.service_is_ready():
            self._say(f"asking the autopilot for {self._rate:g} poses a second")
            if self._pending is not None:  # or each that is never answered would be kept
                self._client.remove_pending_request(self._pending)
            self._pending = self._client.call_async(self._request)
        else:
            self._say(self._absence())

    def _absence(self) -> str:
        """Another MAVROS may be another vehicle's, so it is named and not used."""
        wanted = self.resolve_service_name(SERVICE)
        names = (name for name, _ in self.get_service_names_and_types())
        others = [name for name in names if name.endswith(f"/{SERVICE}") and name != wanted]
        hint = f"; there is {', '.join(others)}, so check its namespace" if others else ""
        return f"waiting for MAVROS's {wanted}{hint}"

    def _say(self, news: str) -> None:
        if news != self._said:
            self._said = news
            self.get_logger().info(news)
