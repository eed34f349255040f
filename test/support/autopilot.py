"""A test autopilot that keeps to the documented rules of ArduCopter, PX4 and ArduPlane.

It shares no code with the link: its numbers are literal, and its frames and geodesy are its own.
Whatever a real autopilot would refuse, or a pilot would not forgive, goes into `violations`.
"""

import math
from types import SimpleNamespace

from pymavlink.dialects.v20 import ardupilotmega as mavlink

LAT, LON = 47.39, 8.54
# Metres in a degree at LAT, on WGS 84.
NORTH_METRES, EAST_METRES = 111_178.5, 75_500.8
ACCEPTED, DENIED, UNSUPPORTED, FAILED = 0, 2, 3, 4
ON_GROUND, IN_AIR, TAKING_OFF = 1, 2, 3


def degrees_e7(east, north):
    return round((LAT + north / NORTH_METRES) * 1e7), round((LON + east / EAST_METRES) * 1e7)


def fence_polygon(command, corners):
    return [(command, len(corners), 0, *degrees_e7(*corner)) for corner in corners]


def fence_circle(command, east, north, radius):
    return [(command, radius, 0, *degrees_e7(east, north))]


class Autopilot:
    """The protocol that all three share. Positions are metres from (LAT, LON)."""

    FIRMWARE, FRAME, GUIDED, MANUAL = 3, 2, 4, 0

    def __init__(self, east=0.0, north=0.0, *, system=1, origin=(0.0, 0.0), radars=()):
        self.east, self.north, self.altitude = east, north, 30.0
        self.velocity = [0.0, 0.0, 0.0]  # north, east, down
        self.origin = origin  # of the estimator: east, north
        self.radars = list(radars)  # east, north, radius
        self.system, self.frame = system, self.FRAME
        self.mode, self.armed, self.landed = self.MANUAL, True, IN_AIR
        self.fence, self.fence_refusal = [], None
        self.parameters = {"FENCE_TYPE": 7, "FENCE_ENABLE": 0, "FENCE_OPTIONS": 0}
        self.estimator_flags = 0b111111
        self.sensor_on = True
        self.refused_streams = set()
        self.time = self.exposure = 0.0
        self.track, self.heard, self.violations = [], [], []
        self._outbox = []
        file = SimpleNamespace(write=self._outbox.append)
        self.out = mavlink.MAVLink(file, system, 1)
        self.sensor = mavlink.MAVLink(file, system, 158)
        self.out.robust_parsing = True
        self.reboot(origin)

    def reboot(self, origin):
        self.origin, self.booted = origin, self.time - 20
        self.intervals, self._due = {0: 1.0}, {}

    @property
    def boot_ms(self):
        return round((self.time - self.booted) * 1000)

    @property
    def speed(self):
        return math.hypot(*self.velocity[:2])

    def messages(self, kind):
        return [message for _, message in self.heard if message.get_type() == kind]

    def set_mode(self, mode):
        self.mode = mode

    def hand_over(self):
        self.set_mode(self.GUIDED)

    def take_over(self):
        self.set_mode(self.MANUAL)

    def advance(self, seconds):
        """Fly on, and return the packets to send."""
        self.time += seconds
        self.move(seconds)
        self.north += self.velocity[0] * seconds
        self.east += self.velocity[1] * seconds
        self.altitude -= self.velocity[2] * seconds
        self.track.append((self.east, self.north))
        self.exposure += self.penalty() * seconds
        for kind, interval in [*self.intervals.items(), ("sensor", 0.2)]:
            if self.time >= self._due.get(kind, 0) - 1e-9:
                self._due[kind] = self.time + interval
                self.emit(kind)
        return self.drain()

    def drain(self):
        packets = self._outbox[:]
        self._outbox.clear()
        return packets

    def penalty(self):
        here = self.east, self.north
        return float(any(math.dist(here, radar[:2]) < radar[2] for radar in self.radars))

    def emit(self, kind):
        out = self.out
        if kind == 0:
            out.heartbeat_send(self.frame, self.FIRMWARE, 1 + 128 * self.armed, self.mode, 4)
        elif kind == 32:
            north, east = self.north - self.origin[1], self.east - self.origin[0]
            out.local_position_ned_send(self.boot_ms, north, east, -self.altitude, *self.velocity)
        elif kind == 33:
            height = round(self.altitude * 1000)
            place = degrees_e7(self.east, self.north)
            out.global_position_int_send(self.boot_ms, *place, height + 400_000, height, 0, 0, 0, 0)
        elif kind == 49:
            out.gps_global_origin_send(*degrees_e7(*self.origin), 400_000)
        elif kind == 193:
            out.ekf_status_report_send(self.estimator_flags, 0, 0, 0, 0, 0)
        elif kind == 230:
            out.estimator_status_send(0, self.estimator_flags, 0, 0, 0, 0, 0, 0, 0, 0)
        elif kind == 242:
            out.home_position_send(*degrees_e7(*self.origin), 0, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0)
        elif kind == 245:
            out.extended_sys_state_send(0, self.landed)
        elif kind == "sensor" and self.sensor_on:
            self.sensor.named_value_float_send(self.boot_ms + 3_600_000, b"PENALTY", self.penalty())

    def receive(self, data):
        for message in self.out.parse_buffer(data) or ():
            kind = message.get_type()
            if kind == "BAD_DATA" or getattr(message, "target_system", 0) not in (0, self.system):
                continue
            self.heard.append((self.time, message))
            if kind in ("COMMAND_LONG", "COMMAND_INT"):
                sender = message.get_srcSystem(), message.get_srcComponent()
                self.out.command_ack_send(message.command, self.command(message), 0, 0, *sender)
            elif kind.startswith("MISSION_"):
                self.mission(message)
            elif kind == "PARAM_REQUEST_READ":
                if (value := self.parameters.get(message.param_id)) is not None:
                    self.out.param_value_send(message.param_id.encode(), value, 9, 1, 0)
            elif kind == "SET_POSITION_TARGET_LOCAL_NED":
                self.setpoint(message)
            elif kind not in ("HEARTBEAT", "STATUSTEXT"):
                self.violations.append(f"sent {kind}")

    def command(self, message):
        if message.command == 511:
            if int(message.param1) in self.refused_streams:
                return DENIED
            self.intervals[int(message.param1)] = message.param2 / 1e6
        elif message.command == 512:
            self.emit(int(message.param1))
        else:
            self.violations.append(f"sent command {message.command}")
            return UNSUPPORTED
        return ACCEPTED

    def mission(self, message):
        kind, sender = message.get_type(), (message.get_srcSystem(), message.get_srcComponent())
        if message.mission_type != 1:
            self.violations.append(f"{kind} is not about the fence")
        elif kind == "MISSION_REQUEST_LIST" and self.fence_refusal == "silence":
            pass
        elif kind == "MISSION_REQUEST_LIST" and self.fence_refusal:
            self.out.mission_ack_send(*sender, self.fence_refusal, 1)
        elif kind == "MISSION_REQUEST_LIST":
            self.out.mission_count_send(*sender, len(self.fence), 1)
        elif kind == "MISSION_REQUEST_INT" and message.seq >= len(self.fence):
            self.out.mission_ack_send(*sender, 13, 1)
        elif kind == "MISSION_REQUEST_INT":
            command, first, second, lat, lon = self.fence[message.seq]
            self.out.mission_item_int_send(
                *sender, message.seq, 0, command, 0, 0, first, second, 0, 0, lat, lon, 0, 1
            )
        elif kind != "MISSION_ACK":
            self.violations.append(f"sent {kind}")

    def setpoint(self, message):
        self.violations.append("sent a velocity setpoint, which a plane ignores")


