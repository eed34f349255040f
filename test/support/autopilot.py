"""A test autopilot that keeps to the documented rules of ArduCopter, PX4 and ArduPlane.

It shares no code with the link: its numbers are literal, and its frames and geodesy are its own.
Whatever a real autopilot would refuse, or a pilot would not forgive, goes into `violations`.
"""

import cmath
import math
from types import MappingProxyType, SimpleNamespace

from pymavlink.dialects.v20 import ardupilotmega as mavlink

LAT, LON = 47.39, 8.54
# Metres in a degree at LAT, on WGS 84.
NORTH_METRES, EAST_METRES = 111_178.5, 75_500.8
GROUND, THINNING = 400, 1.04  # metres above sea level, and how much thinner the air is there
ACCEPTED, DENIED, UNSUPPORTED, FAILED = 0, 2, 3, 4
ON_GROUND, IN_AIR, TAKING_OFF = 1, 2, 3


def degrees_e7(east, north):
    return round((LAT + north / NORTH_METRES) * 1e7), round((LON + east / EAST_METRES) * 1e7)


def fence_polygon(command, corners):
    return [(command, len(corners), 0, *degrees_e7(*corner)) for corner in corners]


def fence_circle(command, east, north, radius):
    return [(command, radius, 0, *degrees_e7(east, north))]


def waypoint(east, north, radius=0, command=16):
    """A mission item: command, frame, four parameters, latitude, longitude and height."""
    return command, 3, 0, radius, 0, math.nan, *degrees_e7(east, north), 30


def action(command, first=0):
    """A mission item with no place."""
    return command, 2, first, 0, 0, 0, 0, 0, 0


def capped(vector, length):
    return vector * min(1.0, length / abs(vector)) if vector else vector


def braking(copter, asked, tailwind=0):
    """Fly north and stop: the speed that it reached, the metres to rest, and the steepest jerk."""
    copter.wind, copter.stick, speeds = (tailwind, 0), (asked, 0, 0), []
    for _ in range(400):
        copter.advance(0.05)
    speed, begun, copter.stick = copter.speed, copter.north, (0, 0, 0)
    for _ in range(400):
        speeds.append(copter.velocity[0])
        copter.advance(0.05)
    jerk = max(2 * b - a - c for a, b, c in zip(speeds, speeds[2:], speeds[4:20], strict=False))
    metres = max(north for _, north in copter.track) - begun
    return SimpleNamespace(speed=speed, metres=metres, jerk=jerk / 0.1**2)


