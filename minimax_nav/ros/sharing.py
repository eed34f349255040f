"""The topic on which vehicles share their sensed zones."""

import array
import secrets
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import MultiArrayDimension, UInt8MultiArray

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Shared
from minimax_nav.guidance.memory_file import encode
from minimax_nav.guidance.news import Broadcast, News
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mapping.memory import Memory
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.wiring import Wiring

TOPIC = "/sensed_zones"
# A subscription's depth counts the messages of all its publishers together.
FROM_MANY = QoSProfile(depth=64, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def to_bytes_message(data: bytes, label: str) -> UInt8MultiArray:
    message = UInt8MultiArray(data=array.array("B", data))
    message.layout.dim = [MultiArrayDimension(label=label, size=len(data), stride=len(data))]
    return message


class Peers:
    """It is wired before the runtime, so that it is still there for the runtime's last word."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._name = f"{wiring.node.get_fully_qualified_name()}#{secrets.token_hex(2)}"
        self._publisher = wiring.publisher(UInt8MultiArray, TOPIC, LATCHED)
        self._worker = wiring.enter_context(ThreadPoolExecutor(1, "sharing"))

    def join(self, runtime: Runtime) -> None:
        self._runtime = runtime
        runtime.listeners.append(self._hear)
        self._wiring.subscribe(UInt8MultiArray, TOPIC, self._on_zones, FROM_MANY)

    def _hear(self, news: News) -> None:
        if isinstance(news, Broadcast):
            self._worker.submit(self._publish, news.memory)

    def _publish(self, memory: Memory) -> None:
        self._publisher.publish(to_bytes_message(encode(memory), self._name))

    def _on_zones(self, message: UInt8MultiArray) -> None:
        sender = message.layout.dim[0].label if message.layout.dim else "an unnamed sender"
        if sender == self._name:
            return
        known = self._runtime.sharing.problems.get(sender)
        try:
            self._runtime.take(Shared(monotonic(), bytes(message.data), sender))
        except InputError as error:
            if str(error) != known:
                self._wiring.log.error(str(error))
