"""A flight's exposure, as far as its poses and readings show it."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.sim.record import Blank

GAP = 2.5  # usual periods between two poses; one pose that is lost makes no gap


class Exposure(NamedTuple):
    seconds: float  # NaN if none was measured, but some may have been missed
    unmeasured: float  # seconds of the flight that no reading speaks for
    doubts: list[str]  # why
    blanks: tuple[Blank, ...]  # and where


def nearest(times: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `others`, the index of the nearest of the rising `times`."""
    return np.searchsorted((times[:-1] + times[1:]) / 2, others)


def exposure_of(clock: np.ndarray, penalties: np.ndarray, mission: Mission) -> Exposure:
    """Each pose's penalty counts for the time since the pose before, but not through a gap.

    A pose that has none, NaN, takes the nearest that would not have been stale in flight.
    `penalties` may go on past the end of `clock`, as after an arrival.
    """
    unread = f"{np.isnan(penalties).sum():,} of {len(penalties):,} poses had no reading"
    penalties = penalties[: len(clock)]
    periods, doubts = np.diff(clock, prepend=clock[0]), []
    usual = np.median(periods[periods > 0]) if periods.any() else 0.0
    gaps = periods > max(GAP * usual, mission.max_pose_age)
    if gaps.any():
        doubts.append(_gaps_in_words(clock - clock[0], periods * gaps))
    weights = np.where(gaps, usual, periods)
    read = np.isfinite(penalties)
    if read.any():
        source = np.flatnonzero(read)[nearest(clock[read], clock)]
        reach = mission.max_penalty_age if mission.max_penalty_age < math.inf else GAP * usual
        penalties = np.where(np.abs(clock[source] - clock) <= reach, penalties[source], math.nan)
    known = np.isfinite(penalties)
    if weights[~known].any():
        doubts.append(unread)
    seconds = float(penalties[known] @ weights[known])
    missed = periods - weights * known
    unmeasured = float(missed.sum())
    seconds = math.nan if unmeasured and not seconds else seconds
    return Exposure(seconds, unmeasured, doubts, _blanks(missed, gaps, ~known))


def stretches(marked: np.ndarray) -> list[list[int]]:
    """The first index of each run of true values, and the index after its last."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    found: list[list[int]] = edges.reshape(-1, 2).tolist()
    return found


def _blanks(missed: np.ndarray, gaps: np.ndarray, unread: np.ndarray) -> tuple[Blank, ...]:
    """A pose's seconds are those since the pose before, so a blank begins one pose earlier."""
    found = (
        Blank(max(first - 1, 0), end - 1, float(missed[first:end].sum()), located)
        for marked, located in ((gaps, False), (unread & ~gaps, True))
        for first, end in stretches(marked)
    )
    return tuple(sorted(blank for blank in found if blank.seconds))


def _gaps_in_words(elapsed: np.ndarray, gaps: np.ndarray) -> str:
    count, end = np.count_nonzero(gaps), gaps.argmax()
    longest = f"{gaps[end]:,.1f} s, from {elapsed[end - 1]:,.1f} s in"
    if count == 1:
        return f"the poses have a gap of {longest}"
    return f"the poses have {count:,} gaps, the longest of {longest}"
