"""Fly a fixed wing's route ahead of time, through the safety filter, to see whether it gets there.

A gap may be wide enough for the vehicle and still too narrow for the turn that it takes.
"""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import AREA, BOUNDS, Bounds, edge_room, zone_room
from minimax_nav.planning.lines import length_outside
from minimax_nav.planning.pursuit import leg_reached, locate, point_ahead, steer
from minimax_nav.vehicle.dynamics import crabbed, unit
from minimax_nav.vehicle.escapes import STEP, circle_room
from minimax_nav.vehicle.observer import fly_ahead
from minimax_nav.vehicle.state import STATE, State
from minimax_nav.vehicle.tube import turn_rate
from minimax_nav.vehicle.turning import can_escape, filter_turning

_PATIENCE = 1.5  # circles that it may fly without getting further
_HEADINGS = 24  # tried at the goal
_GOAL = 0.0, 0.0, 0.0
Disc = tuple[float, float, float]


@kernel(inline="always")
def _room(bounds: Bounds, x: float, y: float) -> float:
    return min(edge_room(bounds[AREA], x, y), zone_room(bounds, x, y))


@kernel(_nrt=False)
def _put(s: State, x: float, y: float, east: float, north: float) -> None:
    """At a place, and making good a direction."""
    east, north = unit(east, north)
    s.now.x, s.now.y, s.ahead.x, s.ahead.y = x, y, x, y
    s.ahead.vx, s.ahead.vy = crabbed(east, north, s.wind_x, s.wind_y)


@kernel(_nrt=False)
def _skip(s: State, route: np.ndarray, leg: int, metres: float) -> int:
    """Put it further along the route. Returns its leg."""
    span, along, _ = locate(route, leg, s.ahead.x, s.ahead.y)
    along = max(along, 0.0) + metres
    while along >= span and leg + 2 < len(route):
        leg, along = leg + 1, along - span
        span = locate(route, leg, 0.0, 0.0)[0]
    east, north = unit(route[leg + 1, 0] - route[leg, 0], route[leg + 1, 1] - route[leg, 1])
    along = min(along, span)
    _put(s, route[leg, 0] + along * east, route[leg, 1] + along * north, east, north)
    return leg


@kernel(_nrt=False)
def _narrowest(s: State, bounds: Bounds, route: np.ndarray, leg: int, stride: float) -> Disc:
    """The place with the least room, in the narrow stretch that lies ahead."""
    found, wide, x, y = (s.ahead.x, s.ahead.y, math.inf), circle_room(s), s.ahead.x, s.ahead.y
    for done in range(100_000):
        before = x, y
        x, y = point_ahead(route, leg, s.ahead.x, s.ahead.y, (done + 1) * stride)
        room = _room(bounds, x, y)
        if (x, y) == before or (room > wide and (done + 1) * stride > 2 * wide):
            break
        found = (x, y, room) if room < found[2] else found
    return found


@kernel(like(STATE, BOUNDS, _GOAL, np.zeros((2, 2)), 0.0), _nrt=False, direct=True)
def rehearse(
    state: np.ndarray, bounds: Bounds, goal: Disc, route: np.ndarray, least_look: float
) -> Disc:
    """The narrowest place of the first gap that the filter refuses, and the room there; or NaN.

    It moves `s`. The first stretch is left out, since the vehicle is in it already.
    """
    s: State = state[0]
    seconds = max(STEP / turn_rate(s), s.interval)
    wide, stride, at = circle_room(s), s.speed * seconds, s.ahead
    _put(s, route[0, 0], route[0, 1], 1.0, 0.0)
    leg = best_leg = _skip(s, route, 0, wide)
    best, waited, best_x, best_y = -math.inf, 0.0, at.x, at.y
    while waited < _PATIENCE * math.tau * wide / s.speed:
        x, y, spare = at.x, at.y, _room(bounds, at.x, at.y) - 2 * wide
        if spare > stride:
            leg = _skip(s, route, leg, spare)
        else:
            east, north, leg = steer(s, bounds, goal, route, leg, least_look)
            east, north, _ = filter_turning(s, bounds, east, north)
            fly_ahead(s, seconds, east, north)
            s.now.x, s.now.y = at.x, at.y
        flown = math.hypot(at.x - x, at.y - y)
        if flown == 0 or length_outside(x, y, at.x, at.y, *goal) < flown * (1 - 1e-9):
            return math.nan, math.nan, math.nan
        leg = leg_reached(route, leg, at.x, at.y, 0.0, 0.0)
        span, along, left = locate(route, leg, at.x, at.y)
        along, waited = min(along, span), waited + seconds
        if abs(left) < wide and (leg > best_leg or along > best + stride / 4):
            best_leg, best, best_x, best_y, waited = leg, along, at.x, at.y, 0.0
    at.x, at.y = best_x, best_y
    return _narrowest(s, bounds, route, best_leg, stride)


@kernel(like(STATE, BOUNDS, _GOAL))
def approaches(state: np.ndarray, bounds: Bounds, goal: Disc) -> np.ndarray:
    """Rows of x, y, east and north: ways through the goal with a backup beyond, and a way to them.

    It moves `s`. There is at most one in each direction.
    """
    s: State = state[0]
    found, count = np.empty((_HEADINGS, 4)), 0
    for heading in range(_HEADINGS):
        east, north = (
            math.cos(math.tau * heading / _HEADINGS),
            math.sin(math.tau * heading / _HEADINGS),
        )
        for aside, before in ((0.0, 0.5), (0.7, 0.0), (-0.7, 0.0), (0.5, 0.5), (-0.5, 0.5)):
            x = goal[0] - goal[2] * (aside * north + before * east)
            y = goal[1] + goal[2] * (aside * east - before * north)
            _put(s, x, y, east, north)
            leaves = _room(bounds, x, y) > 0 and can_escape(s, bounds)
            _put(s, x, y, -east, -north)
            if leaves and can_escape(s, bounds):
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                    x,
                    y,
                    east,
                    north,
                )
                count += 1
                break
    return found[:count]
