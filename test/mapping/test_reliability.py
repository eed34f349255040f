import math

import numpy as np
import pytest

from minimax_nav.mapping.reliability import RECENT, Reliability
from minimax_nav.tuning import Tuning

TUNING = Tuning(detection=0.85, detection_weight=8, false_alarms=0.002, false_alarm_weight=200)


def alarms(detection, false_alarms, seed, count=RECENT):
    """A zone of 16 passes in every 100."""
    chance = np.where(np.arange(count) % 100 >= 84, detection, false_alarms)
    return (np.random.default_rng(seed).random(count) < chance) * 1.0


def estimated(passes):
    reliability = Reliability(TUNING)
    reliability.restart(passes)
    return reliability


def fed(passes, learns=True):
    reliability = Reliability(TUNING, learns)
    for share in passes:
        reliability.add(share)
        reliability.update()
    return reliability


@pytest.mark.parametrize("learn", [estimated, fed])
@pytest.mark.parametrize(("detection", "false"), [(0.95, 0), (0.7, 0.01), (0.6, 0), (0.9, 0.04)])
def test_known_miss_and_false_alarm_rates_are_recovered(learn, detection, false):
    found = [learn(alarms(detection, false, seed)) for seed in range(5)]
    assert np.mean([each.detection for each in found]) == pytest.approx(detection, abs=0.06)
    assert np.mean([each.false_alarms for each in found]) == pytest.approx(false, 0.25, 0.003)


def test_with_no_passes_the_log_odds_are_those_of_the_first_guess():
    reliability = Reliability(TUNING)
    assert reliability.alarm == pytest.approx(math.log(0.85 / 0.002))
    assert reliability.clear == pytest.approx(math.log(0.15 / 0.998))


def test_a_sensor_that_has_been_mended_is_believed_again():
    mended = alarms(1, 0, 0)
    reliability = fed(np.r_[alarms(0.6, 0.05, 0, 3 * RECENT // 2), mended])
    assert reliability.detection == pytest.approx(estimated(mended).detection, abs=0.005)
    assert reliability.false_alarms == pytest.approx(estimated(mended).false_alarms, rel=0.05)


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_a_stuck_sensor_leaves_an_alarm_for_a_zone_and_a_clear_pass_against(share):
    reliability = estimated(np.full(RECENT, share))
    assert -math.inf < reliability.clear < 0 < reliability.alarm < math.inf


def test_switched_off_it_keeps_the_first_guess():
    reliability = fed(alarms(0.6, 0.05, 0, 300), learns=False)
    assert (reliability.detection, reliability.false_alarms) == (0.85, 0.002)