class Autopilot:
    """The protocol that all three share. Positions are metres from (LAT, LON)."""

    FIRMWARE, RELEASE, FRAME, GUIDED, MANUAL = 3, (4, 6), 2, 4, 0
    LISTS_HOME = True  # as the mission's first item

    def __init__(self, east=0.0, north=0.0, *, system=1, origin=(0.0, 0.0), radars=()):
        self.east, self.north, self.altitude = east, north, 30.0
        self.velocity = [0.0, 0.0, 0.0]  # north, east, down
        self.origin = origin  # of the estimator: east, north
        self.radars = list(radars)  # east, north, radius
        self.system, self.frame = system, self.FRAME
        self.mode, self.armed, self.landed = self.MANUAL, True, IN_AIR
        self.fence, self.fence_refusal, self.fence_switch = [], None, False
        self.items, self.uploading, self.home_is_set = [], False, True
        self.charge, self.drain_rate, self.smart_battery = None, 0.0, False  # percent, and a second
        self.switches = [1000] * 18
        self.vtol_state, self.release = 0, self.RELEASE
        self.parameters = dict(self.PARAMETERS)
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
        if self.charge is not None and self.landed == IN_AIR:
            self.charge = max(self.charge - self.drain_rate * seconds, 0)
        for kind, interval in [*self.intervals.items(), ("sensor", 0.2)]:
            if self.time >= self._due.get(kind, 0) - 1e-9:
                self._due[kind] = self.time + self.granted(kind, interval)
                self.emit(kind)
        return self.drain()

    def granted(self, kind, interval):
        return interval

    def put_off(self, kind, seconds):
        """Send the next message of a stream late."""
        self._due[kind] += seconds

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
        elif kind == 1:
            fence = bool(self.fence_switch or self.parameters.get("FENCE_ENABLE")) << 20
            out.sys_status_send(1 << 20, fence, 1 << 20, *[0] * 10)
        elif kind == 32:
            north, east = self.north - self.origin[1], self.east - self.origin[0]
            out.local_position_ned_send(self.boot_ms, north, east, -self.altitude, *self.velocity)
        elif kind == 33:
            height = round(self.altitude * 1000)
            place = degrees_e7(self.east, self.north)
            heights, speeds = (
                (height + GROUND * 1000, height),
                [round(100 * v) for v in self.velocity],
            )
            out.global_position_int_send(self.boot_ms, *place, *heights, *speeds, 0)
        elif kind == 49:
            out.gps_global_origin_send(*degrees_e7(*self.origin), GROUND * 1000)
        elif kind == 65:
            out.rc_channels_send(self.boot_ms, 18, *self.switches, 255)
        elif kind == 147 and self.charge is not None:
            left = max(int(self.charge / self.drain_rate), 1) if self.smart_battery else 0
            out.battery_status_send(0, 0, 0, 0, [0] * 10, -1, -1, -1, int(self.charge), left)
        elif kind == 148:
            version = self.release[0] << 24 | self.release[1] << 16 | 0x2FF
            out.autopilot_version_send(0, version, 0, 0, 0, *[[0] * 8] * 3, 0, 0, 0)
        elif kind == 193:
            out.ekf_status_report_send(self.estimator_flags, 0, 0, 0, 0, 0)
        elif kind == 230:
            out.estimator_status_send(0, self.estimator_flags, 0, 0, 0, 0, 0, 0, 0, 0)
        elif kind == 242 and self.home_is_set:
            out.home_position_send(*degrees_e7(*self.origin), 0, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0)
        elif kind == 245:
            out.extended_sys_state_send(self.vtol_state, self.landed)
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
            elif kind not in ("HEARTBEAT", "STATUSTEXT", "COMMAND_ACK"):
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
        if message.mission_type == 0:
            self.list_mission(kind, sender, message)
        elif message.mission_type != 1:
            self.violations.append(f"{kind} is about neither the mission nor the fence")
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

    def list_mission(self, kind, sender, message):
        home = [waypoint(*self.origin)] if self.LISTS_HOME and self.items else []
        items = home + self.items
        if kind == "MISSION_ACK":
            pass
        elif kind not in ("MISSION_REQUEST_LIST", "MISSION_REQUEST_INT"):
            self.violations.append(f"sent {kind}")
        elif self.uploading or getattr(message, "seq", -1) >= len(items):
            self.out.mission_ack_send(*sender, 14 if self.uploading else 1, 0)
        elif kind == "MISSION_REQUEST_LIST":
            self.out.mission_count_send(*sender, len(items), 0)
        else:
            command, frame, *values = items[message.seq]
            self.out.mission_item_int_send(*sender, message.seq, frame, command, 0, 1, *values, 0)

    def setpoint(self, message):
        self.violations.append("sent a velocity setpoint, which a plane ignores")


class Copter(Autopilot):
    """ArduCopter: limits its acceleration and jerk, and brakes 3 s after the last setpoint.

    At its lean limit it can go no faster through the air. The velocity that it aims for then runs
    ahead, and must come back before it begins to brake.
    """

    TIMEOUT, ATTITUDE_TIME, TOP_AIRSPEED, MOST_WINDUP = 3.0, 0.15, 10.2, 1.2
    PARAMETERS = MappingProxyType(
        {
            "FENCE_TYPE": 7,
            "FENCE_ENABLE": 0,
            "FENCE_OPTIONS": 0,
            "WPNAV_ACCEL": 250,
            "PSC_JERK_XY": 5,
            "ANGLE_MAX": 3000,
            "PSC_ANGLE_MAX": 0,
        }
    )

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.wanted, self.wanted_at, self.yaw = (0.0, 0.0, 0.0), -math.inf, 0.0
        self.stick, self.wind = (0.0, 0.0, 0.0), (0.0, 0.0)  # wind: north, east
        self.shaped = self.push = self.windup = 0j  # north + i east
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
        aim, target = complex(*self.velocity[:2]) + self.windup, complex(*wanted[:2])
        self.accelerate(target - aim, seconds)
        aim += self.push * seconds
        if abs(target - aim) < 0.01:
            aim = target
        airspeed = aim - complex(*self.wind)
        excess = airspeed - capped(airspeed, self.TOP_AIRSPEED)
        velocity, self.windup = aim - excess, capped(excess, self.MOST_WINDUP)
        self.velocity = [velocity.real, velocity.imag, wanted[2]]
        self.altitude -= self.sink * seconds

    def accelerate(self, gap, seconds):
        most = self.parameters.get("WPNAV_ACCEL", 250) / 100
        jerk = self.parameters.get("PSC_JERK_XY", 5)
        self.shaped += capped(capped(gap * jerk / most, most) - self.shaped, jerk * seconds)
        self.push += (self.shaped - self.push) * min(seconds / self.ATTITUDE_TIME, 1)


