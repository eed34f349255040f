"""Sensed zones, shared between vehicles.

Every message holds passes, which merge by union, so order and repeats make no difference. A whole
memory makes up for any loss or late start. While a large one waits for its turn, what is new since
the last goes ahead of it.
"""

import math
import zlib

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Shared
from minimax_nav.guidance.memory_format import decode
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.share import ROW

SOONEST, LATEST = 0.5, 5.0  # seconds between messages, with news and without
BANDWIDTH = 100_000  # bytes a second for whole memories, and at most as much for news
PEER_TIMEOUT = 120.0  # seconds of silence after which a vehicle is no longer listed


def _airtime(passes: int) -> float:
    return passes * ROW.itemsize / BANDWIDTH


class Sharing:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._sent_at, self._revision = -math.inf, navigator.revision
        self._whole_at, self._whole, self._news_size = -math.inf, Memory(), 0
        self._heard_at: dict[str, float] = {}
        self.problems: dict[str, str] = {}  # by sender
        self._absorbed: dict[str, tuple[int, int]] = {}  # checksum, and our revision afterwards

    @property
    def peers(self) -> list[str]:
        """The senders whose zones have been taken in."""
        return sorted(self._absorbed)

    def due(self, now: float) -> Memory | None:
        """What to send at this moment, if anything."""
        changed, quiet = self._navigator.revision != self._revision, now - self._sent_at
        if quiet < (SOONEST if changed else LATEST):
            return None
        if now - self._whole_at >= _airtime(self._whole.pass_count):
            self._sent_at = self._whole_at = now
            self._whole, self._news_size = self.whole(), 0
            for name in [n for n, at in self._heard_at.items() if now - at > PEER_TIMEOUT]:
                for table in (self._heard_at, self.problems, self._absorbed):
                    table.pop(name, None)
            return self._whole
        if quiet < _airtime(self._news_size):
            return None
        news = self.whole().since(self._whole)
        self._sent_at, self._news_size = now, news.pass_count
        return news

    def whole(self) -> Memory:
        self._revision = self._navigator.revision
        memory = self._navigator.memory()
        return Memory(memory.shares, erasures=memory.erasures)

    def hear(self, message: Shared) -> bool:
        """Whether it held anything new. Raises `InputError` for one that cannot be used."""
        now, data, sender = message
        self._heard_at[sender], checksum, before = now, zlib.adler32(data), self._navigator.revision
        if self._absorbed.get(sender) == (checksum, before):
            return False
        try:
            self._navigator.absorb(decode(data, "the message"))
        except InputError as error:
            self.problems[sender] = f"the zones from {sender} are refused: {error}"
            raise InputError(self.problems[sender]) from None
        self.problems.pop(sender, None)
        self._absorbed[sender] = checksum, self._navigator.revision
        return self._navigator.revision != before
