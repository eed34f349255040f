"""Outlines whose long edges lie so close that checking them takes the square of their number.

Shapely compares every two edges whose bounding boxes overlap. A coastline has a few such pairs for
each edge, and a star with thousands of spikes has thousands.
"""

from typing import Any

import numpy as np
import shapely

MOST_NEIGHBOURS = 1000  # edges whose boxes overlap that of the average edge
MOST_PAIRS = 200_000_000  # the same, summed over the edges
MOST_WIDTHS = 20_000  # the outline's length in diagonals of its box; marking cells grows with it
TOO_TANGLED = "its edges are too many and too close together to check"


def is_tangled(shape: Any) -> bool:
    count = shapely.get_num_coordinates(shape)
    if count <= MOST_NEIGHBOURS:
        return False
    west, south, east, north = shape.bounds
    if shape.length > MOST_WIDTHS * np.hypot(east - west, north - south):
        return True
    points, ring = shapely.get_coordinates(shapely.get_rings(shape), return_index=True)
    edges = np.stack([points[:-1], points[1:]])[:, ring[:-1] == ring[1:]]
    low, high = edges.min(axis=0), edges.max(axis=0)
    # As many random pairs as there are edges hold about as many overlaps as the average edge has.
    # They are the same pairs on every run.
    a, b = np.random.RandomState(0).randint(len(low), size=(2, len(low)))
    neighbours = ((low[a] <= high[b]) & (low[b] <= high[a])).all(axis=1).sum()
    return bool(neighbours > min(MOST_NEIGHBOURS, MOST_PAIRS / len(low)))
