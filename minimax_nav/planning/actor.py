"""The actor: follow the route, unless the guard objects; then slow down, or else turn away."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mission.limits import edge_room, zone_room
from minimax_nav.mission.mission import Mission
from minimax_nav.planning.course import Course
from minimax_nav.planning.guard import Scene, shortfall
from minimax_nav.planning.lines import GOAL_RADIUS, GOAL_X, GOAL_Y
from minimax_nav.planning.planner import Planner
from minimax_nav.planning.pursuit import leg_reached, locate, pursue
from minimax_nav.tuning import Tuning
from minimax_nav.vehicle.motion import (
    AIM_X,
    AIM_Y,
    LAG,
    RATE,
    TURNS,
    VX,
    VY,
    WIND_X,
    WIND_Y,
    Motion,
)
from minimax_nav.zones.grid import Point

_THROTTLES = (0.5, 0.25, 0.125, 0.0625)


@kernel(inline="always")
def _must_go_round(east: float, north: float, vehicle: np.ndarray, reach: float) -> bool:
    """Whether a goal at this offset lies inside the turn that would make for it."""
    ahead = east * vehicle[VX] + north * vehicle[VY]
    abeam = abs(north * vehicle[VX] - east * vehicle[VY])
    return ahead < 0.5 * abeam and east * east + north * north < 2.5 * reach * max(abeam, -ahead)


@kernel(inline="always")
def _reversal(scene: Scene, heading: float) -> float:
    """The metres lost in rolling out of a turn under way, if `heading` asks for the other way."""
    vehicle, speed, interval = scene[1], scene[6], scene[7]
    vx, vy = vehicle[VX], vehicle[VY]
    turning = vx * vehicle[AIM_Y] - vy * vehicle[AIM_X]
    asked = vx * math.sin(heading) - vy * math.cos(heading)
    return speed * interval if vehicle[TURNS] and turning * asked < -0.1 else 0.0


@kernel(_nrt=False)
def _turn_away(scene: Scene, leg: int, x: float, y: float, wanted: float, short: float) -> float:
    """The safe heading nearest to `wanted`, which falls `short`; or else the least unsafe."""
    vehicle, interval = scene[1], scene[7]
    best, least = wanted, short + _reversal(scene, wanted)
    for turn in range(1, 25):
        trial = wanted + (turn // 2) * (math.pi / 12) * (1 if turn % 2 else -1)
        east, north = math.cos(trial), math.sin(trial)
        behind = east * vehicle[VX] + north * vehicle[VY] < -0.55
        if behind and vehicle[TURNS] and vehicle[RATE] * interval < 2:
            continue  # it could turn either way to get there
        short = shortfall(scene, leg, x, y, 0.0, 1.0, trial) + _reversal(scene, trial)
        if short < least:
            best, least = math.atan2(north, east), short
        if least <= 0:
            break
    return best


@kernel(
    "Tuple((f8, f8, b1, i8, f8, f8))(f8[:, ::1], i8, f8, f8, f8[::1], f8[::1], i2[:, :, ::1],"
    " f8[::1], f8[::1], f8, f8, f8, f8, f8, b1)",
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
    lead: float,
    least_look: float,
    scatter: float,
    guarded: bool,
) -> tuple[float, float, bool, int, float, float]:
    wind_x, wind_y = vehicle[WIND_X], vehicle[WIND_Y]
    fastest = speed * (1 + min(math.hypot(wind_x, wind_y), 1.0))
    room = abs(edge_room(frame[2], frame[3], x, y))
    room = min(room, zone_room(nearest, frame[0], frame[1], x, y))
    goal_x, goal_y, radius = terms[GOAL_X] - x, terms[GOAL_Y] - y, terms[GOAL_RADIUS]
    look = max(fastest * max(interval, lead), least_look)
    leg = leg_reached(route, leg, x, y, look, room)
    _, along, left = locate(route, leg, x, y)

    reach = fastest * (1 / vehicle[RATE] + vehicle[LAG])
    inbound = math.hypot(route[leg + 1, 0] - x - goal_x, route[leg + 1, 1] - y - goal_y) < radius
    going_round = inbound and _must_go_round(goal_x, goal_y, vehicle, reach - radius / 2)
    free = not guarded or room > 4 * reach + 2 * fastest * interval + scatter + frame[0] + frame[1]
    scene = (route, vehicle, ghost, nearest, frame, terms, speed, interval, scatter)
    east, north = pursue(route, leg, x, y, look, wind_x, wind_y)
    wanted = math.atan2(vehicle[VY], vehicle[VX]) if going_round else math.atan2(north, east)
    if free:
        return wanted, 1.0, False, leg, along, left

    least = shortfall(scene, leg, x, y, look, 1.0, wanted if going_round else math.nan)
    for share in _THROTTLES:
        if least > 0 and not vehicle[TURNS] and share * speed > 1.5 * (fastest - speed):
            near = max(share * look, least_look)
            if shortfall(scene, leg, x, y, near, share, math.nan) <= 0:
                east, north = pursue(route, leg, x, y, near, wind_x / share, wind_y / share)
                return math.atan2(north, east), share, False, leg, along, left
    heading = _turn_away(scene, leg, x, y, wanted, least) if least > 0 else wanted
    return heading, 1.0, math.cos(heading - wanted) < 0.5, leg, along, left


class Steering(NamedTuple):
    heading: float
    throttle: float  # the share of the mission's speed
    turned_away: bool  # whether the guard has given up the route
    leg: int
    along: float
    left: float


class Actor:
    def __init__(self, mission: Mission, tuning: Tuning, motion: Motion, guarded: bool) -> None:
        grid = mission.exemplars
        self.stride = mission.speed * mission.sample_time
        self.least_look = min(tuning.least_look * mission.zone_radius, grid.dx / 2, grid.dy / 2)
        self.leeway = mission.zone_radius / 2  # further than this from a route, it is not on it
        self._sample_time, self._motion, self._guarded = mission.sample_time, motion, guarded
        self._ghost = motion.vehicle.copy()

    def steer(self, course: Course, planner: Planner, here: Point, steered: float) -> Steering:
        motion, limits = self._motion, planner.limits
        return Steering._make(
            _steer(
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
                motion.lead,
                self.least_look,
                motion.scatter,
                self._guarded,
            )
        )
