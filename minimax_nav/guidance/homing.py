"""When a flight must turn home, and how it then gets there in time."""

import math

from minimax_nav.guidance.flight import FlightLearner
from minimax_nav.guidance.learner import Sample
from minimax_nav.guidance.phases import Phase
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning.course import Course
from minimax_nav.planning.scout import Work
from minimax_nav.planning.way_home import WayHome
from minimax_nav.tuning import Tuning


class Homing:
    def __init__(
        self, way: WayHome, flight: FlightLearner, mission: Mission, tuning: Tuning
    ) -> None:
        self.way, self._flight, self._mission, self._tuning = way, flight, mission, tuning
        self.margin = math.inf
        self._home = math.nan, math.nan
        self._seconds = 0.0  # home, from where it was when last worked out
        self._flown = 0.0  # metres since; it could always fly them back
        self.look_again()

    def look_again(self) -> None:
        """The limits, the vehicle or the goal have changed. The last figure stands meanwhile."""
        self._work: Work[None] | None = None
        self._onward: tuple[Goal, float] | None = None  # seconds home from the flight's target
        self._course: Course | None = None
        self._seen, self._futile_since, self._due = -1, math.inf, True
        self._tried_at = -math.inf

    def reason_to_turn(self, sample: Sample, home: Goal, left: float, under_way: bool) -> str:
        """Why the vehicle must turn home now, with `left` seconds of flight; or nothing."""
        flight, mission, way = self._flight, self._mission, self.way
        moved = self._move(sample)
        if (home.x, home.y) != self._home or moved > mission.zone_radius:  # as at a new flight
            self._home, self._flown, moved = (home.x, home.y), 0.0, 0.0
            self._seconds = math.dist(way.here, self._home) * way.pace()
            self.look_again()
        target = flight.target if under_way else None
        # The margin must outlast the next sample, flown straight away from home.
        step = mission.sample_time + max(moved, mission.speed * mission.sample_time) * way.pace()
        doubt = self._flown * way.pace()
        far = self._flown > self._tuning.look_home * mission.zone_radius
        tight = self._flown > 0 and not left - self._seconds - step > 2 * doubt
        unknown = self._due or (target is not None and not self._knows(target))
        if self._work is None and (far or tight or unknown):
            self._work, self._due = self._reckon(home, target), False
        self._work_on()
        needed = self._seconds + self._flown * way.pace()
        self.margin = left - needed
        if self.margin < step:
            return f"the way home may take {needed:.0f} s, and {max(left, 0):.0f} s are left"
        flight.longest = math.inf
        if target is None or not self._knows(target) or not (course := flight.course):
            return ""
        assert self._onward
        flight.longest = left - self._onward[1]
        if flight.phase is Phase.RETREATING:
            return ""
        if course.expected <= flight.longest and not (flight.refused and self._is_barred(course)):
            self._futile_since = math.inf
            return ""
        # The weather is not well known in the first moments, so one bad figure ends no flight.
        self._futile_since = min(self._futile_since, sample.clock)
        waited = (sample.clock - self._futile_since) * mission.speed / mission.zone_radius
        if waited > 2 * self._tuning.look_home:
            return f"the way on, and home from there, would not fit in the {left:.0f} s left"
        return ""

    def direct(self, sample: Sample, home: Goal, left: float) -> None:
        """Give the flight a way home that fits, and let it back out of a zone only in time."""
        flight, way = self._flight, self.way
        self._move(sample)
        if flight.phase is Phase.RETREATING:
            self._course = None
            return
        if flight.course is not self._course or flight.adrift or (home.x, home.y) != self._home:
            self._course, self._home = None, (home.x, home.y)
        course, revision = self._course, flight.planner.map_revision
        self._seconds = way.seconds(course) if course else self._seconds
        self.margin = left - self._seconds
        news = self._seen != revision or self.margin < 0
        again = course and news and self._flown > self._mission.zone_radius / 8
        lost = course is None and (flight.phase is not Phase.WALLED_IN or self._is_due(sample))
        if self._work is None and (lost or again):
            self._tried_at = sample.clock
            self._work, self._seen, self._flown = self._choose(home, left), revision, 0.0
        self._work_on()
        flight.spare = self.margin

    def turn(self) -> None:
        self._work, self._course = None, None
        self._flight.longest = math.inf
        self._flight.await_route()

    def _is_due(self, sample: Sample) -> bool:
        """With no route, only new limits or new weather can open one."""
        return sample.clock >= self._tried_at + 4 * self.way.planner.motion.window

    def _move(self, sample: Sample) -> float:
        before, self.way.here = self.way.here, (sample.x, sample.y)
        moved = math.dist(before, self.way.here) if before[0] == before[0] else 0.0
        self._flown += moved
        return moved

    def _work_on(self) -> None:
        if self._work is not None and next(self._work, self) is self:
            self._work = None

    def _knows(self, target: Goal) -> bool:
        known = self._onward[0] if self._onward else None
        near = self._tuning.look_home * self._mission.zone_radius
        return known is not None and math.dist((known.x, known.y), (target.x, target.y)) < near

    def _is_barred(self, course: Course) -> bool:
        return self._flight.planner.exposed(course.route[course.leg :]) > 0

    def _reckon(self, home: Goal, target: Goal | None) -> Work[None]:
        """With no route, as when gusts close a gap, the last figure and the trail since stand."""
        flown, starts = self._flown, [(target.x, target.y)] if target else []
        seconds, *onward = yield from self.way.clear_way(home, self._flight.planner.limits, *starts)
        if seconds < math.inf:
            self._seconds, self._flown = seconds, self._flown - flown
        if target:
            rim = target.radius * self.way.pace()
            self._onward = target, max(onward[0] - rim, 0.0) if onward[0] < math.inf else 0.0

    def _choose(self, home: Goal, left: float) -> Work[None]:
        flight, way = self._flight, self.way
        new = yield from way.search(home, flight.planner.limits, left)
        old = self._course
        if new is None:
            if old is None:
                flight.find_no_route()
            return
        if old is not None:
            fits, quicker = way.seconds(new) <= left, way.seconds(new) < way.seconds(old)
            if not (
                quicker if self.margin < 0 else fits and flight.prefers(new.route, way.planner)
            ):
                return
        self._course = flight.follow(new.route, goal=home)
        self.margin = left - way.seconds(self._course)
