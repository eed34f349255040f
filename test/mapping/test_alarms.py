import numpy as np
import pytest
from support.ground import square_km

from minimax_nav.mapping.alarms import MOST_BACKGROUND, Alarms


def after(levels, **mission):
    """The alarms, and the penalties that they gave to `levels`."""
    alarms = Alarms(square_km(**mission))
    return alarms, np.array([alarms.penalty(level) for level in levels])


def leaps(levels):
    alarms = Alarms(square_km(sensor={"threshold": 0}))
    return [alarms.is_leap(level, level > 0) for level in levels]


@pytest.mark.parametrize("background", [0.0, 0.001, 0.05, 0.2])
def test_a_faint_background_is_no_alarm_and_a_zone_over_it_is(background):
    alarms, penalties = after([background] * 500)
    assert not penalties.any()
    assert alarms.penalty(background + 0.045) == background + 0.045


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_background_is_no_alarm_once_it_has_been_heard(seed):
    alarms, penalties = after(abs(np.random.default_rng(seed).normal(0.06, 0.025, 2000)))
    assert not penalties[20:].any()
    assert (alarms.penalty(0.12), alarms.penalty(0.24)) == (0, 0.24)


def test_a_strong_penalty_is_an_alarm_however_common():
    level = 1.01 * MOST_BACKGROUND
    assert (after([level] * 500)[1] == level).all()


@pytest.mark.parametrize("weight", [10, 25, 500])
def test_a_penalty_that_costs_less_than_its_second_is_no_alarm(weight):
    for share, expected in ((0.9, 0), (1.1, 1.1 / weight)):
        alarms, _ = after([0.0] * 50, exposure_weight=weight)
        assert alarms.penalty(share / weight) == expected


def test_with_a_threshold_every_level_beyond_it_is_a_whole_alarm():
    _, penalties = after([-30, -1e-9, 0, 1e-9, 0.1, 40], sensor={"threshold": -70})
    assert penalties.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_an_alarm_out_of_the_quiet_is_a_leap_until_the_quiet_returns(unit):
    quiet = np.random.default_rng(0).normal(-25, 1, 50).tolist()
    found = leaps(unit * np.array([*quiet, 5, 6, 5, -25, -24]))
    assert found == [False] * 50 + [True] * 3 + [False] * 2


def test_a_level_that_rises_through_the_threshold_is_no_leap():
    noise = np.random.default_rng(0).normal(0, 1, 70)
    assert not any(leaps(np.r_[np.full(50, -25), np.linspace(-25, 10, 20)] + noise))


def test_a_flights_first_alarm_is_no_leap_from_the_last_flights_quiet():
    alarms = Alarms(square_km(sensor={"threshold": 0}))
    for level in [-25.0, -24.0] * 10:
        alarms.is_leap(level, False)
    alarms.restart()
    assert not alarms.is_leap(5.0, True)
