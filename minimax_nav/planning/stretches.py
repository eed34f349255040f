"""Which stretches of a circuit are worth flying, on what the map shows."""

import math
from bisect import bisect_left

import numpy as np

from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning.circuit import Circuit
from minimax_nav.planning.planner import Planner
from minimax_nav.planning.polyline import Clear
from minimax_nav.tuning import Tuning


class Stretches:
    """By the planner's map, hard limits and vehicle, whatever they are at each call."""

    def __init__(
        self,
        circuit: Circuit,
        radii: np.ndarray,
        planner: Planner,
        mission: Mission,
        tuning: Tuning,
    ) -> None:
        self.circuit, self.line = circuit, circuit.line
        self._planner, self._tuning = planner, tuning
        self._waypoints, self._radii = circuit.waypoints.tolist(), radii.tolist()
        self.most = tuning.line_worth / max(mission.exposure_weight, 1e-9)
        self._shortest = tuning.shortest_stretch * mission.zone_radius

    def radius(self, along: float) -> float:
        """Of the waypoint that comes next."""
        return self._radii[min(bisect_left(self._waypoints, along), len(self._radii) - 1)]

    def end(self, start: float, reach: float = math.inf, share: float = 1.0) -> float:
        """Where the line stops being clear; infinite if it does not, within `reach`.

        With a `share` under 1, it is where the chance of a zone comes to that share of the limit.
        """
        rule = self._planner.clear(0.0, share * self.most, self.most)
        return self.line.first(False, start, start + reach, self._planner.ground, rule)

    def next(self, start: float) -> float:
        """Where the next one begins; infinite if none does.

        Ground that is only doubtful is worth a look, since the levels show a zone coming.
        """
        line, on = self.line, (self._planner.ground, self._hopeful())
        shortest = self._shortest + (0 if self.circuit.stops else 2 * self.circuit.turn_radius)
        while (start := line.first(True, start, math.inf, *on)) < math.inf:
            end = line.first(False, start, start + shortest, *on)
            if end == math.inf or self._has_waypoint(start, end):
                break
            start = end
        return start

    def target(self, along: float) -> Goal:
        """The disc that a flight to that place makes for."""
        (x, y), (west, south) = self.line.at(along), self._planner.corner
        least = 0.0 if self.circuit.stops else self.circuit.turn_radius
        x, y, radius = x + west, y + south, max(self.radius(along), least)
        # It must not reach through a wall.
        return Goal(x, y, min(radius, max(self._planner.limits.clearance(x, y), 1e-3 * radius)))

    def is_worth(self, exposed: float, start: float) -> bool:
        """Whether the stretch from `start` pays for so many metres in zones, there and back."""
        return 2 * exposed <= self.most * (self.last(start) - start)

    def last(self, start: float) -> float:
        """The end of the stretch that `next` found there."""
        end = self.line.first(False, start, math.inf, self._planner.ground, self._hopeful())
        return min(end, self.line.length)

    def _hopeful(self) -> Clear:
        tuning = self._tuning
        return self._planner.clear(tuning.hope, tuning.rejoin * self.most, self.most)

    def _has_waypoint(self, start: float, end: float) -> bool:
        return bisect_left(self._waypoints, start) < bisect_left(self._waypoints, end)
