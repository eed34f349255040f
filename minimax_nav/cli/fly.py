"""`minimax-nav fly`: simulated flights, in one process or through the two ROS nodes."""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import NamedTuple

from minimax_nav.cli.outputs import SUFFIXES, check_outputs
from minimax_nav.cli.scenario_options import LEARNERS, add_scenario_options, chosen_scenario
from minimax_nav.cli.take_off import check_goal
from minimax_nav.errors import InputError
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.record import Flight, Run
from minimax_nav.sim.scenario import Scenario, find
from minimax_nav.sim.truth import truth_of


class Output(NamedTuple):
    module: str
    writer: str
    summary: str


OUTPUTS = {
    "record": Output("recording.writer", "write_mcap", "the node's topics"),
    "picture": Output("report.picture", "write_picture", "the tracks and the cost-to-go"),
    "report": Output("report.page", "write_report", "an animated page"),
}
HEADER = "flight  arrived    time/s  exposure/s   bound/s  clearance/m"


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)
    add = parser.add_argument
    add("--learner", choices=LEARNERS, help="default: the mission's")
    add("--memory", type=Path, metavar="FILE", help="start from this memory, and add to it")
    for name, output in OUTPUTS.items():
        add(
            f"--{name}",
            type=Path,
            metavar=f"FILE{SUFFIXES[name][0]}",
            help=f"write {output.summary}",
        )
    add("--ros", action="store_true", help="fly through the two ROS nodes, on loopback")


def run(args: argparse.Namespace) -> int:
    scenario, seed = chosen_scenario(args)
    if args.learner:
        scenario = scenario.with_learner(args.learner)
    field = scenario.world.field
    named = *find(args.scenario), args.world, args.memory, field.file if field else None
    check_outputs(args, [*named, *scenario.mission.files])
    writers = {path: _writer_for(name) for name in OUTPUTS if (path := getattr(args, name))}
    check_goal(scenario, args.memory)
    _note_empty_world(scenario)
    mission = scenario.mission
    for warning in (*(mission.zones.warnings if mission.zones else ()), *mission.left_out):
        _tell(f"minimax-nav: warning: {warning}")
    show = _table(scenario, seed) if not args.json else lambda flight: None
    if args.ros:
        from minimax_nav.ros import launcher

        flown = launcher.fly(scenario, args.flights, seed, memory=args.memory, on_flight=show)
        problem = ""
    else:
        flown, problem = _fly_here(scenario, args.flights, seed, args.memory, show)
    if args.json:
        print(_as_json(flown))
    for path, write in writers.items():
        write(path, flown)
        _tell(f"wrote {path}")
    if problem:
        raise InputError(problem)
    return 0


def _tell(news: str) -> None:
    sys.stdout.flush()
    print(news, file=sys.stderr)


def _note_empty_world(scenario: Scenario) -> None:
    mission, world = scenario.mission, scenario.world
    if truth_of(mission, world).has_zones():
        return
    area, sensor = mission.area, mission.sensor
    if world.emitters or world.field:
        _tell(f"nothing in the area {area} reads {sensor.danger} {sensor.threshold:g}")
    else:
        _tell(f"no radars are in the area {area}; put some in a world file: fly MISSION WORLD")


def _writer_for(name: str) -> Callable[[Path, Run], object]:
    output = OUTPUTS[name]
    return getattr(import_module(f"minimax_nav.{output.module}"), output.writer)


def _fly_here(
    scenario: Scenario,
    flights: int,
    seed: int,
    file: Path | None,
    show: Callable[[Flight], None],
) -> tuple[Run, str]:
    """The run, and why its memory could not be saved, if so."""
    from minimax_nav.guidance.runtime import Runtime
    from minimax_nav.sim.pilot import RuntimePilot

    runtime, flown = Runtime(scenario.mission, file, epoch=time.time() if file else 0.0), []
    try:
        for flight in each_flight(RuntimePilot(runtime), scenario, flights, seed):
            flown.append(flight)
            show(flight)
    finally:
        problem = runtime.close()
    return Run(scenario, seed, tuple(flown), runtime.began.memory, runtime.began.epoch), problem


def _table(scenario: Scenario, seed: int) -> Callable[[Flight], None]:
    numbers = count(1)

    def show(flight: Flight) -> None:
        number = next(numbers)
        if number == 1:
            print(f"{scenario.name}: learner {scenario.mission.learner}, seed {seed}\n{HEADER}")
        bound = f"{flight.bound:.1f}" if math.isfinite(flight.bound) else "-"
        row = (
            f"{number:6}  {'yes' if flight.arrived else 'no':>7}  {flight.time:8.1f}  "
            f"{flight.exposure:10.2f}  {bound:>8}  {flight.clearance:11.2f}  "
            f"{'; '.join(_notes(flight))}"
        )
        print(row.rstrip(), flush=True)

    return show


def _notes(flight: Flight) -> list[str]:
    notes = {
        "out of time": flight.out_of_time,
        f"holding: {flight.hold}": flight.hold,
        "; ".join(flight.breaches).upper(): flight.breaches,
        "BROKE ITS BOUND": flight.broke_bound,
        f"setback: {flight.setback}": flight.setback,
        f"warning: {flight.warning}": flight.warning,
    }
    return [*(note for note, applies in notes.items() if applies), *flight.tour_notes()]


def _as_json(flown: Run) -> str:
    flights = [{"flight": n} | flight.summary() for n, flight in enumerate(flown.flights, 1)]
    scenario = flown.scenario
    about = {"scenario": scenario.name, "learner": scenario.mission.learner, "seed": flown.seed}
    return json.dumps(about | {"flights": flights}, indent=2)
