"""Signed distance to the true outlines of the hard limits, by a tree of boxes round their edges.

A tree of n edges is one array. Row k, from 1, is a box round rows 2k and 2k + 1; rows from n on are
the edges; and row 0 has how often the far distance is forbidden, and the margin.
Kernels here and in their callers take positions relative to the area's south-west corner.
"""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.outline import AX, AY, BX, BY, RADIUS, Outline

AREA, FENCES, ZONES = range(3)  # the kinds of limit
WIDTH, HEIGHT, DX, DY = range(4)
_WINDING, _MARGIN = range(2)

Bounds = tuple[
    np.ndarray, np.ndarray, np.ndarray
]  # the area's frame, and a tree of each other kind
BOUNDS: Bounds = np.zeros(4), np.zeros((2, 5)), np.zeros((2, 5))


@kernel(inline="always")
def _to_line(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """Squared distance from a point to the line from a to b."""
    run_x, run_y, x, y = bx - ax, by - ay, x - ax, y - ay
    share = min(max((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y + 1e-300), 0.0), 1.0)
    return (x - share * run_x) ** 2 + (y - share * run_y) ** 2


@kernel(inline="always")
def _left_of(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@kernel(_nrt=False, forceinline=True)
def _to_row(tree: np.ndarray, row: int, ax: float, ay: float, bx: float, by: float) -> float:
    """From the line a to b: the distance to an edge, or no more than that to any edge in a box."""
    k, point = np.uint64(row), ax == bx and ay == by
    px, py, qx, qy = tree[k, AX], tree[k, AY], tree[k, BX], tree[k, BY]
    if 2 * row < len(tree):
        gap_x = max(px - max(ax, bx), min(ax, bx) - qx, 0.0)
        gap_y = max(py - max(ay, by), min(ay, by) - qy, 0.0)
        gap = math.sqrt(gap_x * gap_x + gap_y * gap_y)
        if not point:
            middle = math.sqrt(_to_line((px + qx) / 2, (py + qy) / 2, ax, ay, bx, by))
            gap = max(gap, middle - math.sqrt((qx - px) ** 2 + (qy - py) ** 2) / 2)
        return gap - tree[k, RADIUS]
    least = _to_line(ax, ay, px, py, qx, qy)
    if not point:
        least = min(least, _to_line(bx, by, px, py, qx, qy))
        least = min(least, _to_line(px, py, ax, ay, bx, by), _to_line(qx, qy, ax, ay, bx, by))
        parted = _left_of(ax, ay, px, py, qx, qy) * _left_of(bx, by, px, py, qx, qy) < 0
        if parted and _left_of(px, py, ax, ay, bx, by) * _left_of(qx, qy, ax, ay, bx, by) < 0:
            least = 0.0
    return math.sqrt(least) - tree[k, RADIUS]


@kernel(_nrt=False)
def distance(tree: np.ndarray, ax: float, ay: float, bx: float, by: float, most: float) -> float:
    """From the line a to b to the nearest edge, up to `most`. It is negative only in a disc."""
    row, trail = 1, 0  # a bit for each level above, set where the other branch is still to be seen
    gap = _to_row(tree, 1, ax, ay, bx, by) if len(tree) > 1 else math.inf
    while True:
        if gap < most and 2 * row < len(tree):
            gap = _to_row(tree, 2 * row, ax, ay, bx, by)
            other = _to_row(tree, 2 * row + 1, ax, ay, bx, by)
            row, trail = 2 * row + (other < gap), 2 * trail + (max(gap, other) < most)
            gap = min(gap, other)
            continue
        most = min(most, gap)
        if trail == 0:
            return most
        while not trail & 1:
            row, trail = row >> 1, trail >> 1
        row, trail = row ^ 1, trail ^ 1
        gap = _to_row(tree, row, ax, ay, bx, by)


@kernel(_nrt=False)
def _is_inside(tree: np.ndarray, x: float, y: float) -> bool:
    """Whether the edges wind round the point, by those that pass east of it."""
    row, winding = 1, tree[0, _WINDING]
    while row and len(tree) > 1:
        ax, ay, bx, by = tree[row, AX], tree[row, AY], tree[row, BX], tree[row, BY]
        if 2 * row >= len(tree):
            if (ay <= y) != (by <= y) and (_left_of(x, y, ax, ay, bx, by) > 0) == (ay <= y):
                winding += 1 if ay <= y else -1
        elif ay <= y <= by and x <= bx:
            row *= 2
            continue
        while row & 1:
            row >>= 1
        row += row > 0
    return winding > 0


@kernel(inline="always")
def edge_room(frame: np.ndarray, x: float, y: float) -> float:
    """Distance to the area's nearest edge; negative outside."""
    return min(x, y, frame[WIDTH] - x, frame[HEIGHT] - y)


@kernel(inline="always")
def margin_of(bounds: Bounds, kind: int) -> float:
    return 0.0 if kind == AREA else bounds[ZONES][0, _MARGIN]


@kernel(like(BOUNDS, 0, 0.0, 0.0), _nrt=False)
def clearance(bounds: Bounds, kind: int, x: float, y: float) -> float:
    """From a point to one kind of limit, margin aside; negative beyond it."""
    if kind == AREA:
        return edge_room(bounds[AREA], x, y)
    tree = bounds[FENCES] if kind == FENCES else bounds[ZONES]
    gap = distance(tree, x, y, x, y, math.inf)
    return -abs(gap) if _is_inside(tree, x, y) else gap


@kernel(_nrt=False)
def line_clearance(
    bounds: Bounds, kind: int, ax: float, ay: float, bx: float, by: float, most: float
) -> float:
    """The same for a line from a point that is clear, up to `most`; 0 or less if it touches."""
    if kind == AREA:
        return min(edge_room(bounds[AREA], ax, ay), edge_room(bounds[AREA], bx, by), most)
    return distance(bounds[FENCES] if kind == FENCES else bounds[ZONES], ax, ay, bx, by, most)


@kernel(_nrt=False)
def zone_room_under(bounds: Bounds, x: float, y: float, most: float) -> float:
    """From a point that is clear to the margin of the nearest fence or zone, up to `most`."""
    margin = margin_of(bounds, ZONES)
    gap = distance(bounds[ZONES], x, y, x, y, most + margin)
    return distance(bounds[FENCES], x, y, x, y, gap) - margin


@kernel(inline="always")
def zone_room(bounds: Bounds, x: float, y: float) -> float:
    return zone_room_under(bounds, x, y, math.inf)


@kernel(like(BOUNDS, np.zeros((2, 2))))
def along_track(bounds: Bounds, track: np.ndarray) -> np.ndarray:
    """`[k, kind]`: the clearance at point 0 of a track, and then of the line to each point k."""
    found = np.empty((len(track), 3))
    for kind in range(3):
        ax, ay, before = math.nan, math.nan, math.inf
        for k in range(len(track)):
            bx, by = track[k, 0], track[k, 1]
            here = clearance(bounds, kind, bx, by)
            least = min(before, here)
            found[k, kind] = line_clearance(bounds, kind, ax, ay, bx, by, least) if k else here
            ax, ay, before = bx, by, here
    return found


@kernel("void(f8[:, ::1])", _nrt=False)
def _box_up(tree: np.ndarray) -> None:
    """A box is round its edges' ends, and has the largest of their radii."""
    for row in range(len(tree) // 2 - 1, 0, -1):
        a, b = tree[2 * row], tree[2 * row + 1]
        for low, high in ((AX, BX), (AY, BY)):
            tree[row, low] = min(a[low], a[high], b[low], b[high])
            tree[row, high] = max(a[low], a[high], b[low], b[high])
        tree[row, RADIUS] = max(a[RADIUS], b[RADIUS])


def _tree(
    edges: np.ndarray, corner: tuple[float, float], winding: int, margin: float
) -> np.ndarray:
    count = len(edges)
    tree = np.zeros((max(2 * count, 1), 5))
    tree[0, _WINDING], tree[0, _MARGIN] = winding, margin
    if count:
        # The last row of the tree is not full, so its order begins part of the way along.
        order = np.roll(_z_order(edges), (1 << (count - 1).bit_length()) - count)
        np.subtract(edges[order], (*corner, *corner, 0.0), out=tree[count:])
        _box_up(tree)
    return tree


def _z_order(edges: np.ndarray) -> np.ndarray:
    """An order in which neighbours stay together."""
    middles = edges[:, AX : AY + 1] + edges[:, BX : BY + 1]
    middles -= middles.min(axis=0)
    bits = (middles * ((2**31 - 1) / (middles.max() or 1.0))).astype(np.int64)
    for shift in (16, 8, 4, 2, 1):
        bits = (bits | bits << shift) & (2**64 - 1) // (2**shift + 1)
    return np.argsort(bits[:, 0] << 1 | bits[:, 1], kind="stable")


def bounds_of(grid: Grid, outline: Outline, margin: float = 0.0) -> Bounds:
    corner = grid.x0, grid.y0
    return (
        np.array([grid.x1 - grid.x0, grid.y1 - grid.y0, grid.dx, grid.dy]),
        _tree(outline.fences, corner, outline.fence_count, margin),
        _tree(outline.zones, corner, 0, margin),
    )
