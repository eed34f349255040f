"""Follow a route by aiming at a point some way ahead on it, crabbing into the wind."""

import math

import numpy as np

from minimax_nav.jit import kernel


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
def pursue(
    route: np.ndarray,
    leg: int,
    x: float,
    y: float,
    look: float,
    wind_x: float,
    wind_y: float,
) -> tuple[float, float]:
    """The unit air velocity that makes for the point `look` ahead."""
    span, along, _ = locate(route, leg, x, y)
    ahead = max(along, 0.0) + look
    while ahead > span and leg + 2 < len(route):
        leg, ahead = leg + 1, ahead - span
        span = locate(route, leg, x, y)[0]
    run_x, run_y = route[leg + 1, 0] - route[leg, 0], route[leg + 1, 1] - route[leg, 1]
    share = min(ahead / span, 1.0) if span > 0 else 1.0
    east = route[leg, 0] + share * run_x - x
    north = route[leg, 1] + share * run_y - y
    size = math.sqrt(east * east + north * north)
    east, north = (east / size, north / size) if size > 0 else (1.0, 0.0)
    crab = min(max(east * wind_y - north * wind_x, -0.95), 0.95)
    forward = math.sqrt(1 - crab * crab)
    return east * forward + north * crab, north * forward - east * crab
