"""A route being flown: how far along it the vehicle is, and the worst-case time that is left."""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.planning.lines import GOAL_RADIUS, GOAL_X, GOAL_Y, length_outside, nearest_action
from minimax_nav.planning.planner import Planner
from minimax_nav.vehicle.motion import Motion, ground_speed
from minimax_nav.zones.grid import Point


@kernel("f8[:, ::1](f8[:, ::1], f8[::1], f8, f8, f8, f8, f8, f8)")
def _timetable(
    route: np.ndarray,
    terms: np.ndarray,
    speed: float,
    wind_x: float,
    wind_y: float,
    slowness: float,
    turn_time: float,
    lag: float,
) -> np.ndarray:
    """For each leg: metres before it, its metres outside the goal, its seconds a metre in the
    steady wind, its action, and the worst-case seconds from its end to the goal."""
    table, flown, arrived = np.zeros((len(route) - 1, 5)), 0.0, False
    bearings = np.empty(len(table))
    for k in range(len(table)):
        ax, ay, bx, by = route[k, 0], route[k, 1], route[k + 1, 0], route[k + 1, 1]
        whole = math.hypot(bx - ax, by - ay)
        length = length_outside(ax, ay, bx, by, terms[GOAL_X], terms[GOAL_Y], terms[GOAL_RADIUS])
        bearings[k] = math.atan2(by - ay, bx - ax)
        ux, uy = math.cos(bearings[k]), math.sin(bearings[k])
        table[k, 0], table[k, 1] = flown, 0.0 if arrived else length
        table[k, 2] = 1 / (speed * ground_speed(ux, uy, wind_x, wind_y))
        table[k, 3] = nearest_action(ux, uy)
        flown, arrived = flown + whole, arrived or length < whole * (1 - 1e-9)
    for k in range(len(table) - 1, 0, -1):
        turn = math.acos(math.cos(bearings[k] - bearings[k - 1])) if table[k, 1] > 0 else 0.0
        turning = (turn - math.sin(turn)) * turn_time + (1 - math.cos(turn)) * lag
        table[k - 1, 4] = table[k, 4] + slowness * (table[k, 1] * table[k, 2] + turning)
    return table


class Course:
    def __init__(
        self, route: np.ndarray, planner: Planner, motion: Motion, slowness: float
    ) -> None:
        self.route, self.leg, self._corner = route, 0, planner.corner
        self._slowness = slowness
        self._table = _timetable(
            route,
            planner.terms,
            planner.speed,
            *motion.wind,
            slowness,
            motion.turn_time,
            motion.lag,
        )
        self._row = self._table[0].tolist()
        self._last_leg = route[-2:].tolist()
        self.end = route.item(-1, 0) + planner.corner[0], route.item(-1, 1) + planner.corner[1]
        self.length = self._table.item(-1, 0) + math.dist(*self._last_leg)
        # The vehicle may set off the wrong way: a U-turn, and the width of it to make up.
        drift = 1 / max(1 - math.hypot(*motion.wind), 0.1)
        self._setting_off = ((math.pi + 2) * motion.turn_time + 2 * motion.lag) * drift * slowness
        self.flown = self.age = 0.0
        self.advance(0, 0.0, 0.0)

    def advance(self, leg: int, along: float, seconds: float) -> float:
        """Move on to a place on the route. Returns the seconds that the steady wind explains."""
        if leg != self.leg:
            self.leg, self._row = leg, self._table[leg].tolist()
        before, length, pace, action, beyond = self._row
        expected = (before + along - self.flown) * pace
        self.flown, self.action = before + along, int(action)
        self.age += seconds
        self.seconds_left = max(length - max(along, 0.0), 0.0) * pace * self._slowness + beyond
        self.setting_off = max(self._setting_off - self.age, 0.0)
        return expected

    def ended(self, here: Point, slack: float) -> bool:
        """Whether the vehicle is within `slack` of the last waypoint, or has come abeam of it."""
        (ax, ay), (bx, by) = self._last_leg
        east, north = here[0] - self.end[0], here[1] - self.end[1]
        abeam = self.leg + 2 == len(self.route) and east * (bx - ax) + north * (by - ay) >= 0
        return abeam or math.hypot(east, north) <= slack

    def points_ahead(self, spacing: float) -> list[Point]:
        """Places on the route from the vehicle to two `spacing` on, in the mission's frame."""
        points, leg, starts = [], self.leg, [*self._table[:, 0].tolist(), self.length]
        for k in range(5):
            flown = min(self.flown + k * spacing / 2, self.length)
            while flown > starts[leg + 1]:
                leg += 1
            (ax, ay), (bx, by) = self.route[leg : leg + 2].tolist()
            share = (flown - starts[leg]) / (starts[leg + 1] - starts[leg] or 1.0)
            x, y = ax + share * (bx - ax), ay + share * (by - ay)
            points.append((x + self._corner[0], y + self._corner[1]))
        return points

    def waypoints(self) -> np.ndarray:
        """From the start of the current leg, in the mission's frame."""
        return self.route[self.leg :] + self._corner

    def ahead(self) -> list[Point]:
        return [(x, y) for x, y in self.waypoints()[1:].tolist()]
