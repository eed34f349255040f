"""A command, as ArduPlane needs to hear it."""

import logging
import math

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.feed import DISTRUSTED
from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav
from minimax_nav.mavlink.course_lead import CourseLead
from minimax_nav.mavlink.firmware import PLANE, UnsupportedVehicle
from minimax_nav.mavlink.frames import course_degrees
from minimax_nav.mavlink.parking import PROOF, Parking, Stage
from minimax_nav.mavlink.position import Fix
from minimax_nav.mavlink.settings import LinkSettings

log = logging.getLogger(__name__)

COURSE_GAP = 0.09  # seconds; each command costs an acknowledgement
COURSE_REPEAT = 0.25
LOST_TURN = math.radians(10)  # a second, for a plane that has never given its position
CIRCLE_TIME = 5.0
FRESH_START = 1.0  # seconds after a hand-over in which an arrival may be the last flight's
ACK_SILENCE = 3.0
LOITER = 12  # the mode's number


class Plane:
    """Courses over the ground. ArduPlane keeps the last one for ever, unless its mode changes.

    In a hold the navigator's heading steers a clear circle, from which guidance can go on. On
    arrival, at shutdown or after `CIRCLE_TIME`, `Parking` may leave the plane to its autopilot.
    """

    def __init__(
        self,
        channel: Channel,
        settings: LinkSettings,
        speed: float,
        parking: Parking,
        lead: CourseLead,
    ) -> None:
        self._channel, self._speed, self._parking = channel, speed, parking
        self._lead, self._acceleration = lead, settings.turn_acceleration
        self._warned: set[str] = set()
        self._inherited = True  # a link that was killed may have left a course in force
        self._release()

    def _release(self) -> None:
        self._forget_course()
        self._active_since = self._holding_since = self._urgent_since = math.inf
        self._ending = False
        self._parking.cancel()

    def _forget_course(self) -> None:
        self._heading = math.nan  # until one is sent, the plane circles by itself
        self._sent, self._unanswered_since = -math.inf, math.inf
        self._speed_answered = False

    @property
    def due(self) -> float:
        return math.inf if math.isnan(self._heading) else self._sent + COURSE_REPEAT

    def steer(self, now: float, command: Command, active: bool, fix: Fix | None = None) -> None:
        """`active`: the pilot has handed over. `fix`: a position, if one just came."""
        parking = self._parking
        if fix and command.hold not in DISTRUSTED:
            parking.locate(now, fix)
            self._lead.observe(now, fix.course)
        if not active:
            self._release()
            return
        self._time_hold(now, command)
        parking.tick(now, math.isfinite(self._urgent_since))
        if parking.stage in (Stage.RETURNING, Stage.PARKED):
            return
        overdue = now - self._sent >= COURSE_REPEAT - 1e-9
        if parking.is_located or command.status is Status.FLYING:
            heading = self._lead.ahead_of(now, command.heading)
            if overdue or (heading != self._heading and now - self._sent >= COURSE_GAP):
                self._send(now, heading)
        elif not math.isnan(self._heading):
            if overdue:
                self._send(now, self._heading - LOST_TURN * COURSE_REPEAT)
        elif self._inherited and self._ending:
            self._send(now, command.heading)

    def _time_hold(self, now: float, command: Command) -> None:
        self._active_since = min(self._active_since, now)
        there = command.status is Status.ARRIVED or command.hold is Hold.HOME
        arrived = there and now - self._active_since >= FRESH_START
        passing = command.status is Status.FLYING or command.hold is Hold.PLANNING
        self._holding_since = math.inf if passing else min(self._holding_since, now)
        long = now - self._holding_since >= CIRCLE_TIME
        shutdown = command.hold is Hold.SHUTDOWN
        self._ending = long or shutdown or arrived
        # A circle that is steered without positions drifts, and the autopilot's does not.
        urgent = shutdown or (long and self._parking.is_blind(now))
        self._urgent_since = min(self._urgent_since, now) if urgent else math.inf

    def keeps(self, now: float, heartbeat: Message) -> bool:
        """Whether the plane is still the link's, in the mode that a heartbeat shows."""
        if PLANE.is_guided(heartbeat):
            if self._parking.entered_guided():
                self._send_speed()  # the circle was drawn for it, and a change of mode clears it
            return True
        self._inherited = False
        self._forget_course()
        return heartbeat.custom_mode == LOITER and self._parking.entered_loiter(now)

    def _send(self, now: float, heading: float) -> None:
        self._heading, self._sent, self._inherited = heading, now, False
        self._channel.command_int(
            mav.MAV_CMD_GUIDED_CHANGE_HEADING,
            mav.HEADING_TYPE_COURSE_OVER_GROUND,
            course_degrees(heading),
            self._acceleration,
        )
        if not self._speed_answered:
            self._send_speed()
        self._unanswered_since = min(self._unanswered_since, now)
        if now - self._unanswered_since > ACK_SILENCE:
            self._warn("the plane is not accepting its course commands")

    def _send_speed(self) -> None:
        airspeed = mav.SPEED_TYPE_AIRSPEED
        self._channel.command_int(mav.MAV_CMD_GUIDED_CHANGE_SPEED, airspeed, self._speed, 0)

    def acknowledge(self, now: float, ack: Message) -> None:
        """LOITER's answer is ignored: ArduPlane accepts it even if it then keeps its mode."""
        accepted = ack.result == mav.MAV_RESULT_ACCEPTED
        if ack.command == mav.MAV_CMD_GUIDED_CHANGE_HEADING:
            if ack.result == mav.MAV_RESULT_UNSUPPORTED:
                self._release()
                raise UnsupportedVehicle(
                    "this build of ArduPlane has no MAV_CMD_GUIDED_CHANGE_HEADING; "
                    "it needs AP_PLANE_OFFBOARD_GUIDED_SLEW_ENABLED"
                )
            if accepted:
                waited, self._unanswered_since = now - self._unanswered_since, math.inf
                if self._ending and 0 <= waited <= PROOF:
                    urgent_for = now - self._urgent_since
                    self._parking.propose(now, urgent_for if urgent_for >= 0 else None)
        elif ack.command == mav.MAV_CMD_GUIDED_CHANGE_SPEED:
            self._speed_answered = ack.result != mav.MAV_RESULT_TEMPORARILY_REJECTED
            if not accepted:
                self._warn(
                    f"the plane refused an airspeed of {self._speed:g} m/s "
                    f"({enum_name('MAV_RESULT', ack.result)}) and keeps its own; "
                    "allowed: AIRSPEED_MIN to AIRSPEED_MAX"
                )
        elif ack.command == mav.MAV_CMD_DO_REPOSITION:
            self._parking.acknowledge(now, ack)

    def is_safe(self, now: float) -> bool:
        return math.isnan(self._heading) and self._parking.stage is not Stage.RETURNING

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning(text)
