"""A memory's zones as a person sees them: outlines, with a confidence and an age."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from minimax_nav.mapping.cells import ALARM, CELLS_A_RADIUS, CLEAR, COUNT, sensed
from minimax_nav.mapping.erasure import Erasure
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.layers import Layers, combine
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mapping.share import Header
from minimax_nav.mission.mission import SMALLEST_ZONE, Area, Goal, Mission
from minimax_nav.mission.sensor import Sensor
from minimax_nav.tuning import DEFAULT
from minimax_nav.zones.contours import outlines

OUTLINED = 0.25  # chance of a zone; a second there costs about nine, so routes keep off it
LISTED = 0.5  # chance that an outline with no alarm in it must reach
SITE = 10.0  # zone radii; passes that are further apart than this tell nothing of each other
BORDER = 2.0  # zone radii of ground round a site's passes
_WIDER = (0.125, 0.5, 1.0, 2.0, 4.0)  # zone radii round a zone, by which a deletion tries to end it


class LearnedZone(NamedTuple):
    outline: Any  # a shapely Polygon with no hole, in metres
    x: float  # a place inside it
    y: float
    confidence: float  # the greatest chance of a zone inside the outline
    alarms: int  # passes in it that had one
    sensed_at: float  # the Unix time of the last of those, or else of the nearest pass


class Survey:
    """`zones` is in the mission's frame and area. With no mission, it has all that was learned.

    `frame` is the mission, or one that stands in for it.
    """

    def __init__(self, memory: Memory, mission: Mission | None, now: float) -> None:
        self.frame = frame = mission or _frame_for(memory)
        self._memory, self._mission, self._now = memory, mission, now
        passes = Evidence(frame, memory, now).passes()
        lapsed = passes["time"] <= now - (frame.forget_after or math.inf)
        passes["level"][lapsed] = math.nan
        passes = passes[~lapsed | (passes["alarms"] == 0)]
        sites = [(frame, passes)] if mission else _sites(frame, passes)
        found = [each for site in sites if len(site[1]) for each in _zones(*site)]
        found.sort(key=lambda each: (each[0].x, each[0].y))
        self.zones = [zone for zone, listed in found if listed]
        self._faint = [zone for zone, listed in found if not listed]  # routes keep off these too

    def nearest(self, x: float, y: float) -> tuple[LearnedZone, float]:
        """Of at least one zone, with the metres to it."""
        apart = shapely.distance([zone.outline for zone in self.zones], shapely.Point(x, y))
        return self.zones[apart.argmin()], float(apart.min())

    def without(self, zone: LearnedZone) -> Memory:
        """The memory with a zone deleted. The levels round it go too, or they would show it."""
        radius, origin, memory = self.frame.zone_radius, self.frame.origin, self._memory
        others = shapely.union_all([each.outline for each in self.zones if each is not zone])
        # A clock that is ahead of ours has stamped passes in our future.
        ahead = {s.header.vehicle_id: s.latest for s in sorted(memory.shares, key=_latest)}
        ends = [(self._now, None), *((at, who) for who, at in ahead.items() if at > self._now)]
        for wider in _WIDER:
            ground = zone.outline.buffer(wider * radius, quad_segs=2).difference(others)
            lines = shapely.get_rings(shapely.get_parts(ground))
            rings = tuple(tuple(line.coords)[:-1] for line in lines)
            erasures = frozenset(Erasure(origin, rings, *end) for end in ends)
            after = replace(memory, erasures=memory.erasures | erasures)
            left = Survey(after, self._mission, self._now)
            traces = [each for each in left._faint if each.outline.intersects(zone.outline)]
            if all(others.covers(shapely.Point(each.x, each.y)) for each in left.zones + traces):
                break
        return after


def _latest(share: Any) -> float:
    return float(share.latest)


def _frame_for(memory: Memory) -> Mission:
    """With the origin, sensor and size of zone of the share that has the most passes."""
    header = Header(0, None, 1.0, None, "above")
    if memory.shares:
        header = max(memory.shares, key=lambda share: len(share.rows)).header
    radius = header.cell * CELLS_A_RADIUS
    if memory.shares and not header.vehicle_id:  # format 1 kept no size of zone
        rows = np.concatenate([share.rows for share in memory.shares])
        radius = max(np.ptp(rows["x"]), np.ptp(rows["y"]), 1e-2) / 10
    side = 0.0, radius
    return Mission(
        Area(side, side),
        Goal(0.0, 0.0, radius),
        speed=1.0,
        origin=header.origin,
        zone_size=float(radius),
        sensor=Sensor(header.threshold, header.danger),
    )


def _sites(frame: Mission, passes: np.ndarray) -> Iterator[tuple[Mission, np.ndarray]]:
    """Groups of passes in squares that touch, each with a mission that covers it."""
    radius, places = frame.zone_radius, np.column_stack([passes["x"], passes["y"]])
    squares, square = np.unique(np.floor(places / (SITE * radius)), axis=0, return_inverse=True)
    ground = shapely.union_all(shapely.box(*(squares - 0.1).T, *(squares + 1.1).T))
    held, by = shapely.STRtree(shapely.get_parts(ground)).query(shapely.points(squares), "within")
    site = by[np.argsort(held)][square.ravel()]
    order = np.argsort(site, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(site[order])) + 1) if len(order) else ():
        low = places[members].min(axis=0) - BORDER * radius
        high = places[members].max(axis=0) + BORDER * radius
        (west, south), (east, north) = low.tolist(), high.tolist()
        size = max(radius, 1.001 * SMALLEST_ZONE * float((high - low).max()))
        area, goal = Area((west, east), (south, north)), Goal(west, south, radius)
        yield replace(frame, area=area, goal=goal, zone_size=size), passes[members]


def _discount_noise(m: Layers) -> None:
    """Noise lifts some levels over the threshold, so those count only where most passes agree."""
    lead = np.pad(m.cells[..., ALARM, COUNT] - m.cells[..., CLEAR, COUNT], 1)
    outvoted = sliding_window_view(lead, (3, 3)).sum(axis=(2, 3)) < 0
    np.minimum(m.odds, 0, out=m.odds, where=outvoted & (m.met < OUTLINED))
    combine(m)


def _zones(mission: Mission, passes: np.ndarray) -> Iterator[tuple[LearnedZone, bool]]:
    """Each outline, and whether it is sure enough to be listed."""
    risk = RiskMap(mission, DEFAULT, frozenset())
    risk.replace_levels(passes)
    risk.catch_up()
    risk.rebuild(passes)
    if risk.graded:
        _discount_noise(risk.layers)
    chance, standing, (xs, ys) = risk.layers.chance, sensed(risk.layers.cells), risk.lattice.axes()
    rings = [shapely.Polygon(ring) for ring in outlines(xs, ys, chance - OUTLINED)]
    filled = shapely.union_all(
        shapely.buffer(shapely.make_valid(rings), risk.cell / 2, quad_segs=1)
    )
    alarms = passes[passes["alarms"] > 0]
    for part in shapely.get_parts(filled):
        outline = shapely.Polygon(part.exterior).simplify(risk.cell / 2)
        west, south, east, north = outline.bounds
        i, j = np.meshgrid(
            np.flatnonzero((west <= xs) & (xs <= east)),
            np.flatnonzero((south <= ys) & (ys <= north)),
        )
        inside = shapely.contains_xy(outline, xs[i], ys[j])
        cells = i[inside], j[inside]
        confidence = float(chance[cells].max(initial=0))
        centre = (
            outline.centroid if outline.contains(outline.centroid) else outline.point_on_surface()
        )
        own = alarms["time"][shapely.contains_xy(outline, alarms["x"], alarms["y"])]
        if len(own):
            sensed_at = own.max()
        else:
            sensed_at = passes["time"][
                np.hypot(passes["x"] - centre.x, passes["y"] - centre.y).argmin()
            ]
        zone = LearnedZone(outline, centre.x, centre.y, confidence, len(own), float(sensed_at))
        yield zone, confidence >= LISTED or bool(standing[cells].any())
