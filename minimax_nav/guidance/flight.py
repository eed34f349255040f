"""The flight learner: learn the vehicle, heed the map, update the critic, and act."""

import math

import numpy as np

from minimax_nav.guidance.command import FLYING, WAITING, Command, Hold
from minimax_nav.guidance.learner import Plan, Sample
from minimax_nav.guidance.phases import Event, Phase, after
from minimax_nav.guidance.retreat import Retreat
from minimax_nav.guidance.trips import Trips
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.passes import Pass
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning import bound
from minimax_nav.planning.actor import Actor
from minimax_nav.planning.course import Course
from minimax_nav.planning.planner import BUDGET, Planner
from minimax_nav.planning.scout import Scout, finished
from minimax_nav.tuning import Tuning
from minimax_nav.vehicle.model import VehicleModel
from minimax_nav.zones.grid import Point

# Parts that can be switched off, to measure what each one contributes.
PARTS = (
    "shapes",
    "unseen",
    "levels",
    "reliability",
    "repeats",
    "retreat",
    "worst_case",
    "any_angle",
    "motion",
    "guard",
)


class FlightLearner:
    def __init__(
        self,
        mission: Mission,
        mapper: Mapper,
        vehicle: VehicleModel,
        saved: dict[str, np.ndarray],
        tuning: Tuning,
        without: frozenset[str],
    ) -> None:
        self._mission, self._mapper, self._risk = mission, mapper, mapper.risk
        self._tuning, self._without = tuning, without
        self._vehicle, self._actor = vehicle, Actor(mission)
        self.planner = Planner(mission, self._risk, vehicle.motion, tuning, without)
        self._trips = Trips(mission, vehicle, saved)
        self._command, self._here, self.headway = WAITING, (math.inf, math.inf), 0.0
        self._last, self.phase = self._here, Phase.ROUTING
        self.course: Course | None = None
        self._begun = False
        self._new_flight()

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self._goal = goal
        self.target: Goal | None = goal  # what it plans a route to; None if it is given one
        self.planner.set_task(goal, limits)
        self._deadline.excuse = bound.REROUTED
        self._on(Event.ROUTE_LOST)

    def start_flight(self, wait: bool) -> None:
        self._new_flight()
        self._adopt_vehicle()
        if wait:
            self._risk.set_outlook(self._trips.expected(self._goal))
            self.planner.solve()

    def act(self, sample: Sample) -> Command:
        self.look(sample)
        return self.steer(sample)

    def look(self, sample: Sample) -> None:
        here = sample.x, sample.y
        if not self._begun:  # only the first position tells whether this is the last trip again
            self._risk.set_outlook(self._trips.begin(here, self._goal))
            self._begun = True
        if not sample.steered:
            self._resume(here)
        self._last, self._here = self._here, here
        self._heed_map(sample)

    def steer(self, sample: Sample, throttle: float = 1.0) -> Command:
        if self.phase is not Phase.RETREATING:
            self._replan(sample)
        elif self.target and self.course and self.course.age:  # the step that turns is kept short
            self.planner.prepare(self.course.end, BUDGET)
        course = self.course
        self._command = self._follow(course, sample, throttle) if course else self._hold(sample)
        return self._command

    def aim(self, target: Goal, afresh: bool) -> None:
        """Plan for another place than the goal. Unless `afresh`, the old route has its say."""
        course, self.target = self.course, target
        self.planner.aim(target, shuns=target != self._goal)
        if afresh:
            self._trips.search_afresh()
            self.adrift = True
            self._deadline.excuse = bound.REROUTED
            if self.phase is Phase.WALLED_IN:
                self._on(Event.ROUTE_LOST)
        elif course:
            end = self.planner.local([self._here, (target.x, target.y)])
            self.course = self._new_course(np.insert(end, 1, course.route[course.leg + 1 : -1], 0))
            self.course.age = course.age

    def follow(self, route: np.ndarray, goal: Goal | None = None, joining: bool = True) -> Course:
        """Fly this route, and plan none. It ends at its last point, or in `goal`."""
        x, y = (route[-1] + self.planner.corner).tolist()
        self.planner.aim(goal or Goal(x, y, 0.0))
        self.target, self.adrift, self._beyond = None, False, 0.0
        self._on(Event.ROUTE_FOUND)
        self.course = course = self._new_course(route)
        if joining:
            self._vehicle.expect_turn()
        return course

    def await_route(self) -> None:
        """Give up the goal. The old route stands until it is given another."""
        self.target, self.adrift = None, True
        self._deadline.void(bound.TURNED_HOME)
        if self.phase is Phase.RETREATING:
            self._on(Event.ROUTE_LOST)

    def find_no_route(self) -> None:
        self._deadline.void(str(Hold.NO_ROUTE))
        self._on(Event.NO_ROUTE)

    def prefers(self, route: np.ndarray, planner: Planner) -> bool:
        """Whether a route gains enough on the one being flown to pay for the turn."""
        old, heading = self.course, self._command.heading
        if old is None:
            return True
        turn = self._tuning.reluctance * self._mission.zone_radius
        turn += self._tuning.turn * self._vehicle.motion.reach
        new_cost = planner.cost(route, 0, self._here, heading, turn)
        return new_cost < planner.cost(old.route, old.leg, self._here, heading, turn)

    def arrive(self, sample: Sample) -> str:
        self._on(Event.ROUTE_LOST)
        return self._deadline.setback

    def miss(self, clock: float) -> str:
        self._deadline.excuse = bound.INTERRUPTED
        return self._check_deadline(clock)

    def stall(self) -> None:
        self._deadline.void(str(Hold.NO_PROGRESS))

    def _on(self, event: Event) -> None:
        self.phase = after(self.phase, event)
        if self.phase in (Phase.ROUTING, Phase.WALLED_IN):
            self.course = None
            self._beyond = 0.0  # seconds of flight after the end of the course

    def _new_flight(self) -> None:
        self._deadline, self._begun, self._steered = bound.Deadline(), False, False
        self._retreat = Retreat(self._mission, self._risk, self._tuning)
        self._told = self._mapper.told
        self.spare = math.inf  # seconds that it may lose in backing out of a zone
        self.later = 0.0  # worst-case seconds from its target to the goal
        self.longest, self.refused = math.inf, False  # seconds for a route; if a better took more
        self._walled_in_at, self._retry_at = (math.inf, math.inf), -math.inf
        self.adrift = False  # whether the course no longer leads from where the vehicle is
        self._abandoned = 0.0, -1  # metres left of a route that it fell off, and the map's revision
        self._on(Event.ROUTE_LOST)

    def _adopt_vehicle(self) -> None:
        motion, self._outcomes = self._vehicle.motion, self._vehicle.legs.worst()
        self.planner.set_vehicle(motion.wind, self._outcomes.strays)
        self.planner.heed_filter()
        self._wind = motion.wind

    def _resume(self, here: Point) -> None:
        """The vehicle did not get here by following the last command."""
        if self.course:
            self._deadline.excuse = bound.INTERRUPTED
            if math.dist(here, self._here) > self._actor.leeway + 2 * self._actor.stride:
                self._on(Event.ROUTE_LOST)
        self.adrift = True

    def _heed_map(self, sample: Sample) -> None:
        retreat, course, here = self._retreat, self.course, self._here
        if retreat.notice(sample.passes, self.phase, course, sample.clock):
            self._on(Event.EXPECTED_ALARM)
        elif any(map(self._is_detection, sample.passes)) and self.phase is not Phase.CROSSING:
            self._deadline.void(bound.DETECTED)
        stride = self._mission.speed * sample.steered
        self._risk.refresh(self._trips.flown(here, stride))
        if course is None or "retreat" in self._without:
            return
        event = retreat.event(self.phase, course, here, sample.clock, stride)
        if event is Event.SURPRISE:
            back = self._new_course(self.planner.local([here, *retreat.way]))
            if (seconds := 2 * back.bound) > self.spare:
                return
            self.course, self.spare = back, self.spare - seconds
            self._beyond += course.seconds_left
        if event:
            self._on(event)

    def _is_detection(self, made: Pass) -> bool:
        """Noise raises alarms beside a zone whose levels are known, and those are no news."""
        risk = self._risk
        return made.alarms > 0 and (risk.is_sudden(made) or risk.chance(made.x, made.y) > 0.5)

    def _replan(self, sample: Sample) -> None:
        """Take a new route if that is better. The old one stands until the critic has caught up."""
        planner, motion, look = self.planner, self._vehicle.motion, self.planner.least_look
        if not planner.solving and planner.filter_changed():
            planner.heed_filter()
        if self.phase is Phase.WALLED_IN:
            moved = math.dist(self._here, self._walled_in_at) > look / 4
            due = planner.behind or (moved and sample.clock >= self._retry_at)
        else:
            due = planner.behind or self.adrift or self.course is None
        if not (due and self.target):
            return
        if not planner.solving and math.dist(motion.wind, self._wind) > 0.1:
            self._adopt_vehicle()
        route = planner.route(*self._here, BUDGET)
        if route is None:
            return
        if len(route) == 0:
            self._walled_in_at, self._retry_at = self._here, sample.clock + 2 * motion.window
            self.find_no_route()
        elif self.course and sample.steered and not self.adrift:
            self._choose(self.course, route, sample.clock)
        else:
            self._set_off(route)

    def _set_off(self, route: np.ndarray) -> None:
        self._on(Event.ROUTE_FOUND)
        self.course, self.adrift, self.refused = self._new_course(route), False, False
        self._vehicle.expect_turn()
        to_go, revision = self._abandoned
        if revision == self._risk.revision:  # a detour of its own making counts against the vehicle
            self.headway += to_go - self.course.length
        self._abandoned = 0.0, -1

    def _choose(self, old: Course, route: np.ndarray, clock: float) -> None:
        """Change route only for a gain, and break the bound only for news of a zone."""
        if not self.prefers(route, self.planner):
            return
        course = self._new_course(route)
        self.refused = self.longest < math.inf and course.expected > self.longest
        if self.refused:
            return
        turns = math.cos(course.bearing - old.bearing) < 0.87
        needed = course.seconds_left + turns * course.setting_off + self._mission.sample_time
        if clock + needed + self.later > self._deadline.time and not self._deadline.setback:
            if not self._risk.graded and self._mapper.told == self._told:
                return
            self._deadline.void(bound.REROUTED)
        (x, y), (last_x, last_y) = self._here, self._last  # this step was flown on the old one
        self.headway += (x - last_x) * math.cos(old.bearing) + (y - last_y) * math.sin(old.bearing)
        self.course = course
        if turns:
            self._vehicle.expect_turn()

    def _new_course(self, route: np.ndarray) -> Course:
        return Course(route, self.planner, self._vehicle.motion, self._outcomes)

    def _follow(self, course: Course, sample: Sample, throttle: float) -> Command:
        motion, steered = self._vehicle.motion, sample.steered
        heading, leg, along, left = self._actor.steer(
            course, self.planner, motion.state, self._here
        )
        before, course.left = course.flown, left
        expected = course.advance(leg, along, steered)
        self.headway += (gained := course.flown - before)
        to_go = course.length - course.flown
        barred = sample.turned_away and course.age > motion.patience
        astray = math.hypot(left, min(along, 0.0)) > self._actor.leeway + 2 * motion.standoff
        if self.phase is Phase.RETREATING:
            if barred:
                self._on(Event.ROUTE_LOST)
        elif barred or astray or to_go < 0 or course.stuck > motion.reversal + motion.window:
            self._abandoned, self.adrift = (to_go, self._risk.revision), True
        elif throttle < 1:
            self._vehicle.expect_turn()
        elif steered and self._vehicle.learns and course.age > steered and to_go > course.braking:
            self._vehicle.legs.observe(gained, left, steered, expected, course.direction)

        seconds = self._bound(course) + self._beyond + self.later
        self._steered |= steered > 0
        # Until the vehicle is handed over, the flight has not begun.
        if self._deadline.time == math.inf and (sample.engaged or self._steered):
            self._deadline = bound.Deadline(sample.clock + sample.leap + seconds)
        speed, setback = self._mission.speed * throttle, self._check_deadline(sample.clock)
        return Command(heading, speed, FLYING, "", seconds, None, setback)

    def _hold(self, sample: Sample) -> Command:
        command = self._command._replace(bound=math.inf, setback=self._check_deadline(sample.clock))
        if self.phase is Phase.WALLED_IN:
            place, needs = "the goal" if self.target else "home", self._vehicle.motion.needs
            return command.held(Hold.NO_ROUTE, f"{place} is walled in by known zones, {needs}")
        return command.held(Hold.PLANNING)

    def _bound(self, course: Course) -> float:
        """With a sample in which to act on a command."""
        return course.seconds_left + course.setting_off + self._mission.sample_time

    def _check_deadline(self, clock: float) -> str:
        if self._deadline.setback:
            return self._deadline.setback
        goal, mission = self._goal, self._mission
        straight = math.dist(self._here, (goal.x, goal.y)) - goal.radius
        if straight <= 0:  # it is there, and only making sure that it will stop inside
            return self._deadline.setback
        return self._deadline.check(
            clock + max(straight / (2 * mission.speed), mission.sample_time)
        )

    def plan(self, x: float, y: float) -> Plan | None:
        """By the same steps as the start of a flight."""
        self.brief(scout := self.scout(), x, y)
        course = finished(scout.course(lambda: (x, y)))
        return Plan(course.waypoints(), course.length, self._bound(course)) if course else None

    def scout(self) -> Scout:
        motion = self._vehicle.motion
        planner = Planner(self._mission, self._risk, motion, self._tuning, self._without)
        return Scout(planner, self._vehicle)

    def brief(self, scout: Scout, x: float, y: float) -> None:
        """Show it the goal, and the map as a flight from there would."""
        risk = self._risk.seen_from(self._trips.outlook_from((x, y), self._goal))
        scout.look(risk, self._goal, self.planner.limits)

    def route(self) -> np.ndarray:
        course = self.course
        return course.waypoints() if course else np.empty((0, 2))

    def cost_to_go(self) -> np.ndarray:
        return self.planner.solved().cost_to_go()

    def policy(self) -> np.ndarray:
        return self.planner.solved().policy()

    def presumed(self) -> np.ndarray:
        return np.clip(self._mapper.on_exemplars(self._risk.layers.chance), 0, 1)

    def vehicle(self) -> dict[str, np.ndarray]:
        return self._trips.saved()
