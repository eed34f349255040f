"""One flight as the page tells it: its track, its events, and why it did not arrive."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.feed import DISTRUSTED
from minimax_nav.mission.mission import Goal
from minimax_nav.report.breaches import contacts
from minimax_nav.report.events import Event, happenings, of_limits
from minimax_nav.report.story import History, Story, spread
from minimax_nav.report.words import NBSP, amount, milliseconds, shortened, tenths
from minimax_nav.sim.record import Flight
from minimax_nav.zones.outline import Outline

MAX_EVENTS = 3000
MAX_EVENT_LENGTH = 240


@dataclass(frozen=True, eq=False)
class Account:
    index: int
    flight: Flight
    offset: int  # the samples of earlier flights
    track: np.ndarray  # with a recording's glitches left out
    events: list[Event]  # in order
    omitted: int  # events beyond this flight's share
    end: Event  # where `flight.time` stops
    cause: Event | None  # why it did not arrive

    def first(self, kind: str) -> Event | None:
        return next((event for event in self.events if event.kind == kind), None)

    def places(self, steps: np.ndarray) -> np.ndarray:
        samples = np.arange(len(self.track))
        return np.column_stack([np.interp(steps, samples, axis) for axis in self.track.T])

    def clock(self, steps: np.ndarray) -> np.ndarray:
        """Milliseconds into the flight. Every time on the page comes from here."""
        times = self.flight.times
        ms = np.rint(1000 * np.interp(steps, np.arange(len(times)), times - times[0])).astype(int)
        end = milliseconds(self.flight.time)
        ms = np.where(steps < self.end.step, np.minimum(ms, end), np.maximum(ms, end))
        return np.where(steps == self.end.step, end, ms)

    def when(self, event: Event) -> str:
        ms, end = int(self.clock(np.array([event.step]))[0]), milliseconds(self.flight.time)
        after = f" + {tenths(ms - end)}{NBSP}s" * (ms > end)
        return f"{tenths(min(ms, end))}{NBSP}s{after}"


def verdict(flight: Flight) -> str:
    """How a flight stands to its bound: kept, voided by a setback, broken, or still open."""
    if flight.time > flight.bound:
        return "broken" if flight.broke_bound else "voided"
    return "kept" if flight.arrived and math.isfinite(flight.bound) else "open"


def accounts_of(story: Story, history: History) -> list[Account]:
    accounts, offset = [], 0
    for index, flight in enumerate(story.flights):
        track = flight.track if story.is_simulated else _without_glitches(flight)
        end = _end(story, flight, track, story.goals[index])
        events = list(happenings(flight))
        if story.has_task:
            live = _in_force(history.limits, offset, len(track))
            events += of_limits(*contacts(flight, track, story.navigator.mission, live))
        events = [e._replace(text=shortened(e.text, MAX_EVENT_LENGTH)) for e in (*events, end)]
        cause = _cause(flight, events) if story.has_task and not flight.arrived else None
        shown = {*_thinned(events, MAX_EVENTS // len(story.flights)), end, cause or end}
        ordered = sorted(shown, key=lambda event: (event.step, event == end, event))
        omitted = len(set(events) - shown)
        accounts.append(Account(index, flight, offset, track, ordered, omitted, end, cause))
        offset += len(track)
    return accounts


def trusted(flight: Flight) -> np.ndarray:
    """For each sample, whether its position was believed."""
    good = np.ones(len(flight.times), bool)
    good[[n for n, command in enumerate(flight.commands) if command.hold in DISTRUSTED]] = False
    return good


def _without_glitches(flight: Flight) -> np.ndarray:
    good = trusted(flight)
    latest = np.maximum.accumulate(np.where(good, np.arange(len(good)), good.argmax()))
    return flight.track[latest]


def _in_force(
    limits: Mapping[int, Outline | None], offset: int, count: int
) -> dict[int, Outline | None]:
    """By a flight's own steps, from 0."""
    changes = {
        max(step - offset, 0): each for step, each in limits.items() if step < offset + count
    }
    return {0: None} | changes


def _end(story: Story, flight: Flight, track: np.ndarray, goal: Goal) -> Event:
    elapsed = flight.times - flight.times[0]
    step = round(float(np.interp(flight.time, elapsed, np.arange(len(elapsed)))), 6)
    if flight.arrived or flight.came_home:
        return Event(step, "end", "Arrived" if flight.arrived else "Got home")
    text = "The simulation's time limit ran out" if story.is_simulated else "The recording ends"
    if story.has_task:
        text += f", {amount(math.dist(track[-1], (goal.x, goal.y)), 'm')} from the goal"
    return Event(step, "end", text)


def _cause(flight: Flight, events: list[Event]) -> Event:
    """The hold that it ended in, the turn for home, the last stall, or else the end itself."""
    last = {event.kind: event for event in sorted(events, key=lambda event: event.step)}
    hold = flight.commands[-1].hold
    if len(flight.times) - 1 in dict(flight.halts):
        return last["hold"]
    if hold is Hold.NOT_ENGAGED and "pilot" in last:
        return last["pilot"]
    if hold not in (None, Hold.HOME) and "hold" in last:
        return last["hold"]
    stalls = (
        event
        for event in reversed(events)
        if event.kind == "hold"
        and flight.commands[int(event.step)].hold in (Hold.NO_PROGRESS, Hold.NO_ROUTE)
    )
    return last.get("home") or next(stalls, last["end"])


def _thinned(events: list[Event], share: int) -> list[Event]:
    """The commonest kinds lose most, and each kind keeps its first."""
    kinds = defaultdict(list)
    for event in sorted(events):
        kinds[event.kind].append(event)
    kept: list[Event] = []
    for done, own in enumerate(sorted(kinds.values(), key=len)):
        most = max((share - len(kept)) // (len(kinds) - done), 1)
        kept += [own[n] for n in spread(np.arange(len(own)), most)]
    return kept
