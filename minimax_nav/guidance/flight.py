"""The flight learner: remember, update the critic, and act, all within one flight."""

import math

import numpy as np

from minimax_nav.guidance.command import WAITING, Command, Hold, Status
from minimax_nav.guidance.learner import Plan, Sample
from minimax_nav.guidance.trail import Trail
from minimax_nav.mapping.evidence import SPOTS_A_RADIUS, Evidence
from minimax_nav.mapping.practice import Practice, Stance, stance
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning import promise
from minimax_nav.planning.actor import Actor
from minimax_nav.planning.course import Course
from minimax_nav.planning.planner import Planner
from minimax_nav.vehicle.legs import Legs
from minimax_nav.vehicle.motion import Motion
from minimax_nav.zones.grid import Point

# Parts that can be switched off, to measure what each one contributes.
PARTS = ("suspicion", "flicker", "retreat", "border", "practice", "any_angle", "motion", "guard")
BUDGET = 150_000  # cells that the critic settles in one step
SURPRISE = 0.1  # a new penalty this large is backed out of, if the route did not count on it
COUNTED = 0.3  # the route counted on it, if this share of it was expected just ahead


class FlightLearner:
    def __init__(
        self,
        mission: Mission,
        evidence: Evidence,
        vehicle: dict[str, np.ndarray],
        without: frozenset[str] = frozenset(),
    ) -> None:
        self._mission, self._evidence, self._without = mission, evidence, without
        self._speed, self._learns_motion = mission.speed, "motion" not in without
        self._scale = evidence.spot_size * SPOTS_A_RADIUS / 2  # a cell of the default grid
        self._planner = Planner(mission, evidence, without)
        self._motion = Motion(mission.speed, mission.sample_time, self._scale)
        self._legs = Legs(0.9 * max(self._scale, mission.speed * mission.sample_time))
        self._actor = Actor(mission, self._scale, self._motion, "guard" not in without)
        self._practice = Practice(self._scale)
        self._command, self._here, self.headway = WAITING, (math.inf, math.inf), 0.0
        self._new_flight()
        self._restore(vehicle)

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self._goal = goal
        self._planner.set_task(goal, limits)
        self._promise.excuse = promise.REROUTED
        self._lose_course()

    def start_flight(self, wait: bool) -> None:
        self._new_flight()
        self._take_stock(self._practice.expected())
        self._trusted = self._motion.saved(), self._legs.outcomes.copy()
        if wait:
            self._planner.solve()
            if start := self._practice.last_start:
                self._planner.prepare(start)

    def act(self, sample: Sample) -> Command:
        clock, x, y, penalty, steered = sample
        here, last = (x, y), self._command
        if not self._begun:
            self._begin(here)
        if not steered:
            self._resume(here)
        elif self._learns_motion:
            self._motion.observe(steered, last.heading, last.speed / self._speed, x, y)
        self._here = here

        if self._evidence.changed:
            self._take_in_evidence(here)
        elif self._retreating:
            self._back_out(here, steered)
        elif self._planner.busy and not self._stale:
            self._planner.solve(BUDGET // 4)
        if penalty == 0 and not self._retreating:
            self._trail.mark(here)

        course = self._replan(here, steered) if self._stale else self._course
        if course is None:
            self._command = last._replace(bound=math.inf, setback=self._promise.check(clock))
            self._command = self._command.held(*self._hold)
            return self._command
        heading, throttle = self._follow(course, here, steered)
        bound = self._promise.bound(clock, course.seconds_left + self._beyond, course.setting_off)
        self._command = Command(
            heading, throttle * self._speed, Status.FLYING, "", bound, None, self._promise.setback
        )
        return self._command

    def arrive(self, sample: Sample) -> str:
        self._lose_course()
        return self._promise.close(sample.clock)

    def miss(self, clock: float) -> str:
        self._promise.excuse = promise.INTERRUPTED
        return self._promise.check(clock)

    def stall(self) -> None:
        self._motion.restore(self._trusted[0])
        self._legs.outcomes[:] = self._trusted[1]
        self._promise.void(str(Hold.NO_PROGRESS))

    def _new_flight(self) -> None:
        self._promise, self._begun = promise.Promise(self._mission.sample_time), False
        self._trail = Trail(self._scale)
        self._lose_course()

    def _lose_course(self) -> None:
        self._course: Course | None = None
        self._walled_in: Point | None = None  # where the last search found no route
        self._stale, self._retreating, self._beyond = True, False, 0.0
        self._abandoned: float | None = None  # metres left of a route that the vehicle fell off
        self._trail.clear()

    def _take_stock(self, taken: Stance) -> None:
        """Derive everything from memory afresh."""
        self._stance, taken = taken, stance() if "practice" in self._without else taken
        self._planner.rebuild(taken)
        self._evidence.changed.clear()
        self._evidence.detection = None
        self._adopt_motion()
        self._actor.aside = taken.side * min(1.3 * self._outcomes.usual_stray, 0.45 * self._scale)

    def _adopt_motion(self) -> None:
        self._outcomes = self._legs.worst()
        self._planner.set_vehicle(self._motion.wind, self._outcomes, self._motion.margin)

    def _begin(self, here: Point) -> None:
        """Only the first position tells whether this is the trip that was expected."""
        self._begun = True
        if (taken := self._practice.set_off(*here, self._goal)) != self._stance:
            self._take_stock(taken)

    def _resume(self, here: Point) -> None:
        """The vehicle did not get here by following the last command."""
        if self._course:
            self._promise.excuse = promise.INTERRUPTED
            if math.dist(here, self._here) > self._scale + 2 * self._actor.stride:
                self._lose_course()
        self._stale = not self._retreating
        self._motion.restart(*here, self._command.heading)

    def _take_in_evidence(self, here: Point) -> None:
        evidence, course, wariness = self._evidence, self._course, 0
        detection, evidence.detection = evidence.detection, None
        self._stale = not self._retreating
        if detection and course:
            self._promise.void(promise.DETECTED)
            wariness = self._meet_zone(here, detection, course)
        else:
            self._promise.excuse = promise.REROUTED
        self._planner.update(evidence.changed, wariness)
        evidence.changed.clear()
        if self._retreating and math.prod(self._mission.grid) <= BUDGET:
            self._prepare_onward()

    def _meet_zone(self, here: Point, detection: Point, course: Course) -> int:
        """Back out, unless the route meant to cross. Returns how wary to be from now on."""
        lattice, risk = self._evidence.lattice, self._planner.danger.risk
        penalty = self._evidence.active.item(lattice.cell(*detection))
        expected = max(risk.item(lattice.cell(*at)) for at in course.points_ahead(self._scale))
        wariness, way, self._actor.aside = 0, [], 0.0
        if penalty > SURPRISE and (self._retreating or expected < COUNTED * penalty):
            wariness = self._trail.meet(detection)
            self._practice.fail(unreliable=self._retreating and wariness > 1)
            if "retreat" not in self._without:
                ahead = course.ahead() if self._retreating else []
                way = self._trail.way_back(detection, ahead)
        if way:
            self._beyond += course.seconds_left
            self._set_course(self._planner.local([here, *way]))
        else:
            self._trail.clear()
        self._retreating, self._stale = bool(way), not way
        return wariness

    def _back_out(self, here: Point, steered: float) -> None:
        """The critic catches up on the way, so a long repair costs no time in a zone."""
        assert self._course is not None
        if self._course.ended(here, 0.5 * self._speed * steered):
            self._retreating, self._stale, self._course = False, True, None
        else:
            self._prepare_onward()

    def _prepare_onward(self) -> None:
        assert self._course is not None
        self._planner.prepare(self._course.end, budget=BUDGET)

    def _replan(self, here: Point, steered: float) -> Course | None:
        """A route from here. The old one stands until the critic has caught up."""
        planner, heading, look = self._planner, self._command.heading, self._actor.least_look
        if self._walled_in and not planner.busy and math.dist(here, self._walled_in) < look / 4:
            return None
        self._walled_in = None
        if not 0.6 < (self._motion.margin + look) / (planner.margin + look) < 1.3:
            self._adopt_motion()
        keep = 0.3 * self._scale + self._motion.reach if steered else 0.0
        route = planner.take_prepared(*here, look)
        if route is None:
            route = planner.route(
                *here, (keep * math.cos(heading), keep * math.sin(heading)), BUDGET
            )
        self._hold = Hold.PLANNING, ""
        if route is None:
            return self._course
        self._course, self._beyond = None, 0.0
        if len(route) == 0:
            self._hold = Hold.NO_ROUTE, "the goal is walled in by known zones"
            self._walled_in = here
            self._promise.void(str(Hold.NO_ROUTE))
            return None
        self._stale = False
        if not steered:
            (ax, ay), (bx, by) = route[:2].tolist()
            self._motion.restart(*here, math.atan2(by - ay, bx - ax))
        course = self._set_course(route)
        if self._abandoned is not None:  # a detour of its own making counts against the vehicle
            self.headway, self._abandoned = self.headway + self._abandoned - course.length, None
        return course

    def _set_course(self, route: np.ndarray) -> Course:
        self._course = Course(route, self._planner, self._motion, self._outcomes.slowness)
        self._legs.skip(self._legs.length + 2 * self._motion.reach)
        return self._course

    def _follow(self, course: Course, here: Point, steered: float) -> tuple[float, float]:
        steering = self._actor.steer(course, self._planner, here, steered)
        heading, throttle, turned_away, leg, along, left = steering
        before = course.flown
        expected = course.advance(leg, along, steered)
        self.headway += course.flown - before
        to_go = course.length - course.flown
        astray = math.hypot(left, min(along, 0.0)) > self._scale + 2 * self._motion.margin
        if astray or to_go < 0 or (turned_away and course.age > self._motion.patience):
            self._abandoned = None if self._retreating else to_go
            self._stale, self._retreating = True, False
        elif steered and self._learns_motion and not self._retreating:
            self._legs.observe(course.flown, left, steered, expected, course.action)
        return heading, throttle

    def plan(self, x: float, y: float) -> Plan | None:
        planner, motion = Planner(self._mission, self._evidence, self._without), self._motion
        planner.set_task(self._goal, self._planner.limits)
        planner.rebuild(self._practice.stance_from(x, y, self._goal))
        outcomes, bound = self._legs.worst(), 0.0
        # An unknown vehicle flies wider than the route shown, and the bound covers that flight.
        for margin in (motion.margin,) if motion.known else (motion.margin, 0.0):
            planner.set_vehicle(motion.wind, outcomes, margin)
            route = planner.route(x, y)
            if route is None or len(route) == 0:
                return None
            course = Course(route, planner, motion, outcomes.slowness)
            first = promise.Promise(self._mission.sample_time)
            bound = max(bound, first.bound(0.0, course.seconds_left, course.setting_off))
        return Plan(course.waypoints(), course.length, bound)

    def route(self) -> np.ndarray:
        course = self._course
        return course.waypoints() if course else np.empty((0, 2))

    def cost_to_go(self) -> np.ndarray:
        return self._planner.critic.cost_to_go()

    def policy(self) -> np.ndarray:
        return self._planner.critic.policy()

    def presumed(self) -> np.ndarray:
        return np.minimum(self._evidence.on_exemplars(self._planner.danger.risk), 1)

    def vehicle(self) -> dict[str, np.ndarray]:
        return {
            "flight_at": np.array([self._speed, self._mission.sample_time]),
            "motion": self._motion.saved(),
            "legs": self._legs.saved(),
            "trip": self._practice.trip.copy(),
        }

    def _restore(self, vehicle: dict[str, np.ndarray]) -> None:
        """Motion holds only for the speed and sample time at which it was learned."""
        blank = self.vehicle()
        whole = all(name in vehicle and vehicle[name].shape == blank[name].shape for name in blank)
        if whole and np.array_equal(vehicle["flight_at"], blank["flight_at"]):
            self._motion.restore(vehicle["motion"])
            self._legs.restore(vehicle["legs"])
            self._practice.trip[:] = vehicle["trip"]
