"""A command, as each kind of vehicle needs to hear it."""

import logging
import math

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav
from minimax_nav.mavlink.frames import course_degrees, ned_from_enu, yaw_ned
from minimax_nav.mavlink.settings import LinkSettings

log = logging.getLogger(__name__)

# Set bits are ignored. ArduCopter reads position and velocity as wholes, so altitude is held
# through the vertical velocity and not by a z position.
VELOCITY_AND_YAW = 2503
VELOCITY_AND_YAW_RATE = 1479
CLIMB_GAIN = 0.5  # m/s for each metre of error
MAX_CLIMB = 1.0  # m/s
ALTITUDE_RESET = 3.0  # metres between two positions that only the estimator can cause
FINAL_STOPS = 0.5  # seconds of zero velocity before the link ends

COURSE_GAP = 0.09  # seconds; each command costs an acknowledgement
COURSE_REPEAT = 0.25
CIRCLE_RATE = math.radians(10)  # a second
CIRCLE_TIME = 5.0
ACK_SILENCE = 3.0


class UnsupportedVehicle(InputError):
    """The link cannot steer this vehicle. The message says what it is."""


class Multirotor:
    """Velocity and yaw setpoints, at the altitude that the pilot handed over at."""

    def __init__(self, channel: Channel, settings: LinkSettings, *, always: bool) -> None:
        self._channel, self._period = channel, 1 / settings.rate
        self._always = always  # PX4 enters OFFBOARD only while setpoints are streaming
        self._altitude = self._up = math.nan
        self._sent = -math.inf
        self._stopping_since = math.inf
        self._active = False

    @property
    def due(self) -> float:
        return self._sent + self._period if self._active or self._always else math.inf

    def steer(self, now: float, command: Command, active: bool, up: float | None = None) -> None:
        """`active`: the pilot has handed over. `up`: the altitude, if a position just came."""
        self._active = active
        if not active:
            self._altitude = math.nan
        elif up is not None and math.isfinite(up):
            change = up - self._up
            self._up = up
            if math.isnan(self._altitude) or abs(change) > ALTITUDE_RESET:
                self._altitude = up
        if command.hold is Hold.SHUTDOWN:
            self._stopping_since = min(self._stopping_since, now)
        if now < self.due and not (active and up is not None):
            return
        self._sent = now
        flying = active and command.status is Status.FLYING
        east, north = command.velocity if flying else (0.0, 0.0)
        blind = math.isnan(self._altitude) or command.hold in (Hold.STALE_POSE, Hold.SHUTDOWN)
        climb = 0.0 if blind else CLIMB_GAIN * (self._altitude - self._up)
        self._channel.out.set_position_target_local_ned_send(
            int(now * 1000) % 2**32,
            *self._channel.target,
            mav.MAV_FRAME_LOCAL_NED,
            VELOCITY_AND_YAW if flying else VELOCITY_AND_YAW_RATE,
            *(0, 0, 0),
            *ned_from_enu(east, north, min(max(climb, -MAX_CLIMB), MAX_CLIMB)),
            *(0, 0, 0),
            yaw_ned(command.heading) if flying else 0,
            0,
        )

    def left_mode(self) -> None:
        """Setpoints time out, so none can be left over."""

    def acknowledge(self, now: float, ack: Message) -> None:
        """Setpoints are never acknowledged."""

    def is_safe(self, now: float) -> bool:
        """Whether the link may fall silent, after a shutdown."""
        return not self._active or now - self._stopping_since >= FINAL_STOPS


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
