"""Keeps a flight on the lines between its waypoints, and sends it round what blocks them.

It follows each clear stretch. From the end of one to the start of the next is an ordinary flight
to a goal, and so are the way to the first waypoint and the way back after a pilot's turn.
"""

import cmath
import math
from bisect import bisect_left

import numpy as np

from minimax_nav.guidance.flight import FlightLearner
from minimax_nav.guidance.itinerary import Itinerary
from minimax_nav.guidance.learner import Sample
from minimax_nav.guidance.phases import Phase
from minimax_nav.mapping.cells import cell_size
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning.circuit import Circuit, corner_speed
from minimax_nav.planning.course import Course
from minimax_nav.planning.planner import Planner
from minimax_nav.planning.stretches import Stretches
from minimax_nav.tuning import Tuning

_HORIZON = 8  # strides of the line that one course holds
_TURNS_BACK = 2  # for a stretch that seemed blocked and then clear, before it is left for good
_REFIT = 1.3  # times the turning radius, by which it must change for new turns to be drawn


class LineKeeper:
    def __init__(
        self, itinerary: Itinerary, flight: FlightLearner, mission: Mission, tuning: Tuning
    ) -> None:
        self.itinerary, self._flight = itinerary, flight
        self._mission, self._tuning = mission, tuning
        self._planner, self._motion = flight.planner, flight.planner.motion
        # Where no levels give warning, a zone's edge is placed no better than an evidence cell.
        self._blur = cell_size(mission) * (mission.sensor.threshold is None)
        self.refit()

    def refit(self) -> None:
        """Draw the circuit for the present limits and vehicle, and go to where it was left."""
        itinerary, limits, corner = self.itinerary, self._planner.limits, self._planner.corner

        def room(place: complex) -> float:
            return limits.clearance(place.real + corner[0], place.imag + corner[1])

        self.circuit = Circuit(itinerary.drawn, itinerary.radii, self._motion, room)
        self._stretches = self.stretches_by(self._planner)
        self._waypoints: list[float] = self.circuit.waypoints.tolist()
        self.along = self.circuit.place_of(itinerary.mark)  # the circuit is done with up to here
        self._leave(self.along)

    def stretches_by(self, planner: Planner) -> Stretches:
        return Stretches(self.circuit, self.itinerary.radii, planner, self._mission, self._tuning)

    @property
    def done(self) -> bool:
        return self.itinerary.next == len(self._waypoints)

    @property
    def stride(self) -> float:
        """Metres of line that are given up at a time, where there is no way to it."""
        return max(self._mission.zone_radius, 2 * self._motion.reach)

    @property
    def heading_for(self) -> float:
        """The place on the circuit that the vehicle is at, or is making for."""
        if self._course:
            return self.along
        return self._from if math.isnan(self._target) else self._target  # none while it retreats

    def direct(self, sample: Sample, goal: Goal) -> None:
        """Tell the flight what to fly, now that the map is up to date."""
        flight, motion, circuit = self._flight, self._motion, self.circuit
        if flight.phase is Phase.RETREATING:
            if self._course:
                self._leave(self.along)
            return
        ratio = max(motion.turn_radius, 1e-9) / circuit.turn_radius
        if motion.stops != circuit.stops or not 1 / _REFIT < ratio < _REFIT:
            self.refit()
        if self._course:
            self._keep(self._course, sample)
        if not self._course:
            self._make_for_line(sample, goal)
        flight.spare = 0.0 if self._course and self._stretches.most >= 1 else math.inf

    def throttle(self) -> float:
        """The share of its speed that lets a multirotor round the next corners."""
        course, motion = self._course, self._motion
        if course is None or not self.circuit.stops:
            return 1.0
        along, corners = self._start + course.flown, self.circuit.corners
        braking, radius = 2 * motion.reach, self._stretches.radius(along)
        first, last = (bisect_left(corners, (along + far,)) for far in (-braking, braking))
        end = max(self._wary, along), corner_speed(radius, math.pi / 2, motion.turn_radius)
        late, least = self._mission.speed * (motion.lag + self._mission.sample_time), 1.0
        for at, speed in (*corners[first:last], self._join, end):
            # It gains speed again only once it is on the next line, as its turns widen with it.
            spare = at - along - late - radius if at > along else along - at - radius
            least = min(least, speed * speed + max(spare, 0.0) / max(motion.turn_radius, 1e-9))
        return math.sqrt(least)

    def _leave(self, start: float) -> None:
        """Make for the first stretch from `start` on."""
        self._course: Course | None = None
        self._from, self._target, self._seen = start, math.nan, -1
        self._searched, self._turned_back = 0.0, 0
        self._checked: Course | None = None
        self._first_refused: float | None = None  # of the stretches just given up in a row
        self._enclosed = False

    def _keep(self, course: Course, sample: Sample) -> None:
        flight, stretches, motion = self._flight, self._stretches, self._motion
        if flight.course is not course or not sample.steered:
            self._leave(self.along)
            return
        if flight.adrift:  # the safety filter keeps it off, or it cannot make a turn
            self._leave(max(self.along, self._join[0]) + motion.reach)
            return
        along, radius = self._start + course.flown, stretches.radius(self.along)
        if along > self.along:
            self._advance(along, abs(course.left) <= radius)
        horizon, length = _HORIZON * self.stride, stretches.line.length
        wary = stretches.end(self.along, 2 * motion.reach + radius, self._tuning.wary)
        if self._seen != self._planner.map_revision:
            self._seen = self._planner.map_revision
            self._end = min(stretches.end(self.along, horizon), length)
        self._wary = min(wary, self._end)
        stride = self._mission.speed * sample.steered
        lead = max(radius / 2, stride)
        if self._end < length:  # it must leave the line in time to keep out
            lead += self._blur + (0 if motion.stops else motion.reach)
        if self._end - along <= lead:
            self._pass_near(sample)
            self._leave(max(math.nextafter(self._end, math.inf), self.along + stride))
        elif self._last < min(along + horizon / 2, length):
            self._follow(None)

    def _make_for_line(self, sample: Sample, goal: Goal) -> None:
        flight = self._flight
        if not math.isnan(self._target):
            self._weigh_way(sample)
        revision = self._planner.map_revision
        if math.isnan(self._target) or (self._seen != revision and not self._planner.solving):
            self._seen = revision
            self._retarget(self._stretches.next(self._from), goal)
        if not sample.engaged:
            return
        if self._target == math.inf:
            # With no way to the goal either, nothing is given up yet.
            if flight.course and flight.course is self._checked:
                self._skip_to(math.inf)
            return
        here = self._planner.local([(sample.x, sample.y), (self._aim.x, self._aim.y)])
        gap, course = math.dist(*here), flight.course
        straight = course is not None and course.length - course.flown < 1.05 * gap
        near = gap <= self._aim.radius + 2 * self._motion.reach * straight
        if near and (gap <= self._motion.gap_room or self._planner.is_open(here)):
            self._skip_to(self._target)
            self._follow(complex(*here[0]))

    def _retarget(self, target: float, goal: Goal) -> None:
        moved = 0.0 if target == self._target else target - self._target
        if abs(moved) < self._tuning.least_stray * self._mission.zone_radius:
            return
        self._turned_back += moved < -self.stride
        if moved > self.stride and self._turned_back >= _TURNS_BACK:
            self._from = target - self.stride
        self._target = target
        self._aim = self._stretches.target(target) if target < math.inf else goal
        self._flight.aim(self._aim, afresh=not abs(moved) < self.stride)

    def _weigh_way(self, sample: Sample) -> None:
        """Give the target up if it cannot be reached, or only through too much."""
        flight, course, stretches = self._flight, self._flight.course, self._stretches
        self._searched += sample.steered
        patience = self._tuning.patience * self._mission.exemplars.diagonal / self._mission.speed
        lost = self._searched > patience + 4 * self._motion.reversal
        if lost or flight.phase is Phase.WALLED_IN:
            if self._target < math.inf:
                self._leave(self._target + self.stride)
            return
        if course is None or course is self._checked or flight.adrift:
            return
        self._checked, first = course, self._first_refused
        exposed = 0.0 if self._enclosed else self._planner.exposed(course.route[course.leg :])
        if not exposed:
            self._first_refused = None
        elif self._target < math.inf and not stretches.is_worth(exposed, self._target):
            first = self._from if first is None else first
            self._leave(math.nextafter(stretches.last(self._target), math.inf))
            self._first_refused = first
        elif first is not None:  # every way leads through a zone, so it is the vehicle that is in
            self._leave(first)
            self._enclosed = True

    def _follow(self, here: complex | None) -> None:
        """Give the flight the next part of the line, with the way on to it from `here`."""
        line, radius = self._stretches.line, self._stretches.radius(self.along)
        self._last = min(self.along + _HORIZON * self.stride, line.length)
        route, self._start = line.between(self.along, self._last), self.along
        first, second = route[:2] @ (1, 1j)
        if here is not None:
            self._join = self.along, 1.0
            turn = abs(cmath.phase((second - first) * (first - here).conjugate()))
            if first == second or (turn < math.pi / 2 or abs(first - here) > self._aim.radius):
                route = np.vstack([(here.real, here.imag), route[: len(route) - (first == second)]])
                self._start -= abs(first - here)
                self._join = self.along, corner_speed(radius, turn, self.circuit.turn_radius)
        self._course = self._flight.follow(route, joining=here is not None)
        self._end, self._seen = line.length, -1
        self._wary = line.length if here is None else self.along

    def _advance(self, along: float, on_line: bool) -> None:
        itinerary, circuit = self.itinerary, self.circuit
        if on_line:
            itinerary.flown += circuit.drawn_before(along) - circuit.drawn_before(self.along)
        self.along, itinerary.mark = along, circuit.mark(along)
        itinerary.next = max(itinerary.next, bisect_left(self._waypoints, along))

    def _pass_near(self, sample: Sample) -> None:
        """As it leaves the line, it has passed the next waypoints if it is near enough."""
        itinerary, stride = self.itinerary, self._mission.speed * sample.steered
        while not self.done:
            k, waypoint = itinerary.next, itinerary.waypoints[itinerary.next]
            gap = math.dist((sample.x, sample.y), (waypoint.x, waypoint.y))
            reach = itinerary.radii[k] + stride
            if self._waypoints[k] - self.along > reach or (gap > reach and not self._is_last(k)):
                break
            self._advance(max(self._waypoints[k], self.along), gap <= reach)
            itinerary.next = k + 1

    def _is_last(self, index: int) -> bool:
        """It comes abeam of that one as of any other, but then has no line to go on along."""
        return self._waypoints[index] == self._end == self.circuit.line.length

    def _skip_to(self, along: float) -> None:
        itinerary = self.itinerary
        while not self.done and self._waypoints[k := itinerary.next] < along - itinerary.radii[k]:
            itinerary.skipped.append(k)
            itinerary.next += 1
        self.along = min(along, self.circuit.line.length)
        itinerary.mark = self.circuit.mark(self.along)
