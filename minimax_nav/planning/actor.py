"""The actor: steer for a point on the route, from where the command will take effect."""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import BOUNDS, Bounds
from minimax_nav.mission.mission import Mission
from minimax_nav.planning.course import Course
from minimax_nav.planning.lines import GOAL_RADIUS, GOAL_X, GOAL_Y
from minimax_nav.planning.planner import Planner
from minimax_nav.planning.pursuit import locate, steer
from minimax_nav.vehicle.state import STATE, State
from minimax_nav.zones.grid import Point


@kernel(
    like(STATE, *BOUNDS, np.zeros(2), np.zeros((2, 2)), 0, 0.0, 0.0, 0.0), _nrt=False, direct=True
)
def _steer(
    state: np.ndarray,
    frame: np.ndarray,
    fences: np.ndarray,
    zones: np.ndarray,
    terms: np.ndarray,
    route: np.ndarray,
    leg: int,
    x: float,
    y: float,
    least_look: float,
) -> tuple[float, int, float, float]:
    s: State = state[0]
    bounds: Bounds = frame, fences, zones
    goal = terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS]
    east, north, leg = steer(s, bounds, goal, route, leg, least_look)
    _, along, left = locate(route, leg, x, y)
    return math.atan2(north, east), leg, along, left


class Actor:
    def __init__(self, mission: Mission) -> None:
        self.stride = mission.speed * mission.sample_time
        self.leeway = mission.zone_radius / 2  # further than this from a route, it is not on it

    def steer(
        self, course: Course, planner: Planner, state: np.ndarray, here: Point
    ) -> tuple[float, int, float, float]:
        """The heading; the vehicle's leg; and its metres along that, and to the left of it."""
        (frame, fences, zones), (x0, y0), (x, y) = planner.limits.bounds, planner.corner, here
        terms, route, look = planner.terms, course.route, planner.least_look
        return _steer(state, frame, fences, zones, terms, route, course.leg, x - x0, y - y0, look)
