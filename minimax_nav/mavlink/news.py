"""Changes of state, for the log and for the pilot's ground station."""

import logging
import math

from minimax_nav.guidance.command import Command, Hold
from minimax_nav.mavlink.channel import Channel, mav

log = logging.getLogger(__name__)

GAP = 1.0  # seconds between two lines
STATUSTEXT_BYTES = 50


class News:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._told: object = None
        self._told_at = -math.inf

    def tell(self, now: float, command: Command) -> None:
        line = command.reason or str(command.status)
        if line == Hold.NOT_ENGAGED:
            return  # just handed over: the navigator answers at the next position
        # Other reasons hold an age, which changes all the time.
        state = line if command.hold in (None, Hold.WAITING, Hold.NOT_ENGAGED) else command.hold
        if state != self._told and (now - self._told_at >= GAP or command.hold is Hold.SHUTDOWN):
            self._told, self._told_at = state, now
            log.info(line)
            text = f"nav: {line}".encode("ascii", "replace")
            if len(text) > STATUSTEXT_BYTES:  # at the end of a clause, so that no number is cut
                text = text[:STATUSTEXT_BYTES].rsplit(b";", 1)[0]
            self._channel.out.statustext_send(mav.MAV_SEVERITY_NOTICE, text)
