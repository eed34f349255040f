"""The worst-case cost of flying a straight line."""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import (
    BOUNDS,
    DX,
    DY,
    HEIGHT,
    WIDTH,
    Bounds,
    edge_room,
    zone_room,
    zone_room_under,
)
from minimax_nav.planning.pricing import caution_cost

# The terms on which a line is priced. LEFT and RIGHT start eight items, one for each action.
STANDOFF, GAP, WEIGHT, GOAL_X, GOAL_Y, GOAL_RADIUS, NUDGE, LEFT = range(8)
RIGHT = LEFT + 8
TERMS = RIGHT + 8
_CLOSEST = 0.2  # of a cell: no shortcut passes nearer to a known zone
_ROUNDING = 1.001  # a factor on a distance that more than covers it

# The map's costs, `Limits.cost` and `.bounds`, discs round the gaps that the safety filter refuses,
# and the terms.
Ground = tuple[np.ndarray, np.ndarray, Bounds, np.ndarray, np.ndarray]
GROUND = (*np.zeros((2, 2, 2), np.float32), BOUNDS, np.zeros((2, 3)), np.zeros(2))


@kernel(inline="always")
def nearest_action(east: float, north: float) -> int:
    if abs(north) < 0.41421356 * abs(east):
        return 0 if east > 0 else 4
    if abs(east) < 0.41421356 * abs(north):
        return 2 if north > 0 else 6
    return (1 if east > 0 else 3) if north > 0 else (7 if east > 0 else 5)


@kernel(inline="always")
def value_at(field: np.ndarray, i: float, j: float) -> float:
    a, b = min(max(int(i), 0), field.shape[0] - 1), min(max(int(j), 0), field.shape[1] - 1)
    return field[np.uint64(a), np.uint64(b)]


@kernel()
def length_outside(
    ax: float, ay: float, bx: float, by: float, gx: float, gy: float, radius: float
) -> float:
    """How far the line from a to b runs before it enters the circle round g."""
    length = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
    gap = (gx - ax) ** 2 + (gy - ay) ** 2 - radius * radius
    if gap <= 0 or length == 0:
        return 0.0
    ahead = ((gx - ax) * (bx - ax) + (gy - ay) * (by - ay)) / length
    if ahead <= 0 or ahead * ahead < gap:
        return length
    return min(ahead - math.sqrt(ahead * ahead - gap), length)


@kernel(_nrt=False)
def line_cost(ground: Ground, ax: float, ay: float, bx: float, by: float, ceiling: float) -> float:
    """Metres, weighted by the worst of where the vehicle may stray. Gives up at `ceiling`."""
    danger, graded, bounds, refused, terms = ground
    frame = bounds[0]
    dx, dy, width, height = frame[DX], frame[DY], frame[WIDTH], frame[HEIGHT]
    whole = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
    if whole == 0:
        return 0.0
    ux, uy, standoff = (bx - ax) / whole, (by - ay) / whole, terms[STANDOFF]
    total = length = length_outside(
        ax, ay, bx, by, terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS]
    )

    for k in range(len(refused)):
        if length_outside(ax, ay, bx, by, refused[k, 0], refused[k, 1], refused[k, 2]) < length:
            return math.inf

    sx, sy = danger.shape[0] / width, danger.shape[1] / height
    count = int(0.7 * length * max(sx, sy)) + 1
    step, action = length / count, nearest_action(ux, uy)
    left, right = terms[LEFT + action], terms[RIGHT + action]
    li, lj, ri, rj = -uy * left * sx, ux * left * sy, uy * right * sx, -ux * right * sy
    skirts = min(edge_room(frame, ax, ay), edge_room(frame, bx, by)) <= _ROUNDING * standoff
    for k in range(count):
        x, y = ax + ux * step * (k + 0.5), ay + uy * step * (k + 0.5)
        i, j = x * sx, y * sy
        worst = max(
            value_at(danger, i, j),
            value_at(danger, i + li, j + lj),
            value_at(danger, i + ri, j + rj),
        )
        caution = caution_cost(edge_room(frame, x, y), standoff) if skirts else np.float32(0)
        total += step * (worst + float(caution))
        if total > ceiling:
            return math.inf

    cell = min(dx, dy)
    if terms[WEIGHT] > 0:
        count = int(length / min(cell / 3, left, right)) + 1
        step = length / count
        for k in range(count):
            x, y = ax + ux * step * (k + 0.5), ay + uy * step * (k + 0.5)
            # A mask has sharp edges. Skirting one must cost something, but less than crossing.
            grade = 0.0
            for stray in (0.0, 0.0, left, -right):
                grade += value_at(graded, (x - uy * stray) / dx, (y + ux * stray) / dy) / 4
            total += step * terms[WEIGHT] * grade

    if len(bounds[1]) + len(bounds[2]) > 2:
        # Step no further than the room there is, so that nothing can be skipped.
        along, room = 0.0, zone_room(bounds, ax, ay)
        closest = max(min(max(_CLOSEST * cell, 0.9 * terms[GAP]), 0.99 * room), 1e-4 * cell)
        while True:
            if room < (closest if along < length else 1e-4 * cell) or total > ceiling:
                return math.inf
            if along >= whole or room > _ROUNDING * (whole - along + max(standoff, closest)):
                break
            step = max(min(0.9 * room, 0.5 * cell), room - max(standoff, 2 * closest), 0.2 * room)
            step = min(step, whole - along)
            total += step * float(caution_cost(room, standoff)) if along < length else 0.0
            along = whole if step == whole - along else along + step
            most = _ROUNDING * (room + step)  # which saves search
            room = zone_room_under(bounds, ax + ux * along, ay + uy * along, most)
    return total if total <= ceiling else math.inf
