import numpy as np
import shapely
from support.ground import square_km

from minimax_nav import Navigator
from minimax_nav.mapping.learned import Survey


def zones_after_sweeps(level, noise, **sensor):
    """A pilot flies lines a cell apart, across the middle of the area."""
    mission, rng = square_km(sensor=sensor), np.random.default_rng(0)
    navigator, clock = Navigator(mission), 0.0
    navigator.engaged = False
    for y in np.arange(406.0, 600, 12.5):
        navigator.start_flight()
        for x in np.arange(200.0, 800, 10):
            clock += 1
            navigator.step(clock, x, y, level(x, y) + rng.normal(0, noise))
    navigator.start_flight()
    assert navigator.sensed().any()
    return Survey(navigator.memory(), mission, clock).zones


def test_noise_on_a_ridge_that_stays_short_of_the_threshold_is_no_zone():
    assert not zones_after_sweeps(lambda x, y: -72.5 - ((x - 500) / 120) ** 2, 2.0, threshold=-70)


def test_a_peak_that_is_too_narrow_for_the_levels_is_listed_by_its_alarms():
    def level(x, y):  # beyond the threshold within 20 m
        return -75 + 8 * np.exp(-((x - 500) ** 2 + (y - 500) ** 2) / 850)

    (zone,) = zones_after_sweeps(level, 0.3, threshold=-70)
    assert zone.outline.contains(shapely.Point(500, 500))
