"""The files that commands write. A wrong name is refused before the work, not after it."""

import os
from importlib import import_module
from pathlib import Path

from minimax_nav.errors import InputError

SUFFIXES = {
    "record": (".mcap",),
    "picture": (".png", ".svg", ".pdf"),
    "report": (".html", ".htm"),
    "geojson": (".geojson", ".json"),
    "qgc": (".plan",),
}


def check_output(option: str, path: Path) -> None:
    """Refuses a file that could not be written, or that would replace one of another kind."""
    if path.suffix.lower() not in SUFFIXES[option]:
        raise InputError(
            f"--{option} is {path}; allowed: a name ending in {', '.join(SUFFIXES[option])}"
        )
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(
            f"--{option} is {path}; allowed: a file in a folder that exists and can be written"
        )
    if option == "picture":
        import_module("matplotlib")  # so that a missing extra is named now
