"""Sensed zones, shared between vehicles.

Every message holds passes, which merge by union, so order and repeats make no difference. A whole
memory makes up for any loss or late start. While a large one waits for its turn, what is new since
the last goes ahead of it.
"""

import array
import math
import secrets
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import MultiArrayDimension, UInt8MultiArray

from minimax_nav.errors import InputError
from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.share import ROW
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.wiring import Wiring

TOPIC = "/sensed_zones"
SOONEST, LATEST = 0.5, 5.0  # seconds between messages, with news and without
BANDWIDTH = 100_000  # bytes a second for whole memories, and at most as much for news
PEER_TIMEOUT = 120.0  # seconds of silence after which a vehicle is no longer listed
# A subscription's depth counts the messages of all its publishers together.
FROM_MANY = QoSProfile(depth=64, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def to_bytes_message(data: bytes, label: str) -> UInt8MultiArray:
    message = UInt8MultiArray(data=array.array("B", data))
    message.layout.dim = [MultiArrayDimension(label=label, size=len(data), stride=len(data))]
    return message


def _airtime(passes: int) -> float:
    return passes * ROW.itemsize / BANDWIDTH


class Sharing:
    def __init__(self, wiring: Wiring, navigator: Navigator) -> None:
        self._navigator, self._log = navigator, wiring.log
        self._name = f"{wiring.node.get_fully_qualified_name()}#{secrets.token_hex(2)}"
        self._publisher = wiring.publisher(UInt8MultiArray, TOPIC, LATCHED)
        self._worker = wiring.enter_context(ThreadPoolExecutor(1, "sharing"))
        self._sending: Future[None] | None = None
        self._sent_at, self._revision = -math.inf, navigator.revision
        self._whole_at, self._whole, self._news_size = -math.inf, Memory(), 0
        self._heard_at: dict[str, float] = {}
        self._problems: dict[str, str] = {}
        self._absorbed: dict[str, tuple[int, int]] = {}  # checksum, and our revision afterwards
        wiring.subscribe(UInt8MultiArray, TOPIC, self._on_zones, FROM_MANY)
        wiring.callback(self._send)

    @property
    def peers(self) -> list[str]:
        """The vehicles whose zones have been taken in."""
        return sorted({name.partition("#")[0] for name in self._absorbed})

    @property
    def problem(self) -> str:
        return "; ".join(self._problems.values())

    def tend(self, now: float) -> None:
        changed, quiet = self._navigator.revision != self._revision, now - self._sent_at
        busy = self._sending is not None and not self._sending.done()
        if busy or quiet < (SOONEST if changed else LATEST):
            return
        if now - self._whole_at >= _airtime(self._whole.pass_count):
            self._sent_at = self._whole_at = now
            self._send()
            for name in [n for n, at in self._heard_at.items() if now - at > PEER_TIMEOUT]:
                for table in (self._heard_at, self._problems, self._absorbed):
                    table.pop(name, None)
        elif quiet >= _airtime(self._news_size):
            self._sent_at = now
            self._send(whole=False)

    def _send(self, whole: bool = True) -> None:
        memory, self._revision = Memory(self._navigator.memory().shares), self._navigator.revision
        if whole:
            self._whole, self._news_size = memory, 0
        else:
            memory = memory.since(self._whole)
            self._news_size = memory.pass_count
        self._sending = self._worker.submit(self._publish, memory)

    def _publish(self, memory: Memory) -> None:
        self._publisher.publish(to_bytes_message(encode(memory), self._name))

    def _on_zones(self, message: UInt8MultiArray) -> None:
        sender = message.layout.dim[0].label if message.layout.dim else "an unnamed sender"
        if sender == self._name:
            return
        self._heard_at[sender], data = monotonic(), bytes(message.data)
        checksum = zlib.adler32(data)
        if self._absorbed.get(sender) == (checksum, self._navigator.revision):
            return
        try:
            self._navigator.absorb(decode(data, "the message"))
        except InputError as error:
            problem = f"the zones from {sender} are refused: {error}"
            if self._problems.get(sender) != problem:
                self._log.error(problem)
            self._problems[sender] = problem
            return
        self._problems.pop(sender, None)
        self._absorbed[sender] = checksum, self._navigator.revision
