"""The safety filter's guarantee, on the faults that it was built for and on random missions."""

import math

import numpy as np
import pytest

from benchmarks import limits
from minimax_nav import GoalError, Hold, Mission, Navigator, Status
from minimax_nav.guidance.feed import Feed
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.scoring import score_limits
from minimax_nav.sim.simulator import Simulator
from minimax_nav.sim.world import World

COPTER, PLANE = {"preset": "multirotor"}, {"preset": "fixed_wing"}
A_PLANE = {"turn_rate": 16.4, "delay": 0.1}


def box(west, east, south, north, **more):
    return {"polygon": [[west, south], [east, south], [east, north], [west, north]], **more}


def mission(size, goal, speed, *zones, **more):
    area, goal = (
        {"x": [0, size[0]], "y": [0, size[1]]},
        dict(zip(("x", "y", "radius"), goal, strict=True)),
    )
    return Mission.from_dict(
        {"area": area, "goal": goal, "speed": speed, "known_zones": zones} | more
    )


def fly(navigator, flights=1, **world):
    scenario = Scenario("", navigator.mission, World.from_dict(world))
    return list(each_flight(navigator, scenario, flights))


def safe_flight(task, **world):
    (flight,) = fly(Navigator(task), **world)
    assert flight.arrived and not (flight.left_area or flight.entered_known_zone), flight.summary()
    return flight


def from_goal(task, flight):
    return math.dist(flight.track[-1], (task.goal.x, task.goal.y))


@pytest.mark.parametrize("plane, seeds", [(False, range(40)), (True, range(24))])
def test_random_vehicles_among_random_limits_break_none(plane, seeds):
    found = [limits.outcomes(plane, seed) for seed in seeds]
    assert not {"broke a hard limit", "came to rest outside the goal"} & set().union(*found)
    assert found.count(set()) >= 0.85 * len(seeds)


def test_gentle_manoeuvres_in_noise_do_not_pass_for_hard_braking():
    assert limits.outcomes(False, 284) == set()


@pytest.mark.parametrize("told", [None, {"acceleration": 2.4, "delay": 0.4}], ids=str)
@pytest.mark.parametrize("sample_time", [0.1, 0.2, 1.0])
@pytest.mark.parametrize("speed, room, margin", [(14, 20, 0), (12, 10, 3)])
def test_a_multirotor_comes_to_rest_in_a_small_goal_before_a_zone(
    told, sample_time, speed, room, margin
):
    more = {"sample_time": sample_time, "vehicle": told, "margin": margin}
    task = mission((600, 400), (300, 200, 5), speed, box(300 + room, 400, 100, 300), **more)
    flight = safe_flight(task, start=[50, 200], vehicle=COPTER)
    assert from_goal(task, flight) < 5 and flight.clearance > margin
    assert flight.time < 250 / speed + 14 and flight.time <= flight.bound
    assert any(command.filtered for command in flight.commands)


def test_a_multirotor_that_sweeps_past_the_goal_comes_back_into_it():
    task = mission((300, 300), (150, 150, 4), 12, sample_time=0.1, vehicle={"acceleration": 2.4})
    navigator = Navigator(task.changed(goal=task.goal.__class__(290, 153.5, 4)))
    simulator = Simulator(task, World.from_dict({"start": [10, 153.5], "vehicle": COPTER}))
    command = navigator.step(*simulator.start_flight())
    while simulator.position[0] < 135:
        command = navigator.step(*simulator.follow(command))
    navigator.set_goal(150, 150)
    for _ in range(400):
        command = navigator.step(*simulator.follow(command))
    assert command.status is Status.ARRIVED and math.dist(simulator.position, (150, 150)) < 4


@pytest.mark.parametrize("west", [-0.5, -8, -30, -400])
@pytest.mark.parametrize("margin", [0, 5, 15])
def test_from_outside_the_fence_it_comes_in(west, margin):
    fence = box(0, 600, 0, 400, inclusion=True)
    task = mission((600, 400), (360, 220, 10), 12, fence, sample_time=0.1, margin=margin)
    flight = safe_flight(task, start=[west, 290], vehicle=COPTER)
    assert flight.time < (370 - west) / 12 + 14


