"""The arrival bound: the critic's recursion on time along a route, and what voids it.

    T(k, b) = max [ usual(k) + T(k + 1, b),  slowest(k) + T(k + 1, b - 1) ]

On each leg k the adversary chooses among the outcomes that have been seen. Gusts do not all fall
the same way, so it has a budget b of slowest legs, which grows as the root of the legs left.
"""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.planning.lines import (
    GOAL_RADIUS,
    GOAL_X,
    GOAL_Y,
    length_outside,
    nearest_action,
)
from minimax_nav.vehicle.dynamics import ground_speed

DETECTED = "a penalty was sensed where none was known"
REROUTED = "new zones changed the route"
TURNED_HOME = "it turned home"
INTERRUPTED = "the flight was interrupted"
SLOWER = "the vehicle is slower than any leg in memory"

# A timetable's row, for one straight piece of a route: the metres before it; its metres outside the
# goal; its seconds a metre in the steady wind; its direction; T at its start and end; its bearing.
BEFORE, LENGTH, PACE, DIRECTION, AT_START, AT_END, BEARING = range(7)


# The slowest leg seen is some two deviations slow, so a whole route is allowed about four.
BUDGET = 2.0


@kernel(inline="always")
def _budget(legs: float) -> float:
    return BUDGET * math.sqrt(legs)


@kernel(inline="always")
def _between(values: np.ndarray, at: float) -> float:
    k = int(at)
    return values[k] + (at - k) * (values[min(k + 1, len(values) - 1)] - values[k])


@kernel("f8[:, ::1](f8[:, ::1], f8[::1], UniTuple(f8, 8))", direct=True)
def timetable(route: np.ndarray, terms: np.ndarray, vehicle: tuple[float, ...]) -> np.ndarray:
    speed, wind_x, wind_y, turn_time, lag, usual, slowest, leg = vehicle
    table, flown, arrived = np.zeros((len(route) - 1, 7)), 0.0, False
    for k in range(len(table)):
        ax, ay, bx, by = route[k, 0], route[k, 1], route[k + 1, 0], route[k + 1, 1]
        whole = math.hypot(bx - ax, by - ay)
        length = length_outside(ax, ay, bx, by, terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS])
        table[k, BEARING] = math.atan2(by - ay, bx - ax)
        ux, uy = math.cos(table[k, BEARING]), math.sin(table[k, BEARING])
        table[k, BEFORE], table[k, LENGTH] = flown, 0.0 if arrived else length
        table[k, PACE] = 1 / (speed * ground_speed(ux, uy, wind_x, wind_y))
        table[k, DIRECTION] = nearest_action(ux, uy)
        flown, arrived = flown + whole, arrived or length < whole * (1 - 1e-9)

    legs = table[:, LENGTH].sum() / leg + len(table)
    later, legs = np.zeros(int(_budget(legs)) + 2), 0.0  # T from the next leg on, for each budget
    for k in range(len(table) - 1, -1, -1):
        if k + 1 < len(table) and table[k + 1, LENGTH] > 0:
            turn = math.acos(math.cos(table[k + 1, BEARING] - table[k, BEARING]))
            later += (turn - math.sin(turn)) * turn_time + (1 - math.cos(turn)) * lag
        table[k, AT_END] = _between(later, _budget(legs))
        pieces = math.ceil(table[k, LENGTH] / leg)
        for _ in range(pieces):
            share, seconds = (
                table[k, LENGTH] / pieces / leg,
                table[k, LENGTH] / pieces * table[k, PACE],
            )
            for budget in range(len(later) - 1, -1, -1):
                ordinary = usual * seconds + later[budget]
                slow = slowest * seconds + _between(later, budget - share) if budget else ordinary
                later[budget] = max(ordinary, slow)
            legs += share
        table[k, AT_START] = _between(later, _budget(legs))
    return table


class Deadline:
    """The time by which a flight's first bound has it arrive, and the first thing that voids it."""

    def __init__(self, time: float = math.inf) -> None:
        self.time = time
        self.setback = ""
        self.excuse = SLOWER  # what to report if the flight falls behind

    def void(self, setback: str) -> None:
        if self.time < math.inf:
            self.setback = self.setback or setback

    def check(self, earliest_arrival: float) -> str:
        """Void the bound once it can no longer be met, and not for a delay that it allows for."""
        if earliest_arrival > self.time:
            self.void(self.excuse)
        return self.setback
