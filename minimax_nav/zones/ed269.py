"""UAS geographical zones in EUROCAE ED-269's JSON. Its positions are [longitude, latitude]."""

from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number, brief
from minimax_nav.zones.geozone import scope_of
from minimax_nav.zones.json_file import member
from minimax_nav.zones.reading import Reading, labelled
from minimax_nav.zones.scope import METRES, Scope


def zone_list(content: Any) -> list[Any] | None:
    """None unless it is ED-269, which comes in several wrappers and has lists as its geometry."""
    if isinstance(content, dict) and "UASZoneList" in content:
        return member(content, "UASZoneList", list, "the file")
    zones = content.get("features", [content]) if isinstance(content, dict) else content
    if isinstance(zones, list) and any(
        isinstance(zone, dict) and isinstance(zone.get("geometry"), list) for zone in zones
    ):
        return zones
    return None


def read_zones(zones: list[Any], reading: Reading) -> None:
    reading.says_in_or_out()
    if not zones:
        raise InputError("UASZoneList is empty")
    for number, zone in enumerate(zones, 1):
        name = f"zone {number}"
        if isinstance(zone, dict):
            name = labelled(name, zone.get("name"), zone.get("identifier"))
        volumes = member(zone, "geometry", list, name)
        if not volumes:
            raise InputError(f"{name}: its geometry is empty")
        scope = scope_of(zone)
        for part, volume in enumerate(volumes, 1):
            _volume(volume, f"{name} part {part}" if len(volumes) > 1 else name, scope, reading)


def _volume(volume: Any, name: str, scope: Scope, reading: Reading) -> None:
    ground = member(volume, "horizontalProjection", dict, name)
    unit = volume.get("uomDimensions")
    lower, upper = (
        (volume.get(f"{side}Limit"), volume.get(f"{side}VerticalReference"))
        for side in ("lower", "upper")
    )
    scope, kind = scope.between(lower, upper, unit), ground.get("type")
    if kind == "Polygon":
        reading.add_polygon(name, ground.get("coordinates"), scope)
    elif kind == "Circle":
        # The radius has the unit of the heights. In doubt it is metres, the longer of the two.
        metres = as_number(ground.get("radius")) * METRES.get(str(unit).upper(), 1.0)
        radius = metres if metres > 0 else ground.get("radius")
        reading.add_disc(name, ground.get("center"), radius, scope)
    else:
        message = f"{name}: the type is {brief(kind)}; allowed: Polygon or Circle"
        reading.add_fault(message, [ground.get("center"), ground.get("coordinates")], radius=None)
