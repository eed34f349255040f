"""The places that a flight passes through before its goal."""

from dataclasses import dataclass

from minimax_nav.settings import setting


@dataclass(frozen=True)
class Waypoint:
    x: float = setting("East position", unit="m")
    y: float = setting("North position", unit="m")
    radius: float | None = setting(
        "How near it must be passed; by default the goal's radius", None, unit="m", low=1e-6
    )
