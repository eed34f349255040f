"""The minimax operator, and γ-factors."""

import numpy as np
from numpy.typing import ArrayLike

from minimax_nav.dp import checks
from minimax_nav.dp.backup import worst_outcome
from minimax_nav.dp.model import REALS, SETS, Model, Sets
from minimax_nav.jit import kernel


@kernel(f"float64[::1]({SETS}, {REALS}, float64)")
def pair_factors(sets: Sets, values: np.ndarray, discount: float) -> np.ndarray:
    factors = np.empty(len(sets[1]) - 1)
    for pair in range(len(factors)):
        factors[pair] = worst_outcome(sets, np.uint64(pair), values, discount, False)[0]
    return factors


def _checked_factors(model: Model, values: ArrayLike, discount: float) -> np.ndarray:
    return pair_factors(model.sets, checks.values(values, model.states), checks.discount(discount))


def gamma_factors(model: Model, values: ArrayLike, discount: float) -> np.ndarray:
    """The worst cost of taking each action and then paying `values`, as `[state, action]`.

    It is infinite where the state lacks the action. Of J*, this is Q* (1998, eq. 5).
    """
    return model.table(_checked_factors(model, values, discount))


def minimax_operator(
    model: Model, values: ArrayLike, discount: float, policy: ArrayLike | None = None
) -> np.ndarray:
    """TJ (2003, eq. 2.7), or with a policy T_μ J (eq. 2.9)."""
    factors = _checked_factors(model, values, discount)
    return model.best(factors)[0] if policy is None else factors[model.pairs(policy)]
