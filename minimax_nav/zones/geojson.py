"""GeoJSON (RFC 7946), with the circles, layers and properties of ED-318.

Its positions are [longitude, latitude].
"""

import re
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import brief
from minimax_nav.zones.geozone import is_geozone, scope_of
from minimax_nav.zones.json_file import member
from minimax_nav.zones.reading import Reading, labelled
from minimax_nav.zones.scope import Scope

# WGS 84 under its several names, and ETRS89, in which European zones are published.
DEGREES = re.compile(r"CRS:?84|EPSG\D+(0/)?(4326|4979|4258)$", re.IGNORECASE)
_LINES = ("LineString", "MultiLineString")


def read_zones(content: dict[str, Any], reading: Reading) -> None:
    if content.get("crs"):
        system = member(content["crs"], "properties", dict, "crs").get("name")
        if not DEGREES.search(str(system)):
            raise InputError(
                f"crs is {brief(system)}; allowed: WGS 84 (EPSG:4326) longitude, latitude"
            )
    collected = content.get("type") == "FeatureCollection"
    features = member(content, "features", list, "the collection") if collected else [content]
    if not features:
        raise InputError("the collection has no features")
    for number, feature in enumerate(features, 1):
        _feature(feature, f"feature {number}", reading)


def _feature(feature: Any, name: str, reading: Reading) -> None:
    if isinstance(feature, dict) and feature.get("type", "Feature") != "Feature":
        return _geometry(feature, name, Scope(), None, reading)
    properties = feature.get("properties") if isinstance(feature, dict) else None
    properties = properties if isinstance(properties, dict) else {}
    if is_geozone(properties):
        reading.says_in_or_out()
    title = properties.get("name")
    if isinstance(title, list):  # ED-318 has one for each language
        title = next((each.get("text") for each in title if isinstance(each, dict)), None)
    name = labelled(name, title, properties.get("identifier"))
    geometry = member(feature, "geometry", dict, name)
    return _geometry(geometry, name, scope_of(properties), None, reading)


def _layered(scope: Scope, layer: Any) -> Scope:
    if not isinstance(layer, dict):
        return scope
    lower, upper = ((layer.get(side), layer.get(f"{side}Reference")) for side in ("lower", "upper"))
    return scope.between(lower, upper, layer.get("uom", "m"))


def _geometry(geometry: Any, name: str, scope: Scope, layer: Any, reading: Reading) -> None:
    """`layer` is that of a collection which holds it, and counts if it has none of its own."""
    geometry = geometry if isinstance(geometry, dict) else {"type": geometry}
    kind, at = geometry.get("type"), geometry.get("coordinates")
    layer = geometry.get("layer", layer)
    if kind in ("MultiPolygon", "GeometryCollection"):
        key = "coordinates" if kind == "MultiPolygon" else "geometries"
        parts = member(geometry, key, list, name)
        if not parts:
            raise InputError(f"{name}: the {kind} is empty")
        for number, part in enumerate(parts, 1):
            title = f"{name} part {number}" if len(parts) > 1 else name
            whole = {"type": "Polygon", "coordinates": part} if kind == "MultiPolygon" else part
            _geometry(whole, title, scope, layer, reading)
    elif kind == "Polygon":
        reading.add_polygon(name, at, _layered(scope, layer))
    elif kind == "Point" and "extent" in geometry:
        extent = member(geometry, "extent", dict, name)
        if extent.get("subType") == "Circle":
            reading.add_disc(name, at, extent.get("radius"), _layered(scope, layer))
        else:
            shown = brief(extent.get("subType"))
            message = f"{name}: the extent's subType is {shown}; allowed: Circle"
            reading.add_fault(message, at, radius=None)
    else:
        message = (
            f"{name}: the type is {brief(kind)}; allowed: one that encloses ground, a Polygon, "
            'MultiPolygon, or a Point with "extent": {"subType": "Circle", "radius": ...}'
        )
        reading.add_fault(message, at, radius=0.0 if kind in _LINES else None)
