"""Nav2's `NavigateToPose` and `NavigateThroughPoses`, which between them have one goal at most."""

import math
from dataclasses import dataclass
from time import monotonic

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.feed import Stepped
from minimax_nav.guidance.news import News
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.recording.fields import to_seconds
from minimax_nav.ros import progress
from minimax_nav.ros.action_server import Handle, Server
from minimax_nav.ros.endings import FAULTS, Code, Ending
from minimax_nav.ros.frames import FrameError
from minimax_nav.ros.goals import Goals
from minimax_nav.ros.messages import to_pose
from minimax_nav.ros.nav2 import Messages, action_types
from minimax_nav.ros.wiring import Wiring

FEEDBACK_PERIOD = 0.2  # seconds
PERIOD_PER_POSE = 0.002  # seconds; feedback may list every pose, so a long goal's comes less often


@dataclass
class _Goal:
    server: Server
    handle: Handle
    messages: Messages
    order: object  # what `Goals.order` is while this goal stands
    began: float  # on the node's clock
    answered: bool = False  # until a pose has been, the command in force is the last goal's
    faulty_since: float = math.inf
    recoveries: int = 0
    feedback_due: float = -math.inf


class Actions:
    """It serves nothing unless `nav2_msgs` is installed, and rejects goals until `start`."""

    def __init__(self, wiring: Wiring, runtime: Runtime, goals: Goals, patience: float) -> None:
        self._wiring, self._runtime, self._goals = wiring, runtime, goals
        self._patience, self._started = patience, False
        self._goal: _Goal | None = None
        kinds = action_types()
        for name, kind in kinds.items():
            Server(
                wiring,
                kind,
                name,
                accepts=lambda: self._started,
                begin=self._begin,
                cancel=self._cancel,
            )
        if kinds:
            runtime.listeners.append(self._hear)
            wiring.log.info(f"serving {' and '.join(kinds)}")
        wiring.callback(self.stop)

    def start(self) -> None:
        self._started = True

    def stop(self) -> None:
        self._started = False
        if self._goal:
            self._give_up(self._goal, Ending(Code.DEACTIVATED, "the node has stopped steering"))

    def tend(self, now: float, command: Command) -> None:
        if (goal := self._goal) is None:
            return
        if ending := self._overruled(goal):
            self._end(goal, ending)
            return
        if goal.answered:
            done = self._runtime.navigator.progress
            goal.messages.advance(done.next, done.skipped)
        if goal.answered and command.returning:
            self._end(goal, Ending(Code.TURNED_HOME, command.returning))
        elif goal.answered and command.status is Status.ARRIVED:
            skipped = progress.skipped(self._runtime.navigator)
            cause = f"it arrived without {skipped}"
            self._end(goal, Ending(Code.WAYPOINTS_SKIPPED, cause) if skipped else Ending(Code.NONE))
        elif ending := self._lasting_fault(goal, now, command):
            self._give_up(goal, ending)
        elif goal.answered and now >= goal.feedback_due:
            period = max(FEEDBACK_PERIOD, PERIOD_PER_POSE * len(goal.messages.poses))
            goal.feedback_due = now + period
            self._send_feedback(goal, command)

    def _begin(self, server: Server, handle: Handle) -> None:
        """A rejection could give no reason, so a bad goal is accepted and then aborted."""
        self.tend(monotonic(), self._runtime.command)  # the last goal may have ended by itself
        messages = Messages(server.action_type, handle.request)
        try:
            self._goals.fly(messages.poses, messages.header)
        except InputError as error:
            code = Code.NO_TRANSFORM if isinstance(error, FrameError) else Code.GOAL_REFUSED
            server.end(handle, False, messages.result(Ending(code, str(error))))
            return
        self.tend(monotonic(), self._runtime.command)
        began = to_seconds(self._wiring.header().stamp)
        self._goal = _Goal(server, handle, messages, self._goals.order, began)

    def _cancel(self, handle: Handle) -> bool:
        goal = self._goal
        if goal is None or goal.handle != handle:
            return False
        if goal.order is not self._goals.order:
            return True  # the vehicle has another goal by now, which stands
        return not self._goals.cancel("the action was cancelled")

    def _hear(self, news: News) -> None:
        if self._goal and isinstance(news, Stepped):
            self._goal.answered = True

    def _overruled(self, goal: _Goal) -> Ending | None:
        goals = self._goals
        if goal.order is goals.order:
            return Ending(Code.NO_TRANSFORM, goals.veto) if goals.veto else None
        if goals.cancelled:
            return Ending(Code.CANCELLED, goals.cancelled)
        return Ending(Code.PREEMPTED, "another goal has replaced it")

    def _lasting_fault(self, goal: _Goal, now: float, command: Command) -> Ending | None:
        if not goal.answered:
            age = self._runtime.feed.ages(now).pose
            if not self._runtime.mission.max_pose_age < age < math.inf:
                return None
            command = command.held(Hold.STALE_POSE, f"no pose for {age:.1f} s")
        if command.hold not in FAULTS:
            goal.recoveries += math.isfinite(goal.faulty_since)
            goal.faulty_since = math.inf
            return None
        goal.faulty_since = min(goal.faulty_since, now)
        lasting = now - goal.faulty_since >= self._patience
        return Ending(FAULTS[command.hold], command.reason) if lasting else None

    def _send_feedback(self, goal: _Goal, command: Command) -> None:
        navigator, header = self._runtime.navigator, self._wiring.header()
        if navigator.position is not None:
            feedback = goal.messages.feedback(
                to_pose(header, *navigator.position, command.heading),
                to_seconds(header.stamp) - goal.began,
                command.bound,
                progress.distance_left(navigator),
                goal.recoveries,
            )
            goal.handle.publish_feedback(feedback)

    def _give_up(self, goal: _Goal, ending: Ending) -> None:
        """A client that is told of a failure must not find the vehicle flying on later."""
        if goal.order is self._goals.order:
            self._goals.cancel(f"the action ended with {ending.message}")
        self._end(goal, ending)

    def _end(self, goal: _Goal, ending: Ending) -> None:
        self._goal = None
        self._wiring.log.info(f"the action has ended: {ending.message or 'arrived'}")
        goal.server.end(goal.handle, ending.arrived, goal.messages.result(ending))