class Px4(Copter):
    """PX4: OFFBOARD needs a running stream of 2 Hz, and fails safe 1 s after it stops.

    It slows every stream but the heartbeat by one factor, to fit the port's `data_rate`.
    """

    FIRMWARE, RELEASE, GUIDED, MANUAL = 12, (1, 16), 6 << 16, 3 << 16
    TOP_AIRSPEED, LISTS_HOME = math.inf, False
    BYTES = MappingProxyType({32: 40, 33: 40, 230: 54, 245: 14, 251: 30})
    PARAMETERS = MappingProxyType(
        {"GF_MAX_HOR_DIST": 0, "MPC_ACC_HOR": 3, "MPC_TILTMAX_AIR": 45, "MPC_XY_VEL_P_ACC": 1.8}
    )

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.streamed_at, self.failsafes = -math.inf, 0
        self.data_rate, self.other_streams = math.inf, 0.0  # bytes a second
        self.sensor_elsewhere = False  # on another port, from which nothing is forwarded
        self.transfer = None  # the list that is being downloaded, until its last item is asked for

    def mission(self, message):
        kind, listed = message.get_type(), message.mission_type
        if kind == "MISSION_REQUEST_LIST" and self.transfer not in (None, listed):
            self.violations.append("began a download while another was under way")
        count = len(self.fence if listed else self.items)
        is_over = kind == "MISSION_ACK" or getattr(message, "seq", -1) >= count - 1
        self.transfer = None if is_over else listed
        super().mission(message)

    def granted(self, kind, interval):
        if kind in (0, "sensor"):
            return interval
        asked = sum(self.BYTES.get(each, 0) / gap for each, gap in self.intervals.items())
        return interval * min(max((asked + self.other_streams) / self.data_rate, 1), 20)

    def emit(self, kind):
        if kind == 251 and self.sensor_on:
            self.out.named_value_float_send(self.boot_ms, b"PENALTY", self.penalty())
        elif kind != "sensor" or not self.sensor_elsewhere:
            super().emit(kind)

    def command(self, message):
        if message.command == 511 and message.param1 == 0:
            return FAILED
        return super().command(message)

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

    def accelerate(self, gap, seconds):
        """Nothing shapes a setpoint. The attitude takes 0.15 s, and the thrust gives 4 m/s2."""
        self.push += (capped(1.8 * gap, 4.0) - self.push) * seconds / 0.15


