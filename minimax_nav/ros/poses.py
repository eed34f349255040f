"""The position, from whichever of its four topics is heard first."""

import math
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Pose
from minimax_nav.mission.mission import Origin
from minimax_nav.recording.fields import POSITIONS, frame_of, to_position, to_seconds
from minimax_nav.ros.messages import SENSOR
from minimax_nav.ros.wiring import Wiring

FORGET = 10.0  # seconds after the last pose that was ignored
_KINDS = dict(
    zip(POSITIONS, (PoseStamped, Odometry, PoseWithCovarianceStamped, NavSatFix), strict=True)
)


class Poses:
    def __init__(
        self,
        wiring: Wiring,
        origin: Origin | None,
        take: Callable[[Pose], object],
        frame_known: Callable[[], object],
    ) -> None:
        self.wanted = False
        self._wiring, self._origin = wiring, origin
        self._take, self._frame_known = take, frame_known
        self._relabelled = bool(wiring.frame)
        self._source: tuple[str, str] | None = None  # the role and frame label of the first pose
        self._problem, self._ignored_at = "", -math.inf
        self.topics = {
            role: wiring.subscribe(kind, role, partial(self._on_message, role), SENSOR)
            for role, kind in _KINDS.items()
        }

    def problem(self, now: float) -> str:
        """Why some poses are being ignored."""
        return self._problem if now - self._ignored_at <= FORGET else ""

    def _on_message(self, role: str, message: Any) -> None:
        if not self.wanted:
            return
        now, source = monotonic(), (role, frame_of(role, message))
        try:
            if (position := to_position(role, message, self._origin)) is None:
                return
            if source != self._source:
                self._admit(source)
        except InputError as error:
            known = self.problem(now)
            ignored = f"ignoring poses on {self.topics[role]} in the frame '{source[1]}'"
            self._problem, self._ignored_at = f"{ignored}: {error}", now
            if not known:
                self._wiring.log.error(self._problem)
            return
        self._take(Pose(now, to_seconds(message.header.stamp), *position))

    def _admit(self, source: tuple[str, str]) -> None:
        """Two estimators seldom agree, so only the one that was heard first is followed."""
        if self._source is None:
            self._source = source
            if not self._relabelled:
                self._wiring.frame = source[1]
            self._frame_known()
        elif not (self._relabelled and source[0] == self._source[0]):
            role, frame = self._source
            raise InputError(f"the first came on {self.topics[role]} in '{frame}'")
