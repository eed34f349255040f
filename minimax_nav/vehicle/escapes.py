"""The backups of a vehicle that cannot stop: each leads onto a circle that it can hold in the wind.

It turns as hard as it can to one side, or it presses on along the middle of the room that there is.
"""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import AREA, HEIGHT, WIDTH, Bounds, clearance, margin_of
from minimax_nav.vehicle.dynamics import (
    COURSE,
    angle_from,
    crabbed,
    mean_velocity,
    respond,
    rotated,
    settled,
    unit,
)
from minimax_nav.vehicle.envelope import RESERVE
from minimax_nav.vehicle.state import LONGEST_PATH, State
from minimax_nav.vehicle.tube import (
    CRASH,
    Rooms,
    answer_time,
    regained,
    room_round,
    slack,
    spread,
    turn_rate,
)

HARD = 2.0  # radians off the nose; such a command turns any vehicle as hard as it can
STEP = 0.3  # radians of turn between two points of a predicted track
NO_CIRCLE = -1e-9  # the slack of a track that stays clear, but never comes to a circle

# A predicted vehicle: its place and heading; the metres flown since a command could first act; the
# seconds for which gusts have gone unanswered; and the least slack so far.
Ghost = tuple[float, float, float, float, float, float, float]


@kernel(inline="always")
def circle_radius(s: State) -> float:
    """Downwind, the same turn takes the square of the ground speed in room."""
    # The reserve in the turn rate covers the first of a gust.
    fastest = 1 + min(math.hypot(s.wind_x, s.wind_y) + max(s.gust - (1 - RESERVE) / 2, 0.0), 1.0)
    return s.speed * fastest * fastest / turn_rate(s)


@kernel(inline="always")
def circle_room(s: State) -> float:
    """The radius, and the metres by which it may stray from the circle."""
    return circle_radius(s) + spread(s, answer_time(s), 0.0)


@kernel(inline="always")
def course_of(s: State, vx: float, vy: float) -> tuple[float, float]:
    return unit(vx + s.wind_x, vy + s.wind_y)


@kernel(inline="always")
def straight_on(s: State, vx: float, vy: float) -> tuple[float, float]:
    """The command that keeps a heading."""
    return course_of(s, vx, vy) if s.kind == COURSE else (vx, vy)


@kernel(inline="always")
def for_course(s: State, east: float, north: float) -> tuple[float, float]:
    """The command that makes good a unit direction over the ground."""
    return (east, north) if s.kind == COURSE else crabbed(east, north, s.wind_x, s.wind_y)


@kernel(inline="always")
def look_ahead(s: State, vx: float, vy: float) -> float:
    """Metres to a point that it can steer for without weaving."""
    seconds = max(1 / turn_rate(s) + min(s.allowed.lag, 1.0), 1.5 * s.interval)
    return s.speed * max(math.hypot(vx + s.wind_x, vy + s.wind_y), 1.0) * seconds


@kernel(inline="always")
def sharpened(
    s: State, lag: float, vx: float, vy: float, east: float, north: float
) -> tuple[float, float]:
    """The command for a course, overdone for a vehicle that is slow to take up a heading."""
    nx, ny = straight_on(s, vx, vy)
    east, north = for_course(s, east, north)
    angle = angle_from(nx, ny, east, north)
    if lag <= 1 or abs(angle) >= HARD:
        return east, north
    return rotated(nx, ny, min(max(angle * lag, -HARD), HARD))


@kernel(_nrt=False)
def step(
    s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, east: float, north: float, seconds: float
) -> Ghost:
    """Fly a command as the most sluggish vehicle that is allowed for."""
    (x, y, vx, vy, flown, adrift, least), lag = ghost, s.allowed.lag
    follow, most = settled(seconds, lag), s.allowed.rate * seconds
    ax, ay, left = respond(s.kind, vx, vy, east, north, s.wind_x, s.wind_y, follow, most)
    end_x = x + s.speed * seconds * (mean_velocity(vx, ax, lag) + s.wind_x)
    end_y = y + s.speed * seconds * (mean_velocity(vy, ay, lag) + s.wind_y)
    # In its hardest turn it has nothing left with which to answer a gust.
    answered = answer_time(s)
    adrift = adrift + seconds if left == 1 or adrift < answered else max(adrift - seconds, answered)
    need = spread(s, adrift, min(adrift, 1 / turn_rate(s)))
    least = min(least, slack(bounds, rooms, (x, y, end_x, end_y), need, flown))
    return end_x, end_y, ax, ay, flown + math.hypot(end_x - x, end_y - y), adrift, least


