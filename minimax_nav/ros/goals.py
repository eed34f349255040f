"""What the vehicle is told in flight: a goal, a path, to stop, or to go home."""

import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Header

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command, Hold
from minimax_nav.guidance.events import NewFlight, ReturnHome, Waypoints
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.recording.fields import DEFAULT_FRAME, to_seconds
from minimax_nav.ros.frames import Frames
from minimax_nav.ros.messages import LATCHED, RELIABLE, to_pose, to_stamp
from minimax_nav.ros.storage import Flag
from minimax_nav.ros.wiring import Wiring
from minimax_nav.zones.grid import Point

REPEAT_WINDOW = 5.0  # seconds in which a stamped request that comes again is the same request
LAST_MARGIN = 5.0  # seconds of endurance to spare, under which a flight home is not held up
LOST_ORDER = "it was not flying the mission when it last failed, so send a goal"


class Goals:
    def __init__(
        self,
        wiring: Wiring,
        runtime: Runtime,
        wait: bool,
        changed: Callable[[], object] = lambda: None,
    ) -> None:
        """`changed` is called when `hold` may have."""
        self.problem = ""  # why the latest goal was refused
        self.veto = ""  # why the goal in force must not be flown to
        self.cancelled = ""  # why there is no goal to fly to
        self.order = object()  # a new one whenever the goal in force is replaced or cancelled
        self._wiring, self._runtime, self._navigator = wiring, runtime, runtime.navigator
        self._frames = Frames(wiring)
        self._stamp, self._taken_at = 0.0, -math.inf  # of the goal in force
        self._early: tuple[Sequence[PoseStamped], Header, list[Point]] | None = None
        self._homeward = False  # whether it had turned home when it was cancelled
        self._changed = changed
        # It stands while the mission is set aside, so that a crash is no order to fly it.
        self._diverted = Flag(wiring.node.get_fully_qualified_name(), "diverted")
        self._waits = LOST_ORDER if self._diverted.stands else "no goal has been sent" * wait
        wiring.callback(self._close)
        self._paths = wiring.publisher(Path, "waypoints", LATCHED)
        self._writer = wiring.enter_context(ThreadPoolExecutor(1, "goals"))
        self._goals = wiring.publisher(PoseStamped, "goal", LATCHED)
        wiring.subscribe(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        wiring.subscribe(Path, "goal_path", self._on_path, RELIABLE)
        wiring.trigger("~/cancel", lambda: self.cancel("it was asked to stop"), "cancelled")
        wiring.trigger("~/return_home", self._return_home, "returning home")
        self._announced: tuple[object, ...] = ()
        self._announce()

    @property
    def hold(self) -> tuple[Hold, str] | None:
        """To be imposed on the runtime."""
        if self.veto:
            return Hold.WAITING, self.veto
        if self.cancelled:
            return Hold.CANCELLED, self.cancelled
        return (Hold.WAITING, self._waits) if self._waits else None

    def fly(self, poses: Sequence[PoseStamped], header: Header, resume: bool = False) -> None:
        """From here through `poses`, of which the last is the goal. Raises `InputError`."""
        try:
            places = self._frames.places(poses, header)
            self._fly_through(places, resume)
        except InputError as error:
            self._refuse(error)
            raise
        self._accept(poses, header, places)

    def cancel(self, reason: str) -> str:
        """Hold until a new goal. Gives "", or why it cannot."""
        command = self._runtime.command
        if self._must_fly(command):
            return "it is flying home, and its endurance leaves no time to wait"
        self.cancelled, self.order, self._homeward = reason, object(), bool(command.returning)
        self._note_diverted(True)
        self._changed()
        return ""

    def tend(self, command: Command) -> None:
        """Follow what the navigator has decided, or has been told by an autopilot."""
        if self._task() != self._announced:
            self._stamp, self._early = 0.0, None
            self._replace()
        self._homeward &= bool(command.returning)
        if self._must_fly(command) or (command.returning and not self._homeward):
            self._release()  # waiting must not use up the way home

    def frame_known(self) -> None:
        """A goal that came before the first pose can only now be placed."""
        if self._early:
            (poses, header, taken), self._early = self._early, None
            try:
                if (places := self._frames.places(poses, header)) != taken:
                    self._fly_through(places, resume=False)
            except InputError as error:
                self.veto = f"the goal is refused: {error}"
                self._wiring.log.error(self.veto)
        if self._task() != self._announced:
            self._announce()

    def _must_fly(self, command: Command) -> bool:
        return bool(command.returning) and command.margin <= LAST_MARGIN

    def _on_goal(self, message: PoseStamped) -> None:
        now, goal = monotonic(), self._navigator.goal
        try:
            (place,) = self._frames.places([message], message.header)
            stamp, known = to_seconds(message.header.stamp), place == (goal.x, goal.y)
            if known and stamp and stamp == self._stamp and now - self._taken_at < REPEAT_WINDOW:
                return
            self._runtime.take(NewFlight(now, place))
        except InputError as error:
            self._refuse(error)
            return
        if not known:
            self._wiring.log.info(f"new goal {_named(place)}")
        self._accept([message], message.header, [place])

    def _on_path(self, message: Path) -> None:
        with suppress(InputError):
            self.fly(message.poses, message.header, resume=True)

    def _return_home(self) -> str:
        if self._navigator.home is None:
            return "there is no home yet: no flight has begun"
        try:
            self._runtime.take(ReturnHome(monotonic()))
        except InputError as error:
            return str(error)
        self.veto = ""
        self._note_diverted(True)
        self._release()
        return ""

    def _fly_through(self, places: Sequence[Point], resume: bool) -> None:
        if not places:
            raise InputError("it has no poses; allowed: any waypoints, and then the goal")
        *waypoints, goal = ((x, y, 0.0) for x, y in places)
        self._runtime.take(Waypoints(monotonic(), tuple(waypoints), goal, resume))
        through = f", through {len(waypoints)} waypoints" if waypoints else ""
        self._wiring.log.info(f"new goal {_named(places[-1])}{through}")

    def _refuse(self, error: InputError) -> None:
        self.problem = f"the new goal is refused: {error}"
        self._wiring.log.error(self.problem)

    def _accept(self, poses: Sequence[PoseStamped], header: Header, places: list[Point]) -> None:
        self._early = None if self._wiring.frame else (poses, header, places)
        self._stamp, self._taken_at = to_seconds(header.stamp), monotonic()
        navigator, mission = self._navigator, self._runtime.mission
        self._note_diverted(
            (navigator.goal, navigator.waypoints) != (mission.goal, mission.waypoints)
        )
        self._replace()

    def _note_diverted(self, diverted: bool) -> None:
        self._writer.submit(self._diverted.record if diverted else self._diverted.lift)

    def _close(self) -> None:
        if sys.exc_info()[0] is None:  # an exception in a callback closes the wiring too
            self._diverted.lift()

    def _replace(self) -> None:
        self.problem, self.veto, self.order = "", "", object()
        self._release()
        self._announce()

    def _release(self) -> None:
        self.cancelled, self._waits = "", ""
        self._changed()

    def _task(self) -> tuple[object, ...]:
        navigator = self._navigator
        return navigator.goal, navigator.waypoints, self._wiring.frame or DEFAULT_FRAME

    def _announce(self) -> None:
        goal, self._announced = self._navigator.goal, self._task()
        header = Header(stamp=to_stamp(self._stamp), frame_id=self._wiring.header().frame_id)
        self._goals.publish(to_pose(header, goal.x, goal.y))
        self._writer.submit(self._publish_path, header, self._navigator.waypoints)

    def _publish_path(self, header: Header, waypoints: Sequence[Waypoint]) -> None:
        """On a thread of its own, since a long one would hold up a setpoint."""
        poses = [to_pose(header, point.x, point.y) for point in waypoints]
        self._paths.publish(Path(header=header, poses=poses))


def _named(place: Point) -> str:
    return "({:.10g}, {:.10g})".format(*place)
