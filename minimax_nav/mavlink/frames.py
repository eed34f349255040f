"""Every conversion between the navigator's ENU and the autopilot's NED."""

import math


def enu_from_ned(north: float, east: float, down: float) -> tuple[float, float, float]:
    return east, north, -down


def ned_from_enu(east: float, north: float, up: float) -> tuple[float, float, float]:
    return north, east, -up


def yaw_ned(heading_enu: float) -> float:
    """Radians clockwise from north, from -pi to pi."""
    return math.remainder(math.pi / 2 - heading_enu, math.tau)


def course_degrees(heading_enu: float) -> float:
    """Degrees clockwise from north, in [0, 360) even as a float32: ArduPlane denies 360."""
    return round(math.degrees(yaw_ned(heading_enu)), 2) % 360
