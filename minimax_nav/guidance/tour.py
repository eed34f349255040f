"""A flight that is more than one trip to a goal: through waypoints, or with a way home to keep."""

import math

from minimax_nav.guidance.command import Command, Hold
from minimax_nav.guidance.flight import FlightLearner
from minimax_nav.guidance.homing import Homing
from minimax_nav.guidance.learner import Plan, Sample
from minimax_nav.guidance.line_keeper import LineKeeper
from minimax_nav.guidance.task import Task
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning.circuit import Circuit
from minimax_nav.planning.forecast import Forecast, forecast
from minimax_nav.planning.polyline import Polyline
from minimax_nav.planning.scout import Scout, Work, finished
from minimax_nav.planning.way_home import WayHome
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import Point

_GROWTH = 1.1  # of the room that the vehicle needs, at which home is looked at again


class Tour:
    """It directs the flight learner, which still senses, backs out of zones and steers."""

    def __init__(
        self,
        flight: FlightLearner,
        risk: RiskMap,
        task: Task,
        mission: Mission,
        tuning: Tuning,
        goal: Goal,
    ) -> None:
        self._flight, self._risk, self._task = flight, risk, task
        self._mission, self._tuning = mission, tuning
        self._homeward: Homing | None = None
        self._scout: Scout | None = None
        self._lines: LineKeeper | None = None
        self._circuit: Circuit
        self._home: tuple[object, Goal, float] | None = None
        self.begin(goal)

    def begin(self, goal: Goal) -> None:
        """Call it whenever the flight learner has been given a task or a new flight."""
        self._goal, itinerary = goal, self._task.itinerary
        parts = self._flight, self._mission, self._tuning
        self._lines = LineKeeper(itinerary, *parts) if itinerary else None
        self._forecast: Forecast | None = None
        self._work: Work[None] | None = None
        self._unforeseen = math.inf  # metres flown since the forecast
        if self._homeward:
            self._homeward.look_again()
        if self._task.returning:
            self._homing.turn()

    @property
    def destination(self) -> Goal | None:
        """Where the flight ends; None while there are waypoints to fly first."""
        if self._task.returning:
            return self._home_disc()
        return self._goal if self._lines is None or self._lines.done else None

    def turn_home(self) -> None:
        self._homing.turn()

    def reason_to_turn(self, sample: Sample, arrived: bool) -> str:
        if self._task.returning or not self._task.sortie.limited or not (home := self._home_disc()):
            return ""
        left = self._task.sortie.left(sample.clock)
        reason = self._homing.reason_to_turn(sample, home, left, not arrived)
        is_home = (
            arrived and math.dist((home.x, home.y), (self._goal.x, self._goal.y)) < home.radius
        )
        return reason if sample.engaged and not is_home else ""

    def act(self, sample: Sample) -> Command:
        flight, lines = self._flight, self._lines
        flight.look(sample)
        throttle = 1.0
        if self._task.returning and (home := self._home_disc()):
            self._homing.direct(sample, home, self._task.sortie.left(sample.clock))
            flight.later = 0.0
        elif lines and not lines.done:
            lines.direct(sample, self._goal)
            throttle = lines.throttle()
            if lines.done:
                flight.aim(self._goal, afresh=flight.target != self._goal)
            flight.later = 0.0 if lines.done else self._later(lines, sample)
        return flight.steer(sample, throttle)

    def reported(self, command: Command, clock: float) -> Command:
        limited = self._homeward and self._task.sortie.limited
        margin = self._homing.margin if limited else math.inf
        if command.hold is Hold.HOME:
            margin = self._task.sortie.left(clock)
        done, _, skipped, flown, _ = self._task.progress
        return Command(*command[:9], done, len(skipped), flown, margin, self._task.returning)

    def plan(self, x: float, y: float) -> Plan | None:
        """With scouts of its own, so that no work under way is disturbed."""
        flight, lines = self._flight, self._lines
        if lines is None or lines.done:
            plan = flight.plan(x, y)
        elif found := finished(self._foresee(flight.scout(), lines, (x, y))):
            waypoints, radii = lines.circuit.waypoints, lines.itinerary.radii
            begins, ends = found.places[::2, None], found.places[1::2, None]
            met = ((begins[: len(ends)] - radii <= waypoints) & (waypoints <= ends + radii)).any(0)
            ahead = range(lines.itinerary.next, len(waypoints))
            skipped = tuple(k for k in ahead if not met[k])
            plan = Plan(found.route, Polyline(found.route).length, found.bound, skipped)
        else:
            return None
        if plan is None or self._mission.endurance is None:
            return plan
        way, limits = self._new_way(), flight.planner.limits
        home, way.here = way.disc((x, y), limits), (self._goal.x, self._goal.y)
        is_home = math.dist((x, y), way.here) < home.radius
        back = 0.0 if is_home else finished(way.clear_way(home, limits))[0]
        return plan._replace(home=back, margin=self._mission.endurance - plan.bound - back)

    @property
    def _homing(self) -> Homing:
        """Made when first needed, since its critic is as large as the flight's."""
        if self._homeward is None:
            self._homeward = Homing(self._new_way(), self._flight, self._mission, self._tuning)
        return self._homeward

    def _new_way(self) -> WayHome:
        return WayHome(self._flight.scout(), self._risk, self._mission, self._tuning)

    def _home_disc(self) -> Goal | None:
        home = self._task.sortie.home
        if home is None:
            return None
        limits, motion = self._flight.planner.limits, self._flight.planner.motion
        key = home, limits, motion.stops
        if self._home is None or self._home[0] != key or motion.hold_room > self._home[2]:
            disc = self._homing.way.disc(home, limits)
            kept = self._home[1] if self._home and self._home[1] == disc else disc
            self._home = key, kept, _GROWTH * motion.hold_room
        return self._home[1]

    def _later(self, lines: LineKeeper, sample: Sample) -> float:
        """Worst-case seconds from the end of the flight's course to the goal."""
        self._unforeseen += self._mission.speed * sample.steered
        stale = self._unforeseen > self._mission.exemplars.diagonal / 2
        if self._work is None and (stale or self._circuit is not lines.circuit):
            self._work, self._unforeseen = self._update(lines, (sample.x, sample.y)), 0.0
        if self._work is not None and next(self._work, self) is self:
            self._work = None
        if self._forecast is None:
            return math.inf
        along = self._circuit.place_of(lines.circuit.mark(lines.heading_for))
        course, target = self._flight.course, self._flight.target
        if target is None:
            return self._forecast.after(along) - (course.seconds_left if course else 0.0)
        return self._forecast.after(along) + target.radius * 2 / self._mission.speed

    def _update(self, lines: LineKeeper, here: Point) -> Work[None]:
        self._scout = self._scout or self._flight.scout()
        circuit = lines.circuit
        found = yield from self._foresee(self._scout, lines, here)
        self._forecast, self._circuit = found, circuit

    def _foresee(self, scout: Scout, lines: LineKeeper, here: Point) -> Work[Forecast | None]:
        self._flight.brief(scout, *here)
        stretches = lines.stretches_by(scout.planner)
        return (yield from forecast(scout, stretches, here, lines.along, self._goal, lines.stride))
