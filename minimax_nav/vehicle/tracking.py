"""Steer a vehicle that cannot stop round a circle, or along the last backup that was found safe.

A backup that is worked out afresh may come out differently, and fail where the last did not. So the
last safe one is kept as a path, which the reserve in the turn rate lets the vehicle follow.
"""

import math

from minimax_nav.jit import kernel
from minimax_nav.vehicle.dynamics import rotated, unit
from minimax_nav.vehicle.escapes import Ghost, course_of, look_ahead, sharpened
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tube import turn_rate

_LOST = 0.5  # turning radii from the path, at which it is of no more use


@kernel(inline="always")
def _lead(s: State) -> float:
    """Metres by which a command must be ahead of the curve that it is to follow."""
    seconds, at = s.interval / 2 + min(s.allowed.lag, 1.0), s.ahead
    return seconds * s.speed * math.hypot(at.vx + s.wind_x, at.vy + s.wind_y)


@kernel(_nrt=False)
def round_circle(s: State, x: float, y: float, radius: float, side: float) -> tuple[float, float]:
    at = s.ahead
    inward = math.atan((math.hypot(at.x - x, at.y - y) - radius) / look_ahead(s, at.vx, at.vy))
    east, north = rotated(at.x - x, at.y - y, side * (math.pi / 2 + inward + _lead(s) / radius))
    east, north = unit(east, north)
    return sharpened(s, s.allowed.lag, at.vx, at.vy, east, north)


@kernel(_nrt=False)
def keep_path(s: State, start: Ghost, side: float) -> None:
    """Keep the backup that has just been flown ahead, as one that begins at `start`."""
    s.kept, s.backup, s.passed = 1 - s.kept, side, 0
    east, north = course_of(s, start[2], start[3])
    first = s.paths[s.kept, 0]
    first[0], first[1], first[2], first[3] = start[0], start[1], east, north


@kernel(_nrt=False)
def along_path(s: State) -> tuple[float, float]:
    """The command that follows the kept backup; NaN if there is none, or it is far from it."""
    at, path, last = s.ahead, s.paths[s.kept], s.lengths[s.kept] - 1
    if last < 1:
        return math.nan, math.nan
    lost, k = _LOST * s.speed / turn_rate(s), s.passed
    while (
        k < last
        and (at.x - path[k + 1, 0]) * path[k + 1, 2] > (path[k + 1, 1] - at.y) * path[k + 1, 3]
    ):
        k += 1
    s.passed = k
    x, y, radius, side = s.circles[s.kept]
    near = abs(math.hypot(at.x - x, at.y - y) - radius) < lost
    # A command stands for a sample, so the turn is due as soon as the circle is within the lead.
    due = k + 1 == last and math.hypot(path[last, 0] - at.x, path[last, 1] - at.y) < _lead(s)
    if k == last or (due and near):
        return round_circle(s, x, y, radius, side) if near else (math.nan, math.nan)

    east, north = unit(path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1])
    left = (at.y - path[k, 1]) * east - (at.x - path[k, 0]) * north
    if abs(left) > lost:
        return math.nan, math.nan
    along = max((at.x - path[k, 0]) * east + (at.y - path[k, 1]) * north, 0.0) + _lead(s)
    while True:
        span = math.hypot(path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1])
        if along <= span or k + 1 == last:
            break
        k, along = k + 1, along - span
    share = min(along / (span + 1e-30), 1.0)
    east = path[k, 2] + share * (path[k + 1, 2] - path[k, 2])
    north = path[k, 3] + share * (path[k + 1, 3] - path[k, 3])
    east, north = rotated(east, north, -math.atan(2 * left / look_ahead(s, at.vx, at.vy)))
    east, north = unit(east, north)
    return sharpened(s, s.allowed.lag, at.vx, at.vy, east, north)
