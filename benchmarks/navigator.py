"""The time of `Navigator.step` in flight, beside an earlier release and a costmap replanner.

Each pilot flies the same worlds in the same weather, by its own commands. Its steps are then taken
again, in turn with its rival's, and each step's least processor time counts.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.conditions import CONDITIONS, METRES, UNIT, WINDY
from benchmarks.measure import Row
from benchmarks.peers import Costmap
from minimax_nav import Command, Mission, Navigator, Status
from minimax_nav.sim.flights import Pilot, each_flight
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

ROOT = Path(__file__).parents[1]
RELEASE = "6a45678"
SEED = 2027
WORLDS, FLIGHTS, REPEATS = 4, 4, 3
COSTMAP_GRID = 40, 40
BLOCKS = 10  # to a side of the town


class _Remote:
    """A pilot that is the navigator of the package in `folder`."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        command = [sys.executable, str(ROOT / "benchmarks/stepper.py")]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        variables = {**os.environ, "PYTHONPATH": str(folder)}
        self._process: Any = stack.enter_context(
            subprocess.Popen(command, env=variables, text=True, **pipes)
        )

    def ask(self, *call: object) -> Any:
        print(json.dumps(call), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def start_flight(self) -> None:
        self.ask("start_flight")

    def step(self, *sample: float) -> Command:
        heading, speed, status = self.ask("step", *sample)
        return Command(heading, speed, Status(status))


@contextmanager
def _versions() -> Iterator[list[_Remote]]:
    """Ours and the release's; neither where there is no history to take the release from."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        try:
            for words in (
                ("git", "-C", ROOT, "archive", "-o", folder / "old.tar", RELEASE, "minimax_nav"),
                ("tar", "-xf", folder / "old.tar", "-C", folder),
            ):
                subprocess.run(words, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            print(f"Not measured beside {RELEASE}: no git history has it", file=sys.stderr)
            yield []
        else:
            yield [_Remote(stack, ROOT), _Remote(stack, folder)]


def _both(
    versions: list[_Remote], told: dict[str, Any], scenario: Scenario, flights: int
) -> list[np.ndarray]:
    """Each version's times. `told` is the mission, of which the release knows no `vehicle`."""
    missions = told, {key: value for key, value in told.items() if key != "vehicle"}
    for pilot, mission in zip(versions, missions, strict=True):
        pilot.ask("begin", mission)
        assert all(flight.arrived for flight in each_flight(pilot, scenario, flights))
    rounds = [[pilot.ask("times") for pilot in versions] for _ in range(REPEATS)]
    return [np.min(times, axis=0) for times in zip(*rounds, strict=True)]


def _scenarios(condition: str, worlds: int) -> list[Scenario]:
    return replace(CONDITIONS[condition], seed=SEED).scenarios(range(worlds))


def medians(versions: list[_Remote]) -> Iterator[Row]:
    plane = {"stops": False, "turn_rate": 25, "delay": 0.1}
    for name, condition, told in (
        ("wind, no `vehicle`", "wind", UNIT),
        ("field, no `vehicle`", "field", METRES),
        ("field, described", "field", METRES | {"vehicle": plane}),
    ):
        worlds = [_both(versions, told, each, FLIGHTS) for each in _scenarios(condition, 2)]
        ours, theirs = (np.median(np.concatenate(times)) for times in zip(*worlds, strict=True))
        yield Row(f"A step's median, {name}", ours, "s", RELEASE, theirs, 1)


def _buildings() -> list[dict[str, Any]]:
    """A fifth of a town's blocks, and none at the start or the goal."""
    built = np.random.default_rng(SEED).random((BLOCKS, BLOCKS)) < 0.2
    built[:2, :2] = built[-2:, -2:] = False
    block, corners = METRES["area"]["x"][1] / BLOCKS, [(0, 0), (1, 0), (1, 1), (0, 1)]
    return [{"polygon": (block * (at + corners)).tolist()} for at in np.argwhere(built)]


def longest(versions: list[_Remote]) -> Iterator[Row]:
    """A flight into a disc, on open ground or among buildings."""
    radars = [{"x": 1000, "y": 1000, "radius": 400}]
    world = World.from_dict({"start": [150, 150], "radars": radars, "wind": WINDY["wind"]})
    for side, ground in ((20, "open"), (50, "buildings"), (1000, "buildings")):
        for rate in (1, 20):
            told = METRES | {"grid": [side, side], "sample_time": 1 / rate}
            told |= {"known_zones": _buildings()} if ground == "buildings" else {}
            scenario = Scenario(ground, Mission.from_dict(told), world)
            ours, theirs = map(max, _both(versions, told, scenario, 1))
            work = f"The longest step, {side}², {ground}, {rate} Hz"
            yield Row(work, ours, "s", RELEASE, theirs, 1)


def _again(pilot: Pilot, flights: list[Flight]) -> list[float]:
    times = []
    for flight in flights:
        pilot.start_flight()
        for sample in np.column_stack([flight.times, flight.measured, flight.penalties]).tolist():
            start = time.thread_time()
            pilot.step(*sample)
            times.append(time.thread_time() - start)
    return times


def _costmap(mission: Mission) -> Pilot:
    return Costmap(mission.changed(grid=COSTMAP_GRID))


def tails() -> Iterator[Row]:
    for condition in ("wind", "flicker", "faulty"):
        times: dict[Any, list[float]] = {Navigator: [], _costmap: []}
        for scenario in _scenarios(condition, WORLDS if condition == "faulty" else 3 * WORLDS):
            mission = scenario.mission
            flown = {make: list(each_flight(make(mission), scenario, FLIGHTS)) for make in times}
            rounds = [
                [_again(make(mission), flown[make]) for make in times] for _ in range(REPEATS)
            ]
            for kept, taken in zip(times.values(), zip(*rounds, strict=True), strict=True):
                kept.extend(np.min(taken, axis=0))
        ours, theirs = (float(np.percentile(each, 99)) for each in times.values())
        yield Row(f"A step's p99, {condition}", ours, "s", "costmap replanner", theirs, 4)


def run() -> Iterator[Row]:
    yield from tails()
    with _versions() as versions:
        if versions:
            yield from medians(versions)
            yield from longest(versions)
