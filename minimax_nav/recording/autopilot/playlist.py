"""Flights, one after another, as poses with their readings."""

from collections.abc import Iterator, Sequence

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Event, NewFlight, Pose, Reading
from minimax_nav.mapping.cells import cell_size
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.recording.autopilot.log import Series
from minimax_nav.recording.autopilot.sorties import Sortie
from minimax_nav.recording.exposure import nearest
from minimax_nav.zones.geo import to_local

MAX_POSES = 1_000_000
READINGS_A_POSE = 8


def events_of(sorties: Sequence[Sortie], mission: Mission, origin: Origin) -> list[Event]:
    """Their clock reads a sample time at the first fix, since a stamp of zero means now."""
    tracks = [_thinned(sortie.fixes, mission, origin) for sortie in sorties]
    if (poses := sum(len(track.times) for track in tracks)) > MAX_POSES:
        raise InputError(f"makes {poses:,} poses; allowed in one replay: {MAX_POSES:,}")
    events: list[Event] = []
    for sortie, track in zip(sorties, tracks, strict=True):
        stamps = track.times - sorties[0].fixes.times[0] + mission.sample_time
        if events:
            # A clock cannot go back, so flights that were flown together take turns.
            stamps += max(events[-1].now + 2 * mission.max_pose_age - stamps[0], 0)
            events.append(NewFlight(float(stamps[0])))
        readings = _at_poses(sortie.readings, track.times, mission.max_pose_age / 2)
        for now, (x, y), own in zip(stamps.tolist(), track.values.tolist(), readings, strict=True):
            events += [Reading(now, now, value) for value in own]
            events.append(Pose(now, now, x, y))
    return events


def _thinned(fixes: Series, mission: Mission, origin: Origin) -> Series:
    """In metres: a fix for each sample time, or for each evidence cell that is flown sooner."""
    places = np.column_stack(to_local(origin, *fixes.values.T))
    strides = np.hypot(*np.diff(places, axis=0).T)
    steps = np.maximum(np.diff(fixes.times) / mission.sample_time, strides / cell_size(mission))
    kept = np.r_[True, np.diff(np.floor(np.r_[0, steps.cumsum()] + 1e-3)) > 0]
    kept |= np.r_[steps > 1, True]  # so that a gap is not made longer
    return Series(fixes.times, places).where(kept)


def _at_poses(readings: Series, times: np.ndarray, reach: float) -> Iterator[list[float]]:
    """For each pose, the readings that are nearest to it; of very many, some evenly spread."""
    poses = nearest(times, readings.times)
    near = (np.abs(times[poses] - readings.times) <= reach) & np.isfinite(readings.values)
    values, edges = readings.values[near], poses[near].searchsorted(np.arange(len(times) + 1))
    for first, count in zip(edges.tolist(), np.diff(edges).tolist(), strict=False):
        stride = -(-count // READINGS_A_POSE) or 1
        yield values[first : first + count : stride].tolist()
