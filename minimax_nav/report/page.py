"""The HTML report: one file, which fetches nothing."""

import base64
import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from importlib.resources import files
from os import PathLike
from string import Template
from typing import Any

import numpy as np

from minimax_nav.files import write_whole
from minimax_nav.report.page_data import page_data, verdict
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.story import History, Story
from minimax_nav.sim.record import Flight, Run

SCRIPTS = ("axes.js", "layers.js", "map.js", "charts.js", "player.js")
MAX_ROWS = 2000
MAX_LISTED = 20
MAX_SETTING_LENGTH = 400


def write_report(path: str | PathLike[str], run: Run) -> None:
    detections = np.concatenate([flight.detections for flight in run.flights])
    history = History(run.scenario.mission.exemplars, detections)
    write_page(path, Story.of_run(run, history), history)


def write_page(path: str | PathLike[str], story: Story, history: History) -> None:
    simulated = story.radars is not None
    known = "true" if simulated else "sensed"
    script = "\n".join(map(_asset, SCRIPTS))
    colours = COLOURS | {"ramp": ", ".join(RAMP)}
    page = Template(_asset("report.html")).substitute(
        title=escape(story.title),
        kind="simulated flights" if simulated else "replay of a recording",
        world_title="The world as it is" if simulated else "The recorded track",
        exposure_meaning=f"the {known} penalty, summed over time"
        if story.navigator.mission.sensor.threshold is None
        else f"time with the {known} level beyond the threshold",
        notes=_each("li", story.notes[-MAX_LISTED:]),
        tiles="".join(f"<div>{_term(*tile)}</div>" for tile in _tiles(story)),
        table=_table(story),
        settings="".join(_settings(*section) for section in story.settings.items()),
        colours=" ".join(f"--{name}: {colour};" for name, colour in colours.items()),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # The data holds numbers and our own words. Users' text goes only through `escape`.
        data=json.dumps(page_data(story, history.frames), separators=(",", ":"), allow_nan=False),
    )
    write_whole(path, page.encode(errors="replace"))


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _each(tag: str, texts: Iterable[object]) -> str:
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)


def _term(name: str, *values: str) -> str:
    return _each("dt", [name]) + _each("dd", values)


def _figure(value: float) -> str:
    decimals = (0 < abs(value) < 1000) + (0 < abs(value) < 10)
    return f"{value:,.{decimals}f}" if math.isfinite(value) else "none"


def _exposure(flight: Flight) -> str:
    return flight.exposure_in_words(_figure(flight.exposure))


def _trend(figures: list[str], noun: str) -> tuple[str, str]:
    last = figures[-1] + "\N{NO-BREAK SPACE}s" * figures[-1][-1].isdigit()
    if len(figures) == 1:
        return last, ""
    return f"{figures[0]} → {last}", f"first {noun} → last"


def _tiles(story: Story) -> Iterator[tuple[str, str, str]]:
    """The name, figure and small print of each headline."""
    flights = story.flights
    exposure = "Exposure", *_trend([_exposure(flight) for flight in flights], "flight")
    if not story.has_task:
        in_all = f"{_figure(sum(flight.time for flight in flights))}\N{NO-BREAK SPACE}s in all"
        yield from (("Flights", f"{len(flights):,}", in_all), exposure)
        return
    of_all = f"of {len(flights):,}"
    arrivals = [_figure(flight.time) for flight in flights if flight.arrived]
    yield "Arrived", f"{len(arrivals):,} {of_all}", "flights"
    yield exposure
    if arrivals:
        yield "Time", *_trend(arrivals, "arrival")
    verdicts = Counter(map(verdict, flights))
    if judged := len(flights) - verdicts["open"]:
        excused = f"{verdicts['voided']:,} over, after a setback" if verdicts["voided"] else ""
        yield "Within the bound", f"{verdicts['kept']:,} of {judged:,}", excused
    least = min(flight.clearance for flight in flights)
    yield "Least clearance", f"{_figure(least)}\N{NO-BREAK SPACE}m", "to any hard limit"
    faults = {
        "Over the bound, unannounced": verdicts["broken"],
        "Left the area": sum(flight.left_area for flight in flights),
        "Entered a known zone": sum(flight.entered_known_zone for flight in flights),
    }
    for fault, count in faults.items():
        if count:
            yield fault, f"{count:,} {of_all}", "flights"


def _table(story: Story) -> str:
    flights = story.flights
    headings = (
        "Flight",
        "Arrived",
        "Exposure (s)",
        "Time (s)",
        "Bound (s)",
        "Clearance (m)",
        "Setback",
    )
    rows = [
        (
            number,
            "yes" if flight.arrived else "no" if story.has_task else "no goal",
            _exposure(flight),
            *map(_figure, (flight.time, flight.bound, flight.clearance)),
            flight.setback,
        )
        for number, flight in enumerate(flights[:MAX_ROWS], 1)
    ]
    caption = [f"The first {MAX_ROWS:,} flights"] if len(flights) > MAX_ROWS else []
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
    return f"{_each('caption', caption)}<tr>{_each('th', headings)}</tr>{body}"


def _settings(heading: str, values: Mapping[str, Any]) -> str:
    pairs = []
    for name, value in values.items():
        if isinstance(value, list) and any(isinstance(item, Mapping | str) for item in value):
            pairs += [(f"{name}[{n}]", item) for n, item in enumerate(value[:MAX_LISTED])]
            if len(value) > MAX_LISTED:
                pairs.append((name, f"and {len(value) - MAX_LISTED:,} more"))
        else:
            pairs.append((name, value))
    terms = "".join(_term(name, _shortened(_text(value))) for name, value in pairs)
    return f'<div>{_each("h2", [heading])}<dl class="settings">{terms}</dl></div>'


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {_text(item)}" for name, item in value.items() if item != [])
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]" if value else "none"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_SETTING_LENGTH else text[:MAX_SETTING_LENGTH] + "…"
