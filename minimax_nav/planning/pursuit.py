"""Follow a route by aiming at a point some way ahead on it, crabbing into the wind."""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import AREA, Bounds, edge_room, zone_room
from minimax_nav.vehicle.dynamics import can_stop, unit
from minimax_nav.vehicle.escapes import for_course, sharpened, straight_on
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tube import least_room, rooms_at, slack


@kernel(_nrt=False)
def locate(route: np.ndarray, leg: int, x: float, y: float) -> tuple[float, float, float]:
    """The leg's length, and the position along it and to the left of it."""
    east, north = route[leg + 1, 0] - route[leg, 0], route[leg + 1, 1] - route[leg, 1]
    length = math.sqrt(east * east + north * north)
    if length == 0:
        return 0.0, 0.0, 0.0
    x, y = x - route[leg, 0], y - route[leg, 1]
    return length, (x * east + y * north) / length, (y * east - x * north) / length


@kernel(_nrt=False)
def leg_reached(route: np.ndarray, leg: int, x: float, y: float, look: float, room: float) -> int:
    """A leg is over at its end, or sooner where the corner has been cut.

    A hairpin is cut as soon as its tip is in sight, if there is `room`: aiming round it would
    otherwise bring the aim back to the vehicle.
    """
    length, along, left = locate(route, leg, x, y)
    while leg + 2 < len(route) and length - along < look:
        onward = locate(route, leg + 1, x, y)
        hairpin = locate(route, leg, route[leg + 2, 0], route[leg + 2, 1])[1] < length
        nearer = onward[1] >= 0 and abs(onward[2]) <= abs(left)
        if not (along >= length or nearer or (hairpin and length - along < min(look / 2, room))):
            break
        leg, (length, along, left) = leg + 1, onward
    return leg


@kernel(_nrt=False)
def point_ahead(
    route: np.ndarray, leg: int, x: float, y: float, look: float
) -> tuple[float, float]:
    """The place on the route `look` further on than (x, y) is."""
    span, along, _ = locate(route, leg, x, y)
    ahead = max(along, 0.0) + look
    while ahead > span and leg + 2 < len(route):
        leg, ahead = leg + 1, ahead - span
        span = locate(route, leg, x, y)[0]
    share = min(ahead / span, 1.0) if span > 0 else 1.0
    return (
        route[leg, 0] + share * (route[leg + 1, 0] - route[leg, 0]),
        route[leg, 1] + share * (route[leg + 1, 1] - route[leg, 1]),
    )


@kernel(inline="always")
def _must_go_round(s: State, east: float, north: float, reach: float) -> bool:
    """Whether a goal at this offset lies inside the turn that would make for it."""
    vx, vy = unit(s.ahead.vx + s.wind_x, s.ahead.vy + s.wind_y)
    ahead, abeam = east * vx + north * vy, abs(north * vx - east * vy)
    return ahead < 0.5 * abeam and east * east + north * north < 2.5 * reach * max(abeam, -ahead)


@kernel(inline="always")
def _look(s: State, fastest: float) -> float:
    """Steering for the nimblest vehicle that fits asks for turns that show what it can do."""
    pace = min(max(math.hypot(s.ahead.vx, s.ahead.vy), 0.25), 1.0) if can_stop(s.kind) else 1.0
    lead = 1.2 * pace / s.nimblest.rate + 2 * min(s.nimblest.lag, 0.6)
    carried = math.hypot(s.ahead.x - s.now.x, s.ahead.y - s.now.y) * can_stop(s.kind)
    return max(fastest * pace * max(s.interval, lead), 1.5 * carried)


@kernel(_nrt=False)
def steer(
    s: State,
    bounds: Bounds,
    goal: tuple[float, float, float],
    route: np.ndarray,
    leg: int,
    least_look: float,
) -> tuple[float, float, int]:
    """The unit command that follows a route, and the leg that the vehicle is on."""
    at, stops = s.ahead, can_stop(s.kind)
    fastest = s.speed * (1 + min(math.hypot(s.wind_x, s.wind_y), 1.0))
    look = max(_look(s, fastest), least_look)
    room = min(abs(edge_room(bounds[AREA], at.x, at.y)), abs(zone_room(bounds, at.x, at.y)))
    leg = leg_reached(route, leg, s.now.x, s.now.y, look, room)
    onward = leg_reached(route, leg, at.x, at.y, look, room)
    x, y = point_ahead(route, onward, at.x, at.y, look)
    need = least_room(s) * (1 if stops else 2)
    if room < look + need:  # aim no further round a corner than it can see
        rooms = rooms_at(s, bounds, at.x, at.y)
        for _ in range(8 if stops else 2):
            if slack(bounds, rooms, (at.x, at.y, x, y), need, 0.0) > -1e-9:
                break
            look *= 0.7
            x, y = point_ahead(route, onward, at.x, at.y, look)

    east, north = unit(x - at.x, y - at.y)
    if stops:
        east, north = for_course(s, east, north)
        return east, north, leg
    inbound = math.hypot(route[onward + 1, 0] - goal[0], route[onward + 1, 1] - goal[1]) < goal[2]
    reach = fastest * (1 / s.likely.rate + min(s.likely.lag, 1.0)) - goal[2] / 2
    if inbound and _must_go_round(s, goal[0] - at.x, goal[1] - at.y, reach):
        east, north = straight_on(s, at.vx, at.vy)
    else:
        east, north = sharpened(s, s.likely.lag, at.vx, at.vy, east, north)
    return east, north, leg
