"""What the fields of ROS messages mean. The nodes and the bag reader go by these same rules."""

import math
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.mission.mission import Origin
from minimax_nav.recording.selector import Selector

DEFAULT_FRAME = "map"
PENALTY = Selector.parse("penalty.vector.x")
# The navigator's topics for a position, and their types.
POSITIONS = {
    "pose": "geometry_msgs/msg/PoseStamped",
    "odometry": "nav_msgs/msg/Odometry",
    "pose_with_covariance": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "navsat": "sensor_msgs/msg/NavSatFix",
}
_NO_FIX, _NO_COVARIANCE = -1, 0  # of NavSatStatus and NavSatFix

Position = tuple[float, float, float]  # x, y, and their standard deviation or 0


def to_seconds(stamp: Any) -> float:
    return float((stamp.sec * 10**9 + stamp.nanosec) / 1e9)


def to_yaw(q: Any) -> float:
    """Of a quaternion of any length."""
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


def frame_of(role: str, message: Any) -> str:
    """Of a message on one of `POSITIONS`. A fix is labelled with its antenna, not the ground."""
    return DEFAULT_FRAME if role == "navsat" else str(message.header.frame_id)


def to_position(role: str, message: Any, origin: Origin | None) -> Position | None:
    """None for a receiver with no fix. Raises `InputError` if the mission cannot place one."""
    if role == "pose":
        return message.pose.position.x, message.pose.position.y, 0.0
    if role != "navsat":
        place, c = message.pose.pose.position, message.pose.covariance
        return place.x, place.y, _deviation(c[0], c[1], c[7])
    if origin is None:
        raise InputError("a NavSatFix needs `origin: {lat, lon}` in the mission")
    if message.status.status == _NO_FIX or not (message.latitude or message.longitude):
        return None
    try:
        from minimax_nav.zones.geo import to_local
    except ModuleNotFoundError:
        raise InputError("a NavSatFix needs the extra `zones`") from None
    c, known = message.position_covariance, message.position_covariance_type != _NO_COVARIANCE
    x, y = to_local(origin, message.latitude, message.longitude)
    return x, y, _deviation(c[0], c[1], c[4]) if known else 0.0


def _deviation(xx: float, xy: float, yy: float) -> float:
    """Along the worst direction. Drivers write 0, -1 or NaN for a covariance that they lack."""
    if not (xx >= 0 and yy >= 0):
        return 0.0
    xx, yy, xy = min(float(xx), 1e100), min(float(yy), 1e100), float(xy)
    return math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy if math.isfinite(xy) else 0.0))


def stamp_of(message: Any) -> float:
    """Zero, which means now, for a message with no header."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return 0.0 if stamp is None else to_seconds(stamp)


def frames_differ(first: str, second: str) -> bool:
    """An empty label agrees with any."""
    return bool(first and second) and first.lstrip("/") != second.lstrip("/")


def to_texts(command: Command) -> dict[str, str]:
    """The values of a message on `command`. Numbers are written without rounding."""
    return {key: "" if value is None else str(value) for key, value in command._asdict().items()}


def to_command(answer: Any) -> Command:
    """Release 0.1.0 sent nothing after `setback`."""
    text = {pair.key: pair.value for pair in answer.status[0].values}
    return Command(
        heading=float(text["heading"]),
        speed=float(text["speed"]),
        status=Status(text["status"]),
        reason=text["reason"],
        bound=float(text["bound"]),
        hold=Hold(text["hold"]) if text["hold"] else None,
        setback=text["setback"],
        filtered=text.get("filtered") == str(True),
        warning=text.get("warning", ""),
        waypoint=int(text.get("waypoint", 0)),
        skipped=int(text.get("skipped", 0)),
        flown=float(text.get("flown", 0)),
        margin=float(text.get("margin", math.inf)),
        returning=text.get("returning", ""),
    )
