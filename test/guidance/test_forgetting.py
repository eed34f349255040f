"""Nothing sensed is forgotten, unless the mission gives a time."""

import numpy as np
import pytest
from support.flying import COPTER, FIELD, assert_safe_arrivals, at_sites

from minimax_nav import Navigator


def vanishing(site, lifetime):
    """Flights after a learned wall has gone. `lifetime` is in direct flights' times."""
    navigator = site.navigator(forget_after=lifetime and lifetime * site.direct / site.speed)
    assert site.fly(navigator, 2, radars=[site.box(0.45, 0.25, 0.55, 0.75)])[0].detected
    flights = site.fly(navigator, 11)
    assert_safe_arrivals(flights)
    return navigator, flights


@at_sites()
def test_the_short_route_returns_once_a_vanished_radar_is_forgotten(site):
    navigator, flights = vanishing(site, 10)
    assert not navigator.sensed().any() and not navigator.presumed().any()
    assert flights[0].length > 1.1 * site.direct > 1.05 * flights[-1].length


@at_sites(FIELD, COPTER)
def test_by_default_nothing_is_forgotten_even_years_later(site):
    navigator, flights = vanishing(site, None)
    later = Navigator(navigator.mission, navigator.memory(), epoch=2e9)
    assert np.array_equal(later.sensed(), navigator.sensed())
    assert min(flights[-1].length, site.fly(later)[0].length) > 1.1 * site.direct


def detection_at(epoch, penalty=1.0):
    navigator = Navigator(FIELD.mission(forget_after=100), epoch=epoch)
    navigator.step(7.0, 520, 520, penalty)
    return navigator


def hover(navigator, stamps, penalty=None):
    navigator.engaged = False
    for stamp in stamps:
        navigator.step(stamp, 520, 520, penalty)
    return navigator.sensed().max()


def test_a_detection_lasts_for_the_forgetting_time_from_when_it_was_last_sensed():
    navigator = detection_at(0.0)
    assert hover(navigator, range(8, 60), 1.0) == 1
    assert hover(navigator, range(60, 158)) == 1
    assert hover(navigator, range(158, 162)) == 0
    assert hover(navigator, [162], 0.5) == 0.5


@pytest.mark.parametrize("off_for, left", [(50, 1), (101, 0)])
def test_time_spent_switched_off_counts_for_our_own_detections_and_for_shared_ones(off_for, left):
    first = detection_at(1.8e9)
    restarted = Navigator(first.mission, first.memory(), epoch=1.8e9 + off_for)
    other = Navigator(first.mission, epoch=1.8e9 + off_for)
    other.absorb(first.memory())
    assert restarted.sensed().max() == other.sensed().max() == left


def test_a_boot_with_an_unset_clock_still_forgets_in_time():
    first = detection_at(1.8e9)
    restarted = Navigator(first.mission, first.memory(), epoch=0.0)
    assert hover(restarted, range(90)) == 1
    assert hover(restarted, range(90, 110)) == 0


def test_a_pause_in_the_stamps_counts_as_time():
    assert hover(detection_at(0.0), [8, 500, 501, 502]) == 0


@pytest.mark.parametrize("wild", [0.0, 1e6, -1e6, 1e18, float("nan")])
def test_one_wild_stamp_forgets_nothing(wild):
    navigator = Navigator(FIELD.mission(forget_after=100))
    hover(navigator, [5000], 1.0)
    assert hover(navigator, [5001, wild, 5003, 5004, 5005]) == 1


def test_a_radar_that_is_still_there_is_learned_again():
    navigator = FIELD.navigator(forget_after=300)
    flights = FIELD.fly(navigator, 12, radars=[FIELD.disc(0.5, 0.5, 0.12)])
    assert_safe_arrivals(flights)
    assert any(flight.detected for flight in flights[5:])
    assert sum(flight.exposure for flight in flights) < 0.25 * 12 * 240 / FIELD.speed


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("lifetime", [0.3, 0.6])
def test_a_forgetting_time_shorter_than_the_way_round_a_trap_still_arrives(site, lifetime):
    navigator = site.navigator(forget_after=lifetime * site.direct / site.speed)
    assert_safe_arrivals(site.fly(navigator, 2, radars=[site.trap()]))
