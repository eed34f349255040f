"""What a flight has to do besides reaching its goal, and how much of that outlasts a restart."""

from collections.abc import Sequence

import numpy as np

from minimax_nav.guidance.command import ASKED
from minimax_nav.guidance.itinerary import Itinerary, Progress, forgotten
from minimax_nav.guidance.sortie import Sortie
from minimax_nav.mission.mission import Mission
from minimax_nav.mission.waypoints import Waypoint


class Task:
    """`arrived` is whether the flight has ended, at the goal or at home."""

    def __init__(self, mission: Mission, saved: dict[str, np.ndarray]) -> None:
        self._mission, self._earlier = mission, saved
        self.sortie = Sortie(mission, saved)
        self.itinerary: Itinerary | None = None
        self.returning = ""  # why it has turned home
        self._finished = False  # whether it had been to the goal by then
        self.set_waypoints(mission.waypoints, resume=True, arrived=False)

    @property
    def is_plain(self) -> bool:
        return not (self.itinerary or self.returning or self.sortie.limited)

    @property
    def progress(self) -> Progress:
        return self.itinerary.progress if self.itinerary else Progress()

    def set_waypoints(self, waypoints: Sequence[Waypoint], resume: bool, arrived: bool) -> None:
        self._earlier = self._saved_lines(arrived) or self._earlier
        self.itinerary = Itinerary(waypoints, self._mission) if waypoints else None
        if self.itinerary and resume:
            self.itinerary.restore(self._earlier)
        self.returning, self._finished = "", False

    def set_off(self, arrived: bool) -> None:
        """The waypoints begin again only after the goal."""
        if self.itinerary and self._is_finished(arrived):
            self.itinerary.restart()
        self.returning, self._finished = "", False

    def turn_home(self, reason: str, arrived: bool) -> None:
        self.returning, self._finished = reason or ASKED, arrived

    def forget(self) -> None:
        self._earlier = {}
        if self.itinerary:
            self.itinerary.restart()

    def saved(self, arrived: bool) -> dict[str, np.ndarray]:
        if self.is_plain:
            return {}
        return self._saved_lines(arrived) | self.sortie.saved(over=arrived)

    def _saved_lines(self, arrived: bool) -> dict[str, np.ndarray]:
        if self.itinerary is None:
            return {}
        return forgotten() if self._is_finished(arrived) else self.itinerary.saved()

    def _is_finished(self, arrived: bool) -> bool:
        return self._finished or (arrived and not self.returning)
