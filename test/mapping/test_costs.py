import numpy as np
import pytest

from minimax_nav.mapping.costs import price, price_nearby, prices
from minimax_nav.mapping.layers import Layers
from minimax_nav.tuning import Tuning

TUNING = Tuning(level_cost=(0.5, 1.0, 4.0), nearby_cost=3.0, onward_cost=2.0)
RATES = prices(TUNING, 25.0, 0.0, 0, 0.0, 1.0)


def costs_round(here, elsewhere, doubtful):
    """From afar and from the middle, at 0, 2, 8 and 20 cells east of it. The reaches are 4 and 16."""
    layers, cost = Layers.blank((64, 64)), np.empty((64, 64), np.float32)
    layers.coming[:], layers.doubtful[:] = elsewhere, doubtful
    layers.coming[32, 32] = here
    price(layers, cost, RATES)
    afar = cost[[32, 34, 40, 52], 32]
    price_nearby(layers, cost, 32.5, 32.5, (4.0, 16.0), RATES)
    return afar, cost[[32, 34, 40, 52], 32]


def test_outside_a_zone_only_doubt_that_is_too_near_costs_more():
    afar, near = costs_round(here=0.5, elsewhere=0.5, doubtful=0.2)
    assert afar == pytest.approx(25 * (0.25 + 0.25 + 0.25))
    assert near - afar == pytest.approx(25 * 3 * 0.2 * np.array([1, 0.75**2, 0, 0]))


def test_inside_a_zone_the_ground_that_is_known_costs_its_exposure():
    afar, near = costs_round(here=1.0, elsewhere=1.0, doubtful=0.0)
    assert afar == pytest.approx(25 * 5.5)
    assert near[[0, 2, 3]] == pytest.approx([25, 0.75 * 25 + 0.25 * afar[2], afar[3]])


def test_inside_a_zone_doubt_costs_more_than_its_exposure():
    afar, near = costs_round(here=1.0, elsewhere=0.3, doubtful=0.3)
    assert afar[2] < 25 * 0.3 < near[2]
    assert near[2] == pytest.approx(0.75 * 25 * 3 * 0.3 + 0.25 * afar[2])
