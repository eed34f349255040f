"""What the safety filter allows a fixed wing: the gaps that it refuses, and ways to the goal."""

import math
from functools import cached_property

import numpy as np

from minimax_nav.mission.clearance import Bounds
from minimax_nav.planning.lines import Ground
from minimax_nav.planning.rehearsal import Disc, approaches, rehearse
from minimax_nav.planning.route import route_cost
from minimax_nav.vehicle.motion import Motion
from minimax_nav.vehicle.state import copied, new_state

_RUN_IN = 1.5  # rooms for a circle; the straight line by which it comes to an awkward goal
_CAUTION = 1.6  # a rehearsal's gusts over the filter's, so that what passes here passes there
_TRIED = 6  # approaches


class Passage:
    """For one vehicle, goal and set of limits. Places are relative to the area's corner."""

    def __init__(self, motion: Motion, bounds: Bounds, goal: Disc, least_look: float) -> None:
        self._state, self._room = motion.settled(_CAUTION), motion.hold_room
        self._rehearsed = new_state()
        self._bounds, self._goal, self._least_look = bounds, goal, least_look

    @cached_property
    def approaches(self) -> np.ndarray:
        return approaches(copied(self._state), self._bounds, self._goal)

    def obstacle(self, route: np.ndarray) -> Disc | None:
        """The narrowest place of the first gap on a route that the filter refuses."""
        state = copied(self._state, self._rehearsed)
        found = rehearse(state, self._bounds, self._goal, route, self._least_look)
        return None if math.isnan(found[0]) else found

    def is_at_goal(self, obstacle: Disc) -> bool:
        return math.dist(obstacle[:2], self._goal[:2]) < self._goal[2] + self._room

    def lined_up(self, route: np.ndarray, ground: Ground) -> np.ndarray | None:
        """The route with a last stretch that the filter accepts, such as one along a wall."""
        options = []
        for x, y, east, north in self.approaches.tolist():
            entry = x - _RUN_IN * self._room * east, y - _RUN_IN * self._room * north
            for kept in range(len(route) - 1, 0, -1):
                other = np.vstack([route[:kept], entry, (x, y)])
                cost = route_cost(ground, other, 0, route[0, 0], route[0, 1], 1.0, 0.0, 0.0)
                if cost < math.inf:
                    options.append((cost, other))
                    break
        options.sort(key=lambda option: option[0])
        ways = (other for _, other in options[:_TRIED])
        return next((other for other in ways if self.obstacle(other) is None), None)
