"""The HTML report: one file, which fetches nothing."""

import base64
import hashlib
import json
from html import escape
from importlib.resources import files
from os import PathLike
from string import Template

import numpy as np

from minimax_nav.files import write_whole
from minimax_nav.report import headlines, tables
from minimax_nav.report.account import accounts_of
from minimax_nav.report.explored import first_explored, reach_of
from minimax_nav.report.page_data import page_data
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.story import History, Story
from minimax_nav.report.words import amount, each
from minimax_nav.report.zone_list import learned_zones
from minimax_nav.sim.record import Run

SCRIPTS = "axes geo model layers view map scenes probe plot timeline charts player main"
MAX_NOTES = 20


def write_report(path: str | PathLike[str], run: Run) -> None:
    detections = np.concatenate([flight.detections for flight in run.flights])
    history = History(run.scenario.mission.exemplars, detections)
    write_page(path, Story.of_run(run, history), history)


def write_page(path: str | PathLike[str], story: Story, history: History) -> None:
    mission, simulated = story.navigator.mission, story.is_simulated
    accounts, learned = accounts_of(story, history), learned_zones(story)
    explored = first_explored(story, accounts)
    data = page_data(story, history, accounts, learned, explored)
    known = "true" if simulated else "sensed"
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS.split())
    colours = COLOURS | {"ramp": ", ".join(RAMP)}
    page = Template(_asset("report.html")).substitute(
        title=escape(story.title),
        kind="simulated flights" if simulated else "replay of a recording",
        world_title="The world as it is" if simulated else "The recorded tracks",
        target=_target(story),
        sensor=escape(story.sensor),
        reach=amount(reach_of(mission), "m"),
        exposure_meaning=f"the {known} penalty, summed over time"
        if mission.sensor.threshold is None
        else f"time with the {known} level beyond the threshold",
        notes=each("li", story.notes[-MAX_NOTES:]),
        answers=headlines.answers(story, accounts, learned, float(np.isfinite(explored).mean())),
        tiles=headlines.tiles(story, accounts),
        zone_table=tables.zone_table(learned, story.decimals),
        flight_table=tables.flight_table(story, accounts),
        settings="".join(tables.settings(*section) for section in story.settings.items()),
        colours=" ".join(f"--{name}: {colour};" for name, colour in colours.items()),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # A hold's reason may hold anybody's text, and no `<` can end the element that it is in.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
    )
    write_whole(path, page.encode(errors="replace"))


def _target(story: Story) -> str:
    """The place whose cost-to-go the navigator holds."""
    if not story.has_task:
        return "the first take-off"
    toured = story.navigator.waypoints or any(flight.returning for flight in story.flights)
    return "its next target" if toured else "the goal"


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
