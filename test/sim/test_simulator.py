import math
from dataclasses import replace

import numpy as np
import pytest
from support.pilots import beelines, strip

from minimax_nav import Command, Hold, Status, Waypoint
from minimax_nav.sim.simulator import Simulator
from minimax_nav.sim.world import WorldError, usual_time_limit

WEATHER = {"gust": 2, "position_noise": 1}


def steered(scenario, *velocities):
    simulator = Simulator(scenario.mission, scenario.world)
    simulator.start_flight()
    for velocity in velocities:
        simulator.advance(*velocity)
    return simulator


def test_time_and_length_end_where_the_track_reaches_the_goal():
    (flight,) = beelines(strip(radars=[{"x": 100, "y": 0, "radius": 7}]))
    assert flight.arrived
    assert (flight.time, flight.length, flight.exposure) == pytest.approx((9.5, 95, 0.2))
    assert len(flight.commands) == len(flight.times) == len(flight.track) == 11


def test_a_step_over_the_goal_and_out_of_the_area_is_an_arrival_and_a_breach():
    (flight,) = beelines(strip({"speed": 70}))
    assert (flight.arrived, flight.left_area, flight.clearance) == (True, True, -30)
    assert flight.time == pytest.approx(95 / 70)


def test_a_start_in_the_goal_is_an_arrival_in_no_time():
    (flight,) = beelines(strip(start=[99, 0]))
    assert (flight.arrived, flight.time, len(flight.times)) == (True, 0, 1)


def test_running_out_of_time_is_not_arriving():
    (flight,) = beelines(strip(wind=[-10, 0], time_limit=30))
    assert (flight.arrived, flight.time) == (False, 30)


@pytest.mark.parametrize(("noise", "arrived"), [(0, False), (0.2, False), (0.3, True)])
def test_stopping_short_is_an_arrival_only_within_the_position_noise(noise, arrived):
    assert steered(strip(start=[94, 0], position_noise=noise), (0, 0)).arrived is arrived


def test_leaving_the_area_between_two_samples_is_scored():
    scenario = strip(start=[0, 47], heading=90, vehicle={"delay": 0.5})
    flight = steered(scenario, (0, -10)).flight([])
    assert flight.track[:, 1].max() < 50
    assert flight.left_area


def test_coming_in_from_outside_is_not_leaving():
    assert not beelines(strip(start=[-40, 0]))[0].left_area


@pytest.mark.parametrize(
    ("west", "east", "south", "entered"),
    [(42, 42.01, -5, True), (2, 2.01, -5, True), (-5, 25, -5, False), (42, 60, 0.5, False)],
    ids=["thinner than a step", "in the first step", "begun inside", "only its margin"],
)
def test_entering_a_known_zone_is_scored_along_the_track(west, east, south, entered):
    zone = {"polygon": [[west, south], [east, south], [east, 5], [west, 5]]}
    (flight,) = beelines(strip({"known_zones": [zone], "margin": 1}))
    assert flight.entered_known_zone is entered


def test_the_seed_decides_the_flight():
    first, again, other = (beelines(strip(**WEATHER), 2, seed) for seed in (1, 1, 2))
    assert np.array_equal(first[1].measured, again[1].measured)
    assert len({first[0].time, first[1].time, other[0].time}) == 3
    assert beelines(strip(**WEATHER, seed=2))[0].time == other[0].time


def test_gusts_are_bounded_and_last_their_time():
    scenario = strip({"sample_time": 0.25}, gust=2, gust_time=1, start=[0, 500])
    gusts = np.diff(steered(scenario, *[(0, 0)] * 800).track, axis=0).reshape(200, 4, 2) / 0.25
    assert np.ptp(gusts, axis=1).max() < 1e-9
    assert 1.9 < np.abs(gusts).max() <= 2


def test_noise_moves_the_reading_and_not_the_vehicle():
    flight = steered(strip(position_noise=3), *[(0, 0)] * 1000).flight([])
    assert not flight.track.any()
    assert flight.measured.std() == pytest.approx(3, rel=0.05)


def test_a_command_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="not finite"):
        steered(strip(), (math.nan, 0))


def test_a_flight_of_endless_samples_is_refused():
    with pytest.raises(WorldError, match="10,000,000 samples"):
        steered(strip({"speed": 1e-5}))


def test_the_bound_counts_from_the_start_and_only_a_timely_setback_excuses_it():
    (flight,) = beelines(strip())
    promise = Command(0, 10, Status.FLYING, bound=7.0)
    planning = promise._replace(bound=math.inf).held(Hold.PLANNING)
    late = replace(flight, commands=(planning, promise, promise._replace(bound=20.0)))
    assert (late.bound, late.broke_bound) == (8, True)
    excuse = promise._replace(setback="wind")
    assert not replace(flight, commands=(*[promise] * 7, excuse)).broke_bound
    assert replace(flight, commands=(*[promise] * 8, excuse)).broke_bound
    assert flight.summary()["bound"] is None


def test_a_learner_that_promises_nothing_breaks_no_bound_by_arriving():
    (flight,) = beelines(strip())
    arrived = Command(0, 0, Status.ARRIVED, bound=0.0)
    flight = replace(flight, commands=(*flight.commands[:-2], arrived))
    assert (flight.bound, flight.broke_bound) == (math.inf, False)


def test_the_track_can_be_drawn_before_the_first_flight():
    scenario = strip()
    assert Simulator(scenario.mission, scenario.world).track == []


def test_waypoints_that_come_later_get_the_time_that_they_need():
    scenario = strip()
    simulator = Simulator(scenario.mission, replace(scenario.world, time_limit=None))
    simulator.start_flight()
    usual = usual_time_limit(scenario.mission)
    simulator.set_waypoints([Waypoint(10, 0), Waypoint(90, 0)] * 20)
    while simulator.elapsed < 2 * usual:
        simulator.advance(0, 0)
    assert not simulator.done