@kernel(inline="always")
def circle_centre(s: State, ghost: Ghost, side: float) -> tuple[float, float]:
    radius, (east, north) = circle_radius(s), course_of(s, ghost[2], ghost[3])
    return ghost[0] - side * radius * north, ghost[1] + side * radius * east


@kernel(_nrt=False)
def circle_slack(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, side: float) -> float:
    """Metres to spare, up to a radius, round the circle that it could turn onto here."""
    radius, need, (x, y) = circle_radius(s), circle_room(s), circle_centre(s, ghost, side)
    return room_round(bounds, rooms, x, y, need + radius) - need


@kernel(inline="always")
def _signed_room(bounds: Bounds, rooms: Rooms, x: float, y: float) -> float:
    least = 1e12
    for kind in range(3):
        if not math.isnan(rooms[kind]):
            least = min(least, clearance(bounds, kind, x, y) - margin_of(bounds, kind))
    return least


@kernel(_nrt=False)
def backup_command(
    s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, side: float
) -> tuple[float, float]:
    """Hard to one side or, with a `side` of 0, towards the middle of the room ahead."""
    x, y, vx, vy = ghost[:4]
    if side:
        nx, ny = straight_on(s, vx, vy)
        return rotated(nx, ny, side * HARD)
    (east, north), look = course_of(s, vx, vy), look_ahead(s, vx, vy)
    x, y, width = x + look * east, y + look * north, 0.5 * look
    left = _signed_room(bounds, rooms, x - width * north, y + width * east)
    right = _signed_room(bounds, rooms, x + width * north, y - width * east)
    aside = (left - right) / (2 * width)
    east, north = unit(east - aside * north, north + aside * east)
    return sharpened(s, s.allowed.lag, vx, vy, east, north)


@kernel(_nrt=False)
def escape(
    s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost, side: float, floor: float
) -> float:
    """The slack of one backup: 0 if it is safe. It gives up at `floor`, and notes its path."""
    path, circle = s.paths[1 - s.kept], s.circles[1 - s.kept]
    seconds, frame = STEP / turn_rate(s), bounds[AREA]
    held, east, north = max(round(s.interval / seconds), 1), 0.0, 0.0  # steps that a command stands
    across = (frame[WIDTH] + frame[HEIGHT]) / (s.speed * seconds)
    for done in range(int(math.tau / STEP) if side else int(min(across + 30, LONGEST_PATH - 1))):
        if ghost[6] == CRASH:
            return CRASH + done  # the later, the better
        if ghost[6] <= floor:
            return ghost[6]
        path[done + 1, 0], path[done + 1, 1] = ghost[0], ghost[1]
        path[done + 1, 2], path[done + 1, 3] = course_of(s, ghost[2], ghost[3])
        rooms = regained(bounds, rooms, ghost[0], ghost[1], ghost[4])
        for way in (1.0, -1.0):
            if circle_slack(s, bounds, rooms, ghost, way) >= 0:
                circle[0], circle[1] = circle_centre(s, ghost, way)
                circle[2], circle[3], s.lengths[1 - s.kept] = circle_radius(s), way, done + 2
                return ghost[6]
        if done % held == 0:
            east, north = backup_command(s, bounds, rooms, ghost, side)
        ghost = step(s, bounds, rooms, ghost, east, north, seconds)
    return min(ghost[6], NO_CIRCLE)


@kernel(_nrt=False)
def safe_escape(s: State, bounds: Bounds, rooms: Rooms, ghost: Ghost) -> float:
    """The side of a backup that is safe, which is the last one's if it can be; or else NaN."""
    for k in range(3):
        side = (s.backup + 1 + k) % 3 - 1
        if escape(s, bounds, rooms, ghost, side, NO_CIRCLE / 2) == 0:
            return side
    return math.nan
