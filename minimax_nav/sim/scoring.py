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


def score_limits(mission: Mission, track: np.ndarray, live: Outline | None = None) -> LimitScore:
    """For an (n, 2) track. The area, the fences and the zones are each scored by themselves.

    `live` fences and zones take the place of the mission's.
    """
    # This loads numba.
    from minimax_nav.mission.clearance import AREA, FENCES, ZONES

    # With each point twice, rows take turns: a point, and the line to the next.
    found = clearances(mission, np.repeat(track, 2, axis=0), live)[:, 1:]
    # The area includes its edge. A line through a zone thinner than a step has a clearance of 0.
    within = found[AREA] >= 0
    if not within[0]:  # it has not come in until it is within the fences too
        within &= np.logical_or.accumulate(within & (found[FENCES] > 0))
    left, to_edge = _after_way_in(found[AREA], within)
    escaped, to_fence = _after_way_in(found[FENCES], found[FENCES] > 0)
    entered, to_zone = _after_way_in(found[ZONES], found[ZONES] > 0)
    return LimitScore(left, escaped or entered, min(to_edge, to_fence, to_zone))


def clearances(mission: Mission, track: np.ndarray, live: Outline | None = None) -> np.ndarray:
    """`[kind, k]`: that of the first point, and then of the line to each point k."""
    from minimax_nav.mission.clearance import along_track, bounds_of

    grid = mission.exemplars
    bounds = _bounds(grid, mission.zones) if live is None else bounds_of(grid, live)
    points = np.subtract(track, (grid.x0, grid.y0), dtype=float, order="C")
    return np.asarray(along_track(bounds, points).T)


@lru_cache(maxsize=1)
def _bounds(grid: Grid, zones: "KnownZones | None") -> "Bounds":
    from minimax_nav.mission.clearance import bounds_of

    return bounds_of(grid, zones.outline() if zones else Outline())


def _after_way_in(found: np.ndarray, clear: np.ndarray) -> tuple[bool, float]:
    """Whether one kind of limit was broken, and the least clearance to it.

    The way in from a start beyond the limit lasts until the track, having crossed it, first turns
    back towards it. A track that never gets in has the clearance of its end.
    """
    first = 0
    if not clear[0]:
        nearing = clear[:-1] & (found[1:] < found[:-1])
        first = int(np.append(nearing, True).argmax())
    return bool(clear[first] and not clear[first:].all()), float(found[first:].min())
