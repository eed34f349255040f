"""Masks and fences that come in flight, made ready on a worker so that no command waits."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import replace
from functools import reduce
from operator import or_

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Fence, Mask, Zones
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Mission
from minimax_nav.zones.grid_mask import keep_out_from_occupancy
from minimax_nav.zones.keepout import KeepOut


class LiveZones:
    """Each replaces the last. Of those that come while one is being prepared, the newest counts."""

    def __init__(self, navigator: Navigator, worker: Executor | None) -> None:
        self.applied = 0
        self.refusal = ""  # of the latest that was prepared
        self._navigator, self._worker = navigator, worker
        self._next: Zones | None = None
        self._job: tuple[Zones, Future[Limits | None]] | None = None

    def offer(self, zones: Zones) -> None:
        self._next = zones

    def tend(self) -> Zones | None:
        """Gives the zones that have just been put in force, or refused."""
        if self._job is None and self._next is not None:
            zones, self._next = self._next, None
            if self._worker is None:
                self._apply(lambda: self._prepare(zones))
                return zones
            self._job = zones, self._worker.submit(self._prepare, zones)
        if self._job is None or not self._job[1].done():
            return None
        (zones, future), self._job = self._job, None
        self._apply(future.result)
        return zones

    def _apply(self, result: Callable[[], Limits | None]) -> None:
        try:
            self._navigator.set_keep_out(result())
            self.applied, self.refusal = self.applied + 1, ""
        except InputError as error:
            self.refusal = str(error)

    def _prepare(self, zones: Zones) -> Limits | None:
        mission = self._navigator.mission
        parts = [_masked(mission, zones)] if isinstance(zones, Mask) else _fenced(mission, zones)
        return self._navigator.prepare_keep_out(reduce(or_, parts)) if parts else None


def _masked(mission: Mission, mask: Mask) -> KeepOut:
    try:
        return keep_out_from_occupancy(mission.exemplars, *mask[1:], mission.margin)
    except ModuleNotFoundError:
        raise InputError("its origin is turned, which needs the extra `zones`") from None


def _fenced(mission: Mission, fence: Fence) -> list[KeepOut]:
    from minimax_nav.zones.fence import keep_out_from_fence

    if fence.parts and mission.origin is None:
        if fence.origin is None:
            raise InputError("the fence needs an origin, from the mission or the autopilot")
        mission = replace(mission, origin=fence.origin)
    return [keep_out_from_fence(mission, items) for items in fence.parts]
