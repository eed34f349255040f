"""The line that a vehicle flies through its waypoints: as drawn, with the turns that it needs."""

import cmath
import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from minimax_nav.planning.polyline import Polyline
from minimax_nav.vehicle.motion import Motion

_SLOWEST = 0.25  # of the speed, at any corner
_TIGHTER = 0.7  # since a vehicle that lags is steered for a point well beyond the corner
_RUN_OUT = 3.0  # turning radii, by which a fixed wing has settled on a line after a U-turn
_JOG = 3.0  # turning radii; it cannot follow a shorter leg between two sharp turns


def cut_radius(radius: float, turn: float) -> float:
    """Of the arc that turns by `turn` radians, and leaves the line `radius` before the corner."""
    return radius / max(math.tan(turn / 2), 1e-9)


def corner_speed(radius: float, turn: float, turn_radius: float) -> float:
    """The share of its speed at which a multirotor can fly that arc."""
    return min(max(math.sqrt(cut_radius(_TIGHTER * radius, turn) / turn_radius), _SLOWEST), 1.0)


class Circuit:
    """A multirotor slows for a corner that it could not round within the waypoint's radius.

    A fixed wing flies on past it, turns, and comes back lined up with the next leg.
    `room` gives the metres from a place to the nearest hard limit.
    """

    def __init__(
        self, drawn: Polyline, radii: np.ndarray, motion: Motion, room: Callable[[complex], float]
    ) -> None:
        self.stops, self.turn_radius = motion.stops, max(motion.turn_radius, 1e-9)
        self._room, self._needed = room, motion.hold_room
        places = (drawn.points @ (1, 1j)).tolist()[: len(radii)]
        vertices = list(zip(places, drawn.lengths.tolist(), range(len(radii)), strict=False))
        if not self.stops:
            vertices = self._with_turns(vertices, radii.tolist())
        points, marks, numbers = map(np.array, zip(*vertices, strict=True))
        self.line = line = Polyline(np.column_stack([points.real, points.imag]))
        lengths = line.lengths[: len(points)]
        self._lengths, self._marks = lengths, marks
        self.waypoints = lengths[numbers >= 0]  # where each is on the line
        # Only a piece from one waypoint straight to the next is a line as it was drawn.
        as_drawn = (numbers[:-1] != -1) & (numbers[1:] >= 0)
        self._drawn = np.append(0.0, (np.diff(lengths) * as_drawn).cumsum())
        turns = abs(np.angle(np.diff(points)[1:] * np.diff(points)[:-1].conj()))
        corners = zip(
            lengths[1:].tolist(), radii[numbers[1:].clip(0)].tolist(), turns, strict=False
        )
        speeds = [
            (at, corner_speed(radius, turn, self.turn_radius)) for at, radius, turn in corners
        ]
        self.corners = [corner for corner in speeds if corner[1] < 1] if self.stops else []

    def drawn_before(self, along: float) -> float:
        """Metres of the lines as drawn, up to a place on this one."""
        return float(np.interp(along, self._lengths, self._drawn))

    def mark(self, along: float) -> float:
        """Where a place on this line is on the drawn one."""
        return float(np.interp(along, self._lengths, self._marks))

    def place_of(self, mark: float) -> float:
        """The inverse of `mark`; the first such place."""
        k = min(int(self._marks.searchsorted(mark)), len(self._marks) - 1)
        part = slice(max(k - 1, 0), k + 1)
        return float(np.interp(mark, self._marks[part], self._lengths[part]))

    def _with_turns(
        self, vertices: list[tuple[complex, float, int]], radii: list[float]
    ) -> list[tuple[complex, float, int]]:
        """With points beyond the ends of the long legs, numbered -1; a waypoint met again is -2."""
        legs = [b[0] - a[0] for a, b in pairwise(vertices)]
        is_long = [abs(leg) > _JOG * self.turn_radius for leg in legs]
        before: dict[int, list[tuple[complex, float, int]]] = {}
        for k in (k for k, long in enumerate(is_long) if long):
            start, mark, _ = vertices[k]
            run_in = [(self._beyond(start, -legs[k]), mark, -1)]
            if k == 0:
                before[k] = run_in
                continue
            last = k - 1 if is_long[k - 1] or k == 1 else k - 2  # across one jog
            turn = abs(cmath.phase(legs[k] * legs[last].conjugate()))
            if is_long[last] and cut_radius(radii[k], turn) < self.turn_radius:
                end, end_mark, _ = vertices[last + 1]
                run_out = (self._beyond(end, legs[last]), end_mark, -1)
                if last == k - 1:  # over the waypoint, and round a loop to its other side
                    before[k + 1] = [run_out, *run_in, (start, mark, -2)]
                else:
                    before[k] = [run_out, *run_in]
        return [each for k, vertex in enumerate(vertices) for each in (*before.get(k, ()), vertex)]

    def _beyond(self, end: complex, direction: complex) -> complex:
        """As far out as a turn needs, or as the hard limits leave room for one."""
        step = direction / abs(direction) * _RUN_OUT * self.turn_radius / 8
        for _ in range(8):
            if self._room(end + step) < self._needed:
                break
            end += step
        return end
