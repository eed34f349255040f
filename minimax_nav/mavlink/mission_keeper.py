"""Handing each new mission of the autopilot's to the runtime."""

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Status
from minimax_nav.guidance.events import Waypoints
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.mission_download import MissionDownload
from minimax_nav.mavlink.news import News
from minimax_nav.mission.items import Item, Itinerary, itinerary
from minimax_nav.mission.mission import Origin
from minimax_nav.zones.grid import Point

RETRY = 10.0  # seconds; what refused a mission, such as a fence, may have changed


class MissionKeeper:
    def __init__(self, download: MissionDownload, runtime: Runtime, news: News) -> None:
        self.download, self._runtime, self._news = download, runtime, news
        self.refusal = ""  # why the latest mission cannot be flown
        self._items: tuple[Item, ...] | None = None
        self._itinerary: Itinerary | None = None
        self._given: tuple[Origin, Point | None] | None = None  # what placed it
        self._taken: Waypoints | None = None
        self._lacks = ""
        self._retry_at = 0.0

    @property
    def problem(self) -> str:
        """Why the vehicle must not fly yet. A failed poll leaves the last mission in force."""
        if self._items is None:
            return f"no mission yet: {self.download.problem or 'downloading it'}"
        return self.refusal or self._lacks

    def place(self, now: float, origin: Origin | None, home: Point | None) -> None:
        """Call once the fence and the vehicle are known, since they may refuse the mission."""
        if (items := self.download.items) is not None and items is not self._items:
            self._read(items)
        if not (plan := self._itinerary):
            return
        if origin is None or (plan.returns and home is None):
            self._lacks = f"the autopilot has no {'home' if origin else 'origin'}"
            return
        given = origin, home if plan.returns else None
        command, engaged = self._runtime.command, self._runtime.navigator.engaged
        is_over = engaged and (command.returning or command.status is Status.ARRIVED)
        if self._given and is_over and not self.refusal:
            return  # a home that moves must not send it off again
        if given != self._given or (self.refusal and now >= self._retry_at):
            self._given, self._lacks, self._retry_at = given, "", now + RETRY
            self._offer(now, plan, *given)

    def _read(self, items: tuple[Item, ...]) -> None:
        self._items, self._itinerary, self._given = items, None, None
        try:
            self._itinerary = itinerary(items)
        except InputError as error:
            self.refusal = f"the autopilot's mission: {error}"
            return
        self.refusal = ""
        for sentence in self._itinerary.left_out:
            self._news.announce(sentence)

    def _offer(self, now: float, plan: Itinerary, origin: Origin, home: Point | None) -> None:
        waypoints = tuple((w.x, w.y, w.radius or 0.0) for w in plan.waypoints(origin))
        x, y, radius = (*home, 0.0) if home else waypoints[-1]
        goal = x, y, radius or self._runtime.mission.goal.radius
        # Progress belongs to the waypoints, so any others begin at their first.
        event, last = Waypoints(now, waypoints, goal, resume=True), self._taken
        self.refusal = ""
        if last and last._replace(now=now) == event:
            return
        try:
            self._runtime.take(event)
        except InputError as error:
            self.refusal = f"the autopilot's mission: {error}"
            return
        self._taken = event
        if not last or last.waypoints != waypoints:
            then = ", then home" if home else ""
            self._news.announce(f"took the mission: {len(waypoints):,} waypoints{then}", False)
