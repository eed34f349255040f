"""The vehicle's position in the mission's frame, wherever the autopilot put its own origin."""

import math
from typing import NamedTuple

from minimax_nav.mavlink.channel import DEGREE, Message, mav
from minimax_nav.mavlink.frames import enu_from_ned
from minimax_nav.mission.mission import Origin
from minimax_nav.zones.geo import to_local

LATE = 1.0  # seconds by which a packet may be overtaken; further back, the autopilot restarted
ALTITUDE_RESET = 3.0  # metres between two positions that only the estimator can cause
# ArduPilot's EKF_STATUS_REPORT and PX4's ESTIMATOR_STATUS share these two bits, not the third.
_KNOWN = mav.EKF_POS_HORIZ_REL | mav.EKF_POS_HORIZ_ABS
_GLITCH = {
    mav.MAVLINK_MSG_ID_EKF_STATUS_REPORT: mav.EKF_GPS_GLITCHING,
    mav.MAVLINK_MSG_ID_ESTIMATOR_STATUS: mav.ESTIMATOR_GPS_GLITCH,
}


class Fix(NamedTuple):
    stamp: float
    x: float
    y: float
    up: float
    course: float  # over the ground, as a heading; NaN if the autopilot gives no velocity


class Locator:
    """With the mission's `origin`, positions come as latitude and longitude.

    Without it they are the autopilot's local ones, measured from the first origin that the
    autopilot reported, so that its restart does not move what has been learned.
    """

    def __init__(self, origin: Origin | None) -> None:
        self.origin = origin
        self.is_global = origin is not None
        self.source = (
            mav.MAVLINK_MSG_ID_GLOBAL_POSITION_INT
            if self.is_global
            else mav.MAVLINK_MSG_ID_LOCAL_POSITION_NED
        )
        self.doubt = ""  # why the autopilot's positions are not being used
        self.boots = 0
        self.altitude: float | None = None  # above sea level, once two positions agree on it
        self._height = self._ground = math.nan  # the last position's, and the local frame's
        self._shift: tuple[float, float] | None = (0.0, 0.0)
        self._stamp = -math.inf

    def receive(self, message: Message) -> Fix | None:
        kind = message.get_msgId()
        if kind == self.source:
            if fix := self._fix(message):
                height = fix.up + (0.0 if self.is_global else self._ground)
                if abs(height - self._height) < ALTITUDE_RESET:
                    self.altitude = height
                self._height = height
            return fix
        if kind == mav.MAVLINK_MSG_ID_GPS_GLOBAL_ORIGIN and not self.is_global:
            self._anchor(message.latitude / DEGREE, message.longitude / DEGREE)
            self._ground = message.altitude / 1000
        elif kind in _GLITCH:
            self.doubt = "" if message.flags & _KNOWN else "the autopilot has no position estimate"
            if message.flags & _GLITCH[kind]:
                self.doubt = "the autopilot reports a GPS glitch"
        return None

    def _fix(self, message: Message) -> Fix | None:
        stamp = message.time_boot_ms / 1000
        if 0 < self._stamp - stamp < LATE:
            return None
        if stamp < self._stamp:
            self.boots += 1
            self._shift = None if self.origin else self._shift
        self._stamp = stamp
        if self.doubt:
            return None
        if self.is_global and self.origin:
            # ArduPilot sends zeros until it has a fix.
            if not (message.lat or message.lon):
                return None
            x, y = to_local(self.origin, message.lat / DEGREE, message.lon / DEGREE)
            return Fix(stamp, x, y, message.alt / 1000, _course(message))
        if self._shift is None:
            return None
        x, y, up = enu_from_ned(message.x, message.y, message.z)
        return Fix(stamp, x + self._shift[0], y + self._shift[1], up, _course(message))

    def _anchor(self, lat: float, lon: float) -> None:
        if not (lat or lon) or abs(lat) > 90 or abs(lon) > 180:
            return
        self.origin = self.origin or Origin(lat, lon)
        self._shift = to_local(self.origin, lat, lon)


def _course(position: Message) -> float:
    east, north, _ = enu_from_ned(position.vx, position.vy, position.vz)
    return math.atan2(north, east) if east or north else math.nan
