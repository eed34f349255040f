"""Flights to a goal and home again, on a battery that may be too small."""

import math
from collections.abc import Iterator
from dataclasses import replace

import joblib
import numpy as np

from benchmarks.conditions import CONDITIONS, METRES, VEHICLES, WINDY, campaign
from benchmarks.measure import Row
from benchmarks.peers import shortest_route
from minimax_nav import Hold, Navigator, Status
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.simulator import Simulator

FLIGHTS = 5  # in a world, each with its own endurance
ENDURANCES = 0.6, 2.6  # times the round trip of a pilot who knows the zones and the wind
_SLOWLY = METRES | {"sample_time": 1}
_WEATHER = WINDY | {"gust_time": 1}
CAMPAIGNS = {  # each with its number of worlds
    "wind": (CONDITIONS["wind"], 1400),
    "multirotor": (
        campaign(
            _SLOWLY | {"vehicle": {"acceleration": 2.4, "delay": 0.4}},
            **_WEATHER,
            vehicle=VEHICLES["multirotor"],
        ),
        250,
    ),
    "fixed wing": (
        campaign(
            _SLOWLY | {"vehicle": {"turn_rate": 16.4, "delay": 0.1}},
            **_WEATHER,
            vehicle=VEHICLES["fixed wing"],
        ),
        250,
    ),
    "gusts": (CONDITIONS["gusts"], 100),
}


def round_trip(scenario: Scenario) -> float:
    """Seconds to the goal's rim and back to home's. For the wind, the way counts as straight."""
    mission, world = scenario.mission, scenario.world
    way = complex(mission.goal.x, mission.goal.y) - complex(*world.start_in(mission))
    drifts = world.vehicle.resolved().holds != "velocity"
    wind = complex(*world.wind) * drifts / mission.speed * abs(way) / way
    ahead = math.sqrt(1 - wind.imag**2)
    out, back = shortest_route(scenario) - np.array([0, mission.goal.radius])
    return float(out / (ahead + wind.real) + back / (ahead - wind.real)) / mission.speed


def sorties(scenario: Scenario) -> list[tuple[float, ...]]:
    """For each: its endurance over the round trip, if it finished, its spare seconds, exposure."""
    mission, best = scenario.mission, round_trip(scenario)
    navigator, simulator = Navigator(mission), Simulator(mission, scenario.world)
    home, rows = scenario.world.start_in(mission), []
    for share in np.random.default_rng(scenario.world.seed).uniform(*ENDURANCES, FLIGHTS).tolist():
        navigator.start_flight()
        reading, finished = simulator.start_flight(), False
        command = navigator.step(*reading)
        navigator.set_endurance(share * best)
        empty_at = reading.time + share * best
        while command.hold is not Hold.HOME and reading.time < empty_at + 2 * best:
            finished |= command.status is Status.ARRIVED  # and it waits there until it must leave
            command = navigator.step(*(reading := simulator.follow(command)))
        assert (
            command.hold is not Hold.HOME or math.dist(home, reading[1:3]) < 3 * mission.goal.radius
        )
        rows.append((share, finished, empty_at - reading.time, simulator.exposure))
    return rows


def run(scale: float = 1.0, seed: int = 0) -> Iterator[Row]:
    for name, (worlds, count) in CAMPAIGNS.items():
        scenarios = replace(worlds, seed=seed).scenarios(range(math.ceil(scale * count)))
        rows = np.array(joblib.Parallel(-1)(map(joblib.delayed(sorties), scenarios)))
        share, finished, spare, _ = rows.transpose(2, 0, 1)
        roomy = share >= 2
        yield Row(f"{name}: of {share.size:,} flights, those that ran out", (spare < 0).sum(), "")
        yield Row(f"{name}: least time in hand at home", spare.min(), "seconds")
        work = f"{name}: finished, of {roomy.sum():,} with twice the round trip"
        yield Row(work, 100 * finished[roomy].mean(), "%", "target", 90, 1, True)
        first = finished[:, 0][roomy[:, 0]]
        yield Row(f"{name}: the same, of {len(first):,} first flights", 100 * first.mean(), "%")
