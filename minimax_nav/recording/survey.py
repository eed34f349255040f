"""A pilot's flight as arrays, and the poses and readings of it that a map needs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from minimax_nav.mapping.cells import cell_size
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.exposure import nearest

READINGS_A_POSE = 8


@dataclass(frozen=True, eq=False)
class Survey:
    """All of one flight that no navigator took part in."""

    stamps: np.ndarray  # of each pose, on the recording's clock
    places: np.ndarray  # (n, 2), in the mission's frame
    readings: np.ndarray  # raw, and in order
    owners: np.ndarray  # the pose of each reading; -1 if none was near
    kept: np.ndarray  # the poses that are learned from and drawn

    def penalties(self, mission: Mission) -> np.ndarray:
        """At each pose, the mean of its readings' penalties; NaN if it has none."""
        values, owners = self._counted(mission)
        sums = np.bincount(owners, mission.sensor.penalty(values), len(self.stamps))
        with np.errstate(invalid="ignore"):
            return np.asarray(sums / np.bincount(owners, minlength=len(self.stamps)))

    def samples(self, mission: Mission) -> tuple[np.ndarray, np.ndarray]:
        """The readings to learn from, and how many of them each kept pose has.

        Each takes those nearest to it: of very many, some evenly spread, with the worst penalty.
        """
        values, owners = self._counted(mission)
        halfway = (self.kept[:-1] + self.kept[1:]) // 2
        edges = np.r_[0, owners.searchsorted(halfway, "right"), len(values)]
        firsts, sizes = edges[:-1], np.diff(edges)
        strides = (-(-sizes // READINGS_A_POSE)).clip(1)
        counts = -(-sizes // strides)
        if (strides == 1).all():
            return values, counts
        firsts, sizes, strides, some = (a[sizes > 0] for a in (firsts, sizes, strides, counts))
        starts = some.cumsum() - some
        picks = strides.repeat(some).cumsum()
        picks += (firsts - picks[starts]).repeat(some)
        penalties: Any = mission.sensor.penalty(values)
        worst = np.maximum.reduceat(penalties, firsts)
        missed = np.maximum.reduceat(penalties[picks], starts) < worst
        peaks = np.flatnonzero(penalties == worst.repeat(sizes))
        peaks = peaks[peaks.searchsorted(firsts)]
        picks[(starts + (peaks - firsts) // strides)[missed]] = peaks[missed]
        return values[picks], counts

    def worst(self, mission: Mission) -> np.ndarray:
        """At each kept pose, the sample that is furthest into danger; NaN if it has none."""
        values, counts = self.samples(mission)
        pick = np.maximum if mission.sensor.danger == "above" else np.minimum
        worst = np.full(len(counts), math.nan)
        worst[counts > 0] = pick.reduceat(values, (counts.cumsum() - counts)[counts > 0])
        return worst

    def _counted(self, mission: Mission) -> tuple[Any, np.ndarray]:
        values = mission.sensor.all_checked(self.readings)
        counts = ~np.isnan(values) & (self.owners >= 0)
        return (values, self.owners) if counts.all() else (values[counts], self.owners[counts])


def poses_of(read_at: np.ndarray, stamps: np.ndarray, mission: Mission) -> np.ndarray:
    """For each reading's time, the nearest pose; -1 if nobody knows where it was taken."""
    poses = nearest(stamps, read_at)
    return np.where(np.abs(stamps[poses] - read_at) <= mission.max_pose_age / 2, poses, -1)


def stray(mission: Mission) -> float:
    """Metres from a kept pose, within which lie all that follow it and are not kept."""
    return 2 * cell_size(mission)


def thinned(stamps: np.ndarray, places: np.ndarray, mission: Mission) -> np.ndarray:
    """A pose for each sample time, or for each evidence cell that is flown sooner.

    Both sides of a gap, of a jump and of the goal's edge are kept too, and both ends.
    """
    (x, y), goal = places.T, mission.goal
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.sqrt(np.diff(x) ** 2 + np.diff(y) ** 2) / cell_size(mission)
        inside = (x - goal.x) ** 2 + (y - goal.y) ** 2 <= goal.radius**2
    period = min(mission.sample_time, mission.max_pose_age / 2)
    steps = np.fmin(np.maximum(steps, np.diff(stamps) / period), 2)
    leaps = (steps > 1) | np.diff(inside)
    kept = np.r_[True, np.diff(np.floor(steps.cumsum() + 1e-3), prepend=0) > 0]
    for shift in range(3):  # the pose after a jump is what confirms it
        kept[shift : len(leaps) + shift] |= leaps[: len(kept) - shift]
    kept[-1] = True
    return np.flatnonzero(kept)
