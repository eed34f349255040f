"""The files that commands write. One that would lose data is refused before the work begins."""

import argparse
import os
import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from minimax_nav.errors import InputError
from minimax_nav.recording.formats import is_journal

if TYPE_CHECKING:
    pass

SUFFIXES = {
    "record": (".mcap",),
    "picture": (".png", ".svg", ".pdf"),
    "report": (".html", ".htm"),
    "geojson": (".geojson", ".json"),
    "kml": (".kml",),
    "qgc": (".plan",),
}
# Files of these kinds may hold somebody's fences, so only an earlier export is replaced.
_EXPORTS = ("geojson", "kml", "qgc")
_OURS = re.compile(
    rb'"(groundStation|generator)": "minimax_nav"|"name": "route",\s+"length"|<!--minimax_nav-->'
)
_READ = 4_000_000  # bytes in which that is looked for

Input = str | os.PathLike[str] | None


def check_outputs(args: argparse.Namespace, inputs: Iterable[Input] = ()) -> None:
    """Of every option in `SUFFIXES` that is given. `inputs` are all that the command reads."""
    read = [Path(os.path.expanduser(path)) for path in inputs if path]  # noqa: PTH111
    for option in SUFFIXES:
        if path := getattr(args, option, None):
            if any(_is_same(path, other) for other in read):
                raise InputError(f"{path}: is an input; choose another name for --{option}")
            _check_name(option, path)
            _check_replaceable(option, path)


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # such as a memory file that has yet to be made
        return os.path.realpath(first) == os.path.realpath(second)


def _check_name(option: str, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES[option]:
        raise InputError(
            f"--{option} is {path}; allowed: a name ending in {', '.join(SUFFIXES[option])}"
        )
    file = Path(os.path.realpath(path))
    writable = not file.exists() or (file.is_file() and os.access(file, os.W_OK))
    if not (writable and file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise InputError(
            f"--{option} is {path}; allowed: a file in a folder that exists and can be written"
        )
    if option == "picture":
        import_module("matplotlib")  # so that a missing extra is named now


def _check_replaceable(option: str, path: Path) -> None:
    if option == "record" and is_journal(path):
        raise InputError(f"{path}: is the recording of a flight; choose another name for --record")
    if option in _EXPORTS and path.exists():
        with path.open("rb") as file:
            start = file.read(_READ)
        if start and not _OURS.search(start):
            raise InputError(
                f"{path}: is not an earlier export, and what it holds would be lost; choose "
                f"another name for --{option}. To carry a plan's fences and rally points into the "
                "export, add it to the mission's known_zones"
            )
