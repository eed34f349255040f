"""Changes of state and warnings, for the log and for the pilot's ground station."""

import logging
import math
import re
from collections import deque

from minimax_nav.guidance.command import Command, Hold
from minimax_nav.mavlink.channel import Channel, mav

log = logging.getLogger(__name__)

GAP = 1.0  # seconds between two lines
WARNING_GAP = 2.0
FORGET = 30.0  # seconds for which a kind of warning must be gone before it is news again
STATUSTEXT_BYTES = 50
MOST_CHUNKS = 4
MOST_WAITING = 30  # announcements; the log has them all


class News:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._told: object = None
        self._told_at = self._warned_at = -math.inf
        self._seen: dict[str, float] = {}  # when each kind of warning that was told last stood
        self._chunked = 0
        self._waiting: deque[tuple[str, int]] = deque(maxlen=MOST_WAITING)
        self._announced_at = -math.inf

    def tell(self, now: float, command: Command) -> None:
        line = command.reason or str(command.status)
        if command.hold is Hold.HOME:
            line = str(Hold.HOME)  # the reason was told whole, when it turned
        if line == Hold.NOT_ENGAGED:
            return  # just handed over: the navigator answers at the next position
        # Other reasons hold an age, which changes all the time.
        state = line if command.hold in (None, Hold.WAITING, Hold.NOT_ENGAGED) else command.hold
        if state != self._told and (now - self._told_at >= GAP or command.hold is Hold.SHUTDOWN):
            self._told, self._told_at = state, now
            log.info(line)
            text = _encoded(line)
            if len(text) > STATUSTEXT_BYTES:  # at the end of a clause, so that no number is cut
                text = text[:STATUSTEXT_BYTES].rsplit(b";", 1)[0]
            self._channel.out.statustext_send(mav.MAV_SEVERITY_NOTICE, text)

    def warn(self, now: float, warning: str) -> None:
        """Call for as long as it stands. Warnings that differ only in figures are of one kind."""
        if not warning:
            return
        kind = re.sub(r"[-+]?\d[\d.]*(e[-+]?\d+)?", "", warning)
        if now - self._seen.get(kind, -math.inf) > FORGET:
            if now - self._warned_at < WARNING_GAP:
                return
            self._warned_at = now
            log.warning(warning)
            self._send_whole(warning, mav.MAV_SEVERITY_WARNING)
        self._seen[kind] = now

    def announce(self, line: str, warns: bool = True) -> None:
        """Something that happened once. It is logged now, and sent in its turn by `flush`."""
        log.log(logging.WARNING if warns else logging.INFO, "%s", line)
        self.relay(line, warns)

    def relay(self, line: str, warns: bool = True) -> None:
        """`announce`, for what has been logged already."""
        self._waiting.append((line, mav.MAV_SEVERITY_WARNING if warns else mav.MAV_SEVERITY_NOTICE))

    def flush(self, now: float) -> None:
        if self._waiting and now - self._announced_at >= GAP:
            self._announced_at = now
            self._send_whole(*self._waiting.popleft())

    def _send_whole(self, line: str, severity: int) -> None:
        """A long text goes in chunks with one id, and ends with a chunk that is not full."""
        send = self._channel.out.statustext_send
        text = _encoded(line)[: MOST_CHUNKS * STATUSTEXT_BYTES - 1]
        if len(text) <= STATUSTEXT_BYTES:
            send(severity, text)
            return
        self._chunked = self._chunked % 0xFFFF + 1
        for index, start in enumerate(range(0, len(text) + 1, STATUSTEXT_BYTES)):
            send(severity, text[start : start + STATUSTEXT_BYTES], self._chunked, index)


def _encoded(line: str) -> bytes:
    return f"nav: {line}".replace("²", "2").replace("°", " deg").encode("ascii", "replace")
