"""Whether a goal is reached, and refusal of one that this vehicle can never come to safely."""

import cmath
import math
from collections.abc import Sequence

from minimax_nav.errors import GoalError
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.planning.passage import Passage
from minimax_nav.vehicle.motion import Motion

_PROBES = [0j] + [cmath.rect(0.9, k * math.tau / 16) for k in range(16)]  # in radii
_CURE = "move the goal, or give it a larger radius"


def check_goal(mission: Mission, goal: Goal, limits: Limits) -> None:
    place = _named(goal)
    mission.check_goal(goal.x, goal.y)
    if not 0 < goal.radius <= 1e9:
        raise GoalError(f"the goal's radius is {goal.radius:g}; allowed: a positive number")
    if limits.keep_out.covers(goal.x, goal.y):
        raise GoalError(f"{place} is in a known zone")
    if not len(limits.goal_cells(goal.x, goal.y, goal.radius)[0]):
        raise GoalError(
            f"{place} is in a cell that a known zone overlaps; "
            "`minimax-nav plan` says which grid would do"
        )


def check_waypoints(mission: Mission, waypoints: Sequence[Waypoint]) -> None:
    """One in a live zone is skipped in flight, since that zone may go."""
    if waypoints and mission.learner != "flight":
        raise GoalError(f"learner {mission.learner} flies no waypoints; allowed: learner flight")
    for number, waypoint in enumerate(waypoints, 1):
        mission.check_goal(waypoint.x, waypoint.y, f"waypoint {number}")
        if waypoint.radius is not None and not 0 < waypoint.radius <= 1e9:
            raise GoalError(
                f"waypoint {number} has the radius {waypoint.radius:g}; allowed: a positive number"
            )


def check_room(mission: Mission, goal: Goal, limits: Limits, vehicle: Vehicle | None) -> None:
    """What has been learned plays no part, or one stormy flight could ground the vehicle."""
    motion, centre = Motion(mission), complex(goal.x, goal.y)
    motion.describe(vehicle)
    if motion.stops:
        probes = (centre + goal.radius * probe for probe in _PROBES)
        if not any(limits.clearance(at.real, at.imag) >= motion.gap_room for at in probes):
            raise GoalError(
                f"{_named(goal)} is too near a hard limit to stop at: the vehicle needs "
                f"{motion.gap_room:.3g} m of room; {_CURE}"
            )
        return
    disc = goal.x - mission.area.x[0], goal.y - mission.area.y[0], goal.radius
    if not len(Passage(motion, limits.bounds, disc, 0.0).approaches):
        raise GoalError(
            f"{_named(goal)} leaves a fixed wing no room to come to it and turn away: the vehicle "
            f"turns with a radius of {motion.turn_radius:.3g} m, and waits on a circle that needs "
            f"{motion.hold_room:.3g} m round its centre; {_CURE}"
        )


def _named(goal: Goal) -> str:
    return f"goal ({goal.x:.10g}, {goal.y:.10g})"


def reached(goal: Goal, before: complex | None, here: complex) -> bool:
    """Whether a vehicle that has come straight from `before` is in the goal, or has crossed it."""
    gap = complex(goal.x, goal.y) - here
    # After a shorter stride it has at most grazed the goal, and will come in properly.
    if before is not None and abs(back := before - here) > goal.radius:
        gap -= back * min(max((gap / back).real, 0.0), 1.0)
    return abs(gap) <= goal.radius
