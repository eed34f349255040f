"""The flight learner: remember, update the critic, and act, all within one flight."""

import math
from collections import deque

import numpy as np

from minimax_nav.guidance.actor import steer
from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.course import Course
from minimax_nav.guidance.danger import Danger
from minimax_nav.guidance.evidence import SPOTS_A_RADIUS, Evidence
from minimax_nav.guidance.learner import Plan, Sample
from minimax_nav.guidance.legs import Legs
from minimax_nav.guidance.limits import Limits
from minimax_nav.guidance.mission import Goal, Mission
from minimax_nav.guidance.motion import GUST, WIND_X, Motion
from minimax_nav.guidance.planner import Planner

# Parts that can be switched off, to measure what each one contributes.
PARTS = ("suspicion", "flicker", "familiarity", "retreat", "any_angle", "motion", "guard")
BUDGET = 120_000  # cells that the critic settles in one step
SURPRISE = 0.25  # a penalty this far above the one expected is backed out of
BACK = 0.9
REVIEW = 0.0


class FlightLearner:
    def __init__(
        self,
        mission: Mission,
        evidence: Evidence,
        vehicle: dict[str, np.ndarray],
        without: frozenset[str] = frozenset(),
    ) -> None:
        self._mission, self._evidence, self._without = mission, evidence, without
        self._grid, self._speed = mission.exemplars, mission.speed
        self._scale = evidence.spot_size * SPOTS_A_RADIUS / 2  # a cell of the default grid
        self._least_look = 0.5 * min(self._scale, self._grid.dx, self._grid.dy)
        self._danger = Danger(evidence, without)
        self._planner = Planner(mission, evidence, self._danger, "any_angle" not in without)
        self._motion = Motion(mission.speed, mission.sample_time, self._scale)
        self._legs = Legs(max(self._scale, mission.speed * mission.sample_time) * 0.9)
        self._ghost = np.zeros(GUST + 1)
        self._trail: deque[tuple[float, float]] = deque(maxlen=8)
        self._course: Course | None = None
        self._command = Command(0.0, 0.0, Status.HOLDING)
        self.headway = 0.0
        self._restore(vehicle)

    def set_task(self, goal: Goal, limits: Limits) -> None:
        self._goal, self._limits, self._course = goal, limits, None
        self._planner.set_task(goal, limits)
        self._retreating = False

    def start_flight(self, wait: bool) -> None:
        self._planner.reprice(self._danger.rebuild())
        self._adopt_motion()
        self._trusted = self._motion.saved(), self._legs.outcomes.copy()
        self._trail.clear()
        self._course, self._retreating, self._stale = None, False, False
        self._deadline, self._setback = math.inf, ""
        self._reviewed = 0.0
        if wait:
            self._planner.solve()

    def act(self, sample: Sample) -> Command:
        clock, x, y, penalty, steered = sample
        if not steered:
            self._course, self._retreating = None, False
            self._trail.clear()
        elif "motion" not in self._without:
            last = self._command
            self._motion.observe(steered, last.heading, last.speed / self._speed, x, y)
        if self._evidence.changed:
            self._take_in_evidence(x, y, penalty)
        elif (
            REVIEW
            and self.headway - self._reviewed > REVIEW * self._scale
            and not self._retreating
            and self._evidence.active.any()
        ):
            self._planner.reprice(self._danger.update([self._evidence.lattice.cell(x, y)]))
            self._stale = True
            self._reviewed = self.headway
        if penalty == 0 and (
            not self._trail or math.dist(self._trail[-1], (x, y)) > self._scale / 4
        ):
            self._trail.append((x, y))

        if self._course is None or self._stale:
            hold = self._replan(x, y, steered)
            if hold:
                self._command = self._command._replace(bound=math.inf).held(*hold)
                return self._command
        heading, throttle = self._follow(x, y, steered)
        bound = self._keep_promise(clock)
        self._command = Command(
            heading, throttle * self._speed, Status.FLYING, "", bound, None, self._setback
        )
        return self._command

    def arrive(self, sample: Sample) -> str:
        if sample.clock > self._deadline:
            self._setback = self._setback or "slower than any leg in memory"
        self._course = None
        return self._setback

    def stall(self) -> None:
        self._motion.restore(self._trusted[0])
        self._legs.outcomes[:] = self._trusted[1]
        self._setback = self._setback or str(Hold.NO_PROGRESS)

    def _take_in_evidence(self, x: float, y: float, penalty: float | None) -> None:
        changed, course = self._evidence.changed, self._course
        expected = self._danger.risk.item(self._evidence.lattice.cell(x, y))
        self._planner.reprice(self._danger.update(changed))
        changed.clear()
        self._reviewed = self.headway
        if penalty and course:
            self._setback = self._setback or "a penalty was sensed where none was known"
        if self._retreating:
            return
        self._stale = True
        surprised = penalty is not None and penalty - expected > SURPRISE
        if surprised and course and self._trail and "retreat" not in self._without:
            back = self._trail.pop()
            while self._trail and math.dist(back, (x, y)) < BACK * self._scale:
                back = self._trail.pop()
            self._trail.clear()
            self._beyond = course.seconds_left + math.dist(back, (x, y)) / self._speed
            self._set_course(np.array([(x, y), back]) - (self._grid.x0, self._grid.y0))
            self._retreating, self._stale = True, False

    def _replan(self, x: float, y: float, steered: float) -> tuple[Hold, str] | None:
        planner, heading = self._planner, self._command.heading
        if (
            not 0.6
            < (self._margin() + self._least_look) / (planner.margin + self._least_look)
            < 1.3
        ):
            self._adopt_motion()
        keep = 0.3 * self._scale + self._motion.reach if steered else 0.0
        route = planner.route(x, y, (keep * math.cos(heading), keep * math.sin(heading)), BUDGET)
        if route is None:
            return None if self._course and not self._retreating else (Hold.PLANNING, "")
        self._retreating = self._stale = False
        if len(route) == 0:
            self._course = None
            self._setback = self._setback or str(Hold.NO_ROUTE)
            return Hold.NO_ROUTE, "the goal is walled in by known zones"
        self._set_course(route)
        if not steered:
            self._motion.restart(
                x, y, math.atan2(route[1, 1] - route[0, 1], route[1, 0] - route[0, 0])
            )
        return None

    def _set_course(self, route: np.ndarray) -> None:
        self._course = Course(route, self._planner.terms, self._speed, self._motion, self._slowness)
        self._legs.skip(self._legs.length + 2 * self._motion.reach)

    def _follow(self, x: float, y: float, steered: float) -> tuple[float, float]:
        course, motion, limits = self._course, self._motion, self._limits
        assert course is not None
        heading, throttle, leg, along, left = steer(
            course.route,
            course.leg,
            x - self._grid.x0,
            y - self._grid.y0,
            motion.vehicle,
            self._ghost,
            limits.nearest,
            limits.frame,
            self._planner.terms,
            self._speed,
            min(max(steered, 0.0) or math.inf, self._mission.sample_time),
            self._least_look,
            motion.scatter,
            "guard" not in self._without,
        )
        before = course.flown
        expected = course.advance(leg, along, steered)
        self.headway += course.flown - before
        astray = math.hypot(left, min(along, 0.0)) > self._scale + 2 * (
            motion.reach + motion.scatter
        )
        if self._retreating:
            self._planner.solve(
                self._grid.cell(x, y), BUDGET
            ) if self._grid.nx * self._grid.ny > BUDGET else None
            stride = self._speed * steered
            if astray or (course.flown > 0 and course.length - course.flown < 0.5 * stride + 1e-9):
                self._stale = True
                self._course = None
                if self._replan(x, y, steered) is None:
                    return self._follow(x, y, 0.0)
                self._course = course
        elif astray or course.flown > course.length:
            self._stale = True
        elif steered and "motion" not in self._without:
            self._legs.observe(course.flown, left, steered, expected, course.action)
        return heading, throttle

    def _keep_promise(self, clock: float) -> float:
        assert self._course is not None
        interval = self._mission.sample_time
        left = self._course.seconds_left + (self._beyond if self._retreating else 0.0)
        if self._deadline == math.inf:
            self._deadline = clock + left + 2 * interval
        elif clock + max(left, interval) > self._deadline and not self._setback:
            self._setback = "slower than any leg in memory"
        return left + 2 * interval

    def _margin(self) -> float:
        return self._motion.reach + 2 * self._motion.scatter

    def _adopt_motion(self) -> None:
        left, right, self._slowness = self._legs.worst()
        self._planner.set_vehicle(self._motion.wind, left, right, self._margin())

    def plan(self, x: float, y: float) -> Plan | None:
        danger = Danger(self._evidence, self._without)
        changed = list(self._evidence.changed)
        danger.rebuild()
        self._evidence.changed[:] = changed
        planner = Planner(self._mission, self._evidence, danger, "any_angle" not in self._without)
        planner.set_task(self._goal, self._limits)
        left, right, slowness = self._legs.worst()
        bound = 0.0
        # An unknown vehicle flies wider than the route shown, and the bound covers that flight.
        for margin in (self._margin(),) if self._motion.known else (self._margin(), 0.0):
            planner.set_vehicle(self._motion.wind, left, right, margin)
            route = planner.route(x, y)
            if route is None or len(route) == 0:
                return None
            course = Course(route, planner.terms, self._speed, self._motion, slowness)
            bound = max(bound, course.seconds_left + 2 * self._mission.sample_time)
        return Plan(course.route + (self._grid.x0, self._grid.y0), course.length, bound)

    def route(self) -> np.ndarray:
        if self._course is None:
            return np.empty((0, 2))
        return self._course.route[self._course.leg :] + (self._grid.x0, self._grid.y0)

    def cost_to_go(self) -> np.ndarray:
        return self._planner.critic.cost_to_go()

    def policy(self) -> np.ndarray:
        return self._planner.critic.policy()

    def presumed(self) -> np.ndarray:
        return np.minimum(self._evidence.on_exemplars(self._danger.risk), 1)

    def vehicle(self) -> dict[str, np.ndarray]:
        learned_at = np.array([self._speed, self._mission.sample_time])
        return {"flight_at": learned_at, "motion": self._motion.saved(), "legs": self._legs.saved()}

    def _restore(self, vehicle: dict[str, np.ndarray]) -> None:
        """Motion holds only for the speed and sample time at which it was learned."""
        blank = self.vehicle()
        whole = all(name in vehicle and vehicle[name].shape == blank[name].shape for name in blank)
        if whole and np.array_equal(vehicle["flight_at"], blank["flight_at"]):
            self._motion.restore(vehicle["motion"])
            self._legs.restore(vehicle["legs"])
