"""All the known zones of a mission."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.zones.entries import Entry, WrittenZone
from minimax_nav.zones.faults import far_warnings, first_within
from minimax_nav.zones.geo import Place, to_lat_lon
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import Mask
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline
from minimax_nav.zones.scope import Flight
from minimax_nav.zones.shapes import OUTSIDE, Shapes, Zone, distances, listed
from minimax_nav.zones.sources import Source, from_file, from_written
from minimax_nav.zones.summary import source_lines

# A source is refused if none of its zones is this near the area.
FAR_DIAGONALS = 10
FAR_GEOGRAPHIC = 50_000.0  # metres; a country's file may well have nothing nearer
# An invalid feature refuses its file within this, plus the margin and a diagonal, of the area.
NEAR_FAULT = 1000.0  # metres
UNION_HINT = ". With `fences: union` in the mission, inside any one of them is enough"

Bounds = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True, eq=False)
class KnownZones:
    sources: Sequence[Source]
    origin: Place | None = None
    flight: Flight = Flight()
    united: bool = False  # the vehicle may be in any inclusion fence, and need not be in all

    @classmethod
    def read(
        cls, entries: Sequence[Entry], origin: Place | None, flight: Flight, united: bool
    ) -> "KnownZones":
        sources, written = [], {}
        for index, entry in enumerate(entries):
            if isinstance(entry, WrittenZone):
                written[index] = entry
            elif isinstance(entry, str):
                sources.append(from_file(Path(entry), origin, flight))
            else:
                sources.append(from_file(Path(entry.file), origin, flight, entry.inclusion))
        sources += [from_written(written, origin)] if written else []
        return cls(sources, origin, flight, united)

    @cached_property
    def shapes(self) -> Shapes:
        zones: list[Zone] = []
        for number, source in enumerate(self.sources):
            of_file = f" of {source.files[0].name}" if source.files else ""
            for zone in source.zones:
                # The holes of a world-wide zone are a fence by themselves, which no union opens.
                if zone.inclusion and self.united and not zone.fence:
                    zone = zone._replace(group=len(zones))
                elif zone.inclusion:
                    zone = zone._replace(fence=f"{number} {zone.fence}")
                zones.append(zone._replace(name=zone.name + of_file))
        return Shapes(zones, UNION_HINT if len(self._to_unite) > 1 else "")

    @property
    def _to_unite(self) -> list[Zone]:
        """The inclusion fences that `fences: union` would join."""
        zones = () if self.united else (zone for each in self.sources for zone in each.zones)
        return [zone for zone in zones if zone.inclusion and not zone.fence]

    @cached_property
    def warnings(self) -> list[str]:
        """All that the files hold and that was not read."""
        return [
            f"{Path(source.name).name}: {warning}"
            for source in self.sources
            for warning in (*source.warnings, *far_warnings(source.faults))
        ]

    @cached_property
    def masks(self) -> dict[str, Mask]:
        return {source.name: source.mask for source in self.sources if source.mask}

    @property
    def _layers(self) -> list[Mask | Shapes]:
        return [*self.masks.values(), *([self.shapes] if self.shapes.zones else [])]

    def keep_out(self, grid: Grid, margin: float) -> KeepOut:
        self._check_faults(grid, margin)
        layers = [layer.keep_out(grid, margin) for layer in self._layers]
        return reduce(or_, layers) if layers else KeepOut.empty(grid)

    def at(self, x: float, y: float, margin: float) -> str | None:
        """The name of a hard limit that the point is inside, or nearer to than `margin`."""
        for name, mask in self.masks.items():
            if mask.covers(x, y, margin):
                return f"an occupied pixel of {Path(name).name}"
        return self.shapes.at(x, y, margin)

    def describe_at(self, x: float, y: float, margin: float) -> str | None:
        """`at` as the end of a sentence that begins "the goal is"."""
        if name := self.at(x, y, 0.0):
            in_one = name == OUTSIDE and Shapes(self._to_unite).in_some_fence(x, y)
            return f"in a known zone: {name}{self.shapes.union_hint * in_one}"
        if name := self.at(x, y, margin):
            return f"in a known zone's margin of {margin:g} m: {name}"
        return None

    def outline(self) -> Outline:
        return Outline.joined(layer.outline() for layer in self._layers)

    def fenced_area(self) -> dict[str, list[float]]:
        """The rectangle round the inclusion fences, as the mission's `area`."""
        if self.shapes.allowed is None:
            raise InputError("area is missing, and known_zones has no inclusion fence to give it")
        west, south, east, north = self.shapes.allowed.bounds
        for source in self.sources:
            if any(zone.inclusion and zone.degrees for zone in source.zones):
                _check_near(source, (0, 0, 0, 0), "the origin")
        # Whole millimetres, so that every computer finds the same area and can share memories.
        return {
            "x": [round(west, 3), round(east, 3)],
            "y": [round(south, 3), round(north, 3)],
        }

    def check_near(self, grid: Grid, margin: float) -> None:
        """Refuse a source whose zones are all far from the area: it cannot be what was meant."""
        self._check_faults(grid, margin)
        for source in self.sources:
            _check_near(source, grid.bounds, "the area")

    def _check_faults(self, grid: Grid, margin: float) -> None:
        middle = (grid.x0 + grid.x1) / 2, (grid.y0 + grid.y1) / 2
        reach = NEAR_FAULT + margin + 1.5 * grid.diagonal
        for source in self.sources:
            if source.faults and self.origin:
                lat, lon = to_lat_lon(self.origin, *middle)
                if fault := first_within(source.faults, lat, lon, reach):
                    raise InputError(f"{source.name}: {fault.message}")

    def summary(self, grid: Grid, margin: float) -> Iterator[str]:
        """Lines for each source, with all that was assumed, was left out or has no effect."""
        for source in self.sources:
            for line in source_lines(source, self.flight, grid, margin):
                yield f"{Path(source.name).name}: {line}"

    def announce(self, log: Any, grid: Grid, margin: float, now: float) -> None:
        """Tell a logger, Python's or ROS's, before a real flight. `now` is seconds since 1970."""
        for line in self.summary(grid, margin):
            log.info(line)
        for warning in self.warnings:
            log.warning(warning)
        today = self.flight._replace(begins=(now, now))
        if missed := [zone.name for zone in self._left_out if not today.exemption(zone.scope)]:
            log.warning(
                f"flight_time leaves out zones that a flight now could meet: {listed(missed)}"
            )

    @property
    def _left_out(self) -> list[Zone]:
        return [zone for source in self.sources for zone in source.left_out]

    def passed_in_climb(self, x: float, y: float, margin: float) -> str | None:
        """The name of a zone under the flight at this place, and left out only for that."""
        landed = self.flight._replace(altitude=None)
        under = [
            zone
            for zone in self._left_out
            if zone.scope.upper < (self.flight.altitude or 0) and not landed.exemption(zone.scope)
        ]
        return Shapes(under).at(x, y, margin)


def _check_near(source: Source, bounds: Bounds, place: str) -> None:
    zones = [*source.footprints, *source.left_out]
    geographic = any(zone.degrees for zone in zones)
    far = max(FAR_DIAGONALS * math.dist(bounds[:2], bounds[2:]), FAR_GEOGRAPHIC * geographic)
    nearest = distances(zones, bounds).min()
    if nearest > far:
        question = (
            "Are latitude and longitude swapped, there or in origin? "
            "GeoJSON has longitude first, and a plan latitude first"
            if geographic
            else "Are its positions metres in the mission's frame?"
        )
        shown = f"{nearest / 1000:,.0f} km" if nearest > 1e4 else f"{nearest:.4g} m"
        raise InputError(
            f"{source.name}: all its zones are far from {place}, the nearest by {shown}. {question}"
        )
