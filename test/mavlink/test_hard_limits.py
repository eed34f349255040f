"""Flights that once crossed a hard limit on real firmware, scored until the vehicle has settled."""

import numpy as np
import pytest
from support.autopilot import Copter, Plane, Px4, fence_polygon
from support.link_bench import Bench, box, outside_of

from minimax_nav import Status

MULTIROTORS = pytest.mark.parametrize("kind", [Copter, Px4])
FIELD = {"area": {"x": [0, 600], "y": [0, 400]}, "speed": 10}
WINDS = [(0, 0), (3.5, 3.5), (-5, 0)]


@MULTIROTORS
def test_a_multirotor_comes_to_rest_in_a_goal_that_is_beside_a_zone(kind):
    copter, zone = kind(50, 200), (310, 400, 100, 300)
    copter.fence = fence_polygon(5002, box(*zone))
    goal = {"x": 300, "y": 200, "radius": 5}
    bench = Bench(copter, **FIELD | {"speed": 12}, goal=goal, margin=3, grid=[120, 80])
    bench.engage().arrive().run(20)
    assert outside_of(copter.track, *zone).min() >= 3
    assert (copter.speed, bench.command.status) == (0, Status.ARRIVED)
    assert bench.to_goal <= 5


@MULTIROTORS
@pytest.mark.parametrize("east", [-8, -30])
def test_a_multirotor_comes_in_from_outside_a_fence_that_is_the_areas_edge(kind, east):
    copter = kind(east, 200)
    copter.fence = fence_polygon(5001, box(0, 600, 0, 400))
    bench = Bench(copter, **FIELD, goal={"x": 520, "y": 200, "radius": 10}, margin=5)
    bench.engage().arrive(100).run(20)
    inside = -outside_of(copter.track, 0, 600, 0, 400)
    assert inside.min() >= east - 0.1
    assert inside[np.argmax(inside > 5) :].min() > 5


@pytest.mark.parametrize("wind", WINDS, ids=str)
@pytest.mark.parametrize("start", [(200, 800), (200, 1100), (1000, 1150)], ids=str)
def test_a_plane_that_arrives_beside_a_zone_circles_clear_of_it(start, wind):
    plane, zone = Plane(*start), (600, 1500, 400, 700)
    plane.fence, plane.wind, plane.nose = fence_polygon(5002, box(*zone)), wind, np.pi / 2
    bench = Bench(
        plane,
        area={"x": [-300, 2200], "y": [0, 1600]},
        goal={"x": 1000, "y": 800, "radius": 40},
        speed=22,
        margin=30,
        grid=[100, 64],
    )
    bench.engage().arrive().run(120)
    assert outside_of(plane.track, *zone).min() >= 30
    assert bench.to_goal < 450
    assert plane.violations == []


@pytest.mark.parametrize("described", [True, False])
@pytest.mark.parametrize(
    ("north", "radar", "wind", "goal"),
    [(181.0, (195.7, 216.0), (4.98, -0.46), 300), (193.4, (185.0, 216.5), (-2.78, -1.13), 303)],
)
def test_a_copter_that_is_asked_for_more_than_its_top_speed_still_stops(
    north, radar, wind, goal, described
):
    """The shortfall looks like a headwind, on which a stop must not lean."""
    copter, zone = Copter(50, north, radars=[(*radar, 25)]), (310, 400, 100, 300)
    copter.fence, copter.wind = fence_polygon(5002, box(*zone)), wind
    goal = {"x": goal, "y": 200, "radius": 5}
    bench = Bench(copter, **FIELD | {"speed": 15}, goal=goal, margin=3, grid=[120, 80])
    if not described:
        bench.navigator.set_vehicle = lambda vehicle: None
    bench.engage().arrive(200).run(15)
    assert outside_of(copter.track, *zone).min() > (3 if described else 0)


def test_a_copter_at_its_top_speed_is_not_taken_for_one_with_weak_brakes():
    copter = Copter(50, 200, radars=[(170, 205, 25)])
    copter.wind, goal = (0, -3), {"x": 300, "y": 200, "radius": 5}
    copter.fence = fence_polygon(5002, box(310, 400, 100, 300))
    bench = Bench(copter, **FIELD | {"speed": 12}, goal=goal, margin=3, grid=[120, 80]).engage()
    assert not bench.run(80, lambda: bench.command.warning or bench.command.hold), bench.command
    assert bench.command.status is Status.ARRIVED


@pytest.mark.parametrize(("north", "nose"), [(1020, 4.8), (900, 0), (950, 4.8)])
def test_a_plane_is_not_turned_back_into_a_radar_by_the_fence_beside_it(north, nose):
    plane = Plane(200, north, radars=[(950, 1040, 130)])
    plane.fence, plane.nose = fence_polygon(5002, box(600, 1500, 400, 700)), nose
    area, goal = {"x": [-300, 2200], "y": [0, 1600]}, {"x": 1800, "y": 1000, "radius": 40}
    Bench(plane, area=area, goal=goal, speed=22, margin=30, grid=[100, 64]).engage().arrive()
    inside = abs(np.array(plane.track) @ (1, 1j) - (950 + 1040j)) < 130
    assert np.count_nonzero(np.diff(inside)) == 2
