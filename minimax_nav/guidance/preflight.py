"""The route before flight, and whether a finer grid would find one that this grid cannot."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from minimax_nav.errors import GoalError
from minimax_nav.guidance.navigator import Navigator, Plan
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import MAX_CELLS_A_SIDE, Mission
from minimax_nav.mission.waypoints import numbered
from minimax_nav.zones.scope import FLIGHT_HOURS
from minimax_nav.zones.times import HOUR

if TYPE_CHECKING:
    from minimax_nav.zones.known import KnownZones

REFINEMENTS = (1.5, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
DETOUR = 1.25  # a route this many times as long as a finer grid's is worth a warning
DETOUR_CELLS = 250_000  # the finest grid tried when there is a route already


@dataclass(frozen=True, eq=False)
class Preflight:
    mission: Mission
    start: tuple[float, float]
    memory: Memory | None = None
    epoch: float = 0.0

    def plan(self) -> Plan:
        """Raises `GoalError` if the goal is walled in, or if only a finer grid reaches it."""
        plan = self._plan_on(self.mission)
        if plan is not None:
            return plan
        goal = f"goal ({self.mission.goal.x:.10g}, {self.mission.goal.y:.10g})"
        start = "({:.10g}, {:.10g})".format(*self.start)
        for grid in self._finer_grids():
            if self._try(*grid):
                raise GoalError(
                    f"grid {list(self.mission.exemplars.shape)} is too coarse for the gap between "
                    f"known zones from {start} to {goal}; grid: {list(grid)} would do"
                )
        raise GoalError(
            f"{goal} is walled in: known zones, with a margin of {self.mission.margin:g} m, "
            f"leave no route to it from {start} on any grid tried, up to the finest"
        )

    def warnings(self, plan: Plan) -> Iterator[str]:
        mission, zones = self.mission, self.mission.zones
        if zones:
            yield from zones.warnings
            yield from self._beyond_the_flight(zones, plan)
        yield from mission.left_out
        if plan.skipped:
            places = numbered("waypoint", [k + 1 for k in plan.skipped])
            yield f"the route skips {places}, for a learned zone or for want of a way there"
        if plan.margin < 0:
            yield (
                f"the flight and the way home may take {plan.bound + plan.home:.0f} s, and the "
                f"endurance is {mission.endurance:g} s, so it may turn back before the goal"
            )
        if not mission.exemplars.contains(*self.start):
            yield "the start is outside the area"
        if zones and (where := zones.describe_at(*self.start, mission.margin)):
            yield f"the start is {where}"
        elif shortcut := self._shortcut(plan):
            grid, length = shortcut
            yield f"the grid forces a detour; with grid: {list(grid)} the route is {length:.1f} m"

    def _beyond_the_flight(self, zones: "KnownZones", plan: Plan) -> Iterator[str]:
        """Where the real flight may meet a zone that its altitude or its time left out."""
        mission = self.mission
        for end, place in (("start", self.start), ("goal", (mission.goal.x, mission.goal.y))):
            if name := zones.passed_in_climb(*place, mission.margin):
                yield f"the {end} is over {name}, which is left out: do not take off or land there"
        longest = plan.bound if np.isfinite(plan.bound) else plan.length / mission.speed
        if mission.flight_time and longest > FLIGHT_HOURS * HOUR:
            yield (
                f"the flight may take {longest / HOUR:.1f} h, and zones that come into force over "
                f"{FLIGHT_HOURS} h after flight_time are left out; to keep them, do not give it"
            )

    def sensed(self) -> np.ndarray:
        """The memory's penalties on the mission's grid, without those forgotten by now."""
        open_ground = replace(self.mission, known_zones=(), learner="flight")
        return Navigator(open_ground, self.memory, epoch=self.epoch).sensed()

    def _shortcut(self, plan: Plan) -> tuple[tuple[int, int], float] | None:
        """The coarsest grid on which the route is much shorter."""
        drawn = [
            plan.route[0],
            *((each.x, each.y) for each in self.mission.waypoints),
            plan.route[-1],
        ]
        direct = sum(map(math.dist, drawn, drawn[1:]))
        if plan.length <= DETOUR * direct or self.mission.learner != "flight":
            return None
        for nx, ny in self._finer_grids():
            finer = self._try(nx, ny) if nx * ny <= DETOUR_CELLS else None
            if finer and plan.length > DETOUR * finer.length:
                return (nx, ny), finer.length
        return None

    def _finer_grids(self) -> list[tuple[int, int]]:
        mission = self.mission
        if not mission.zones:
            return []
        sizes = [np.multiply(mission.exemplars.shape, factor) for factor in REFINEMENTS]
        # A gap one pixel wide is open with a cell per pixel, and closed on most finer grids.
        sizes += [np.divide(mission.area.size, m.resolution) for m in mission.zones.masks.values()]
        rounded = np.clip(np.rint(sizes), 2, MAX_CELLS_A_SIDE).astype(int)
        finer = {
            (nx, ny)
            for nx, ny in rounded.tolist()
            if nx > mission.exemplars.shape[0] or ny > mission.exemplars.shape[1]
        }
        return sorted(finer, key=lambda grid: (grid[0] * grid[1], grid))

    def _try(self, nx: int, ny: int) -> Plan | None:
        # Whether a gap is open is no matter of the learner, and this one needs no training.
        return self._plan_on(self.mission.changed(grid=(nx, ny), learner="flight"))

    def _plan_on(self, mission: Mission) -> Plan | None:
        try:
            return Navigator(mission, self.memory, epoch=self.epoch).plan(*self.start)
        except GoalError:
            return None
