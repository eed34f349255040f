"""Where a flight broke a hard limit, and where it came nearest to one."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.clearance import AREA, FENCES, ZONES, Bounds, clearance
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.exposure import stretches
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scoring import Approach, approaches, bounds_in_force
from minimax_nav.zones.outline import Outline

MOST_BREACHES = 50  # of one limit in one flight
_SHARES = np.linspace(0, 1, 65)  # of the line between two samples


class Contact(NamedTuple):
    clearance: float  # m; of a breach, at its deepest
    step: float  # a fraction is a place between two samples
    kind: int  # AREA, FENCES or ZONES


class _Watch(NamedTuple):
    """One kind of limit, over the samples `steps` of a track."""

    kind: int
    bounds: Bounds
    steps: np.ndarray
    places: np.ndarray  # from the area's corner
    approach: Approach

    def nearest(self) -> Contact:
        first = self.approach.first
        steps, found = self._along(first + int(self.approach.clearances[first:].argmin()))
        return Contact(self.approach.least, float(steps[found.argmin()]), self.kind)

    def breaches(self) -> Iterator[Contact]:
        clearances, clear, first = self.approach
        runs = stretches(~clear[first:]) if self.approach.broken else []
        for start, end in runs[:MOST_BREACHES]:
            steps, found = self._along(first + start)
            crossing = (found <= max(found.min(), 0)).argmax()
            deepest = min(clearances[first + start : first + end].min(), 0)
            yield Contact(float(deepest), float(steps[crossing]), self.kind)

    def _along(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Steps along one row of the approach, and the clearance at each."""
        a, b = row // 2, (row + 1) // 2
        places = self.places[a] + _SHARES[:, None] * (self.places[b] - self.places[a])
        found = [clearance(self.bounds, self.kind, x, y) for x, y in places.tolist()]
        return self.steps[a] + _SHARES * (self.steps[b] - self.steps[a]), np.array(found)


def contacts(
    flight: Flight, track: np.ndarray, mission: Mission, live: Mapping[int, Outline | None]
) -> tuple[list[Contact], Contact]:
    """The breaches, and the nearest approach. The flight's scores say whether there was a breach.

    `live` has the fences and zones from each step on; None stands for the mission's own.
    """
    watches = list(_watches(track, mission, live))
    breaches: list[Contact] = []
    for kinds, broken in (
        ((AREA,), flight.left_area),
        ((FENCES, ZONES), flight.entered_known_zone),
    ):
        if broken:
            own = [watch for watch in watches if watch.kind in kinds]
            found = [breach for watch in own for breach in watch.breaches()]
            # A simulated track is scored between its samples too, where it may bulge.
            breaches += found or [min(map(_Watch.nearest, own))._replace(clearance=0.0)]
    nearest = min(watches, key=lambda watch: watch.approach.least).nearest()
    return breaches, nearest._replace(clearance=flight.clearance)


def _watches(
    track: np.ndarray, mission: Mission, live: Mapping[int, Outline | None]
) -> Iterator[_Watch]:
    def watch(first: int, end: int, outline: Outline | None) -> list[_Watch]:
        bounds, steps = bounds_in_force(mission, outline), np.arange(max(first - 1, 0), end)
        places = track[steps] - mission.exemplars.bounds[:2]
        found = approaches(mission, track[steps], bounds)
        return [_Watch(kind, bounds, steps, places, each) for kind, each in enumerate(found)]

    whole = watch(0, len(track), None)
    if not any(live.values()):
        yield from whole
        return
    yield whole[AREA]
    for outline, span in zip(live.values(), pairwise([*live, len(track)]), strict=True):
        yield from watch(*span, outline)[FENCES:]
