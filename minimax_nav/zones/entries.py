"""The entries of a mission's `known_zones`: files, and zones written in place."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import parse, plain, setting

FORMS = ({"x", "y", "radius"}, {"lat", "lon", "radius"}, {"polygon"})


@dataclass(frozen=True)
class WrittenZone:
    x: float | None = setting("East position of a disc's centre", None, unit="m")
    y: float | None = setting("North position of a disc's centre", None, unit="m")
    lat: float | None = setting(
        "With origin, its latitude, in place of y", None, unit="degrees", low=-90, high=90
    )
    lon: float | None = setting(
        "With origin, its longitude, in place of x", None, unit="degrees", low=-180, high=180
    )
    radius: float | None = setting("Radius of a disc", None, unit="m", low=1e-9)
    polygon: tuple[tuple[float, float], ...] | None = setting("Corners, as [x, y]", None, unit="m")
    inclusion: bool = setting("Stay inside it, not outside", False)

    def __post_init__(self) -> None:
        given = [key for key in plain(self) if key != "inclusion"]
        if set(given) not in FORMS:
            raise InputError(
                f"has {{{', '.join(given)}}}; "
                "allowed: {x, y, radius}, {lat, lon, radius} or {polygon}"
            )


Entry = str | WrittenZone


def checked(entries: Iterable[Any], folder: Path) -> tuple[Entry, ...]:
    """Files become absolute paths, so that a saved copy of the mission loads from anywhere."""
    found: list[Entry] = []
    for index, entry in enumerate(entries):
        if isinstance(entry, Mapping | WrittenZone):
            found.append(parse(WrittenZone, entry, f"known_zones[{index}]"))
        elif isinstance(entry, str | os.PathLike) and str(entry) and "\0" not in str(entry):
            found.append(str((folder / os.path.expanduser(entry)).absolute()))  # noqa: PTH111
        else:
            raise InputError(
                f"known_zones[{index}] is {entry!r:.60}; "
                "allowed: the name of a file, {x, y, radius} or {polygon}"
            )
    return tuple(found)
