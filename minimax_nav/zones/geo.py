"""Latitude and longitude to local metres and back. Arguments are numbers or arrays."""

from functools import lru_cache
from typing import Any, Protocol

import pyproj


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


def to_lat_lon(origin: Place, x: Any, y: Any) -> tuple[Any, Any]:
    lon, lat = _projection(origin.lat, origin.lon)(x, y, inverse=True)
    return lat, lon
