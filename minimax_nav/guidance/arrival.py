"""When a flight has arrived: at the goal and, if the vehicle can stop, sure to stay in it."""

import math

from minimax_nav.guidance.goal_check import reached
from minimax_nav.guidance.guard import Guard
from minimax_nav.mission.mission import Goal
from minimax_nav.vehicle.motion import Motion


class Arrival:
    """`made` is whether the flight has ended, and `setback` what had voided its bound by then."""

    def __init__(self, guard: Guard, motion: Motion) -> None:
        self._guard, self._motion = guard, motion
        self.restart()

    def restart(self) -> None:
        self.made, self.setback = False, ""
        self._confirmed, self._touched_at = False, math.inf

    def is_due(self, goal: Goal | None, before: complex | None, here: complex, now: float) -> bool:
        """One that can stop flies on, for a while, until it would come to rest inside the goal."""
        if not (goal and reached(goal, before, here)):
            return False
        self._touched_at = min(self._touched_at, now)
        return now > self._touched_at + 2 * self._motion.patience or self._guard.would_rest_in(goal)

    def make(self, confirmed: bool) -> None:
        self.made = True
        self._confirmed |= confirmed

    def doubt(self) -> None:
        """A flight's first position has nothing to be checked against, so it may be the glitch."""
        self.made &= self._confirmed
