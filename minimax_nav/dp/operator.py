"""The minimax operator, and γ-factors."""

from typing import Any

import numpy as np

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


def _checked_factors(model: Model, values: Any, discount: float) -> np.ndarray:
    values = model.names.read_values(values, model.states)
    return pair_factors(model.sets, values, checks.discount(discount))


def gamma_factors(model: Model, values: Any, discount: float) -> Any:
    """The worst cost of taking each action and then paying `values`, as `[state, action]`.

    It is infinite where the state lacks the action. Of J*, this is Q* (1998, eq. 5).
    """
    table = model.table(_checked_factors(model, values, discount))
    return model.names.table(table, table < np.inf)


def minimax_operator(model: Model, values: Any, discount: float, policy: Any = None) -> Any:
    """TJ (2003, eq. 2.7), or with a policy T_μ J (eq. 2.9)."""
    factors = _checked_factors(model, values, discount)
    image = model.best(factors)[0] if policy is None else factors[model.pairs(policy)]
    return model.names.values(image)
