"""Where a straight move meets a circle or a polygon, as shares of the move: 0 at a, 1 at b."""

import math
from collections.abc import Sequence

from minimax_nav.zones.grid import Point


def circle_crossings(x: float, y: float, radius: float, a: Point, b: Point) -> list[float]:
    """Where the whole line through `a` and `b` enters and leaves the circle; or nothing."""
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], x - a[0], y - a[1]
    length2 = dx * dx + dy * dy
    room = radius * radius * length2 - (dx * py - dy * px) ** 2
    if room <= 0:
        return []
    nearest, half = (dx * px + dy * py) / length2, math.sqrt(room) / length2
    return [nearest - half, nearest + half]


def polygon_crossings(corners: Sequence[Point], a: Point, b: Point) -> list[float]:
    """Where the whole line through `a` and `b` crosses the polygon's edges."""
    (ax, ay), dx, dy = a, b[0] - a[0], b[1] - a[1]
    shares = []
    px, py = corners[-1]
    before = dx * (py - ay) - dy * (px - ax)
    for qx, qy in corners:
        side = dx * (qy - ay) - dy * (qx - ax)
        if (side > 0) != (before > 0):
            shares.append(((px - ax) * (qy - py) - (py - ay) * (qx - px)) / (side - before))
        px, py, before = qx, qy, side
    return shares


def in_polygon(corners: Sequence[Point], x: float, y: float) -> bool:
    """By the even-odd rule."""
    inside = False
    px, py = corners[-1]
    for qx, qy in corners:
        if (qy > y) != (py > y) and x < px + (y - py) * (qx - px) / (qy - py):
            inside = not inside
        px, py = qx, qy
    return inside
