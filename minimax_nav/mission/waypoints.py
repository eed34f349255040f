"""The places that a flight passes through before its goal."""

from collections.abc import Sequence
from dataclasses import dataclass

from minimax_nav.errors import InputError
from minimax_nav.settings import setting

MAX_WAYPOINTS = 10_000
_MOST_NUMBERED = 3


@dataclass(frozen=True)
class Waypoint:
    x: float = setting("East position", unit="m")
    y: float = setting("North position", unit="m")
    radius: float | None = setting(
        "How near it must be passed; by default a second's flight, or a sample's if that is more",
        None,
        unit="m",
        low=1e-6,
    )


def check_count(count: int) -> None:
    if count > MAX_WAYPOINTS:
        raise InputError(
            f"has {count:,} waypoints; allowed: up to {MAX_WAYPOINTS:,}. Fly it in parts"
        )


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """As "item 4", or "items 4, 6, 9 and 12 more"."""
    more = len(numbers) - _MOST_NUMBERED
    shown = ", ".join(map(str, numbers[:_MOST_NUMBERED]))
    return f"{noun}{'s' * (len(numbers) > 1)} {shown}" + (f" and {more:,} more" if more > 0 else "")
