"""Random vehicles among random hard limits, flown through holds and after arrival.

Nothing is arranged for the flight to be possible, beyond room at the start. So a mission is either
refused before take-off, or flown. A fifth of them start outside the fence.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import joblib
import numpy as np
import shapely

from benchmarks.measure import Row
from minimax_nav import Command, GoalError, Mission, Navigator, Waypoint
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

MISSIONS, TOURS, FLIGHTS = 500, 100, 2


class Trial(NamedTuple):
    scenario: Scenario
    silence: tuple[float, float]  # the seconds of each flight between which the sensor is silent


def _vehicle(random: np.random.Generator, plane: bool) -> tuple[float, float, Any, Any]:
    """Its speed, the metres that it needs to turn or stop, its description, and the truth."""
    delay = random.uniform(0, 0.8)
    if plane:
        speed = random.uniform(14, 32)
        rate = random.uniform(3, 9) / speed
        told = {"turn_rate": math.degrees(rate), "delay": delay}
        holds, lag = random.choice(["heading", "course"]), random.choice([0.3, 1.0, 3.5])
        truth = {"stops": False, "holds": str(holds), "turn_lag": float(lag), **told}
        return speed, speed / rate, told, truth
    speed, told = random.uniform(3, 16), {"acceleration": random.uniform(2, 6), "delay": delay}
    truth = {"holds": "velocity", "lag": random.uniform(0.1, 0.4), **told}
    reach = max(speed**2 / (2 * told["acceleration"]), 10)
    return speed, reach, told if random.random() < 0.5 else None, truth


def _point(place: complex) -> list[float]:
    return [place.real, place.imag]


def _zones(random: np.random.Generator, side: float) -> list[dict[str, Any]]:
    """A fence, discs, and walls, of which some are far thinner than a step."""
    corners = np.exp(1j * (np.arange(7) + random.random(7) / 2) * math.tau / 7)
    fence = side * (0.5 + 0.5j + random.uniform(0.42, 0.65, 7) * corners)
    zones: list[dict[str, Any]] = [{"polygon": list(map(_point, fence)), "inclusion": True}]
    for x, y in random.uniform(0, side, (random.integers(1, 5), 2)).tolist():
        zones.append({"x": x, "y": y, "radius": side * random.uniform(0.02, 0.12)})
    for x, y in random.uniform(0, side, (random.integers(1, 5), 2)).tolist():
        half = side * complex(random.uniform(0.05, 0.3), 10 ** random.uniform(-5, -1.3))
        box = np.array([half, -half.conjugate(), -half, half.conjugate()])
        box = complex(x, y) + cmath.rect(1, random.uniform(0, math.pi)) * box
        zones.append({"polygon": list(map(_point, box))})
    return zones


def trial(plane: bool, seed: int) -> Trial:
    random = np.random.default_rng([plane, seed])
    speed, reach, told, truth = _vehicle(random, plane)
    side, outside = reach * random.uniform(12, 30), random.random() < 0.2
    base: dict[str, Any] = {
        "area": {"x": [0, side], "y": [0, side]},
        "speed": speed,
        "sample_time": float(random.choice([0.1, 0.25, 0.5, 1.0])),
        "margin": float(random.choice([0, 0, 0.2 * reach])),
        "vehicle": told,
    }
    while True:
        zones = _zones(random, side)
        starts, goals = side * random.uniform(-0.45, 1.45, (2, 500, 2))
        (clear, within), (free, fenced) = (_rooms(zones, side, each) for each in (starts, goals))
        room = reach * (1 + 2.5 * plane)
        suits = (clear > room) & (within * (-1 if outside else 1) > room)
        suits &= (
            shapely.distance(shapely.box(0, 0, side, side).boundary, shapely.points(starts)) > room
        )
        suits &= np.minimum(free, fenced) > base["margin"] + 0.1 * reach
        suits &= np.hypot(*(goals - starts).T) > side / 2
        if suits.any():
            break
    start, (x, y) = starts[suits.argmax()], goals[suits.argmax()].tolist()
    goal = {"x": x, "y": y, "radius": reach * random.uniform(0.3, 1)}
    mission = Mission.from_dict(base | {"known_zones": zones, "goal": goal})
    wind = cmath.rect(random.uniform(0, 0.35) * speed, random.uniform(0, math.tau))
    radars = random.uniform((0, 0, 0.04), (1, 1, 0.12), (random.integers(0, 4), 3)) * side
    world = {
        "start": start.tolist(),
        "heading": random.uniform(-180, 180),
        "radars": [
            dict(zip(("x", "y", "radius"), radar, strict=True)) for radar in radars.tolist()
        ],
        "wind": _point(wind),
        "gust": abs(wind) * (0.3 if plane else 0.06),
        "gust_time": random.uniform(1, 3),
        "position_noise": random.uniform(0, 1),
        "vehicle": truth,
        "time_limit": 20 * side / speed + 60,
        "seed": seed,
    }
    silent_from = random.uniform(0, side / speed)
    silence = silent_from, silent_from + random.uniform(0, 30)
    return Trial(Scenario(f"limits {seed}", mission, World.from_dict(world)), silence)


def _rooms(zones: list[Any], side: float, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each place to the zones; and to the edge of the fence and area, negative outside."""
    points, (fence, *rest) = shapely.points(places), zones
    inside = shapely.Polygon(fence["polygon"]) & shapely.box(0, 0, side, side)
    shapes = [
        shapely.Polygon(z["polygon"]) if "polygon" in z else shapely.Point(z["x"], z["y"])
        for z in rest
    ]
    gaps = [
        shapely.distance(shape, points) - z.get("radius", 0)
        for shape, z in zip(shapes, rest, strict=True)
    ]
    sign = np.where(shapely.contains(inside, points), 1, -1)
    return np.min(gaps, axis=0), sign * shapely.distance(inside.boundary, points)


