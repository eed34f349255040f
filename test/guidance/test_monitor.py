"""Faulty positions, stamps and readings, as the navigator's caller sees them."""

import itertools
import math

import numpy as np
import pytest
from support.flying import (
    COPTER,
    FIELD,
    GOAL,
    PLANE,
    START,
    Tampered,
    assert_safe_arrivals,
    at_sites,
    holds,
    sample_at,
)
from support.memories import alarms_of, zones_of

from minimax_nav import Status
from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.flight import FlightLearner
from minimax_nav.planning.planner import Planner

NAN, INF = math.nan, math.inf


def fly_with(site, fault, navigator=None, **world):
    navigator = navigator or site.navigator()
    return navigator, site.fly(Tampered(navigator, fault), **world)[0]


def assert_unharmed(site, navigator):
    """Its next flight is like that of a navigator which met no fault."""
    (after,), (first, usual) = site.fly(navigator), site.fly(site.navigator(), 2)
    assert not navigator.sensed().any()
    # It may have missed the braking that shows how nimble the vehicle is, and no more.
    assert after.time <= after.bound < 1.01 * max(first.bound, usual.bound)
    assert after.time == pytest.approx(usual.time, rel=0.02)


def shifted(site, metres, degrees, when, penalty=None):
    east, north = site.vector(metres, degrees)

    def fault(count, reading):
        time, x, y, sensed = reading
        return (time, x + east, y + north, penalty or sensed) if when(count) else None

    return fault


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_jump_that_comes_back_is_reported_and_teaches_nothing(site, degrees):
    middle = sample_at(site, 0.5)
    navigator, flight = fly_with(site, shifted(site, 20, degrees, lambda k: k == middle, 1.0))
    assert flight.commands[middle].hold == Hold.POSITION_JUMP
    assert flight.commands[middle].speed == 0
    assert holds(flight) == [Hold.POSITION_JUMP] and flight.arrived
    assert_unharmed(site, navigator)


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_jump_that_stays_is_reported_once_and_flown_on_from(site, degrees):
    middle, end = sample_at(site, 0.4), sample_at(site, 0.7)
    navigator = site.navigator()
    fault = shifted(site, 20, degrees, lambda k: k >= middle)
    _, flight = fly_with(site, fault, navigator, time_limit=end * site.sample_time)
    assert holds(flight) == [Hold.POSITION_JUMP]
    assert_unharmed(site, navigator)


@at_sites()
@pytest.mark.parametrize("beyond", [0.0, 0.08], ids=["onto", "across"])
@pytest.mark.parametrize("sample", [1, 2, 7])
def test_a_glitch_onto_or_across_the_goal_is_no_arrival(site, beyond, sample):
    place = site.at(GOAL[0] + beyond, GOAL[1])
    _, flight = fly_with(site, lambda k, r: (r[0], *place, 0.0) if k == sample else None)
    assert flight.arrived
    assert Status.ARRIVED not in [command.status for command in flight.commands[:-1]]


@at_sites()
def test_a_flight_whose_first_position_was_a_glitch_at_the_goal_goes_on(site):
    _, flight = fly_with(site, lambda k, r: (r[0], *site.at(*GOAL), 0.0) if k == 0 else None)
    assert flight.commands[2].status == Status.FLYING
    assert flight.arrived and flight.commands[-1].status == Status.ARRIVED


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("every", [2, 3])
def test_a_glitch_that_keeps_recurring_is_never_believed(site, every):
    def fault(count, reading):
        return (reading[0], *site.at(*GOAL), 1.0) if 4 < count < 50 and count % every == 0 else None

    navigator, flight = fly_with(site, fault)
    assert Status.ARRIVED not in [command.status for command in flight.commands[:50]]
    assert flight.arrived and not navigator.sensed().any()


@at_sites(FIELD, COPTER)
def test_a_message_with_a_wild_stamp_and_a_wild_position_is_no_arrival(site):
    def fault(count, reading):
        return (reading[0] + 3600, *site.at(*GOAL), 0.0) if count == 9 else None

    _, flight = fly_with(site, fault)
    assert flight.arrived


