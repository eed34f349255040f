"""What the fields of messages mean. It needs no rclpy, so recordings are read by the same rules."""

import math
from typing import Any

from minimax_nav.guidance.command import Command, Hold, Status

DEFAULT_FRAME = "map"


def to_seconds(stamp: Any) -> float:
    return float((stamp.sec * 10**9 + stamp.nanosec) / 1e9)


def to_yaw(q: Any) -> float:
    """Of a quaternion of any length."""
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


def frames_differ(first: str, second: str) -> bool:
    """An empty label agrees with any."""
    return bool(first and second) and first.lstrip("/") != second.lstrip("/")


def to_texts(command: Command) -> dict[str, str]:
    """The values of a message on `command`. Numbers are written without rounding."""
    return {key: "" if value is None else str(value) for key, value in command._asdict().items()}


def to_command(answer: Any) -> Command:
    """Release 0.1.0 sent no `filtered` or `warning`."""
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
    )
