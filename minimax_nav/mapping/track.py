"""Where the vehicle has lately been, so that a late reading is put where it was taken."""

import math
from collections import deque

from minimax_nav.zones.grid import Point


class Track:
    def __init__(self, delay: float, longest_wait: float) -> None:
        """A reading tells of `delay` seconds before, and may come up to `longest_wait` late."""
        self._delay, self._longest_wait = delay, longest_wait
        self._points: deque[tuple[float, float, float]] = deque()

    def extend(self, time: float, x: float, y: float, joined: bool) -> None:
        """`joined`: the vehicle was seen to come here from the last position."""
        points = self._points
        if not joined:
            points.clear()
        points.append((time, x, y))
        while len(points) > 2 and points[1][0] < time - self._delay - self._longest_wait:
            points.popleft()

    def source(self, x: float, y: float) -> Point | None:
        """The place of which a reading at (x, y) tells; None if that is before the track began."""
        later = self._points[-1]
        if later[1:] != (x, y):
            later = min(reversed(self._points), key=lambda at: math.hypot(at[1] - x, at[2] - y))
        time = later[0] - self._delay
        for point in reversed(self._points):
            if point[0] <= time + 1e-9:
                share = (time - point[0]) / (later[0] - point[0] or math.inf)
                east, north = later[1] - point[1], later[2] - point[2]
                return point[1] + share * east, point[2] + share * north
            later = point
        return None
