"""The link's logic: bytes and the time go in, bytes come out. It reads no clock and no socket."""

import logging
import math
from collections.abc import Callable

from minimax_nav.guidance.command import WAITING, Hold, Status
from minimax_nav.guidance.events import Engaged, HandOver, Imposed, Pose, Tick
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.battery import BatteryKeeper
from minimax_nav.mavlink.channel import Channel, Message, mav
from minimax_nav.mavlink.course_lead import CourseLead
from minimax_nav.mavlink.download import Download, Turn
from minimax_nav.mavlink.fence_download import FenceDownload
from minimax_nav.mavlink.fence_keeper import FenceKeeper
from minimax_nav.mavlink.firmware import PLANE, PX4, Firmware, check_airframe, identify
from minimax_nav.mavlink.home import HomeKeeper, Recall
from minimax_nav.mavlink.mission_download import MissionDownload
from minimax_nav.mavlink.mission_keeper import MissionKeeper
from minimax_nav.mavlink.multirotor import Multirotor
from minimax_nav.mavlink.news import News
from minimax_nav.mavlink.parking import Parking
from minimax_nav.mavlink.plane import Plane
from minimax_nav.mavlink.position import Fix, Locator
from minimax_nav.mavlink.progress import ProgressReport
from minimax_nav.mavlink.sensor import Sensor
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mavlink.streams import Streams
from minimax_nav.mavlink.vehicle_keeper import VehicleKeeper

log = logging.getLogger(__name__)

