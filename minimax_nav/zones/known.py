"""All the known zones of a mission."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.zones.entries import Entry, WrittenZone
from minimax_nav.zones.geo import Place
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import LETHAL, Mask
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline
from minimax_nav.zones.shapes import Shapes, Zone, distances
from minimax_nav.zones.sources import Source, from_file, from_written

# A source is refused if none of its zones is this near the area.
FAR_DIAGONALS = 10
FAR_GEOGRAPHIC = 50_000.0  # metres; a country's file may well have nothing nearer

Bounds = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True, eq=False)
class KnownZones:
    sources: Sequence[Source]

    @classmethod
    def read(cls, entries: Sequence[Entry], origin: Place | None) -> "KnownZones":
        sources = [from_file(Path(entry), origin) for entry in entries if isinstance(entry, str)]
        written = {i: entry for i, entry in enumerate(entries) if isinstance(entry, WrittenZone)}
        return cls(sources + ([from_written(written, origin)] if written else []))

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(
            [
                zone._replace(name=f"{zone.name} of {source.files[0].name}")
                if source.files
                else zone
                for source in self.sources
                for zone in source.zones
            ]
        )

    @cached_property
    def masks(self) -> dict[str, Mask]:
        return {source.name: source.mask for source in self.sources if source.mask}

    @property
    def _layers(self) -> list[Mask | Shapes]:
        return [*self.masks.values(), *([self.shapes] if self.shapes.zones else [])]

    def keep_out(self, grid: Grid, margin: float) -> KeepOut:
        return reduce(or_, (layer.keep_out(grid, margin) for layer in self._layers))

    def at(self, x: float, y: float, margin: float) -> str | None:
        """The name of a hard limit that the point is inside, or nearer to than `margin`."""
        for name, mask in self.masks.items():
            if mask.covers(x, y, margin):
                return f"an occupied pixel of {Path(name).name}"
        return self.shapes.at(x, y, margin)

    def describe_at(self, x: float, y: float, margin: float) -> str | None:
        """`at` as the end of a sentence that begins "the goal is"."""
        if name := self.at(x, y, 0.0):
            return f"in a known zone: {name}"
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

    def check_near(self, grid: Grid) -> None:
        """Refuse a source whose zones are all far from the area: it cannot be what was meant."""
        for source in self.sources:
            _check_near(source, grid.bounds, "the area")

    def summary(self, grid: Grid, margin: float) -> Iterator[str]:
        """A line for each source, with all that was assumed or has no effect."""
        for source in self.sources:
            beyond = _apart(source, grid.bounds) > margin
            facts = _mask_facts(source.mask) if source.mask else _zone_facts(source)
            if beyond.any():
                count = "it lies" if len(beyond) == 1 else f"{beyond.sum()} of them"
                facts.append(f"{count} outside the area")
            yield f"{Path(source.name).name}: {'; '.join([*facts, *source.notes])}"


def _apart(source: Source, bounds: Bounds) -> np.ndarray:
    return distances([Zone("", source.mask.footprint())] if source.mask else source.zones, bounds)


def _check_near(source: Source, bounds: Bounds, place: str) -> None:
    geographic = any(zone.degrees for zone in source.zones)
    far = max(FAR_DIAGONALS * math.dist(bounds[:2], bounds[2:]), FAR_GEOGRAPHIC * geographic)
    nearest = _apart(source, bounds).min()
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


def _zone_facts(source: Source) -> list[str]:
    inside = sum(zone.inclusion for zone in source.zones)
    counts = (len(source.zones) - inside, "to stay out of"), (inside, "to stay in")
    return [", ".join(f"{count:,} {role}" for count, role in counts if count)]


def _mask_facts(mask: Mask) -> list[str]:
    values = mask.values
    lethal, unknown = np.count_nonzero(values == LETHAL), np.count_nonzero(values < 0)
    graded = np.count_nonzero(values) - lethal - unknown
    counts = (graded, "graded"), (unknown, "unknown and so free")
    facts = [
        f"{values.shape[1]} by {values.shape[0]} pixels of {mask.resolution:g} m",
        ", ".join([f"{lethal:,} occupied", *(f"{n:,} {kind}" for n, kind in counts if n)]),
    ]
    if mask.yaw:
        facts.append(f"turned by {mask.yaw:g} rad, which Nav2's own keep-out filter ignores")
    return facts
