"""How hard a vehicle brakes or turns, and how late, from its autopilot's parameters.

Each figure is the most cautious of those that the parameters and the mission give. Where a
parameter is missing, the mission's figure stands in for it, or else the cautious default.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from minimax_nav.mavlink.firmware import COPTER, PLANE, PX4, Firmware
from minimax_nav.mavlink.parameters import Names
from minimax_nav.mission.vehicle import CAUTIOUS_ACCELERATION, CAUTIOUS_DELAY, Vehicle

GRAVITY = 9.80665
DEGREES = math.pi / 180
LATENCY = 0.2  # seconds, for a position to come and its command to go
WINDUP = 0.3  # seconds, measured: at top speed ArduCopter's target has run ahead of the vehicle
PLANE_DELAY = 1.0  # seconds: the latency, the roll, and the easing at a turn's end
COURSE_TIME = 0.8  # seconds; the time constant that `CourseLead` gives a plane's course
FURTHEST_LEAD = 2.0  # radians
GRIP = 2 / 3  # of g tan(bank) that is counted on; ArduPilot's simulated plane slips, and gets 0.69
STALL_BANK = 25 * DEGREES  # ArduPlane's stall prevention always allows this much
STEEPEST = 80 * DEGREES
LONGEST_DELAY = 60.0
USUAL_COURSE_GAIN = 50 * DEGREES  # of bank for each radian of error
SLOWEST_L1_PERIOD = 30.0  # seconds

WANTED: dict[Firmware, dict[str, Names]] = {
    COPTER: {
        "acceleration": {"WPNAV_ACCEL": 0.01, "WP_ACC": 1},
        "jerk": {"PSC_JERK_XY": 1, "PSC_JERK_NE": 1, "PSC_NE_JERK": 1},
        "lean": {"ANGLE_MAX": DEGREES / 100, "ATC_ANGLE_MAX": DEGREES},
        "guided lean": {"PSC_ANGLE_MAX": DEGREES},
    },
    PX4: {
        "acceleration": {"MPC_ACC_HOR": 1},
        "lean": {"MPC_TILTMAX_AIR": DEGREES},
        "velocity gain": {"MPC_XY_VEL_P_ACC": 1},
    },
    PLANE: {
        "bank": {"ROLL_LIMIT_DEG": DEGREES, "LIM_ROLL_CD": DEGREES / 100},
        "slowest": {"AIRSPEED_MIN": 1, "ARSPD_FBW_MIN": 1},
        "fastest": {"AIRSPEED_MAX": 1, "ARSPD_FBW_MAX": 1},
        "cruise": {"AIRSPEED_CRUISE": 1, "TRIM_ARSPD_CM": 0.01},
        "course gain": {"GUIDED_P": DEGREES / 100},
        "loiter radius": {"WP_LOITER_RAD": 1},
        "L1 period": {"NAVL1_PERIOD": 1},
    },
}

Values = Mapping[str, float]


class Loiter(NamedTuple):
    """What decides the track that ArduPlane flies in LOITER."""

    radius: float  # infinite if unknown
    airspeed: float
    acceleration: float
    period: float

    def reach(self, wind: float) -> float:
        """The furthest that the plane gets from where it is when LOITER is asked for.

        That place is the centre, so the plane meets the circle at right angles and overshoots.
        The form and factors are fitted to bound the L1 law, over winds to half the airspeed.
        """
        speed = self.airspeed + wind
        turn, settling = speed**2 / self.acceleration, speed * self.period / math.tau
        return max(self.radius, settling, turn) + turn + settling / 4 + 1.5 * speed

    def widening(self, radius: float) -> float:
        """How far outside a circle a plane that slips may settle: the L1 law has no integrator."""
        shortfall = (1 / GRIP - 1) * self.airspeed**2 / radius
        return min(shortfall * (self.period / math.tau) ** 2, radius / 2)


def thinning(altitude: float) -> float:
    """The air's density at sea level over that at an altitude, in the standard atmosphere."""
    return round(math.pow(1 - 2.2558e-5 * min(max(altitude, 0), 11_000), -4.256), 2)


