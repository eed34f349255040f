"""From the chance of a zone to the cost of a second in each evidence cell, beyond the second.

Doubtful ground is cheap, since the vehicle can touch a zone and back out. Likely ground is dearer
than its exposure, since a way that turns out to be barred has been flown for nothing. Ground that
has been flown through costs just what was felt there.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like, quick_exp
from minimax_nav.mapping.layers import LAYERS, Layers
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import Point

_TUNED_WEIGHT = 25.0  # the exposure weight at which the costs of `Tuning` hold in full

Polynomial = tuple[float, float, float]  # the factors on p, p² and p⁴


class Outlook(NamedTuple):
    """What the costs depend on, besides the map."""

    here: Point = (-math.inf, -math.inf)
    repeats: float = 0  # how many flights in a row have made this trip before
    searched: float = 0.0  # the length of this flight so far, in diagonals of the area
    touch: float = 1.0  # radii flown between entering a zone and heading out of it


class Prices(NamedTuple):
    contact: Polynomial
    level: Polynomial
    untried: float
    felt: float
    nearby: float


def prices(
    tuning: Tuning, weight: float, coverage: float, repeats: float, searched: float, touch: float
) -> Prices:
    """`coverage` is the share of untried ground that is in zones; the rest are as in `Outlook`."""
    # What a repeated trip finds out serves the flights to come, so they share its touches. Each
    # repeat leaves less to find out, so the route soon settles.
    shared = max(tuning.repeats / repeats, tuning.settled) if repeats else 1.0
    doubt = touch / shared
    # A zone bars the way less when exposure matters little, and once the search for a way round has
    # cost about as much as a crossing. Then it costs what it exposes, so every flight ends.
    bars = min(weight / _TUNED_WEIGHT, 1.0) ** 2 / (1 + (searched / tuning.patience) ** 4)

    def scaled(factors: Polynomial) -> Polynomial:
        first, second, fourth = (weight * bars * factor for factor in factors)
        return first * doubt + weight * (1 - bars), second, fourth

    return Prices(
        scaled(tuning.contact_cost),
        scaled(tuning.level_cost),
        weight * tuning.unseen_cost * coverage * doubt,
        float(weight),
        weight * bars * tuning.nearby_cost,
    )


_PRICES = prices(Tuning(), 1.0, 0.0, 0.0, 0.0, 1.0)


@kernel(inline="always")
def _polynomial(p: Any, factors: Polynomial) -> Any:
    first, second, fourth = np.float32(factors[0]), np.float32(factors[1]), np.float32(factors[2])
    return p * (first + p * (second + fourth * p * p))


@kernel(like(LAYERS, LAYERS.odds, _PRICES), _nrt=False, direct=True)
def price(m: Layers, out: np.ndarray, rates: Prices) -> None:
    one, tiny = np.float32(1), np.float32(1e-4)
    cost, evident, untried = out.reshape(-1), m.evident.reshape(-1), m.untried.reshape(-1)
    odds, met, coming = m.odds.reshape(-1), m.met.reshape(-1), m.coming.reshape(-1)
    penalties = m.penalty.reshape(-1)
    for k in range(len(cost)):
        severity = (penalties[k] + tiny) / (met[k] + tiny)
        mild = min(severity, one)
        p = met[k] * min(quick_exp(odds[k]), one)
        presumed = _polynomial(p * mild, rates.contact) * max(severity, one)
        presumed += np.float32(rates.untried) * untried[k] * (one - p)
        felt = np.float32(rates.felt) * severity * mild  # undoes the root that `overlay` took
        # Where levels speak, they weigh an alarm against its noise better than a count can.
        share = evident[k] * evident[k] * (one if coming[k] == 0 else met[k])
        cost[k] = presumed + share * (felt - presumed) + _polynomial(coming[k], rates.level)


@kernel(like(LAYERS, LAYERS.odds, 0.0, 0.0, 0.0, 0.0), _nrt=False, direct=True)
def price_nearby(m: Layers, out: np.ndarray, x: float, y: float, reach: float, rate: float) -> None:
    """Within `reach` cells, levels come too late to settle a doubt, so there it is not cheap."""
    for i in range(max(int(x - reach), 0), min(int(x + reach) + 1, out.shape[0])):
        for j in range(max(int(y - reach), 0), min(int(y + reach) + 1, out.shape[1])):
            near = max(1 - ((i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2) / reach**2, 0.0)
            out[i, j] += rate * near * near * m.doubtful[i, j]
