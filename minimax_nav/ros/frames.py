"""Places from other frames, brought into that of the poses by tf2 if it is installed."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from geometry_msgs.msg import PoseStamped, Transform
from rclpy.time import Time
from std_msgs.msg import Header

from minimax_nav.errors import InputError
from minimax_nav.recording.fields import frames_differ, to_seconds
from minimax_nav.ros.wiring import Wiring
from minimax_nav.zones.grid import Point

TOLERANCE = 1.0  # seconds by which the latest transform may miss a stamp


class FrameError(InputError):
    """A place cannot be brought into the poses' frame."""


class Frames:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._buffer: Any = None
        try:
            import tf2_ros
        except ImportError:
            return
        self._tf2, self._buffer = tf2_ros, tf2_ros.Buffer()
        wiring.callback(tf2_ros.TransformListener(self._buffer, wiring.node).unregister)

    def places(self, poses: Iterable[PoseStamped], common: Header) -> list[Point]:
        """A pose with no frame goes by the `common` header. Raises `FrameError`."""
        look_up, places = cache(self._look_up), []
        for pose in poses:
            header, place = pose.header if pose.header.frame_id else common, pose.pose.position
            if frames_differ(header.frame_id, self._wiring.frame):
                transform = look_up(header.frame_id, header.stamp.sec, header.stamp.nanosec)
                places.append(_moved(transform, place.x, place.y, place.z))
            else:
                places.append((place.x, place.y))
        return places

    def _look_up(self, frame: str, seconds: int, nanoseconds: int) -> Transform:
        """It never waits, since the control path shares this thread."""
        mismatch = self._wiring.mismatch(frame)
        if self._buffer is None:
            raise FrameError(f"{mismatch}; transforming it needs tf2_ros")
        names, stamp = (self._wiring.frame.lstrip("/"), frame.lstrip("/")), max(seconds, 0)
        try:
            try:
                time = Time(seconds=stamp, nanoseconds=nanoseconds)
                return self._buffer.lookup_transform(*names, time).transform
            except self._tf2.ExtrapolationException:  # a goal stamped now is ahead of /tf
                latest = self._buffer.lookup_transform(*names, Time())
                if abs(to_seconds(latest.header.stamp) - time.nanoseconds / 1e9) > TOLERANCE:
                    raise
                return latest.transform
        except self._tf2.TransformException as cause:
            raise FrameError(f"{mismatch}, and tf2 says: {cause}") from None


def _moved(transform: Transform, x: float, y: float, z: float) -> Point:
    q, shift = transform.rotation, transform.translation
    cross = q.y * z - q.z * y, q.z * x - q.x * z, q.x * y - q.y * x
    return (
        shift.x + x + 2 * (q.w * cross[0] + q.y * cross[2] - q.z * cross[1]),
        shift.y + y + 2 * (q.w * cross[1] + q.z * cross[0] - q.x * cross[2]),
    )
