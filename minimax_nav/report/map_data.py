"""The page's grids, as deflated rows from the north. `assets/layers.js` reads them."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.report.raster import colour_limit, shrink
from minimax_nav.report.story import Maps, spread

MAX_MAP_BYTES = 1_000_000
COSTLY_SIDE = 400
LEVELS, NO_ROUTE = 127, 255


def learned_data(frames: Mapping[int, Maps], steps: np.ndarray, mission: Mission) -> dict[str, Any]:
    """`steps` are those of the points. A frame is shown from the first that is not before it."""
    by_point = {int(np.searchsorted(steps, step)): maps for step, maps in sorted(frames.items())}
    points = np.array(list(by_point))
    sensed, presumed, cost = map(np.array, zip(*by_point.values(), strict=True))
    top = max(colour_limit(mission.exemplars, cost[index], mission.speed) for index in (0, -1))
    levels = np.where(np.isfinite(cost), np.clip(cost / top, 0, 1) * (NO_ROUTE - 1), NO_ROUTE)
    if mission.learner == "paper":  # it presumes nothing, and doubts no detection
        presumed = (sensed > 0).astype(np.float32)
    chance, penalty = presumed.clip(0, 1) * LEVELS, sensed / (sensed.max() or 1) * LEVELS
    layers = chance.round(), np.ceil(penalty), levels.round()
    cells = np.stack([layer.astype(np.uint8) for layer in layers], axis=1)
    count = len(points)
    while True:
        chosen = spread(np.arange(len(points)), count)
        packed = _pack(np.diff(cells[chosen], axis=0, prepend=np.uint8(0)))
        if len(packed) <= MAX_MAP_BYTES:
            shown = points[chosen].tolist()
            return {"shape": cells.shape[2:], "top": top, "points": shown, "cells": packed}
        count //= 2


def explored_data(first: np.ndarray, steps: np.ndarray) -> dict[str, Any]:
    """The point from which each cell is explored; one past the last, if it never is."""
    return {"shape": first.shape, "cells": _pack(np.searchsorted(steps, first).astype("<u4"))}


def costly_data(cost: np.ndarray) -> dict[str, Any]:
    shades = np.ceil(shrink(cost, COSTLY_SIDE).clip(0, 1) * float(LEVELS)).astype(np.uint8)
    return {"shape": shades.shape, "cells": _pack(shades)}


def _pack(cells: np.ndarray) -> str:
    rows = np.flip(cells.swapaxes(-1, -2), -2)
    return base64.b64encode(zlib.compress(rows.tobytes())).decode()