class Plane(Autopilot):
    """ArduPlane 4.6: keeps its last course for ever, and only a change of mode clears it.

    It banks in proportion to its error in course. With no course it circles a centre by the L1 law.
    """

    FRAME, GUIDED, MANUAL, LOITER = 1, 15, 5, 12
    ROLL_TIME = 0.25
    PARAMETERS = MappingProxyType(
        {
            "FENCE_ACTION": 1,
            "FENCE_TYPE": 4,
            "FENCE_ENABLE": 0,
            "FENCE_OPTIONS": 0,
            "ROLL_LIMIT_DEG": 65,
            "AIRSPEED_MIN": 10,
            "AIRSPEED_CRUISE": 22,
            "AIRSPEED_MAX": 30,
            "GUIDED_P": 5000,
            "WP_LOITER_RAD": 80,
            "NAVL1_PERIOD": 15,
        }
    )

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.nose = self.bank = 0.0  # clockwise from north, and to the right
        self.grip = 0.69  # of a coordinated turn, as in SITL
        self.airspeed, self.wind = 22.0, (0.0, 0.0)  # wind: north, east
        self.wanted, self.acceleration = None, 0.0
        self.circle = None  # centre as north + i east, and radius, negative if anticlockwise
        self.has_guided_heading, self.blocked_modes, self.reposition_answer = True, (), ACCEPTED
        self.parked = False  # stays put until its first course, for tests on the real clock

    def set_mode(self, mode):
        if mode != self.mode:
            self.mode, self.wanted = mode, None
            self.airspeed = self.parameters.get("AIRSPEED_CRUISE", 22.0)
            self.circle = complex(self.north, self.east), self.parameters.get("WP_LOITER_RAD") or 60

    def obey_mode(self, mode):
        if self.mode not in (self.GUIDED, self.LOITER):
            self.violations.append("took the plane from its pilot")
        if mode not in (self.mode, *self.blocked_modes):
            self.set_mode(mode)
            self._due[0] = 0
        return ACCEPTED  # even if the mode is blocked

    def command(self, message):
        if message.command == 17:
            return self.obey_mode(self.LOITER)
        if message.command == 192:
            return self.reposition(message)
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
            self.wanted, self.acceleration = math.radians(message.param2), max(message.param3, 0.05)
        else:
            self.violations.append(f"course {message.param2}")
            return DENIED
        return ACCEPTED

    def reposition(self, message):
        if self.reposition_answer != ACCEPTED:
            return self.reposition_answer
        if int(message.param2) & 1:
            self.obey_mode(self.GUIDED)
        elif self.mode != self.GUIDED:
            return FAILED
        if message.frame != 0 or abs(message.z - GROUND - self.altitude) > 3:
            self.violations.append(f"sent it to {message.z} m in frame {message.frame}")
        north, east = message.x / 1e7 - LAT, message.y / 1e7 - LON
        radius = int(message.param3) * (-1 if message.param4 else 1)
        self.circle = complex(north * NORTH_METRES, east * EAST_METRES), radius
        return ACCEPTED

    def move(self, seconds):
        self.parked &= self.wanted is None
        if self.parked:
            return
        true = self.airspeed * math.sqrt(THINNING)
        velocity = cmath.rect(true, self.nose) + complex(*self.wind)
        most, bank = math.radians(self.parameters.get("ROLL_LIMIT_DEG", 65)), 0.0
        if self.wanted is not None:
            error = math.remainder(self.wanted - cmath.phase(velocity), math.tau)
            bank = math.radians(self.parameters.get("GUIDED_P", 5000) / 100) * error
            most = min(most, math.atan(self.acceleration / 9.81))
        elif self.mode != self.MANUAL and self.circle:
            bank = math.atan(self.circling(velocity) / 9.81)
        self.bank += (min(max(bank, -most), most) - self.bank) * seconds / self.ROLL_TIME
        self.nose += self.grip * 9.81 * math.tan(self.bank) / true * seconds
        self.velocity = [velocity.real, velocity.imag, 0.0]

    def circling(self, velocity):
        """The acceleration to the right: a spring and a damper on the radius, or a capture."""
        centre, radius = self.circle
        side, radius = math.copysign(1, radius), abs(radius) * THINNING
        offset = complex(self.north, self.east) - centre
        relative = velocity * cmath.rect(1, -cmath.phase(offset or velocity))
        outward, onward, off = relative.real, side * relative.imag, abs(offset) - radius
        rate = math.tau / self.parameters.get("NAVL1_PERIOD", 15)
        spring = off * rate**2 + 1.5 * rate * outward
        if outward > 0 > onward:
            spring = max(spring, 0)
        inward = spring + onward**2 / max(radius / 2, abs(offset))
        if off > 0:
            angle = min(max(math.atan2(onward, -outward), -math.pi / 2), math.pi / 2)
            inward = min(inward, 1.5 * rate * abs(velocity) * math.sin(angle))
        return side * inward
