"""Discs and polygons, as zones to stay out of or fences to stay in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import shapely

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number, brief
from minimax_nav.zones.cells import Canvas
from minimax_nav.zones.geo import Place, to_local
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline, edges
from minimax_nav.zones.raster import mark_overlaps
from minimax_nav.zones.scope import Scope
from minimax_nav.zones.tangle import TOO_TANGLED, is_tangled

MAX_VERTICES = 3_000_000
# Edges are straight in degrees, and curve in metres: by under 1 cm over this step.
EDGE_STEP_DEGREES = 0.005
# An inclusion circle becomes an inscribed polygon that gives up 5 millionths of its radius.
QUADRANT_SEGMENTS = 256
BEYOND = 1e7  # metres; how far the ground outside an inclusion fence extends
OUTSIDE = "the ground outside the inclusion fence"
MOST_NAMED = 20  # in one message
OUTWARD = np.array([-1, -1, 1, 1])  # grows bounds given as west, south, east and north


class Zone(NamedTuple):
    name: str
    shape: Any  # a shapely Polygon, or the Point at the centre of a disc
    radius: float = 0.0
    inclusion: bool = False
    group: int = 0  # stay inside every inclusion of at least one group
    degrees: Any = None  # the shape as it was written, if in longitude and latitude
    fence: str = ""  # groups are alternatives within a fence, and every fence must be kept
    scope: Scope = Scope()
    note: str = ""  # what was assumed in reading its shape

    @property
    def region(self) -> Any:
        return self.shape.buffer(self.radius, QUADRANT_SEGMENTS) if self.radius else self.shape

    @property
    def rings(self) -> list[np.ndarray]:
        """The outline and any holes, each as an (n, 2) array."""
        return [shapely.get_coordinates(ring) for ring in shapely.get_rings(self.region)]


def listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def check_vertices(count: float) -> None:
    """Readers also call it with a count that is quick to take, before they build anything."""
    if count > MAX_VERTICES:
        raise InputError(
            f"the outlines need about {count:,.0f} vertices, over the limit of "
            f"{MAX_VERTICES:,}; cut the file down to the region of the flight"
        )


def _points(name: str, given: Any, least: int) -> np.ndarray:
    """The first two numbers of each position. A third, the altitude, does not count."""
    try:
        points = np.array([(position[0], position[1]) for position in given], float)
        listed = not any(isinstance(position, str) for position in given)
    except (TypeError, ValueError, LookupError, OverflowError):
        points, listed = np.empty((0, 2)), False
    if not (listed and len(points) >= least and np.isfinite(points).all()):
        wanted = "a pair of numbers" if least == 1 else f"{least} or more pairs of numbers"
        shown = brief(given[0] if least == 1 else given)
        raise InputError(f"{name}: the coordinates are {shown}; allowed: {wanted}")
    return points


def disc(name: str, centre: Any, radius: Any, inclusion: bool = False, group: int = 0) -> Zone:
    metres = as_number(radius)
    if not 0 < metres <= 1e9:
        raise InputError(f"{name}: the radius is {brief(radius)}; allowed: metres, above 0")
    return Zone(name, shapely.Point(_points(name, [centre], 1)[0]), metres, inclusion, group)


def polygon(name: str, rings: Any, inclusion: bool = False, group: int = 0) -> Zone:
    """The first ring is the outline and the rest are holes. They may be open, and wind any way."""
    if not isinstance(rings, list | tuple) or not rings:
        raise InputError(f"{name}: the coordinates are {brief(rings)}; allowed: rings")
    outline, *holes = (_points(name, ring, 3) for ring in rings)
    shape = shapely.Polygon(outline, holes)
    if is_tangled(shape):
        hull = shape.convex_hull
        if inclusion or holes or not hull.area:
            raise InputError(f"{name}: {TOO_TANGLED}; simplify it")
        note = f"{TOO_TANGLED}, so all within its convex hull blocks"
        return Zone(f"the hull of {name}", hull, note=note)
    if not shape.is_valid:
        reason = re.sub(r"\[(\S+) (\S+)]", r" at \1, \2", shapely.is_valid_reason(shape)).lower()
        raise InputError(f"{name}: is not a valid polygon: {reason}")
    return Zone(name, shape, 0.0, inclusion, group)


def flipped(zones: Sequence[Zone]) -> list[Zone]:
    """With the two coordinates of every position exchanged."""
    shapes = shapely.transform([zone.shape for zone in zones], lambda points: points[:, ::-1])
    return [zone._replace(shape=shape) for zone, shape in zip(zones, shapes, strict=True)]


def off_the_globe(zones: Sequence[Zone], origin: Place | None) -> Iterator[tuple[int, str]]:
    """The index and the fault of each zone in degrees that has no place in metres."""
    if origin is None:
        raise InputError(
            "is in latitude and longitude, so the mission needs origin: {lat: ..., lon: ...}"
        )
    written = np.array([zone.shape for zone in zones], object)
    west, south, east, north = shapely.bounds(written).T
    polar = np.maximum(-south, north) > 90
    wide = (np.maximum(-west, east) > 180) | (east - west > 180)
    # The projection would turn such a zone inside out.
    opposite = shapely.contains_xy(written, origin.lon % 360 - 180, -origin.lat)
    for index in np.flatnonzero(polar | wide | opposite).tolist():
        if polar[index]:
            fault = (
                f"a latitude is {max(south[index], north[index], key=abs):.10g}; allowed: -90 to "
                "90 degrees. Are latitude and longitude swapped, or are these metres?"
            )
        elif wide[index]:
            fault = (
                f"the longitudes run from {west[index]:.10g} to {east[index]:.10g}; allowed: -180 "
                "to 180 degrees, and at most 180 apart. Cut a zone in two where it crosses the "
                "180th meridian"
            )
        else:
            fault = "covers the point opposite origin, on the other side of the earth"
        yield index, f"{zones[index].name}: {fault}"


def projected(zones: Sequence[Zone], origin: Place | None) -> list[Zone]:
    """Zones in longitude and latitude, in local metres."""
    for _, fault in off_the_globe(zones, origin):
        raise InputError(fault)
    assert origin is not None
    written = np.array([zone.shape for zone in zones], object)
    vertices = shapely.get_num_coordinates(written) + shapely.length(written) / EDGE_STEP_DEGREES
    check_vertices(vertices.sum())
    shapes = shapely.transform(
        shapely.segmentize(written, EDGE_STEP_DEGREES),
        lambda points: np.column_stack(to_local(origin, points[:, 1], points[:, 0])),
    )
    return [
        zone._replace(shape=shape, degrees=zone.shape)
        for zone, shape in zip(zones, shapes, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Shapes:
    """Zones in local metres, taken together."""

    zones: Sequence[Zone]
    union_hint: str = ""  # how to unite the inclusion fences, where the user can

    @cached_property
    def allowed(self) -> Any:
        """The ground inside the inclusion fences, or None if there are none."""
        fences: dict[str, dict[int, list[Any]]] = {}
        for zone in self.zones:
            if zone.inclusion:
                fences.setdefault(zone.fence, {}).setdefault(zone.group, []).append(zone.region)
        if not fences:
            return None
        common = shapely.intersection_all(
            [
                shapely.union_all([shapely.intersection_all(each) for each in groups.values()])
                for groups in fences.values()
            ]
        )
        if not common.area:
            names = listed([zone.name for zone in self.zones if zone.inclusion])
            raise InputError(
                f"the inclusion fences ({names}) have no ground in common, "
                f"and the vehicle must stay inside all of them{self.union_hint}"
            )
        return common

    @cached_property
    def _limits(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Names, shapes and radii of all that is forbidden."""
        limits = [zone for zone in self.zones if not zone.inclusion]
        if self.allowed is not None:
            world = shapely.box(*(self.allowed.bounds + OUTWARD * BEYOND))
            limits.append(Zone(OUTSIDE, world.difference(self.allowed)))
        return (
            [zone.name for zone in limits],
            np.array([zone.shape for zone in limits], object),
            np.array([zone.radius for zone in limits]),
        )

    @cached_property
    def _tree(self) -> shapely.STRtree:
        _, shapes, radii = self._limits
        return shapely.STRtree(shapely.box(*(shapely.bounds(shapes).T + np.outer(OUTWARD, radii))))

    def keep_out(self, grid: Grid, margin: float) -> KeepOut:
        _, shapes, radii = self._limits
        canvas = Canvas(grid)
        mark_overlaps(canvas, grid, shapes, radii + margin)
        cost = np.zeros(grid.shape, np.float32)
        covers = partial(self.covers, margin=margin)
        return KeepOut(grid, canvas.marked(), cost, covers, self.outline, margin)

    def outline(self) -> Outline:
        discs = [zone for zone in self.zones if zone.radius and not zone.inclusion]
        polygons = [zone.shape for zone in self.zones if not (zone.radius or zone.inclusion)]
        centres = shapely.get_coordinates([zone.shape for zone in discs])
        round_ones = edges(centres, centres, np.array([zone.radius for zone in discs]))
        zones = np.concatenate([round_ones, _edges(polygons, inside_left=True)])
        if self.allowed is None:
            return Outline(zones)
        return Outline(zones, _edges(shapely.get_parts(self.allowed), inside_left=False), 1)

    def at(self, x: float, y: float, margin: float) -> str | None:
        """The name of a zone that the point is inside, or nearer to than `margin`."""
        names, shapes, radii = self._limits
        near = np.sort(self._tree.query(shapely.box(*np.add((x, y, x, y), OUTWARD * margin))))
        point = shapely.Point(x, y)
        hit = shapely.distance(shapes[near], point) < radii[near] + margin
        hit |= shapely.contains(shapes[near], point)
        return names[near[hit.argmax()]] if hit.any() else None

    def covers(self, x: float, y: float, margin: float) -> bool:
        return self.at(x, y, margin) is not None

    def in_some_fence(self, x: float, y: float) -> bool:
        return any(zone.region.covers(shapely.Point(x, y)) for zone in self.zones if zone.inclusion)

    def near(self, grid: Grid, margin: float) -> list[Zone]:
        """The zones whose margins come within one diagonal of the area."""
        apart = distances(self.zones, grid.bounds)
        return list(compress(self.zones, apart <= margin + grid.diagonal))


def _edges(polygons: Any, inside_left: bool) -> np.ndarray:
    rings, owner = shapely.get_rings(np.asarray(polygons, object), return_index=True)
    outer = np.diff(owner, prepend=-1) > 0
    rings = np.where((shapely.is_ccw(rings) == outer) == inside_left, rings, shapely.reverse(rings))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    return edges(points[:-1], points[1:])[ring[:-1] == ring[1:]]


def distances(zones: Sequence[Zone], bounds: Sequence[float]) -> np.ndarray:
    """From each zone to a rectangle, given as west, south, east and north."""
    rectangle = shapely.multipoints([bounds[:2], bounds[2:]]).envelope
    apart = shapely.distance([zone.shape for zone in zones], rectangle)
    return np.maximum(apart - [zone.radius for zone in zones], 0)