class Copter(Autopilot):
    """ArduCopter: brakes 3 s after the last setpoint, and accelerates at 2.5 m/s2."""

    TIMEOUT = 3.0

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.wanted, self.wanted_at, self.yaw = (0.0, 0.0, 0.0), -math.inf, 0.0
        self.stick = (0.0, 0.0, 0.0)
        self.sink = 0.0  # m/s that the velocity loop does not take out

    def set_mode(self, mode):
        self.mode, self.wanted = mode, (0.0, 0.0, 0.0)

    def setpoint(self, message):
        if self.mode != self.GUIDED:
            return
        if self.landed != IN_AIR:
            self.violations.append("sent a setpoint on the ground or in the take-off")
        self.follow(message)

    def follow(self, message):
        wanted = message.vx, message.vy, message.vz
        if message.coordinate_frame != 1 or message.type_mask & 0b111_111_111 != 0b111_000_111:
            self.violations.append(f"frame {message.coordinate_frame}, mask {message.type_mask}")
        elif not all(map(math.isfinite, wanted)) or not abs(message.yaw) < 3.1416:
            self.violations.append(f"velocity {wanted}, yaw {message.yaw}")
        else:
            self.wanted, self.wanted_at = wanted, self.time
            if not message.type_mask & 1024:
                self.yaw = message.yaw

    def move(self, seconds):
        wanted = self.stick if self.mode != self.GUIDED else self.wanted
        if self.mode == self.GUIDED and self.time - self.wanted_at > self.TIMEOUT:
            wanted = 0.0, 0.0, 0.0
        gap = math.dist(wanted, self.velocity)
        share = min(1.0, 2.5 * seconds / gap) if gap else 0.0
        self.velocity = [v + share * (w - v) for v, w in zip(self.velocity, wanted, strict=True)]
        self.altitude -= self.sink * seconds


