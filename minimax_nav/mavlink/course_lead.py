"""Asking a plane for more of a turn than is wanted, so that it turns promptly.

GUIDED banks in proportion to the error in course, and by default takes over 3 s to close two
thirds of it. The safety filter needs one that turns at its full rate until it is nearly there.
"""

import math

from minimax_nav.mavlink.handling import COURSE_TIME, FURTHEST_LEAD
from minimax_nav.mavlink.vehicle_keeper import VehicleKeeper


class CourseLead:
    def __init__(self, vehicle: VehicleKeeper) -> None:
        self._vehicle = vehicle
        self._course, self._at = math.nan, -math.inf

    def observe(self, now: float, course: float) -> None:
        self._course, self._at = course, now

    def ahead_of(self, now: float, heading: float) -> float:
        """The course to send. Between positions, the plane is taken to turn as it is told."""
        if math.isnan(self._course):
            return heading
        seconds, self._at = now - self._at, now
        error = math.remainder(heading - self._course, math.tau)
        most = math.radians(self._vehicle.vehicle.turn_rate or 0) * seconds
        turned = min(max(-math.expm1(-seconds / COURSE_TIME) * error, -most), most)
        self._course, error = self._course + turned, error - turned
        furthest = max(abs(error), FURTHEST_LEAD)  # short of where it would turn the other way
        return self._course + min(max(self._vehicle.course_lead * error, -furthest), furthest)