def copter(values: Values, told: Vehicle) -> Vehicle:
    """GUIDED shapes the velocity. Under a jerk limit, reversing an acceleration takes 2a/j.

    The worst case is a copter at its top airspeed. It is still trying to accelerate, and keeps its
    speed for all of that time.
    """
    lean = _positive(values, "guided lean") or _positive(values, "lean")
    shaped, jerk = _positive(values, "acceleration"), _positive(values, "jerk")
    lag = 2 * shaped / jerk + WINDUP if shaped and jerk else None
    return _multirotor(told, shaped, lean, lag)


def px4(values: Values, told: Vehicle) -> Vehicle:
    """OFFBOARD shapes nothing, so the velocity loop's time constant is the delay.

    MPC_ACC_HOR does not limit it, but is what the vehicle is trusted to manage in a mission.
    """
    gain = _positive(values, "velocity gain")
    trusted, lean = _positive(values, "acceleration"), _positive(values, "lean")
    return _multirotor(told, trusted, lean, 1 / gain if gain else None)


def plane(values: Values, told: Vehicle, speed: float, asked: float, thin: float) -> Vehicle:
    """`asked` is the link's own limit on sideways acceleration, and `thin` is `thinning`."""
    airspeed = _airspeed(values, speed)
    true = airspeed * math.sqrt(thin)
    sideways = [asked, _at_tilt(_course_gain(values) * FURTHEST_LEAD), *_sideways(values, airspeed)]
    rates = [each and GRIP * each / true / DEGREES for each in sideways]
    rate = _worst(min, rates, told.turn_rate, CAUTIOUS_ACCELERATION / true / DEGREES)
    return Vehicle(stops=False, turn_rate=_figure(rate), delay=max(PLANE_DELAY, told.delay or 0))


def course_lead(values: Values, speed: float) -> float:
    """GUIDED's own time constant, which is v / (g × gain), over `COURSE_TIME`."""
    return max(_airspeed(values, speed) / (GRAVITY * _course_gain(values) * COURSE_TIME), 1.0)


def loiter(values: Values, speed: float, thin: float) -> Loiter:
    """LOITER goes back to the cruising speed, and scales its radius for the air's density."""
    radius = abs(values.get("loiter radius", math.inf))
    speeds = _airspeed(values, speed), _positive(values, "cruise") or speed
    return Loiter(
        (radius if radius > 1 else 60.0) * thin,  # 60 m is the firmware's own stand-in
        max(speeds) * math.sqrt(thin),
        GRIP * _worst(min, _sideways(values, min(speeds)), None, CAUTIOUS_ACCELERATION),
        _positive(values, "L1 period") or SLOWEST_L1_PERIOD,
    )


def _multirotor(
    told: Vehicle, acceleration: float | None, lean: float | None, lag: float | None
) -> Vehicle:
    bounds = [acceleration, lean and _at_tilt(lean)]
    braking = _worst(min, bounds, told.acceleration, CAUTIOUS_ACCELERATION)
    delay = min(_worst(max, [lag and lag + LATENCY], told.delay, CAUTIOUS_DELAY), LONGEST_DELAY)
    return Vehicle(stops=True, acceleration=_figure(braking), delay=_figure(delay))


def _airspeed(values: Values, speed: float) -> float:
    """A speed that is out of the plane's range is refused, and it goes on cruising."""
    allowed = values.get("slowest", 0) <= speed <= values.get("fastest", math.inf)
    return speed if allowed else _positive(values, "cruise") or speed


def _course_gain(values: Values) -> float:
    return _positive(values, "course gain") or USUAL_COURSE_GAIN


def _sideways(values: Values, airspeed: float) -> list[float | None]:
    """The accelerations that the roll limit and stall prevention allow."""
    bank, slowest = _positive(values, "bank"), _positive(values, "slowest")
    stall = slowest and max(math.acos(min(slowest / airspeed, 1) ** 2), STALL_BANK)
    return [bank and _at_tilt(bank), stall and _at_tilt(stall)]


def _at_tilt(angle: float) -> float:
    return GRAVITY * math.tan(min(angle, STEEPEST))


def _positive(values: Values, quantity: str) -> float | None:
    return value if (value := values.get(quantity, 0.0)) > 0 else None


def _worst(
    pick: Callable[[list[float]], float],
    bounds: list[float | None],
    told: float | None,
    default: float,
) -> float:
    known = [bound for bound in bounds if bound is not None]
    if told is not None:
        return pick([*known, told])
    return pick(known if len(known) == len(bounds) else [*known, default])


def _figure(value: float) -> float:
    return max(float(f"{value:.3g}"), 1e-3)
