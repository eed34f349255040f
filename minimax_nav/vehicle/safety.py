"""The safety filter: a command passes only if the vehicle still has a backup after it."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import BOUNDS, Bounds
from minimax_nav.vehicle.braking import committed, filter_braking, way_out
from minimax_nav.vehicle.circling import circling
from minimax_nav.vehicle.dynamics import can_stop
from minimax_nav.vehicle.observer import fly_ahead
from minimax_nav.vehicle.state import STATE, State
from minimax_nav.vehicle.turning import can_escape, filter_turning

_CRAWL = 1e-3  # the least throttle, so that a command still has a heading
_WORTH_TURNING = 0.03  # a throttle; for less, the heading is not swung round


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    side: int  # 1 counter-clockwise, -1 clockwise


@kernel(like(STATE, *BOUNDS, np.zeros(3), 0.0, 0.0), _nrt=False, direct=True)
def filtered(
    state: np.ndarray,
    frame: np.ndarray,
    fences: np.ndarray,
    zones: np.ndarray,
    goal: np.ndarray,
    heading: float,
    throttle: float,
) -> tuple[float, float, bool]:
    """The heading and throttle to fly, and whether it stepped in. `goal` is x, y and the radius."""
    s: State = state[0]
    bounds, east, north = (frame, fences, zones), math.cos(heading), math.sin(heading)
    s.side, vx, vy, changed = 0.0, east, north, False
    if can_stop(s.kind):
        east, north = throttle * east, throttle * north
        vx, vy = filter_braking(s, bounds, east, north, (goal[0], goal[1], goal[2]))
        if vx == east and vy == north:
            return heading, throttle, False
        size = min(math.hypot(vx, vy), 1.0)
        if size < (_CRAWL if vx * east + vy * north > 0 else _WORTH_TURNING):
            return heading, _CRAWL, True
        return math.atan2(vy, vx), size, True
    if s.samples:  # one position does not show which way it is going
        vx, vy, changed = filter_turning(s, bounds, east, north)
    return heading if vx == east and vy == north else math.atan2(vy, vx), throttle, changed


@kernel(_nrt=False)
def has_backup(s: State, bounds: Bounds) -> bool:
    """The invariant."""
    if not can_stop(s.kind):
        return can_escape(s, bounds)
    return way_out(s, bounds, committed(s, bounds), 0.0, 0.0)[0] == 0


@kernel(like(STATE, BOUNDS, 0.0, 0.0), _nrt=False, direct=True)
def holding(state: np.ndarray, bounds: Bounds, heading: float, seconds: float) -> float:
    """The heading on which a fixed wing waits, after reckoning `seconds` of flight on `heading`."""
    s: State = state[0]
    if seconds:
        fly_ahead(s, seconds, math.cos(heading), math.sin(heading))
        s.now.x, s.now.y = s.ahead.x, s.ahead.y
    east, north = circling(s, bounds)
    east, north, _ = filter_turning(s, bounds, east, north)
    return math.atan2(north, east)
