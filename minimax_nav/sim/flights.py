"""Flies a navigator in the simulator, in one process."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

from minimax_nav.guidance.command import Command
from minimax_nav.sim.record import Flight, Learned, Run
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.simulator import Simulator

if TYPE_CHECKING:
    from minimax_nav.guidance.navigator import Navigator


class Pilot(Protocol):
    def start_flight(self) -> None: ...

    def step(self, time: float, x: float, y: float, penalty: float, /) -> Command: ...


def fly_once(pilot: Pilot, simulator: Simulator) -> Flight:
    pilot.start_flight()
    commands = [pilot.step(*simulator.start_flight())]
    while not simulator.done:
        commands.append(pilot.step(*simulator.advance(*commands[-1].velocity)))
    return simulator.flight(commands)


def each_flight(
    pilot: Pilot, scenario: Scenario, flights: int, seed: int | None = None
) -> Iterator[Flight]:
    """The flights' records, as they end. With no `seed`, the world's own is used."""
    simulator = Simulator(scenario.mission, scenario.world, seed)
    return (fly_once(pilot, simulator) for _ in range(flights))


def fly(
    navigator: "Navigator",
    scenario: Scenario,
    flights: int = 10,
    seed: int | None = None,
    on_flight: Callable[[Flight], None] | None = None,
) -> Run:
    """Fly, keeping what was learned after each flight as well."""
    seed = scenario.world.seed if seed is None else seed
    flown, learned = [], [Learned.of(navigator)]
    for flight in each_flight(navigator, scenario, flights, seed):
        flown.append(flight)
        learned.append(Learned.of(navigator))
        if on_flight:
            on_flight(flight)
    return Run(
        scenario, seed, tuple(flown), tuple(learned), navigator.cost_to_go(), navigator.policy()
    )
