"""The link's logic: bytes and the time go in, bytes come out. It reads no clock and no socket."""

import logging
import math
from collections.abc import Callable

from minimax_nav.guidance.command import WAITING, Hold, Status
from minimax_nav.guidance.events import Engaged, HandOver, Imposed, Pose, Tick
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.channel import Channel, Message, mav
from minimax_nav.mavlink.course_lead import CourseLead
from minimax_nav.mavlink.fence_download import FenceDownload
from minimax_nav.mavlink.fence_keeper import FenceKeeper
from minimax_nav.mavlink.firmware import PLANE, PX4, Firmware, check_airframe, identify
from minimax_nav.mavlink.multirotor import Multirotor
from minimax_nav.mavlink.news import News
from minimax_nav.mavlink.parking import Parking
from minimax_nav.mavlink.plane import Plane
from minimax_nav.mavlink.position import Fix, Locator
from minimax_nav.mavlink.sensor import Sensor
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mavlink.streams import Streams
from minimax_nav.mavlink.vehicle_keeper import VehicleKeeper

log = logging.getLogger(__name__)

HEARTBEAT_TIMEOUT = 3.5
POSITION_INTERVAL = 0.1
STATE_INTERVAL = 0.2  # so that little of a pilot's flying is learned as the navigator's
ORIGIN_POLL = 5.0


class _Autopilot:
    """What is known of the autopilot, from its first heartbeat on."""

    def __init__(
        self,
        firmware: Firmware,
        vehicle: VehicleKeeper,
        steering: Multirotor | Plane,
        streams: Streams,
    ) -> None:
        self.firmware, self.vehicle = firmware, vehicle
        self.steering, self.streams = steering, streams
        self.heard = -math.inf
        self.guided = self.armed = self.airborne = self.has_flown = False

    @property
    def withheld(self) -> str:
        """Why the vehicle is not the link's to steer. A setpoint would cut a take-off short."""
        if not self.guided:
            return f"the mode is not {self.firmware.mode_name}"
        if not self.armed:
            return "the vehicle is not armed"
        return "" if self.airborne else "on the ground, taking off or landing"


