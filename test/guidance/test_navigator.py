"""Goals, arrivals, starts, scales and the rest of the navigator's interface."""

import itertools
import math

import numpy as np
import pytest
from numba.core.event import install_recorder
from support.flying import (
    COPTER,
    FIELD,
    GOAL,
    PAPER,
    START,
    Site,
    Tampered,
    assert_safe_arrivals,
    at_sites,
    holds,
    sample_at,
    touches,
)

from minimax_nav import GoalError, Hold, Navigator, Status
from minimax_nav.zones.grid import COMPASS

SHAPES = (
    Site("a fiftieth of a cell", (0, 200), (0, 200), 4.0, 0.1, (10, 10)),
    Site("eight cells", (0, 1000), (0, 1000), 40.0, 1.0, (200, 200), 1),
    Site("a tenth of the area", (0, 1000), (0, 1000), 10.0, 10.0, (20, 20), 2),
    Site("long strip", (0, 5000), (0, 600), 15.0, 1.0, (20, 20)),
    Site("tall strip", (0, 300), (-3000, 0), 15.0, 1.0, (6, 60), 3),
    Site("flat cells", (0, 1000), (0, 1000), 10.0, 1.0, (8, 120), 1),
    Site("five cells a side", (0, 1000), (0, 1000), 10.0, 1.0, (5, 5), 2),
    Site("table top", (0, 0.5), (0, 0.4), 0.02, 0.25, (25, 20), 3),
    Site("county", (0, 2e5), (0, 2e5), 60.0, 30.0, (30, 30)),
)
LARGE = FIELD.but(name="large", grid=(700, 700))


@at_sites(*SHAPES)
def test_any_area_grid_speed_and_sample_time_fly_straight_when_nothing_is_in_the_way(site):
    flights = site.fly(site.navigator(), 2)
    assert_safe_arrivals(flights)
    assert all(flight.length < 1.01 * site.direct and not holds(flight) for flight in flights)


@at_sites(*SHAPES)
def test_any_area_grid_speed_and_sample_time_learn_a_way_round(site):
    flights = site.fly(site.navigator(), 6, radars=[site.disc(0.5, 0.52, 0.15)])
    assert_safe_arrivals(flights)
    assert flights[0].detected and not flights[-1].detected
    assert flights[-1].length < 1.4 * site.direct


@at_sites()
def test_a_start_at_the_goal_is_an_arrival_at_once(site):
    command = site.navigator().step(0.0, *site.at(*GOAL), 0.0)
    assert (command.status, command.velocity, command.bound) == (Status.ARRIVED, (0, 0), 0)


@at_sites()
@pytest.mark.parametrize("start", [(0.1, 0.5), (0.137, 0.21), (0.6, 0.93), (0.88, 0.5)])
def test_a_goal_much_smaller_than_a_step_is_reached_along_the_track(site, start):
    navigator = site.navigator(radius=0.1 * site.stride / site.side)
    (flight,) = site.fly(navigator, start=start)
    assert flight.arrived and flight.commands[-1].status == Status.ARRIVED
    assert flight.length < 1.05 * math.dist(site.at(*start), site.at(*GOAL)) + site.stride


@at_sites()
def test_an_arrival_stands_while_the_vehicle_drifts_off_or_its_position_fails(site):
    navigator = site.navigator()
    (flight,) = site.fly(navigator)
    drift = np.linspace(flight.track[-1], site.at(0.7, 0.5), 80).tolist()
    for k, place in enumerate([*drift, (math.nan, 0), site.at(*START), site.at(*START)], 1):
        command = navigator.step(flight.times[-1] + k * site.sample_time, *place, None)
        assert (command.status, command.speed) == (Status.ARRIVED, 0)


