"""A configured navigator node: the navigator, and everything wired to it."""

import json
import time

from std_msgs.msg import Bool, String, UInt8MultiArray

from minimax_nav.guidance.command import WAITING, Command, Hold
from minimax_nav.guidance.memory_file import MemoryKeeper, encode
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.control import Control
from minimax_nav.ros.goals import Goals
from minimax_nav.ros.mask import Mask
from minimax_nav.ros.messages import LATCHED, RELIABLE
from minimax_nav.ros.settings import NavigatorSettings
from minimax_nav.ros.sharing import Sharing, to_bytes_message
from minimax_nav.ros.storage import Storage, memory_path
from minimax_nav.ros.views import show_navigator
from minimax_nav.ros.wiring import Wiring

INACTIVE = WAITING.held(Hold.WAITING, "the node is inactive")


class Guidance:
    def __init__(self, wiring: Wiring, mission: Mission, settings: NavigatorSettings) -> None:
        self._wiring, self._engaged = wiring, settings.engaged
        self._path = memory_path(settings.memory, wiring.node.get_fully_qualified_name(), mission)
        keeper = MemoryKeeper(self._path, mission, warn=self._warn) if self._path else None
        loaded = keeper.loaded if keeper else None
        self._navigator = navigator = Navigator(mission, loaded, epoch=time.time())
        self.storage = Storage(wiring, navigator, keeper)
        self.control = Control(wiring, navigator, settings.rate, self._frame_known)
        # Endpoints are discovered in order, so an answer on `goal` shows that `command` works.
        self._goals = Goals(wiring, navigator)
        self._mask = Mask(wiring, navigator, settings.wait_for_mask)
        self._sharing = Sharing(wiring, navigator) if settings.share else None
        show_navigator(wiring, navigator)
        self._engaged_topic = wiring.subscribe(Bool, "engaged", self._on_engaged, RELIABLE)
        self._announce(mission, loaded)
        self._engage()
        wiring.callback(self.control.stop)

    def tend(self, now: float) -> Command:
        """Do all that goes by the clock, and give the command in force."""
        self._mask.tend()
        self._engage()
        command = self.control.tend(now) or INACTIVE
        self.storage.tend(now, command)
        if self._sharing:
            self._sharing.tend(now)
        if command.hold is Hold.NOT_ENGAGED:
            why = self._veto() or f"publish true on {self._engaged_topic} to steer"
            return command.held(Hold.NOT_ENGAGED, why)
        return command

    def details(self, now: float) -> dict[str, object]:
        goal = self._navigator.goal
        return {
            **self.control.details(now),
            "goal": f"{goal.x:.10g}, {goal.y:.10g}",
            "engaged": self._navigator.engaged,
            "keep-out masks": self._mask.applied,
            "memory": self._path or "none",
            "sharing with": ", ".join(self._sharing.peers) if self._sharing else "off",
        }

    def problems(self) -> list[str]:
        parts = self.control, self._goals, self.storage, self._sharing
        return [self._veto(), *(part.problem for part in parts if part)]

    def _veto(self) -> str:
        return self._mask.veto or self._goals.veto

    def _engage(self) -> None:
        engaged = self._engaged and not self._veto()
        if self._navigator.engaged != engaged:
            self._navigator.engaged = engaged

    def _on_engaged(self, message: Bool) -> None:
        self._engaged = message.data
        self._engage()
        self.control.tend(time.monotonic())

    def _frame_known(self) -> None:
        self._goals.frame_known()
        self._mask.frame_known()
        self._engage()

    def _announce(self, mission: Mission, loaded: Memory | None) -> None:
        """What a recording needs besides the inputs, if it is to be replayed."""
        wiring = self._wiring
        text = json.dumps(mission.to_dict(), default=str)
        wiring.publisher(String, "mission", LATCHED).publish(String(data=text))
        if mission.origin:
            place = f"{mission.origin.lat:.7f}, {mission.origin.lon:.7f}"
            wiring.log.info(f"taking x = y = 0 of the poses to be at {place}")
        if mission.zones:
            for line in mission.zones.summary(mission.exemplars, mission.margin):
                wiring.log.info(line)
        if loaded is not None:
            message = to_bytes_message(encode(loaded), str(self._path))
            wiring.publisher(UInt8MultiArray, "start_memory", LATCHED).publish(message)
            wiring.log.info(f"loaded {loaded.pass_count} passes from {self._path}")
        elif self._path:
            wiring.log.info(f"starting a new memory in {self._path}")

    def _warn(self, problem: str) -> None:
        self._wiring.log.warning(problem)
