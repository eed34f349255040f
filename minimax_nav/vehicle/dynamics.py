"""How a simple vehicle answers a command. Velocities are shares of the mission's speed."""

import math

from minimax_nav.jit import kernel

# The kinds of vehicle.
HOVERS = 0  # accelerates to a velocity, and holds its place in a wind
DRIFTS = 1  # the same, but the wind always carries it
STEERS = 2  # turns at a limited rate, and takes up a speed at once
NOSE = 3  # turns its nose at a limited rate, and keeps its speed
COURSE = 4  # the same, but its autopilot crabs to hold a course over the ground
KINDS = 5


@kernel(inline="always")
def can_stop(kind: int) -> bool:
    return kind < STEERS


@kernel(inline="always")
def bounded(velocity: float) -> float:
    """Only a bad stamp or position gives more than this."""
    return min(max(velocity, -4.0), 4.0)


@kernel(inline="always")
def unit(east: float, north: float) -> tuple[float, float]:
    scale = 1 / math.sqrt(east * east + north * north + 1e-30)
    return (east + 1e-15) * scale, north * scale


@kernel(inline="always")
def rotated(east: float, north: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return east * cos - north * sin, east * sin + north * cos


@kernel(inline="always")
def angle_from(ax: float, ay: float, bx: float, by: float) -> float:
    """Counter-clockwise from a to b."""
    return math.atan2(ax * by - ay * bx, ax * bx + ay * by)


@kernel(inline="always")
def crabbed(east: float, north: float, wind_x: float, wind_y: float) -> tuple[float, float]:
    """The unit air velocity that makes good a unit direction over the ground."""
    crab = min(max(east * wind_y - north * wind_x, -0.95), 0.95)
    forward = math.sqrt(1 - crab * crab)
    return east * forward + north * crab, north * forward - east * crab


@kernel(inline="always")
def settled(seconds: float, lag: float) -> float:
    """The share of a step that a first-order lag covers."""
    return -math.expm1(-seconds / lag) if lag else 1.0


@kernel(inline="always")
def accelerate(
    vx: float, vy: float, east: float, north: float, follow: float, most: float
) -> tuple[float, float, float]:
    """Cover the share `follow` of the way to a command, but no more than `most`.

    Returns the new velocity, and how much of an error in the old one is left in it.
    """
    limit = most / math.sqrt((east - vx) ** 2 + (north - vy) ** 2 + 1e-30)
    share = min(follow, limit)
    return vx + share * (east - vx), vy + share * (north - vy), 1 - follow * (follow <= limit)


@kernel(inline="always")
def turn(
    vx: float, vy: float, east: float, north: float, follow: float, most: float
) -> tuple[float, float, float]:
    """The same for a unit heading. It works with the tangents of half angles."""
    vx, vy = unit(vx, vy)
    size = math.sqrt(east * east + north * north)
    across, ahead = vx * north - vy * east, vx * east + vy * north
    wanted = follow * (abs(across) + 1e-9 * (ahead < 0)) / max(size + ahead, 1e-18)
    limit = 0.5 * most * (1 + most * most / 12)
    tangent = math.copysign(min(wanted, limit), across)
    scale = 1 / (1 + tangent * tangent)
    cos, sin = (1 - tangent * tangent) * scale, 2 * tangent * scale
    return vx * cos - vy * sin, vx * sin + vy * cos, 1 - follow * (wanted <= limit)


@kernel(inline="always")
def respond(
    kind: int,
    vx: float,
    vy: float,
    east: float,
    north: float,
    wind_x: float,
    wind_y: float,
    follow: float,
    most: float,
) -> tuple[float, float, float]:
    """`accelerate` or `turn`, as this kind of vehicle does."""
    if can_stop(kind):
        return accelerate(vx, vy, east, north, follow, most)
    size = math.sqrt(east * east + north * north)
    if kind == COURSE:
        east, north = crabbed(east / (size + 1e-30), north / (size + 1e-30), wind_x, wind_y)
    vx, vy, left = turn(vx, vy, east, north, follow, most)
    size = max(size, 1e-3) if kind == STEERS else 1.0
    return size * vx, size * vy, left


@kernel(inline="always")
def mean_velocity(before: float, after: float, lag: float) -> float:
    """Over a step. A vehicle with no lag, as simple simulators have, changes at its start."""
    return 0.5 * (before + after) if lag else after


@kernel(inline="always")
def wind_felt(kind: int, vx: float, vy: float) -> float:
    """The share of the wind that moves it. One that hovers may fall short only of a high speed."""
    return math.sqrt(vx * vx + vy * vy) if kind == HOVERS else 1.0


@kernel(inline="always")
def stopping(speed: float, rate: float, lag: float) -> float:
    """The distance in which it stops from `speed`, once it has begun to brake."""
    easing = min(speed, rate * lag)
    return (speed * speed - easing * easing) / (2 * rate) + easing * lag


@kernel("f8(f8, f8, f8, f8)")
def ground_speed(ux: float, uy: float, wind_x: float, wind_y: float) -> float:
    """Along a unit vector, crabbing into the wind, as a share of the airspeed; 0.1 to 3."""
    across = ux * wind_y - uy * wind_x
    speed = ux * wind_x + uy * wind_y + math.sqrt(max(1 - across * across, 0.0))
    return min(max(speed, 0.1), 3.0)
