"""What happened in a flight, moment by moment, in plain words."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.feed import DISTRUSTED
from minimax_nav.mission.clearance import AREA, FENCES, ZONES
from minimax_nav.mission.waypoints import numbered
from minimax_nav.recording.exposure import stretches
from minimax_nav.report.breaches import Contact
from minimax_nav.report.words import amount, rounded
from minimax_nav.sim.record import Flight

LULL = 3.0  # s; detections, or the filter's commands, that are closer than this are one event
BREACHES = LEFT, ENTERED = "left", "entered"  # the kinds of event
_BROKEN = {AREA: "Left the area", FENCES: "Left the fence", ZONES: "Entered a known zone"}
_LIMITS = {AREA: "the area's edge", FENCES: "the fence", ZONES: "a known zone"}
_HOLDS: dict[Hold | None, str] = {
    Hold.STALE_POSE: ", as no position came",
    Hold.BAD_POSE: ", as the position was of no use",
    Hold.STALE_PENALTY: ", as the sensor gave no reading",
    Hold.POSITION_JUMP: ", as the position jumped",
    Hold.NO_PROGRESS: ", as it was getting no nearer",
    Hold.NO_ROUTE: ", as there was no way to go",
}


class Event(NamedTuple):
    step: float  # the flight's sample; a fraction is a moment between two
    kind: str
    text: str


def happenings(flight: Flight) -> Iterator[Event]:
    """All that the readings and the commands show."""
    for source in (_detections, _blanks, _holds, _filterings, _waypoints, _announcements):
        yield from source(flight)


def of_limits(breaches: Sequence[Contact], nearest: Contact) -> Iterator[Event]:
    for depth, step, kind in breaches:
        by = f", by up to {amount(-depth, 'm')}" if depth else ""
        yield Event(step, LEFT if kind == AREA else ENTERED, _BROKEN[kind] + by)
    if not breaches:
        gap, limit = nearest.clearance, _LIMITS[nearest.kind]
        side = "from" if gap >= 0 else "on the wrong side of"
        text = f"Least clearance: {amount(abs(gap), 'm')} {side} {limit}"
        yield Event(nearest.step, "nearest", text)


def _lasted(flight: Flight, first: int, end: int) -> str:
    """From sample `first` to sample `end`, or to the last."""
    return amount(flight.times[min(end, len(flight.times) - 1)] - flight.times[first], "s")


def _spells(flight: Flight, marked: np.ndarray) -> list[list[int]]:
    spells: list[list[int]] = []
    for first, end in stretches(marked):
        if spells and flight.times[first] - flight.times[spells[-1][1]] < LULL:
            spells[-1][1] = end
        else:
            spells.append([first, end])
    return spells


def _detections(flight: Flight) -> Iterator[Event]:
    sensor = flight.sensor
    worst = np.nanmax if sensor.danger == "above" else np.nanmin
    for first, end in _spells(flight, flight.detections):
        reading = rounded(float(worst(flight.penalties[first:end])), sensor)
        lasted = _lasted(flight, first, end)
        text = f"Sensed a zone over {lasted}; worst reading {reading:.12g}"
        yield Event(first, "detection", text)


def _blanks(flight: Flight) -> Iterator[Event]:
    for first, _, seconds, located in flight.blanks:
        missing = "no reading" if located else "a gap in the positions"
        yield Event(first, "unknown", f"Unknown for {amount(seconds, 's')}: {missing}")


def _holds(flight: Flight) -> Iterator[Event]:
    steered, end = any(command.speed for command in flight.commands), 0
    piloted = not steered and any(c.hold is Hold.NOT_ENGAGED for c in flight.commands)
    for hold, run in groupby(flight.commands, lambda command: command.hold):
        first, end = end, end + len(list(run))
        if hold in (None, Hold.HOME):
            continue
        lasted, reason = _lasted(flight, first, end), flight.commands[end - 1].reason
        if piloted and hold in DISTRUSTED:
            yield Event(first, "glitch", f"Position not trusted for {lasted} ({reason})")
        elif hold is Hold.NOT_ENGAGED and steered:
            yield Event(first, "pilot", f"Someone else flew for {lasted}")
        elif not piloted:
            yield Event(first, "hold", f"Held for {lasted}{_HOLDS.get(hold, '')} ({reason})")
    for step, command in flight.halts:
        why = _HOLDS.get(command.hold, "")
        yield Event(step, "hold", f"Held after this position{why} ({command.reason})")


def _filterings(flight: Flight) -> Iterator[Event]:
    for first, end in _spells(flight, filtered(flight)):
        yield Event(
            first, "filter", f"The safety filter stepped in over {_lasted(flight, first, end)}"
        )


def filtered(flight: Flight) -> np.ndarray:
    """For each command, whether the safety filter changed it."""
    return np.array([command.filtered for command in flight.commands], bool)


def _waypoints(flight: Flight) -> Iterator[Event]:
    for step, (was, now) in enumerate(pairwise(flight.commands), 1):
        if now.waypoint > was.waypoint:
            numbers = range(was.waypoint + 1, now.waypoint + 1)
            passed = max(len(numbers) - (now.skipped - was.skipped), 0)
            if numbers[:passed]:
                yield Event(step, "waypoint", f"Passed {numbered('waypoint', numbers[:passed])}")
            if numbers[passed:]:
                yield Event(step, "skip", f"Skipped {numbered('waypoint', numbers[passed:])}")


def _announcements(flight: Flight) -> Iterator[Event]:
    """Each is repeated in later commands, and only the first counts."""
    for kind, said, words in (
        ("setback", (c.setback for c in flight.commands), "Withdrew its promised time: {}"),
        ("warning", (c.warning for c in flight.commands), "Warning: {}"),
        ("home", (c.returning for c in flight.commands), "Turned home: {}"),
        ("empty", (c.margin < 0 for c in flight.commands), "Too little endurance to get home"),
    ):
        for step, news in enumerate(said):
            if news:
                yield Event(step, kind, words.format(news))
                break
