"""What MAVLink mission items mean to the navigator, whether from a file or from an autopilot."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.mission.waypoints import Waypoint, check_count, numbered
from minimax_nav.zones.geo import Place, to_local

# MAV_CMD_*
WAYPOINT, LOITER_FOR_EVER, RETURN_TO_LAUNCH = 16, 17, 20
LANDINGS, TAKE_OFFS = (21, 23, 85), (22, 24, 84)
# A plan holds these two as patterns, and no command stands for them.
STRUCTURE_SCAN, LANDING_PATTERN = -1, -2

# Commands whose place is flown through, and what is lost of them.
_THROUGH = {
    WAYPOINT: "",
    82: "curves, whose points are joined by straight lines",
    **dict.fromkeys((LOITER_FOR_EVER, 18, 19, 31), "loitering, whose place is flown through"),
    **dict.fromkeys((21, 85), "landing, which is left to the pilot"),
    94: "placing a payload, whose place is flown through",
}
_NOT_FLOWN = {
    "take-off, which is left to the pilot": TAKE_OFFS,
    "landing, which is left to the pilot": (23, 189, 191, LANDING_PATTERN),
    "structure scans": (STRUCTURE_SCAN,),
    "jumps, so each item is flown once": (177, 600, 601),
    "changes of speed": (178,),
    "changes of height": (30, 113, 186),
    "waits": (93, 112, 114),
    "headings": (115,),
    "camera commands": (200, 202, 203, 206, 214, *range(521, 535), *range(2000, 2511)),
    "gimbal commands": (80, 195, 196, 197, 198, 201, 204, 205, 220, 1000, 1001),
    "servo, relay and payload commands": (181, 182, 183, 184, 187, 211, 216, 42600),
    "VTOL transitions": (3000,),
}
_KINDS = {command: kind for kind, commands in _NOT_FLOWN.items() for command in commands}
_DATUMS = {  # by MAV_FRAME
    **dict.fromkeys((0, 5), "sea level"),
    **dict.fromkeys((3, 6), "home"),
    **dict.fromkeys((10, 11), "the terrain"),
}

Degrees = tuple[float, float]  # latitude and longitude


class Item(NamedTuple):
    number: int  # as a ground station shows it
    command: int
    frame: int = 0
    parameters: Sequence[float] = (0.0, 0.0, 0.0, 0.0)  # NaN where unused
    lat: float = 0.0
    lon: float = 0.0
    height: float = 0.0


class Itinerary(NamedTuple):
    places: tuple[tuple[float, float, float | None], ...]  # latitude, longitude and radius
    returns: bool  # whether it ends in a return to launch
    left_out: tuple[str, ...]

    def waypoints(self, origin: Place) -> tuple[Waypoint, ...]:
        lats, lons, radii = zip(*self.places, strict=True)
        return tuple(map(Waypoint, *to_local(origin, lats, lons), radii))


def itinerary(items: Sequence[Item]) -> Itinerary:
    """`items` do not include ArduPilot's first, which is home."""
    flown = items[: _end(items)]
    stops = [item for item in flown if item.command in _THROUGH and place_of(item)]
    check_count(len(stops))
    lost: dict[str, list[int]] = defaultdict(list)
    for item in flown:
        for kind in _lost(item):
            lost[kind].append(item.number)
    if after := items[len(flown) :]:
        lost[f"all that follows its end at item {flown[-1].number}"] = [i.number for i in after]
    named = [f"{kind} ({numbered('item', numbers)})" for kind, numbers in lost.items()]
    if not stops:
        raise InputError("has no waypoints" + f", but only: {'; '.join(named)}" * bool(named))
    return Itinerary(
        tuple((item.lat, item.lon, _radius(item)) for item in stops),
        flown[-1].command == RETURN_TO_LAUNCH,
        tuple(f"left out: {each}" for each in (*_heights(stops), *named)),
    )


def place_of(item: Item) -> Degrees | None:
    """None for 0, 0 or for NaN, which stand for wherever the vehicle is."""
    lat, lon = item.lat, item.lon
    if not (lat or lon) or (math.isnan(lat) and math.isnan(lon)):
        return None
    if item.frame not in _DATUMS:
        raise InputError(
            f"item {item.number}: the frame is {item.frame}; allowed: one in latitude and "
            f"longitude, which is {', '.join(map(str, sorted(_DATUMS)))}"
        )
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise InputError(
            f"item {item.number}: the place is {lat:.10g}, {lon:.10g}; allowed: a latitude from "
            "-90 to 90 and then a longitude from -180 to 180 degrees"
        )
    return lat, lon


def _end(items: Sequence[Item]) -> int:
    """How many are flown. An autopilot stops there too, unless it lands to take off again."""
    last_take_off = max((n for n, item in enumerate(items) if item.command in TAKE_OFFS), default=0)
    for index, item in enumerate(items):
        stays_down = item.command in (*LANDINGS, LANDING_PATTERN) and index >= last_take_off
        if stays_down or item.command in (RETURN_TO_LAUNCH, LOITER_FOR_EVER):
            return index + 1
    return len(items)


def _radius(item: Item) -> float | None:
    radius = item.parameters[1]
    return radius if item.command == WAYPOINT and 1e-6 <= radius <= 1e9 else None


def _lost(item: Item) -> Iterator[str]:
    command, (wait, _, _, yaw) = item.command, item.parameters
    if command == WAYPOINT:
        if wait > 0:
            yield "waits"
        if abs(yaw) > 0:  # Mission Planner writes 0 for none
            yield "headings"
        if not place_of(item):
            yield "waypoints with no place"
    elif command != RETURN_TO_LAUNCH:
        yield _THROUGH.get(command) or _KINDS.get(command, f"command {command}")


def _heights(stops: Sequence[Item]) -> Iterator[str]:
    """Even one height is named, since nothing makes the pilot hand over at it."""
    by_datum: dict[str, list[float]] = defaultdict(list)
    for item in stops:
        if item.command not in LANDINGS and math.isfinite(item.height):
            by_datum[_DATUMS[item.frame]].append(round(item.height, 1))
    spans = [
        " to ".join(f"{height:g}" for height in sorted({min(heights), max(heights)}))
        + f" m above {datum}"
        for datum, heights in by_datum.items()
    ]
    if spans:
        yield f"heights ({', '.join(spans)}); it stays at the height of the hand-over"
