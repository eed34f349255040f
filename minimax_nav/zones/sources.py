"""One source of zones: which reader a file needs, and what came of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.zones import ed269, geojson, kml, mission_planner, qgc
from minimax_nav.zones.entries import WrittenZone
from minimax_nav.zones.faults import Fault
from minimax_nav.zones.geo import Place
from minimax_nav.zones.grid_mask import Mask
from minimax_nav.zones.json_file import parse_json
from minimax_nav.zones.reading import SAYS_ITSELF, Reading, named_in_errors, read_bytes
from minimax_nav.zones.scope import Flight
from minimax_nav.zones.shapes import Zone, disc, polygon, projected

SUPPORTED = (
    "a QGroundControl .plan; Mission Planner's .waypoints, .fen or .poly; .kml or .kmz; "
    "GeoJSON, ED-318 or ED-269 (.geojson, .json); or a Nav2 map's .yaml"
)
UNSUPPORTED = dict.fromkeys(
    (".pgm", ".png"), "an image has no scale or position, so name its map's YAML"
)


@dataclass(frozen=True)
class Source:
    name: str
    zones: Sequence[Zone] = ()  # the hard limits, in local metres
    mask: Mask | None = None
    files: tuple[Path, ...] = ()
    notes: Sequence[str] = ()
    left_out: Sequence[Zone] = ()  # zones that do not apply to this flight
    faults: Sequence[Fault] = ()  # features that cannot be read, and must be far from the area
    warnings: Sequence[str] = ()
    mission_items: int = 0  # that a plan holds besides its fence

    @property
    def footprints(self) -> Sequence[Zone]:
        return [Zone("", self.mask.footprint())] if self.mask else self.zones


def _read_json(raw: bytes, reading: Reading) -> None:
    content = parse_json(raw)
    if isinstance(content, dict) and content.get("fileType") == "Plan":
        qgc.read_fence(content, reading)
    elif (zones := ed269.zone_list(content)) is not None:
        ed269.read_zones(zones, reading)
    elif isinstance(content, dict) and "type" in content:
        geojson.read_zones(content, reading)
    else:
        raise InputError(
            f'has neither "type", "UASZoneList" nor "fileType": "Plan"; allowed: {SUPPORTED}'
        )


READERS: dict[str, Callable[[bytes, Reading], None]] = {
    **dict.fromkeys((".plan", ".json", ".geojson"), _read_json),
    ".kml": kml.read_kml,
    ".kmz": kml.read_kmz,
    ".waypoints": mission_planner.read_waypoints,
    ".fen": mission_planner.read_fen,
    ".poly": mission_planner.read_poly,
}


def from_file(
    path: Path, origin: Place | None, flight: Flight, inclusion: bool | None = None
) -> Source:
    """`inclusion` is what the mission says of a file that does not say in or out."""
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        from minimax_nav.zones.nav2 import read_map

        if inclusion is not None:
            raise InputError(f"{path}: {SAYS_ITSELF}")
        mask, image = read_map(path)
        return Source(str(path), mask=mask, files=(path, image))
    if suffix not in READERS:
        cause = UNSUPPORTED.get(suffix, "this kind of file is not supported")
        raise InputError(f"{path}: {cause}; allowed: {SUPPORTED}")
    reading = Reading(inclusion)
    with named_in_errors(path):
        READERS[suffix](read_bytes(path), reading)
        zones = reading.in_metres(origin)
    kept: list[Zone] = []
    left_out: list[Zone] = []
    for zone in zones:
        # To leave out a fence that the mission chose would open all the ground beyond it.
        (left_out if flight.exemption(zone.scope) and not inclusion else kept).append(zone)
    unread = reading.faults, reading.warnings, reading.mission_items
    return Source(str(path), kept, None, (path,), reading.notes, left_out, *unread)


def from_written(entries: dict[int, WrittenZone], origin: Place | None) -> Source:
    """The zones written in the mission, by their places in `known_zones`."""
    zones = []
    for index, entry in entries.items():
        name = entry.name or f"known_zones[{index}]"
        if entry.polygon and origin and _looks_like_degrees(entry.polygon, origin):
            raise InputError(
                f"{name}: the corners look like latitudes and longitudes; allowed: metres. "
                "Put a polygon in degrees in a file, such as GeoJSON"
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
