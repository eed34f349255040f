"""Maps over the exemplar grid, cut down to what a picture can show."""

import numpy as np

from minimax_nav.zones.grid import Grid


def shrink(values: np.ndarray, side: int, keep: np.ufunc = np.maximum) -> np.ndarray:
    """At most `side` cells a side, each the `keep` of those it covers: thin zones stay visible."""
    for _ in range(2):
        if len(values) > side:
            # Several times faster than `reduceat`, which would walk across the rows.
            bands = np.split(values, np.arange(1, side) * len(values) // side)
            values = np.array([keep.reduce(band) for band in bands])
        values = values.T
    return values


def colour_limit(grid: Grid, cost_to_go: np.ndarray, speed: float) -> float:
    """The top of a cost-to-go colour scale, which the penalties inside zones would swamp."""
    finite = cost_to_go[np.isfinite(cost_to_go)]
    crossing = grid.diagonal / speed
    if not finite.any():
        return crossing
    usual = finite[finite <= max(1.5 * crossing, 2 * np.median(finite))]
    return float(usual.max()) or crossing
