"""Whether a flight repeats the last trip, and how far it has searched: doubt is priced by both."""

import math

import numpy as np

from minimax_nav.mapping.costs import Outlook
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.vehicle.model import VehicleModel
from minimax_nav.zones.grid import Point

_SAVED = "last_trip"


class Trips:
    def __init__(
        self, mission: Mission, vehicle: VehicleModel, saved: dict[str, np.ndarray]
    ) -> None:
        self._vehicle, self._near = vehicle, mission.zone_radius
        self._diagonal = mission.exemplars.diagonal
        trip = saved.get(_SAVED, np.empty(0))  # a start, a goal, and how often it was flown
        self._last: tuple[float, ...] = tuple(trip.tolist()) if trip.shape == (5,) else ()
        self._repeats = self._searched = 0.0

    def outlook_from(self, start: Point, goal: Goal) -> Outlook:
        """Of a flight that would begin there."""
        last = self._last
        same = last and math.dist((*start, goal.x, goal.y), last[:4]) < self._near
        return Outlook(start, max(last[4], 0) if same else 0, 0.0, self._vehicle.touch)

    def expected(self, goal: Goal) -> Outlook:
        """Before the first position, the start is taken to be the last one."""
        return self.outlook_from((self._last[0], self._last[1]), goal) if self._last else Outlook()

    def begin(self, start: Point, goal: Goal) -> Outlook:
        outlook = self.outlook_from(start, goal)
        self._repeats, self._searched = outlook.repeats, 0.0
        self._last = (*start, goal.x, goal.y, outlook.repeats + 1)
        return outlook

    def search_afresh(self) -> None:
        self._searched = 0.0

    def flown(self, here: Point, metres: float) -> Outlook:
        self._searched += metres / self._diagonal
        return Outlook(here, self._repeats, self._searched, self._vehicle.touch)

    def saved(self) -> dict[str, np.ndarray]:
        return {_SAVED: np.array(self._last, float)}
