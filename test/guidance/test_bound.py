"""The bound at the start of a flight is a promise, and `setback` says when it is void."""

import math

import pytest
from support.flying import COPTER, FIELD, PLANE, START, Tampered, at_sites, sample_at

from minimax_nav.planning import bound

CONDITIONS = {
    "calm": lambda site: {},
    "wind": lambda site: {"wind": site.wind(0.4, 140)},
    "gusts": lambda site: {"wind": site.wind(0.2, 60), "gust": 0.2 * site.speed},
    "turning round": lambda site: {
        "heading": (180 + 90 * site.turns) % 360,
        "vehicle": {"turn_rate": 45, "delay": 0.3},
    },
}


@at_sites()
@pytest.mark.parametrize("condition", CONDITIONS)
def test_once_everything_has_been_met_the_bound_holds_with_no_excuse(site, condition):
    world = {"radars": [site.disc(0.5, 0.48, 0.12)], **CONDITIONS[condition](site)}
    flights = site.fly(site.navigator(), 8, start=(0.15, 0.5), **world)
    assert not any(flight.broke_bound for flight in flights)
    settled = [flight for flight in flights[4:] if not flight.detected]
    assert len(settled) >= 3
    for flight in settled:
        assert flight.setback == ""
        assert flight.time <= flight.bound < 2 * flight.time


@at_sites()
def test_the_bound_counts_down_and_each_one_holds(site):
    flight = site.fly(site.navigator(known_zones=[site.trap()]), 2, wind=site.wind(0.2, 45))[-1]
    left = flight.time - (flight.times - flight.times[0])
    assert all(c.bound >= seconds for c, seconds in zip(flight.commands, left, strict=True))
    assert flight.commands[-2].bound < 0.15 * flight.bound + 2 * site.sample_time


@at_sites()
def test_a_plans_bound_holds_for_the_flight_that_follows(site):
    navigator = site.navigator(known_zones=[site.trap()])
    for _ in range(3):
        plan = navigator.plan(*site.at(*START))
        assert (plan.length - navigator.goal.radius) / site.speed <= plan.bound
        assert site.fly(navigator)[0].time <= plan.bound


@at_sites()
def test_a_new_detection_voids_the_bound_at_once_and_for_that_flight_only(site):
    navigator = site.navigator()
    (flight,) = site.fly(navigator, radars=[site.disc(0.5, 0.5, 0.1)])
    met = flight.penalties.argmax()
    assert {command.setback for command in flight.commands[:met]} == {""}
    assert {command.setback for command in flight.commands[met:]} == {bound.DETECTED}
    navigator.start_flight()
    assert navigator.step(1e3, *site.at(*START), 0).setback == ""


@at_sites()
def test_a_headwind_never_met_before_is_announced_before_the_bound_runs_out(site):
    navigator = site.navigator()
    site.fly(navigator, 2)
    (flight,) = site.fly(navigator, wind=site.wind(0.6, 180))
    assert flight.time > flight.bound and not flight.broke_bound
    assert flight.setback == bound.SLOWER


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("cause", ["pilot", "bad pose", "no reading"])
def test_a_long_hold_is_announced_as_an_interruption_before_the_bound_runs_out(site, cause):
    navigator = site.navigator()
    held = range(sample_at(site, 0.5), sample_at(site, 2.0))

    def fault(count, reading):
        navigator.engaged = not (cause == "pilot" and count in held)
        if count in held and cause != "pilot":
            return (reading[0], math.nan, 0, 0) if cause == "bad pose" else (*reading[:3], None)
        return None

    (flight,) = site.fly(Tampered(navigator, fault))
    assert flight.arrived and flight.time > flight.bound
    assert not flight.broke_bound and flight.setback == bound.INTERRUPTED


@at_sites(FIELD, COPTER)
def test_one_wild_stamp_does_not_void_the_bound(site):
    def fault(count, reading):
        return (0.0 if count == 9 else reading[0] + 5000, *reading[1:])

    (flight,) = site.fly(Tampered(site.navigator(), fault))
    assert flight.time <= flight.bound and flight.setback == ""


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("pause", [30.0, 1e4])
def test_a_pause_between_flights_raises_no_setback(site, pause):
    navigator = site.navigator()
    first = site.fly(navigator)[0]
    later = Tampered(navigator, lambda k, reading: (reading[0] + first.time + pause, *reading[1:]))
    (flight,) = site.fly(later)
    assert flight.time <= flight.bound and flight.setback == ""


@at_sites(FIELD, COPTER)
def test_waiting_to_be_engaged_raises_no_setback(site):
    navigator = site.navigator()

    def wait(count, reading):
        navigator.engaged = count > sample_at(site, 2.0)

    (flight,) = site.fly(Tampered(navigator, wait))
    assert flight.arrived and flight.setback == ""


@at_sites(FIELD, COPTER)
def test_a_hold_that_still_leaves_time_raises_no_setback(site):
    navigator, held = site.navigator(), range(sample_at(site, 0.1), sample_at(site, 0.15))

    def pause(count, reading):
        navigator.engaged = count not in held

    (flight,) = site.fly(Tampered(navigator, pause))
    assert flight.time <= flight.bound and flight.setback == ""
