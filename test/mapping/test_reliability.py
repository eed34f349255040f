import math
from statistics import NormalDist

import numpy as np
import pytest
from support.ground import square_km

from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.passes import Pass
from minimax_nav.mapping.reliability import Reliability
from minimax_nav.tuning import DEFAULT, Tuning

TUNING = Tuning(detection=0.85, detection_weight=8, false_alarms=0.002, false_alarm_weight=200)


def mapped(passes, without=()):
    """From (x, y, alarm), with the map kept up after each."""
    risk = Mapper(square_km(), None, 0.0, DEFAULT, frozenset(without)).risk
    for x, y, alarm in passes:
        risk.add(Pass(x, y, 0.0, float(alarm), float(alarm), float(alarm)))
        risk.refresh()
        risk.refresh()
    return risk


def crossings(detection, false_alarms, seed, stride):
    """Straight flights, side by side, through a disc of radius 100 m in the middle."""
    random = np.random.default_rng(seed)
    for y in random.uniform(440, 560, 8).tolist():
        for x in np.arange(random.uniform(0, stride), 1000, stride).tolist():
            inside = math.hypot(x - 500, y - 500) < 100
            yield x, y, random.random() < (detection if inside else false_alarms)


@pytest.mark.parametrize("stride", [12, 50])
@pytest.mark.parametrize("detection", [0.95, 0.4])
def test_the_detection_rate_is_recovered_and_a_zones_alarms_are_not_called_false(detection, stride):
    found = [mapped(crossings(detection, 0, seed, stride)).reliability for seed in range(5)]
    assert np.mean([each.detection for each in found]) == pytest.approx(detection, abs=0.15)
    assert max(each.false_alarms for each in found) < 0.003


def test_the_false_alarm_rate_is_recovered_from_an_empty_sky():
    random = np.random.default_rng(0)
    passes = [
        (x, y, random.random() < 0.01) for y in range(50, 1000, 100) for x in range(0, 999, 6)
    ]
    share = np.mean([alarm for _, _, alarm in passes])
    assert mapped(passes).reliability.false_alarms == pytest.approx(share, rel=0.25)


def test_lone_alarms_that_were_backed_out_of_are_not_taken_for_false_ones():
    there_and_back = [*range(100, 501, 50), *range(450, 99, -50)]
    risk = mapped((x, y, x == 500) for y in range(100, 1000, 200) for x in there_and_back)
    assert risk.reliability.false_alarms < 1.2 * DEFAULT.false_alarms


def test_the_rates_are_the_shares_of_alarms_inside_zones_and_outside():
    reliability = Reliability(TUNING)
    reliability.restart(1029, 33.0)
    reliability.add(0.0)
    reliability.update(hits=30.0, misses=10.0)
    assert reliability.detection == pytest.approx((30 + 8 * 0.85) / (40 + 8))
    assert reliability.false_alarms == pytest.approx((3 + 200 * 0.002) / (1000 + 200))


def test_a_sensor_that_often_cries_wolf_is_not_taken_to_miss_most_zones_too():
    reliability = Reliability(TUNING)
    reliability.restart(1000, 20.0)
    reliability.update(hits=10.0, misses=200.0)
    z = NormalDist().inv_cdf
    assert z(reliability.detection) - z(reliability.false_alarms) == pytest.approx(
        TUNING.separation
    )


def test_with_no_passes_the_log_odds_are_those_of_the_first_guess():
    reliability = Reliability(TUNING)
    reliability.update(0.0, 0.0)
    assert reliability.alarm == pytest.approx(math.log(0.85 / 0.002))
    assert reliability.clear == pytest.approx(math.log(0.15 / 0.998))


@pytest.mark.parametrize(("alarms", "hits"), [(0, 0), (1e6, 0), (1e6, 1e6)])
def test_a_stuck_sensor_leaves_an_alarm_for_a_zone_and_a_clear_pass_against(alarms, hits):
    reliability = Reliability(TUNING)
    reliability.restart(10**6, alarms)
    reliability.update(hits, 0.0)
    assert -math.inf < reliability.clear < 0 < reliability.alarm < math.inf


def test_switched_off_it_keeps_the_first_guess():
    found = mapped(crossings(0.4, 0.05, 0, 50), ["reliability"]).reliability
    assert (found.detection, found.false_alarms) == (DEFAULT.detection, DEFAULT.false_alarms)
