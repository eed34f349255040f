"""Topics for people to look at, drawn on a thread of their own and only for a subscriber."""

import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from nav_msgs.msg import Path
from rclpy.publisher import Publisher
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from minimax_nav.ros.messages import LATCHED, to_pose
from minimax_nav.ros.wiring import Wiring

PERIOD = 0.25  # seconds between looks
REFRESH = 5.0  # seconds after which an unchanged picture is sent again
SHARE = 0.2  # of one core at most; large pictures come less often
MAX_POSES = 200


@dataclass
class _Layer:
    publisher: Publisher
    read: Callable[[], np.ndarray]
    draw: Callable[[Header, np.ndarray], Any]
    shown: tuple[object, ...] = ()
    viewers: int = 0
    sent_at: float = -math.inf


class Display:
    def __init__(
        self,
        wiring: Wiring,
        layers: Iterable[tuple[type, str, Callable[[], Any], Callable[[Header, np.ndarray], Any]]],
    ) -> None:
        """A layer is a message type, a topic, what reads its numbers, and what draws them."""
        self._wiring = wiring
        self._layers = [
            _Layer(wiring.publisher(kind, topic, LATCHED), read, draw)
            for kind, topic, read, draw in layers
        ]
        self._closed = threading.Event()
        thread = threading.Thread(target=self._run, name="display", daemon=True)
        thread.start()
        wiring.callback(thread.join)
        wiring.callback(self._closed.set)

    def _run(self) -> None:
        spent = 0.0
        while not self._closed.wait(max(PERIOD, spent / SHARE - spent)):
            start = monotonic()
            for layer in self._layers:
                self._show(layer, start)
            spent = monotonic() - start

    def _show(self, layer: _Layer, now: float) -> None:
        before, layer.viewers = layer.viewers, layer.publisher.get_subscription_count()
        if layer.viewers:
            numbers, header = layer.read(), self._wiring.header()
            content = header.frame_id, numbers.tobytes()
            if content != layer.shown or layer.viewers > before or now - layer.sent_at > REFRESH:
                layer.shown, layer.sent_at = content, now
                if (picture := layer.draw(header, numbers)) is not None:
                    layer.publisher.publish(picture)


def to_path(header: Header, points: np.ndarray) -> Path:
    """A long line is thinned, but keeps its ends."""
    if len(points) > MAX_POSES:
        points = points[np.linspace(0, len(points) - 1, MAX_POSES).round().astype(int)]
    steps = np.gradient(points, axis=0) if len(points) > 1 else np.zeros_like(points)
    yaws = np.arctan2(steps[:, 1], steps[:, 0])
    poses = [to_pose(header, x, y, yaw) for (x, y), yaw in zip(points, yaws, strict=True)]
    return Path(header=header, poses=poses)


def to_marker(header: Header, name: str, colour: tuple[float, ...], **content: Any) -> Marker:
    """One with no `points` or `text` removes the last of its name."""
    red, green, blue = colour
    return Marker(
        header=header,
        ns=name,
        action=Marker.ADD if content.get("points") or content.get("text") else Marker.DELETE,
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        **content,
    )


def to_points(places: np.ndarray) -> list[Point]:
    return [Point(x=x, y=y) for x, y in places.reshape(-1, 2).tolist()]


def to_lines(
    header: Header, name: str, segments: np.ndarray, width: float, colour: tuple[float, ...]
) -> Marker:
    """One marker for any number of segments, each given by its two ends."""
    points, scale = to_points(segments), Vector3(x=width)
    return to_marker(header, name, colour, type=Marker.LINE_LIST, points=points, scale=scale)
