"""Finding out before the hand-over that the vehicle cannot reach its goal, or stop at it."""

import math
from concurrent.futures import Executor, Future

from minimax_nav.errors import GoalError, InputError
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mission.mission import Goal
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.zones.grid import Point
from minimax_nav.zones.keepout import KeepOut

RECHECK = 10.0  # seconds; a pilot may fly to where there is a route, or to where there is none


class Lookout:
    """It plans on the worker, with a navigator of its own, so that no setpoint waits for it."""

    def __init__(self, navigator: Navigator, worker: Executor) -> None:
        self.problem = ""
        self._navigator, self._worker = navigator, worker
        self._checking: Future[str] | None = None
        self._task: tuple[Goal, KeepOut, Vehicle | None] | None = None
        self._place, self._checked_at = (math.inf, math.inf), -math.inf

    def tend(self, now: float, place: Point) -> None:
        navigator = self._navigator
        task = navigator.goal, navigator.keep_out, navigator.vehicle
        if task != self._task:
            self.stand_down()
        moved = math.dist(place, self._place) > navigator.mission.speed
        due = moved and now - self._checked_at > RECHECK and self._checking is None
        if due or self._task is None:
            self._task, self._place, self._checked_at = task, place, now
            self._checking = self._worker.submit(self._refusal, *task, place)
        if self._checking is not None and self._checking.done():
            self.problem, self._checking = self._checking.result(), None

    def stand_down(self) -> None:
        """Forget what was found. In flight the navigator finds out for itself."""
        if self._checking is not None:
            self._checking.cancel()
        self.problem, self._task, self._checking = "", None, None

    def _refusal(self, goal: Goal, keep_out: KeepOut, vehicle: Vehicle | None, place: Point) -> str:
        try:
            # Whether there is a route is no matter of the learner, and this one needs no training.
            mission = self._navigator.mission.changed(
                goal=goal,
                vehicle=vehicle,
                learner="flight",
                waypoints=(),
                endurance=None,
                grid=self._navigator.mission.exemplars.shape,
            )
            navigator = Navigator(mission)
            navigator.set_keep_out(keep_out)
            navigator.plan(*place)
        except GoalError as error:
            return str(error)
        except InputError:  # a wild position, which the navigator reports itself
            pass
        return ""
