"""The way home, and its worst-case time, kept up to date as the vehicle flies."""

import math

import numpy as np

from minimax_nav.mapping.costs import Outlook
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.planning.course import Course
from minimax_nav.planning.scout import Scout, Work
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import Point

_SPARE = 1.25  # times the room that it needs to wait, since the weather may worsen
_MOST_ROOM = 3.0  # turning radii
_PASSED = -0.05  # log-odds that a cell has once a clear pass has spoken for it
_SURELY_QUIET = 0.02  # a chance of a level beyond the threshold


class WayHome:
    """It keeps to ground known to be clear. Where that would not fit, it only goes round the zones
    that it knows of; and where that would not, it goes straight through them."""

    def __init__(self, scout: Scout, risk: RiskMap, mission: Mission, tuning: Tuning) -> None:
        self._scout, self._risk, self._mission, self._tuning = scout, risk, mission, tuning
        self._motion = scout.planner.motion
        self.planner = scout.planner
        self.here = (math.nan, math.nan)

    def disc(self, home: Point, limits: Limits) -> Goal:
        """Round home or, if the vehicle has no room to wait there, the nearest place that has."""
        motion, grid, radius = self._motion, self._mission.exemplars, self._mission.goal.radius
        # In a gale it needs more room than any place has.
        needed = min(_SPARE * motion.hold_room, _MOST_ROOM * motion.nominal_radius)
        if limits.clearance(*home) < max(needed - radius / 2, 0.0):
            (xs, ys), (i, j) = grid.axes(), np.nonzero(limits.room > needed)
            if len(i):
                k = ((xs[i] - home[0]) ** 2 + (ys[j] - home[1]) ** 2).argmin()
                home = xs.item(i[k]), ys.item(j[k])
        return Goal(*home, radius)

    def seconds(self, course: Course) -> float:
        """For the rest of a course. It is stricter than an arrival bound, which may be voided."""
        rest = course.seconds_left + course.setting_off + 2 * self._mission.sample_time
        return rest * self._tuning.home_reserve

    def pace(self) -> float:
        """Worst-case seconds to fly back a metre."""
        against = max(1 - math.hypot(*self._motion.wind) - self._motion.gust, 0.1)
        return self._tuning.home_reserve / (self._mission.speed * against)

    def search(self, home: Goal, limits: Limits, left: float) -> Work[Course | None]:
        """The most careful course from `here` that fits in `left` seconds, or else the quickest."""
        best = None
        for care in (2, 1, 0):
            self._look(care, home, limits)
            course = yield from self._scout.course(lambda: self.here)
            if course is None:
                break
            if best is None or course.bound < best.bound:
                best = course
            if self.seconds(course) <= left:
                break
        return best

    def clear_way(self, home: Goal, limits: Limits, *starts: Point) -> Work[list[float]]:
        """Seconds by clear ground from `here`, and from other places; infinite with no route."""
        self._look(2, home, limits)
        found = [(yield from self._scout.course(lambda: self.here))]
        for start in starts:
            found.append((yield from self._scout.course(lambda start=start: start)))  # type: ignore[misc]
        return [self.seconds(course) if course else math.inf for course in found]

    def _look(self, care: int, home: Goal, limits: Limits) -> None:
        risk = self._risk.seen_from(Outlook())
        if care == 0:
            risk.cost[:] = 0
        elif care == 2:
            layers = risk.layers
            known = layers.odds < _PASSED
            if risk.graded:
                known |= (layers.coming > 0) & (layers.coming < _SURELY_QUIET)
            risk.cost += np.where(known, np.float32(0), np.float32(self._tuning.unknown_cost))
        self._scout.look(risk, home, limits)
