"""What a reader finds in a file in degrees: its zones, and all that it could not use."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import shapely

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number
from minimax_nav.zones.faults import UNKNOWN_RADIUS, Fault
from minimax_nav.zones.geo import Place
from minimax_nav.zones.scope import Scope
from minimax_nav.zones.shapes import Zone, disc, off_the_globe, polygon, projected

MAX_BYTES = 50_000_000
SAYS_ITSELF = "says by itself where to fly, so it takes no inclusion; give only its name"


@contextmanager
def named_in_errors(path: Path) -> Iterator[None]:
    """Whatever goes wrong in reading the file becomes an `InputError` that names it."""
    try:
        yield
    except InputError as cause:
        raise InputError(f"{path}: {cause}") from None
    except OSError as cause:
        raise InputError(f"{path}: cannot be read: {cause.strerror}") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply") from None


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise InputError(
            f"is larger than the limit of {MAX_BYTES:,} bytes; "
            "cut it down to the region of the flight"
        )
    return raw


def decoded(raw: bytes) -> str:
    """Unicode in any form. Other bytes can only be in names and comments, so they may be lost."""
    return raw.decode(json.detect_encoding(raw), "replace")


def labelled(name: str, *labels: Any) -> str:
    """`name`, with the first of `labels` that is text."""
    label = next((text for text in labels if isinstance(text, str) and text.strip()), None)
    return f"{name} {label.strip()[:60]!r}" if label else name


@dataclass
class Reading:
    """Positions are longitude and latitude."""

    inclusion: bool | None = None  # what the mission says of the file
    zones: list[Zone] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    mission_items: int = 0  # that a plan holds besides its fence

    def says_in_or_out(self) -> None:
        if self.inclusion is not None:
            raise InputError(SAYS_ITSELF)

    def does_not_say_in_or_out(self) -> None:
        if self.inclusion is None:
            self.notes.append(
                "the file does not say in or out, so it is taken as out; "
                "to stay in it, write {file: ..., inclusion: true}"
            )

    def add_fence(self, zones: Iterable[Zone]) -> None:
        """The zones of an autopilot's fence, which loads whole or not at all."""
        self.says_in_or_out()
        self.zones += zones

    def add_polygon(self, name: str, rings: Any, scope: Scope) -> None:
        try:
            zone = polygon(name, rings, bool(self.inclusion))._replace(scope=scope)
        except InputError as cause:
            self.add_fault(str(cause), rings)
        else:
            self.zones += self._holes_of_world(zone) if len(rings) > 1 else [zone]

    def _holes_of_world(self, zone: Zone) -> list[Zone]:
        """A zone over half the globe has no outline in metres, so its holes become a fence."""
        west, _, east, _ = zone.shape.bounds
        if zone.inclusion or east - west <= 180:
            return [zone]
        self.notes.append(f"{zone.name} spans the globe, so its holes are the ground to stay in")
        fence = zone._replace(inclusion=True, fence=zone.name)
        return [
            fence._replace(name=f"{zone.name} hole {n}", shape=shapely.Polygon(hole), group=n)
            for n, hole in enumerate(zone.shape.interiors, 1)
        ]

    def add_disc(self, name: str, centre: Any, radius: Any, scope: Scope) -> None:
        try:
            zone = disc(name, centre, radius, bool(self.inclusion))
            self.zones.append(zone._replace(scope=scope))
        except InputError as cause:
            self.add_fault(str(cause), centre, radius if as_number(radius) > 0 else UNKNOWN_RADIUS)

    def add_fault(self, message: str, coordinates: Any, radius: Any = 0.0) -> None:
        """Part of a fence to stay in limits the flight however far away it is."""
        if self.inclusion:
            raise InputError(message)
        self.faults.append(Fault.at(message, coordinates, radius))

    def in_metres(self, origin: Place | None) -> list[Zone]:
        zones = dict(enumerate(self.zones))
        for index, message in off_the_globe(self.zones, origin):
            zone = zones.pop(index)
            if zone.inclusion:
                raise InputError(message)
            self.add_fault(message, shapely.get_coordinates(zone.shape).tolist(), zone.radius)
        if not zones:
            raise InputError(self.faults[0].message)
        return projected(list(zones.values()), origin)