@pytest.mark.parametrize(
    "vehicle, told", [(COPTER, None), (PLANE, A_PLANE)], ids=["copter", "plane"]
)
@pytest.mark.parametrize("outside", ["the fence", "the area"])
def test_the_way_in_leads_round_an_exclusion_zone(vehicle, told, outside):
    x = 600 if outside == "the fence" else -400
    zones = [{"x": x, "y": 800, "radius": 180}]
    zones += [box(1000, 2360, 40, 1560, inclusion=True)] * (outside == "the fence")
    task = mission((2400, 1600), (2000, 800, 40), 16, *zones, vehicle=told, grid=[60, 40])
    flight = safe_flight(task, start=[x - 440, 800], vehicle=vehicle)
    assert np.hypot(*(flight.track - (x, 800)).T).min() > 185
    assert flight.length < 1.25 * (2440 - x)


def corridor(width, **more):
    walls = box(1000, 2000, 1000 + width / 2, 2000), box(1000, 2000, 0, 1000 - width / 2)
    return mission((3000, 2000), (2700, 1000, 60), 22, *walls, grid=[150, 100], **more)


@pytest.mark.parametrize("told", [None, A_PLANE], ids=str)
@pytest.mark.parametrize("radar", [1300, 1700, 1950])
def test_a_plane_presses_on_where_it_has_no_room_to_turn(told, radar):
    radars = [{"x": radar, "y": 1000, "radius": 150}]
    flight = safe_flight(
        corridor(200, vehicle=told), start=[300, 1000], vehicle=PLANE, radars=radars
    )
    within = flight.track[np.abs(flight.track[:, 0] - 1500) < 500]
    assert flight.exposure > 0 and (np.diff(within[:40, 0]) > 0).all()


@pytest.mark.parametrize("wind", [(0, 0), (0, -6), (-5, 4)], ids=str)
@pytest.mark.parametrize("start", [(200, 800), (1000, 1400), (1900, 1000)], ids=str)
def test_after_arrival_a_plane_circles_clear_of_the_zone_beside_its_goal(wind, start):
    more = {"vehicle": A_PLANE, "margin": 30, "sample_time": 0.1, "grid": [100, 64]}
    task = mission((2500, 1600), (1000, 800, 40), 22, box(600, 1500, 400, 700), **more)
    navigator = Navigator(task)
    (flight,) = fly(navigator, start=list(start), vehicle=PLANE, wind=list(wind))
    assert flight.arrived and flight.clearance > 30, flight.summary()
    circle = navigator.circle
    assert navigator.clearance(circle.x, circle.y) > circle.radius
    off = np.hypot(*(flight.track[-200:] - circle[:2]).T) - circle.radius
    assert np.abs(off).max() < 0.1 * circle.radius and flight.commands[-1].speed == 0
    assert math.dist(circle[:2], (1000, 800)) < 3 * circle.radius


@pytest.mark.parametrize("fault", ["no readings", "bad poses", "no poses", "imposed"])
def test_every_hold_of_a_plane_in_a_corridor_leads_out_of_it_and_onto_a_circle(fault):
    task = corridor(200, vehicle=A_PLANE, sample_time=0.2)
    navigator, world = Navigator(task), {"start": [300, 1300], "vehicle": PLANE, "wind": [2, 3]}
    feed, simulator = Feed(navigator), Simulator(task, World.from_dict(world))
    fly(navigator, **world)  # with no poses it can only reckon, from what it has learned
    navigator.start_flight()
    reading, began = simulator.start_flight(), math.inf
    while simulator.time < began + 90:
        now, x, y, penalty = reading
        began = min(began, now) if simulator.position[0] > 1600 else began
        failing = fault if now >= began else None
        navigator.imposed = (Hold.WAITING, "") if failing == "imposed" else None
        if failing != "no readings":
            feed.penalty(now, now, penalty)
        if failing != "no poses":
            feed.pose(now, now, math.nan if failing == "bad poses" else x, y)
        command = feed.command(now)
        reading = simulator.follow(command)
    assert command.status is Status.HOLDING and navigator.circle
    track = np.array(simulator.track)
    assert score_limits(task, track).clearance > 20
    assert np.ptp(track[-200:], axis=0).max() < 2.5 * navigator.circle.radius


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sample_time", [0.1, 1.0])
def test_with_no_margin_the_true_position_stays_out_under_noise_delay_and_gusts(seed, sample_time):
    """Radars press the route against the walls of a hairpin."""
    walls = box(95, 100, 0, 170), box(130, 135, 30, 200)
    task = mission((240, 200), (200, 100, 6), 9, *walls, sample_time=sample_time)
    world = {
        "start": [30, 100],
        "vehicle": {"holds": "velocity", "acceleration": 2.1, "lag": 0.3, "delay": 0.8},
        "radars": [{"x": 97, "y": 215, "radius": 30}, {"x": 133, "y": -15, "radius": 30}],
        "position_noise": 1,
        "gust": 0.6,
        "seed": seed,
    }
    for flight in fly(Navigator(task), 3, **world):
        assert flight.arrived and flight.clearance > 0, flight.summary()


