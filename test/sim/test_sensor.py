import numpy as np
import pytest
from support.fields import write_ramp
from support.pilots import beelines, strip

from minimax_nav.sim.world import WorldError

# Samples 0 to 4 are outside it, and 5 to 10 inside.
EAST_HALF = [{"polygon": [[45, -50], [200, -50], [200, 50], [45, 50]]}]


def readings(scenario, flights=400):
    return np.array([flight.penalties for flight in beelines(scenario, flights)])


@pytest.mark.parametrize(
    ("told", "clear", "alarm"),
    [({}, 0, 1), ({"threshold": -70}, -77, -63), ({"threshold": 6, "danger": "below"}, 7, 5)],
)
def test_misses_and_false_alarms_come_at_their_rates_and_leave_exposure_alone(told, clear, alarm):
    sensor = {"misses": 0.3, "false_alarms": 0.1}
    scenario = strip({"sensor": told}, radars=EAST_HALF, sensor=sensor)
    values = readings(scenario)
    assert set(values.flat) == {clear, alarm}
    assert (values[:, :5] == alarm).mean() == pytest.approx(0.1, abs=0.025)
    assert (values[:, 5:] == clear).mean() == pytest.approx(0.3, abs=0.035)
    assert beelines(scenario)[0].exposure == pytest.approx(5)


def test_over_a_field_only_a_fault_replaces_the_level(tmp_path):
    sensor = {"misses": 1, "clear": -3}
    scenario = strip({"sensor": {"threshold": 45}}, field=write_ramp(tmp_path), sensor=sensor)
    assert readings(scenario, 1)[0] == pytest.approx([0, 10, 20, 30, 40] + [-3] * 6)


def test_noise_has_its_deviation_and_repeats_with_the_seed(tmp_path):
    scenario = strip({"sensor": {"threshold": 45}}, field=write_ramp(tmp_path), sensor={"noise": 2})
    errors = readings(scenario, 200) - np.arange(0, 101, 10)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 2), abs=0.15)
    first, again, other = (beelines(scenario, seed=seed)[0].penalties for seed in (1, 1, 2))
    assert list(first) == list(again) != list(other)


def test_a_noisy_penalty_stays_a_penalty():
    values = readings(strip(radars=EAST_HALF, sensor={"noise": 0.1}), 100)
    assert values.min() == 0
    assert values[:, 5:].std() == pytest.approx(0.1, abs=0.015)


@pytest.mark.parametrize("delay", [0.25, 1, 2.6])
def test_a_late_reading_is_of_the_place_passed_then_or_else_of_the_start(tmp_path, delay):
    world = {"field": write_ramp(tmp_path), "sensor": {"delay": delay}}
    expected = (10 * (np.arange(11) - delay)).clip(0)
    for flight in readings(strip({"sensor": {"threshold": 45}}, **world), 2):
        assert flight == pytest.approx(expected)


def test_a_late_reading_is_of_the_radars_as_they_were_then():
    radars = [{"x": 0, "y": 0, "radius": 500, "on_at": 3, "off_at": 5}]
    (flight,) = beelines(strip(radars=radars, sensor={"delay": 1.5}))
    assert list(flight.times[flight.detections]) == [5, 6]


def test_a_faulty_sensor_leaves_the_weather_as_it_is():
    sensor = {"noise": 0.1, "misses": 0.5, "false_alarms": 0.5, "delay": 1.2}
    perfect, faulty = (
        beelines(strip(gust=2, position_noise=1, sensor=each))[0] for each in ({}, sensor)
    )
    assert np.array_equal(perfect.measured, faulty.measured)
    assert (perfect.detected, faulty.detected) == (False, True)


@pytest.mark.parametrize(
    ("told", "sensor", "message"),
    [
        ({}, {"clear": -85}, "sensor.clear is -85; .*with no sensor.threshold"),
        ({}, {"alarm": 2000}, "sensor.alarm is 2000; .*up to 1000"),
        ({"threshold": 6, "danger": "below"}, {"alarm": 9}, "alarm is 9; .*reads below 6"),
    ],
)
def test_clear_and_alarm_must_mean_that_to_the_mission(told, sensor, message):
    with pytest.raises(WorldError, match=message):
        beelines(strip({"sensor": told}, sensor=sensor))
