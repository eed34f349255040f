"""The positions in a CSV file: metres east and north, degrees, or PX4's north-east-down."""

import math
from collections.abc import Mapping

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.recording.table import Column, Table

_METRES = ("m", "metres", "meters")
_DEGREES = ("deg", "degrees", "°", "\N{REPLACEMENT CHARACTER}")  # the last is ° in a code page
METRES = {
    "x": Column(("x", "east"), _METRES, required=True),
    "y": Column(("y", "north"), _METRES, required=True),
}
DEGREES = {
    "lat": Column(("lat", "latitude"), _DEGREES, required=True),
    "lon": Column(("lon", "lng", "long", "longitude"), _DEGREES, required=True),
    "valid": Column(("lat_lon_valid",)),
}
# `vehicle_local_position`, as ulog2csv writes it.
PX4 = {
    "north": Column(("x", "north"), _METRES, required=True),
    "east": Column(("y", "east"), _METRES, required=True),
    "valid": Column(("xy_valid",), required=True),
    "ref_lat": Column(("ref_lat",)),
    "ref_lon": Column(("ref_lon",)),
}
_FASTEST_IN_DEGREES = 0.003  # a second: 330 m/s


def rows_where(chosen: np.ndarray) -> np.ndarray | slice:
    """An index that copies nothing in the usual case, which is every row."""
    return slice(None) if chosen.all() else chosen


def placed(places: np.ndarray) -> np.ndarray | slice:
    return rows_where(np.isfinite(places).all(axis=1))


def places_of(table: Table, mission: Mission) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's x and y in the mission's frame, NaN if it has none, and what was assumed."""
    values, notes = table.values, []
    if "x" in values:
        places = _paired(values["x"], values["y"])
        _check_not_degrees(table, places, mission)
        if table.names >= {"timestamp", "x", "y", "z"}:
            notes.append("x is read as east and y as north. If x is north, head it `north`.")
    elif mission.origin and (degrees := _degrees(table)) is not None:
        from minimax_nav.zones.geo import track_to_local

        known = placed(degrees)
        places = np.full_like(degrees, math.nan)
        places[known] = track_to_local(mission.origin, degrees[known])
    elif "north" in values:
        places = _if_valid(table, _paired(values["east"], values["north"]))
        notes.append(
            "The columns are PX4's north-east-down, so x is read as north and y as east, "
            "from the mission's (0, 0)."
        )
    else:
        raise InputError("has latitudes and longitudes, so the mission needs origin: {lat, lon}")
    return places, tuple(notes)


def mission_of(table: Table, overrides: Mapping[str, str]) -> Mission:
    """Only headings can say that numbers are degrees."""
    degrees = _degrees(table) if table.names else None
    if degrees is None:
        raise InputError(
            "holds no mission, nor latitudes to make one from; give one with --mission"
        )
    from minimax_nav.recording.site import mission_round

    times, known = table.values["time"], placed(degrees)
    if not len(times[known]):
        raise InputError("has no position with a GPS fix")
    read = rows_where(np.isfinite(table.values["penalty"]))
    return mission_round([(times[known], degrees[known])], [times[read]], overrides)


def _degrees(table: Table) -> np.ndarray | None:
    """Each row's latitude and longitude, if the file gives them."""
    values = table.values
    if "lat" in values:
        return _if_valid(table, _on_earth(table, "lat", "lon"))
    if not values.keys() >= {"ref_lat", "ref_lon"}:
        return None
    from minimax_nav.zones.geo import to_lat_lon

    origins = _on_earth(table, "ref_lat", "ref_lon")
    known = np.isfinite(origins).all(axis=1)
    degrees = np.full_like(origins, math.nan)
    changes = known & np.r_[True, np.diff(origins, axis=0).any(axis=1)]
    for origin in np.unique(origins[changes], axis=0):
        rows = (origins == origin).all(axis=1)
        metres = values["east"][rows], values["north"][rows]
        degrees[rows] = np.column_stack(to_lat_lon(Origin(*origin.tolist()), *metres))
    return _if_valid(table, degrees) if known.any() else None


def _on_earth(table: Table, lat: str, lon: str) -> np.ndarray:
    """Zeros are what a receiver gives until it has a fix."""
    for key, most in ((lat, 90), (lon, 180)):
        if (wrong := np.abs(table.values[key]) > most).any():
            raise InputError(
                f"line {table.lines[wrong.argmax()]}: {key} is {table.values[key][wrong][0]:.10g}; "
                f"allowed: degrees from -{most} to {most}"
            )
    degrees = _paired(table.values[lat], table.values[lon])
    degrees[~degrees.any(axis=1)] = math.nan
    return degrees


def _paired(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Stored by columns, since NumPy is slow along rows of two."""
    return np.array([one, other]).T


def _if_valid(table: Table, places: np.ndarray) -> np.ndarray:
    if "valid" in table.values:
        places[table.values["valid"] == 0] = math.nan
    return places


def _check_not_degrees(table: Table, places: np.ndarray, mission: Mission) -> None:
    """Degrees show as a vehicle that moves all the time, but only by millimetres."""
    posed = rows_where(np.isfinite(places).all(axis=1) & places.any(axis=1))
    places = places[posed]
    if not len(places) or np.abs(places).max() > 180 or np.ptp(places, axis=0).max() > 2:
        return
    periods = np.diff(table.values["time"][posed])
    strides = np.hypot(*np.diff(places.T))
    moves = (periods > 0) & (strides > 0)
    if not moves.any():
        return
    speed = np.median(strides[moves] / periods[moves])
    if speed < min(_FASTEST_IN_DEGREES, mission.speed / 100):
        x, y = table.headings["x"], table.headings["y"]
        raise InputError(
            f"the columns {x!r} and {y!r} look like degrees, as in ({places[0, 0]:.10g}, "
            f"{places[0, 1]:.10g}); allowed: metres, or degrees under the headings lat and lon"
        )
