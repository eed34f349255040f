import numpy as np
import pytest

from minimax_nav.planning.deflection import deflected, ways_out


def test_a_strip_along_a_limit_costs_a_share_of_the_zone_that_the_filter_may_turn_it_into():
    """The limit is at x = 0, and the zone begins at x = 60. Evidence cells are 5 m."""
    room = np.repeat(np.arange(5, 200, 10, dtype=np.float32)[:, None], 20, axis=1)
    danger = np.zeros((40, 40), np.float32)
    danger[12:, :20] = 8
    priced = deflected(danger, ways_out(room, 10.0, 10.0, 40, 40, 100.0), 0.5)
    assert priced[:12, :20] == pytest.approx(4)
    assert np.array_equal(priced[12:], danger[12:])
    assert not priced[:, 20:].any()


def test_a_zone_beyond_the_filters_reach_adds_nothing():
    room = np.repeat(np.arange(5, 200, 10, dtype=np.float32)[:, None], 20, axis=1)
    danger = np.zeros((40, 40), np.float32)
    danger[22:] = 8
    assert np.array_equal(deflected(danger, ways_out(room, 10.0, 10.0, 40, 40, 100.0), 0.5), danger)