def zigzag(*more_zones, **more):
    """A short way with two square corners, 90 m wide; and a long way round its north end."""
    zones = box(900, 1210, 0, 955), box(900, 1300, 1045, 1700), box(1300, 1600, 600, 1700)
    zones += (box(1210, 1600, 0, 510), *more_zones)
    return mission((2500, 2400), (2100, 555, 60), 22, *zones, grid=[125, 120], **more)


def test_the_route_takes_a_tight_gap_only_for_a_vehicle_that_can_turn_in_it():
    copter, plane = (
        Navigator(zigzag(vehicle=v)).plan(400, 1000) for v in ({"acceleration": 9}, A_PLANE)
    )
    assert copter.route[:, 1].max() < 1100 and plane.route[:, 1].max() > 1700
    flight = safe_flight(zigzag(vehicle=A_PLANE), start=[400, 1000], vehicle=PLANE)
    assert flight.length < 1.1 * plane.length and not any(c.hold for c in flight.commands[10:])


def test_with_only_a_gap_that_it_cannot_turn_in_a_plane_is_refused_with_the_reason():
    navigator = Navigator(zigzag(box(900, 1600, 1700, 2400), vehicle=A_PLANE))
    with pytest.raises(GoalError, match=r"no route.*turns with a radius of 76\.9 m"):
        navigator.plan(400, 1000)


def test_a_gap_narrower_than_the_noise_needs_is_given_up_once_the_noise_is_seen():
    walls = box(140, 160, 0, 97), box(140, 160, 103, 170)
    task = mission((300, 200), (280, 100, 8), 3, *walls, grid=[300, 200], sample_time=0.2)
    task = task.changed(vehicle=Vehicle(acceleration=2.4, delay=0.4))
    tracks = (
        safe_flight(task, start=[20, 100], vehicle=COPTER, position_noise=n).track for n in (0, 1.5)
    )
    assert [track[:, 1].max() > 170 for track in tracks] == [False, True]


def test_a_goal_in_a_slot_is_refused_for_a_plane_and_not_for_a_multirotor():
    slot = box(1500, 2000, 0, 940), box(1500, 2000, 1060, 2000), box(1900, 2000, 940, 1060)
    navigator = Navigator(mission((2000, 2000), (1800, 1000, 30), 22, *slot))
    with pytest.raises(GoalError, match=r"no room to come to it and turn away.*76\.9 m"):
        Navigator(navigator.mission.changed(vehicle=Vehicle(**A_PLANE)))
    navigator.set_goal(500, 1000)
    navigator.set_vehicle(Vehicle(**A_PLANE))
    with pytest.raises(GoalError, match="no room"):
        navigator.set_goal(1800, 1000)
    assert navigator.goal.x == 500


def test_a_goal_too_near_a_limit_to_stop_at_is_refused():
    with pytest.raises(GoalError, match=r"too near a hard limit to stop at.*larger radius"):
        Navigator(mission((300, 200), (299.9, 100, 0.2), 15))


@pytest.mark.parametrize(("north", "longest"), [(900, 2300), (1000, 2600)])
def test_a_plane_comes_to_a_goal_by_an_edge_with_at_most_one_go_round(north, longest):
    """Head on, the turn away from the edge takes it half a metre wide of the goal."""
    task = mission((2000, 2000), (1955, 1000, 25), 22, vehicle=A_PLANE, sample_time=0.2)
    flight = safe_flight(task, start=[300, north], vehicle=PLANE)
    assert flight.length < longest


