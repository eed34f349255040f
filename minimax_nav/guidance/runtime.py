"""The one wiring of the navigator, its inputs, its memory file and its peers.

It has no transport and no clock. ROS, MAVLink, the simulator and replay turn what they hear into
events, and its commands and news into what they send.
"""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from os import PathLike
from typing import Protocol

from minimax_nav.guidance import events as on
from minimax_nav.guidance.command import WAITING, Command, Hold, Status
from minimax_nav.guidance.events import Event
from minimax_nav.guidance.feed import Feed, Sensed, Stepped
from minimax_nav.guidance.live_zones import LiveZones
from minimax_nav.guidance.lookout import Lookout
from minimax_nav.guidance.memory_keeper import MemoryKeeper
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.guidance.news import Began, Broadcast, Commanded, Entry, News, ZonesChanged
from minimax_nav.guidance.sharing import Sharing
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.zones.grid import Point

log = logging.getLogger(__name__)


class Journal(Protocol):
    problem: str

    def write(self, entry: Entry) -> None: ...


class Runtime:
    """It begins not engaged. Call every method from one thread.

    `memory` is what it begins with, or a file to begin from and keep up to date. `worker` does the
    slow work on new zones and goals; with none, zones take effect at once and goals are not
    checked ahead. The `journal` is given each event that had an effect, at the moment when it had
    it, and each command.
    """

    def __init__(
        self,
        mission: Mission,
        memory: Memory | str | PathLike[str] | None = None,
        *,
        epoch: float = 0.0,
        shares: bool = False,
        worker: Executor | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.keeper: MemoryKeeper | None = None
        if not isinstance(memory, Memory | None):
            self.keeper = MemoryKeeper(memory, mission)
            memory = self.keeper.loaded
        self.mission, self.began = mission, Began(mission, memory, epoch)
        self.navigator = navigator = Navigator(mission, memory, epoch=epoch)
        navigator.engaged = False
        self.command = WAITING  # the one in force
        self.listeners: list[Callable[[News], object]] = []
        self.feed = Feed(navigator, self._on_call)
        self.zones, self.sharing = LiveZones(navigator, worker), Sharing(navigator)
        self._lookout = Lookout(navigator, worker) if worker else None
        self._shares, self._journal = shares, journal
        self._place: Point | None = None
        self._answers: list[Stepped] = []  # that the journal has yet to be given
        self._ticked = WAITING  # the journal's last answer to a tick
        if journal:
            journal.write(self.began)

    def take(self, event: Event) -> Command | None:
        """The new command in force, if the event gives one.

        Raises `InputError` for a goal or a peer's zones that it refuses, and is then unchanged.
        """
        if isinstance(event, on.Tick):
            return self._tick(event)
        if isinstance(event, on.Pose | on.Reading):
            self._note(event)  # first, so that a journal ends with whatever caused a crash
            feed = self.feed
            answer = feed.pose(*event) if isinstance(event, on.Pose) else feed.penalty(*event)
            if answer is None:
                return None
            self._note_answers(event.now)
            return self._enforce(event.now, answer)
        if self._change(event):
            self._note(event)
        return None

    @property
    def goal_problem(self) -> str:
        """Why the goal could not be reached, if the vehicle were handed over now."""
        return self._lookout.problem if self._lookout else ""

    def problems(self) -> list[str]:
        parts = (part.problem for part in (self._lookout, self.keeper, self._journal) if part)
        return [problem for problem in (*parts, *self.sharing.problems.values()) if problem]

    def save(self) -> "Future[str] | None":
        """Start a save, if there is a file. Its result is "" or the problem."""
        return self.keeper.save(self.navigator) if self.keeper else None

    def close(self) -> str:
        """Share and save once more, and wait for the disk. Gives "", or why the save failed."""
        if self._shares:
            self._tell(Broadcast(self.sharing.whole()))
        return self.keeper.close(self.navigator) if self.keeper else ""

    def _change(self, event: Event) -> bool:
        """Whether it has had an effect."""
        navigator = self.navigator
        match event:
            case on.Engaged(_, engaged):
                was, navigator.engaged = navigator.engaged, engaged
                return was != engaged
            case on.Imposed(_, hold, details):
                before, navigator.imposed = navigator.imposed, (hold, details) if hold else None
                return before != navigator.imposed
            case on.Activated():
                navigator.start_flight()
                self.feed, self.command = Feed(navigator, self._on_call), WAITING
            case on.HandOver():
                self.feed.hand_over()
            case on.NewFlight(_, goal) if goal and goal != (navigator.goal.x, navigator.goal.y):
                navigator.set_goal(*goal)
            case on.NewFlight():
                navigator.start_flight()
            case on.Waypoints(_, places, end, resume):
                waypoints = [Waypoint(x, y, radius or None) for x, y, radius in places]
                radius = end[2] or navigator.goal.radius
                navigator.set_waypoints(waypoints, Goal(*end[:2], radius), resume)
            case on.ReturnHome(_, reason):
                navigator.return_home(reason)
            case on.Home(_, x, y):
                navigator.set_home(x, y)
            case on.Battery(_, seconds):
                navigator.set_endurance(seconds)
            case on.Described(_, vehicle):
                navigator.set_vehicle(vehicle)
            case on.Mask() | on.Fence():
                self.zones.offer(event)
                self._tend_zones(event.now)
                return False
            case on.Shared():
                return self.sharing.hear(event)
            case on.Reset():
                navigator.reset()
                log.warning("reset: all that was learned is forgotten")
                if self.keeper:
                    self.keeper.save(navigator, replace=True)
        return True

    def _tick(self, tick: on.Tick) -> Command:
        now, navigator = tick.now, self.navigator
        self._tend_zones(now)
        command = self._enforce(now, self.feed.command(now))
        # Most ticks change nothing, but a circle that is flown by reckoning depends on each.
        reckons = navigator.engaged and not (command.speed or navigator.can_stop)
        if self._journal and (self._answers or reckons or command != self._ticked):
            self._note(tick)
            self._note_answers(now)
            self._note(Commanded(now, None, command))
            self._ticked = command
        if self.keeper:
            self.keeper.tend(now, navigator, command)
        if self._shares and (memory := self.sharing.due(now)):
            self._tell(Broadcast(memory))
        if self._lookout and command.status is Status.FLYING:
            self._lookout.stand_down()
        elif self._lookout and self._place and not navigator.engaged:
            self._lookout.tend(now, self._place)
        return command

    def _enforce(self, now: float, command: Command) -> Command:
        imposed = self.navigator.imposed
        if imposed and (not command.ended or imposed[0] is Hold.SHUTDOWN):
            command = self.feed.held(now, *imposed)
        self.command = command
        return command

    def _tend_zones(self, now: float) -> None:
        if zones := self.zones.tend():
            if not self.zones.refusal:
                self._note(zones._replace(now=now))
            self._tell(ZonesChanged(self.zones.refusal))

    def _on_call(self, call: Stepped | Sensed) -> None:
        if isinstance(call, Stepped):
            self._place = call.x, call.y
            if self._journal:
                self._answers.append(call)
        self._tell(call)

    def _tell(self, news: News) -> None:
        for listener in self.listeners:
            listener(news)

    def _note(self, entry: Entry) -> None:
        if self._journal:
            self._journal.write(entry)

    def _note_answers(self, now: float) -> None:
        for step in self._answers:
            self._note(Commanded(now, step.time, step.command))
        self._answers.clear()
