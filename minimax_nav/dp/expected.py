"""The expected-cost solver, which both papers contrast with the worst case."""

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.model import Model, ModelError, Solution


def expected_value_iteration(
    model: Model, discount: float, *, tolerance: float = 1e-9, max_sweeps: int = 100_000
) -> Solution:
    """The fixed point of B (2003, eq. 1.3) within `tolerance`, rounding apart, and its policy."""
    if model.probability is None:
        raise ModelError("expected costs need a model that was given probabilities")
    discount, tolerance = checks.discount(discount), checks.real("tolerance", tolerance)
    starts, ahead = model.first_outcome[:-1], discount / (1 - discount)
    mean_cost = np.add.reduceat(model.probability * model.cost, starts)
    values = np.zeros(model.states)
    for sweep in range(1, checks.whole("max_sweeps", max_sweeps) + 1):  # noqa: B007
        mean_value = np.add.reduceat(model.probability * values[model.successor], starts)
        factors = mean_cost + discount * mean_value
        change = np.minimum.reduceat(factors, model.first_pair[:-1]) - values
        values += change
        # MacQueen's bounds: the changes still to come sum to between `ahead` times these two.
        low, high = change.min(), change.max()
        converged = ahead * (high - low - 4 * np.spacing(abs(values).max())) <= 2 * tolerance
        if converged:
            break
    policy = model.action[model.best(factors)[1]]
    return Solution(values + ahead * (low + high) / 2, policy, bool(converged), sweep).by(
        model.names
    )
