"""A configured navigator node: its runtime, and the topics that only this node has."""

import json
from time import monotonic

from std_msgs.msg import String, UInt8MultiArray

from minimax_nav.guidance.command import WAITING, Command, Hold
from minimax_nav.guidance.events import Engaged, Imposed
from minimax_nav.guidance.memory_file import encode
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.actions import Actions
from minimax_nav.ros.control import Control
from minimax_nav.ros.engagement import Engagement
from minimax_nav.ros.goals import Goals
from minimax_nav.ros.host import Host
from minimax_nav.ros.mask import Masks
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.settings import NavigatorSettings
from minimax_nav.ros.sharing import to_bytes_message
from minimax_nav.ros.wiring import Wiring

INACTIVE = WAITING.held(Hold.WAITING, "the node is inactive")


class Guidance:
    def __init__(self, wiring: Wiring, mission: Mission, settings: NavigatorSettings) -> None:
        self.host = Host(wiring, mission, settings)
        self._runtime = runtime = self.host.runtime
        self._control = Control(wiring, runtime, settings, self._frame_known)
        # Endpoints are discovered in order, so an answer on `goal` shows that `command` works.
        self._goals = Goals(
            wiring, runtime, settings.wait_for_goal, lambda: self._engage(monotonic())
        )
        self._actions = Actions(wiring, runtime, self._goals, settings.action_patience)
        self._masks = Masks(wiring, runtime, settings.wait_for_mask)
        self._engagement = Engagement(wiring, settings.engaged, lambda: self.tend(monotonic()))
        self._announce(wiring)
        self._engage(monotonic())
        wiring.callback(self._control.stop)

    def start(self) -> None:
        self._control.start()
        self._actions.start()

    def stop(self) -> None:
        self._control.stop()
        self._actions.stop()

    def tend(self, now: float) -> Command:
        """Do all that goes by the clock, and give the command in force."""
        self._engage(now)
        command = self._control.tend(now) or INACTIVE
        self._goals.tend(command)
        self._actions.tend(now, command)
        if command.hold is Hold.NOT_ENGAGED:
            return command.held(Hold.NOT_ENGAGED, self._engagement.advice)
        return command

    def details(self, now: float) -> dict[str, object]:
        return {
            **self.host.details(now),
            "tick time (ms)": self._control.slowest() * 1e3,
            "keep-out masks": self._runtime.zones.applied,
        }

    def problems(self, now: float) -> list[str]:
        own = self._masks.veto or self._goals.veto, self._goals.problem, self._engagement.problem
        return [*own, *self._control.problems(now), *self._runtime.problems()]

    def _engage(self, now: float) -> None:
        self._runtime.take(Engaged(now, self._engagement.engaged))
        hold = (Hold.WAITING, self._masks.veto) if self._masks.veto else self._goals.hold
        self._runtime.take(Imposed(now, *hold or ()))

    def _frame_known(self) -> None:
        self._goals.frame_known()
        self._masks.frame_known()
        self._engage(monotonic())

    def _announce(self, wiring: Wiring) -> None:
        """What a bag needs besides the inputs, if it is to be replayed."""
        mission, loaded, _ = self._runtime.began
        text = json.dumps(mission.to_dict(), default=str)
        wiring.publisher(String, "mission", LATCHED).publish(String(data=text))
        if loaded is not None:
            message = to_bytes_message(encode(loaded), str(self.host.path))
            wiring.publisher(UInt8MultiArray, "start_memory", LATCHED).publish(message)
