"""Keeping a memory file up to date in flight."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command
from minimax_nav.guidance.memory_store import load_if_present, save
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission

if TYPE_CHECKING:
    from minimax_nav.guidance.navigator import Navigator

log = logging.getLogger(__name__)


class MemoryKeeper:
    """Loads a file at the start, and saves to it on a thread of its own.

    Construction raises for a file that is damaged or cannot be placed. A failed save never raises:
    it sets `problem`, tells `warn` once, and is tried again a period later.
    Call every method from the thread that owns the navigator.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        mission: Mission,
        period: float = 10.0,
        warn: Callable[[str], object] = log.warning,
    ) -> None:
        self.path = Path(path).expanduser()
        self.loaded = load_if_present(self.path, mission)
        self.problem = ""  # why the latest save failed
        self._period, self._warn = period, warn
        self._writer = ThreadPoolExecutor(1, "memory")
        self._latest: Future[str] | None = None
        self._due: float | None = None
        self._revision: tuple[int, float] | None = None
        self._arrived = False
        self._replace = False

    def tend(self, now: float, navigator: "Navigator", command: Command) -> None:
        """Call often. Starts a save on arrival, and once a period if there is anything new."""
        was_arrived, self._arrived = self._arrived, command.ended
        if self._due is None or self._due > now + self._period:
            self._due = now + self._period
        if self._arrived and not was_arrived:
            self.save(navigator)
        elif now >= self._due and (self._latest is None or self._latest.done()):
            self._due = now + self._period
            if self.problem or _state(navigator) != self._revision:
                self.save(navigator)

    def save(self, navigator: "Navigator", *, replace: bool = False) -> "Future[str]":
        """Start a save. Its result is "" or the problem. Use `replace` after `reset`."""
        self._revision = _state(navigator)
        self._latest = self._writer.submit(self._write, navigator.memory(), replace)
        return self._latest

    def close(self, navigator: "Navigator | None" = None) -> str:
        """Save once more, wait for the disk, and return "" or the problem."""
        if navigator is not None:
            self.save(navigator)
        self._writer.shutdown()
        return self.problem

    def _write(self, memory: Memory, replace: bool) -> str:
        # A reset that could not be written must not be undone by the next save's merge.
        self._replace |= replace
        try:
            save(self.path, memory, replace=self._replace)
            self._replace, self.problem = False, ""
        except InputError as error:
            known, self.problem = self.problem, str(error)
            if self.problem != known:
                self._warn(self.problem)
        return self.problem


def _state(navigator: "Navigator") -> tuple[int, float]:
    """A vehicle with no sensor learns no zones, but still gets on through its waypoints."""
    return navigator.revision, navigator.progress.left
