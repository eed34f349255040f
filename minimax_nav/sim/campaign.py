"""Flies a mission through many random worlds, on any joblib backend."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import joblib
import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import MAX_SEED
from minimax_nav.sim import level_layouts
from minimax_nav.sim.flights import Pilot, each_flight
from minimax_nav.sim.layouts import KINDS, Layouts
from minimax_nav.sim.level_layouts import LEVEL_KINDS
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

MAX_FLIGHTS = 20_000_000
MAX_BATCH = 20  # worlds
BATCHES_A_WORKER = 16  # so that the workers end together

# The attributes of a `Flight` that a campaign keeps.
SCORE = np.dtype(
    [(name, "f8") for name in ("time", "exposure", "length", "bound", "clearance")]
    + [(name, "f8") for name in ("lines", "margin")]
    + [(name, "?") for name in ("arrived", "left_area", "entered_known_zone", "broke_bound")]
    + [(name, "?") for name in ("setback", "detected", "came_home", "ran_out")]
)


def navigator(mission: Mission) -> Pilot:
    from minimax_nav.guidance.navigator import Navigator  # only the workers need numba

    return Navigator(mission)


@dataclass(frozen=True)
class Campaign:
    """Random variations of `base`: its zones are replaced, and its wind is turned.

    A world depends only on `seed` and its own number, so it is the same for every learner,
    number of workers and length of campaign.
    """

    base: Scenario
    worlds: int = 1000
    flights: int = 10
    seed: int = 0
    shapes: tuple[str, ...] | None = None  # the worlds take turns; by default, like the base
    detection: float = 1.0
    turn_wind: bool = True

    def __post_init__(self) -> None:
        if min(self.worlds, self.flights) < 1 or self.worlds * self.flights > MAX_FLIGHTS:
            raise InputError(
                f"{self.worlds:,} worlds of {self.flights:,} flights are asked for; "
                f"allowed: 1 to {MAX_FLIGHTS:,} flights in all"
            )
        kinds, allowed = self.kinds, [*KINDS, *LEVEL_KINDS]
        if not kinds or not set(kinds) <= set(allowed):
            raise InputError(f"shapes are {list(kinds)}; allowed: {', '.join(allowed)}")
        for kind in (kind for kind in kinds if kind in LEVEL_KINDS):
            level_layouts.check_kind(kind, self.base.mission, self.base.world)
            if self.detection != 1:
                raise InputError(
                    f"detection is {self.detection:g}; allowed: with radars, not with the shape "
                    f"{kind}. Set the world's sensor.misses"
                )

    @property
    def kinds(self) -> tuple[str, ...]:
        """The shapes in use: those given, or else the kind of zone that the base world has."""
        if self.shapes is not None:
            return self.shapes
        world = self.base.world
        return ("field",) if world.field else ("emitters",) if world.emitters else tuple(KINDS)

    def scenarios(self, numbers: Sequence[int]) -> list[Scenario]:
        """Those worlds, complete enough to be saved and flown again."""
        layouts = Layouts(self.base.mission, self.base.world.start_in(self.base.mission))
        return [self._scenario(layouts, number) for number in numbers]

    def _scenario(self, layouts: Layouts, number: int) -> Scenario:
        rng = np.random.default_rng([self.seed, number])
        drawn = self._draw(self.kinds[number % len(self.kinds)], layouts, rng)
        bearing, speed = rng.uniform(0, math.tau), math.hypot(*self.base.world.wind)
        turned = speed * math.cos(bearing), speed * math.sin(bearing)
        world = replace(
            drawn,
            start=layouts.start,
            wind=turned if self.turn_wind and speed else self.base.world.wind,
            seed=int(rng.integers(MAX_SEED)),
        )
        return Scenario(f"{self.base.mission.learner}-{number}", self.base.mission, world)

    def _draw(self, kind: str, layouts: Layouts, rng: np.random.Generator) -> World:
        if kind in LEVEL_KINDS:
            return level_layouts.draw(kind, layouts, self.base.world, rng)
        radars = (replace(radar, detection=self.detection) for radar in layouts.draw(kind, rng))
        return replace(self.base.world.emptied(), radars=tuple(radars))

    def fly(
        self,
        make_pilot: Callable[[Mission], Pilot] = navigator,
        jobs: int = -1,
        progress: Callable[[int], object] | None = None,
    ) -> np.ndarray:
        """A `SCORE` for each world and flight. Each world has a new pilot.

        `jobs` is as in joblib, and `progress` is told how many more worlds have ended.
        """
        share = self.worlds // (BATCHES_A_WORKER * joblib.effective_n_jobs(jobs))
        size = min(max(share, 1), MAX_BATCH)
        numbers = range(self.worlds)
        tasks = (
            joblib.delayed(self._fly_batch)(make_pilot, numbers[first : first + size])
            for first in numbers[::size]
        )
        scores = np.empty((self.worlds, self.flights), SCORE)
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        for first, batch in parallel(tasks):
            scores[first : first + len(batch)] = batch
            if progress:
                progress(len(batch))
        return scores

    def _fly_batch(
        self, make_pilot: Callable[[Mission], Pilot], numbers: range
    ) -> tuple[int, np.ndarray]:
        names = SCORE.names or ()
        rows = [
            tuple(getattr(flight, name) for name in names)
            for scenario in self.scenarios(numbers)
            for flight in each_flight(make_pilot(scenario.mission), scenario, self.flights)
        ]
        return numbers[0], np.array(rows, SCORE).reshape(len(numbers), self.flights)
