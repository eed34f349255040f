"""The actor: follow the route, crabbing into the wind, unless that would meet a hard limit."""

import math

import numpy as np

from minimax_nav.guidance.limits import edge_room, zone_room
from minimax_nav.guidance.motion import LAG, RATE, TURNS, VX, VY, WIND_X, WIND_Y, respond
from minimax_nav.guidance.route import GOAL_RADIUS, GOAL_X, GOAL_Y, length_outside
from minimax_nav.guidance.course import Course
from minimax_nav.guidance.mission import Mission
from minimax_nav.guidance.motion import Motion
from minimax_nav.guidance.planner import Planner
from minimax_nav.guidance.trail import Point
from minimax_nav.jit import kernel

_THROTTLES = (0.5, 0.25, 0.125)
_ROLLOUT_STEPS = 24


@kernel(_nrt=False)
def _locate(route: np.ndarray, leg: int, x: float, y: float) -> tuple[float, float, float]:
    """The leg's length, and the position along it and to the left of it."""
    east, north = route[leg + 1, 0] - route[leg, 0], route[leg + 1, 1] - route[leg, 1]
    length = math.sqrt(east * east + north * north)
    if length == 0:
        return 0.0, 0.0, 0.0
    x, y = x - route[leg, 0], y - route[leg, 1]
    return length, (x * east + y * north) / length, (y * east - x * north) / length


@kernel(_nrt=False)
def _pursue(
    route: np.ndarray, leg: int, x: float, y: float, look: float, wind_x: float, wind_y: float
) -> tuple[int, float, float, float, float]:
    """The leg reached, the place along and left of it, and the unit air velocity to hold."""
    length, along, left = _locate(route, leg, x, y)
    while leg + 2 < len(route) and length - along < look:
        onward = _locate(route, leg + 1, x, y)
        if along < length and (onward[1] < 0 or abs(onward[2]) > abs(left)):
            break
        leg, (length, along, left) = leg + 1, onward
    k, span, ahead = leg, length, max(along, 0.0) + look
    while ahead > span and k + 2 < len(route):
        k, ahead = k + 1, ahead - span
        span = _locate(route, k, x, y)[0]
    share = min(ahead / span, 1.0) if span > 0 else 1.0
    east = route[k, 0] + share * (route[k + 1, 0] - route[k, 0]) - x
    north = route[k, 1] + share * (route[k + 1, 1] - route[k, 1]) - y
    size = math.sqrt(east * east + north * north)
    east, north = (east / size, north / size) if size > 0 else (1.0, 0.0)
    crab = min(max(east * wind_y - north * wind_x, -0.95), 0.95)
    forward = math.sqrt(1 - crab * crab)
    return leg, along, left, east * forward + north * crab, north * forward - east * crab


@kernel(_nrt=False)
def _shortfall(
    world: tuple,
    leg: int,
    x: float,
    y: float,
    look: float,
    throttle: float,
    heading: float,
) -> float:
    """Fly the learned vehicle ahead, on the route or else on `heading`, for as long as a U-turn
    takes. Returns the most by which it comes too near a hard limit."""
    route, vehicle, ghost, nearest, frame, terms, speed, interval, scatter = world
    dx, dy, width, height = frame[0], frame[1], frame[2], frame[3]
    gx, gy, radius = terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS]
    for k in range(len(vehicle)):
        ghost[k] = vehicle[k]
    horizon = max(math.pi / vehicle[RATE] + 2 * vehicle[LAG], interval)
    seconds = max(interval, horizon / _ROLLOUT_STEPS)
    # A limit that the vehicle is already beyond is left to the route, which leads back.
    edge, zone = edge_room(width, height, x, y), zone_room(nearest, dx, dy, x, y)
    now = min(edge if edge >= 0 else math.inf, zone if zone > 0 else math.inf)
    at_goal = min(edge_room(width, height, gx, gy), zone_room(nearest, dx, dy, gx, gy))
    wind_x, wind_y, worst, flown = vehicle[WIND_X], vehicle[WIND_Y], 0.0, 0.0
    east, north = math.cos(heading), math.sin(heading)
    for _ in range(int(horizon / seconds + 0.999)):
        if math.isnan(heading):
            leg, _, _, east, north = _pursue(
                route, leg, x, y, look, wind_x / throttle, wind_y / throttle
            )
        respond(ghost, throttle * east, throttle * north, seconds)
        move_x, move_y = (
            speed * seconds * (ghost[VX] + wind_x),
            speed * seconds * (ghost[VY] + wind_y),
        )
        whole = math.sqrt(move_x * move_x + move_y * move_y)
        length = length_outside(x, y, x + move_x, y + move_y, gx, gy, radius)
        pieces = min(int(4 * length / min(dx, dy)), 400) + 1 if len(nearest) else 1
        for piece in range(1, pieces + 1):
            share = piece / pieces * length / (whole + 1e-30)
            px, py = x + share * move_x, y + share * move_y
            room = edge_room(width, height, px, py) if edge >= 0 else math.inf
            gone = flown + share * whole
            need = min(scatter, now + 0.25 * gone, at_goal + 0.4 * math.hypot(gx - px, gy - py))
            if zone > 0:
                room = min(room, zone_room(nearest, dx, dy, px, py) - 0.13 * min(dx, dy, now))
            if room <= 0:  # the sooner a limit is crossed, the worse
                return scatter + speed * 3 * horizon - gone
            worst = max(worst, need - room)
        if length < whole * (1 - 1e-9):
            break
        x, y, flown = x + move_x, y + move_y, flown + whole
    return worst


