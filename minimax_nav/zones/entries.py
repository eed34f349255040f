"""The entries of a mission's `known_zones`: files, and zones written in place."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import brief, parse, plain, setting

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
    name: str | None = setting("What messages call it", None)

    def __post_init__(self) -> None:
        given = [key for key in plain(self) if key not in ("inclusion", "name")]
        if set(given) not in FORMS:
            raise InputError(
                f"has {{{', '.join(given)}}}; "
                "allowed: {x, y, radius}, {lat, lon, radius} or {polygon}"
            )


@dataclass(frozen=True)
class ZoneFile:
    file: str = setting("A file that does not say in or out: KML, KMZ, .poly or plain GeoJSON")
    inclusion: bool | None = setting("Stay inside its polygons, not outside", None)


Entry = str | ZoneFile | WrittenZone


def checked(entries: Iterable[Any], folder: Path) -> tuple[Entry, ...]:
    """Files become absolute paths, so that a saved copy of the mission loads from anywhere."""
    return tuple(_entry(entry, f"known_zones[{i}]", folder) for i, entry in enumerate(entries))


def _entry(entry: Any, key: str, folder: Path) -> Entry:
    if isinstance(entry, ZoneFile):
        entry = plain(entry)
    if isinstance(entry, Mapping) and "file" in entry:
        return parse(ZoneFile, {**entry, "file": _path(entry["file"], f"{key}.file", folder)}, key)
    if isinstance(entry, Mapping | WrittenZone):
        return parse(WrittenZone, entry, key)
    return _path(entry, key, folder)


def absolute(name: Any, folder: Path) -> Path | None:
    """The file that a mission in `folder` names, or None if that is no name of a file."""
    if isinstance(name, str | os.PathLike) and str(name) and "\0" not in str(name):
        return (folder / os.path.expanduser(name)).absolute()  # noqa: PTH111
    return None


def _path(name: Any, key: str, folder: Path) -> str:
    if path := absolute(name, folder):
        return str(path)
    raise InputError(
        f"{key} is {brief(name)}; "
        "allowed: the name of a file, {file, inclusion}, {x, y, radius} or {polygon}"
    )
