"""Whether to back out of a zone, and by what way: the vehicle's own trail is the surest."""

import math
from collections import deque

from minimax_nav.guidance.phases import Event, Phase
from minimax_nav.mapping.passes import Pass
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.mission import Mission
from minimax_nav.planning.course import Course
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import Point

_WORTH_A_RETREAT = 2.5  # the least cost of a second in the zone, in seconds
_NEAR = 0.3  # radii: how far ahead the route is looked at, and what counts as the same place
_TRIES = 2  # retreats from one place in a flight; then the route must really mean to cross


class Retreat:
    """One flight's. `way` has the waypoints of the latest retreat."""

    def __init__(self, mission: Mission, risk: RiskMap, tuning: Tuning) -> None:
        self._risk, self._tuning, self._delay = risk, tuning, mission.sensor.delay
        self._least_penalty = _WORTH_A_RETREAT / max(mission.exposure_weight, 1e-9)
        self._near = _NEAR * mission.zone_radius
        self._trail: deque[Point] = deque(maxlen=256)  # clear passes
        self._left_from: deque[Point] = deque(maxlen=64)
        self._alarm: Point = (math.inf, math.inf)  # the latest
        self._alarmed = self._clear_again = False
        self._deaf_until = -math.inf
        self.way: list[Point] = []

    def notice(self, passes: list[Pass], phase: Phase, course: Course | None, clock: float) -> bool:
        """Take this step's passes, before the map shows them. True if a crossing was meant."""
        self._alarmed = False
        for made in passes:
            if not made.alarms:
                self._trail.append(made[:2])
                self._clear_again = True
            elif made.penalty > self._least_penalty and self._risk.is_sudden(made):
                # A late sensor goes on telling of a zone that has just been left.
                self._alarm, self._alarmed = made[:2], clock > self._deaf_until
                self._clear_again = False
        if not (self._alarmed and course and phase is Phase.FOLLOWING):
            return False
        tries = sum(math.dist(at, self._alarm) < self._near for at in self._left_from)
        ahead = course.points_ahead(self._near)
        return tries >= _TRIES or max(self._risk.evident(*at) for at in ahead) > 0.5

    def event(
        self, phase: Phase, course: Course, here: Point, clock: float, stride: float
    ) -> Event | None:
        """What the map, now up to date, means for a vehicle that flies `stride` a sample."""
        risk, limit = self._risk, self._tuning.retreat_at
        if phase is Phase.CROSSING:
            out = self._clear_again and risk.chance(*self._trail[-1]) < self._tuning.out_at
            return Event.OUT if out else None
        if self._alarmed and risk.threat(*self._alarm) > limit:
            way = self._way_back(here)
            if way and (phase is Phase.FOLLOWING or way[-1] != self.way[-1]):
                if phase is Phase.FOLLOWING:
                    self._left_from.append(self._alarm)
                self.way = way
                return Event.SURPRISE
        if phase is not Phase.RETREATING:
            return None
        # No clock ends a retreat, so it outlasts the time that a vehicle takes to brake and turn.
        if course.ended(here, stride / 2) or risk.chance(*here) < limit:
            self._deaf_until = clock + self._delay
            return Event.OUT
        dismissed = risk.threat(*self._alarm) < limit and risk.threat(*here) < limit
        return Event.OUT if dismissed else None

    def _way_back(self, here: Point) -> list[Point]:
        """Along the trail to the last place that is likely clear; nothing if there is none."""
        trail, way, reached = self._trail, [], 0.0
        while trail and self._risk.chance(*trail[-1]) > self._tuning.out_at:
            point = trail.pop()
            if math.dist(point, here) > reached + self._near:  # loops are not flown again
                way.append(point)
                reached = math.dist(point, here)
        if not trail:
            return []
        furthest = math.dist(trail[-1], here)
        return [*(point for point in way if math.dist(point, here) < furthest), trail[-1]]
