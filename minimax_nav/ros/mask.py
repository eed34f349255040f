"""The live keep-out mask, as Nav2's map server publishes it."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from nav_msgs.msg import OccupancyGrid

from minimax_nav.errors import InputError
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mission.limits import Limits
from minimax_nav.ros.fields import to_yaw
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.wiring import Wiring
from minimax_nav.zones.grid_mask import keep_out_from_occupancy


class Mask:
    """Prepares each mask on a thread of its own. One that cannot be used stops the flight."""

    def __init__(self, wiring: Wiring, navigator: Navigator, required: bool) -> None:
        self.applied = 0
        self._wiring, self._navigator = wiring, navigator
        self._worker = wiring.enter_context(ThreadPoolExecutor(1, "mask"))
        self._job: Future[Limits] | None = None
        self._latest: OccupancyGrid | None = None
        self._pending = False
        topic = wiring.subscribe(OccupancyGrid, "keepout_filter_mask", self._on_mask, LATCHED)
        self.veto = f"no keep-out mask on {topic} yet" if required else ""

    def tend(self) -> None:
        try:
            if self._job and self._job.done():
                job, self._job = self._job, None
                limits = job.result()
                self._check_frame()
                self._navigator.set_keep_out(limits)
                self.applied, self.veto = self.applied + 1, ""
                self._wiring.log.info("a new keep-out mask is in force")
        except InputError as error:
            self._refuse(error)
        if self._pending and not self._job:
            self._pending, self._job = False, self._worker.submit(self._prepare, self._latest)

    def frame_known(self) -> None:
        """A mask that came before the first pose can only now be checked."""
        try:
            self._check_frame()
        except InputError as error:
            self._refuse(error)

    def _check_frame(self) -> None:
        if self._latest is not None:
            self._wiring.check_frame(self._latest.header.frame_id)

    def _refuse(self, error: InputError) -> None:
        self.veto = f"the keep-out mask is refused: {error}"
        self._wiring.log.error(self.veto)

    def _on_mask(self, message: OccupancyGrid) -> None:
        if self._latest is None or _content(message) != _content(self._latest):
            if not self.applied:
                self.veto = "the first keep-out mask is being prepared"
            self._latest, self._pending = message, True
            self.tend()

    def _prepare(self, message: OccupancyGrid) -> Limits:
        info, mission = message.info, self._navigator.mission
        if len(message.data) != info.width * info.height:
            raise InputError(
                f"it has {len(message.data)} values for {info.width} by {info.height} cells"
            )
        values = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
        corner, yaw = info.origin.position, to_yaw(info.origin.orientation)
        try:
            keep_out = keep_out_from_occupancy(
                mission.exemplars, values, info.resolution, corner.x, corner.y, yaw, mission.margin
            )
        except ModuleNotFoundError:
            raise InputError("its origin is turned, which needs the extra `zones`") from None
        return self._navigator.prepare_keep_out(keep_out)


def _content(message: OccupancyGrid) -> tuple[object, ...]:
    info = message.info
    return message.header.frame_id, info.resolution, info.width, info.origin, message.data
