"""The time of `Navigator.step` in flight, beside a replanner on scipy's Dijkstra."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks.conditions import CONDITIONS
from benchmarks.measure import Row
from benchmarks.peers import Replanner
from minimax_nav import Command, Mission, Navigator
from minimax_nav.sim.flights import Pilot, each_flight

WORLDS = 90


class _Timed:
    def __init__(self, pilot: Pilot, times: list[float]) -> None:
        self._pilot, self._times, self.start_flight = pilot, times, pilot.start_flight

    def step(self, stamp: float, x: float, y: float, penalty: float | None) -> Command:
        start = time.perf_counter()
        command = self._pilot.step(stamp, x, y, penalty)
        self._times.append(time.perf_counter() - start)
        return command


def _step_times(condition: str, cells: int, make: Callable[[Mission], Pilot]) -> np.ndarray:
    times: list[float] = []
    for scenario in replace(CONDITIONS[condition], seed=2027).scenarios(range(WORLDS)):
        mission = scenario.mission.changed(grid=(cells, cells))
        flights = list(each_flight(_Timed(make(mission), times), scenario, 10))
        assert make is not Navigator or all(flight.arrived for flight in flights)
    return np.array(times)


def run() -> Iterator[Row]:
    for condition, cells in (("wind", 20), ("field", 20), ("wind", 64)):
        ours, peer = (_step_times(condition, cells, make) for make in (Navigator, Replanner))
        for name, percent in (("median", 50), ("p99", 99), ("p99.9", 99.9)):
            target = 4 if (condition, cells, name) == ("wind", 20, "p99") else None
            mine, theirs = (float(np.percentile(times, percent)) for times in (ours, peer))
            work = f"`Navigator.step`, {name}, {condition}, {cells}²"
            yield Row(work, mine, "s", "replanner", theirs, target)