@at_sites(FIELD, COPTER, PLANE)
def test_noise_and_a_strong_tailwind_are_not_taken_for_jumps(site):
    weather = {"wind": site.wind(0.5, 20), "gust": 0.15 * site.speed, "position_noise": 0.3}
    flights = site.fly(site.navigator(), 2, **weather)
    assert_safe_arrivals(flights)
    assert holds(flights[0]) + holds(flights[1]) == []


@at_sites(COPTER, PLANE)
def test_a_position_source_slower_than_the_stamps_is_not_a_run_of_jumps(site):
    fixes = []

    def fault(count, reading):
        if count % 5 == 0:
            fixes.append(reading[1:3])
        return reading[0], *fixes[-1], reading[3]

    pilot = Tampered(site.navigator(), fault)
    pilot.mission = site.mission(sample_time=site.sample_time / 5)  # the simulator's rate
    (flight,) = site.fly(pilot)
    assert flight.arrived and holds(flight) == []


@at_sites(FIELD, PLANE)
@pytest.mark.parametrize("value", [NAN, INF, -INF, 1e12, -1e308])
@pytest.mark.parametrize("axis", [1, 2])
def test_a_position_that_is_no_position_is_a_stop_and_teaches_nothing(site, value, axis):
    def fault(count, reading):
        if count in (0, 8, 9, 10):
            return [value if k == axis else item for k, item in enumerate((*reading[:3], 1.0))]
        return None

    navigator, flight = fly_with(site, fault)
    assert holds(flight) == [Hold.BAD_POSE] * 4 and flight.arrived
    assert np.isfinite([command.velocity for command in flight.commands]).all()
    assert_unharmed(site, navigator)


@pytest.mark.parametrize("value", [None, NAN, INF, -INF, -1.0, -1e-9, 1e12])
def test_a_bad_reading_is_neither_a_detection_nor_clear(value):
    navigator = FIELD.navigator()
    _, flight = fly_with(FIELD, lambda k, r: (*r[:3], value), navigator, time_limit=10)
    navigator.sense(*FIELD.at(0.5, 0.5), value)
    navigator.start_flight()
    assert navigator.memory().pass_count == 0
    assert flight.commands[-1].hold == Hold.STALE_PENALTY


@pytest.mark.parametrize("place", [(NAN, 5), (5, INF), (1e12, 5)])
def test_a_late_reading_from_no_place_near_the_area_is_not_learned(place):
    navigator = FIELD.navigator()
    navigator.sense(*place, 1.0)
    navigator.step(1.0, 500, 500, None)
    assert navigator.memory().pass_count == 0


@at_sites()
@pytest.mark.parametrize("place", [(1, 1), (0, 0), (1, 0.308), (0.308, 1), (0, 1)])
def test_a_detection_on_the_exact_edge_is_learned_in_the_edge_cell(site, place):
    navigator, (x, y) = site.navigator(), site.at(*place)
    command = navigator.step(1.0, x, y, 1.0)
    assert command.status == Status.FLYING and math.isfinite(command.bound)
    assert navigator.sensed()[navigator.mission.exemplars.cell(x, y)] == 1
    assert zones_of(navigator.memory()) == [(x, y, 1)]


