"""The way that the vehicle came, which is the surest way back out of a zone."""

import math
from collections import deque

from minimax_nav.zones.grid import Point

# Distances are in scales: half a zone's radius, or one cell of the default grid.
BACK = 0.9  # how far to back out
_SAME_PLACE, _SAME_ZONE = 0.7, 4.0
_SPACING = 0.45
_TRIES = 3  # a trail that keeps running out may itself begin inside a zone


class Trail:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._points: deque[Point] = deque(maxlen=64)
        self._detections: deque[Point] = deque(maxlen=16)
        self._dead_ends = 0

    def mark(self, here: Point) -> None:
        points = self._points
        if not points or math.dist(points[-1], here) >= _SPACING * self._scale:
            points.append(here)

    def clear(self) -> None:
        self._points.clear()

    def meet(self, detection: Point) -> int:
        """Note a detection. Returns at how many places, this one included, its zone was met."""
        gaps = [math.dist(detection, earlier) / self._scale for earlier in self._detections]
        if min(gaps, default=math.inf) > _SAME_PLACE:
            self._detections.append(detection)
        return 1 + sum(_SAME_PLACE < gap < _SAME_ZONE for gap in gaps)

    def way_back(self, detection: Point, ahead: list[Point]) -> list[Point]:
        """Waypoints out of a zone met here; none if it is as well to press on.

        `ahead` is what is left of an earlier way back, which this one extends.
        """
        scale, points = self._scale, self._points
        distance = BACK * scale
        way = list(ahead)
        reached = math.dist(way[-1], detection) if way else 0.0
        while points and reached < distance:
            point = points.pop()
            if math.dist(point, detection) > reached:  # loops in the trail are not flown again
                way.append(point)
                reached = math.dist(point, detection)
        if reached < distance:
            self._dead_ends += 1
            if self._dead_ends > _TRIES or reached < scale / 2:
                return []
        return way
