"""Flights, one after another, on one clock and in the mission's frame."""

from collections.abc import Sequence

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.recording.autopilot.sorties import Sortie
from minimax_nav.recording.survey import Survey, poses_of, thinned
from minimax_nav.zones.geo import track_to_local

MAX_POSES = 1_000_000


def surveys_of(sorties: Sequence[Sortie], mission: Mission, origin: Origin) -> tuple[Survey, ...]:
    """Their clock reads a sample time at the first fix, since a stamp of zero means now."""
    surveys: list[Survey] = []
    for sortie in sorties:
        times, degrees = sortie.fixes
        stamps = times - sorties[0].fixes.times[0] + mission.sample_time
        if surveys:
            # A clock cannot go back, so flights that were flown together take turns.
            stamps += max(surveys[-1].stamps[-1] + 2 * mission.max_pose_age - stamps[0], 0)
        places = track_to_local(origin, degrees)
        read_at, readings = sortie.readings.where(np.isfinite(sortie.readings.values))
        owners = poses_of(read_at, times, mission)
        surveys.append(Survey(stamps, places, readings, owners, thinned(stamps, places, mission)))
    if (poses := sum(len(survey.kept) for survey in surveys)) > MAX_POSES:
        raise InputError(f"makes {poses:,} poses; allowed in one replay: {MAX_POSES:,}")
    return tuple(surveys)
