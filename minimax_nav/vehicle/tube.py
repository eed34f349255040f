"""How far the real vehicle may be from a predicted track, and so the room that a track needs."""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import (
    AREA,
    FENCES,
    ZONES,
    Bounds,
    clearance,
    line_clearance,
    margin_of,
)
from minimax_nav.vehicle.dynamics import can_stop
from minimax_nav.vehicle.state import State

_DEVIATIONS = 3.5  # of the tracker's position
_RECOVERY = 0.1  # metres of room to gain for each metre flown, where there is too little already
CRASH = -1e12  # less than any other slack

# The clearance to each kind of limit where a command can first act, or NaN for a kind that the
# vehicle is beyond. Getting back from there is left to the route.
Rooms = tuple[float, float, float]


@kernel(inline="always")
def turn_rate(s: State) -> float:
    """Steered once a sample, it cannot hold a circle of less than about six of them."""
    return min(s.allowed.rate, 1 / s.interval)


@kernel(inline="always")
def answer_time(s: State) -> float:
    """Seconds for which a gust acts before the vehicle has answered it."""
    turning = 0.0 if can_stop(s.kind) else 0.5 / turn_rate(s)
    return s.interval + s.allowed.delay + min(s.allowed.lag, 1.0) + turning


@kernel(inline="always")
def _misplaced(s: State, variance: float) -> float:
    """However well the noise is averaged out, a gust can hide in it."""
    return _DEVIATIONS * math.sqrt(max(variance, s.noise / 2, s.reported))


@kernel(inline="always")
def spread(s: State, adrift: float, changing: float) -> float:
    """Metres, after `adrift` seconds at the mercy of gusts, `changing` of them in a manoeuvre."""
    unsure = _misplaced(s, s.variance[0]) + math.sqrt(s.variance[2]) * changing
    return unsure + s.speed * (s.gust + s.wind_doubt) * adrift


@kernel(inline="always")
def least_room(s: State) -> float:
    """Metres to each side that it needs to get through a gap, if only slowly."""
    return _misplaced(s, min(s.variance[0], s.noise)) + s.speed * s.gust * answer_time(s)


@kernel(inline="always")
def _room(s: State, bounds: Bounds, kind: int, x: float, y: float) -> float:
    here = clearance(bounds, kind, s.now.x, s.now.y)
    if not 0 <= here < math.inf:
        return math.nan
    way = line_clearance(bounds, kind, s.now.x, s.now.y, x, y, math.inf)
    return line_clearance(bounds, kind, x, y, x, y, math.inf) if way > 0 else way


@kernel(_nrt=False)
def rooms_at(s: State, bounds: Bounds, x: float, y: float) -> Rooms:
    """For a vehicle that is committed to flying as far as (x, y)."""
    return (
        _room(s, bounds, AREA, x, y),
        _room(s, bounds, FENCES, x, y),
        _room(s, bounds, ZONES, x, y),
    )


@kernel(inline="always")
def _regained(bounds: Bounds, rooms: Rooms, kind: int, x: float, y: float, flown: float) -> float:
    if not math.isnan(rooms[kind]):
        return rooms[kind]
    here = clearance(bounds, kind, x, y)
    return here - _RECOVERY * flown if 0 < here < math.inf else math.nan


@kernel(_nrt=False)
def regained(bounds: Bounds, rooms: Rooms, x: float, y: float, flown: float) -> Rooms:
    """A limit counts again from where a predicted track has come back within it."""
    fences = _regained(bounds, rooms, FENCES, x, y, flown)
    # It has not come in until it is within the fences too.
    area = rooms[AREA]
    if math.isnan(area) and clearance(bounds, FENCES, x, y) > 0:
        area = _regained(bounds, rooms, AREA, x, y, flown)
    return area, fences, _regained(bounds, rooms, ZONES, x, y, flown)


@kernel(_nrt=False)
def slack(
    bounds: Bounds,
    rooms: Rooms,
    line: tuple[float, float, float, float],
    need: float,
    flown: float,
) -> float:
    """0 if a line keeps `need` metres from every limit's margin, and else the shortfall.

    A vehicle that has less room than that need only gain some, over the metres `flown`.
    """
    least = 0.0
    for kind in range(3):
        if not math.isnan(rooms[kind]):
            asked = min(margin_of(bounds, kind) + need, rooms[kind] + _RECOVERY * flown)
            room = line_clearance(bounds, kind, *line, max(asked, 1e-300))
            if room <= 0 and kind != AREA:
                return CRASH
            least = min(least, room - asked)
    return least


@kernel(_nrt=False)
def room_round(bounds: Bounds, rooms: Rooms, x: float, y: float, most: float) -> float:
    """From a point to the nearest margin, or outline of a limit that it is beyond; up to `most`."""
    for kind in range(3):
        margin = margin_of(bounds, kind)
        if math.isnan(rooms[kind]):
            most = min(most, abs(line_clearance(bounds, kind, x, y, x, y, most)))
        else:
            most = min(most, line_clearance(bounds, kind, x, y, x, y, most + margin) - margin)
    return most
