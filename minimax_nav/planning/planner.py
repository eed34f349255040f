"""Keeps the critic in step with the map, the limits and the vehicle, and draws routes."""

import math

import numpy as np

from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning import deflection, lines
from minimax_nav.planning.critic import PAD, UNLIMITED, Critic
from minimax_nav.planning.passage import Passage
from minimax_nav.planning.polyline import Clear, Polyline
from minimax_nav.planning.reentry import IsOpen, way_in
from minimax_nav.planning.route import route_cost, trace
from minimax_nav.tuning import Tuning
from minimax_nav.vehicle.motion import Motion
from minimax_nav.zones.grid import Point

BUDGET = 150_000  # cells that the critic settles in one step
_SPARE = 1.25  # a gap must be this much wider than the filter needs, so that it stays open
_NO_ROUTE = np.empty((0, 2))
_NO_WAYS = np.empty((0, 1 + deflection.STAGES), np.int32)
_MOST_REFUSED = 24  # gaps
_REHEARSAL = 70_000  # cells of the critic's budget that one which fails may cost


class Planner:
    """Positions come in the mission's frame; routes go out relative to the area's `corner`."""

    def __init__(
        self,
        mission: Mission,
        risk: RiskMap,
        motion: Motion,
        tuning: Tuning,
        without: frozenset[str],
    ) -> None:
        grid = self._grid = mission.exemplars
        self.corner, self.speed = (grid.x0, grid.y0), mission.speed
        self._risk, self._weight, self._tuning = risk, mission.exposure_weight, tuning
        self.critic = Critic(grid, risk.lattice.shape)
        self.terms = np.zeros(lines.TERMS)
        self.terms[lines.NUDGE] = 0.0 if "any_angle" in without else risk.cell
        self._least_stray = tuning.least_stray * mission.zone_radius
        self._branches = "worst_case" not in without
        self.motion, self._guarded = motion, "guard" not in without
        self.least_look = min(tuning.least_look * mission.zone_radius, grid.dx / 2, grid.dy / 2)
        self._standoff = self._gap = self._hold_room = 0.0
        self._priced = -1  # the revision of the map that the critic has
        self.solving = self._prepared = self.shuns = False
        self._settings = 0  # how often they have changed
        self._whole: tuple[tuple[int, int], Critic] | None = None

    @property
    def behind(self) -> bool:
        """Whether the map, or anything else, has changed since the last route was drawn."""
        return self.solving or self._priced != self._risk.revision

    @property
    def map_revision(self) -> int:
        return self._risk.revision

    def clear(self, hope: float, most_chance: float, most_grade: float) -> Clear:
        layers = self._risk.layers
        return Clear(layers.chance, layers.doubtful, hope, most_chance, most_grade)

    def is_open(self, route: np.ndarray) -> bool:
        """Whether no hard limit lies across a route."""
        return (
            route_cost(self.ground, route, 0, route.item(0, 0), route.item(0, 1), 1.0, 0.0, 0.0)
            < math.inf
        )

    def exposed(self, route: np.ndarray) -> float:
        """The metres of a route that are in likely zones, besides one that it begins in."""
        line, risk = Polyline(route), self._risk
        count = math.ceil(line.length / risk.cell) + 1
        places = line.all_at((np.arange(count) + 0.5) * line.length / count) + complex(*self.corner)
        chances = risk.layers.chance[risk.lattice.cells(places.real, places.imag)]
        likely = chances > self._tuning.barred
        out = int(likely.argmin())
        return float(chances[out:] @ likely[out:]) * line.length / count

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self.limits, self.shuns = limits, False
        self.terms[lines.WEIGHT] = self._weight if limits.graded else 0.0
        self._set_goal(goal)
        self.heed_filter()

    def aim(self, goal: Goal, shuns: bool = False) -> None:
        """At another goal, among the same limits. It `shuns` likely zones at almost any detour."""
        self.shuns = shuns
        self._set_goal(goal)
        self._open_passage()

    def set_map(self, risk: RiskMap) -> None:
        self._risk = risk
        self._start_again()

    def _set_goal(self, goal: Goal) -> None:
        self.critic.set_goal(*self.limits.goal_cells(goal.x, goal.y, goal.radius))
        self.terms[lines.GOAL_X : lines.GOAL_Y + 1] = self.local([(goal.x, goal.y)])
        self.terms[lines.GOAL_RADIUS] = goal.radius

    def set_vehicle(self, wind: Point, strays: np.ndarray) -> None:
        """`strays` (2, 8): the metres to each side at which a leg in each direction may end."""
        strays = strays * self._branches
        self.critic.set_legs(self.speed, wind, strays)
        self.terms[lines.LEFT :] = np.maximum(strays, self._least_stray).ravel()
        self._start_again()

    def heed_filter(self) -> None:
        """Take the room that the safety filter now needs."""
        motion, terms = self.motion, self.terms
        # Where nothing is safe, the truer report is that the vehicle makes no progress.
        guarded = self._heeds = self._guarded and not motion.overwhelmed
        self._standoff, self._hold_room = motion.standoff, motion.hold_room
        self._gap = _SPARE * motion.gap_room * guarded
        terms[lines.STANDOFF], terms[lines.GAP] = self._standoff, self._gap
        self._ways_out, self._rehearses = _NO_WAYS, guarded and not motion.stops
        if self._rehearses and self._branches:
            grid, enough = self._grid, self._tuning.deflected_within * self._standoff
            cells = self.limits.room, grid.dx, grid.dy, *self._risk.cost.shape
            self._ways_out = deflection.ways_out(*cells, enough)
        self._open_passage()

    def _open_passage(self) -> None:
        self._passage = None
        if self._rehearses:
            x, y, radius = self.terms[lines.GOAL_X : lines.GOAL_RADIUS + 1].tolist()
            bounds = self.limits.bounds
            self._passage = Passage(self.motion, bounds, (x, y, radius), self.least_look)
        self._refuse(np.empty((0, 3)))

    def filter_changed(self) -> bool:
        """Whether the room that it needs is now another, by enough to matter."""
        motion, look = self.motion, self.least_look
        return not (
            0.8 < (motion.standoff + look) / (self._standoff + look) < 1.2
            and 0.7 < (motion.hold_room + look / 8) / (self._hold_room + look / 8) < 1.2
            and (motion.gap_room < self._gap + look / 8 or not self._heeds)
            and self._heeds == (self._guarded and not motion.overwhelmed)
        )

    def _refuse(self, gaps: np.ndarray) -> None:
        """Close these discs, given as rows of x, y and a radius."""
        self.refused, limits = gaps, self.limits
        self.ground = self._risk.cost, limits.cost, limits.bounds, gaps, self.terms
        self._start_again()

    def _price(self, critic: Critic) -> np.ndarray:
        """Gives the danger that it went by."""
        danger, ways = self._risk.cost, self._ways_out
        if self.shuns:
            likely = self._risk.layers.chance > self._tuning.barred
            danger = danger.copy()
            danger[likely] += self._tuning.shunned * self._weight
        if len(ways):
            danger = deflection.deflected(danger, ways, self._tuning.deflected)
        critic.set_costs(danger, self.limits, self._standoff, self._weight, self._gap)
        for x, y, radius in self.refused.tolist():
            critic.close(x, y, radius)
        return danger

    def _start_again(self) -> None:
        self._priced, self.solving = -1, False
        self._settings += 1

    def prepare(self, place: Point, budget: int) -> None:
        """Where a sweep takes several steps, work ahead for the next route, from near `place`."""
        if self.critic.work > budget:
            self.solve(budget, self._grid.cell(*place))
            self._prepared = True

    def solve(self, budget: int = UNLIMITED, until: tuple[int, int] | None = None) -> bool:
        """A sweep under way is finished first, or a busy map could keep it from ever ending."""
        self._catch_up()
        self.solving = not self.critic.solve(budget, until)
        return not self.solving

    def _catch_up(self) -> None:
        keep = self.solving or (self._prepared and self._priced >= 0)
        if not keep and self._priced != self._risk.revision:
            self._priced = self._risk.revision
            self.ground = self._price(self.critic), *self.ground[1:]

    def solved(self) -> Critic:
        """A copy of the critic with every cell settled. Another thread may ask for it."""
        state, whole = (self._settings, self._risk.revision), self._whole
        if whole is None or whole[0] != state:
            critic = self.critic.copy()
            self._price(critic)
            critic.solve()
            whole = self._whole = state, critic
        return whole[1]

    def local(self, points: list[Point]) -> np.ndarray:
        x0, y0 = self.corner
        return np.array([(x - x0, y - y0) for x, y in points])

    def route(self, x: float, y: float, budget: int = UNLIMITED) -> np.ndarray | None:
        """The route from a position: empty if there is none, None if the budget ran out first."""
        while (route := self._cheapest(x, y, budget)) is not None:
            passage = self._passage
            if not (len(route) and passage and (obstacle := passage.obstacle(route))):
                return route
            if passage.is_at_goal(obstacle):
                other = passage.lined_up(route, self.ground)
                if other is not None:
                    return other
            if len(self.refused) == _MOST_REFUSED or not len(passage.approaches):
                return _NO_ROUTE
            radius = max(obstacle[2], 0.0) + math.hypot(self._grid.dx, self._grid.dy)
            self._refuse(np.vstack([self.refused, (*obstacle[:2], radius)]))
            budget -= max(self.critic.work, _REHEARSAL)
            if budget < _REHEARSAL:
                break
        return None

    def _cheapest(self, x: float, y: float, budget: int) -> np.ndarray | None:
        grid, critic, way = self._grid, self.critic, [(x, y), (x, y)]
        spent = critic.spent
        self._catch_up()
        if not (grid.contains(x, y) and critic.is_open(grid.cell(x, y))):
            way[1:] = self._way_in(critic.is_open, x, y)
        if len(way) > 1 and not self.solve(budget, grid.cell(*way[-1])):
            return None
        if critic.work > budget and critic.spent - spent > budget / 2:
            self.solving = True  # on a large grid, drawing the route takes a step too
            return None
        self._prepared = False
        if len(way) > 1 and way[0] != way[-1] and not critic.has_route(grid.cell(*way[-1])):
            way[1:] = self._way_in(critic.has_route, x, y)
        if len(way) == 1:
            return _NO_ROUTE
        values = critic.problem, self.ground, PAD, critic.settled_below, critic.unit * self.speed
        route = trace(*values, way[-2][0] - grid.x0, way[-2][1] - grid.y0, grid.cell(*way[-1]))
        return np.vstack([self.local(way[:-2]), route]) if way[:-2] and len(route) else route

    def _way_in(self, is_open: IsOpen, x: float, y: float) -> list[Point]:
        """From beyond a limit, a fixed wing makes for a place with the room to stay inside."""
        limits = self.limits
        if self._passage and limits.is_beyond(x, y):

            def is_roomy(cells: tuple[slice, slice]) -> np.ndarray:
                return is_open(cells) & (limits.room[cells] > self._hold_room)

            if way := way_in(limits, is_roomy, x, y, self._standoff):
                return way
        return way_in(limits, is_open, x, y, self._standoff)

    def cost(self, route: np.ndarray, leg: int, here: Point, heading: float, turn: float) -> float:
        """Of the rest of a route, in metres. Turning right round to join it costs `turn` more."""
        x, y = here[0] - self.corner[0], here[1] - self.corner[1]
        east, north = math.cos(heading), math.sin(heading)
        return route_cost(self.ground, route, leg, x, y, east, north, turn)
