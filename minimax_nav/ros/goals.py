"""New goals in flight: `goal_pose` in, and the goal in force out on `goal`."""

import math
from time import monotonic

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import NewFlight
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.recording.fields import to_seconds
from minimax_nav.ros.messages import LATCHED, RELIABLE, to_pose, to_stamp
from minimax_nav.ros.wiring import Wiring

REPEAT_WINDOW = 5.0  # seconds in which a stamped request that comes again is the same request


class Goals:
    def __init__(self, wiring: Wiring, runtime: Runtime) -> None:
        self.problem = ""  # why the latest goal was refused
        self.veto = ""  # why the goal in force must not be flown to
        self._wiring, self._runtime, self._navigator = wiring, runtime, runtime.navigator
        self._frame, self._stamp = "", 0.0  # of the goal in force
        self._taken_at = -math.inf
        self._publisher = wiring.publisher(PoseStamped, "goal", LATCHED)
        wiring.subscribe(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self._announce()

    def frame_known(self) -> None:
        """A goal that came before the first pose can only now be checked."""
        try:
            self._wiring.check_frame(self._frame)
        except InputError as error:
            self.veto = f"the goal is refused: {error}"
            self._wiring.log.error(self.veto)
        if self._wiring.frame != self._announced_in:
            self._announce()

    def _on_goal(self, message: PoseStamped) -> None:
        now, stamp, goal = monotonic(), to_seconds(message.header.stamp), self._navigator.goal
        x, y = message.pose.position.x, message.pose.position.y
        same = stamp and (stamp, x, y) == (self._stamp, goal.x, goal.y)
        if same and now - self._taken_at < REPEAT_WINDOW:
            return
        try:
            self._wiring.check_frame(message.header.frame_id)
            self._runtime.take(NewFlight(now, (x, y)))
            if (x, y) != (goal.x, goal.y):
                self._wiring.log.info(f"new goal ({x:.10g}, {y:.10g})")
        except InputError as error:
            self.problem = f"the new goal is refused: {error}"
            self._wiring.log.error(self.problem)
            return
        self._frame, self._stamp, self._taken_at = message.header.frame_id, stamp, now
        self.problem = self.veto = ""
        self._announce()

    def _announce(self) -> None:
        goal, self._announced_in = self._navigator.goal, self._wiring.header().frame_id
        header = Header(stamp=to_stamp(self._stamp), frame_id=self._announced_in)
        self._publisher.publish(to_pose(header, goal.x, goal.y))
