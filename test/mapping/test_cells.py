import numpy as np
import pytest

from minimax_nav.mapping.cells import ALARM, CLEAR, COUNT, X, Y, add_odds, count_pass, sensed

MOST, LEFT = 3.0, 0.7


def counted(*passes):
    """Cell (1, 2) after passes of (alarms, penalty), with a place or else at its centre."""
    cells = np.zeros((3, 4, 2, 4), np.float32)
    for alarms, penalty, *place in passes:
        count_pass(cells, *(place or (1.5, 2.5)), float(alarms), float(penalty), (MOST, LEFT))
    cell = cells[1, 2].copy()
    cells[1, 2] = 0
    assert not cells.any()
    return cell


@pytest.mark.parametrize("clears", range(8))
def test_each_clear_pass_leaves_a_fixed_share_of_the_alarms_before_it(clears):
    cell = counted(*[(1, 1)] * 2, *[(0, 0)] * clears)
    assert cell[:, COUNT] == pytest.approx([min(clears, MOST), 2 * LEFT**clears])


def test_the_newer_kind_prevails_however_many_came_before():
    gone, come = (counted(*[(a, a)] * 100, *[(1 - a, 1 - a)] * 3) for a in (1, 0))
    assert gone[:, COUNT] == pytest.approx([3, MOST * LEFT**3])
    assert come[:, COUNT] == pytest.approx([MOST * LEFT**3, 3])


def test_a_mixed_pass_is_shared_between_the_kinds():
    cell = counted((0, 0), (0.25, 1))
    assert cell[:, COUNT] == pytest.approx([LEFT**0.25 + 0.75, 0.25])


def test_each_kind_keeps_its_own_mean_place():
    cell = counted((0, 0, 1.1, 2.2), (0, 0, 1.3, 2.6), (1, 1, 1.9, 2.8))
    assert cell[CLEAR, [X, Y]] == pytest.approx([0.2, 0.4])
    assert cell[ALARM, [X, Y]] == pytest.approx([0.9, 0.8])


def test_the_worst_penalty_shows_until_it_is_superseded_and_does_not_come_back():
    assert sensed(counted((1, 0.5), (1, 4), (1, 2))) == 4
    assert [sensed(counted((1, 4), *[(0, 0)] * n)) for n in (3, 4)] == [4, 0]
    assert sensed(counted((1, 4), *[(0, 0)] * 4, (1, 0.5))) == 0.5


@pytest.mark.parametrize("amount", [1.5, -1.5])
def test_odds_are_whole_in_a_passs_own_cell_and_fall_evenly_round_it(amount):
    odds = np.zeros((9, 9), np.float32)
    add_odds(odds, 4.5, 4.5, amount)
    assert odds[4, 4] == amount
    assert 1 > odds[4, 5] / amount > odds[5, 5] / amount > odds[4, 7] == 0
    assert np.array_equal(odds, odds.T) and np.array_equal(odds, odds[::-1])


def test_no_certainty_outlasts_a_few_contrary_passes_even_in_a_corner():
    odds = np.zeros((4, 4), np.float32)
    for amount in [2.0] * 1000 + [-2.0] * 4:
        add_odds(odds, 0.5, 0.5, amount)
    assert odds[0, 0] < 0
    assert not odds[-1].any() and not odds[:, -1].any()
