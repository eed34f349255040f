"""The outlines of where a sampled level is above zero, by marching squares."""

import numpy as np

_Node = tuple[int, int]
_Edge = tuple[_Node, _Node]  # from a node inside to its neighbour outside


def outlines(xs: np.ndarray, ys: np.ndarray, levels: np.ndarray) -> list[np.ndarray]:
    """Closed (n, 2) rings round `levels[ix, iy] > 0`: anticlockwise, and clockwise round holes."""
    # A frame of no width, outside every zone, closes the rings along the edges.
    xs, ys = np.pad(xs, 1, "edge"), np.pad(ys, 1, "edge")
    levels = np.pad(np.nan_to_num(levels, nan=-1.0), 1, constant_values=-1.0)
    following, rings = _links(levels > 0), []
    while following:
        edge, edges = next(iter(following)), []
        while edge in following:
            edges.append(edge)
            edge = following.pop(edge)
        (ax, ay), (bx, by) = np.array(edges).transpose(1, 2, 0)
        share = levels[ax, ay] / (levels[ax, ay] - levels[bx, by])
        x, y = xs[ax] + share * (xs[bx] - xs[ax]), ys[ay] + share * (ys[by] - ys[ay])
        rings.append(np.column_stack([x, y]))
    return rings


def _links(inside: np.ndarray) -> dict[_Edge, _Edge]:
    """For each edge that an outline crosses, the one that it crosses next."""
    count = inside[:-1, :-1].astype(int) + inside[1:, :-1] + inside[1:, 1:] + inside[:-1, 1:]
    following = {}
    for ix, iy in np.argwhere(count % 4).tolist():
        corners = [(ix, iy), (ix + 1, iy), (ix + 1, iy + 1), (ix, iy + 1)]
        for side in range(4):
            if inside[corners[side - 1]] and not inside[corners[side]]:
                first = side - 1  # of this run of corners inside
                while inside[corners[first - 1]]:
                    first -= 1
                following[corners[side - 1], corners[side]] = corners[first], corners[first - 1]
    return following
