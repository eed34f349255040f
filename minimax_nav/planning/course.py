"""A route being flown: how far along it the vehicle is, and the worst-case time that is left."""

import math

import numpy as np

from minimax_nav.planning.bound import BEFORE, LENGTH, PACE, timetable
from minimax_nav.planning.lines import GOAL_RADIUS
from minimax_nav.planning.planner import Planner
from minimax_nav.vehicle.legs import Outcomes
from minimax_nav.vehicle.motion import Motion
from minimax_nav.zones.grid import Point


class Course:
    def __init__(
        self, route: np.ndarray, planner: Planner, motion: Motion, outcomes: Outcomes
    ) -> None:
        self.route, self.leg, self._corner = route, 0, planner.corner
        vehicle = planner.speed, *motion.wind, motion.turn_time, motion.lag, *outcomes[1:]
        self._table = timetable(route, planner.terms, vehicle)
        self._row = self._table[0].tolist()
        self._last_leg = route[-2:].tolist()
        self.end = route.item(-1, 0) + planner.corner[0], route.item(-1, 1) + planner.corner[1]
        self.length = self._table.item(-1, BEFORE) + math.dist(*self._last_leg)
        # The vehicle may set off the wrong way, and have to turn round.
        drift = 1 / max(1 - math.hypot(*motion.wind), 0.1)
        self._setting_off = motion.reversal * drift
        # Within this many metres of the end it slows down, which is no outcome of a leg.
        radius = planner.terms.item(GOAL_RADIUS)  # 0 where it ends at no goal
        self.braking, self._slowing = motion.arrival(radius) if radius else (0.0, 0.0)
        self.flown = self.age = self._furthest = self.stuck = 0.0
        self.left = 0.0  # metres that the vehicle is to the left of it
        self.advance(0, 0.0, 0.0)
        self.bound = self.seconds_left + self.setting_off  # of the whole

    @property
    def expected(self) -> float:
        """The seconds that the rest takes in the steady wind."""
        rows = self._table[self.leg :]
        done = max(self.flown - rows.item(0, BEFORE), 0.0) * rows.item(0, PACE)
        return max(float(rows[:, LENGTH] @ rows[:, PACE]) - done, 0.0)

    def seconds_for(self, metres: float) -> float:
        """Of flying on in its last direction, in the steady wind."""
        return metres * self._table.item(-1, PACE)

    def advance(self, leg: int, along: float, seconds: float) -> float:
        """Move on to a place on the route. Returns the seconds that the steady wind explains."""
        if leg != self.leg:
            self.leg, self._row = leg, self._table[leg].tolist()
        before, length, pace, direction, at_start, at_end, self.bearing = self._row
        expected = (before + along - self.flown) * pace
        self.flown, self.direction = before + along, int(direction)
        self.age += seconds
        # Seconds since it last got further: it may be circling a corner that it cannot make.
        self.stuck += seconds
        if self.flown > self._furthest:
            self.stuck, self._furthest = 0.0, self.flown
        share = 1.0 if along >= length or not length else along / length if along > 0 else 0.0
        self.seconds_left = at_start + share * (at_end - at_start) + self._slowing
        self.setting_off = self._setting_off - self.age if self.age < self._setting_off else 0.0
        return expected

    def ended(self, here: Point, slack: float) -> bool:
        """Whether the vehicle is within `slack` of the last waypoint, or has come abeam of it."""
        (ax, ay), (bx, by) = self._last_leg
        east, north = here[0] - self.end[0], here[1] - self.end[1]
        abeam = self.leg + 2 == len(self.route) and east * (bx - ax) + north * (by - ay) >= 0
        return abeam or math.hypot(east, north) <= slack

    def points_ahead(self, reach: float) -> list[Point]:
        """Places on the route up to `reach` ahead of the vehicle, in the mission's frame."""
        points, leg, starts = [], self.leg, [*self._table[:, BEFORE].tolist(), self.length]
        for k in range(1, 5):
            flown = min(self.flown + k * reach / 4, self.length)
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
