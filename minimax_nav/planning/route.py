"""From the critic's policy to a route: follow the best actions, then pull the line straight."""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import AREA, DX, DY, HEIGHT, WIDTH, edge_room
from minimax_nav.planning.lines import (
    GAP,
    GOAL_RADIUS,
    GOAL_X,
    GOAL_Y,
    GROUND,
    NUDGE,
    STANDOFF,
    Ground,
    line_cost,
)
from minimax_nav.planning.sweep import PROBLEM, Problem, best_action, nominal_end


@kernel(_nrt=False)
def _straighten(ground: Ground, points: np.ndarray, spent: np.ndarray, count: int) -> int:
    """Drop waypoints wherever the straight line is no dearer. Returns how many are left."""
    spent[0] = 0.0
    for k in range(1, count):
        leg = line_cost(
            ground, points[k - 1, 0], points[k - 1, 1], points[k, 0], points[k, 1], math.inf
        )
        spent[k] = spent[k - 1] + leg
    kept, here = 1, 0
    while here < count - 1:
        ax, ay = points[here, 0], points[here, 1]
        good, bad, stride = here + 1, count, 1
        while good + 1 < bad:  # gallop out, then bisect
            trial = min(good + stride, count - 1) if bad == count else (good + bad) // 2
            ceiling = (spent[trial] - spent[here]) * (1 + 1e-9)
            if line_cost(ground, ax, ay, points[trial, 0], points[trial, 1], ceiling) < math.inf:
                good, stride = trial, 2 * stride
            else:
                bad = trial
        here = good
        points[kept, 0], points[kept, 1] = points[here, 0], points[here, 1]
        kept += 1
    return kept


@kernel(_nrt=False)
def _nudge(ground: Ground, points: np.ndarray, count: int, size: float) -> None:
    """Move each corner off its exemplar where that is cheaper."""
    for k in range(1, count - 1):
        ax, ay, bx, by = points[k - 1, 0], points[k - 1, 1], points[k + 1, 0], points[k + 1, 1]
        span = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2) + 1e-30
        ux, uy = size * (bx - ax) / span, size * (by - ay) / span
        best = math.inf
        for east, north in ((0.0, 0.0), (-uy, ux), (uy, -ux), (ux, uy), (-ux, -uy)):
            x, y = points[k, 0] + east, points[k, 1] + north
            if edge_room(ground[2][AREA], x, y) > ground[4][GAP]:
                cost = line_cost(ground, ax, ay, x, y, best)
                cost += line_cost(ground, x, y, bx, by, best - cost)
                if cost < best * (1 - 1e-6):
                    best, points[k, 0], points[k, 1] = cost, x, y


@kernel(_nrt=False)
def _round_corners(ground: Ground, points: np.ndarray, count: int, room: int) -> int:
    """Cut each corner where that costs little, within `room` points. Returns how many there are."""
    for k in range(count - 2, 0, -1):
        x, y = points[k, 0], points[k, 1]
        size = min(
            math.hypot(points[k - 1, 0] - x, points[k - 1, 1] - y),
            math.hypot(points[k + 1, 0] - x, points[k + 1, 1] - y),
        )
        size = min(size / 3, 8 * ground[4][NUDGE])
        if count == room or size == 0:
            continue
        ax, ay = _towards(x, y, points[k - 1, 0], points[k - 1, 1], size)
        bx, by = _towards(x, y, points[k + 1, 0], points[k + 1, 1], size)
        cost = line_cost(ground, ax, ay, x, y, math.inf) + line_cost(ground, x, y, bx, by, math.inf)
        if line_cost(ground, ax, ay, bx, by, 1.1 * cost) < math.inf:
            for later in range(count, k + 1, -1):
                points[later, 0], points[later, 1] = points[later - 1, 0], points[later - 1, 1]
            points[k, 0], points[k, 1], points[k + 1, 0], points[k + 1, 1] = ax, ay, bx, by
            count += 1
    return count


@kernel(inline="always")
def _towards(x: float, y: float, to_x: float, to_y: float, length: float) -> tuple[float, float]:
    share = length / math.hypot(to_x - x, to_y - y)
    return x + share * (to_x - x), y + share * (to_y - y)


