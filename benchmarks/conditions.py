"""The campaigns in which learning is measured. docs/results.md describes them."""

from dataclasses import replace
from typing import Any

from minimax_nav import Mission
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

UNIT = {
    "area": {"x": [0, 1], "y": [0, 1]},
    "goal": {"x": 1, "y": 1, "radius": 0.125},
    "speed": 0.05,
    "grid": [20, 20],
}
METRES = {
    "area": {"x": [0, 2000], "y": [0, 2000]},
    "goal": {"x": 1850, "y": 1850, "radius": 150},
    "speed": 15,
    "sample_time": 0.5,
}
WINDY = {"wind": [4.5, 0], "gust": 3, "gust_time": 0.5, "position_noise": 2}
STORMY = {"wind": [3, 0], "gust": 7.5, "gust_time": 6, "position_noise": 2}
VEHICLES = {
    "turn rate 25°/s": {"turn_rate": 25},
    "multirotor": {"preset": "multirotor"},
    "fixed wing": {"preset": "fixed_wing"},
}
_TURNS = VEHICLES["turn rate 25°/s"]
_PLANE = {"vehicle": {"turn_rate": 16.4, "delay": 0.1}}
_LATE = {"sensor": {"delay": 1.5}}


def campaign(mission: dict[str, Any], detection: float = 1.0, **world: Any) -> Campaign:
    base = Scenario("base", Mission.from_dict(mission), World.from_dict(world))
    return Campaign(base, detection=detection)


CONDITIONS = {
    "calm": campaign(UNIT),
    "discs": replace(campaign(UNIT), shapes=("discs",)),
    "wind": campaign(UNIT, gust=0.01, wind=[0.015, 0]),
    "flicker": campaign(UNIT, 0.4, gust=0.005),
    "field": campaign(METRES, **WINDY, vehicle=_TURNS),
    "faulty": campaign(
        METRES | _LATE,
        **WINDY,
        vehicle=_TURNS,
        sensor={"misses": 0.2, "false_alarms": 0.02, "delay": 1.5},
    ),
    "emitters": campaign(
        METRES | {"sensor": {"threshold": -80, "delay": 1.5}},
        **WINDY,
        vehicle=_TURNS,
        sensor={"noise": 2.5, "delay": 1.5},
        emitters=[{"x": 1000, "y": 1000, "power": -35}],
        shadowing={"deviation": 2, "distance": 200},
    ),
    "gusts": campaign(METRES, **STORMY, vehicle=_TURNS),
    "plane": campaign(METRES | _PLANE, **STORMY, vehicle=VEHICLES["fixed wing"]),
}
