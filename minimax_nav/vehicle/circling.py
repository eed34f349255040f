"""The circle on which a vehicle that cannot stop waits."""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import Bounds
from minimax_nav.vehicle.dynamics import rotated, unit
from minimax_nav.vehicle.escapes import (
    Ghost,
    backup_command,
    circle_radius,
    circle_room,
    circle_slack,
    course_of,
    look_ahead,
    sharpened,
)
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tube import Rooms, room_round
from minimax_nav.vehicle.turning import committed

_SPARE = 0.25  # of the radius; the room that it likes to have beyond what it needs
_EASING = 0.1  # of the vehicle's speed, at which the centre moves towards that room


@kernel(_nrt=False)
def _ease_away(s: State, bounds: Bounds, rooms: Rooms) -> bool:
    """Fit the circle to the weather, and move it off the limits. Returns whether it is clear."""
    radius, stray = circle_radius(s), circle_room(s) - circle_radius(s)
    s.radius = s.radius if 0.8 * s.radius < radius < 1.05 * s.radius else radius
    liked, x, y = (1 + _SPARE) * s.radius + stray, s.centre_x, s.centre_y
    most = room_round(bounds, rooms, x, y, liked)
    for k in range(8 if most < liked else 0):
        east, north = rotated(_EASING * s.speed * s.interval, 0.0, k * math.pi / 4)
        room = room_round(bounds, rooms, x + east, y + north, liked)
        if room > most:
            most, s.centre_x, s.centre_y = room, x + east, y + north
    return most >= s.radius + stray / 4


@kernel(_nrt=False)
def _choose_circle(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost) -> None:
    """Keep the circle while it is clear and near, or else take one that it is on."""
    near = math.hypot(ghost[0] - s.centre_x, ghost[1] - s.centre_y) < 2 * s.radius
    if s.side and near and _ease_away(s, bounds, rooms):
        return
    left = circle_slack(s, bounds, rooms, ghost, 1.0)
    right = circle_slack(s, bounds, rooms, ghost, -1.0)
    s.side = 0.0 if max(left, right) < 0 else 1.0 if left > right else -1.0
    s.radius, (east, north) = circle_radius(s), course_of(s, ghost[2], ghost[3])
    s.centre_x = ghost[0] - s.side * s.radius * north
    s.centre_y = ghost[1] + s.side * s.radius * east


@kernel(_nrt=False)
def circling(s: State, bounds: Bounds) -> tuple[float, float]:
    """The command that holds a clear circle, or presses on to where there is room for one."""
    rooms, ghost = committed(s, bounds)
    _choose_circle(s, bounds, rooms, ghost)
    if not s.side:
        return backup_command(s, bounds, rooms, ghost, 0.0)
    at = s.ahead
    out_x, out_y, look = at.x - s.centre_x, at.y - s.centre_y, look_ahead(s, at.vx, at.vy)
    inward = math.atan((math.hypot(out_x, out_y) - s.radius) / look)
    lead = s.interval / 2 + min(s.likely.lag, 1.0)
    lead *= s.speed * math.hypot(at.vx + s.wind_x, at.vy + s.wind_y) / s.radius
    east, north = rotated(out_x, out_y, s.side * (math.pi / 2 + inward + lead))
    east, north = unit(east, north)
    return sharpened(s, at.vx, at.vy, east, north)
