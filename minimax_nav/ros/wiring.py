"""The topics and services of one configuration of a lifecycle node."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from minimax_nav.errors import InputError
from minimax_nav.recording.fields import DEFAULT_FRAME, frames_differ


class Wiring(ExitStack):
    """Makes entities on a node, and destroys them in reverse order on `close`."""

    def __init__(self, node: Node, frame: str) -> None:
        super().__init__()
        self.node, self.log = node, node.get_logger()
        self.frame = frame  # the frame of the poses; "" until one has been seen

    def publisher(self, kind: type, topic: str, qos: QoSProfile) -> Publisher:
        publisher: Publisher = self.node.create_publisher(kind, topic, qos)
        self.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(self, kind: type, topic: str, take: Callable[[Any], Any], qos: QoSProfile) -> str:
        """Returns the topic's name once the namespace and remappings are applied."""
        subscription: Any = self.node.create_subscription(kind, topic, take, qos)
        self.callback(self.node.destroy_subscription, subscription)
        return str(subscription.topic_name)

    def trigger(self, name: str, start: Callable[[], "Future[str] | str"], success: str) -> None:
        """A service whose result is "" or a problem. A future's is sent when it is done.

        The reply is put off by hand, since Jazzy's events executor cannot await a service.
        """
        service: Any = self.node.create_service(Trigger, name, lambda *_: start())
        self.callback(self.node.destroy_service, service)
        send = service.send_response

        def reply(result: "Future[str] | str", request: object) -> None:
            if isinstance(result, str):
                send(Trigger.Response(success=not result, message=result or success), request)
            else:
                result.add_done_callback(lambda done: reply(done.result(), request))

        service.send_response = reply

    def header(self) -> Header:
        stamp = self.node.get_clock().now().to_msg()
        return Header(stamp=stamp, frame_id=self.frame or DEFAULT_FRAME)

    def check_frame(self, frame: str) -> None:
        """An unlabelled message is taken to be in the poses' frame."""
        if frames_differ(frame, self.frame):
            raise InputError(self.mismatch(frame))

    def mismatch(self, frame: str) -> str:
        return f"it is in the frame '{frame}', and the pose is in '{self.frame}'"
