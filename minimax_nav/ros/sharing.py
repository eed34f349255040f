"""Sensed zones, shared between vehicles.

Every message holds all the spots that its sender knows, and spots merge by maximum. So order and
repeats make no difference, and the next message makes up for a loss or a late start.
"""

import array
import math
import secrets
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import MultiArrayDimension, UInt8MultiArray

from minimax_nav.errors import InputError
from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.memory import Memory
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.wiring import Wiring

TOPIC = "/sensed_zones"
SOONEST, LATEST = 0.5, 5.0  # seconds between messages, with news and without
BANDWIDTH = 100_000  # bytes a second; a large memory is sent less often
PEER_TIMEOUT = 120.0  # seconds of silence after which a vehicle is no longer listed
# A subscription's depth counts the messages of all its publishers together.
FROM_MANY = QoSProfile(depth=64, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def to_bytes_message(data: bytes, label: str) -> UInt8MultiArray:
    message = UInt8MultiArray(data=array.array("B", data))
    message.layout.dim = [MultiArrayDimension(label=label, size=len(data), stride=len(data))]
    return message


class Sharing:
    def __init__(self, wiring: Wiring, navigator: Navigator) -> None:
        self._navigator, self._log = navigator, wiring.log
        self._name = f"{wiring.node.get_fully_qualified_name()}#{secrets.token_hex(2)}"
        self._publisher = wiring.publisher(UInt8MultiArray, TOPIC, LATCHED)
        self._worker = wiring.enter_context(ThreadPoolExecutor(1, "sharing"))
        self._sending: Future[None] | None = None
        self._sent_at, self._revision, self._size = -math.inf, navigator.revision, 0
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
        wait = LATEST if self._navigator.revision == self._revision else SOONEST
        busy = self._sending is not None and not self._sending.done()
        if not busy and now - self._sent_at >= max(wait, self._size / BANDWIDTH):
            self._sent_at = now
            self._send()
            for name in [n for n, at in self._heard_at.items() if now - at > PEER_TIMEOUT]:
                for table in (self._heard_at, self._problems, self._absorbed):
                    table.pop(name, None)

    def _send(self) -> None:
        memory, self._revision = self._navigator.memory(), self._navigator.revision
        self._size = memory.spots.nbytes
        self._sending = self._worker.submit(self._publish, replace(memory, vehicle={}))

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
