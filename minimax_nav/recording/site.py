"""A mission made from the tracks, for a log that comes with none."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.settings import overridden
from minimax_nav.zones.geo import track_to_local

LEAST_MARGIN = 50.0  # m round the tracks
LARGEST_SIDE = 2e6  # m; no flat map holds further
SLOWEST = 2.0  # m/s


def mission_round(
    tracks: Sequence[tuple[np.ndarray, np.ndarray]],
    reading_times: Sequence[np.ndarray],
    overrides: Mapping[str, str],
) -> Mission:
    """Each track is its times, and rows of latitude and longitude.

    The origin and the goal are where the first begins, so the cost-to-go is that of coming home.
    """
    origin = Origin(*tracks[0][1][0].round(7).tolist())
    places = [track_to_local(origin, degrees) for _, degrees in tracks]
    times = [track[0] for track in tracks]
    low = np.min([track.min(axis=0) for track in places], axis=0).round(1)
    high = np.max([track.max(axis=0) for track in places], axis=0).round(1)
    if (side := (high - low).max()) > LARGEST_SIDE:
        raise InputError(
            f"its positions span {side / 1000:,.0f} km; allowed with no mission: "
            f"{LARGEST_SIDE / 1000:,.0f} km"
        )
    speed = math.ceil(max(SLOWEST, *map(_top_speed, times, places)))
    margin = max(LEAST_MARGIN, side / 10, 4 * speed)
    west, south = (np.floor((low - margin) / 10) * 10).tolist()
    east, north = (np.ceil((high + margin) / 10) * 10).tolist()
    sample_time = max(1.0, usual_period(times))
    data = {
        "origin": {"lat": origin.lat, "lon": origin.lon},
        "area": {"x": [west, east], "y": [south, north]},
        "goal": {"x": 0, "y": 0, "radius": round(margin / 10)},
        "speed": speed,
        "sample_time": sample_time,
        "penalty_timeout": 3 * max(sample_time, usual_period(reading_times)),
    }
    return Mission.from_dict(overridden(data, overrides), "the mission made from the track")


def usual_period(clocks: Sequence[np.ndarray]) -> float:
    """The longest of the clocks' median periods, in whole tenths of a second."""
    periods = [np.median(np.diff(times)) for times in clocks if len(times) > 2]
    return round(float(max(periods, default=0.0)), 1)


def _top_speed(times: np.ndarray, places: np.ndarray) -> float:
    """Over about a second at a time, and with the rare glitch aside."""
    rows = np.flatnonzero(np.diff(np.floor(times), prepend=math.nan))
    speeds = np.hypot(*np.diff(places[rows], axis=0).T) / np.diff(times[rows]).clip(0.5)
    return float(np.sort(speeds)[(len(speeds) - 1) * 98 // 100]) if len(speeds) else 0.0
