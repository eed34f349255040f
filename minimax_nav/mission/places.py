"""A mission's goal and waypoints in metres, and the settings that waypoints give defaults for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minimax_nav.errors import InputError
from minimax_nav.mission.vehicle import CAUTIOUS_ACCELERATION, CAUTIOUS_DELAY, Vehicle
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.settings import build, setting
from minimax_nav.zones.grid import Point

if TYPE_CHECKING:
    from minimax_nav.zones.entries import Entry
    from minimax_nav.zones.shapes import Zone

LEAST_RADIUS = 2.0  # metres; about the error of a satellite fix
LEAST_BORDER = 50.0  # metres


@dataclass(frozen=True)
class Origin:
    lat: float = setting("Latitude at which y = 0", unit="degrees", low=-90, high=90)
    lon: float = setting("Longitude at which x = 0", unit="degrees", low=-180, high=180)


@dataclass(frozen=True)
class Imported:
    """What a file of waypoints held, in the mission's metres."""

    file: Path
    origin: Origin
    waypoints: tuple[Waypoint, ...]
    home: Point | None
    returns: bool  # whether it ends in a return to launch
    fence: "tuple[Entry, ...]"
    left_out: tuple[str, ...]

    @classmethod
    def read(cls, file: Path, origin: Origin | None) -> "Imported":
        """With no `origin`, metres are measured from its home, or else its first waypoint."""
        from minimax_nav.mission.plan_file import read_plan
        from minimax_nav.zones.geo import to_local
        from minimax_nav.zones.known import FAR_GEOGRAPHIC
        from minimax_nav.zones.reading import named_in_errors

        itinerary, home, fence = read_plan(file)
        origin = origin or Origin(*home or itinerary.places[0][:2])
        waypoints = itinerary.waypoints(origin)
        with named_in_errors(file):
            if (nearest := min(math.hypot(w.x, w.y) for w in waypoints)) > FAR_GEOGRAPHIC:
                raise InputError(
                    f"its nearest waypoint is {nearest / 1000:,.0f} km from the origin, at "
                    f"{origin.lat:.10g}, {origin.lon:.10g}. Are latitude and longitude swapped, "
                    "or was its home left at another site? Give an `origin` near the flight"
                )
            written = _written(fence, file, origin) if fence else ()
        left_out = tuple(f"{file.name}: {sentence}" for sentence in itinerary.left_out)
        placed = to_local(origin, *home) if home else None
        return cls(file, origin, waypoints, placed, itinerary.returns, written, left_out)


def _written(fence: "Sequence[Zone]", file: Path, origin: Origin) -> "tuple[Entry, ...]":
    """As zones written in place, so that a copy of the mission has no need of the file."""
    from minimax_nav.zones.entries import WrittenZone
    from minimax_nav.zones.shapes import projected

    if len({zone.group for zone in fence if zone.inclusion}) > 1:  # only a file can have groups
        return (str(file),)
    written = []
    for zone in projected(fence, origin):
        shape: dict[str, Any] = (
            {"x": zone.shape.x, "y": zone.shape.y, "radius": zone.radius}
            if zone.radius
            else {"polygon": tuple(zone.shape.exterior.coords[:-1])}
        )
        name = f"{zone.name} of {file.name}"
        written.append(WrittenZone(**shape, inclusion=zone.inclusion, name=name))
    return tuple(written)


def in_metres(place: Any, origin: Origin | None, key: str) -> Any:
    """The data of a goal or a waypoint, with x and y in place of any lat and lon."""
    if not isinstance(place, Mapping):
        return place
    degrees = {name: place[name] for name in ("lat", "lon") if place.get(name) is not None}
    if not degrees:
        return place
    if "x" in place or "y" in place:
        raise InputError(f"{key}: has both metres and degrees; allowed: x and y, or lat and lon")
    if len(degrees) == 1:
        raise InputError(f"{key} has only {', '.join(degrees)}; allowed: lat and lon together")
    given = build(Origin, degrees, key)
    if origin is None:
        raise InputError(
            f"{key} has lat and lon, so the mission needs origin: {{lat: ..., lon: ...}}"
        )
    from minimax_nav.zones.geo import to_local

    x, y = to_local(origin, given.lat, given.lon)
    return {name: value for name, value in place.items() if name not in degrees} | {"x": x, "y": y}


def usual_radius(speed: float, sample_time: float, vehicle: Vehicle) -> float:
    """A second's flight, or a sample's if that is more. Twice that if it cannot slow down."""
    return max(LEAST_RADIUS, speed * max(sample_time, 1.0) * (1 if vehicle.can_stop else 2))


def area_round(points: Sequence[Point], speed: float, vehicle: Vehicle) -> dict[str, list[int]]:
    """With a border in which to turn at the end of a line, and to go round a zone at the edge."""
    if vehicle.can_stop:
        reach = speed**2 / (2 * (vehicle.acceleration or CAUTIOUS_ACCELERATION))
    else:
        reach = speed / (math.radians(vehicle.turn_rate or 0) or CAUTIOUS_ACCELERATION / speed)
    reach += speed * (CAUTIOUS_DELAY if vehicle.delay is None else vehicle.delay)
    spans = [(min(values), max(values)) for values in zip(*points, strict=True)]
    border = max(LEAST_BORDER, 4 * reach, *((high - low) / 4 for low, high in spans))
    # Whole metres, so that every computer finds the same area.
    return {
        axis: [round(low - border), round(high + border)]
        for axis, (low, high) in zip("xy", spans, strict=True)
    }
