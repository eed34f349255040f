"""One source of zones: which reader a file needs, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.zones import geojson, qgc
from minimax_nav.zones.entries import WrittenZone
from minimax_nav.zones.geo import Place
from minimax_nav.zones.grid_mask import Mask
from minimax_nav.zones.json_file import read_json
from minimax_nav.zones.shapes import Zone, disc, polygon, projected

SUPPORTED = "a QGroundControl .plan, GeoJSON or ED-318 (.geojson, .json), or a Nav2 map's .yaml"
UNSUPPORTED = {
    **dict.fromkeys((".kml", ".kmz"), "KML is not supported, so convert it to GeoJSON"),
    **dict.fromkeys((".pgm", ".png"), "an image has no scale or position, so name its map's YAML"),
}


@dataclass(frozen=True)
class Source:
    name: str
    zones: Sequence[Zone] = ()  # in local metres
    mask: Mask | None = None
    files: tuple[Path, ...] = ()
    notes: Sequence[str] = ()


def from_file(path: Path, origin: Place | None) -> Source:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        from minimax_nav.zones.nav2 import read_map

        mask, image = read_map(path)
        return Source(str(path), mask=mask, files=(path, image))
    if suffix not in (".plan", ".json", ".geojson"):
        cause = UNSUPPORTED.get(suffix, "this kind of file is not supported")
        raise InputError(f"{path}: {cause}; allowed: {SUPPORTED}")
    notes: list[str] = []
    try:
        zones = projected(_json_zones(read_json(path), notes), origin)
    except InputError as cause:
        raise InputError(f"{path}: {cause}") from None
    except OSError as cause:
        raise InputError(f"{path}: cannot be read: {cause.strerror}") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply") from None
    return Source(str(path), zones, files=(path,), notes=notes)


def _json_zones(content: Any, notes: list[str]) -> list[Zone]:
    if _is_ed269(content):
        raise InputError("ED-269 is not supported; allowed: its successor ED-318, or GeoJSON")
    if isinstance(content, dict) and content.get("fileType") == "Plan":
        return qgc.read_fence(content, notes)
    if isinstance(content, dict) and "type" in content:
        return geojson.read_zones(content)
    raise InputError(f'has neither "type" nor "fileType": "Plan"; allowed: {SUPPORTED}')


def _is_ed269(content: Any) -> bool:
    """Its zones come in several wrappers, and each has a list of volumes as its geometry."""
    if isinstance(content, dict):
        content = content.get("UASZoneList") or content.get("features") or [content]
    first = content[0] if isinstance(content, list) and content else None
    return isinstance(first, dict) and "horizontalProjection" in str(first.get("geometry", ""))


def from_written(entries: dict[int, WrittenZone], origin: Place | None) -> Source:
    """The zones written in the mission, by their places in `known_zones`."""
    zones = []
    for index, entry in entries.items():
        name = f"known_zones[{index}]"
        if entry.polygon and origin and _looks_like_degrees(entry.polygon, origin):
            raise InputError(
                f"{name}: the corners look like latitudes and longitudes; allowed: metres. "
                "Put a polygon in degrees in a GeoJSON or plan file"
            )
        if entry.polygon is not None:
            zones.append(polygon(name, [entry.polygon], entry.inclusion))
        elif entry.lat is None:
            zones.append(disc(name, (entry.x, entry.y), entry.radius, entry.inclusion))
        else:
            written = disc(name, (entry.lon, entry.lat), entry.radius, entry.inclusion)
            try:
                zones += projected([written], origin)
            except InputError as cause:
                raise InputError(f"{name}: {cause}") from None
    return Source("known_zones", zones)


def _looks_like_degrees(corners: Sequence[Sequence[float]], origin: Place) -> bool:
    """Read as metres, they would be a speck that guards nothing. Near (0, 0) nobody can tell."""
    orders = (origin.lat, origin.lon), (origin.lon, origin.lat)
    near = any(np.abs(np.subtract(corners, order)).max() < 0.5 for order in orders)
    return near and max(abs(origin.lat), abs(origin.lon)) > 2
