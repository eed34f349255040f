"""Routes that are not being flown: drawn on a still picture of the map, a little at a time."""

from collections.abc import Callable, Generator
from typing import TypeVar

from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal
from minimax_nav.planning.course import Course
from minimax_nav.planning.planner import BUDGET, Planner
from minimax_nav.vehicle.model import VehicleModel
from minimax_nav.zones.grid import Point

Result = TypeVar("Result")
Work = Generator[None, None, Result]  # it pauses after each step's worth


def finished(work: Work[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result


class Scout:
    def __init__(self, planner: Planner, vehicle: VehicleModel) -> None:
        self.planner, self._vehicle = planner, vehicle

    def look(self, risk: RiskMap, goal: Goal, limits: Limits) -> None:
        """Take the vehicle as it is now known, and a map that nothing else will change."""
        self.outcomes = self._vehicle.legs.worst()
        self.planner.set_map(risk)
        self.planner.set_task(goal, limits)
        self.planner.set_vehicle(self._vehicle.motion.wind, self.outcomes.strays)

    def course(self, start: Callable[[], Point]) -> Work[Course | None]:
        """To the planner's goal, from wherever the start has got to; None if there is no route."""
        while (route := self.planner.route(*start(), BUDGET)) is None:
            yield
        motion = self._vehicle.motion
        return Course(route, self.planner, motion, self.outcomes) if len(route) else None
