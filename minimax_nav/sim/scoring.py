"""Hard limits, judged on the whole track against their true outlines, margin aside."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.outline import Outline

if TYPE_CHECKING:
    from minimax_nav.mission.clearance import Bounds
    from minimax_nav.zones.known import KnownZones


class LimitScore(NamedTuple):
    left_area: bool
    entered_known_zone: bool  # or went outside an inclusion fence
    clearance: float  # m, the least to any hard limit; negative beyond one


class Approach(NamedTuple):
    """How a track stood to one kind of limit. Rows take turns: a point, the line to the next."""

    clearances: np.ndarray
    clear: np.ndarray
    first: int  # the rows before it are the way in from a start beyond the limit

    @property
    def broken(self) -> bool:
        return bool(self.clear[self.first] and not self.clear[self.first :].all())

    @property
    def least(self) -> float:
        """A track that never gets in has the clearance of its end."""
        return float(self.clearances[self.first :].min())


def score_limits(mission: Mission, track: np.ndarray, live: Outline | None = None) -> LimitScore:
    """For an (n, 2) track. The area, the fences and the zones are each scored by themselves."""
    area, fences, zones = approaches(mission, track, bounds_in_force(mission, live))
    least = min(area.least, fences.least, zones.least)
    return LimitScore(area.broken, fences.broken or zones.broken, least)


def bounds_in_force(mission: Mission, live: Outline | None = None) -> "Bounds":
    """`live` fences and zones take the place of the mission's."""
    from minimax_nav.mission.clearance import bounds_of  # this loads numba

    grid = mission.exemplars
    return _bounds(grid, mission.zones) if live is None else bounds_of(grid, live)


def approaches(mission: Mission, track: np.ndarray, bounds: "Bounds") -> list[Approach]:
    """To the area's edge, the fences and the zones, in that order."""
    from minimax_nav.mission.clearance import AREA, FENCES, ZONES

    # With each point twice, rows take turns: a point, and the line to the next.
    found = clearances(mission, np.repeat(track, 2, axis=0), bounds)[:, 1:]
    # The area includes its edge. A line through a zone thinner than a step has a clearance of 0.
    within = found[AREA] >= 0
    if not within[0]:  # it has not come in until it is within the fences too
        within &= np.logical_or.accumulate(within & (found[FENCES] > 0))
    others = (_approach(found[kind], found[kind] > 0) for kind in (FENCES, ZONES))
    return [_approach(found[AREA], within), *others]


def clearances(mission: Mission, track: np.ndarray, bounds: "Bounds") -> np.ndarray:
    """`[kind, k]`: that of the first point, and then of the line to each point k."""
    from minimax_nav.mission.clearance import along_track

    points = np.subtract(track, mission.exemplars.bounds[:2], dtype=float, order="C")
    return np.asarray(along_track(bounds, points).T)


@lru_cache(maxsize=1)
def _bounds(grid: Grid, zones: "KnownZones | None") -> "Bounds":
    from minimax_nav.mission.clearance import bounds_of

    return bounds_of(grid, zones.outline() if zones else Outline())


def _approach(found: np.ndarray, clear: np.ndarray) -> Approach:
    """The way in lasts until the track, having crossed the limit, first turns back towards it."""
    first = 0
    if not clear[0]:
        nearing = clear[:-1] & (found[1:] < found[:-1])
        first = int(np.append(nearing, True).argmax())
    return Approach(found, clear, first)
