"""How far a flight has got through its waypoints. It outlasts a pilot's turn, and a restart."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.planning.polyline import Polyline

_SAVED = "itinerary"


class Progress(NamedTuple):
    next: int = 0  # how many waypoints have been passed or skipped
    total: int = 0
    skipped: tuple[int, ...] = ()  # their indices, from 0
    flown: float = 0.0  # the share of all the lines between them that it has flown along
    left: float = 0.0  # metres of those lines that lie ahead


class Itinerary:
    """Places are relative to the area's corner."""

    def __init__(self, waypoints: Sequence[Waypoint], mission: Mission) -> None:
        self.waypoints = tuple(waypoints)
        usual = mission.speed * max(mission.sample_time, 1.0)
        rows = np.array([(each.x, each.y, each.radius or usual) for each in waypoints], "<f8")
        self.drawn = Polyline(rows[:, :2] - (mission.area.x[0], mission.area.y[0]))
        self.radii = rows[:, 2]
        digest = hashlib.sha256((rows[:, :2].round(2) + 0.0).tobytes()).digest()
        self._name = float(int.from_bytes(digest[:6], "little"))
        self.restart()

    def restart(self) -> None:
        self.next, self.skipped = 0, list[int]()
        self.mark = self.flown = 0.0  # metres of the drawn line that are done with, and flown

    @property
    def progress(self) -> Progress:
        length, total = self.drawn.length, len(self.waypoints)
        share = min(self.flown / length, 1.0) if length else float(self.next > len(self.skipped))
        return Progress(self.next, total, tuple(self.skipped), share, length - self.mark)

    def saved(self) -> dict[str, np.ndarray]:
        return {_SAVED: np.array([self._name, self.mark, self.flown, self.next, *self.skipped])}

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        """Only what was saved of these very waypoints."""
        values = saved.get(_SAVED, np.empty(0)).ravel().tolist()
        if len(values) >= 4 and values[0] == self._name and 0 <= values[3] <= len(self.waypoints):
            self.mark, self.flown = np.clip(values[1:3], 0, self.drawn.length).tolist()
            self.next, *self.skipped = map(int, values[3:])


def forgotten() -> dict[str, np.ndarray]:
    """What a finished flight saves, so that the next begins at the first waypoint."""
    return {_SAVED: np.empty(0)}
