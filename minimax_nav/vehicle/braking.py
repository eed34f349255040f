"""The safety filter of a vehicle that can stop. Its backup is to brake."""

import math

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import Bounds
from minimax_nav.vehicle.dynamics import (
    DRIFTS,
    accelerate,
    mean_velocity,
    rotated,
    settled,
    stopping,
    unit,
    wind_felt,
)
from minimax_nav.vehicle.state import State
from minimax_nav.vehicle.tube import CRASH, Rooms, rooms_at, slack, spread

DEPTH = 0.3  # of the goal's radius: how far past its centre the vehicle may come to rest
_PIECES = 3  # of a braking track, each with the room that its end needs
_CREEP = 0.25  # a throttle under which it looks for a better direction

# Where a command can first act: the place, the velocity over the ground, and the rooms there.
Start = tuple[float, float, float, float, Rooms]


@kernel(_nrt=False)
def committed(s: State, bounds: Bounds) -> Start:
    at, felt = s.ahead, wind_felt(s.kind, s.ahead.vx, s.ahead.vy)
    vx, vy = at.vx + felt * s.wind_x, at.vy + felt * s.wind_y
    coasted = s.speed * max(s.allowed.delay - s.likely.delay, 0.0)
    x, y = at.x + coasted * vx, at.y + coasted * vy
    return x, y, vx, vy, rooms_at(s, bounds, x, y)


@kernel(_nrt=False)
def way_out(
    s: State, bounds: Bounds, start: Start, east: float, north: float
) -> tuple[float, float]:
    """Fly at a ground velocity for a sample and then brake: the slack, and the metres covered."""
    (x, y, vx, vy, rooms), allowed = start, s.allowed
    seconds = max(s.interval, allowed.lag)  # or a fast loop would swing from full speed to none
    clock, stride = max(allowed.delay, s.likely.delay) + seconds, s.speed * seconds
    need = spread(s, clock, 0.0)
    # It may be quicker off the mark than it is known to be.
    line = x, y, x + stride * east, y + stride * north
    least = slack(bounds, rooms, line, need, 0.0)
    covered = math.hypot(line[2] - s.now.x, line[3] - s.now.y)

    follow = settled(seconds, allowed.lag)
    ax, ay, _ = accelerate(vx, vy, east, north, follow, allowed.rate * seconds)
    end_x = x + stride * mean_velocity(vx, ax, allowed.lag)
    end_y = y + stride * mean_velocity(vy, ay, allowed.lag)
    least = min(least, slack(bounds, rooms, (x, y, end_x, end_y), need, 0.0))
    flown, speed, (ux, uy) = math.hypot(end_x - x, end_y - y), math.hypot(ax, ay), unit(ax, ay)
    metres = s.speed * stopping(speed, allowed.rate, allowed.lag) / _PIECES
    for piece in range(_PIECES):
        x, y, end_x, end_y = end_x, end_y, end_x + metres * ux, end_y + metres * uy
        braked = speed / allowed.rate * (1 - math.sqrt(1 - (piece + 1) / _PIECES))
        need = spread(s, clock + braked + min(allowed.lag, 1.0), braked)
        least = min(least, slack(bounds, rooms, (x, y, end_x, end_y), need, flown))
        flown += metres
    return least, max(covered, math.hypot(end_x - s.now.x, end_y - s.now.y))


@kernel(_nrt=False)
def _throttle(
    s: State, bounds: Bounds, start: Start, east: float, north: float, floor: float, far: float
) -> float:
    """The largest share of a velocity that keeps a slack of `floor`, and stops within `far`."""
    low, high, trial = 0.0, 1.0, 1.0
    for _ in range(12):
        least, covered = way_out(s, bounds, start, trial * east, trial * north)
        if least >= floor and covered <= far:
            low = trial
        else:
            high = trial
        if high - low < 0.03 * high:
            break
        trial = (low + high) / 2
    return low


@kernel(_nrt=False)
def filter_braking(
    s: State, bounds: Bounds, east: float, north: float, goal: tuple[float, float, float]
) -> tuple[float, float]:
    """The nearest command that lets it stop clear of the limits, and not past the goal."""
    start, felt = committed(s, bounds), wind_felt(s.kind, east, north)
    far = math.hypot(goal[0] - s.now.x, goal[1] - s.now.y) + DEPTH * goal[2]
    wanted_x, wanted_y = east + felt * s.wind_x, north + felt * s.wind_y
    least, covered = way_out(s, bounds, start, wanted_x, wanted_y)
    if least == 0 and covered <= far:
        return east, north

    # Where even braking falls short, anything that is no worse will do.
    floor, braked = way_out(s, bounds, start, 0.0, 0.0)
    best_x = best_y = gain = 0.0
    for trial in range(7 if floor > CRASH and braked <= far else 0):
        angle = (trial + 1) // 2 * 0.45 * (1 if trial % 2 else -1)
        if gain >= _CREEP * math.cos(angle) or (trial and least == 0):
            break
        vx, vy = rotated(wanted_x, wanted_y, angle)
        share = _throttle(s, bounds, start, vx, vy, floor, far)
        if share * math.cos(angle) > 1.5 * gain:
            best_x, best_y, gain = share * vx, share * vy, share * math.cos(angle)
    if gain == 1:
        return east, north
    # One at its top speed looks as if a headwind carried it, so braking never leans on a headwind.
    best = math.hypot(best_x, best_y)
    leans = math.hypot(s.now.vx, s.now.vy) > best and s.now.vx * s.wind_x + s.now.vy * s.wind_y < 0
    if s.kind != DRIFTS or leans:  # it falls as short of a slow speed as of a high one
        felt *= best / (math.hypot(wanted_x, wanted_y) + 1e-30)
    return best_x - felt * s.wind_x, best_y - felt * s.wind_y
