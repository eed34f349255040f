"""Stored passes, read in one mission's frame and on one vehicle's clock."""

from collections.abc import Mapping

import numpy as np

from minimax_nav.mapping.passes import PASS
from minimax_nav.mapping.share import UNATTRIBUTED, Header
from minimax_nav.mission.mission import Mission

CLOCK_SLACK = 60.0  # seconds by which a peer's stamps may be ahead and still say what came first


def read(
    parts: Mapping[Header, np.ndarray],
    mission: Mission,
    now: float,
    own_id: int | None,
    latest: Mapping[int, float],
) -> np.ndarray:
    """The rows as `PASS`, in the order to heed them. `latest` is each vehicle's last stamp."""
    passes, keys = [np.empty(0, PASS)], [np.empty((5, 0))]
    ranks = {vehicle_id: rank for rank, vehicle_id in enumerate(sorted(latest))}
    for header in sorted(parts, key=Header.sort_key):
        rows, vehicle_id = parts[header], header.vehicle_id
        placed, stamps = _placed(header, rows, mission), rows["time"]
        # Unattributed stamps may come from many clocks, so none of them moves another.
        ends = stamps if vehicle_id == UNATTRIBUTED else latest[vehicle_id]
        placed["time"] = np.where(ends > now, now - (ends - stamps), stamps)
        trusted = np.full(
            len(rows), vehicle_id == own_id or latest[vehicle_id] <= now + CLOCK_SLACK
        )
        rank = np.full(len(rows), ranks[vehicle_id])
        passes.append(placed)
        keys.append(np.array([rows["serial"], stamps, rank, placed["time"], trusted]))
    return np.concatenate(passes).take(np.lexsort(np.hstack(keys)))


def _placed(header: Header, rows: np.ndarray, mission: Mission) -> np.ndarray:
    passes = rows[list(PASS.names or ())].astype(PASS)
    if header.origin and mission.origin and header.origin != mission.origin:
        from minimax_nav.zones.geo import to_lat_lon, to_local

        degrees = to_lat_lon(header.origin, rows["x"], rows["y"])
        passes["x"], passes["y"] = to_local(mission.origin, *degrees)
    if (header.threshold, header.danger) != (mission.sensor.threshold, mission.sensor.danger):
        passes["level"] = np.nan
    return passes
