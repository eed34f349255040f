"""The fence of a QGroundControl plan file. Its positions are [latitude, longitude]."""

from collections.abc import Iterator
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.zones.json_file import member
from minimax_nav.zones.reading import Reading
from minimax_nav.zones.shapes import Zone, disc, flipped, polygon


def fence_zones(plan: dict[str, Any], notes: list[str]) -> list[Zone]:
    """In longitude and latitude. `notes` is told what was assumed."""
    fence = member(plan, "geoFence", dict, "the plan") if plan.get("geoFence") else {}
    if fence.get("polygon"):
        raise InputError("its fence is in the old version 1; draw it again in QGroundControl")
    zones = [*_polygons(fence), *_circles(fence, plan, notes)]
    return flipped(zones) if zones else []


def read_fence(plan: dict[str, Any], reading: Reading) -> None:
    zones = fence_zones(plan, reading.notes)
    if not zones:
        raise InputError("the plan has no fence: no polygon or circle under geoFence")
    reading.add_fence(zones)
    mission = plan.get("mission")
    if isinstance(mission, dict) and isinstance(items := mission.get("items"), list):
        reading.mission_items = len(items)


def _entries(fence: dict[str, Any], kind: str) -> Iterator[tuple[str, dict[str, Any]]]:
    entries = member(fence, f"{kind}s", list, "geoFence") if f"{kind}s" in fence else []
    return ((f"{kind} {number}", entry) for number, entry in enumerate(entries, 1))


def _polygons(fence: dict[str, Any]) -> Iterator[Zone]:
    for name, entry in _entries(fence, "polygon"):
        corners = member(entry, "polygon", list, name)
        yield polygon(name, [corners], member(entry, "inclusion", bool, name))


def _circles(fence: dict[str, Any], plan: dict[str, Any], notes: list[str]) -> Iterator[Zone]:
    for name, entry in _entries(fence, "circle"):
        circle = member(entry, "circle", dict, name)
        if entry.get("homeCentered"):
            mission = member(plan, "mission", dict, "the plan")
            home = member(mission, "plannedHomePosition", list, "mission")
            notes.append(f"{name} is centred on home, which is taken to be the planned home")
            yield disc(name, home, circle.get("radius"), inclusion=True)
        else:
            inclusion = member(entry, "inclusion", bool, name)
            yield disc(name, circle.get("center"), circle.get("radius"), inclusion)
