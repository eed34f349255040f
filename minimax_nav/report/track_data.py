"""The points of the page's tracks and time charts, thinned to a number that does not grow."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from minimax_nav.guidance.command import Hold
from minimax_nav.report.account import Account
from minimax_nav.report.events import filtered
from minimax_nav.report.story import spread
from minimax_nav.report.words import rounded

MAX_POINTS = 40_000
MAX_HITS = 2000
# What holds on the way to a point from the one before. `assets/model.js` has the same bits.
FILTERED, HELD, UNREAD, GAP = 1, 2, 4, 8


class Points:
    """`steps` has each point's sample in the whole run. Every event is at a point."""

    def __init__(self, accounts: Sequence[Account]) -> None:
        self._accounts = accounts
        detections = np.concatenate([account.flight.detections for account in accounts])
        self._hits = spread(np.flatnonzero(detections), MAX_HITS)
        # An equal share, so that a flight which never ends does not thin the others.
        share = max(MAX_POINTS // len(accounts), 2)
        self._own = [_chosen(account, share, self._hits) for account in accounts]
        self.steps = np.concatenate([a.offset + own for a, own in self._flights()])
        self.places = np.concatenate([a.places(own) for a, own in self._flights()])

    def at(self, step: float) -> int:
        """The first point that is not before a step of the run."""
        return int(np.searchsorted(self.steps, step))

    def data(self, corner: np.ndarray, unit: float) -> dict[str, Any]:
        """Whole numbers that change little are given as differences."""
        x, y = np.rint((self.places - corner) / unit).astype(np.int64).T
        commands = [
            a.flight.commands[min(n, len(a.flight.commands) - 1)]
            for a, own in self._flights()
            for n in own.astype(int).tolist()
        ]
        margins = [round(c.margin, 1) if math.isfinite(c.margin) else None for c in commands]
        waypoints = np.array([command.waypoint for command in commands])
        return {
            "unit": unit,
            "x": _differences(x),
            "y": _differences(y),
            "ms": _differences(np.concatenate([a.clock(own) for a, own in self._flights()])),
            "reading": [reading for pair in self._flights() for reading in _readings(*pair)],
            "flags": np.concatenate([_flags(*pair) for pair in self._flights()]).tolist(),
            "margin": margins if set(margins) != {None} else [],
            "waypoint": _differences(waypoints) if waypoints.any() else [],
            "hits": np.searchsorted(self.steps, self._hits).tolist(),
        }

    def _flights(self) -> list[tuple[Account, np.ndarray]]:
        return list(zip(self._accounts, self._own, strict=True))


def _chosen(account: Account, share: int, hits: np.ndarray) -> np.ndarray:
    """Of each stretch, the sample with the worst reading, so that no peak is thinned away."""
    flight, count = account.flight, len(account.track)
    steps: Any = np.arange(count)
    if count > share:
        readings: Any = flight.penalties
        levels = np.nan_to_num(flight.sensor.level(readings), nan=-np.inf)
        edges = np.linspace(0, count, share - 1).astype(int).tolist()
        steps = [0, count - 1, *(a + levels[a:b].argmax() for a, b in pairwise(edges))]
    own = hits[slice(*np.searchsorted(hits, [account.offset, account.offset + count]))]
    events = [event.step for event in account.events]
    ends: dict[float, int] = {blank.first: blank.last for blank in flight.blanks}
    events += [ends[step] for step in events if step in ends]
    return np.unique(np.concatenate([steps, own - account.offset, events]))


def _differences(values: np.ndarray) -> list[int]:
    listed: list[int] = np.diff(values, prepend=0).tolist()
    return listed


def _readings(account: Account, steps: np.ndarray) -> list[float | None]:
    """A point between two samples has the earlier one's."""
    flight = account.flight
    readings = map(flight.sensor.checked, flight.penalties[steps.astype(int)].tolist())
    return [each if each is None else rounded(each, flight.sensor) for each in readings]


def _flags(account: Account, steps: np.ndarray) -> np.ndarray:
    flight = account.flight
    lines = np.zeros(len(flight.times), int)  # from each sample to the next
    lines[np.flatnonzero(filtered(flight))] |= FILTERED
    if account.first("hold"):
        held = (None, Hold.HOME, Hold.NOT_ENGAGED)
        lines[[n for n, command in enumerate(flight.commands) if command.hold not in held]] |= HELD
    for blank in flight.blanks:
        lines[blank.first : blank.last] |= UNREAD if blank.located else GAP
    flags, first, end = np.zeros(len(steps), int), steps.astype(int), np.ceil(steps).astype(int)
    for flag in (FILTERED, HELD, UNREAD, GAP):
        before = np.concatenate([[0], np.cumsum(lines & flag)])
        flags[1:] |= flag * (before[end[1:]] > before[first[:-1]])
    return flags
