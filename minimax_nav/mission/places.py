"""A mission's goal and waypoints in metres, and the settings that waypoints give defaults for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import is_not
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minimax_nav.errors import InputError
from minimax_nav.mission.vehicle import CAUTIOUS_ACCELERATION, CAUTIOUS_DELAY, Vehicle
from minimax_nav.mission.waypoints import Waypoint, check_count
from minimax_nav.settings import build, is_empty, setting
from minimax_nav.zones.grid import Point

if TYPE_CHECKING:
    from minimax_nav.zones.entries import Entry
    from minimax_nav.zones.shapes import Zone

LEAST_RADIUS = 2.0  # metres; about the error of a satellite fix
LEAST_BORDER = 50.0  # metres


@dataclass(frozen=True)
class Goal:
    x: float = setting("East position of the goal", unit="m")
    y: float = setting("North position of the goal", unit="m")
    radius: float = setting("The flight ends this near the goal", unit="m", low=1e-6)
    # Loading turns these into x and y, so they are None in every Mission.
    lat: float | None = setting(
        "With origin, the goal's latitude, in place of y", None, unit="degrees", low=-90, high=90
    )
    lon: float | None = setting(
        "With origin, the goal's longitude, in place of x", None, unit="degrees", low=-180, high=180
    )

    def __post_init__(self) -> None:
        if self.lat is not None or self.lon is not None:
            raise InputError("has both metres and degrees; allowed: x and y, or lat and lon")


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


def convert_degrees(data: dict[str, Any], origin: Origin | None) -> bool:
    """Converts the goal and the waypoints in `data`. Gives whether any was in degrees."""
    goal, given = data.get("goal"), data.get("waypoints")
    if "goal" in data:
        data["goal"] = _in_metres(goal, origin, "goal")
    in_degrees = data.get("goal") is not goal
    if isinstance(given, list | tuple):
        check_count(len(given))
        data["waypoints"] = [_in_metres(w, origin, f"waypoints[{n}]") for n, w in enumerate(given)]
        in_degrees |= any(map(is_not, given, data["waypoints"]))
    elif isinstance(given, str) and not is_empty(given):
        raise InputError(f"waypoints is {given!r}; allowed: a list, or the name of a file")
    return in_degrees


def with_defaults(
    data: dict[str, Any],
    imported: Imported | None,
    speed: float,
    sample_time: float,
    vehicle: Vehicle,
) -> dict[str, Any]:
    """A mission's data, with all that it leaves out of the goal and the area. It has waypoints."""
    radius = _usual_radius(speed, sample_time, vehicle)
    goal = {} if is_empty(data.get("goal")) else data["goal"]
    home, last = imported.home if imported else None, data["waypoints"][-1]
    if isinstance(goal, Mapping):
        usual = {"radius": radius}
        if "x" not in goal and "y" not in goal:
            if not (imported and imported.returns):
                usual = {"x": last.x, "y": last.y, "radius": last.radius or radius}
            elif home:
                usual |= {"x": home[0], "y": home[1]}
            else:
                raise InputError(
                    f"goal is missing: {imported.file.name} ends in a return to launch, and does "
                    "not say where home is"
                )
        goal = usual | dict(goal)
    goal = build(Goal, goal, "goal")
    points = [(place.x, place.y) for place in (*data["waypoints"], goal)] + ([home] if home else [])
    return {"area": _area_round(points, speed, vehicle)} | data | {"goal": goal}


def _in_metres(place: Any, origin: Origin | None, key: str) -> Any:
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


def _usual_radius(speed: float, sample_time: float, vehicle: Vehicle) -> float:
    """A second's flight, or a sample's if that is more. Twice that if it cannot slow down."""
    return max(LEAST_RADIUS, speed * max(sample_time, 1.0) * (1 if vehicle.can_stop else 2))


def _area_round(points: Sequence[Point], speed: float, vehicle: Vehicle) -> dict[str, list[int]]:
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
