import numpy as np
import pytest
from scipy import stats

from minimax_nav.sim.campaign import SCORE
from minimax_nav.sim.summary import (
    cost_figures,
    fault_counts,
    measures,
    share_figures,
    worst_worlds,
)


def test_figures_of_a_known_sample():
    values = np.arange(1.0, 1001)
    figures = cost_figures(np.random.default_rng(0).permutation(values))
    assert (figures.mean, figures.p99, figures.worst) == (500.5, 990, 1000)
    assert figures.mean_interval == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    oracle = stats.quantile_test(values, p=0.99).confidence_interval()
    assert figures.p99_interval == tuple(oracle)


def test_intervals_cover_the_truth_of_a_skewed_measure():
    samples = np.random.default_rng(1).exponential(size=(300, 500))
    figures = [cost_figures(sample) for sample in samples]
    assert np.mean([f.mean_interval[0] < 1 < f.mean_interval[1] for f in figures]) > 0.92
    assert np.mean([f.p99_interval[0] < np.log(100) < f.p99_interval[1] for f in figures]) > 0.92


def test_too_few_worlds_give_no_limit_in_place_of_a_false_one():
    assert cost_figures(np.arange(100.0)).p99_interval[1] is None
    assert cost_figures(np.array([3.0])).mean_interval == (None, None)


def test_arriving_in_every_world_does_not_claim_certainty():
    assert share_figures(np.ones(100)).mean_interval == pytest.approx((0.025**0.01, 1))


def test_the_worst_arrival_is_the_lowest():
    figures = share_figures(np.r_[np.ones(98), 0.2, 0.5])
    assert (figures.p99, figures.worst, figures.p99_interval) == (0.5, 0.2, (None, 1))


def test_a_worlds_clearance_is_its_least_and_the_worst_may_be_negative():
    scores = np.zeros((3, 2), SCORE)
    scores["clearance"] = [[5, 9], [7, -8], [0, 3]]
    figures = measures(scores)["clearance"]
    assert (figures.mean, figures.worst) == (-1, -8) and figures.mean_interval[0] < -1


def test_a_fault_ranks_a_world_above_any_exposure():
    scores = np.zeros((4, 2), SCORE)
    scores["arrived"], scores["exposure"][:, 0] = True, [5, 0, 9, 1]
    scores["margin"] = np.inf
    scores["left_area"][1, 0], scores["arrived"][3] = True, False
    assert worst_worlds(scores, 3) == [3, 1, 2]
    assert fault_counts(scores) == {
        "out_of_time": 2,
        "left_area": 1,
        "entered_known_zone": 0,
        "broke_bound": 0,
    }
