"""The printed learner beside the flight learner: one navigator, one simulator, calm and gusts."""

from dataclasses import replace
from typing import Any

import numpy as np

from minimax_nav.guidance.navigator import Navigator
from minimax_nav.guidance.paper import saved_tables
from minimax_nav.papers import Result, Table, picture, uav
from minimax_nav.sim.flights import fly
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario

GUSTS = {"calm": 0.0, "gusts": 0.1}  # shares of the speed
FLIGHTS = 10
DETAIL = 5  # in training as in flight, radars are sensed where the vehicle is


def _trained(scenario: Scenario, seed: int) -> tuple[Navigator, int]:
    """A navigator that remembers the result of `reproduce uav`, and the flights that took."""
    mission = scenario.mission
    learner, solution = uav.train(scenario, uav.simulator(scenario, DETAIL), seed)
    tables = saved_tables(mission, mission.goal, learner, (0, solution.iterations, True))
    memory = replace(Navigator(mission).memory(), vehicle=tables)
    return Navigator(mission, memory), learner.episodes


def run(seed: int) -> Result:
    rows: list[dict[str, Any]] = []
    panels: dict[str, tuple[Scenario, list[np.ndarray]]] = {}
    for weather, gust in GUSTS.items():
        flown: dict[str, list[Flight]] = {"flight": [], "paper": [], "paper, trained": []}
        for layout in uav.LAYOUTS:
            scenario = uav.with_gust(Scenario.load(layout), gust)
            printed = scenario.with_learner("paper")
            trained, training = _trained(printed, seed)
            pilots = Navigator(scenario.mission), Navigator(printed.mission), trained
            for (name, flights), pilot in zip(flown.items(), pilots, strict=True):
                flights += fly(pilot, scenario, FLIGHTS, seed).flights
                tracks = [flight.track for flight in flights[-FLIGHTS:]]
                panels.setdefault(f"{name}: {weather}", (scenario, tracks))
        for name, flights in flown.items():
            times = [flight.time for flight in flights if flight.arrived]
            rows.append(
                {
                    "weather": weather,
                    "learner": name,
                    "training_flights": training if name.endswith("trained") else 0,
                    "flights": len(flights),
                    "arrived": len(times),
                    "time": float(np.mean(times)) if times else None,
                    "exposure": float(np.mean([flight.exposure for flight in flights])),
                }
            )
    table: Table = [("weather", "learner", "earlier flights", "arrived", "time/s", "exposure/s")]
    table += [
        (
            *(f"{row[key]}" for key in ("weather", "learner")),
            f"{row['training_flights']:,}",
            f"{row['arrived']} of {row['flights']}",
            "-" if row["time"] is None else f"{row['time']:.1f}",
            f"{row['exposure']:.2f}",
        )
        for row in rows
    ]
    notes = [
        f"{FLIGHTS} flights in each of the scenarios {' and '.join(uav.LAYOUTS)}. Gusts are up to "
        f"{GUSTS['gusts']:.0%} of the speed along each axis. Time is the mean of the flights that "
        "arrived; exposure is the mean time in radar.",
        "The trained learner first ran the policy iteration of `reproduce uav` in the same layout "
        "and weather, and no longer explores.",
    ]
    title = "The two learners, side by side"
    return Result(title, table, notes, {"rows": rows}, picture("learners", panels))
