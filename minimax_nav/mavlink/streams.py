"""Asking the autopilot for the messages that the link needs. ArduPilot sends none unasked."""

import logging
import math
from collections import deque

from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav

log = logging.getLogger(__name__)

ACK_TIMEOUT = 0.5
RENEW = 10.0  # a ground station on the same channel may have changed the rates


class Streams:
    """One request is out at a time, since an acknowledgement does not say which it answers."""

    def __init__(self, channel: Channel, intervals: dict[int, float]) -> None:
        self._channel, self._intervals = channel, intervals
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
            microseconds = round(self._intervals[wanted] * 1e6)
            self._channel.command_long(mav.MAV_CMD_SET_MESSAGE_INTERVAL, wanted, microseconds)

    def acknowledge(self, ack: Message) -> None:
        later = (mav.MAV_RESULT_TEMPORARILY_REJECTED, mav.MAV_RESULT_IN_PROGRESS)
        if ack.result in later or not self._queue or math.isinf(self._sent):
            return
        wanted, self._sent = self._queue.popleft(), -math.inf
        if ack.result != mav.MAV_RESULT_ACCEPTED and wanted not in self._refused:
            self._refused.add(wanted)
            name, result = mav.mavlink_map[wanted].msgname, enum_name("MAV_RESULT", ack.result)
            log.warning("the autopilot refused to stream %s: %s", name, result)
