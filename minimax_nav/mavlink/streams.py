"""Asking the autopilot for the messages that the link needs. ArduPilot sends none unasked."""

import logging
import math
from collections import deque
from itertools import pairwise
from statistics import median

from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav

log = logging.getLogger(__name__)

ACK_TIMEOUT = 0.5
RENEW = 10.0  # a ground station on the same channel may have changed the rates
GAPS = 7  # between positions, of which the median is taken, so that lost ones do not count
TOLERANCE = 1.15  # the factor by which that may differ from the interval that is wanted
MOST_OVERBID = 20.0  # PX4 slows no stream by more than this


class Streams:
    """One request is out at a time, since an acknowledgement does not say which it answers.

    `rationed`: the autopilot slows all of a port's streams by one factor, to fit its data rate, as
    PX4 does. The link then asks for its own streams faster by the factor that it measures.
    """

    def __init__(self, channel: Channel, intervals: dict[int, float], *, rationed: bool) -> None:
        self._channel, self._intervals, self._rationed = channel, intervals, rationed
        self._overbid, self._warned = 1.0, False
        self._stamps: list[float] = []
        self._queue: deque[int] = deque()
        self._refused: set[int] = set()
        self._sent = self._renewed = -math.inf

    def renew(self, now: float) -> None:
        self._queue, self._sent, self._renewed = deque(self._intervals), -math.inf, now

    def tick(self, now: float) -> None:
        if now - self._renewed > RENEW:
            self.renew(now)
        if self._queue and now - self._sent > ACK_TIMEOUT:
            if math.isfinite(self._sent):
                self._queue.rotate(-1)
            self._sent, wanted = now, self._queue[0]
            microseconds = round(self._intervals[wanted] / self._overbid * 1e6)
            self._channel.command_long(mav.MAV_CMD_SET_MESSAGE_INTERVAL, wanted, microseconds)

    def time(self, kind: int, stamp: float) -> None:
        """Call with the autopilot's stamp on each position, which is a message of `kind`."""
        if not self._rationed:
            return
        self._stamps.append(stamp)
        if len(self._stamps) <= GAPS:
            return
        gap = median(later - earlier for earlier, later in pairwise(self._stamps))
        self._stamps.clear()
        overbid = min(max(self._overbid * gap / self._intervals[kind], 1.0), MOST_OVERBID)
        if not 1 / TOLERANCE < overbid / self._overbid < TOLERANCE:
            self._overbid, self._renewed = overbid, -math.inf
        if overbid > 3 and not self._warned:
            self._warned = True
            log.warning(
                "PX4 is short of data rate on this port, and sent positions at %.1f Hz. Asking for "
                "a larger share, which slows its other streams; raise the baud rate or MAV_n_RATE",
                1 / max(gap, 1e-3),
            )

    def acknowledge(self, ack: Message) -> None:
        later = (mav.MAV_RESULT_TEMPORARILY_REJECTED, mav.MAV_RESULT_IN_PROGRESS)
        if ack.result in later or not self._queue or math.isinf(self._sent):
            return
        wanted, self._sent = self._queue.popleft(), -math.inf
        if ack.result != mav.MAV_RESULT_ACCEPTED and wanted not in self._refused:
            self._refused.add(wanted)
            name, result = mav.mavlink_map[wanted].msgname, enum_name("MAV_RESULT", ack.result)
            log.warning("the autopilot refused to stream %s: %s", name, result)
