"""Handing each new fence of the autopilot's to the runtime."""

import logging

from minimax_nav.guidance import events
from minimax_nav.guidance.news import News, ZonesChanged
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.fence_download import Fence, FenceDownload
from minimax_nav.mission.mission import Origin

log = logging.getLogger(__name__)


class FenceKeeper:
    def __init__(self, download: FenceDownload, runtime: Runtime) -> None:
        self.download, self._runtime = download, runtime
        self._given: tuple[Fence, Origin | None] | None = None
        self._problem = "no fence yet: placing it on the grid"
        runtime.listeners.append(self._hear)

    @property
    def problem(self) -> str:
        """Why the vehicle must not fly yet. A failed poll leaves the last fence in force."""
        if self.download.fence is None:
            return f"no fence yet: {self.download.problem or 'downloading it'}"
        return self._problem

    def place(self, now: float, origin: Origin | None) -> None:
        fence = self.download.fence
        if fence is None or (fence, origin) == self._given:
            return
        self._given, parts = (fence, origin), []
        if fence.items:
            parts.append(fence.items)
            log.info("the autopilot's fence has %d items", len(fence.items))
        if fence.round_home:
            parts.append((fence.round_home,))
            log.info("the autopilot's fence has a circle of %g m round home", fence.round_home[1])
        if not parts:
            log.info("the autopilot has no fence")
        self._runtime.take(events.Fence(now, tuple(parts), origin))

    def _hear(self, news: News) -> None:
        if isinstance(news, ZonesChanged):
            self._problem = news.refusal
            if news.refusal:
                log.warning("holding: %s", news.refusal)
