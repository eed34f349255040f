"""Flights through waypoints: on the lines, round what blocks them, and on after a break."""

import math

import numpy as np
import pytest
from support.flying import FIELD, Tampered

from benchmarks import limits
from minimax_nav import Goal, GoalError, Hold, Navigator, Status, Waypoint
from minimax_nav.guidance.events import Engaged, HandOver, Pose, Reading, Waypoints
from minimax_nav.guidance.memory_format import decode, encode
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.planning.polyline import Polyline
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.simulator import Simulator

SITE = FIELD.but(turns=0, sample_time=0.5, grid=(50, 50))
LINES = [(200, 300), (800, 300), (800, 450), (200, 450), (200, 600), (800, 600)]
COPTER = {"acceleration": 2.4, "delay": 0.4}, {"preset": "multirotor"}
PLANE = {"turn_rate": 16.4, "delay": 0.1}, {"preset": "fixed_wing"}
START = (0.1, 0.2)


def mission(places=LINES, **more):
    waypoints = [{"x": x, "y": y, "radius": 15} for x, y in places]
    return SITE.mission(goal=(0.8, 0.8), waypoints=waypoints, **more)


def fly(pilot, flights=1, **world):
    return SITE.fly(pilot, flights, start=START, **world)


def gaps(track, places):
    """From each place to the nearest point of the track."""
    line = Polyline(track)
    points = line.all_at(np.arange(0, line.length, 1.0))
    return np.array([abs(points - complex(*place)).min() for place in places])


def along(a, b, count=60):
    return np.linspace(a, b, count)


@pytest.mark.parametrize(("told", "vehicle"), [(None, {}), COPTER, PLANE], ids=range(3))
def test_it_keeps_to_the_lines_in_wind_and_never_stops(told, vehicle):
    navigator = Navigator(mission(vehicle=told))
    (flight,) = fly(navigator, vehicle=vehicle, wind=[1, -2], gust=1)
    assert flight.arrived and not flight.breaches and flight.skipped == []
    survey = np.vstack([along(*LINES[k : k + 2]) for k in (0, 2, 4)])
    assert (gaps(flight.track, survey) < 15).mean() > 0.95
    assert gaps(flight.track, LINES[1:]).max() < 20
    under_way = [command for command in flight.commands if command.waypoint < len(LINES)]
    assert min(command.speed for command in under_way) >= 0.25 * SITE.speed
    counts = [command.waypoint for command in flight.commands]
    assert counts == sorted(counts) and set(counts) == set(range(len(LINES) + 1))
    assert flight.time <= flight.bound < 1.6 * flight.time


def test_passing_over_the_goal_on_the_way_is_no_arrival():
    (flight,) = fly(Navigator(mission([(600, 800), (950, 800)])))
    assert flight.arrived and gaps(flight.track, [(950, 800)])[0] < 15
    assert flight.time > (math.dist((100, 200), (600, 800)) + 350) / SITE.speed


@pytest.mark.parametrize(("told", "vehicle"), [(None, {}), COPTER, PLANE], ids=range(3))
@pytest.mark.parametrize("places", [[(500, 300)], [(500, 300)] * 3, [(500, 300), (300, 500)]])
def test_lone_and_repeated_waypoints_are_passed(places, told, vehicle):
    (flight,) = fly(Navigator(mission(places, vehicle=told)), vehicle=vehicle)
    assert flight.arrived and flight.skipped == []
    assert gaps(flight.track, places).max() < 20


def test_a_known_zone_across_a_line_is_flown_round_and_the_line_rejoined():
    navigator = Navigator(
        mission(known_zones=[{"x": 500, "y": 300, "radius": 60}], vehicle=COPTER[0])
    )
    plan = navigator.plan(100, 200)
    (flight,) = fly(navigator, vehicle=COPTER[1])
    assert flight.arrived and not flight.breaches and not flight.setback
    beside = np.vstack([along((200, 300), (400, 300)), along((600, 300), (800, 300))])
    assert gaps(flight.track, beside).max() < 15
    assert gaps(plan.route, beside).max() < 15 < gaps(plan.route, [(500, 300)])[0]
    assert flight.time <= plan.bound < 1.6 * flight.time


