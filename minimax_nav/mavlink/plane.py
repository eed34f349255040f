"""A command, as ArduPlane needs to hear it."""

import logging
import math

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav
from minimax_nav.mavlink.firmware import UnsupportedVehicle
from minimax_nav.mavlink.frames import course_degrees
from minimax_nav.mavlink.settings import LinkSettings

log = logging.getLogger(__name__)

COURSE_GAP = 0.09  # seconds; each command costs an acknowledgement
COURSE_REPEAT = 0.25
CIRCLE_RATE = math.radians(10)  # a second
CIRCLE_TIME = 5.0
ACK_SILENCE = 3.0


class Plane:
    """Courses over the ground. ArduPlane keeps the last one for ever, unless its mode changes.

    So a hold turns the course in a circle, from which guidance can go on. On arrival, at shutdown
    or after `CIRCLE_TIME`, the plane is put in LOITER. That is asked for only in answer to a
    course just accepted, which proves that it is still in GUIDED and not back with the pilot.
    """

    def __init__(self, channel: Channel, settings: LinkSettings, speed: float) -> None:
        self._channel, self._speed = channel, speed
        self._acceleration = settings.turn_acceleration
        self._circle_rate = min(CIRCLE_RATE, self._acceleration / speed / 2)
        self._warned: set[str] = set()
        self._inherited = True  # a link that was killed may have left a course in force
        self._release()

    def _release(self) -> None:
        self._heading = math.nan  # until one is sent, the plane circles by itself
        self._sent = -math.inf
        self._holding_since = self._unanswered_since = math.inf
        self._speed_answered = self._ending = False

    @property
    def due(self) -> float:
        return math.inf if math.isnan(self._heading) else self._sent + COURSE_REPEAT

    def steer(self, now: float, command: Command, active: bool, up: float | None = None) -> None:
        if not active:
            self._release()
        elif command.status is Status.FLYING:
            self._holding_since, self._ending = math.inf, False
            turned = command.heading != self._heading and now - self._sent >= COURSE_GAP
            if turned or now >= self.due:
                self._send(now, command.heading)
        elif self._inherited or not math.isnan(self._heading):
            planning = command.hold is Hold.PLANNING  # which always ends
            self._holding_since = now if planning else min(self._holding_since, now)
            final = command.status is Status.ARRIVED or command.hold is Hold.SHUTDOWN
            self._ending = final or now - self._holding_since >= CIRCLE_TIME
            if now >= self.due:
                self._send(now, self._heading - self._circle_rate * COURSE_REPEAT)
            elif self._ending and self._inherited:
                self._send(now, command.heading)

    def left_mode(self) -> None:
        self._inherited = False

    def _send(self, now: float, heading: float) -> None:
        self._heading, self._sent, self._inherited = heading, now, False
        self._channel.command_int(
            mav.MAV_CMD_GUIDED_CHANGE_HEADING,
            mav.HEADING_TYPE_COURSE_OVER_GROUND,
            course_degrees(heading),
            self._acceleration,
        )
        if not self._speed_answered:
            airspeed = mav.SPEED_TYPE_AIRSPEED
            self._channel.command_int(mav.MAV_CMD_GUIDED_CHANGE_SPEED, airspeed, self._speed, 0)
        self._unanswered_since = min(self._unanswered_since, now)
        if now - self._unanswered_since > ACK_SILENCE:
            self._warn("the plane is not accepting its course commands")

    def acknowledge(self, now: float, ack: Message) -> None:
        accepted = ack.result == mav.MAV_RESULT_ACCEPTED
        result = enum_name("MAV_RESULT", ack.result)
        if ack.command == mav.MAV_CMD_GUIDED_CHANGE_HEADING:
            if ack.result == mav.MAV_RESULT_UNSUPPORTED:
                self._release()
                raise UnsupportedVehicle(
                    "this build of ArduPlane has no MAV_CMD_GUIDED_CHANGE_HEADING; "
                    "it needs AP_PLANE_OFFBOARD_GUIDED_SLEW_ENABLED"
                )
            if accepted:
                waited, self._unanswered_since = now - self._unanswered_since, math.inf
                if self._ending and 0 <= waited <= 2 * COURSE_REPEAT:
                    self._channel.command_long(mav.MAV_CMD_NAV_LOITER_UNLIM)
        elif ack.command == mav.MAV_CMD_GUIDED_CHANGE_SPEED:
            self._speed_answered = ack.result != mav.MAV_RESULT_TEMPORARILY_REJECTED
            if not accepted:
                self._warn(
                    f"the plane refused an airspeed of {self._speed:g} m/s ({result}) and keeps "
                    "its own; allowed: AIRSPEED_MIN to AIRSPEED_MAX"
                )
        elif ack.command == mav.MAV_CMD_NAV_LOITER_UNLIM:
            if accepted:
                self._release()
            else:
                self._warn(f"the plane refused to loiter ({result}); circling it by course")

    def is_safe(self, now: float) -> bool:
        return math.isnan(self._heading)

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning(text)
