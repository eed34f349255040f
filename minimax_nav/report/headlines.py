"""The top of the page: the three things that an operator asks first, and then the totals."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.waypoints import numbered
from minimax_nav.report.account import Account, verdict
from minimax_nav.report.events import BREACHES, Event
from minimax_nav.report.story import Story
from minimax_nav.report.words import (
    NBSP,
    amount,
    button,
    counted,
    extent,
    milliseconds,
    place,
    tenths,
    term,
)
from minimax_nav.report.zone_list import ZoneList
from minimax_nav.sim.record import Flight

MOST_DETAILS = 3

Tile = tuple[str, str, str]  # a name, a figure and the small print


class Answer(NamedTuple):
    state: str  # good, bad, notice or none
    text: str
    details: Sequence[str] = ()  # markup
    more: str = ""


def answers(story: Story, accounts: Sequence[Account], learned: ZoneList, explored: float) -> str:
    """`explored` is the share of the area that readings speak for."""
    asked = (
        ("finish", "Did it finish?", _finish(story, accounts)),
        ("limits", "Was a hard limit broken?", _limits(story, accounts)),
        ("where", "Where are the zones?", _zones(story, learned, explored)),
    )
    return "".join(
        f'<section id="{name}" class="{state}"><h2>{question}</h2><p>{escape(text)}</p>'
        f"<ul>{''.join(f'<li>{detail}</li>' for detail in details)}</ul>"
        f"<small>{escape(more)}</small></section>"
        for name, question, (state, text, details, more) in asked
    )


def _detail(story: Story, account: Account, event: Event) -> str:
    ((x, y),), number = account.places(np.array([event.step])), account.index + 1
    label = f"Show on the map: flight {number:,} at {account.when(event)}"
    show = button("Show", label, flight=account.index, event=account.events.index(event))
    where = f"Flight {number:,} at {account.when(event)} · {place(x, y, story.decimals)}"
    return f"<div>{escape(event.text)}<small>{where}</small></div>{show}"


def _listed(story: Story, found: Sequence[tuple[Account, Event]]) -> tuple[list[str], str]:
    rest = sorted({account.index + 1 for account, _ in found[MOST_DETAILS:]})
    also = f"Also {numbered('flight', rest)}." if rest else ""
    return [_detail(story, *pair) for pair in found[:MOST_DETAILS]], also


def _finish(story: Story, accounts: Sequence[Account]) -> Answer:
    count = len(accounts)
    if not story.has_task:
        return Answer("none", "No goal was given", more="Replay with --mission to judge that.")
    if failed := [(account, account.cause) for account in accounts if account.cause]:
        text = f"{len(failed):,} of {count:,} flights" if count > 1 else "it"
        return Answer("bad", f"No: {text} did not arrive", *_listed(story, failed))
    text = f"Yes: all {count:,} flights arrived" if count > 1 else "Yes: it arrived"
    if skips := [(each, event) for each in accounts if (event := each.first("skip"))]:
        return Answer("notice", f"{text}, but not by every waypoint", *_listed(story, skips))
    return Answer("good", text, [_detail(story, accounts[-1], accounts[-1].end)])


def _limits(story: Story, accounts: Sequence[Account]) -> Answer:
    if not story.has_task:
        more = "Replay with --mission to check an area, fences and known zones."
        return Answer("none", "No limits were given", more=more)
    if broken := [(a, event) for a in accounts for kind in BREACHES if (event := a.first(kind))]:
        counts = Counter(breach for flight in story.flights for breach in flight.breaches)
        several = len(accounts) > 1
        parts = (
            what + f" in {n:,} of {len(accounts):,} flights" * several for what, n in counts.items()
        )
        return Answer("bad", f"Yes: it {', and '.join(parts)}", *_listed(story, broken))
    nearest = min(accounts, key=lambda account: account.flight.clearance)
    details = [
        _detail(story, nearest, event) for event in nearest.events if event.kind == "nearest"
    ]
    if nearest.flight.clearance < 0:
        return Answer("bad", "It began beyond one, and never came in", details)
    if any(not blank.located for each in accounts for blank in each.flight.blanks):
        more = "The positions have gaps, which are taken as straight lines."
        return Answer("notice", "Not where the track is known", details, more)
    return Answer("good", "No", details)


def _zones(story: Story, learned: ZoneList, explored: float) -> Answer:
    if learned.total is None:
        more = "To list them, install the extra `zones` and write the report again."
        return Answer("none", "See the risk map", more=more)
    more = f"{math.floor(100 * explored) or 'Under 1'}% of the area is explored."
    if not learned.total:
        if any(flight.detected for flight in story.flights):
            more = f"What was sensed was outweighed, forgotten or outside the area. {more}"
        if any(flight.unmeasured for flight in story.flights):
            return Answer("notice", "None found, but not all was measured", more=more)
        return Answer("good", "None found where it flew", more=more)
    largest = sorted(enumerate(learned.zones), key=lambda pair: -pair[1].facts["area"])
    details = [
        f"<div>Zone {n + 1}: about {extent(np.ptp(ring, axis=0).max())}{NBSP}m across"
        f"<small>{place(facts['x'], facts['y'], story.decimals)}</small></div>"
        + button("Show", f"Show on the map: zone {n + 1}", zone=n)
        for n, (facts, ring) in largest[:MOST_DETAILS]
    ]
    more = "The table below the maps has more. " * (len(largest) > MOST_DETAILS) + more
    return Answer("notice", f"{counted(learned.total, 'zone')} found", details, more)


def tiles(story: Story, accounts: Sequence[Account]) -> str:
    flights = story.flights
    found = [*_exposure(flights), *_times(story), *_tour(flights), *_filter(accounts)]
    return "".join(f"<div>{term(*tile)}</div>" for tile in found)


def _exposure(flights: Sequence[Flight]) -> Iterator[Tile]:
    total = sum(flight.exposure for flight in flights if flight.exposure > 0)
    exposed = sum(flight.exposure > 0 for flight in flights)
    blank = [flight.unmeasured for flight in flights if flight.unmeasured]
    text = "unknown" if blank and not total else "≥" * bool(blank) + amount(total, "s")
    small = "time in zones"
    if len(flights) > 1:
        first, last = (
            f.exposure_in_words(amount(f.exposure, "s")) for f in (flights[0], flights[-1])
        )
        small = (
            f"in all: {exposed:,} of {len(flights):,} flights exposed. First {first}, last {last}"
        )
    yield "Exposure", text, small
    if blank:
        yield "Not measured", amount(sum(blank), "s"), f"in {counted(len(blank), 'flight')}"


def _times(story: Story) -> Iterator[Tile]:
    flights = story.flights
    times = [tenths(milliseconds(flight.time)) for flight in flights if flight.arrived]
    if len(times) > 1:
        yield "Time to arrive", f"{times[0]} → {times[-1]}{NBSP}s", "first arrival → last"
    else:
        total = tenths(milliseconds(sum(flight.time for flight in flights)))
        yield "Time flown", f"{total}{NBSP}s", f"in {counted(len(flights), 'flight')}"
    verdicts = Counter(map(verdict, flights))
    if judged := len(flights) - verdicts["open"]:
        late = f"{verdicts['voided']:,} late, with notice" if verdicts["voided"] else "flights"
        yield "Promised time kept", f"{verdicts['kept']:,} of {judged:,}", late
    if verdicts["broken"]:
        yield "Late with no notice", f"{verdicts['broken']:,} of {len(flights):,}", "flights"


def waypoints_flown(flight: Flight) -> int:
    """In this flight alone."""
    done = max(command.waypoint for command in flight.commands) - flight.commands[0].waypoint
    return done - len(flight.skipped)


def _tour(flights: Sequence[Flight]) -> Iterator[Tile]:
    flown, skipped = sum(map(waypoints_flown, flights)), sum(len(f.skipped) for f in flights)
    if flown or skipped:
        lines = f"{flights[-1].lines:.0%} of the lines flown" + " in the last flight" * (
            len(flights) > 1
        )
        yield "Waypoints", f"{flown:,} flown", f"{skipped:,} skipped; {lines}"
    if math.isfinite(least := min(flight.margin for flight in flights)):
        small = "beyond the way home" if least >= 0 else "too little to get home"
        yield (
            "Endurance margin",
            amount(least, "s"),
            small + ", the least at a flight's end" * (len(flights) > 1),
        )


def _filter(accounts: Sequence[Account]) -> Iterator[Tile]:
    if count := sum(account.first("filter") is not None for account in accounts):
        commands = counted(sum(account.flight.filtered for account in accounts), "command")
        yield "Safety filter", commands, f"changed, in {counted(count, 'flight')}"
