"""Leaving a plane to its autopilot, on a circle that is clear of the hard limits.

LOITER circles the place where it is chosen. GUIDED can be given any circle, but ArduPlane 4.6
ignores it while a course is in force, and only a change of mode clears the course. So the way to
our own circle is through LOITER and straight back.
"""

import logging
import math
from enum import Enum, auto

from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mavlink.channel import DEGREE, Channel, Message, enum_name, mav
from minimax_nav.mavlink.position import Fix, Locator
from minimax_nav.mavlink.vehicle_keeper import VehicleKeeper
from minimax_nav.zones.geo import to_lat_lon

log = logging.getLogger(__name__)

PROOF = 0.5  # seconds for which an accepted command shows that the plane is in GUIDED
MODE_WAIT = 3.0  # seconds for a change of mode to show
SETTLE = 4.0  # seconds for which a plane that must be left may go on turning on to its circle
LAST_RESORT = 6.0  # seconds after which any LOITER is better than a straight course
ON_CIRCLE = 0.15  # of its radius


class Stage(Enum):
    STEERED = auto()
    OFFERED = auto()  # the circle was sent in GUIDED, to learn whether it is accepted
    CLEARING = auto()  # LOITER was asked for, to clear the course
    RETURNING = auto()  # in LOITER, and the circle was sent with a change of mode
    PARKED = auto()  # the autopilot is flying, and no course is in force


