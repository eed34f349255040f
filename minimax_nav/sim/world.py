"""The world: all that is true and that the vehicle is not told."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import MAX_SEED, parse, plain, read_yaml, setting
from minimax_nav.sim.emitters import Emitter, Shadowing
from minimax_nav.sim.field import Field
from minimax_nav.sim.radar import Radar
from minimax_nav.sim.sensor import TrueSensor
from minimax_nav.sim.vehicle import Vehicle
from minimax_nav.zones.grid import Point

MAX_RADARS = 1000
MAX_EMITTERS = 100
MAX_SAMPLES = 10_000_000  # in one flight
PATIENCE = 8  # crossings of the area's diagonal


class WorldError(InputError):
    """The world file is wrong."""


@dataclass(frozen=True)
class World:
    start: tuple[float, float] | None = setting(
        "Where each flight begins; by default a plan's home, or the corner far from the goal",
        None,
        unit="m",
    )
    heading: float | None = setting(
        "The heading at the start, counter-clockwise from east; by default at the goal",
        None,
        unit="degrees",
        low=-360,
        high=360,
    )
    radars: tuple[Radar, ...] = setting("The zones that the vehicle is not told of", ())
    wind: tuple[float, float] = setting(
        "Steady motion of the air, towards east and north",
        (0.0, 0.0),
        unit="m/s",
        low=-1e4,
        high=1e4,
    )
    gust: float = setting("Largest gust along each axis", 0.0, unit="m/s", low=0, high=1e4)
    gust_time: float = setting("How long a gust lasts; one sample at least", 1.0, unit="s", low=0)
    position_noise: float = setting("Standard deviation along each axis", 0.0, unit="m", low=0)
    vehicle: Vehicle = setting("How the vehicle answers commands", Vehicle())
    time_limit: float | None = setting(
        f"A flight is given up after this; by default, the time for {PATIENCE} diagonals",
        None,
        unit="s",
        low=1e-3,
    )
    seed: int = setting("Seeds gusts, noise and flicker", 0, low=0, high=MAX_SEED)
    sensor: TrueSensor = setting("How readings differ from the truth", TrueSensor())
    emitters: tuple[Emitter, ...] = setting("Sources of a power that is read in dBm", ())
    noise_floor: float = setting(
        "The power received far from every emitter", -100.0, unit="dBm", low=-300, high=300
    )
    shadowing: Shadowing | None = setting("How the ground varies the emitters' power", None)
    field: Field | None = setting("A measured raster of what the sensor reads", None)

    def __post_init__(self) -> None:
        for name, most in (("radars", MAX_RADARS), ("emitters", MAX_EMITTERS)):
            if (count := len(getattr(self, name))) > most:
                raise InputError(f"{name} has {count} entries; allowed: up to {most}")
        given = [name for name in ("radars", "emitters", "field") if getattr(self, name)]
        if len(given) > 1:
            raise InputError(
                f"has {' and '.join(given)}; allowed: one of them, since there is one sensor"
            )
        if self.shadowing and not self.emitters:
            raise InputError("has shadowing with no emitters; allowed: together with emitters")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "World":
        return cls.from_dict(read_yaml(path, WorldError), path)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], source: str | PathLike[str] = "world") -> "World":
        """Check plain data. Errors name `source`, and a field's file is found relative to it."""
        world = parse(cls, data, source, WorldError)
        try:
            return replace(world, field=world.field and world.field.read_from(Path(source).parent))
        except InputError as cause:
            raise WorldError(f"{source}: field: {cause}") from None

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def emptied(self) -> "World":
        """The same weather, vehicle and sensor, with no zones."""
        return replace(self, radars=(), emitters=(), shadowing=None, field=None)

    def start_in(self, mission: Mission) -> Point:
        if self.start is not None:
            return self.start
        if mission.imported and mission.imported.home:
            return mission.imported.home
        return _far_end(mission.area.x, mission.goal.x), _far_end(mission.area.y, mission.goal.y)

    def time_limit_in(self, mission: Mission) -> float:
        limit = self.time_limit or usual_time_limit(mission)
        if limit > MAX_SAMPLES * mission.sample_time:
            raise WorldError(
                f"a flight may last {limit:.3g} s, at a sample_time of {mission.sample_time:g} s; "
                f"allowed: up to {MAX_SAMPLES:,} samples. Check the speed, or set a time_limit"
            )
        return limit


def usual_time_limit(mission: Mission) -> float:
    places = [(waypoint.x, waypoint.y) for waypoint in mission.waypoints]
    lines = sum(map(math.dist, places, places[1:]))
    metres = PATIENCE * (mission.exemplars.diagonal + lines / 2)
    return max(metres / mission.speed, 20 * mission.sample_time) + 60 * len(places)


def _far_end(edges: tuple[float, float], goal: float) -> float:
    low, high = edges
    return low + (high - low) * (0.1 if goal - low >= high - goal else 0.9)
