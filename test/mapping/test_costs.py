import numpy as np
import pytest

from minimax_nav.mapping.costs import price, price_nearby, prices
from minimax_nav.mapping.layers import Layers
from minimax_nav.tuning import Tuning


def test_a_level_costs_its_polynomial_and_doubt_more_where_it_is_too_near():
    rates = prices(Tuning(level_cost=(0.5, 1.0, 4.0), nearby_cost=3.0), 25.0, 0.0, 0, 0.0, 1.0)
    layers, cost = Layers.blank((16, 16)), np.empty((16, 16), np.float32)
    layers.coming[:], layers.doubtful[:] = 0.5, 0.2
    price(layers, cost, rates)
    assert cost == pytest.approx(25 * 0.75)
    price_nearby(layers, cost, 8.5, 8.5, 4.0, rates.nearby)
    assert cost[[8, 10, 12], 8] - 25 * 0.75 == pytest.approx([15, 15 * 0.75**2, 0])
