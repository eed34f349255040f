"""A lawnmower survey over unknown emitters, beside flying the plan as it was drawn."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import joblib
import numpy as np
from scipy.spatial import KDTree

from benchmarks.conditions import VEHICLES, WINDY, campaign
from benchmarks.measure import Row
from minimax_nav import Navigator
from minimax_nav.planning.polyline import Polyline
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.truth import truth_of

LINES, SPACING, LENGTH, BORDER = 20, 80.0, 1500.0, 300.0
NEAR = SPACING / 4  # a place on a line is flown if the true track comes this near
STEP = 5.0  # metres between the places that are looked at
PILOTS = {
    "multirotor": ({"acceleration": 2.4, "delay": 0.4}, 0.9),
    "fixed wing": ({"turn_rate": 16.4, "delay": 0.1}, 0.8),
}


def lawnmower(vehicle: str, lines: int = LINES) -> Campaign:
    ends = [BORDER, BORDER + LENGTH]
    waypoints = [
        {"x": x, "y": BORDER + k * SPACING, "radius": NEAR}
        for k in range(lines)
        for x in ends[:: -1 if k % 2 else 1]
    ]
    side = 2 * BORDER + (LINES - 1) * SPACING
    mission = {
        "area": {"x": [0, LENGTH + 2 * BORDER], "y": [0, side]},
        "goal": {"x": LENGTH + BORDER, "y": side - 150, "radius": 60},
        "speed": 15,
        "sample_time": 0.5,
        "sensor": {"threshold": -80, "delay": 1},
        "vehicle": PILOTS[vehicle][0],
        "waypoints": waypoints,
    }
    return campaign(
        mission,
        **WINDY,
        vehicle=VEHICLES[vehicle],
        sensor={"noise": 2, "delay": 1},
        emitters=[{"x": 1000, "y": 1000, "power": -35}],
        shadowing={"deviation": 2, "distance": 200},
    )


def score(scenario: Scenario) -> dict[str, float]:
    """The share of the clear line that is flown, and the exposure beside that of the plan."""
    mission, navigator = scenario.mission, Navigator(scenario.mission)
    (flight,) = each_flight(navigator, scenario, 1)
    drawn = Polyline(np.array([(each.x, each.y) for each in mission.waypoints]))
    places = [drawn.at(along) for along in np.arange(0, drawn.length, STEP)]
    truth, seconds = truth_of(mission, scenario.world), STEP / mission.speed
    exposed = np.array([truth.exposure([(0.0, seconds, a, b)]) for a, b in pairwise(places)])
    track = Polyline(flight.track)
    tree = KDTree([track.at(along) for along in np.arange(0, track.length, STEP)])
    flown = tree.query(places[:-1])[0] <= NEAR
    return {
        "flown": float(flown[exposed == 0].mean()),
        "exposure": flight.exposure,
        "as drawn": float(exposed.sum()),
        "time": flight.time / (drawn.length / mission.speed),
        "faults": float(not flight.arrived or bool(flight.breaches)),
    }


def run(worlds: int = 100, seed: int = 0) -> Iterator[Row]:
    for vehicle, (_, target) in PILOTS.items():
        scenarios = replace(lawnmower(vehicle), seed=seed).scenarios(range(worlds))
        scores = joblib.Parallel(-1)(map(joblib.delayed(score), scenarios))
        mean = {name: math.fsum(each[name] for each in scores) / worlds for name in scores[0]}
        flown, name = 100 * mean["flown"], f"Survey, {vehicle}"
        yield Row(f"{name}: clear line flown", flown, "%", "target", 100 * target, 1, True)
        yield Row(f"{name}: exposure", mean["exposure"], "s", "as drawn", mean["as drawn"], 5)
        yield Row(f"{name}: time over the plan's in still air", mean["time"], "")
        yield Row(f"{name}: flights lost or over a limit", mean["faults"] * worlds, "")
