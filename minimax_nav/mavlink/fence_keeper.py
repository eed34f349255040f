"""Handing a downloaded fence to the navigator, without holding up the setpoints."""

import logging
from concurrent.futures import Executor, Future
from dataclasses import replace
from functools import reduce
from operator import or_

from minimax_nav.errors import InputError
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mavlink.fence_download import Fence, FenceDownload
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Origin
from minimax_nav.zones.fence import keep_out_from_fence

log = logging.getLogger(__name__)


class FenceKeeper:
    def __init__(self, download: FenceDownload, navigator: Navigator, worker: Executor) -> None:
        self.download = download
        self._navigator, self._worker = navigator, worker
        self._given: tuple[Fence, Origin | None] | None = None
        self._drawing: Future[Limits | None] | None = None
        self._problem = "no fence yet: placing it on the grid"

    @property
    def problem(self) -> str:
        """Why the vehicle must not fly yet. A failed poll leaves the last fence in force."""
        if self.download.fence is None:
            return f"no fence yet: {self.download.problem or 'downloading it'}"
        return self._problem

    def tick(self, now: float, origin: Origin | None) -> None:
        self.download.tick(now)
        fence = self.download.fence
        if self._drawing is None and fence is not None and (fence, origin) != self._given:
            self._given = fence, origin
            self._drawing = self._worker.submit(self._draw, fence, origin)
        if self._drawing is not None and self._drawing.done():
            drawing, self._drawing = self._drawing, None
            try:
                self._navigator.set_keep_out(drawing.result())
                self._problem = ""
            except InputError as error:
                self._problem = str(error)
                log.warning("holding: %s", error)

    def _draw(self, fence: Fence, origin: Origin | None) -> Limits | None:
        if not (fence.items or fence.round_home):
            log.info("the autopilot has no fence")
            return None
        if origin is None:
            raise InputError("the fence needs an origin, from the mission or the autopilot")
        mission = self._navigator.mission
        if mission.origin is None:
            mission = replace(mission, origin=origin)
        parts = []
        if fence.items:
            parts.append(keep_out_from_fence(mission, fence.items))
            log.info("the autopilot's fence has %d items", len(fence.items))
        if fence.round_home:
            parts.append(keep_out_from_fence(mission, [fence.round_home]))
            log.info("the autopilot's fence has a circle of %g m round home", fence.round_home[1])
        return self._navigator.prepare_keep_out(reduce(or_, parts))