@at_sites()
def test_new_goals_after_arrival_are_flown_to_in_turn(site):
    navigator, time, here = site.navigator(), 0.0, np.array(site.at(*START))
    for goal in (GOAL, (0.9, 0.9), (0.0, 0.0), (1.0, 1.0), (0.5, 0.5)):
        navigator.set_goal(*site.at(*goal))
        deadline = time + 1.2 * math.dist(here, site.at(*goal)) / site.speed + 3 * site.sample_time
        while (command := navigator.step(time, *here, 0.0)).speed and time < deadline:
            time, here = (
                time + site.sample_time,
                here + np.multiply(command.velocity, site.sample_time),
            )
        assert command.status == Status.ARRIVED
        assert math.dist(here, site.at(*goal)) < 0.03 * site.side + site.stride


@at_sites()
def test_goals_off_the_map_in_a_zone_or_walled_in_have_their_own_messages(site):
    ring = [(0.4, 0.7, 0.6, 0.72), (0.4, 0.93, 0.6, 0.95), (0.38, 0.7, 0.4, 0.95)]
    zones = [site.box(*box) for box in (*ring, (0.6, 0.7, 0.62, 0.95))]
    navigator = site.navigator(known_zones=[*zones, site.disc(0.5, 0.2, 0.1)])
    before = navigator.goal
    for place, message in (((1.01, 0.5), "off the map"), ((0.5, 0.2), "in .*known.zone")):
        with pytest.raises(GoalError, match=message):
            navigator.set_goal(*site.at(*place))
    assert navigator.goal == before
    assert_safe_arrivals(site.fly(navigator))

    navigator.set_goal(*site.at(0.5, 0.825))
    with pytest.raises(GoalError, match="walled in"):
        navigator.plan(*site.at(*START))
    navigator.start_flight()
    command = navigator.step(0.0, *site.at(*START), 0.0)
    assert (command.hold, command.speed) == (Hold.NO_ROUTE, 0) and "walled in" in command.reason
    assert (navigator.goal.x, navigator.goal.y) == site.at(0.5, 0.825)


@pytest.mark.parametrize(
    "goal",
    [(math.nan, 5), (5, math.inf), (5, 5, 0), (5, 5, -1), (5, 5, math.nan), (5, 5, math.inf)],
)
def test_a_goal_that_is_no_place_is_refused(goal):
    navigator = FIELD.navigator()
    with pytest.raises(GoalError):
        navigator.set_goal(*goal)
    assert navigator.goal == navigator.mission.goal


@at_sites()
@pytest.mark.parametrize("heading", [None, 130])
def test_a_start_inside_a_radar_leaves_it_promptly(site, heading):
    radius = 0.12
    flights = site.fly(site.navigator(), 4, radars=[site.disc(0.15, 0.5, radius)], heading=heading)
    assert_safe_arrivals(flights)
    across = 2 * radius * site.side / site.speed
    assert max(flight.exposure for flight in flights) < 1.25 * across


@at_sites()
@pytest.mark.parametrize("radius", [0.08, 0.2])
def test_a_radar_that_appears_over_the_vehicle_is_left_promptly(site, radius):
    radar = site.disc(0.5, 0.5, radius, on_at=0.5 * site.direct / site.speed)
    (flight,) = site.fly(site.navigator(), radars=[radar])
    assert_safe_arrivals([flight])
    assert 0 < flight.exposure < 1.5 * 2 * radius * site.side / site.speed


@at_sites()
def test_a_goal_inside_a_radar_is_still_reached(site):
    flights = site.fly(site.navigator(), 3, radars=[site.disc(*GOAL, 0.09)])
    assert_safe_arrivals(flights)


@at_sites()
@pytest.mark.parametrize(
    "start", [p for p in itertools.product((-0.15, 0.45, 1.15), repeat=2) if p != (0.45, 0.45)]
)
def test_a_start_outside_the_area_comes_in_round_known_zones(site, start):
    u, v = np.clip(start, 0.06, 0.94).tolist()
    navigator = site.navigator(goal=(0.5, 0.5), known_zones=[site.disc(u, v, 0.12)])
    assert_safe_arrivals(site.fly(navigator, start=start))


