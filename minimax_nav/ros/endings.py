"""The ways in which an action's goal can end."""

from enum import IntEnum
from typing import NamedTuple

from minimax_nav.guidance.command import Hold


class Code(IntEnum):
    """A result's `error_code`. Nav2's own are all below 10000."""

    NONE = 0
    WAYPOINTS_SKIPPED = 10001
    GOAL_REFUSED = 10002
    NO_TRANSFORM = 10003
    PREEMPTED = 10004
    CANCELLED = 10005
    TURNED_HOME = 10006
    DEACTIVATED = 10007
    NO_ROUTE = 10008
    NO_PROGRESS = 10009
    NO_POSITION = 10010
    NO_READINGS = 10011


# The holds that end a goal if they last. It waits out any other.
FAULTS = {
    Hold.NO_ROUTE: Code.NO_ROUTE,
    Hold.NO_PROGRESS: Code.NO_PROGRESS,
    Hold.STALE_POSE: Code.NO_POSITION,
    Hold.BAD_POSE: Code.NO_POSITION,
    Hold.POSITION_JUMP: Code.NO_POSITION,
    Hold.STALE_PENALTY: Code.NO_READINGS,
}


class Ending(NamedTuple):
    code: Code
    cause: str = ""

    @property
    def arrived(self) -> bool:
        return self.code in (Code.NONE, Code.WAYPOINTS_SKIPPED)

    @property
    def message(self) -> str:
        return f"{self.code.name}: {self.cause}" if self.code else ""
