"""Wind, gusts and turn lag are learned from the positions alone, and the margins follow."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.flying import COPTER, FIELD, PLANE, START, assert_safe_arrivals, at_sites

from minimax_nav import Navigator


@at_sites()
@pytest.mark.parametrize("degrees", [90, 225, 300])
def test_the_first_command_of_a_later_flight_already_crabs_into_the_wind(site, degrees):
    wind = site.wind(0.4, degrees)
    navigator = site.navigator()
    first, second = site.fly(navigator, 2, wind=wind)
    drifts = []
    for flight in (first, second):
        east, north = np.add(flight.commands[0].velocity, wind)
        drifts.append(
            abs(math.remainder(math.atan2(north, east) - site.turns * math.pi / 2, math.tau))
        )
    assert drifts[0] > 0.2 and drifts[1] < 0.03
    assert abs(site.unit(second.track)[1] - 0.5).max() < 0.01


@at_sites(FIELD, COPTER, PLANE)
def test_a_wind_that_reverses_between_flights_is_learned_again(site):
    navigator = site.navigator()
    site.fly(navigator, 3, wind=site.wind(0.4, 90))
    flights = site.fly(navigator, 4, wind=site.wind(0.4, 270))
    assert_safe_arrivals(flights)
    assert not any(command.hold for flight in flights for command in flight.commands)
    assert flights[-1].length < 1.01 * site.direct


@at_sites()
def test_the_planned_time_follows_the_learned_wind(site):
    times, costs, bounds = [], [], []
    for degrees in (0, 180):
        navigator = site.navigator()
        site.fly(navigator, wind=site.wind(0.4, degrees))
        navigator.start_flight()
        costs.append(navigator.cost_to_go()[navigator.mission.exemplars.cell(*site.at(0.2, 0.5))])
        bounds.append(navigator.plan(*site.at(*START)).bound)
        times.append(site.fly(navigator, wind=site.wind(0.4, degrees))[0].time)
    assert costs[1] / costs[0] == pytest.approx(1.4 / 0.6, rel=0.1)
    assert times[0] <= bounds[0] < times[1] <= bounds[1]


def clearance(site, navigator):
    """The planned route's least distance from the middle of the layout."""
    route = navigator.plan(*site.at(*START)).route
    points = np.linspace(route[:-1], route[1:], 100).reshape(-1, 2)
    return np.hypot(*(points - site.at(0.5, 0.5)).T).min()


@at_sites(FIELD.but(grid=(80, 80)), COPTER.but(grid=(80, 80)))
def test_the_margin_to_a_known_zone_grows_with_turn_lag_and_with_gusts(site):
    def margin(**world):
        navigator = site.navigator(known_zones=[site.disc(0.5, 0.5, 0.15)])
        # Only a sharp turn shows that a vehicle is nimble, so each first meets a radar.
        site.fly(navigator, radars=[site.disc(0.25, 0.5, 0.1)], **world)
        memory = replace(navigator.memory(), shares=())
        navigator = Navigator(navigator.mission, memory)
        assert_safe_arrivals(site.fly(navigator, 4, **world))
        return clearance(site, navigator) - 0.15 * site.side

    nimble = margin()
    assert nimble > 0
    assert margin(vehicle={"turn_rate": 15}) > nimble + 0.3 * site.speed / math.radians(15)
    assert margin(gust=0.4 * site.speed) > nimble + 0.2 * site.speed


@at_sites(FIELD, COPTER)
def test_an_unknown_vehicle_keeps_a_cautious_distance_which_a_nimble_one_gives_up(site):
    site = site.but(grid=(80, 80))
    navigator = site.navigator(known_zones=[site.disc(0.5, 0.5, 0.15)])
    first = clearance(site, navigator)
    assert_safe_arrivals(site.fly(navigator, 6))
    assert first > clearance(site, navigator) + 0.01 * site.side > 0.16 * site.side


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("preset", ["multirotor", "fixed_wing"])
def test_real_vehicles_in_wind_settle_on_a_clean_route(site, preset):
    if preset == "multirotor" and site is PLANE:
        site = site.but(speed=15.0)
    world = {
        "radars": [site.disc(0.5, 0.48, 0.13)],
        "vehicle": {"preset": preset},
        "wind": site.wind(0.25, 110),
        "gust": 0.1 * site.speed,
    }
    flights = site.fly(site.navigator(), 10, **world)
    assert_safe_arrivals(flights)
    assert [flight.exposure for flight in flights[5:]].count(0) >= 4


def test_motion_learned_at_one_speed_is_not_applied_at_another():
    navigator = FIELD.navigator()
    FIELD.fly(navigator, 2, wind=FIELD.wind(0.5, 90))
    faster = Navigator(FIELD.mission(speed=30), navigator.memory())
    east, north = np.add(faster.step(0, *FIELD.at(*START), 0).velocity, FIELD.wind(0.5, 90))
    assert abs(east / north) < 0.2