def test_the_same_readings_give_the_same_commands_whatever_is_asked_in_between():
    world = {"radars": [FIELD.trap(detection=0.6)], "gust": 2, "position_noise": 1}
    navigator = FIELD.navigator()

    def ask(count, reading):
        if count % 10 == 0:
            navigator.plan(*FIELD.at(0.2, 0.2))
            views = "route", "cost_to_go", "policy", "sensed", "presumed"
            for view in views:
                getattr(navigator, view)()[...] = 0
            navigator.memory()

    asked, left_alone = (
        FIELD.fly(pilot, 3, **world) for pilot in (Tampered(navigator, ask), FIELD.navigator())
    )
    assert [flight.commands for flight in asked] == [flight.commands for flight in left_alone]


@pytest.mark.parametrize("number", [int, np.int32, np.float32, np.float64])
def test_nothing_is_compiled_after_construction_whatever_the_type_of_number(number):
    mission = FIELD.mission(known_zones=[FIELD.disc(0.3, 0.2, 0.1)], forget_after=400)
    navigator = Navigator(mission, epoch=number(5))
    with install_recorder("numba:compile") as compiled:
        pilot = Tampered(navigator, lambda k, reading: [number(item) for item in reading])
        flights = FIELD.fly(pilot, 2, start=(-0.1, 0.5), radars=[FIELD.trap()], gust=1)
        navigator.sense(number(100), number(100), number(1))
        navigator.set_keep_out(FIELD.mask((0.6, 0.6, 0.7, 0.7)))
        navigator.set_goal(number(900), number(900), number(30))
        navigator.absorb(navigator.memory())
        plan = navigator.plan(number(50), number(50))
        navigator.reset()
        command = navigator.step(number(1), number(50), number(50), number(0))
    assert compiled.buffer == []
    assert_safe_arrivals(flights)
    assert math.isfinite(plan.bound)
    assert {type(value) for value in (command.heading, command.speed, command.bound)} == {float}


@pytest.mark.parametrize("change", ["zones", "goal"])
def test_a_long_repair_is_spread_over_steps_and_never_steers_into_a_blocked_cell(change):
    navigator, middle = LARGE.navigator(), sample_at(LARGE, 0.2)
    wall = navigator.prepare_keep_out(LARGE.mask((0.3, 0.1, 0.31, 0.9)))
    if change == "goal":
        navigator.set_keep_out(wall)

    def fault(count, reading):
        if count == middle and change == "zones":
            navigator.set_keep_out(wall)
        elif count == middle:
            navigator.set_goal(*LARGE.at(0.901, 0.5))

    (flight,) = LARGE.fly(Tampered(navigator, fault))
    assert_safe_arrivals([flight])
    assert flight.commands[middle].hold == Hold.PLANNING
    assert set(holds(flight)) == {Hold.PLANNING} and len(holds(flight)) < 10
    assert not touches(navigator.keep_out, flight.track)


def test_detections_on_a_large_grid_never_stop_the_vehicle_inside_a_radar():
    navigator = LARGE.navigator(known_zones=[LARGE.box(0.3, 0.58, 0.7, 0.6)])
    (flight,) = LARGE.fly(navigator, radars=[LARGE.disc(0.45, 0.5, 0.1)])
    assert_safe_arrivals([flight])
    assert flight.detected
    assert all(c.speed for c, hit in zip(flight.commands, flight.penalties, strict=True) if hit)


@at_sites(PAPER, COPTER)
def test_the_policy_leads_down_the_cost_to_go_from_every_free_cell(site):
    navigator = site.navigator(known_zones=[site.trap()])
    values, policy = navigator.cost_to_go(), navigator.policy()
    assert np.array_equal(np.isinf(values), navigator.keep_out.blocked)
    assert np.array_equal(policy < 0, np.isinf(values) | (values == 0))
    for x, y in np.argwhere(policy >= 0):
        i, j = COMPASS[policy[x, y]]
        assert values[x + i, y + j] < values[x, y]


def test_a_reset_navigator_flies_as_a_new_one():
    navigator, world = FIELD.navigator(), {"radars": [FIELD.trap()], "gust": 1}
    first = FIELD.fly(navigator, 3, **world)[0]
    revision = navigator.revision
    navigator.reset()
    assert navigator.revision > revision and navigator.memory().pass_count == 0
    assert np.array_equal(FIELD.fly(navigator, **world)[0].track, first.track)
