"""One battery's flying: where it began, and how long is left."""

import math

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.zones.grid import Point

_SAVED = "sortie"
_FASTEST = 2.0  # times the speed, wind included
_LONGEST_GAP = 120.0  # seconds unseen; after more, it has landed


class Sortie:
    """It goes on through new goals, a pilot's turn and a restart in the air."""

    def __init__(self, mission: Mission, saved: dict[str, np.ndarray]) -> None:
        self._mission, origin = mission, mission.origin
        self._frame = [origin.lat, origin.lon] if origin else [0.0, 0.0]
        self.home: Point | None = None
        self.took_off = self._empty_at = math.inf
        self._last = (0.0, 0.0, -math.inf)  # a place and a time
        self._told, self._unchecked = False, True
        self._gauged = False  # whether the battery has been read for the flight that begins
        values = saved.get(_SAVED, np.empty(0)).ravel().tolist()
        if len(values) == 8 and values[:2] == self._frame:
            self.home, self.took_off = (values[2], values[3]), values[4]
            self._last = values[5], values[6], values[7]

    def start_flight(self) -> None:
        """The next position will tell whether this is a new one."""
        self._unchecked, self._gauged = True, self._gauged and self.took_off == math.inf

    def set_home(self, home: Point) -> None:
        """An autopilot moves its home when it is armed somewhere else."""
        if self.home and math.dist(home, self.home) > self._mission.goal.radius and self._told:
            self.took_off = math.inf
        self.home, self._told = home, True

    def set_left(self, clock: float, seconds: float) -> None:
        self._empty_at, self._gauged = clock + seconds, True

    @property
    def limited(self) -> bool:
        return self._mission.endurance is not None or self._empty_at < math.inf

    def left(self, clock: float) -> float:
        flown = max(clock - self.took_off, 0.0)
        return min((self._mission.endurance or math.inf) - flown, self._empty_at - clock)

    def note(self, clock: float, x: float, y: float, engaged: bool) -> None:
        """Its time runs from when the navigator steers, or a pilot leaves home."""
        if self._unchecked and not self._goes_on(clock, x, y):
            self.home, self.took_off = self.home if self._told else (x, y), math.inf
            self._empty_at = self._empty_at if self._gauged else math.inf
        self._unchecked, self._last = False, (x, y, clock)
        if self.took_off == math.inf and (engaged or not self._is_home(x, y)):
            self.took_off = clock

    def _is_home(self, x: float, y: float) -> bool:
        return self.home is None or math.dist((x, y), self.home) <= self._mission.goal.radius

    def _goes_on(self, clock: float, x: float, y: float) -> bool:
        """Whether it can have flown here, on the same battery, since it was last seen."""
        mission, (*place, time) = self._mission, self._last
        reach = _FASTEST * mission.speed * (max(clock - time, 0.0) + 2 * mission.sample_time)
        recent = clock - time < _LONGEST_GAP
        return recent and math.dist((x, y), place) <= reach and not self._is_home(x, y)

    def saved(self, over: bool) -> dict[str, np.ndarray]:
        if over or self.home is None or self.took_off == math.inf:
            return {_SAVED: np.empty(0)}
        return {_SAVED: np.array([*self._frame, *self.home, self.took_off, *self._last])}
