import math

import numpy as np
import pytest

from minimax_nav.sim.emitters import Emitter, ReceivedPower, Shadowing

NO_FLOOR = -300


def along_x(emitters, xs, floor=NO_FLOOR):
    return ReceivedPower(emitters, floor, None)(np.array(xs, float), np.zeros(len(xs)))


def test_power_falls_by_ten_times_the_exponent_a_decade_from_the_reference_distance():
    assert along_x([Emitter(0, 0, -30)], [0, 1, 10, 100]) == pytest.approx([-30, -30, -50, -70])
    assert along_x([Emitter(0, 0, -30, 10, 3.5)], [5, 10, 100]) == pytest.approx([-30, -30, -65])


def test_emitters_and_the_noise_floor_add_as_milliwatts():
    pair = [Emitter(-100, 0, -30), Emitter(0, 100, -30)]
    assert along_x(pair, [0, 1e9], floor=-70) == pytest.approx([-70 + 10 * math.log10(3), -70])


def test_shadowing_has_its_deviation_and_its_correlation():
    x, y = np.random.default_rng(0).uniform(-5000, 5000, (2, 1000))
    flat = [Emitter(0, 0, 0, distance=1e6)]
    powers = [ReceivedPower(flat, NO_FLOOR, Shadowing(4, 50, seed)) for seed in range(20)]
    here, there = (np.concatenate([power(x + gap, y) for power in powers]) for gap in (0, 50))
    assert (here.mean(), here.std()) == pytest.approx((0, 4), abs=0.15)
    assert np.corrcoef(here, there)[0, 1] == pytest.approx(1 / math.e, abs=0.07)