class Interrupted:
    """A navigator whose sensor falls silent for a while in each flight, so that it holds."""

    def __init__(self, navigator: Navigator, silence: tuple[float, float]) -> None:
        self._navigator, self._silence = navigator, silence

    def start_flight(self) -> None:
        self._began = math.nan
        self._navigator.start_flight()

    def step(self, time: float, x: float, y: float, penalty: float) -> Command:
        self._began = time if math.isnan(self._began) else self._began
        silent = self._silence[0] < time - self._began < self._silence[1]
        return self._navigator.step(time, x, y, None if silent else penalty)


def flown(each: Trial, without: tuple[str, ...] = ()) -> list[Flight]:
    """No flights, if the mission is refused."""
    scenario = each.scenario
    try:
        navigator = Navigator(scenario.mission, without=without)
        navigator.plan(*scenario.world.start_in(scenario.mission))
    except GoalError:
        return []
    return list(each_flight(Interrupted(navigator, each.silence), scenario, FLIGHTS))


def outcomes(plane: bool, seed: int, without: tuple[str, ...] = ()) -> set[str]:
    each = trial(plane, seed)
    flights, goal = flown(each, without), each.scenario.mission.goal
    at_rest = [f for f in flights if f.commands[-1].status == "arrived" and not plane]
    ends = (math.dist(f.track[-1], (goal.x, goal.y)) for f in at_rest)
    found = {
        "refused before take-off": not flights,
        "broke a hard limit": any(f.left_area or f.entered_known_zone for f in flights),
        "did not arrive": not all(f.arrived for f in flights),
        "came to rest outside the goal": any(end > goal.radius for end in ends),
    }
    return {name for name, happened in found.items() if happened}


def toured(plane: bool, seed: int) -> Trial:
    """With up to six waypoints anywhere outside the known zones, and in half an endurance."""
    scenario, silence = trial(plane, seed)
    mission, random = scenario.mission, np.random.default_rng([plane, seed, 1])
    side, zones = mission.area.x[1], mission.zones
    assert zones
    places = random.uniform(0, side, (6, 2)).tolist()
    waypoints = [Waypoint(x, y) for x, y in places if not zones.describe_at(x, y, mission.margin)]
    endurance = random.uniform(2, 6) * side / mission.speed if seed % 2 else None
    mission = mission.changed(waypoints=tuple(waypoints), endurance=endurance)
    world = replace(scenario.world, time_limit=3 * (scenario.world.time_limit or 0))
    return Trial(Scenario(scenario.name, mission, world), silence)


def tour_outcomes(plane: bool, seed: int) -> set[str]:
    flights = flown(toured(plane, seed))
    found = {
        "refused before take-off": not flights,
        "broke a hard limit": any(f.breaches for f in flights),
        "ended neither at the goal nor at home": any(f.out_of_time for f in flights),
        "ran out of endurance": any(f.ran_out for f in flights),
    }
    return {name for name, happened in found.items() if happened}


def run() -> Iterator[Row]:
    for name, plane in (("multirotors", False), ("planes", True)):
        counts = []
        for without, missions in (((), MISSIONS), (("guard",), MISSIONS // 5)):
            work = (joblib.delayed(outcomes)(plane, seed, without) for seed in range(missions))
            found = Counter(fault for each in joblib.Parallel(-1)(work) for fault in each)
            counts.append({fault: 100 * count / missions for fault, count in found.items()})
        for fault in sorted({*counts[0], *counts[1]}):
            ours, bare = (each.get(fault, 0.0) for each in counts)
            yield Row(f"{MISSIONS:,} {name}: {fault}", ours, "%", "no filter", bare)
        work = (joblib.delayed(tour_outcomes)(plane, seed) for seed in range(TOURS))
        found = Counter(fault for each in joblib.Parallel(-1)(work) for fault in each)
        for fault, count in sorted(found.items()):
            yield Row(f"{TOURS:,} {name} with waypoints: {fault}", 100 * count / TOURS, "%")