@kernel(like(GROUND, np.zeros((2, 2)), 0, *[0.0] * 5), _nrt=False, direct=True)
def route_cost(
    ground: Ground,
    route: np.ndarray,
    leg: int,
    x: float,
    y: float,
    east: float,
    north: float,
    turn: float,
) -> float:
    """Of a route from (x, y) on `leg`, for a vehicle that heads along the unit (east, north).

    Turning right round to follow it costs `turn` metres.
    """
    total = flown = 0.0
    away_x = away_y = 0.0
    for k in range(leg + 1, len(route)):
        total += line_cost(ground, x, y, route[k, 0], route[k, 1], math.inf)
        length = math.hypot(route[k, 0] - x, route[k, 1] - y) + 1e-30
        share = min(max((turn / 2 - flown) / length, 0.0), 1.0)
        away_x, away_y = away_x + share * (route[k, 0] - x), away_y + share * (route[k, 1] - y)
        x, y, flown = route[k, 0], route[k, 1], flown + length
    ahead = (away_x * east + away_y * north) / (math.hypot(away_x, away_y) + 1e-30)
    return total + turn * (1 - ahead) / 2


@kernel(like(PROBLEM, GROUND, 0, *[0.0] * 4, (0, 0)), direct=True)
def trace(
    problem: Problem,
    ground: Ground,
    pad: int,
    settled: float,
    unit: float,
    x: float,
    y: float,
    by: tuple[int, int],
) -> np.ndarray:
    """The route from (x, y) to the goal, by a free cell or one next to it; empty if there is none.

    `unit` is the metres that a value of 1 is worth.
    """
    frame, terms, (i0, j0) = ground[2][AREA], ground[4], by
    values, row, dx, dy = problem.values, problem.steps[0], frame[DX], frame[DY]
    best, i, j = math.inf, i0, j0
    for a in range(i0 - 1, i0 + 2):
        for b in range(j0 - 1, j0 + 2):
            if values[(a + pad) * row + b + pad] < settled:
                cost = values[(a + pad) * row + b + pad] * unit
                cost += line_cost(ground, x, y, (a + 0.5) * dx, (b + 0.5) * dy, best - cost)
                if cost < best:
                    best, i, j = cost, a, b
    cell = (i + pad) * row + j + pad
    if not values[cell] < settled:
        return np.empty((0, 2))

    cells = [cell]
    while values[cell] > 0:
        action = best_action(problem, cell)
        if action < 0:
            return np.empty((0, 2))
        cell = nominal_end(problem, cell, action)
        cells.append(cell)
    count = len(cells) + 2
    points, spent = np.empty((count, 2)), np.empty(count)
    points[0, 0], points[0, 1] = x, y
    for k, cell in enumerate(cells):
        points[k + 1, 0] = (cell // row - pad + 0.5) * dx
        points[k + 1, 1] = (cell % row - pad + 0.5) * dy
    ex, ey, radius = points[count - 2, 0], points[count - 2, 1], terms[GOAL_RADIUS]
    # A goal on an edge is aimed at a little way inside.
    inset = min(0.35 * radius, terms[STANDOFF], 0.5 * min(frame[WIDTH], frame[HEIGHT]))
    gx = min(max(terms[GOAL_X], inset), frame[WIDTH] - inset)
    gy = min(max(terms[GOAL_Y], inset), frame[HEIGHT] - inset)
    points[count - 1, 0], points[count - 1, 1] = gx, gy
    # The first leg may start, and the last may end, too near a blocked cell to be priced.
    head = 1 if best == math.inf else 0
    tail = 1 if line_cost(ground, ex, ey, gx, gy, math.inf) == math.inf else 0
    if terms[NUDGE] > 0:
        inner = points[head:]
        left = _straighten(ground, inner, spent, count - head - tail)
        for size in (2.0, 1.0):
            _nudge(ground, inner, left, size * terms[NUDGE])
        left = _round_corners(ground, inner, left, len(inner) - tail)
        _nudge(ground, inner, left, 0.6 * terms[NUDGE])
        count = head + left + tail
    if tail and math.hypot(terms[GOAL_X] - ex, terms[GOAL_Y] - ey) < 0.9 * radius:
        return points[: count - 1].copy()  # the goal's centre is behind a wall, but this is in it
    points[count - 1, 0], points[count - 1, 1] = gx, gy
    return points[:count].copy()
