"""Latitude and longitude to local metres and back. Arguments are numbers or arrays."""

from functools import lru_cache
from typing import Any, Protocol

import numpy as np
import pyproj

_PATCH = 0.001  # degrees a side; over so little the projection is linear to a millimetre


class Place(Protocol):
    """A point in WGS 84 degrees, such as the mission's `origin`."""

    @property
    def lat(self) -> float: ...
    @property
    def lon(self) -> float: ...


@lru_cache(maxsize=8)
def _projection(lat: float, lon: float) -> pyproj.Proj:
    # Distance and bearing from the origin are true, and it stays defined far from it.
    return pyproj.Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")


def to_local(origin: Place, lat: Any, lon: Any) -> tuple[Any, Any]:
    """Metres east and north of `origin`."""
    x, y = _projection(origin.lat, origin.lon)(lon, lat)
    return x, y


def track_to_local(origin: Place, degrees: np.ndarray) -> np.ndarray:
    """`to_local` for rows of latitude and longitude, and far faster where they lie close.

    Each stretch within one patch is placed by the projection's slopes at its first point.
    """
    lat, lon = degrees.T
    moved = (np.diff(np.floor(lat / _PATCH)) != 0) | (np.diff(np.floor(lon / _PATCH)) != 0)
    firsts = np.flatnonzero(np.r_[True, moved])
    if 4 * len(firsts) > len(degrees):
        return np.column_stack(to_local(origin, lat, lon))
    sizes, anchors = np.diff(firsts, append=len(degrees)), degrees[firsts]
    exact = np.array(to_local(origin, *anchors.T))
    places = exact.repeat(sizes, axis=1)
    for axis, column in enumerate((lat, lon)):
        step = np.copysign(_PATCH / 2, -anchors) * np.eye(2)[axis]  # away from the poles
        slopes = (np.array(to_local(origin, *(anchors + step).T)) - exact) / step[:, axis]
        offsets = column - anchors[:, axis].repeat(sizes)
        for place, slope in zip(places, slopes, strict=True):
            place += slope.repeat(sizes) * offsets
    return places.T


def to_lat_lon(origin: Place, x: Any, y: Any) -> tuple[Any, Any]:
    lon, lat = _projection(origin.lat, origin.lon)(x, y, inverse=True)
    return lat, lon
