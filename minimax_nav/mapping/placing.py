"""Stored passes, read in one mission's frame and on one vehicle's clock."""

from collections.abc import Iterable, Mapping

import numpy as np

from minimax_nav.mapping.erasure import Erasure
from minimax_nav.mapping.passes import PASS
from minimax_nav.mapping.share import UNATTRIBUTED, Header
from minimax_nav.mission.mission import Mission, Origin

CLOCK_SLACK = 60.0  # seconds by which a peer's stamps may be ahead and still say what came first


def read(
    parts: Mapping[Header, np.ndarray],
    mission: Mission,
    now: float,
    own_id: int | None,
    latest: Mapping[int, float],
    erasures: Iterable[Erasure],
) -> np.ndarray:
    """The rows as `PASS`, in the order to heed them. `latest` is each vehicle's last stamp."""
    passes, keys = [np.empty(0, PASS)], [np.empty((5, 0))]
    ranks = {vehicle_id: rank for rank, vehicle_id in enumerate(sorted(latest))}
    for header in sorted(parts, key=Header.sort_key):
        rows, vehicle_id = _unerased(header, parts[header], erasures), header.vehicle_id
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
    passes["x"], passes["y"] = moved(rows["x"], rows["y"], header.origin, mission.origin)
    if (header.threshold, header.danger) != (mission.sensor.threshold, mission.sensor.danger):
        passes["level"] = np.nan
    return passes


def _unerased(header: Header, rows: np.ndarray, erasures: Iterable[Erasure]) -> np.ndarray:
    """Where a zone was deleted, its alarms go, and its clear passes lose their levels."""
    erased, places = np.zeros(len(rows), bool), {}
    for erasure in erasures:
        if erasure.concerns(header.vehicle_id):
            if erasure.origin not in places:
                places[erasure.origin] = moved(rows["x"], rows["y"], header.origin, erasure.origin)
            erased |= erasure.covers(*places[erasure.origin]) & (rows["time"] <= erasure.time)
    if not erased.any():
        return rows
    rows = rows.copy()
    rows["level"][erased] = np.nan
    return rows[~erased | (rows["alarms"] == 0)]


def moved(
    x: np.ndarray, y: np.ndarray, old: Origin | None, new: Origin | None
) -> tuple[np.ndarray, np.ndarray]:
    if not (old and new and old != new):
        return x, y
    from minimax_nav.zones.geo import to_lat_lon, to_local

    return to_local(new, *to_lat_lon(old, x, y))
