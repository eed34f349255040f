"""The mission: all that the vehicle is told. Metres, seconds, ENU."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import is_not
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minimax_nav.errors import GoalError, InputError, MissionError
from minimax_nav.mission.places import Imported, area_round, in_metres, usual_radius
from minimax_nav.mission.places import Origin as Origin
from minimax_nav.mission.sensor import Sensor
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.mission.waypoints import Waypoint, check_count
from minimax_nav.settings import build, is_empty, overridden, parse_some, plain, read_yaml, setting
from minimax_nav.zones.entries import absolute, checked
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.scope import FLIGHT_HOURS, Flight

if TYPE_CHECKING:
    from minimax_nav.zones.known import KnownZones

MAX_CELLS_A_SIDE = 2000
PAPER_GRID = 20
MOST_CHOSEN_CELLS = 140_000  # the critic settles this many in one step
SMALLEST_ZONE = 1 / 100  # of the area's longer side; it bounds the size of the memory
_OF_ZONES = (
    "known_zones",
    "origin",
    "fences",
    "altitude",
    "flight_time",
)  # reading depends on these


@dataclass(frozen=True)
class Area:
    x: tuple[float, float] = setting("West and east edges of the area", unit="m")
    y: tuple[float, float] = setting("South and north edges of the area", unit="m")

    def __post_init__(self) -> None:
        for name, (low, high) in (("x", self.x), ("y", self.y)):
            if high - low < 1e-3:
                raise InputError(
                    f"{name} is [{low:g}, {high:g}]; allowed: [low, high], 1 mm or more apart"
                )

    def __str__(self) -> str:
        return "x [{:.10g}, {:.10g}], y [{:.10g}, {:.10g}]".format(*self.x, *self.y)

    @property
    def size(self) -> tuple[float, float]:
        return self.x[1] - self.x[0], self.y[1] - self.y[0]

    def grid(self, nx: int, ny: int) -> Grid:
        return Grid(self.x[0], self.y[0], self.x[1], self.y[1], nx, ny)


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
class Mission:
    area: Area = setting(
        "The rectangle to stay in, as {x: [west, east], y: [south, north]}, "
        "unless an inclusion fence or waypoints give it"
    )
    goal: Goal = setting("Where to fly, as {x, y, radius}, unless waypoints give it")
    speed: float = setting("The speed to command", unit="m/s", low=1e-6, high=1e4)
    grid: tuple[int, int] | None = setting(
        "Exemplars along x and along y; by default chosen to suit the zones and the speed",
        None,
        low=2,
        high=MAX_CELLS_A_SIDE,
    )
    sample_time: float = setting(
        "The longest usual time between two poses", 1.0, unit="s", low=1e-3, high=3600
    )
    learner: str = setting("Which learner flies", "flight", choices=("flight", "paper"))
    known_zones: tuple[Any, ...] = setting("Zone files, discs and polygons never to enter", ())
    origin: Origin | None = setting("Where x = y = 0 on the earth", None)
    margin: float = setting("Distance kept from known zones", 0.0, unit="m", low=0)
    fences: str = setting(
        "Stay inside all the inclusion fences of known_zones, or inside any one",
        "intersection",
        choices=("intersection", "union"),
    )
    altitude: float | None = setting(
        "Height of the flight above ground; known zones wholly above or below it are left out",
        None,
        unit="m",
        low=1e-3,
        high=1e5,
    )
    flight_time: str | None = setting(
        "When the flight begins, as 2027-03-01T10:00:00Z; known zones not in force then, nor in "
        f"the next {FLIGHT_HOURS} hours, are left out",
        None,
    )
    zone_size: float | None = setting(
        "Rough radius of an unknown zone; by default a tenth of the area's side",
        None,
        unit="m",
        low=1e-6,
    )
    sensor: Sensor = setting("What a reading means, as {threshold, danger, delay}", Sensor())
    exposure_weight: float = setting(
        "Seconds of detour that one second inside a zone is worth", 25.0, low=0, high=1000
    )
    vehicle: Vehicle | None = setting(
        "What the vehicle can do, as {stops, acceleration, turn_rate, delay}; by default it is "
        "taken for a sluggish multirotor until its flying shows otherwise",
        None,
    )
    forget_after: float | None = setting(
        "Forget a detection after this long; by default never", None, unit="s", low=1e-3
    )
    pose_timeout: float | None = setting(
        "Hold after this long with no pose; by default 2 sample times, and at least 0.5 s",
        None,
        unit="s",
        low=1e-3,
    )
    penalty_timeout: float | None = setting(
        "Hold after this long with no penalty reading; by default 3 sample times, and at least "
        "2 s. 0 means that the vehicle has no sensor",
        None,
        unit="s",
        low=0,
    )
    use_covariance: bool = setting(
        "Keep further from hard limits as a pose's covariance grows, and hold if it is too large",
        True,
    )
    waypoints: tuple[Waypoint, ...] = setting(
        "Flown in order before the goal, along the lines between them", (), or_file=True
    )
    endurance: float | None = setting(
        "Seconds of flight, after the reserve; it turns home while the way there still fits",
        None,
        unit="s",
        low=1e-3,
    )
    # A copy made by `to_dict` has the waypoints themselves, and nothing of their file.
    imported: Imported | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_count(len(self.waypoints))
        for place in self._places():
            self._check_on_map(*place)
        if self.learner == "paper" and (self.waypoints or self.endurance):
            raise InputError(
                f"has {'waypoints' if self.waypoints else 'an endurance'}, and the paper's "
                "learner only flies to one goal; allowed with them: learner flight"
            )
        Flight.of(self.altitude, self.flight_time)
        least = SMALLEST_ZONE * max(self.area.size)
        if self.zone_size is not None and self.zone_size < least:
            raise InputError(
                f"zone_size is {self.zone_size:g}; allowed in this area: {least:g} m or more"
            )

    @classmethod
    def load(
        cls, path: str | PathLike[str], overrides: Mapping[str, Any] | None = None
    ) -> "Mission":
        """Read a mission file. `overrides` replaces single values by dotted name, as `goal.x`."""
        data = read_yaml(path, MissionError)
        if overrides and isinstance(data, Mapping):
            data = overridden(_without_other_goal(data, overrides), overrides)
        return cls.from_dict(data, path)

    @classmethod
    def from_dict(
        cls, data: Mapping[str, Any], source: str | PathLike[str] = "mission"
    ) -> "Mission":
        """Check plain data. Errors name `source`, and files are found relative to it."""
        try:
            return cls._resolved(data, Path(source).parent)
        except InputError as cause:
            kind = type(cause) if isinstance(cause, MissionError) else MissionError
            raise kind(f"{source}: {cause}") from None
        except ModuleNotFoundError as cause:
            raise MissionError(
                f"{source}: zones, plans and latitudes need {cause.name}: "
                "from the checkout, pip install '.[zones]'"
            ) from None

    @classmethod
    def _resolved(cls, data: Mapping[str, Any], folder: Path) -> "Mission":
        place, data = parse_some(cls, data, _OF_ZONES), dict(data)
        entries, imported = checked(place.get("known_zones", ()), folder), None
        given = data.get("waypoints")
        if not is_empty(given) and (file := absolute(given, folder)):
            imported = Imported.read(file, place.get("origin"))
            data["origin"] = place["origin"] = imported.origin
            data["waypoints"] = imported.waypoints
            if not any(isinstance(entry, str) and _is_same(entry, file) for entry in entries):
                entries += imported.fence
        data["known_zones"] = place["known_zones"] = entries
        zones, hint = _read_zones(place) if entries else None, ""
        in_degrees = _place_in_metres(data, place.get("origin"))
        if imported is None and in_degrees:
            hint = ". Are lat and lon swapped, there or in origin?"
        fenced = zones and (zones.shapes.allowed is not None or not data["waypoints"])
        if zones and fenced and "area" not in data:
            data["area"], hint = zones.fenced_area(), hint + zones.shapes.union_hint
        if data["waypoints"]:
            data = _with_defaults(data, imported)
        try:
            mission = build(cls, data)
        except GoalError as cause:
            raise GoalError(f"{cause}{hint}") from None
        vars(mission)["imported"] = imported
        if zones:
            vars(mission)["zones"] = zones
            zones.check_near(mission.exemplars, mission.margin)
            for each in mission._places():
                mission.check_goal(*each)
            vars(mission)["keep_out"] = zones.keep_out(mission.exemplars, mission.margin)
        return mission

    def _places(self) -> Iterator[tuple[float, float, str]]:
        for number, waypoint in enumerate(self.waypoints, 1):
            yield waypoint.x, waypoint.y, f"waypoint {number}"
        yield self.goal.x, self.goal.y, "goal"

    def check_goal(self, x: float, y: float, name: str = "goal") -> None:
        """Raise `GoalError` for a place that is off the map or in a known zone."""
        self._check_on_map(x, y, name)
        if self.zones and (where := self.zones.describe_at(x, y, self.margin)):
            raise GoalError(f"{name} ({x:.10g}, {y:.10g}) is {where}")

    def _check_on_map(self, x: float, y: float, name: str = "goal") -> None:
        if not self.exemplars.contains(x, y):
            raise GoalError(
                f"{name} ({x:.10g}, {y:.10g}) is off the map; allowed: inside the area {self.area}"
            )

    def changed(self, **changes: Any) -> "Mission":
        """`dataclasses.replace`, but it does not read unchanged zone files again."""
        imported = None if "waypoints" in changes else self.imported
        mission = replace(self, imported=imported, **changes)
        if not changes.keys() & set(_OF_ZONES):
            vars(mission)["zones"] = self.zones
        return mission

    @property
    def left_out(self) -> tuple[str, ...]:
        """What its plans ask for and the vehicle will not do, in sentences for the pilot."""
        sentences: list[str] = []
        if imported := self.imported:
            sentences += imported.left_out
            if imported.returns and imported.home != (self.goal.x, self.goal.y):
                sentences.append(
                    f"{imported.file.name}: left out: the return to launch; the flight ends at "
                    "the mission's goal"
                )
        for source in self.zones.sources if self.zones else ():
            if source.mission_items and not (imported and _is_same(source.name, imported.file)):
                cure = "the mission has its own" if self.waypoints else "to fly them, name it as"
                sentences.append(
                    f"{source.files[0].name}: only the fence is read, and not its waypoints and "
                    f"other items ({source.mission_items:,}); {cure} `waypoints`"
                )
        return tuple(sentences)

    @property
    def files(self) -> list[Path]:
        """All that it names, and all that they name. No output may replace one."""
        named = [self.imported.file] if self.imported else []
        return named + [
            f for source in (self.zones.sources if self.zones else ()) for f in source.files
        ]

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    @cached_property
    def exemplars(self) -> Grid:
        return self.area.grid(*self.grid or self._chosen_grid())

    def _chosen_grid(self) -> tuple[int, int]:
        """Square cells, fine enough for the shapes of unknown zones.

        Among known zones they shrink to the distance that a gust throws the vehicle before it is
        answered, which is taken as half of a second's flight, since no narrower gap can be flown.
        """
        if self.learner == "paper":
            return PAPER_GRID, PAPER_GRID
        (width, height), cell = self.area.size, self.zone_radius / 4
        if self.known_zones:
            cell = min(cell / 4, self.speed * max(self.sample_time, 1.0) / 2)
        cell = max(cell, math.sqrt(width * height / MOST_CHOSEN_CELLS))
        nx, ny = (
            min(max(round(side / cell), PAPER_GRID), MAX_CELLS_A_SIDE) for side in (width, height)
        )
        return nx, ny

    @cached_property
    def zones(self) -> "KnownZones | None":
        """The known zones as they were read, or None if there are none."""
        return _read_zones(vars(self)) if self.known_zones else None

    @cached_property
    def keep_out(self) -> KeepOut:
        """The known zones, with `margin`, on the exemplar grid."""
        grid = self.exemplars
        return self.zones.keep_out(grid, self.margin) if self.zones else KeepOut.empty(grid)

    @cached_property
    def zone_radius(self) -> float:
        width, height = self.area.size
        usual = max(math.sqrt(width * height) / 10, SMALLEST_ZONE * max(width, height))
        return self.zone_size or usual

    @property
    def max_pose_age(self) -> float:
        return self.pose_timeout or max(2 * self.sample_time, 0.5)

    @property
    def max_penalty_age(self) -> float:
        if self.penalty_timeout is None:
            return max(3 * self.sample_time, 2.0)
        return self.penalty_timeout or math.inf


def _read_zones(settings: Mapping[str, Any]) -> "KnownZones":
    from minimax_nav.zones.known import KnownZones

    entries, origin, fences, altitude, flight_time = map(settings.get, _OF_ZONES)
    flight = Flight.of(altitude, flight_time)
    return KnownZones.read(checked(entries or (), Path()), origin, flight, fences == "union")


def _is_same(name: str, file: Path) -> bool:
    return os.path.realpath(name) == os.path.realpath(file)


def _place_in_metres(data: dict[str, Any], origin: Origin | None) -> bool:
    """Converts the goal and the waypoints in `data`. Gives whether any was in degrees."""
    goal, given = data.get("goal"), data.get("waypoints")
    if "goal" in data:
        data["goal"] = in_metres(goal, origin, "goal")
    in_degrees = data.get("goal") is not goal
    if isinstance(given, list | tuple):
        check_count(len(given))
        data["waypoints"] = [in_metres(w, origin, f"waypoints[{n}]") for n, w in enumerate(given)]
        in_degrees |= any(map(is_not, given, data["waypoints"]))
    elif isinstance(given, str) and not is_empty(given):
        raise InputError(f"waypoints is {given!r}; allowed: a list, or the name of a file")
    data["waypoints"] = parse_some(Mission, data, ["waypoints"]).get("waypoints", ())
    return in_degrees


def _with_defaults(data: dict[str, Any], imported: Imported | None) -> dict[str, Any]:
    """With all that it leaves out of the goal and the area, given that it has waypoints."""
    told = parse_some(Mission, data, ("speed", "sample_time", "vehicle"))
    speed, vehicle = told["speed"], told.get("vehicle", Vehicle())
    radius = usual_radius(speed, told.get("sample_time", Mission.sample_time), vehicle)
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
    return {"area": area_round(points, speed, vehicle)} | data | {"goal": goal}


def _without_other_goal(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> Mapping[str, Any]:
    """A goal that is overridden in metres loses the file's degrees, and the other way round."""
    goal = data.get("goal")
    for given, other in ((("x", "y"), ("lat", "lon")), (("lat", "lon"), ("x", "y"))):
        if isinstance(goal, Mapping) and any(f"goal.{key}" in overrides for key in given):
            return {**data, "goal": {key: goal[key] for key in goal if key not in other}}
    return data
