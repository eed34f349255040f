"""The learner with one part switched off, in a condition where that part should matter."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import joblib
import numpy as np

from benchmarks.conditions import CONDITIONS
from minimax_nav import Mission, Navigator
from minimax_nav.sim.campaign import SCORE
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario

WEIGHT = 25.0  # the missions' `exposure_weight`
SETTLED = slice(5, None)


def cost(scores: np.ndarray) -> np.ndarray:
    """Each world's seconds of flight, with its weighted exposure."""
    return (scores["time"] + WEIGHT * scores["exposure"]).sum(axis=1)


MEASURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Cost": cost,
    "Exposure": lambda scores: scores["exposure"].sum(axis=1),
    "Time": lambda scores: scores["time"].sum(axis=1),
}


class Ablation(NamedTuple):
    condition: str
    worlds: int
    measure: str = "Cost"  # what the part is there to lower
    tour: bool = False  # whether each flight has a new start and goal
    flights: int = 10  # in each world


ABLATIONS = {
    "shapes": Ablation("calm", 60),
    "unseen": Ablation("discs", 300, "Time", tour=True),
    "levels": Ablation("emitters", 60),
    "reliability": Ablation("flicker", 300, "Exposure"),
    "repeats": Ablation("wind", 600, "Time"),
    "retreat": Ablation("faulty", 150, "Exposure"),
    "any_angle": Ablation("calm", 300, "Time"),
    "motion": Ablation("wind", 300),
}


def _tour(
    make: Callable[[Mission], Navigator], scenario: Scenario, trips: int
) -> list[tuple[object, ...]]:
    """Trips between random places that are clear of the radars, and far apart."""
    mission, world, rows = scenario.mission, scenario.world, []
    navigator, rng = make(mission), np.random.default_rng(world.seed)
    size, room = np.array(mission.area.size), 0.05 * min(mission.area.size)

    def is_clear(x: float, y: float) -> bool:
        around = [(x + i * room, y + j * room) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        return not any(radar.penalty_at(0, *at) for radar in world.radars for at in around)

    while len(rows) < trips:
        start, goal = (rng.uniform(0.08, 0.92, (2, 2)) * size).tolist()
        if math.dist(start, goal) > 0.6 * size.min() and is_clear(*start) and is_clear(*goal):
            navigator.set_goal(*goal)
            trip = Scenario("", mission.changed(goal=navigator.goal), replace(world, start=start))
            (flight,) = each_flight(navigator, trip, 1, int(rng.integers(2**31)))
            rows.append(tuple(getattr(flight, name) for name in SCORE.names or ()))
    return rows


def fly_both(part: str, ablation: Ablation, seed: int = 0, jobs: int = -1) -> list[np.ndarray]:
    """The scores of the whole learner and of the one without `part`, in the same worlds."""
    worlds, flights = ablation.worlds, ablation.flights
    campaign = replace(CONDITIONS[ablation.condition], worlds=worlds, flights=flights, seed=seed)
    pilots = [partial(Navigator, without=without) for without in ((), (part,))]
    if not ablation.tour:
        return [campaign.fly(make, jobs) for make in pilots]
    scenarios, parallel = campaign.scenarios(range(worlds)), joblib.Parallel(jobs)
    tour = joblib.delayed(_tour)
    tours = (parallel(tour(make, each, flights) for each in scenarios) for make in pilots)
    return [np.array(rows, SCORE) for rows in tours]
