"""Pilots with nothing to learn, whose tracks can be worked out by hand."""

import math

from minimax_nav import Command, Mission, Status
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

# Due east along y = 0: 10 m a sample, and the goal's edge is at x = 95.
STRIP = {
    "area": {"x": [-10, 110], "y": [-50, 50]},
    "goal": {"x": 100, "y": 0, "radius": 5},
    "speed": 10,
}


class Beeline:
    def __init__(self, mission):
        self.mission = mission

    def start_flight(self):
        pass

    def step(self, time, x, y, penalty):
        goal = self.mission.goal
        return Command(math.atan2(goal.y - y, goal.x - x), self.mission.speed, Status.FLYING)


def strip(mission=None, **world):
    return Scenario(
        "strip",
        Mission.from_dict(STRIP | (mission or {})),
        World.from_dict({"start": [0, 0]} | world),
    )


def beelines(scenario, flights=1, seed=None):
    return list(each_flight(Beeline(scenario.mission), scenario, flights, seed))
