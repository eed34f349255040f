"""The rest of a flight through waypoints, on what is known: its route, and its arrival bound."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from minimax_nav.mission.mission import Goal
from minimax_nav.planning.course import Course
from minimax_nav.planning.scout import Scout, Work
from minimax_nav.planning.stretches import Stretches
from minimax_nav.zones.grid import Point


class Forecast(NamedTuple):
    route: np.ndarray  # in the mission's frame
    places: np.ndarray  # on the circuit: where each stretch that will be flown begins and ends
    seconds: np.ndarray  # from each to the goal, at worst
    bound: float  # from the start

    def after(self, along: float) -> float:
        return float(np.interp(along, self.places, self.seconds))


def forecast(
    scout: Scout, stretches: Stretches, here: Point, along: float, goal: Goal, stride: float
) -> Work[Forecast | None]:
    """From `here`, with the circuit done as far as `along`. None if the goal has no route.

    `stretches` goes by the scout's planner. After a stretch with no way to it, the next is tried
    `stride` further on.
    """
    planner, line, motion = scout.planner, stretches.line, scout.planner.motion
    courses: list[Course] = []
    places, spent, elapsed = [along], [0.0], 0.0

    def way_to(target: Goal) -> Work[Course | None]:
        planner.aim(target, shuns=target != goal)
        return (yield from scout.course(lambda: here))

    while (along := stretches.next(along)) < math.inf:
        if courses:
            yield
        way = yield from way_to(target := stretches.target(along))
        if way is None or not stretches.is_worth(planner.exposed(way.route), along):
            along = math.nextafter(stretches.last(along), math.inf) if way else along + stride
            yield
            continue
        end = stretches.last(along)
        planner.aim(replace(stretches.target(end), radius=0.0))
        flown = Course(line.between(along, end), planner, motion, scout.outcomes)
        elapsed += way.bound + way.seconds_for(target.radius)
        places.append(along)
        spent.append(elapsed)
        corners = stretches.circuit.corners
        slowing = sum(1 - speed for at, speed in corners if along <= at <= end) * motion.reversal
        elapsed += flown.bound + slowing
        places.append(end)
        spent.append(elapsed)
        courses += way, flown
        here, along = flown.end, math.nextafter(end, math.inf)
    last = yield from way_to(goal)
    if last is None:
        return None
    first, *others = (course.waypoints() for course in (*courses, last))
    route = np.vstack([first, *(points[1:] for points in others)])
    total = elapsed + last.bound
    return Forecast(
        route, np.array(places[1:] or places), total - np.array(spent[1:] or spent), total
    )
