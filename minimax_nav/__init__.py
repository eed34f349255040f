"""Worst-case on-line learning that steers a UAV round zones it was not told about."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minimax_nav.errors import GoalError, InputError, MissionError
    from minimax_nav.guidance.command import Command, Hold, Status
    from minimax_nav.guidance.navigator import Navigator
    from minimax_nav.mapping.memory import Memory
    from minimax_nav.mission.mission import Goal, Mission
    from minimax_nav.mission.waypoints import Waypoint

__all__ = [
    "Command",
    "Goal",
    "GoalError",
    "Hold",
    "InputError",
    "Memory",
    "Mission",
    "MissionError",
    "Navigator",
    "Status",
    "Waypoint",
]

# Names load on first use, so that `minimax-nav --help` never pays for numba.
_HOMES = {
    "Command": "guidance.command",
    "Goal": "mission.mission",
    "GoalError": "errors",
    "Hold": "guidance.command",
    "InputError": "errors",
    "Memory": "mapping.memory",
    "Mission": "mission.mission",
    "MissionError": "errors",
    "Navigator": "guidance.navigator",
    "Status": "guidance.command",
    "Waypoint": "mission.waypoints",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