class Link:
    """Call `receive` with what arrives, and `tick` after it and no later than `due`.

    Both raise `UnsupportedVehicle`.
    """

    def __init__(
        self,
        runtime: Runtime,
        settings: LinkSettings,
        sensor: Sensor | None,
        write: Callable[[bytes], object],
    ) -> None:
        self.runtime, self.settings, self._sensor = runtime, settings, sensor
        self.command = WAITING  # the one in force
        self._channel = Channel(settings, write)
        self._locator = Locator(runtime.mission.origin)
        self._autopilot: _Autopilot | None = None
        self._fence: FenceKeeper | None = None
        self._strangers: set[int] = set()
        self._handed_over = self._stopping = False
        self._beat_at = self._origin_at = -math.inf
        self._news = News(self._channel)

    @property
    def due(self) -> float:
        return min(self._beat_at + 1, self._autopilot.steering.due if self._autopilot else math.inf)

    def receive(self, now: float, data: bytes) -> bool:
        """Returns whether any of it came from this vehicle's autopilot."""
        ours = False
        for message in self._channel.parse(data):
            kind = message.get_msgId()
            if kind == mav.MAVLINK_MSG_ID_HEARTBEAT:
                self._meet(now, message)
            sensor = self._sensor
            if (
                sensor
                and kind == sensor.kind
                and (read := sensor.read(now, message, self._channel))
            ):
                self.runtime.take(read)
            direct = (message.get_srcSystem(), message.get_srcComponent()) == self._channel.target
            if direct and self._autopilot and self._channel.is_for_us(message):
                ours = True
                self._hear(now, self._autopilot, message)
        return ours

    def tick(self, now: float) -> None:
        if now - self._beat_at >= 1:
            self._beat_at = now
            self._channel.heartbeat()
        autopilot = self._autopilot
        if autopilot and now - autopilot.heard <= HEARTBEAT_TIMEOUT and not self._stopping:
            autopilot.streams.tick(now)
            autopilot.vehicle.tick(now, self._locator.altitude)
            self._ask_for_origin(now)
            if self._fence:
                self._fence.tick(now, self._locator.origin)
        self._steer(now)
        self._news.tell(now, self.command)
        self._news.warn(now, self.command.warning)
        if autopilot and not self._unread(autopilot):
            self._news.warn(now, self.runtime.goal_problem)

    def stop(self) -> None:
        """Begin to shut down. Go on calling `receive` and `tick` until `is_safe`."""
        self._stopping = True

    def is_safe(self, now: float) -> bool:
        return self._autopilot is None or self._autopilot.steering.is_safe(now)

    def _meet(self, now: float, heartbeat: Message) -> None:
        if heartbeat.autopilot == mav.MAV_AUTOPILOT_INVALID or self._autopilot:
            return
        system = heartbeat.get_srcSystem()
        if system != self.settings.system:
            if system not in self._strangers:
                self._strangers.add(system)
                log.warning("ignoring system %d: `system` is %d", system, self.settings.system)
        elif not _is_booting_or_payload(heartbeat):
            self._adopt(now, identify(heartbeat), heartbeat.get_srcComponent())

    def _adopt(self, now: float, firmware: Firmware, component: int) -> None:
        channel, mission = self._channel, self.runtime.mission
        channel.autopilot = component
        vehicle = VehicleKeeper(now, channel, firmware, self.settings, self.runtime)
        steering: Multirotor | Plane
        if firmware is PLANE:
            parking = Parking(channel, self.runtime.navigator, self._locator, vehicle)
            steering = Plane(channel, self.settings, mission.speed, parking, CourseLead(vehicle))
        else:
            steering = Multirotor(channel, self.settings, firmware)
        sensed = [self._sensor.stream] if self._sensor and self._sensor.stream is not None else []
        intervals = {
            **dict.fromkeys(sensed, STATE_INTERVAL),
            self._locator.source: min(POSITION_INTERVAL, mission.sample_time),
            **dict.fromkeys(firmware.streams, STATE_INTERVAL),
        }
        streams = Streams(channel, intervals, rationed=firmware is PX4)
        self._autopilot = _Autopilot(firmware, vehicle, steering, streams)
        if self.settings.fence:
            download = FenceDownload(channel, firmware)
            self._fence = FenceKeeper(download, self.runtime)

    def _hear(self, now: float, autopilot: _Autopilot, message: Message) -> None:
        kind = message.get_msgId()
        if kind == mav.MAVLINK_MSG_ID_HEARTBEAT:
            if now - autopilot.heard > HEARTBEAT_TIMEOUT:
                name = autopilot.firmware.name
                log.info("connected to %s, system %d", name, self.settings.system)
                self._start_afresh(now, autopilot)
            autopilot.heard = now
            autopilot.guided = autopilot.steering.keeps(now, message)
            autopilot.armed = bool(message.base_mode & mav.MAV_MODE_FLAG_SAFETY_ARMED)
            autopilot.airborne &= autopilot.armed
            self._steer(now)
        elif kind == mav.MAVLINK_MSG_ID_EXTENDED_SYS_STATE:
            if not autopilot.has_flown:  # later, a wild value must not abandon a plane
                check_airframe(autopilot.firmware, message)
            autopilot.airborne = message.landed_state == mav.MAV_LANDED_STATE_IN_AIR
            autopilot.has_flown |= autopilot.airborne
            self._steer(now)
        elif kind == mav.MAVLINK_MSG_ID_COMMAND_ACK:
            if message.command == mav.MAV_CMD_SET_MESSAGE_INTERVAL:
                autopilot.streams.acknowledge(message)
            else:
                autopilot.steering.acknowledge(now, message)
        else:
            if kind == mav.MAVLINK_MSG_ID_PARAM_VALUE:
                autopilot.vehicle.parameters.receive(now, message)
            boots = self._locator.boots
            fix = self._locator.receive(message)
            if self._locator.boots != boots:
                self._start_afresh(now, autopilot)
            if fix:
                autopilot.streams.time(kind, fix.stamp)
                self.runtime.take(Pose(now, fix.stamp, fix.x, fix.y))
                self._steer(now, fix)
            elif self._fence:
                self._fence.download.receive(now, message)

    def _start_afresh(self, now: float, autopilot: _Autopilot) -> None:
        autopilot.streams.renew(now)
        autopilot.vehicle.parameters.refresh()
        self._origin_at = -math.inf
        if self._fence:
            self._fence.download.refresh()

    def _ask_for_origin(self, now: float) -> None:
        if not self._locator.is_global and now - self._origin_at > ORIGIN_POLL:
            self._origin_at = now
            origin = mav.MAVLINK_MSG_ID_GPS_GLOBAL_ORIGIN
            self._channel.command_long(mav.MAV_CMD_REQUEST_MESSAGE, origin)

    def _steer(self, now: float, fix: Fix | None = None) -> None:
        autopilot = self._autopilot
        if autopilot is None:
            details = f"no heartbeat from system {self.settings.system}"
            self._command(now, False, (Hold.SHUTDOWN if self._stopping else Hold.WAITING, details))
            return
        handed_over = not autopilot.withheld
        if handed_over and not self._handed_over:
            self._begin_flight(now, autopilot)
        self._handed_over = handed_over
        hold = self._hold(now, autopilot)
        active = handed_over and not (self._fence and self._fence.download.may_be_breach)
        self._command(now, active, hold)
        autopilot.steering.steer(now, self.command, active, fix)

    def _command(self, now: float, engaged: bool, hold: tuple[Hold, str] | None) -> None:
        for event in (Engaged(now, engaged), Imposed(now, *hold or ()), Tick(now)):
            self.runtime.take(event)
        command, doubt = self.runtime.command, self._locator.doubt
        if doubt and not hold and command.status is Status.HOLDING:
            command = command._replace(reason=f"{command.reason}; {doubt}")
        self.command = command

    def _begin_flight(self, now: float, autopilot: _Autopilot) -> None:
        self.runtime.take(HandOver(now))
        autopilot.vehicle.parameters.refresh()
        if self._fence:
            self._fence.download.refresh()

    def _hold(self, now: float, autopilot: _Autopilot) -> tuple[Hold, str] | None:
        """The link's own reason not to fly, whatever the navigator says."""
        if self._stopping:
            return Hold.SHUTDOWN, ""
        if (silence := now - autopilot.heard) > HEARTBEAT_TIMEOUT:
            return Hold.STALE_POSE, f"no heartbeat for {silence:.1f} s"
        if autopilot.withheld:
            return Hold.NOT_ENGAGED, autopilot.withheld
        return (Hold.WAITING, unread) if (unread := self._unread(autopilot)) else None

    def _unread(self, autopilot: _Autopilot) -> str:
        """What the navigator has yet to be told, of the fence or the vehicle."""
        return (self._fence.problem if self._fence else "") or autopilot.vehicle.problem


def _is_booting_or_payload(heartbeat: Message) -> bool:
    """ArduCopter calls itself generic while it boots, and some gimbals claim to be autopilots."""
    payloads = (mav.MAV_TYPE_GIMBAL, mav.MAV_TYPE_CAMERA, mav.MAV_TYPE_ONBOARD_CONTROLLER)
    booting = heartbeat.system_status in (mav.MAV_STATE_BOOT, mav.MAV_STATE_CALIBRATING)
    return (booting and heartbeat.type == mav.MAV_TYPE_GENERIC) or heartbeat.type in payloads
