"""The node's memory file, and the `save` and `reset` services."""

import hashlib
import os
from concurrent import futures
from pathlib import Path

from rclpy.task import Future
from std_srvs.srv import Trigger

from minimax_nav.guidance.command import Command
from minimax_nav.guidance.memory_file import MemoryKeeper
from minimax_nav.guidance.mission import Mission
from minimax_nav.guidance.navigator import Navigator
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
        self._saves: dict[futures.Future[str], Future] = {}
        wiring.trigger("~/save", self._on_save)
        wiring.trigger("~/reset", self._on_reset)
        if keeper:
            wiring.callback(keeper.close, navigator)

    @property
    def problem(self) -> str:
        return self._keeper.problem if self._keeper else ""

    def tend(self, now: float, command: Command) -> None:
        if self._keeper:
            self._keeper.tend(now, self._navigator, command)
        for save in [save for save in self._saves if save.done()]:
            self._saves.pop(save).set_result(save.result())

    async def _on_save(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._keeper is None:
            response.message = f"there is no file to save to: the parameter memory is {NO_MEMORY}"
            return response
        problem = await self._written(self._keeper.save(self._navigator))
        response.success, response.message = not problem, problem or f"saved {self._keeper.path}"
        return response

    async def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._navigator.reset()
        self._log.warning("reset: all that was learned is forgotten")
        problem = ""
        if self._keeper:
            problem = await self._written(self._keeper.save(self._navigator, replace=True))
        response.success, response.message = not problem, problem or "forgot all that was learned"
        return response

    async def _written(self, save: "futures.Future[str]") -> str:
        """Wait for the disk while the executor goes on with the poses."""
        written: Future = Future()
        self._saves[save] = written
        return str(await written)
