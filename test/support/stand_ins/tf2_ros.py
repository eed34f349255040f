"""The part of tf2_ros that the nodes call, with a tree that never changes.

In `map`, the frame `site` is at (500, 0), and turned a quarter to the left. The frame `camera` is
at (300, 400), looks straight down its x axis, and was last heard of at 100 s.
"""

import math

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3

HALF = math.sqrt(0.5)
TREE = {
    "site": (Vector3(x=500.0), Quaternion(z=HALF, w=HALF), math.inf),
    "camera": (Vector3(x=300.0, y=400.0), Quaternion(y=HALF, w=HALF), 100),
}


class TransformException(Exception):
    pass


class ExtrapolationException(TransformException):
    pass


class Buffer:
    def lookup_transform(self, target_frame, source_frame, time):
        if target_frame != "map" or source_frame not in TREE:
            raise TransformException(f"{source_frame} is not in the tree")
        translation, rotation, latest = TREE[source_frame]
        if time.nanoseconds > latest * 1e9:
            raise ExtrapolationException("that needs extrapolation")
        found = TransformStamped(transform=Transform(translation=translation, rotation=rotation))
        found.header.stamp.sec = latest if math.isfinite(latest) else 0
        return found


class TransformListener:
    def __init__(self, buffer, node):
        pass

    def unregister(self):
        pass
