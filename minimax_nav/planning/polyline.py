"""A line of straight pieces, measured along its length, and the stretches of it that are clear."""

import math
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.mission.clearance import AREA, HEIGHT, WIDTH, edge_room, zone_room
from minimax_nav.planning.lines import GAP, GROUND, WEIGHT, Ground, value_at
from minimax_nav.zones.grid import Point

_LINE = np.zeros((2, 2)), np.zeros(2)


class Clear(NamedTuple):
    """What a place must be, besides far enough from the hard limits."""

    chance: np.ndarray  # these are layers of the map
    doubtful: np.ndarray
    hope: float  # the share of a doubtful chance that is let off
    most_chance: float
    most_grade: float  # of a known zone


_LAYER = np.zeros((2, 2), np.float32)
_RULE = Clear(_LAYER, _LAYER, 0.0, 0.0, 0.0)


@kernel(like(GROUND, _RULE, *_LINE, 0.0, 0.0, True), _nrt=False, direct=True)
def _first(
    ground: Ground,
    rule: Clear,
    points: np.ndarray,
    lengths: np.ndarray,
    start: float,
    end: float,
    clear: bool,
) -> float:
    """The first place from `start` to `end` that is `clear`, or is not; infinite if none is."""
    _, graded, bounds, _, terms = ground
    frame, chance = bounds[AREA], rule.chance
    longest = 0.5 * frame[WIDTH] / max(chance.shape[0], graded.shape[0] * (terms[WEIGHT] > 0))
    along, k = start, max(int(np.searchsorted(lengths, start)) - 1, 0)
    while True:
        while k + 2 < len(lengths) and lengths[k + 1] < along:
            k += 1
        share = (along - lengths[k]) / max(lengths[k + 1] - lengths[k], 1e-300)
        x = points[k, 0] + share * (points[k + 1, 0] - points[k, 0])
        y = points[k, 1] + share * (points[k + 1, 1] - points[k, 1])
        u, v = x / frame[WIDTH], y / frame[HEIGHT]
        room = min(edge_room(frame, x, y), zone_room(bounds, x, y)) - terms[GAP]
        i, j = u * chance.shape[0], v * chance.shape[1]
        feared = value_at(chance, i, j) - rule.hope * value_at(rule.doubtful, i, j)
        grade = value_at(graded, u * graded.shape[0], v * graded.shape[1])
        if clear == (room > 0 and feared <= rule.most_chance and grade <= rule.most_grade):
            return along
        if along >= end:
            return math.inf
        # No further than there is room, so that no thin wall is stepped over.
        along = min(along + min(max(abs(room), 0.02 * longest), longest), end)


class Polyline:
    """Places on it are metres from its start. One point alone is a line of no length."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = np.array(points if len(points) > 1 else [points[0]] * 2, float)
        pieces = np.hypot(*np.diff(self.points, axis=0).T)
        self.lengths = np.concatenate([[0.0], pieces.cumsum()])
        self.length = self.lengths.item(-1)
        self._places = self.points[:, 0] + 1j * self.points[:, 1]

    def at(self, along: float) -> Point:
        place = complex(self.all_at(along))
        return place.real, place.imag

    def all_at(self, alongs: Any) -> Any:
        """As x + iy."""
        return np.interp(alongs, self.lengths, self._places)

    def between(self, start: float, end: float) -> np.ndarray:
        """The points of that part, with none given twice unless it has no length."""
        first, last = self.lengths.searchsorted([start, end], "right")
        points = np.vstack([self.at(start), self.points[first:last], self.at(end)])
        moves = np.diff(points, axis=0).any(axis=1)
        return points[np.append(True, moves)] if moves.any() else points[:2]

    def first(self, clear: bool, start: float, end: float, ground: Ground, rule: Clear) -> float:
        """The first place in that part which is clear, or which is not; infinite if none is."""
        if start > self.length:
            return math.inf
        return _first(ground, rule, self.points, self.lengths, start, min(end, self.length), clear)
