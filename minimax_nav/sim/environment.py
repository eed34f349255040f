"""The papers' UAV task as a Gymnasium environment, flown in the simulator."""

from dataclasses import replace
from os import PathLike
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from minimax_nav.errors import InputError
from minimax_nav.guidance import recipe
from minimax_nav.sim.scenario import DEFAULT, Scenario
from minimax_nav.sim.simulator import Reading, Simulator

STRAY_COST = recipe.HIGH_COST / (1 - recipe.DISCOUNT)  # as if it stayed outside for ever


class UavEnv(gymnasium.Env):
    """An observation is the exemplar cell, `ix * ny + iy`. An action is an index into `COMPASS`.

    A step lasts one sample. It costs the squared distance to the goal, and a high cost for a sensed
    penalty or a known zone. An episode terminates at the goal or outside the area, and is truncated
    at the world's time limit. It starts anywhere, as in the paper, or at the world's own start.
    """

    def __init__(
        self, scenario: Scenario | str | PathLike[str] = DEFAULT, random_start: bool = True
    ) -> None:
        self.scenario = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
        mission = self.scenario.mission
        self._grid, self._random_start = mission.exemplars, random_start
        self._costs = recipe.distance_costs(self._grid, mission.goal)
        self._known = (mission.keep_out.cost + mission.keep_out.blocked).clip(0, 1).ravel()
        self._velocities = (recipe.DIRECTIONS * mission.speed).tolist()
        self.observation_space = Discrete(len(self._costs))
        self.action_space = Discrete(len(self._velocities))
        self.simulator: Simulator | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        grid, world, rng = self._grid, self.scenario.world, self.np_random
        if self._random_start:
            world = replace(
                world, start=(rng.uniform(grid.x0, grid.x1), rng.uniform(grid.y0, grid.y1))
            )
        self.simulator = Simulator(self.scenario.mission, world, int(rng.integers(2**31)))
        return self._observe(self.simulator.start_flight())

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        simulator = self.simulator
        if simulator is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not 0 <= action < len(self._velocities):
            raise InputError(f"action is {action}; allowed: 0 to {len(self._velocities) - 1}")
        cost = self._cost
        state, info = self._observe(simulator.advance(*self._velocities[action]))
        strayed = not (simulator.arrived or self._grid.contains(*simulator.position))
        terminated = simulator.arrived or strayed
        info["arrived"] = simulator.arrived
        reward = -(cost + STRAY_COST * strayed)
        return state, reward, terminated, simulator.done and not terminated, info

    def _observe(self, reading: Reading) -> tuple[int, dict[str, Any]]:
        state = recipe.state_at(self._grid, reading.x, reading.y)
        sensor = self.scenario.mission.sensor
        value = sensor.checked(reading.penalty)
        penalty = max(0.0 if value is None else sensor.penalty(value), self._known.item(state))
        self._cost = self._costs.item(state) + recipe.HIGH_COST * penalty
        return state, reading._asdict()


gymnasium.register("Uav-v0", f"{__name__}:UavEnv")
