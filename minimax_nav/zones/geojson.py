"""GeoJSON (RFC 7946), with the circles of ED-318. Its positions are [longitude, latitude]."""

import re
import reprlib
from collections.abc import Iterator
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.zones.json_file import member
from minimax_nav.zones.shapes import Zone, disc, polygon

# WGS 84 under its several names, and ETRS89, in which European zones are published.
DEGREES = re.compile(r"CRS:?84|EPSG\D+(0/)?(4326|4979|4258)$", re.IGNORECASE)


def read_zones(content: dict[str, Any]) -> list[Zone]:
    """Every feature as a zone to stay out of, in longitude and latitude."""
    if content.get("crs"):
        system = member(content["crs"], "properties", dict, "crs").get("name")
        if not DEGREES.search(str(system)):
            raise InputError(f"crs is {system!r}; allowed: WGS 84 (EPSG:4326) longitude, latitude")
    collected = content.get("type") == "FeatureCollection"
    features = member(content, "features", list, "the collection") if collected else [content]
    if not features:
        raise InputError("the collection has no features")
    return [zone for number, each in enumerate(features, 1) for zone in _feature(each, number)]


def _feature(feature: Any, number: int) -> Iterator[Zone]:
    name = f"feature {number}"
    if isinstance(feature, dict) and feature.get("type", "Feature") != "Feature":
        return _geometry(feature, name)
    properties = feature.get("properties") if isinstance(feature, dict) else None
    if isinstance(properties, dict):
        labels = (properties.get(key) for key in ("name", "identifier"))
        label = next((text for text in labels if text and isinstance(text, str)), None)
        name += f" {label[:60]!r}" if label else ""
    return _geometry(member(feature, "geometry", dict, name), name)


def _geometry(geometry: Any, name: str) -> Iterator[Zone]:
    kind = geometry.get("type") if isinstance(geometry, dict) else geometry
    if isinstance(geometry, dict) and kind in ("MultiPolygon", "GeometryCollection"):
        key = "coordinates" if kind == "MultiPolygon" else "geometries"
        parts = member(geometry, key, list, name)
        if not parts:
            raise InputError(f"{name}: the {kind} is empty")
        for number, part in enumerate(parts, 1):
            title = f"{name} part {number}" if len(parts) > 1 else name
            yield from [polygon(title, part)] if kind == "MultiPolygon" else _geometry(part, title)
    elif kind == "Polygon":
        yield polygon(name, member(geometry, "coordinates", list, name))
    elif kind == "Point" and "extent" in geometry:
        extent = member(geometry, "extent", dict, name)
        if extent.get("subType") != "Circle":
            shown = reprlib.repr(extent.get("subType"))
            raise InputError(f"{name}: the extent's subType is {shown}; allowed: Circle")
        yield disc(name, geometry.get("coordinates"), extent.get("radius"))
    else:
        raise InputError(
            f"{name}: the type is {reprlib.repr(kind)}; allowed: one that encloses ground, a "
            'Polygon, MultiPolygon, or a Point with "extent": {"subType": "Circle", "radius": ...}'
        )
