"""The published experiments. Each module has `run(seed) -> Result`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

Table = list[tuple[str, ...]]


class Result(NamedTuple):
    title: str
    table: Table  # a header, then the published figures beside ours
    notes: list[str]  # the choices that the paper leaves open
    figures: dict[str, Any]  # for --json
    draw: Callable[[Path], None]


def picture(name: str, *data: Any) -> Callable[[Path], None]:
    """The function `name` of `pictures`, which is imported only if it is wanted."""
    return lambda path: getattr(import_module(f"{__name__}.pictures"), name)(path, *data)
