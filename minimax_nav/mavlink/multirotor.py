"""A command, as a multirotor needs to hear it."""

import math

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.mavlink.channel import Channel, Message, mav
from minimax_nav.mavlink.firmware import PX4, Firmware
from minimax_nav.mavlink.frames import ned_from_enu, yaw_ned
from minimax_nav.mavlink.position import ALTITUDE_RESET, Fix
from minimax_nav.mavlink.settings import LinkSettings

# Set bits are ignored. ArduCopter reads position and velocity as wholes, so altitude is held
# through the vertical velocity and not by a z position.
VELOCITY_AND_YAW = 2503
VELOCITY_AND_YAW_RATE = 1479
CLIMB_GAIN = 0.5  # m/s for each metre of error
MAX_CLIMB = 1.0  # m/s
FINAL_STOPS = 0.5  # seconds of zero velocity before the link ends


class Multirotor:
    """Velocity and yaw setpoints, at the altitude that the pilot handed over at."""

    def __init__(self, channel: Channel, settings: LinkSettings, firmware: Firmware) -> None:
        self._channel, self._period = channel, 1 / settings.rate
        self._firmware = firmware
        self._always = firmware is PX4  # PX4 enters OFFBOARD only while setpoints are streaming
        self._altitude = self._up = math.nan
        self._sent = -math.inf
        self._stopping_since = math.inf
        self._active = False

    @property
    def due(self) -> float:
        return self._sent + self._period if self._active or self._always else math.inf

    def steer(self, now: float, command: Command, active: bool, fix: Fix | None = None) -> None:
        """`active`: the pilot has handed over. `fix`: a position, if one just came."""
        self._active, up = active, fix.up if fix else None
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

    def keeps(self, now: float, heartbeat: Message) -> bool:
        """Whether the vehicle is the link's, in the mode that a heartbeat shows."""
        return self._firmware.is_guided(heartbeat)

    def acknowledge(self, now: float, ack: Message) -> None:
        """Setpoints are never acknowledged."""

    def is_safe(self, now: float) -> bool:
        """Whether the link may fall silent, after a shutdown."""
        return not self._active or now - self._stopping_since >= FINAL_STOPS
