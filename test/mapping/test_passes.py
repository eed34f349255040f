import math

import numpy as np
import pytest
from support.ground import square_km

from minimax_nav.mapping.passes import PASS, Pass, Passes

SPACING = 20.0  # metres, and so 2 s


def flown(reading, rate, poses=None, **mission):
    """The passes of 1 km eastwards at 10 m/s, with `rate` readings and `poses` poses a second."""
    passes, made, poses = Passes(square_km(**mission), SPACING), [], poses or rate
    for k in range(100 * rate + 1):
        x = 10 * k / rate
        passes.read(x, 7.0, reading(x))
        if k % (rate // poses) == 0:
            made += passes.step(k / rate, 1 / poses, x, 7.0, k > 0)
    return np.array(made + passes.restart(), PASS)


def zone(west, east):
    return lambda x: float(west <= x < east)


@pytest.mark.parametrize(("rate", "poses"), [(1, 1), (10, 10), (200, 200), (200, 1)])
def test_a_sensor_of_any_rate_gives_about_one_pass_for_each_spacing(rate, poses):
    passes = flown(zone(403, 603), rate, poses)
    assert 0 <= len(passes) - 1000 / SPACING <= 4  # the start, the end and each edge cut one short
    assert passes["alarms"].sum() == pytest.approx(200 / SPACING, abs=1.5)
    assert np.median(np.diff(passes["x"])) == pytest.approx(SPACING, rel=0.06)
    assert np.average(passes["x"], weights=passes["alarms"]) == pytest.approx(503, abs=SPACING / 2)


@pytest.mark.parametrize("rate", [1, 200])
@pytest.mark.parametrize("west", [401, 406, 411, 416, 419])
def test_an_edge_is_sharp_and_is_reported_at_once(west, rate):
    passes = flown(zone(west, west + 200), rate)
    inside = (west <= passes["x"]) & (passes["x"] < west + 200)
    assert np.array_equal(passes["alarms"] >= 0.5, inside)
    first = passes[passes["alarms"] > 0][0]
    assert 0 <= first["time"] - west / 10 <= max(1 / rate, 0.26)


def test_a_pass_has_the_mean_place_and_level_and_the_mean_penalty_of_its_alarms():
    passes = Passes(square_km(), SPACING)
    for x, reading in enumerate([0, 0.5, 1.5, 0]):
        passes.read(x, 2 * x, reading)
    assert passes.step(77.0, 1.0, 3, 6, False) == [Pass(1.5, 3.0, 77.0, 0.5, 0.5, 1.0)]


def test_one_glitch_of_a_fast_sensor_is_a_small_share_of_one_pass():
    passes = flown(lambda x: float(x == 510), 200)
    assert passes["alarms"][passes["alarms"] > 0] == pytest.approx([1 / 400], rel=0.02)


@pytest.mark.parametrize("rate", [1, 200])
def test_a_late_sensors_passes_lie_where_the_levels_were(rate):
    sensor = {"threshold": 2000, "delay": 2.5}
    passes = flown(lambda x: x - 25, rate, sensor=sensor)
    assert passes["level"] + 2000 == pytest.approx(passes["x"])
    assert passes["x"][0] == pytest.approx(5 if rate == 1 else 0, abs=1e-9)


def test_readings_far_apart_are_never_averaged_into_a_place_between():
    passes = Passes(square_km(), SPACING)
    for x in (100, 500, 900):
        passes.read(x, 0, 1.0)
    assert [made.x for made in passes.restart()] == [100, 500, 900]


def test_the_level_of_an_alarm_that_leapt_out_of_the_quiet_is_withheld():
    passes = flown(lambda x: -60 if 400 <= x < 600 else -95, 1, sensor={"threshold": -70})
    assert [math.isnan(level) for level in passes["level"]] == (passes["alarms"] > 0).tolist()
    assert passes["alarms"].any()
