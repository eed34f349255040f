"""Learned zones as GeoJSON and KML, which can be given to a mission as known zones."""

import json
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import numpy as np
import shapely

from minimax_nav.mapping.learned import LearnedZone
from minimax_nav.mission.mission import Origin
from minimax_nav.report.export import lat_lon

EARLIEST_DATE = 1e9  # a smaller stamp is of a clock that was never set
_FILL = "663c3cdc"  # KML's order is opacity, blue, green, red


def facts(number: int, zone: LearnedZone, origin: Origin | None, now: float) -> dict[str, Any]:
    """What a listing and an export say of a zone."""
    degrees = lat_lon(origin, np.array([[zone.x, zone.y]]))[0].tolist() if origin else (None, None)
    dated = zone.sensed_at >= EARLIEST_DATE
    date = datetime.fromtimestamp(zone.sensed_at, timezone.utc) if dated else None
    return {
        "name": f"learned zone {number}",
        "x": zone.x,
        "y": zone.y,
        "lat": degrees[0],
        "lon": degrees[1],
        "area": zone.outline.area,
        "confidence": round(zone.confidence, 3),
        "alarms": zone.alarms,
        "last_sensed": date and date.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "age": round(now - zone.sensed_at, 1) if dated else None,
    }


def as_geojson(zones: Sequence[LearnedZone], origin: Origin, now: float) -> bytes:
    features = [
        {
            "type": "Feature",
            "properties": facts(number, zone, origin, now),
            "geometry": {"type": "Polygon", "coordinates": [_ring(zone, origin)]},
        }
        for number, zone in enumerate(zones, 1)
    ]
    collection = {"type": "FeatureCollection", "generator": "minimax_nav", "features": features}
    return json.dumps(collection, indent=1).encode()


def as_kml(zones: Sequence[LearnedZone], origin: Origin, now: float) -> bytes:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    root.append(Comment("minimax_nav"))
    document = SubElement(root, "Document")
    _nested(SubElement(document, "Style", id="zone"), "PolyStyle/color").text = _FILL
    for number, zone in enumerate(zones, 1):
        mark, known = SubElement(document, "Placemark"), facts(number, zone, origin, now)
        SubElement(mark, "name").text = known.pop("name")
        SubElement(mark, "styleUrl").text = "#zone"
        data = SubElement(mark, "ExtendedData")
        for name, value in known.items():
            if value is not None:
                SubElement(SubElement(data, "Data", name=name), "value").text = str(value)
        corners = " ".join(f"{lon:.8f},{lat:.8f}" for lon, lat in _ring(zone, origin))
        _nested(mark, "Polygon/outerBoundaryIs/LinearRing/coordinates").text = corners
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _nested(parent: Element, path: str) -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    return parent


def _ring(zone: LearnedZone, origin: Origin) -> list[list[float]]:
    """Closed and anticlockwise, as both formats ask, with the longitude first."""
    ring = zone.outline.exterior
    corners = shapely.get_coordinates(ring if ring.is_ccw else ring.reverse())
    listed: list[list[float]] = lat_lon(origin, corners)[:, ::-1].tolist()
    return listed
