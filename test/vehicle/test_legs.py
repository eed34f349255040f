import numpy as np
import pytest

from minimax_nav.vehicle.legs import KEPT, Legs


def fly(legs, direction, offsets=(0, 0, 0, 0), slowness=1.0):
    """25 m for each offset to the left."""
    for left in offsets:
        legs.observe(25.0, left, 2.5 * slowness, 2.5, direction)


def test_before_a_whole_leg_there_is_no_stray_and_no_slowness():
    legs = Legs(100.0)
    fly(legs, 0, (9, 9, 9), 3.0)
    strays, usual, slowest, length = legs.worst()
    assert (strays.tolist(), usual, slowest, length) == ([[0] * 8] * 2, 1, 1, 100)


def test_each_direction_has_its_furthest_strays_and_the_unflown_have_the_worst_of_all():
    legs = Legs(100.0)
    fly(legs, 0, (1, 4, -2, 0), 1.1)
    fly(legs, 0, (3, -3, 0, 0), 1.4)
    fly(legs, 5, (-7, -1, 1, 0), 1.2)
    strays, usual, slowest, _ = legs.worst()
    assert strays.T.tolist() == [[4, 3], *[[4, 7]] * 4, [1, 7], *[[4, 7]] * 2]
    assert (usual, slowest) == pytest.approx((3.7 / 3, 1.4))


def test_slowness_is_of_a_whole_leg_and_never_under_one():
    legs = Legs(100.0)
    fly(legs, 0, slowness=0.5)
    assert legs.worst().slowest == 1
    fly(legs, 0, (0,), 3.0)
    fly(legs, 0, (0, 0, 0), 1.0)
    assert legs.worst().slowest == pytest.approx(1.5)


def test_ground_that_is_lost_must_be_made_up_before_a_leg_ends():
    legs = Legs(100.0)
    fly(legs, 0, (0, 0))
    legs.observe(-25.0, 0.0, 2.5, -2.5, 0)
    fly(legs, 0, (0, 0, 0))
    assert legs.worst().slowest == pytest.approx(15 / 10)


def test_the_turn_onto_a_new_route_is_no_outcome():
    legs = Legs(100.0)
    fly(legs, 2, (50, 50))
    legs.skip(50.0)
    fly(legs, 2, (40, -40), 5.0)
    fly(legs, 2, (1, -2, 0, 0))
    assert (legs.worst().strays[:, 2].tolist(), legs.worst().slowest) == ([1, 2], 1)


@pytest.mark.parametrize("restarted", [False, True])
def test_the_worst_outcome_lapses_after_a_fixed_number_of_legs_in_its_direction(restarted):
    legs = Legs(100.0)
    for left in [1] * 5 + [30] + [1] * (KEPT - 2):
        fly(legs, 3, (left, 0, 0, 0))
    if restarted:
        saved, legs = legs.saved(), Legs(100.0)
        legs.restore(saved)
        assert np.array_equal(legs.saved(), saved)
    furthest = []
    for direction in (3, 4, 3):
        fly(legs, direction, (1, 0, 0, 0))
        furthest.append(legs.worst().strays[0, 3])
    assert furthest == [30, 30, 1]
