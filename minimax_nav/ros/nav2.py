"""The messages of Nav2's two actions, whose fields differ between distributions.

Humble's result is empty, and Jazzy's has an error. Kilted wraps the list of poses in a
`nav_msgs/Goals`, and gives each of them a status.
"""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from minimax_nav.ros.endings import Code, Ending
from minimax_nav.ros.messages import to_stamp

MOST = 2**15 - 1  # that the counts can hold
SKIPPED = Ending(Code.WAYPOINTS_SKIPPED, "it is in a zone, or cannot be reached")


def action_types() -> dict[str, Any]:
    """By the name under which each is served. Empty if `nav2_msgs` is not installed."""
    try:
        from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
    except ImportError:
        return {}
    return {"navigate_to_pose": NavigateToPose, "navigate_through_poses": NavigateThroughPoses}


class Messages:
    """Those of one goal."""

    def __init__(self, kind: Any, request: Any) -> None:
        self._kind = kind
        given = request.poses if hasattr(request, "poses") else [request.pose]
        self.poses: list[PoseStamped] = getattr(given, "goals", given)
        self.header: Header = getattr(given, "header", Header())
        self._done = 0

    @cached_property
    def _statuses(self) -> list[Any]:
        if not hasattr(self._kind.Result, "waypoint_statuses"):
            return []
        from nav2_msgs.msg import WaypointStatus

        poses = enumerate(self.poses)
        return [WaypointStatus(waypoint_index=index, waypoint_pose=pose) for index, pose in poses]

    def advance(self, done: int, skipped: Collection[int]) -> None:
        """The first `done` poses have been passed or skipped."""
        for status in self._statuses[self._done : done]:
            if status.waypoint_index in skipped:
                _mark(status, status.SKIPPED, SKIPPED)
            else:
                status.waypoint_status = status.COMPLETED
        self._done = done

    def feedback(
        self, pose: PoseStamped, elapsed: float, bound: float, distance: float, recoveries: int
    ) -> Any:
        return _filled(
            self._kind.Feedback,
            current_pose=pose,
            navigation_time=_to_duration(elapsed),
            estimated_time_remaining=_to_duration(bound),
            distance_remaining=distance,
            number_of_recoveries=min(recoveries, MOST),
            number_of_poses_remaining=min(len(self.poses) - self._done, MOST),
            waypoint_statuses=self._statuses,
        )

    def result(self, ending: Ending) -> Any:
        """The pose that it was flying to has the goal's own fate."""
        for status in self._statuses[self._done : self._done + 1]:
            if ending.arrived:
                status.waypoint_status = status.COMPLETED
            else:
                _mark(status, status.FAILED, ending)
        return _filled(
            self._kind.Result,
            error_code=int(ending.code),
            error_msg=ending.message,
            waypoint_statuses=self._statuses,
        )


def _mark(status: Any, state: int, ending: Ending) -> None:
    status.waypoint_status = state
    status.error_code, status.error_msg = int(ending.code), ending.message


def _filled(kind: Any, **fields: Any) -> Any:
    known = kind.get_fields_and_field_types()
    return kind(**{name: value for name, value in fields.items() if name in known})


def _to_duration(seconds: float) -> Duration:
    """Zero stands for unknown."""
    stamp = to_stamp(min(max(seconds, 0.0), 2e9) if math.isfinite(seconds) else 0.0)
    return Duration(sec=stamp.sec, nanosec=stamp.nanosec)
