"""The simulator's converter round a `Runtime`."""

from minimax_nav.guidance.command import WAITING, Command
from minimax_nav.guidance.events import Engaged, NewFlight, Pose, Reading, Tick
from minimax_nav.guidance.feed import Stepped
from minimax_nav.guidance.news import News
from minimax_nav.guidance.runtime import Runtime


class RuntimePilot:
    """A `Pilot`. Its steady clock is the simulated time."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._now, self._answer = runtime, 0.0, WAITING
        self._set_off = False
        runtime.listeners.append(self._hear)
        runtime.take(Engaged(0.0, True))

    def start_flight(self) -> None:
        self._runtime.take(NewFlight(self._now))
        self._set_off = True

    def step(self, time: float, x: float, y: float, penalty: float, /) -> Command:
        take, self._now = self._runtime.take, time
        take(Reading(time, time, penalty))
        take(Pose(time, time, x, y))
        # Nothing goes stale between samples, and arrivals come faster than a disk can sync.
        if self._set_off:
            self._set_off = False
            take(Tick(time))
        return self._answer

    def _hear(self, news: News) -> None:
        if isinstance(news, Stepped):
            self._answer = news.command
