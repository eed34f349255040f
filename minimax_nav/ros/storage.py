"""The node's memory file, and the `save` and `reset` services."""

import hashlib
import os
from concurrent.futures import Future
from pathlib import Path

from minimax_nav.guidance.command import Command
from minimax_nav.guidance.memory_file import MemoryKeeper
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.process import ros_home
from minimax_nav.ros.settings import NO_MEMORY
from minimax_nav.ros.wiring import Wiring


def memory_path(memory: str, node_name: str, mission: Mission) -> Path | None:
    """The file that the parameter `memory` stands for. In a folder, each node and area has one."""
    if memory == NO_MEMORY:
        return None
    path = Path(os.path.expanduser(memory)) if memory else ros_home() / "minimax_nav"  # noqa: PTH111
    if memory and not memory.endswith("/") and not os.path.isdir(path):  # noqa: PTH112
        return path
    origin = mission.origin and (mission.origin.lat, mission.origin.lon)
    place = hashlib.sha256(f"{mission.area} {origin}".encode()).hexdigest()[:8]
    # A home that could not be found must not become a folder named "~".
    folder = Path("/", path) if path.parts[:1] == ("~",) else path
    return folder / f"{node_name.strip('/').replace('/', '.')}-{place}.mem"


class Storage:
    def __init__(self, wiring: Wiring, navigator: Navigator, keeper: MemoryKeeper | None) -> None:
        self._navigator, self._keeper, self._log = navigator, keeper, wiring.log
        wiring.trigger("~/save", self._save, f"saved {keeper and keeper.path}")
        wiring.trigger("~/reset", self._reset, "forgot all that was learned")
        if keeper:
            wiring.callback(keeper.close, navigator)

    @property
    def problem(self) -> str:
        return self._keeper.problem if self._keeper else ""

    def tend(self, now: float, command: Command) -> None:
        if self._keeper:
            self._keeper.tend(now, self._navigator, command)

    def _save(self) -> "Future[str] | str":
        if self._keeper is None:
            return f"there is no file to save to: the parameter memory is {NO_MEMORY}"
        return self._keeper.save(self._navigator)

    def _reset(self) -> "Future[str] | str":
        self._navigator.reset()
        self._log.warning("reset: all that was learned is forgotten")
        return self._keeper.save(self._navigator, replace=True) if self._keeper else ""
