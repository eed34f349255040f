"""The safety filter of a vehicle that cannot stop, and the circle that it holds."""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import Bounds
from minimax_nav.vehicle.dynamics import angle_from, rotated, unit
from minimax_nav.vehicle.escapes import (
    HARD,
    STEP,
    Ghost,
    backup_command,
    best_escape,
    circle_radius,
    circle_room,
    circle_slack,
    course_of,
    look_ahead,
    sharpened,
    step,
    straight_on,
)
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tube import Rooms, room_round, rooms_at, turn_rate

_WORST = -math.inf


@kernel(_nrt=False)
def committed(s: State, bounds: Bounds) -> tuple[Rooms, Ghost]:
    """Where a command can first act."""
    at, late = s.ahead, max(s.allowed.delay - s.likely.delay, 0.0)
    x, y = at.x + s.speed * late * (at.vx + s.wind_x), at.y + s.speed * late * (at.vy + s.wind_y)
    return rooms_at(s, bounds, x, y), (x, y, at.vx, at.vy, 0.0, s.likely.delay + late, 0.0)


@kernel(_nrt=False)
def has_backup(s: State, bounds: Bounds) -> bool:
    rooms, ghost = committed(s, bounds)
    return best_escape(s, bounds, rooms, ghost, -1e-12) == 0


@kernel(_nrt=False)
def way_out(
    s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, angle: float, floor: float
) -> float:
    """The slack of a command `angle` off the nose for a sample, and then of the best backup."""
    east, north = straight_on(s, ghost[2], ghost[3])
    east, north = rotated(east, north, angle)
    count = math.ceil(s.interval * turn_rate(s) / STEP)
    for _ in range(count):
        ghost = step(s, bounds, rooms, ghost, east, north, s.interval / count)
    return best_escape(s, bounds, rooms, ghost, floor)


@kernel(_nrt=False)
def _can_come_round(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, angle: float) -> bool:
    """Whether it can turn through all of `angle`, and still have a backup."""
    side, count = math.copysign(1.0, angle), math.ceil(abs(angle) / STEP)
    for _ in range(count):
        east, north = backup_command(s, bounds, rooms, ghost, side)
        ghost = step(s, bounds, rooms, ghost, east, north, abs(angle) / count / s.allowed.rate)
    return best_escape(s, bounds, rooms, ghost, -1e-12) == 0


@kernel(_nrt=False)
def _nearest_safe(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, wanted: float) -> float:
    """As an angle off the nose. Where nothing is safe, it is the one with the most slack."""
    best, most = wanted, way_out(s, bounds, rooms, ghost, wanted, _WORST)
    if most == 0:
        return wanted
    # Beyond this, a larger angle turns it no faster.
    full = min(s.allowed.rate * (s.interval + s.allowed.lag) / 0.6, HARD)
    near, middle = min(max(wanted, -full), full), _pressing_on(s, bounds, rooms, ghost)
    side = math.copysign(1.0, wanted - middle)
    for angle in (middle, -side * HARD, side * HARD):
        found = way_out(s, bounds, rooms, ghost, angle, most)
        if found > most:
            best, most = angle, found
        if most == 0:
            safe = min(max(best, -full), full)
            for _ in range(3):
                trial = (safe + near) / 2
                if way_out(s, bounds, rooms, ghost, trial, -1e-12) == 0:
                    best = safe = trial
                else:
                    near = trial
            break
    return best


@kernel(_nrt=False)
def _pressing_on(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost) -> float:
    nx, ny = straight_on(s, ghost[2], ghost[3])
    east, north = backup_command(s, bounds, rooms, ghost, 0.0)
    return angle_from(nx, ny, east, north)


@kernel(_nrt=False)
def filter_turning(s: State, bounds: Bounds, east: float, north: float) -> tuple[float, float]:
    """The nearest command that keeps a backup. It turns back only by a side that has the room."""
    (rooms, ghost), (nx, ny) = committed(s, bounds), straight_on(s, s.ahead.vx, s.ahead.vy)
    asked = angle = angle_from(nx, ny, east, north)
    if abs(angle) > math.pi / 2 and not _can_come_round(s, bounds, rooms, ghost, angle):
        other = angle - math.copysign(math.tau, angle)
        if _can_come_round(s, bounds, rooms, ghost, other):
            angle = math.copysign(HARD, other)
        elif best_escape(s, bounds, rooms, ghost, -1e-12) == 0:
            angle = _pressing_on(s, bounds, rooms, ghost)
    angle = _nearest_safe(s, bounds, rooms, ghost, angle)
    return (east, north) if angle == asked else rotated(nx, ny, angle)


@kernel(inline="always")
def _choose_circle(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost) -> None:
    """Keep the circle while it is clear and wide enough, or else take one that it is on."""
    radius, stray = circle_radius(s), circle_room(s) - circle_radius(s)
    off = abs(math.hypot(ghost[0] - s.centre_x, ghost[1] - s.centre_y) - s.radius)
    if s.side and radius < 1.15 * s.radius and off < s.radius:
        need = s.radius + stray / 2
        if room_round(bounds, rooms, s.centre_x, s.centre_y, need) >= need:
            return
    left = circle_slack(s, bounds, rooms, ghost, 1.0)
    right = circle_slack(s, bounds, rooms, ghost, -1.0)
    s.side = 0.0 if max(left, right) < 0 else 1.0 if left > right else -1.0
    east, north = course_of(s, ghost[2], ghost[3])
    s.centre_x, s.centre_y = ghost[0] - s.side * radius * north, ghost[1] + s.side * radius * east
    s.radius = radius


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
