"""The live keep-out mask, as Nav2's map server publishes it."""

from time import monotonic

import numpy as np
from nav_msgs.msg import OccupancyGrid

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Mask
from minimax_nav.guidance.news import News, ZonesChanged
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.recording.fields import to_yaw
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.wiring import Wiring


class Masks:
    """One that cannot be used stops the flight, until a good one comes."""

    def __init__(self, wiring: Wiring, runtime: Runtime, required: bool) -> None:
        self._wiring, self._runtime = wiring, runtime
        self._latest: OccupancyGrid | None = None
        self._unusable = False  # whether the latest was refused before it reached the runtime
        runtime.listeners.append(self._hear)
        topic = wiring.subscribe(OccupancyGrid, "keepout_filter_mask", self._on_mask, LATCHED)
        self.veto = f"no keep-out mask on {topic} yet" if required else ""

    def frame_known(self) -> None:
        """A mask that came before the first pose can only now be checked."""
        if self._latest is not None:
            self._check(self._latest)

    def _on_mask(self, message: OccupancyGrid) -> None:
        if self._latest is not None and _content(message) == _content(self._latest):
            return
        self._latest, info = message, message.info
        if not self._check(message):
            return
        if not self._runtime.zones.applied:
            self.veto = "the first keep-out mask is being prepared"
        values = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
        corner, yaw = info.origin.position, to_yaw(info.origin.orientation)
        self._runtime.take(Mask(monotonic(), values, info.resolution, corner.x, corner.y, yaw))

    def _check(self, message: OccupancyGrid) -> bool:
        info, self._unusable = message.info, False
        try:
            self._wiring.check_frame(message.header.frame_id)
            if len(message.data) != info.width * info.height:
                raise InputError(
                    f"it has {len(message.data)} values for {info.width} by {info.height} cells"
                )
        except InputError as error:
            self._unusable = True
            self._refuse(str(error))
        return not self._unusable

    def _hear(self, news: News) -> None:
        if not isinstance(news, ZonesChanged) or self._unusable:
            return
        if news.refusal:
            self._refuse(news.refusal)
        else:
            self.veto = ""
            self._wiring.log.info("a new keep-out mask is in force")

    def _refuse(self, cause: str) -> None:
        self.veto = f"the keep-out mask is refused: {cause}"
        self._wiring.log.error(self.veto)


def _content(message: OccupancyGrid) -> tuple[object, ...]:
    info = message.info
    return message.header.frame_id, info.resolution, info.width, info.origin, message.data
