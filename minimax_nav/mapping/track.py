"""Where the vehicle has lately been, so that a late reading is put where it was taken."""

import math
from bisect import bisect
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
        points = self._points
        came = points[-1]
        if came[1:] != (x, y):
            came = min(reversed(points), key=lambda at: math.hypot(at[1] - x, at[2] - y))
        time = came[0] - self._delay
        after = bisect(points, (time + 1e-9, math.inf))
        if not after:
            return None
        then, x, y = points[after - 1]
        later, to_x, to_y = points[after] if after < len(points) else came
        share = (time - then) / (later - then or math.inf)
        return x + share * (to_x - x), y + share * (to_y - y)