@kernel(
    "Tuple((f8, f8, i8, f8, f8))(f8[:, ::1], i8, f8, f8, f8[::1], f8[::1], i2[:, :, ::1], f8[::1],"
    " f8[::1], f8, f8, f8, f8, f8, b1)",
    _nrt=False,
)
def _steer(
    route: np.ndarray,
    leg: int,
    x: float,
    y: float,
    vehicle: np.ndarray,
    ghost: np.ndarray,
    nearest: np.ndarray,
    frame: np.ndarray,
    terms: np.ndarray,
    speed: float,
    interval: float,
    least_look: float,
    scatter: float,
    aside: float,
    guarded: bool,
) -> tuple[float, float, int, float, float]:
    """The heading and share of the speed to command, then the place on the route."""
    wind_x, wind_y = vehicle[WIND_X], vehicle[WIND_Y]
    fastest = speed * (1 + min(math.hypot(wind_x, wind_y), 1.0))
    agility = 1.2 / vehicle[RATE] + 2 * vehicle[LAG]
    stride = fastest * max(interval, agility)
    look = max(stride, least_look)
    ux, uy = route[leg + 1, 0] - route[leg, 0], route[leg + 1, 1] - route[leg, 1]
    size = math.hypot(ux, uy) + 1e-30
    if edge_room(frame[2], frame[3], x, y) < abs(aside) + 2 * scatter:
        aside = 0.0
    leg, along, left, east, north = _pursue(route, leg, x + aside * uy / size, y - aside * ux / size, look, wind_x, wind_y)
    wanted = math.atan2(north, east)
    room = min(
        abs(edge_room(frame[2], frame[3], x, y)), zone_room(nearest, frame[0], frame[1], x, y)
    )
    if not guarded or room > 3 * stride + scatter + frame[0] + frame[1]:
        return wanted, 1.0, leg, along, left

    world = (route, vehicle, ghost, nearest, frame, terms, speed, interval, scatter)
    least = _shortfall(world, leg, x, y, look, 1.0, math.nan)
    heading, throttle = wanted, 1.0
    for share in _THROTTLES:
        if least > 0 and not vehicle[TURNS] and share * speed > 1.5 * (fastest - speed):
            near = max(share * stride, least_look)
            if _shortfall(world, leg, x, y, near, share, math.nan) <= 0:
                _, _, _, east, north = _pursue(
                    route, leg, x, y, near, wind_x / share, wind_y / share
                )
                return math.atan2(north, east), share, leg, along, left
    for turn in range(1, 25):
        if least <= 0:
            break
        trial = wanted + (turn // 2) * (math.pi / 12) * (1 if turn % 2 else -1)
        shortfall = _shortfall(world, leg, x, y, look, 1.0, trial)
        if shortfall < least:
            least, heading = shortfall, math.atan2(math.sin(trial), math.cos(trial))
    return heading, throttle, leg, along, left


class Actor:
    def __init__(self, mission: Mission, scale: float, motion: Motion, guarded: bool) -> None:
        grid = mission.exemplars
        self.stride = mission.speed * mission.sample_time
        self.least_look = 0.5 * min(scale, grid.dx, grid.dy)
        self.aside = 0.0  # metres to keep to the left of the route
        self._sample_time, self._motion, self._guarded = mission.sample_time, motion, guarded
        self._ghost = motion.vehicle.copy()

    def steer(
        self, course: Course, planner: Planner, here: Point, steered: float
    ) -> tuple[float, float, int, float, float]:
        """The heading and share of the speed to command, then the leg, and metres along and left."""
        motion, limits = self._motion, planner.limits
        return _steer(
            course.route,
            course.leg,
            here[0] - planner.corner[0],
            here[1] - planner.corner[1],
            motion.vehicle,
            self._ghost,
            limits.nearest,
            limits.frame,
            planner.terms,
            planner.speed,
            steered or self._sample_time,
            self.least_look,
            motion.scatter,
            self.aside,
            self._guarded,
        )
