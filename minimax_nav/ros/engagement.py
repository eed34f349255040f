"""The topic `engaged`. A false outlasts the node, so that a restart does not take the vehicle."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from std_msgs.msg import Bool

from minimax_nav.ros.messages import RELIABLE
from minimax_nav.ros.storage import Flag
from minimax_nav.ros.wiring import Wiring


class Engagement:
    def __init__(self, wiring: Wiring, at_first: bool, changed: Callable[[], object]) -> None:
        self.problem = ""
        self._changed, self._log = changed, wiring.log
        self._kept = Flag(wiring.node.get_fully_qualified_name(), "disengaged")
        self._disk = wiring.enter_context(ThreadPoolExecutor(1, "engaged"))
        self._told: bool | None = False if self._kept.stands else None
        self._at_first = at_first
        topic = wiring.subscribe(Bool, "engaged", self._on_engaged, RELIABLE)
        self.advice = f"publish true on {topic} to steer"
        if at_first and not self.engaged:
            wiring.log.warning(f"it was not engaged when it last ran: {self.advice}")

    @property
    def engaged(self) -> bool:
        return self._at_first if self._told is None else self._told

    def _on_engaged(self, message: Bool) -> None:
        if message.data != self._told:
            self._told = message.data
            self._disk.submit(self._keep, message.data)
            self._changed()

    def _keep(self, engaged: bool) -> None:
        if engaged:
            self._kept.lift()
        failed = not (engaged or self._kept.record()) and self._at_first
        self.problem = (
            "nothing can be written, so a restart would steer: set engaged false" * failed
        )
        if failed:
            self._log.error(self.problem)