def test_a_stormy_memory_does_not_make_the_goal_an_error():
    task = mission((300, 200), (296, 100, 3), 8, sample_time=0.5)
    navigator = Navigator(task)
    fly(navigator, start=[20, 100], gust=6, gust_time=4, time_limit=25)
    assert Navigator(task, navigator.memory()).goal == task.goal


@pytest.mark.parametrize("truth", [{"acceleration": 1.2}, {"delay": 1.6}], ids=str)
def test_a_multirotor_that_is_worse_than_described_is_reported_and_still_stops(truth):
    more = {"sample_time": 0.1, "vehicle": {"acceleration": 4, "delay": 0.2}}
    task = mission((600, 400), (300, 200, 5), 12, box(312, 400, 100, 300), **more)
    world = {"holds": "velocity", "acceleration": 4, "lag": 0.2, "delay": 0.2} | truth
    flight = safe_flight(task, start=[50, 200], vehicle=world)
    assert from_goal(task, flight) < 5
    first = next(k for k, command in enumerate(flight.commands) if command.warning)
    assert first * 0.1 <= 4
    assert "taken for one that brakes at 4 m/s² after 0.2 s" in flight.commands[-1].warning


def test_a_plane_that_turns_worse_than_described_is_reported_within_its_first_turn():
    task = mission((3000, 3000), (2500, 1500, 60), 22, vehicle={"turn_rate": 30, "delay": 0.2})
    world = {"stops": False, "turn_rate": 12, "turn_lag": 0.5, "delay": 0.2}
    flight = safe_flight(task, start=[800, 1500], heading=150, vehicle=world)
    assert "turns at 12.6°/s" in flight.commands[6].warning


def test_a_memory_of_a_nimble_vehicle_is_given_up_as_soon_as_a_sluggish_one_sets_off():
    task = mission((600, 400), (300, 200, 5), 12, box(312, 400, 100, 300), sample_time=0.2)
    simulated = Navigator(task)
    fly(simulated, 3, start=[50, 200], radars=[{"x": 150, "y": 20, "radius": 190}])
    navigator = Navigator(task, simulated.memory())
    (flight,) = fly(navigator, start=[50, 200], vehicle=COPTER)
    assert flight.clearance > 0 and from_goal(task, flight) < 5


def test_a_gust_beyond_the_allowance_is_reported_and_keeps_the_vehicle_further_off():
    task = mission((2000, 400), (1950, 200, 20), 10, vehicle={"acceleration": 1000, "delay": 0})
    navigator, place, warnings = Navigator(task), np.array([50.0, 200.0]), []
    for time in range(80):
        command = navigator.step(time, *place, 0)
        place += np.add(command.velocity, (0, 6 * (time == 40)))
        warnings.append(command.warning)
    assert not any(warnings[:41]) and "thrown off course" in warnings[41] and not warnings[-1]


@pytest.mark.parametrize(
    "vehicle, told", [(COPTER, {"acceleration": 2.4, "delay": 0.4}), (PLANE, A_PLANE)]
)
def test_a_vehicle_that_flies_as_described_raises_no_warning(vehicle, told):
    task = mission((2000, 2000), (1700, 1700, 50), 18, vehicle=told, sample_time=0.2)
    world = {"radars": [{"x": 1000, "y": 1000, "radius": 250}], "position_noise": 0.5}
    world |= {"start": [300, 300], "wind": [3, -3], "gust": 1, "vehicle": vehicle}
    flights = fly(Navigator(task), 3, **world)
    assert {command.warning for flight in flights for command in flight.commands} == {""}


@pytest.mark.parametrize("vehicle, stops", [(COPTER, True), ({}, True), (PLANE, False)], ids=str)
def test_a_vehicle_that_is_not_described_is_told_by_its_flying(vehicle, stops):
    navigator = Navigator(mission((3000, 2000), (2000, 1000, 60), 20, sample_time=0.5))
    (flight,) = fly(navigator, start=[300, 1000], vehicle=vehicle)
    assert navigator.can_stop is stops and flight.clearance > 0
    assert ("fixed wing" in flight.commands[-1].warning) is not stops


def test_the_papers_learner_goes_through_the_filter_too():
    more = {"learner": "paper", "grid": [30, 20]}
    task = mission((600, 400), (290, 210, 12), 12, box(320, 400, 100, 300), **more)
    assert from_goal(task, safe_flight(task, start=[50, 210], vehicle=COPTER)) < 12
