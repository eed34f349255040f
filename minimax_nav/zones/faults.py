"""Features that cannot be read. One that is far from the area need not refuse a whole country."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number
from minimax_nav.zones.shapes import MOST_NAMED

UNKNOWN_RADIUS = 100_000.0  # metres; how far a point may reach if its radius cannot be read
_METRES_A_DEGREE = 110_000.0  # of latitude, at least

Box = tuple[float, float, float, float]  # degrees: west, south, east and north


class Fault(NamedTuple):
    message: str
    bounds: Box

    @classmethod
    def at(cls, message: str, coordinates: Any, radius: Any = 0.0) -> "Fault":
        """Raises the fault unless the coordinates tell where it is."""
        points = np.array(list(_positions(coordinates)))
        if not (len(points) and (np.abs(points) <= (180, 90)).all()):
            raise InputError(message)
        reach = as_number(radius) if as_number(radius) >= 0 else UNKNOWN_RADIUS
        return cls(message, _box_round(points, reach))


def _box_round(points: np.ndarray, reach: float) -> Box:
    """It holds all within `reach` metres of the points, which are longitude and latitude."""
    (west, south), (east, north) = points.min(axis=0), points.max(axis=0)
    along = reach / _METRES_A_DEGREE
    south, north = south - along, north + along
    across = along / math.cos(math.radians(min(max(-south, north), 90)))
    west, east = west - across, east + across
    if east - west > 180 or max(-west, east) > 180:  # it may go either way round
        west, east = -180, 180
    return west, south, east, north


def _positions(given: Any) -> Iterator[tuple[float, float]]:
    """Every list in it that begins with two numbers, however deep."""
    if isinstance(given, list) and given:
        pair = as_number(given[0]), as_number(given[1]) if len(given) > 1 else math.nan
        if math.isnan(sum(pair)):
            for part in given:
                yield from _positions(part)
        else:
            yield pair


def first_within(faults: Sequence[Fault], lat: float, lon: float, reach: float) -> Fault | None:
    """One that may come within `reach` metres of a place."""
    near = np.array(_box_round(np.array([[lon, lat]]), reach))
    boxes = np.array([fault.bounds for fault in faults])
    apart = ((boxes[:, 2:] < near[:2]) | (boxes[:, :2] > near[2:])).any(axis=1)
    return None if apart.all() else faults[int(apart.argmin())]


def far_warnings(faults: Sequence[Fault]) -> Iterator[str]:
    for fault in faults[:MOST_NAMED]:
        yield f"skipped, as it is far from the area: {fault.message}"
    if len(faults) > MOST_NAMED:
        yield f"skipped {len(faults) - MOST_NAMED:,} more invalid features far from the area"
