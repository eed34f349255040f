"""The guard: fly the learned vehicle ahead, to see whether a command would meet a hard limit."""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mission.limits import edge_room, zone_room
from minimax_nav.planning.lines import GOAL_RADIUS, GOAL_X, GOAL_Y, length_outside
from minimax_nav.planning.pursuit import leg_reached, pursue
from minimax_nav.vehicle.motion import LAG, RATE, VX, VY, WIND_X, WIND_Y, respond

_STEPS = 24

# The route, the vehicle, room for a copy of it, Limits.nearest and .frame, the planner's terms,
# the speed, the seconds until the next command, and the metres that a gust may throw the vehicle.
Scene = tuple[
    np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, float, float, float
]


@kernel(_nrt=False)
def shortfall(
    scene: Scene,
    leg: int,
    x: float,
    y: float,
    look: float,
    throttle: float,
    heading: float,
) -> float:
    """The most by which the vehicle comes too near a hard limit in the time of a U-turn.

    It holds `heading`, or follows the route, if that is NaN.
    """
    route, vehicle, ghost, nearest, frame, terms, speed, interval, scatter = scene
    dx, dy, width, height = frame[0], frame[1], frame[2], frame[3]
    gx, gy, radius, cell = terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS], min(dx, dy)
    for k in range(len(vehicle)):
        ghost[k] = vehicle[k]
    horizon = max(math.pi / vehicle[RATE] + 2 * vehicle[LAG], interval)
    seconds = max(interval, horizon / _STEPS)
    # A limit that the vehicle is already beyond is left to the route, which leads back.
    edge, zone = edge_room(width, height, x, y), zone_room(nearest, dx, dy, x, y)
    now = min(edge if edge >= 0 else math.inf, zone if zone > 0 else math.inf)
    at_goal = min(edge_room(width, height, gx, gy), zone_room(nearest, dx, dy, gx, gy))
    wind_x, wind_y, worst, flown, room = vehicle[WIND_X], vehicle[WIND_Y], 0.0, 0.0, now
    east, north = math.cos(heading), math.sin(heading)
    for _ in range(int(horizon / seconds + 0.999)):
        if math.isnan(heading):
            leg = leg_reached(route, leg, x, y, look, room)
            east, north = pursue(route, leg, x, y, look, wind_x / throttle, wind_y / throttle)
        respond(ghost, throttle * east, throttle * north, seconds)
        move_x = speed * seconds * (ghost[VX] + wind_x)
        move_y = speed * seconds * (ghost[VY] + wind_y)
        whole = math.sqrt(move_x * move_x + move_y * move_y)
        length = length_outside(x, y, x + move_x, y + move_y, gx, gy, radius)
        along = 0.0
        while along < length:  # no further than the room there is, so that nothing is skipped
            gap = abs(room)
            along = min(along + max(gap - dx - dy, min(0.7 * gap, cell / 2), cell / 64), length)
            px, py = x + move_x * along / whole, y + move_y * along / whole
            room = zone_room(nearest, dx, dy, px, py) if zone > 0 else math.inf
            if room == 0:  # worse than any overshoot of an edge, and the sooner the worse
                return scatter + 5 * speed * horizon - flown - along
            room = min(room, edge_room(width, height, px, py)) if edge >= 0 else room
            # Less is asked where the vehicle has less now, or needs less to reach the goal.
            need = min(max(scatter, cell / 16), now + 0.25 * (flown + along))
            need = min(need, at_goal + 0.4 * math.sqrt((gx - px) ** 2 + (gy - py) ** 2))
            worst = max(worst, need - room)
        if length < whole * (1 - 1e-9):
            break
        x, y, flown = x + move_x, y + move_y, flown + whole
    return worst