def test_the_bound_is_a_number_while_it_backs_out_of_a_zone_on_a_line():
    (flight,) = fly(Navigator(mission()), radars=[{"x": 500, "y": 300, "radius": 60}])
    assert flight.arrived and flight.detected
    assert not any(math.isnan(command.bound) for command in flight.commands)


def test_what_one_line_teaches_is_used_on_the_next():
    places = [(200, 400), (800, 400), (800, 430), (200, 430), (200, 460), (800, 460)]
    emitter = {"x": 500, "y": 430, "power": -40, "distance": 1}
    told = mission(places, sensor={"threshold": -80})
    (flight,) = fly(Navigator(told), emitters=[emitter], sensor={"noise": 1})
    assert flight.arrived and flight.exposure < 60 / 5  # as drawn, it is 200 m of each line
    clear = [(x, y) for y in (400, 430, 460) for x in (*range(200, 330, 10), *range(680, 800, 10))]
    assert (gaps(flight.track, clear) < 12).all()
    later = [
        c.waypoint > 1 and p > -79 for c, p in zip(flight.commands, flight.penalties, strict=True)
    ]
    assert sum(later) < 6


def test_doubtful_ground_does_not_break_the_bound_into_a_hundred_detours():
    scenario = Scenario.load("survey")
    (flight,) = each_flight(Navigator(scenario.mission), scenario, 1)
    bounds = [command.bound for command in flight.commands if command.bound < math.inf]
    assert flight.arrived and max(bounds) < 2 * flight.time


def test_a_waypoint_in_a_learned_zone_is_skipped_and_reported():
    navigator = Navigator(mission())
    first, second = fly(navigator, 2, radars=[{"x": 820, "y": 300, "radius": 70}])
    assert first.arrived and first.skipped == second.skipped == [2]
    assert 0.7 < first.lines < 0.95 and second.exposure < first.exposure / 5 < 2
    assert navigator.progress[:3] == (6, 6, (1,))
    assert "skipped waypoint 2" in first.tour_notes()
    navigator.start_flight()
    assert navigator.plan(100, 200).skipped == (1,)


def test_a_waypoint_that_known_zones_wall_in_is_skipped():
    boxes = (
        (0.4, 0.2, 0.6, 0.22),
        (0.4, 0.38, 0.6, 0.4),
        (0.4, 0.2, 0.42, 0.4),
        (0.58, 0.2, 0.6, 0.4),
    )
    places = [(200, 300), (500, 300), (800, 300)]
    navigator = Navigator(mission(places, known_zones=[SITE.box(*box) for box in boxes]))
    assert navigator.plan(100, 200).skipped == (1,)
    (flight,) = fly(navigator)
    assert flight.arrived and not flight.breaches and flight.skipped == [2]


def test_nothing_is_skipped_while_the_vehicle_itself_is_walled_in():
    navigator = Navigator(mission())
    ring = (0, 0.1, 0.16, 0.14), (0, 0.26, 0.16, 0.3), (0.14, 0.1, 0.18, 0.3)

    def mask(number, _):
        if number in (0, 60):
            navigator.set_keep_out(None if number else SITE.mask(*ring))

    (flight,) = fly(Tampered(navigator, mask))
    assert flight.commands[59].hold is Hold.NO_ROUTE
    assert flight.arrived and flight.skipped == [] and flight.lines > 0.95


def flown_to(navigator, waypoint, x):
    """Until it is past that waypoint and that easting."""
    simulator = Simulator(navigator.mission, SITE.world(START))
    command = navigator.step(*(reading := simulator.start_flight()))
    while not (command.waypoint == waypoint and reading.x < x):
        command = navigator.step(*(reading := simulator.follow(command)))
    return simulator


def the_rest(navigator, simulator):
    start, command = len(simulator.track), navigator.step(*simulator.readings[-1])
    while not simulator.over:
        command = navigator.step(*simulator.follow(command))
    assert simulator.arrived
    return np.array(simulator.track[start:])