class Px4(Copter):
    """PX4: OFFBOARD needs a running stream of 2 Hz, and fails safe 1 s after it stops."""

    FIRMWARE, GUIDED, MANUAL = 12, 6 << 16, 3 << 16

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.parameters = {"GF_MAX_HOR_DIST": 0}
        self.streamed_at, self.failsafes = -math.inf, 0

    def set_mode(self, mode):
        if mode != self.GUIDED or self.time - self.streamed_at <= 0.5:
            super().set_mode(mode)

    def setpoint(self, message):
        self.streamed_at = self.time
        moving = message.vx or message.vy or message.vz
        if self.mode == self.GUIDED:
            if moving and self.landed != IN_AIR:
                self.violations.append("moved the vehicle on the ground or in the take-off")
            self.follow(message)

    def move(self, seconds):
        if self.mode == self.GUIDED and self.time - self.streamed_at > 1:
            self.failsafes += 1
            self.take_over()
        super().move(seconds)


class Plane(Autopilot):
    """ArduPlane 4.6: keeps its last course for ever, and only a change of mode clears it."""

    FRAME, GUIDED, MANUAL, LOITER = 1, 15, 5, 12
    LOITER_RADIUS = 80.0

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.course, self.airspeed, self.wind = 0.0, 22.0, (0.0, 0.0)  # wind: north, east
        self.wanted, self.acceleration = None, 0.0
        self.has_guided_heading = True
        self.parameters |= {"FENCE_ACTION": 1, "FENCE_TYPE": 4}
        self.parked = False  # stays put until its first course, for tests on the real clock

    def set_mode(self, mode):
        if mode != self.mode:
            self.mode, self.wanted = mode, None

    def command(self, message):
        if message.command == 17:
            if self.mode not in (self.GUIDED, self.LOITER):
                self.violations.append("took the plane from its pilot")
            self.set_mode(self.LOITER)
            return ACCEPTED
        if message.command not in (43000, 43002):
            return super().command(message)
        if not self.has_guided_heading:
            return UNSUPPORTED
        if self.mode != self.GUIDED:
            return FAILED
        if message.get_type() != "COMMAND_INT" or message.param1 != 0:
            self.violations.append(f"command {message.command} has the wrong form")
            return DENIED
        if message.command == 43000:
            if not 10 <= message.param2 <= 30:
                return FAILED
            self.airspeed = message.param2
        elif 0 <= message.param2 < 360:
            self.wanted = math.radians(message.param2)
            self.acceleration = min(max(message.param3, 0.05), 9.8)
        else:
            self.violations.append(f"course {message.param2}")
            return DENIED
        return ACCEPTED

    def move(self, seconds):
        self.parked &= self.wanted is None
        if self.parked:
            return
        if self.wanted is not None:
            error = (self.wanted - self.course + math.pi) % math.tau - math.pi
            most = self.acceleration / self.airspeed
            self.course += min(max(error, -most), most) * seconds
        elif self.mode != self.MANUAL:
            self.course += self.airspeed / self.LOITER_RADIUS * seconds
        north, east = math.cos(self.course), math.sin(self.course)
        along = self.wind[0] * north + self.wind[1] * east
        across = self.wind[1] * north - self.wind[0] * east
        ground = along + math.sqrt(self.airspeed**2 - across**2)
        self.velocity = [ground * north, ground * east, 0.0]
