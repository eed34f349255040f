"""The `navigator` node's lifecycle."""

import gc
import traceback
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import WAITING, Hold
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.diagnostics import Diagnostics
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.ros.settings import NavigatorSettings
from minimax_nav.ros.wiring import Wiring
from minimax_nav.signals import abandonable, finish

if TYPE_CHECKING:
    from minimax_nav.ros.guidance import Guidance

TICK = 0.05  # seconds
UNCONFIGURED = WAITING.held(Hold.WAITING, "the node is not configured")


@cache
def _compiled() -> type["Guidance"]:
    """The import compiles the kernels, or loads them from numba's cache."""
    from minimax_nav.ros.guidance import Guidance

    gc.freeze()  # a full collection of numba's objects would stall a command
    return Guidance


class NavigatorNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("navigator", **NODE_OPTIONS)
        self._options = Parameters(self, NavigatorSettings, Mission)
        self._options.frozen = self._problem = ""
        self._diagnostics = Diagnostics(self)
        self._wiring = Wiring(self, "")
        self._guidance: Guidance | None = None
        # Freshness is judged by the steady clock, which a paused or missing /clock cannot stop.
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        if self._options.read(NavigatorSettings).autostart:
            self.trigger_configure()
            if self._guidance is None:
                raise InputError(self._problem)
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            with abandonable():
                self._configure()
        except Exception as error:  # rclpy would swallow it without a word
            expected = isinstance(error, InputError)
            self._problem = str(error) if expected else traceback.format_exc()
            self.get_logger().error(self._problem)
            self._wiring.close()
            return TransitionCallbackReturn.FAILURE
        self._problem = ""
        self._options.frozen = "parameters change only while unconfigured: deactivate and clean up"
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._guidance:
            self._guidance.start()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._guidance:
            self._guidance.stop()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        """Stops the vehicle, then saves."""
        self._guidance, self._options.frozen = None, ""
        self._wiring.close()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self._diagnostics.report(monotonic(), WAITING.held(Hold.SHUTDOWN), {})
        guidance = self._guidance
        self.on_cleanup(None)
        if guidance and guidance.host.failure:
            finish(guidance.host.failure)
        super().destroy_node()

    def _configure(self) -> None:
        settings = self._options.read(NavigatorSettings)
        mission = settings.load_mission(self._options.given(Mission))
        self._wiring = Wiring(self, settings.frame)
        self._guidance = _compiled()(self._wiring, mission, settings)

    def _tick(self) -> None:
        now, guidance = monotonic(), self._guidance
        command = guidance.tend(now) if guidance else UNCONFIGURED
        if self._diagnostics.due(now, command):
            details = guidance.details(now) if guidance else {}
            problems = guidance.problems(now) if guidance else [self._problem]
            self._diagnostics.report(now, command, details, problems)
