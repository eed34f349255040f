"""One set of defaults, with sensors as they really are."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support.flying import COPTER, FIELD, START, Tampered, assert_safe_arrivals, at_sites, survey

from benchmarks.conditions import CONDITIONS
from minimax_nav import Hold, Navigator
from minimax_nav.guidance.feed import Feed

RADIUS = 0.12
DISC = [FIELD.disc(0.5, 0.5, RADIUS)]
ACROSS = 2 * RADIUS * FIELD.side / FIELD.speed  # seconds of exposure on the straight line


def exposures(navigator, flights=6, site=FIELD, **world):
    flown = site.fly(navigator, flights, **world)
    assert_safe_arrivals(flown)
    return [flight.exposure for flight in flown]


def planned(navigator, site=FIELD):
    return navigator.plan(*site.at(*START)).length / site.direct


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("passes", [10, 30])
def test_clear_passes_outweigh_a_false_alarm(site, passes):
    navigator = site.navigator()
    survey(navigator, site, 0.5, lambda u: float(0.5 <= u < 0.5 + site.stride / site.side))
    assert navigator.sensed().any()
    for number in range(1, passes + 1):
        survey(navigator, site, 0.5, lambda u: 0.0, 1000 * number)
    assert not navigator.sensed().any() and planned(navigator, site) < 1.001


def test_a_radar_that_has_gone_stops_costing_once_it_has_been_seen_gone():
    navigator = FIELD.navigator()
    for number in range(20):
        survey(navigator, FIELD, 0.5, lambda u: float(0.4 < u < 0.6), 100 * number)
    assert planned(navigator) > 1.05
    for number in range(20, 28):
        survey(navigator, FIELD, 0.5, lambda u: 0.0, 100 * number)
    assert not navigator.sensed().any() and planned(navigator) < 1.01


@pytest.mark.parametrize("background", [1e-6, 0.02, 0.15])
def test_a_steady_background_changes_nothing(background):
    def hiss(count, reading):
        return (*reading[:3], max(reading[3], background))

    quiet, faint = FIELD.navigator(), Tampered(FIELD.navigator(), hiss)
    assert exposures(faint, 3, radars=DISC) == exposures(quiet, 3, radars=DISC)


def test_a_noisy_background_is_no_zone():
    flights = FIELD.fly(FIELD.navigator(), 5, sensor={"noise": 0.03})
    assert max(flight.length for flight in flights) < 1.02 * FIELD.direct


@pytest.mark.parametrize("preset", ["ideal", "multirotor"])
def test_a_graded_zone_is_backed_out_of(preset):
    radius = 0.3
    world = {
        "radars": [FIELD.disc(0.5, 0.5, radius, edge_penalty=0)],
        "vehicle": {"preset": preset},
    }
    felt = exposures(FIELD.navigator(), 4, **world)
    straight = radius * FIELD.side / FIELD.speed
    assert felt[0] < straight / 3 and felt[-1] < straight / 15


@pytest.mark.parametrize("radius", [0.015, 0.05, 0.33])
def test_zones_of_very_different_sizes_are_learned(radius):
    felt = exposures(FIELD.navigator(), 8, radars=[FIELD.disc(0.5, 0.5, radius)])
    assert felt[0] > 0 and sum(felt[4:]) < 1


@pytest.mark.parametrize("seed", range(4))
def test_misses_false_alarms_and_delay_together_are_learned_through(seed):
    sensor = {"misses": 0.3, "false_alarms": 0.01, "delay": 2}
    navigator = FIELD.navigator(sensor={"delay": 2})
    felt = exposures(navigator, 10, radars=DISC, sensor=sensor, seed=seed)
    assert sum(felt) < 2 * ACROSS and sum(felt[5:]) < ACROSS / 4


def test_flickering_radars_are_not_taken_for_false_alarms_and_flown_through_again():
    """They are sensed in 40% of the samples inside them, with two samples to a radius."""
    exposure = replace(CONDITIONS["flicker"], worlds=150).fly(jobs=1)["exposure"]
    assert exposure[:, 5:].sum(axis=1).mean() < 1.4


def test_false_alarms_in_an_empty_sky_cost_little_time():
    flights = FIELD.fly(FIELD.navigator(), 10, sensor={"false_alarms": 0.02})
    assert np.mean([flight.length for flight in flights[3:]]) < 1.08 * FIELD.direct


def test_a_late_reading_is_put_where_it_was_taken():
    navigator = FIELD.navigator(sensor={"delay": 6}, grid=[100, 100])
    survey(navigator, FIELD, 0.5, lambda u: float(0.555 < u < 0.605))
    cells = np.argwhere(navigator.sensed()).tolist()
    u, _ = FIELD.unit([navigator.mission.exemplars.exemplar(*cell) for cell in cells])
    assert (u.min(), u.max()) == pytest.approx((0.5, 0.54), abs=0.015)


def test_without_a_threshold_the_hold_names_a_reading_in_dbm_and_the_cure():
    navigator = FIELD.navigator()
    commands = [navigator.step(k, *FIELD.at(*START), -85) for k in range(6)]
    assert commands[-1].hold == Hold.STALE_PENALTY
    assert all(word in commands[-1].reason for word in ("-85", "0 to 1000", "sensor.threshold"))


@pytest.mark.parametrize(
    "told, clear, alarm",
    [({"threshold": -70}, -85, -50), ({"threshold": 6, "danger": "below"}, 14, 0)],
)
def test_a_sensor_that_only_switches_is_learned_in_its_own_unit(told, clear, alarm):
    world = {"radars": DISC, "sensor": {"clear": clear, "alarm": alarm}}
    felt = exposures(FIELD.navigator(sensor=told), **world)
    assert 0 < felt[0] < ACROSS / 4 and sum(felt[3:]) == 0


EMITTER = {
    "emitters": [{"x": 500, "y": 500, "power": -70 + 20 * math.log10(RADIUS * FIELD.side)}],
    "sensor": {"noise": 1.5, "delay": 1},
}
DBM = {"threshold": -70, "delay": 1}


def test_rising_levels_show_a_zone_before_it_is_entered():
    firsts = [exposures(FIELD.navigator(sensor=DBM), 1, seed=seed, **EMITTER) for seed in range(80)]
    assert np.median(firsts) < 0.1 and np.mean(firsts) < ACROSS / 10


@pytest.mark.parametrize("gain, offset", [(2**-20, 0.0), (-1024.0, 0.0), (1.0, 64.0)])
def test_the_sensors_unit_and_direction_make_no_difference(gain, offset):
    def convert(count, reading):
        return (*reading[:3], gain * (reading[3] + 70) + offset)

    told = {"threshold": offset, "danger": "above" if gain > 0 else "below", "delay": 1}
    other = Tampered(FIELD.navigator(sensor=told), convert)
    other.mission = FIELD.mission(sensor=DBM)
    (ours,), (theirs,) = (FIELD.fly(p, **EMITTER) for p in (FIELD.navigator(sensor=DBM), other))
    np.testing.assert_allclose(theirs.track, ours.track, atol=0.5)


@pytest.mark.parametrize("rate", [1, 10, 200])
def test_any_sensor_rate_gives_about_the_same_flights(rate):
    """A pose a second, and readings that miss 20% and cry wolf 1% of the time."""
    navigator, random, clock = FIELD.navigator(), Random(1), 1.0
    centre, felt, lengths = np.array(FIELD.at(0.5, 0.5)), [], []
    for _ in range(6):
        navigator.start_flight()
        feed, here, velocity = Feed(navigator), np.array(FIELD.at(*START)), np.zeros(2)
        felt.append(0.0)
        lengths.append(0.0)
        while feed.command(clock).status != "arrived" and lengths[-1] < 5 * FIELD.direct:
            for _ in range(rate):
                clock, here = clock + 1 / rate, here + velocity / rate
                inside = math.dist(here, centre) < RADIUS * FIELD.side
                felt[-1] += inside / rate
                feed.penalty(clock, clock, float(random.random() < (0.8 if inside else 0.01)))
            feed.pose(clock, clock, *here)
            velocity = np.array(feed.command(clock).velocity)
            lengths[-1] += FIELD.speed
    assert sum(felt) < ACROSS and sum(felt[3:]) < 2 and lengths[-1] < 1.3 * FIELD.direct


@pytest.mark.parametrize("weight, crosses", [(0, True), (0.5, True), (25, False), (1000, False)])
def test_the_exposure_weight_decides_between_a_crossing_and_a_detour(weight, crosses):
    """The wall takes 8 s to cross, and the way round it takes 35 s more."""
    navigator = Navigator(FIELD.mission(exposure_weight=weight))
    felt = exposures(navigator, 8, radars=[FIELD.box(0.46, 0.15, 0.54, 0.85)])
    assert felt[-1] == pytest.approx(8 * crosses, abs=0.7)


@pytest.mark.parametrize(
    ("threshold", "clear", "alarm"),
    [(10, 10, 4), (0, 1e-60, -1e-60), (0, 1e90, -1e90), (0, 1e-40, -1e90)],
    ids=["at the threshold", "tiny", "huge", "both"],
)
def test_any_finite_readings_leave_a_map_to_fly_by(threshold, clear, alarm):
    navigator = FIELD.navigator(sensor={"threshold": threshold, "danger": "below"})
    for number in range(2):
        survey(navigator, FIELD, 0.5, lambda u: alarm if 0.4 < u < 0.6 else clear, 100 * number)
    assert np.isfinite(navigator.cost_to_go()).all()
    assert 1.02 < planned(navigator) < 2
    assert navigator.presumed()[navigator.mission.exemplars.cell(*FIELD.at(0.3, 0.5))] < 0.1
