"""The mission in a QGroundControl `.plan` or a Mission Planner `.waypoints` file."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.mission.items import (
    LANDING_PATTERN,
    STRUCTURE_SCAN,
    Degrees,
    Item,
    Itinerary,
    itinerary,
    place_of,
)
from minimax_nav.settings import as_number, brief
from minimax_nav.zones import mission_planner, qgc
from minimax_nav.zones.json_file import member, read_json
from minimax_nav.zones.reading import named_in_errors, read_bytes
from minimax_nav.zones.shapes import Zone

_PATTERNS = {
    "StructureScan": STRUCTURE_SCAN,
    "fwLandingPattern": LANDING_PATTERN,
    "vtolLandingPattern": LANDING_PATTERN,
}
_TRANSECTS = "TransectStyleComplexItem"  # the part that surveys and corridor scans have in common


class PlanFile(NamedTuple):
    itinerary: Itinerary
    home: Degrees | None
    fence: Sequence[Zone]  # in longitude and latitude


def read_plan(path: Path) -> PlanFile:
    with named_in_errors(path):
        if path.suffix.lower() == ".plan":
            return _of_qgc(read_json(path))
        if path.suffix.lower() == ".waypoints":
            return _of_mission_planner(read_bytes(path))
        raise InputError(
            "waypoints cannot be read from this kind of file; allowed: a QGroundControl .plan, "
            "or Mission Planner's .waypoints"
        )


def _of_mission_planner(raw: bytes) -> PlanFile:
    rows = mission_planner.item_rows(raw)
    items = []
    for index, (number, _, frame, command, *values, _) in enumerate(rows):
        # Spreadsheets lose and sort rows, and the first is taken for home.
        if number != index:
            raise InputError(
                f"item {number:g} stands where item {index} belongs; allowed: items numbered in "
                "order from 0, which is home"
            )
        items.append(_item(index, command, frame, values))
    flown = [item for item in items[1:] if item.command not in mission_planner.FENCE_COMMANDS]
    return PlanFile(itinerary(flown), place_of(items[0]), mission_planner.fence_zones(rows))


def _of_qgc(plan: Any) -> PlanFile:
    mission = member(plan, "mission", dict, "the plan")
    items: list[Item] = []
    for entry in member(mission, "items", list, "mission"):
        for part in _unfolded(entry, f"item {len(items) + 1}"):
            items.append(_qgc_item(part, items[-1].number + 1 if items else 1))
    home = None
    if mission.get("plannedHomePosition") is not None:
        given = member(mission, "plannedHomePosition", list, "mission")
        lat, lon, *_ = (*map(as_number, given), math.nan, math.nan)
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            raise InputError(
                f"plannedHomePosition is {brief(given)}; allowed: a latitude and a longitude"
            )
        home = (lat, lon) if lat or lon else None
    return PlanFile(itinerary(items), home, qgc.fence_zones(plan, []))


def _unfolded(entry: Any, name: str) -> Iterator[Any]:
    """A survey or a corridor scan holds the simple items that the autopilot would be sent."""
    if member(entry, "type", str, name) != "ComplexItem":
        yield entry
    elif (kind := member(entry, "complexItemType", str, name)) in _PATTERNS:
        yield {"command": _PATTERNS[kind], "frame": 0, "params": [0] * 7}
    elif isinstance(entry.get(_TRANSECTS), dict) and entry[_TRANSECTS].get("Items"):
        yield from member(entry[_TRANSECTS], "Items", list, name)
    else:
        raise InputError(
            f"{name}: the pattern {brief(kind)} holds no waypoints; open the plan in a current "
            "QGroundControl, and save it again"
        )


def _qgc_item(entry: Any, number: int) -> Item:
    """`number` serves if the entry has none of its own."""
    given = member(entry, "params", list, f"item {number}")
    if isinstance(entry.get("doJumpId"), int):
        number = entry["doJumpId"]
    if isinstance(entry.get("coordinate"), list):  # older releases keep the last three apart
        given = given + entry["coordinate"]
    values = [as_number(value) for value in given]
    if len(given) != 7 or sum(map(math.isnan, values)) != given.count(None):
        raise InputError(f"item {number}: params is {brief(given)}; allowed: 7 numbers or nulls")
    return _item(number, entry.get("command"), entry.get("frame"), values)


def _item(number: int, command: Any, frame: Any, values: Sequence[float]) -> Item:
    for key, value in (("command", command), ("frame", frame)):
        if not as_number(value).is_integer():
            raise InputError(f"item {number}: {key} is {brief(value)}; allowed: a whole number")
    return Item(number, int(as_number(command)), int(as_number(frame)), values[:4], *values[4:])
