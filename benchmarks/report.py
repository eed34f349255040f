"""The report, the picture, recording and replay, at the usual size and at ten times that."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Row, seconds
from minimax_nav import Navigator
from minimax_nav.recording.bag_log import read_bag
from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.replay import replay
from minimax_nav.recording.writer import write_mcap
from minimax_nav.report.page import write_report
from minimax_nav.report.picture import write_picture
from minimax_nav.sim.flights import fly
from minimax_nav.sim.record import Run
from minimax_nav.sim.scenario import Scenario

REPEATS = 3


def run() -> Iterator[Row]:
    scenario = Scenario.load("field")
    fine = replace(scenario, mission=replace(scenario.mission, grid=(2000, 2000)))
    with TemporaryDirectory() as name:
        folder = Path(name)
        for flights in (10, 100):
            flown = fly(Navigator(scenario.mission), scenario, flights)
            size = f"{flights} flights, {sum(len(f.times) for f in flown.flights):,} samples"
            yield from _report(flown, folder, size, REPEATS)
            for work, job in _jobs(flown, folder).items():
                yield Row(f"{work}, {size}", seconds(job, REPEATS))
        yield from _report(fly(Navigator(fine.mission), fine, 2), folder, "2 flights on 2000²", 1)


def _report(flown: Run, folder: Path, size: str, repeats: int) -> Iterator[Row]:
    page = folder / "report.html"
    yield Row(f"Report, {size}", seconds(lambda: write_report(page, flown), repeats))
    yield Row(f"Report's size, {size}", page.stat().st_size / 1e6, "MB")


def _jobs(flown: Run, folder: Path) -> dict[str, Callable[[], object]]:
    bag, table = folder / "run.mcap", folder / "run.csv"
    rows = [
        np.column_stack([np.full(len(f.times), number), f.times, f.measured, f.penalties])
        for number, f in enumerate(flown.flights)
    ]
    np.savetxt(table, np.concatenate(rows), "%.10g", ",", header="flight,time,x,y,penalty")

    def replay_bag() -> None:
        comparison = replay(read_bag(bag)).comparison
        if comparison.differences or not comparison.compared:
            raise AssertionError(str(comparison))

    return {
        "Picture": lambda: write_picture(folder / "picture.png", flown),
        "Record": lambda: write_mcap(bag, flown),
        "Replay an MCAP": replay_bag,
        "Replay a CSV": lambda: replay(read_csv(table, flown.scenario.mission, 0.0)),
    }
