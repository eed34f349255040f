"""Flies a navigator in the simulator, in one process."""

from collections.abc import Iterator
from typing import Protocol

from minimax_nav.guidance.command import Command
from minimax_nav.sim.record import Flight, Run
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.simulator import Simulator


class Pilot(Protocol):
    def start_flight(self) -> None: ...

    def step(self, time: float, x: float, y: float, penalty: float, /) -> Command: ...


def fly_once(pilot: Pilot, simulator: Simulator) -> Flight:
    pilot.start_flight()
    commands = [pilot.step(*simulator.start_flight())]
    while not simulator.over:
        commands.append(pilot.step(*simulator.follow(commands[-1])))
    return simulator.flight(commands)


def each_flight(
    pilot: Pilot, scenario: Scenario, flights: int, seed: int | None = None
) -> Iterator[Flight]:
    """The flights' records, as they end. With no `seed`, the world's own is used."""
    simulator = Simulator(scenario.mission, scenario.world, seed)
    return (fly_once(pilot, simulator) for _ in range(flights))


def fly(pilot: Pilot, scenario: Scenario, flights: int = 10, seed: int | None = None) -> Run:
    """The run of a pilot that began with no memory."""
    seed = scenario.world.seed if seed is None else seed
    return Run(scenario, seed, tuple(each_flight(pilot, scenario, flights, seed)))