class Parking:
    def __init__(
        self, channel: Channel, navigator: Navigator, locator: Locator, vehicle: VehicleKeeper
    ) -> None:
        self._channel, self._navigator = channel, navigator
        self._locator, self._vehicle = locator, vehicle
        self._fix: Fix | None = None
        self._fix_at = -math.inf
        self.cancel()

    def cancel(self) -> None:
        self.stage = Stage.STEERED
        self._sent = self._loiter_at = -math.inf
        self._loiter_since = self._returning_since = math.inf
        self._circle = 0.0, 0.0, 0.0, 0.0, 0.0  # radius, anticlockwise, lat, lon, altitude
        self._refused = False
        self._said: set[str] = set()

    @property
    def is_located(self) -> bool:
        return self._fix is not None

    def locate(self, now: float, fix: Fix) -> None:
        self._fix, self._fix_at = fix, now

    def is_blind(self, now: float) -> bool:
        return now - self._fix_at > self._navigator.mission.max_pose_age

    def propose(self, now: float, urgent_for: float | None) -> None:
        """Call when a course has just been accepted, so the plane is not back with its pilot.

        `urgent_for`: seconds since the link could no longer go on steering, or None if it can.
        """
        if self.stage in (Stage.RETURNING, Stage.PARKED):
            return
        short = self._loiter_shortfall(now)
        if short <= 0:
            self.stage = Stage.STEERED
            self._ask_for_loiter(now)
        elif urgent_for is None:
            self._say(logging.INFO, "LOITER is not clear here; steering a circle that is")
        elif not self._refused and self._draw_circle():
            if urgent_for >= SETTLE or self._is_on_circle():
                if self.stage is Stage.STEERED:
                    self.stage = Stage.OFFERED
                self._send_circle(now, change_mode=False)
        elif urgent_for >= LAST_RESORT or not self.is_located:
            self._say(
                logging.ERROR,
                "asking for LOITER, which may cross a hard limit: the autopilot could not be "
                "given a clear circle. Take the plane over",
            )
            self._ask_for_loiter(now)

    def tick(self, now: float, urgent: bool) -> None:
        if self.stage is Stage.RETURNING and now - self._returning_since > MODE_WAIT:
            self._give_up("no answer")
        elif self.stage in (Stage.OFFERED, Stage.PARKED) and not urgent:
            self.cancel()

    def entered_loiter(self, now: float) -> bool:
        """Whether this is the LOITER that only clears the course."""
        if self.stage is Stage.CLEARING and now - self._loiter_at <= MODE_WAIT:
            self.stage, self._returning_since = Stage.RETURNING, now
        if self.stage is Stage.RETURNING:  # only on a heartbeat, or the pilot might be flying
            self._send_circle(now, change_mode=True)
        return self.stage is Stage.RETURNING

    def acknowledge(self, now: float, ack: Message) -> None:
        """The answer to a circle."""
        accepted, result = (
            ack.result == mav.MAV_RESULT_ACCEPTED,
            enum_name("MAV_RESULT", ack.result),
        )
        if self.stage is Stage.RETURNING:
            # FAILED answers an offer that was still on its way when the mode changed.
            if not accepted and ack.result != mav.MAV_RESULT_FAILED:
                self._give_up(result)
        elif self.stage in (Stage.OFFERED, Stage.CLEARING):
            if accepted and now - self._sent <= PROOF:
                self.stage = Stage.CLEARING
                self._ask_for_loiter(now)
            elif not accepted and ack.result != mav.MAV_RESULT_FAILED:
                self.stage, self._refused = Stage.STEERED, True
                self._say(logging.WARNING, f"the plane refused the clear circle ({result})")

    def entered_guided(self) -> bool:
        """Whether the autopilot has just taken up our circle."""
        if self.stage is not Stage.RETURNING:
            return False
        self.stage = Stage.PARKED
        log.info("the autopilot is flying the clear circle by itself, in GUIDED")
        return True

    def _loiter_shortfall(self, now: float) -> float:
        """Metres by which LOITER might cross a hard limit."""
        if self._fix is None:
            return math.inf
        loiter, wind = self._vehicle.loiter, math.hypot(*self._navigator.wind)
        unseen = (now - self._fix_at) * (loiter.airspeed + wind)
        return loiter.reach(wind) + unseen - self._navigator.clearance(self._fix.x, self._fix.y)

    def _is_on_circle(self) -> bool:
        circle, fix = self._navigator.circle, self._fix
        if circle is None or fix is None:
            return False
        off = math.hypot(fix.x - circle.x, fix.y - circle.y) - circle.radius
        return abs(off) <= ON_CIRCLE * circle.radius

    def _draw_circle(self) -> bool:
        circle, origin, altitude = (
            self._navigator.circle,
            self._locator.origin,
            self._locator.altitude,
        )
        if circle is None or origin is None or altitude is None:
            return False
        lat, lon = to_lat_lon(origin, circle.x, circle.y)
        radius = circle.radius - self._vehicle.loiter.widening(circle.radius)
        radius /= self._vehicle.thinning  # the autopilot scales it up again
        self._circle = radius, float(circle.side > 0), lat, lon, altitude
        return True

    def _send_circle(self, now: float, *, change_mode: bool) -> None:
        radius, anticlockwise, lat, lon, altitude = self._circle
        self._sent = now
        self._channel.out.command_int_send(
            *self._channel.target,
            *(mav.MAV_FRAME_GLOBAL, mav.MAV_CMD_DO_REPOSITION, 0, 0),
            *(-1, mav.MAV_DO_REPOSITION_FLAGS_CHANGE_MODE * change_mode, radius, anticlockwise),
            *(round(lat * DEGREE), round(lon * DEGREE), altitude),
        )

    def _ask_for_loiter(self, now: float) -> None:
        if now - self._loiter_at > MODE_WAIT:
            self._loiter_since = now
        elif now - self._loiter_since > MODE_WAIT:
            self._say(logging.WARNING, "the plane does not enter LOITER; circling it by course")
        self._loiter_at = now
        self._channel.command_long(mav.MAV_CMD_NAV_LOITER_UNLIM)

    def _give_up(self, cause: str) -> None:
        self.stage = Stage.PARKED  # if it did after all, a course now would be left in force
        log.error(
            "the plane has not confirmed the clear circle (%s), and its LOITER may cross a hard "
            "limit: take it over",
            cause,
        )

    def _say(self, level: int, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            log.log(level, text)
