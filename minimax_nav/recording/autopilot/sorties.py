"""A log cut into flights, from take-off to landing, and dated."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.recording.autopilot.log import Log, Series
from minimax_nav.recording.recording import EARLIEST_UNIX_TIME

EARTH_RADIUS = 6.371e6  # m
SHORTEST_LANDING = 5.0  # s; a landing detector flickers on a bounce
LONGEST_GAP = 600.0  # s without a fix, after which it is another flight
FEWEST_FIXES = 3
CARRIED = 50.0  # m; a receiver that stands still wanders less
TOP_SPEED, LARGEST_RESET = 200.0, 100.0  # m/s and m; a longer step is a glitch, or spoofing


@dataclass(frozen=True, eq=False)
class Sortie:
    """Its times are Unix times."""

    name: str  # of its log
    fixes: Series
    readings: Series

    @cached_property
    def places(self) -> np.ndarray:
        return in_space(self.fixes.values)


def in_space(degrees: np.ndarray) -> np.ndarray:
    """Metres from the centre of a round earth, in which distances need no origin."""
    lat, lon = np.radians(degrees).T
    ring = np.cos(lat)
    return EARTH_RADIUS * np.column_stack([ring * np.cos(lon), ring * np.sin(lon), np.sin(lat)])


def sorties_of(log: Log, name: str, saved: float, now: float) -> tuple[list[Sortie], list[str]]:
    """With notes, as a log's. One that holds no date is taken to end when it was `saved`."""
    if not len(log.fixes.times):
        raise InputError("has no position with a GPS fix")
    notes = list(log.notes)
    fixes, readings, flying = map(_in_order, (log.fixes, log.readings, log.flying))
    if (np.diff(log.fixes.times) < -1).any():
        notes.append("has times that go back, so its positions are sorted by time")
    if not flying.values.any():
        _check_moved(fixes)
        notes.append("shows no take-off, but it moved, so all of it is read")
        spans = [(-math.inf, math.inf)]
    elif (spans := list(_aloft(flying)))[-1][1] == math.inf:
        notes.append("ends in flight, so it may be cut short")
    parts = [part for span in spans for part in _unbroken(_during(fixes, *span))]
    tracks = [track for part in parts if len((track := _reachable(part)).times) >= FEWEST_FIXES]
    if not tracks:
        raise InputError("has no position with a GPS fix while it flew")
    if wild := sum(len(part.times) for part in parts) - sum(len(track.times) for track in tracks):
        notes.append(f"has {wild:,} positions that it cannot have flown to, which are left out")
    epoch, end = log.epoch, tracks[-1].times[-1]
    if not EARLIEST_UNIX_TIME <= epoch + end <= now + 86_400:
        epoch = min(saved, now) - end
        notes.append("holds no date, so it is dated by its file")
    sorties = [
        Sortie(name, _dated(track, epoch), _dated(_during(readings, *track.times[[0, -1]]), epoch))
        for track in tracks
    ]
    return sorties, notes


def _in_order(series: Series) -> Series:
    """Of several rows with one time, the last stands."""
    series = series.where(np.argsort(series.times, kind="stable"))
    return series.where(series.times != np.r_[series.times[1:], math.nan])


def _during(series: Series, start: float, end: float) -> Series:
    times = series.times
    return series.where(slice(times.searchsorted(start), times.searchsorted(end, "right")))


def _dated(series: Series, epoch: float) -> Series:
    return Series(series.times + epoch, series.values)


def _check_moved(fixes: Series) -> None:
    """A survey may be made on foot, but a test on the bench would only teach a false zone."""
    low, high = np.percentile(in_space(fixes.values), [5, 95], axis=0)
    if np.linalg.norm(high - low) < CARRIED:
        raise InputError("shows no take-off, and stays in one place")


def _aloft(flying: Series) -> Iterator[tuple[float, float]]:
    """Each take-off and its landing. The first and the last state stand beyond their times."""
    times = np.r_[-math.inf, flying.times[1:], math.inf]
    changes = np.diff(np.r_[0, flying.values, 0].astype(int))
    ups, downs = times[changes > 0], times[changes < 0]
    real = ups[1:] - downs[:-1] >= SHORTEST_LANDING
    return zip(ups[np.r_[True, real]], downs[np.r_[real, True]], strict=True)


def _unbroken(fixes: Series) -> Iterator[Series]:
    breaks = np.flatnonzero(np.diff(fixes.times) > LONGEST_GAP) + 1
    parts = zip(np.split(fixes.times, breaks), np.split(fixes.values, breaks), strict=True)
    return (Series(*part) for part in parts if len(part[0]))


def _reachable(fixes: Series) -> Series:
    """The longest stretch without a jump, and the others that an aircraft could join to it."""
    times, places = fixes.times, in_space(fixes.values)

    def jumps(one: np.ndarray | int, other: np.ndarray | int) -> np.ndarray:
        distance = np.linalg.norm(places[one] - places[other], axis=-1)
        return np.asarray(distance > LARGEST_RESET + TOP_SPEED * abs(times[one] - times[other]))

    rows = np.arange(len(times))
    stretches = np.split(rows, np.flatnonzero(jumps(rows[:-1], rows[1:])) + 1)
    longest = max(range(len(stretches)), key=lambda number: len(stretches[number]))
    kept = np.zeros(len(times), bool)
    for way in (1, -1):
        reached = stretches[longest][::way][0]
        for stretch in stretches[longest::way]:
            if not jumps(reached, stretch[::way][0]):
                kept[stretch], reached = True, stretch[::way][-1]
    return fixes.where(kept)