def test_after_a_pilots_turn_it_goes_back_to_where_it_left_the_line():
    navigator = Navigator(mission())
    simulator = flown_to(navigator, 3, 600)
    navigator.engaged = False
    for _ in range(70):  # on along the line, and then over the next one
        navigator.step(*simulator.advance(-10, 0 if simulator.position[0] > 400 else 10))
    assert navigator.progress.next == 3
    navigator.engaged = True
    navigator.resume()
    track = the_rest(navigator, simulator)
    assert gaps(track, along((570, 450), (200, 450))).max() < 15
    assert gaps(track, LINES[:3]).min() > 100 and navigator.progress.flown > 0.95


def test_after_a_restart_it_resumes_and_after_the_goal_it_begins_again():
    navigator = Navigator(mission())
    simulator = flown_to(navigator, 3, 600)
    saved = decode(encode(navigator.memory()), "memory")
    restarted = Navigator(mission(), saved)
    track = the_rest(restarted, simulator)
    assert gaps(track, along((570, 450), (200, 450))).max() < 15
    assert gaps(track, LINES[:3]).min() > 100
    assert Navigator(mission(), restarted.memory()).progress.next == 0
    assert Navigator(mission(LINES[:-1]), saved).progress.next == 0


def test_waypoints_that_are_sent_again_resume_only_if_asked_to():
    navigator = Navigator(mission())
    flown_to(navigator, 3, 600)
    saved, waypoints = navigator.memory(), navigator.waypoints
    for resume, expected in ((True, 3), (False, 0)):
        other = Navigator(mission([]), saved)
        other.set_waypoints(waypoints, resume=resume)
        assert other.progress.next == expected
    navigator.set_goal(500, 900)
    assert navigator.waypoints == () and navigator.progress.total == 0


@pytest.mark.parametrize(
    ("waypoint", "cause"),
    [
        (Waypoint(500, 500), "waypoint 2 .* known"),
        (Waypoint(-1, 500), "waypoint 2 .* off the map"),
        (Waypoint(math.nan, 500), "waypoint 2 .* off the map"),
        (Waypoint(100, 500, -1), "waypoint 2 has the radius"),
    ],
)
def test_refused_waypoints_change_nothing(waypoint, cause):
    navigator = Navigator(mission(known_zones=[{"x": 500, "y": 500, "radius": 20}]))
    with pytest.raises(GoalError, match=cause):
        navigator.set_waypoints([Waypoint(100, 100), waypoint], Goal(900, 900, 20))
    assert len(navigator.waypoints) == len(LINES) and navigator.goal.x == 800


def test_a_runtime_takes_waypoints_and_keeps_them_through_a_hand_over():
    runtime = Runtime(mission([]))
    runtime.take(Waypoints(0, ((100, 400, 0), (300, 400, 25)), (300, 100, 0)))
    for event in (Engaged(0, True), HandOver(0), Reading(1, 1, 0)):
        runtime.take(event)
    command = runtime.take(Pose(1, 1, 100, 200))
    assert command.status is Status.FLYING and command.heading == pytest.approx(
        math.pi / 2, abs=0.1
    )
    assert runtime.navigator.waypoints == (Waypoint(100, 400), Waypoint(300, 400, 25))
    assert runtime.navigator.goal == Goal(300, 100, 30)


def test_a_thousand_waypoints_on_a_curve_are_flown_at_full_speed():
    turns = np.linspace(0, 1.5 * math.pi, 1000)
    places = np.column_stack([500 - 300 * np.cos(turns), 500 - 300 * np.sin(turns)]).tolist()
    (flight,) = fly(Navigator(mission(places, vehicle=COPTER[0])), vehicle=COPTER[1])
    assert flight.arrived and flight.lines > 0.97 and gaps(flight.track, places).max() < 15
    assert {c.speed for c in flight.commands if 100 < c.waypoint < 900} == {SITE.speed}


@pytest.mark.parametrize(("plane", "seed"), [(False, 1), (False, 2), (True, 1000), (True, 1023)])
def test_random_tours_among_random_limits_end_and_break_none(plane, seed):
    assert not limits.tour_outcomes(plane, seed)