STAMPS = {
    "restart": lambda k, t: t + 100 if k < 6 else t - 6,
    "duplicates": lambda k, t: t if k % 2 else -1.0 if k == 0 else None,
    "zero": lambda k, t: 0.0,
    "paused": lambda k, t: t if k < 6 else None,
    "backwards": lambda k, t: -t,
    "leap": lambda k, t: t + 3600 * (k > 6),
    "one wild": lambda k, t: 1e18 if k == 6 else t,
    "not finite": lambda k, t: (NAN, INF, t)[min(k // 4, 2)],
    "unix": lambda k, t: t + 1.8e9,
}


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("stamps", STAMPS)
def test_guidance_goes_on_with_its_memory_whatever_the_stamps_do(site, stamps):
    navigator, radars, given = site.navigator(), [site.disc(0.5, 0.5, 0.1)], []
    usual = site.fly(navigator, 4, radars=radars)[-1]
    known = navigator.sensed()

    def fault(count, reading):
        stamp = STAMPS[stamps](count, reading[0])
        given.append(given[-1] if stamp is None else stamp)
        return given[-1], *reading[1:]

    _, flight = fly_with(site, fault, navigator, radars=radars)
    assert_safe_arrivals([flight])
    assert len(holds(flight)) <= 2
    assert flight.exposure <= usual.exposure + 2 * site.sample_time
    assert flight.time < 1.1 * usual.time
    assert (navigator.sensed() >= known).all()


@at_sites(FIELD, COPTER)
def test_a_repeated_sample_changes_nothing(site):
    navigator, world = site.navigator(), {"radars": [site.disc(0.5, 0.5, 0.1)], "gust": 0.5}

    def twice(count, reading):
        navigator.step(*reading)

    _, doubled = fly_with(site, twice, navigator, **world)
    assert np.array_equal(doubled.track, site.fly(site.navigator(), **world)[0].track)


@pytest.mark.parametrize("change", ["goal", "zones"])
def test_a_change_of_task_takes_effect_while_the_clock_and_the_vehicle_stand_still(change):
    navigator, here = FIELD.navigator(), FIELD.at(0.4, 0.5)
    before = [navigator.step(5.0, *here, 0.0) for _ in range(3)][-1]
    if change == "goal":
        navigator.set_goal(*FIELD.at(0.1, 0.5))
    else:
        navigator.set_keep_out(FIELD.mask((0.45, 0.2, 0.55, 0.8)))
    assert math.cos(navigator.step(5.0, *here, 0.0).heading - before.heading) < 0.7


@at_sites()
def test_readings_that_stop_are_a_stop_with_their_age_until_they_return(site):
    navigator = site.navigator()
    patience = round(navigator.mission.max_penalty_age / site.sample_time)
    silent = range(3, 3 + 3 * patience)
    _, flight = fly_with(site, lambda k, r: (*r[:3], None) if k in silent else None, navigator)
    assert all(command.speed for command in flight.commands[: 2 + patience])
    stopped = flight.commands[4 + patience : silent.stop]
    assert {(command.hold, command.speed) for command in stopped} == {(Hold.STALE_PENALTY, 0)}
    assert f"{len(silent) * site.sample_time:.1f} s" in stopped[-1].reason
    assert flight.commands[silent.stop].speed and flight.arrived


def test_late_readings_keep_the_penalty_fresh_and_are_learned_where_they_were_taken():
    navigator, earlier = COPTER.navigator(), []

    def delayed(count, reading):
        earlier.append(reading[1:])
        navigator.sense(*earlier[max(count - 2, 0)])
        return *reading[:3], None

    _, flight = fly_with(COPTER, delayed, navigator, radars=[COPTER.disc(0.5, 0.5, 0.1)])
    assert flight.arrived and holds(flight) == []
    hits = alarms_of(navigator.memory())
    assert len(hits) and np.hypot(hits["x"], hits["y"]).max() < 0.11 * COPTER.side


def test_a_vehicle_with_no_sensor_flies_when_the_mission_says_so():
    _, flight = fly_with(FIELD, lambda k, r: (*r[:3], None), FIELD.navigator(penalty_timeout=0))
    assert flight.arrived and holds(flight) == []


@at_sites()
@pytest.mark.parametrize("noise", [0.0, 0.1], ids=["still", "noisy"])
def test_a_vehicle_that_ignores_commands_is_reported_and_teaches_nothing(site, noise):
    navigator, random = site.navigator(), np.random.default_rng(0)
    site.fly(navigator)
    navigator.start_flight()
    places = random.normal(site.at(*START), noise * site.stride, (int(70 / site.sample_time), 2))
    commands = [navigator.step(k * site.sample_time, *at, 0.0) for k, at in enumerate(places)]
    assert commands[-1].hold == Hold.NO_PROGRESS and commands[-1].speed == 0
    assert commands[-1].setback
    assert_unharmed(site, navigator)


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("share, degrees", [(1.0, 180), (1.2, 180), (1.3, 90), (1.5, 135)])
def test_wind_above_the_airspeed_is_reported_as_no_progress(site, share, degrees):
    (flight,) = site.fly(site.navigator(), wind=site.wind(share, degrees), time_limit=150)
    assert Hold.NO_PROGRESS in holds(flight)


@at_sites()
def test_slow_headway_into_a_strong_wind_is_still_progress(site):
    (flight,) = site.fly(site.navigator(), wind=site.wind(0.7, 180))
    assert flight.arrived and holds(flight) == []


@pytest.mark.parametrize("degrees", [0, 150])
def test_a_new_route_at_every_step_is_no_lack_of_progress(monkeypatch, degrees):
    """Every fifth one turns by that much."""
    navigator, calls = FIELD.navigator(sensor={"threshold": -70}), itertools.count()

    def another(planner, x, y, budget):
        angle = math.radians(degrees) * (next(calls) // 5)
        away = x + 300 * math.cos(angle), y + 300 * math.sin(angle)
        return np.array([(x, y), away, FIELD.at(*GOAL)])

    monkeypatch.setattr(Planner, "route", another)
    monkeypatch.setattr(FlightLearner, "prefers", lambda *_: True)
    world = {"vehicle": {"turn_rate": 30}, "emitters": [{"x": 0, "y": 0, "power": -40}]}
    (flight,) = FIELD.fly(navigator, start=(0.5, 0.8), time_limit=45, **world)
    assert next(calls) > 40 and holds(flight) == []


def test_a_vehicle_that_was_stuck_is_given_another_try():
    navigator = FIELD.navigator()
    _, flight = fly_with(FIELD, lambda k, r: None, navigator, time_limit=1)
    states = [navigator.step(t, *flight.track[-1], 0.0).hold for t in range(3, 200)]
    assert None in states[states.index(Hold.NO_PROGRESS) :]


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("degrees", [90, 200])
@pytest.mark.parametrize("pace", [0.3, 1.0, 3.0])
def test_a_pilots_flying_is_not_learned_and_guidance_resumes_from_where_it_ends(
    site, degrees, pace
):
    navigator, middle = site.navigator(), sample_at(site, 0.4)
    (flight,) = site.fly(navigator, time_limit=middle * site.sample_time)
    time, here, motion = flight.times[-1], flight.track[-1], navigator.memory().vehicle
    navigator.engaged = False
    for _ in range(math.ceil(30 / (pace * site.stride)) + 5):
        time, here = time + site.sample_time, here + site.vector(pace * site.stride, degrees)
        assert navigator.step(time, *here, 0.0).speed == 0
    assert navigator.step(time + site.sample_time, *here, 0.0).hold == Hold.NOT_ENGAGED
    navigator.engaged = True
    command = navigator.step(time + 2 * site.sample_time, *here, 0.0)
    east, north = site.at(*GOAL) - here
    assert command.speed and math.cos(command.heading - math.atan2(north, east)) > 0.98
    assert navigator.route()[0] == pytest.approx(here)
    for name, learned in navigator.memory().vehicle.items():
        assert np.array_equal(learned, motion[name]), name


def test_zones_are_learned_in_shadow_and_a_long_hover_is_not_a_stall():
    navigator = FIELD.navigator()
    navigator.engaged = False
    places = [FIELD.at(0.1 + 0.01 * min(k, 30), 0.2) for k in range(200)]
    commands = [navigator.step(k, *at, float(k == 20)) for k, at in enumerate(places)]
    assert {command.hold for command in commands} == {Hold.NOT_ENGAGED}
    assert navigator.sensed().max() == 1
    navigator.engaged = True
    assert navigator.step(200, *places[-1], 0.0).status == Status.FLYING
