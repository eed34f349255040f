"""Finds the files that ship with the package, in a checkout, a pip install or a colcon install."""

from pathlib import Path

from minimax_nav.errors import InputError


def folder(name: str) -> Path:
    """The shipped folder `config` or `launch`."""
    package = Path(__file__).resolve().parent
    if (package.parent / "package.xml").is_file() or (package.parent / "setup.py").is_file():
        return package.parent / name
    # pip and colcon both put data under PREFIX/share, and the code somewhere below PREFIX.
    for prefix in package.parents:
        if (found := prefix / "share" / package.name / name).is_dir():
            return found
    raise InputError(f"share/{package.name}/{name} is not installed in any folder above {package}")
