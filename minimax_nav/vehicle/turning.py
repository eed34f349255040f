"""The safety filter of a vehicle that cannot stop."""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import Bounds
from minimax_nav.vehicle.dynamics import angle_from, rotated
from minimax_nav.vehicle.escapes import (
    HARD,
    NO_CIRCLE,
    STEP,
    Ghost,
    backup_command,
    escape,
    safe_escape,
    step,
    straight_on,
)
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tracking import along_path, keep_path
from minimax_nav.vehicle.tube import Rooms, rooms_at, turn_rate

_LOYALTY = 0.3  # turning radii of slack by which another backup must beat the one under way


@kernel(_nrt=False)
def committed(s: State, bounds: Bounds) -> tuple[Rooms, Ghost]:
    """Where a command can first act."""
    at, late = s.ahead, max(s.allowed.delay - s.likely.delay, 0.0)
    x, y = at.x + s.speed * late * (at.vx + s.wind_x), at.y + s.speed * late * (at.vy + s.wind_y)
    return rooms_at(s, bounds, x, y), (x, y, at.vx, at.vy, 0.0, s.likely.delay + late, 0.0)


@kernel(_nrt=False)
def can_escape(s: State, bounds: Bounds) -> bool:
    rooms, ghost = committed(s, bounds)
    return not math.isnan(safe_escape(s, bounds, rooms, ghost))


@kernel(_nrt=False)
def _flown(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, angle: float) -> Ghost:
    """After a command `angle` off the nose. A short sample is stretched, so as to act smoothly."""
    east, north = straight_on(s, ghost[2], ghost[3])
    east, north = rotated(east, north, angle)
    seconds = max(s.interval, STEP / 2 / turn_rate(s))
    count = math.ceil(seconds * turn_rate(s) / STEP)
    for _ in range(count):
        ghost = step(s, bounds, rooms, ghost, east, north, seconds / count)
    return ghost


@kernel(_nrt=False)
def _passes(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, angle: float) -> bool:
    side = safe_escape(s, bounds, rooms, _flown(s, bounds, rooms, ghost, angle))
    if not math.isnan(side):
        keep_path(s, ghost, side)
    return not math.isnan(side)


@kernel(_nrt=False)
def _can_come_round(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, angle: float) -> bool:
    """Whether it can turn through all of `angle`, and still have a backup."""
    side, count = math.copysign(1.0, angle), math.ceil(abs(angle) / STEP)
    for _ in range(count):
        east, north = backup_command(s, bounds, rooms, ghost, side)
        ghost = step(s, bounds, rooms, ghost, east, north, abs(angle) / count / s.allowed.rate)
    return not math.isnan(safe_escape(s, bounds, rooms, ghost))


@kernel(_nrt=False)
def _backup_angle(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, side: float) -> float:
    nx, ny = straight_on(s, ghost[2], ghost[3])
    east, north = backup_command(s, bounds, rooms, ghost, side)
    return angle_from(nx, ny, east, north)


@kernel(_nrt=False)
def _least_unsafe(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, wanted: float) -> float:
    """With no safe backup left it keeps to the last, or it could dither between two for ever."""
    most = escape(s, bounds, rooms, ghost, s.backup, -math.inf)
    loyalty, kept = _LOYALTY * s.speed / turn_rate(s), s.backup
    for side in (0.0, 1.0, -1.0):
        floor = most + loyalty * (s.backup == kept)
        if side != kept and floor < 0:
            found = escape(s, bounds, rooms, ghost, side, floor)
            most, s.backup = (found, side) if found > floor else (most, s.backup)
    # Where there is no room for a circle at all, it is enough to keep clear.
    after = _flown(s, bounds, rooms, ghost, wanted)
    if most == NO_CIRCLE and escape(s, bounds, rooms, after, s.backup, 2 * most) == most:
        return wanted
    return _backup_angle(s, bounds, rooms, ghost, s.backup)


@kernel(_nrt=False)
def _nearest_safe(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, wanted: float) -> float:
    """As an angle off the nose."""
    if _passes(s, bounds, rooms, ghost, wanted):
        return wanted
    side = safe_escape(s, bounds, rooms, ghost)
    if not math.isnan(side):
        keep_path(s, ghost, side)
    (east, north), (nx, ny) = along_path(s), straight_on(s, ghost[2], ghost[3])
    if math.isnan(east):
        s.lengths[s.kept] = 0
        return _least_unsafe(s, bounds, rooms, ghost, wanted)
    best = angle_from(nx, ny, east, north)
    if math.isnan(side):
        return best
    if s.lengths[s.kept] > 2:  # it is not yet on the circle
        best = _backup_angle(s, bounds, rooms, ghost, side)
    # Beyond this, a larger angle turns it no faster.
    full = min(s.allowed.rate * (s.interval + s.allowed.lag) / 0.6, HARD)
    safe, unsafe = min(max(best, -full), full), min(max(wanted, -full), full)
    for _ in range(3):
        trial = (safe + unsafe) / 2
        if _passes(s, bounds, rooms, ghost, trial):
            best = safe = trial
        else:
            unsafe = trial
    return best


@kernel(_nrt=False)
def filter_turning(
    s: State, bounds: Bounds, east: float, north: float
) -> tuple[float, float, bool]:
    """The nearest command that keeps a backup, and whether that is another turn than was asked.

    It turns back only by a side that has the room.
    """
    (rooms, ghost), (nx, ny) = committed(s, bounds), straight_on(s, s.ahead.vx, s.ahead.vy)
    asked = angle = angle_from(nx, ny, east, north)
    # Told to turn nearly right round, it might go either way.
    clear = max(HARD, 1.5 * s.allowed.rate * s.interval)
    angle = same = min(max(angle, -clear), clear)
    if abs(asked) > math.pi / 2 and not _can_come_round(s, bounds, rooms, ghost, asked):
        if _can_come_round(s, bounds, rooms, ghost, asked - math.copysign(math.tau, asked)):
            angle = math.copysign(HARD, -asked)
        elif escape(s, bounds, rooms, ghost, 0.0, NO_CIRCLE / 2) == 0:
            angle = _backup_angle(s, bounds, rooms, ghost, 0.0)
    angle = _nearest_safe(s, bounds, rooms, ghost, angle)
    if angle != asked:
        east, north = rotated(nx, ny, angle)
    return east, north, angle != same