HEARTBEAT_TIMEOUT = 3.5
POSITION_INTERVAL = 0.1
STATE_INTERVAL = 0.2  # so that little of a pilot's flying is learned as the navigator's
SLOW_INTERVAL = 1.0  # of home and the battery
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
        settings.check_learner(runtime.mission.learner)
        self.runtime, self.settings, self._sensor = runtime, settings, sensor
        self.command = WAITING  # the one in force
        # Its owner's reason not to fly, which stands where the link has none.
        self.asked_hold: Callable[[], tuple[Hold, str] | None] = lambda: None
        self._channel = Channel(settings, write)
        self._locator = Locator(runtime.mission.origin)
        self._autopilot: _Autopilot | None = None
        self._fence: FenceKeeper | None = None
        self._mission: MissionKeeper | None = None
        self._battery: BatteryKeeper | None = None
        self._downloads: list[Download] = []
        self._strangers: set[int] = set()
        self._handed_over = self._stopping = False
        self._beat_at = self._origin_at = -math.inf
        self._news = News(self._channel)
        self._home = HomeKeeper(runtime, self._news)
        self._progress = ProgressReport(self._news)
        self._recall = Recall(self._channel, runtime, self._news, settings.return_channel)
        for sentence in () if settings.autopilot_mission else runtime.mission.left_out:
            self._news.relay(sentence)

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
            if self._autopilot:
                self._recall.receive(now, message, self._autopilot.withheld)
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
            self._tend(now, autopilot)
        self._steer(now)
        self._news.tell(now, self.command)
        self._progress.tell(self.command, self.runtime.navigator.progress)
        self._news.warn(now, self.command.warning)
        if self._mission:
            self._news.warn(now, self._mission.refusal)
        if autopilot and not self._unread(autopilot):
            self._news.warn(now, self.runtime.goal_problem)

    def stop(self) -> None:
        """Begin to shut down. Go on calling `receive` and `tick` until `is_safe`."""
        self._stopping = True

    def is_safe(self, now: float) -> bool:
        return self._autopilot is None or self._autopilot.steering.is_safe(now)

    def _tend(self, now: float, autopilot: _Autopilot) -> None:
        for download in self._downloads:
            download.tick(now)
        if self._fence:
            self._fence.place(now, self._locator.origin)
        if self._mission and not self._unread_limits(autopilot):
            self._mission.place(now, self._locator.origin, self._home.home)
        if self._battery:
            self._battery.tick(now, autopilot.armed, autopilot.airborne)
        self._news.flush(now)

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
        streams = Streams(channel, self._intervals(firmware), rationed=firmware is PX4)
        self._autopilot = _Autopilot(firmware, vehicle, steering, streams)
        turn = Turn()
        if self.settings.fence:
            self._fence = FenceKeeper(FenceDownload(channel, firmware, turn), self.runtime)
        if self.settings.autopilot_mission:
            download = MissionDownload(channel, firmware, turn)
            self._mission = MissionKeeper(download, self.runtime, self._news)
        self._downloads = [keeper.download for keeper in (self._fence, self._mission) if keeper]
        if (reserve := self.settings.battery_reserve) is not None:
            self._battery = BatteryKeeper(self.runtime, firmware, self._news, reserve)

    def _intervals(self, firmware: Firmware) -> dict[int, float]:
        """Seconds between the messages of each stream that the link needs."""
        intervals = {mav.MAVLINK_MSG_ID_HOME_POSITION: SLOW_INTERVAL}
        if self.settings.battery_reserve is not None:
            intervals[mav.MAVLINK_MSG_ID_BATTERY_STATUS] = SLOW_INTERVAL
        if self.settings.return_channel:
            intervals[mav.MAVLINK_MSG_ID_RC_CHANNELS] = STATE_INTERVAL
        sensed = [self._sensor.stream] if self._sensor and self._sensor.stream is not None else []
        first = {
            **dict.fromkeys(sensed, STATE_INTERVAL),
            self._locator.source: min(POSITION_INTERVAL, self.runtime.mission.sample_time),
            **dict.fromkeys(firmware.streams, STATE_INTERVAL),
        }
        return first | {kind: gap for kind, gap in intervals.items() if kind not in first}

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
            elif kind == mav.MAVLINK_MSG_ID_HOME_POSITION:
                self._home.receive(now, message, self._locator.origin)
            elif kind == mav.MAVLINK_MSG_ID_BATTERY_STATUS and self._battery:
                self._battery.receive(now, message, autopilot.airborne)
            boots = self._locator.boots
            fix = self._locator.receive(message)
            if self._locator.boots != boots:
                self._start_afresh(now, autopilot)
            if fix:
                autopilot.streams.time(kind, fix.stamp)
                self.runtime.take(Pose(now, fix.stamp, fix.x, fix.y))
                self._steer(now, fix)
            else:
                for download in self._downloads:
                    download.receive(now, message)

    def _start_afresh(self, now: float, autopilot: _Autopilot) -> None:
        autopilot.streams.renew(now)
        self._origin_at = -math.inf
        self._read_again(autopilot)

    def _read_again(self, autopilot: _Autopilot) -> None:
        autopilot.vehicle.parameters.refresh()
        for download in self._downloads:
            download.refresh()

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
            self.runtime.take(HandOver(now))
            self._read_again(autopilot)
        self._handed_over = handed_over
        hold = self._hold(now, autopilot)
        active = handed_over and not (self._fence and self._fence.download.may_be_breach)
        self._command(now, active, hold)
        autopilot.steering.steer(now, self.command, active, fix)

    def _command(self, now: float, engaged: bool, hold: tuple[Hold, str] | None) -> None:
        imposed = Imposed(now, *hold or self.asked_hold() or ())
        for event in (Engaged(now, engaged), imposed, Tick(now)):
            self.runtime.take(event)
        command, doubt = self.runtime.command, self._locator.doubt
        if hold and command.status is Status.ARRIVED and self._awaits_mission:
            command = command.held(*hold)  # it is at the file's goal, which is not this flight's
        if doubt and not hold and command.status is Status.HOLDING:
            command = command._replace(reason=f"{command.reason}; {doubt}")
        self.command = command

    @property
    def _awaits_mission(self) -> bool:
        mission, autopilot = self._mission, self._autopilot
        return bool(mission and autopilot and (mission.problem or not autopilot.has_flown))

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
        """What the navigator has yet to be told, of its limits or its mission."""
        return self._unread_limits(autopilot) or (self._mission.problem if self._mission else "")

    def _unread_limits(self, autopilot: _Autopilot) -> str:
        return (self._fence.problem if self._fence else "") or autopilot.vehicle.problem


def _is_booting_or_payload(heartbeat: Message) -> bool:
    """ArduCopter calls itself generic while it boots, and some gimbals claim to be autopilots."""
    payloads = (mav.MAV_TYPE_GIMBAL, mav.MAV_TYPE_CAMERA, mav.MAV_TYPE_ONBOARD_CONTROLLER)
    booting = heartbeat.system_status in (mav.MAV_STATE_BOOT, mav.MAV_STATE_CALIBRATING)
    return (booting and heartbeat.type == mav.MAV_TYPE_GENERIC) or heartbeat.type in payloads
