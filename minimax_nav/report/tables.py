"""The page's tables: of the learned zones, of the flights, and of the settings."""

import base64
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from minimax_nav.report.account import Account
from minimax_nav.report.events import BREACHES
from minimax_nav.report.headlines import waypoints_flown
from minimax_nav.report.story import Story
from minimax_nav.report.words import (
    button,
    coordinate,
    each,
    extent,
    figure,
    milliseconds,
    shortened,
    tenths,
    term,
)
from minimax_nav.report.zone_list import ZoneList
from minimax_nav.sim.record import Flight

MAX_ROWS = 2000
MAX_LISTED = 20
MAX_SETTING_LENGTH = 400


def _table(name: str, caption: str, rows: Iterable[tuple[str, Mapping[str, object]]]) -> str:
    """Each row is a button, and its cells by heading. The button's heading is `name`."""
    body, headings = "", [name]
    for show, cells in rows:
        body += f'<tr><th scope="row">{show}</th>{each("td", cells.values())}</tr>'
        headings[1:] = cells
    return (
        f'<div class="scroll" tabindex="0"><table id="{name.lower()}-table">'
        f"{each('caption', filter(None, [caption]))}"
        f"<thead><tr>{each('th', headings)}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def zone_table(learned: ZoneList, decimals: int) -> str:
    if not learned.zones:
        return ""
    rows = []
    for n, (facts, ring) in enumerate(learned.zones):
        cells = {}
        if facts["lat"] is not None:
            cells = {"Latitude": f"{facts['lat']:.6f}", "Longitude": f"{facts['lon']:.6f}"}
        cells |= {
            "East (m)": coordinate(facts["x"], decimals),
            "North (m)": coordinate(facts["y"], decimals),
            "Size (m)": " × ".join(map(extent, np.ptp(ring, axis=0))),
            "Confidence": f"{facts['confidence']:.0%}",
            "Alarms": f"{facts['alarms']:,}",
        }
        if facts["last_sensed"]:
            cells["Last sensed (UTC)"] = facts["last_sensed"][:16].replace("T", " ")
        rows.append((button(str(n + 1), f"Show on the map: zone {n + 1}", zone=n), cells))
    headings = max((cells for _, cells in rows), key=len)
    rows = [(show, dict.fromkeys(headings, "") | cells) for show, cells in rows]
    caption = f"The {len(rows):,} largest of {learned.total:,}; `minimax-nav memory` lists them all"
    table = _table("Zone", caption * (learned.total != len(rows)), rows)
    if not learned.geojson:
        return table + "<p>GeoJSON is in degrees: give the mission an origin to download it.</p>"
    address = f"data:application/geo+json;base64,{base64.b64encode(learned.geojson).decode()}"
    return f'{table}<p><a download="zones.geojson" href="{address}">Download as GeoJSON</a></p>'


def flight_table(story: Story, accounts: Sequence[Account]) -> str:
    """A column that would say nothing of any flight is left out."""
    task = story.has_task
    columns: dict[str, tuple[Callable[[Flight], object], Callable[[Flight], object]]] = {
        "Arrived": (lambda f: task, lambda f: "yes" if f.arrived else "no"),
        "Exposure (s)": (lambda f: True, lambda f: f.exposure_in_words(figure(f.exposure))),
        "Not measured (s)": (lambda f: f.unmeasured, lambda f: figure(f.unmeasured)),
        "Time (s)": (lambda f: True, lambda f: tenths(milliseconds(f.time))),
        "Promised (s)": (lambda f: math.isfinite(f.bound), lambda f: figure(f.bound)),
        "Clearance (m)": (lambda f: task, lambda f: figure(f.clearance)),
        "Waypoints flown": (waypoints_flown, waypoints_flown),
        "Skipped": (lambda f: f.skipped, lambda f: len(f.skipped)),
        "Margin (s)": (lambda f: math.isfinite(f.margin), lambda f: figure(f.margin)),
    }
    shown = {name: cell for name, (says, cell) in columns.items() if any(map(says, story.flights))}
    rows = (
        (
            button(f"{n + 1:,}", f"Show on the map: flight {n + 1:,}", flight=n),
            {name: cell(account.flight) for name, cell in shown.items()}
            | {"Notes": _notes(story, account)},
        )
        for n, account in enumerate(accounts[:MAX_ROWS])
    )
    return _table("Flight", f"The first {MAX_ROWS:,} flights" * (len(accounts) > MAX_ROWS), rows)


def _notes(story: Story, account: Account) -> str:
    events = account.cause, *map(account.first, (*BREACHES, "setback"))
    label = story.labels[account.index : account.index + 1]
    return ". ".join([*label, *(event.text for event in events if event)])


def settings(heading: str, values: Mapping[str, Any]) -> str:
    pairs = []
    for name, value in values.items():
        if isinstance(value, list) and any(isinstance(item, Mapping | str) for item in value):
            pairs += [(f"{name}[{n}]", item) for n, item in enumerate(value[:MAX_LISTED])]
            if len(value) > MAX_LISTED:
                pairs.append((name, f"and {len(value) - MAX_LISTED:,} more"))
        else:
            pairs.append((name, value))
    terms = "".join(
        term(name, shortened(_text(value), MAX_SETTING_LENGTH)) for name, value in pairs
    )
    return f'<div>{each("h2", [heading])}<dl class="settings">{terms}</dl></div>'


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {_text(item)}" for name, item in value.items() if item != [])
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]" if value else "none"
    return f"{value:.10g}" if isinstance(value, float) else str(value)
