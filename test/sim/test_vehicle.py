import math

import numpy as np
import pytest

from minimax_nav.sim.vehicle import Airframe, Vehicle

EAST, NORTH, STOP = (10.0, 0.0), (0.0, 10.0), (0.0, 0.0)


def track(vehicle, commands, sample_time=0.1, wind=(0.0, 0.0), cruise=10.0):
    """Positions after each command, having started at the origin, heading east."""
    airframe = Airframe(vehicle, cruise, sample_time, wind, 0.0)
    moves = [
        sum(duration * np.array(velocity) for duration, *velocity in airframe.fly(command, STOP))
        for command in commands
    ]
    return np.cumsum(moves, axis=0)


def test_the_ideal_vehicle_flies_its_command_plus_the_wind():
    assert track(Vehicle(), [EAST, NORTH, STOP], 1.0, (1, -2)).tolist() == [
        [11, -2],
        [12, 6],
        [13, 4],
    ]


def test_a_turn_rate_limit_makes_an_arc_of_the_right_radius():
    radius = 10 / math.radians(30)
    assert track(Vehicle(turn_rate=30), [NORTH] * 30)[-1] == pytest.approx([radius] * 2, rel=1e-3)


@pytest.mark.parametrize("sample_time", [0.1, 0.4, 1.0, 2.0])
def test_a_delay_need_not_be_a_whole_number_of_samples(sample_time):
    flown = track(Vehicle(delay=1.3), [NORTH] * round(4 / sample_time), sample_time)
    assert flown[-1] == pytest.approx([13, 27])


def test_an_acceleration_limit_starts_from_rest_and_brakes_in_the_textbook_distance():
    flown = track(Vehicle(acceleration=2), [EAST] * 50 + [STOP] * 80)
    assert flown[[49, -1], 0] == pytest.approx([25, 50])


def test_a_lag_loses_its_time_constant():
    assert track(Vehicle(lag=2), [EAST] * 300)[-1, 0] == pytest.approx(280, abs=0.01)


def test_holding_a_course_crabs_into_the_wind():
    assert track(Vehicle(holds="course"), [EAST], 1.0, (0, 6))[0] == pytest.approx([8, 0])


def test_a_multirotor_hovers_in_wind():
    assert not track(Vehicle("multirotor"), [STOP] * 50, wind=(5, 0)).any()


def test_a_fixed_wing_told_to_stop_circles():
    flown = track(Vehicle("fixed_wing"), [STOP] * 600)
    assert np.hypot(*np.diff(flown, axis=0).T) == pytest.approx(1.0, rel=1e-3)
    assert np.ptp(flown, axis=0) == pytest.approx([20 / math.radians(16.4)] * 2, rel=0.02)


@pytest.mark.parametrize("speed", [0.1, 30])
def test_a_fixed_wing_flies_at_cruise_whatever_speed_is_commanded(speed):
    assert track(Vehicle("fixed_wing"), [(speed, 0)] * 50)[-1] == pytest.approx([50, 0])


def test_a_given_setting_overrides_its_preset_even_with_zero():
    vehicle = Vehicle("multirotor", delay=0).resolved()
    assert (vehicle.delay, vehicle.holds) == (0, "velocity")


@pytest.mark.parametrize(
    ("preset", "speed", "overshoot"), [("multirotor", 5, 9.1), ("fixed_wing", 22, 118)]
)
def test_presets_overshoot_a_right_angle_as_ardupilot_did(preset, speed, overshoot):
    flown = track(Vehicle(preset), [(speed, 0)] * 200 + [(0, speed)] * 300, cruise=speed)
    assert flown[-1, 0] - flown[199, 0] == pytest.approx(overshoot, rel=0.2)
