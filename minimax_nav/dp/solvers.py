"""Discounted worst-case solvers: 2003, §2."""

from typing import Any

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.blocks import find_blocks
from minimax_nav.dp.model import Model, Solution
from minimax_nav.dp.operator import pair_factors
from minimax_nav.dp.sweeps import FULL_SWEEPS, ROUNDING, WITNESS_SWEEPS, new_work, sum_paths

# Past this many full sweeps only those are made, so the contraction alone assures convergence.
ACCELERATED_SWEEPS = 500
MAX_WITNESS_SWEEPS = 200


def value_iteration(
    model: Model,
    discount: float,
    *,
    tolerance: float = 1e-9,
    initial: Any = None,
    max_sweeps: int = 100_000,
    accelerate: bool = True,
) -> Solution:
    """J* and an optimal policy: 2003, Proposition 2.4. `iterations` counts sweeps of T.

    Converged values are within `tolerance` of J*, rounding apart. With `accelerate`, each sweep is
    followed by solving the deterministic problem in which every action has the outcome that the
    sweep found worst. That is strategy iteration for the adversary.
    """
    discount = checks.discount(discount)
    slack = checks.real("tolerance", tolerance) * (1 - discount)
    names, states = model.names, model.states
    values = np.zeros(states) if initial is None else names.read_values(initial, states)
    work, blocks = new_work(model), find_blocks(model.sets)
    arguments = model.sets, work, blocks, values, discount, slack
    for sweep in range(1, checks.whole("max_sweeps", max_sweeps) + 1):
        change = FULL_SWEEPS[sweep % 2](*arguments)
        if not change:
            break
        if accelerate and sweep < ACCELERATED_SWEEPS:
            # Early witnesses are soon replaced, so their problems are solved only roughly.
            enough = change * 0.1 * 0.8**sweep
            for turn in range(1, MAX_WITNESS_SWEEPS):
                left = WITNESS_SWEEPS[(sweep + turn) % 2](*arguments)
                if not left or (turn > 2 and left < enough):
                    break
                if turn % 2 == 0:
                    sum_paths(*arguments[1:])
    return Solution(values, model.action[work[2]], not change, sweep).by(names)


def evaluate_policy(
    model: Model, policy: Any, discount: float, *, tolerance: float = 1e-9
) -> Solution:
    """J_μ, the worst cost of following a stationary policy: 2003, Proposition 2.3."""
    own = model.only(model.pairs(policy))
    return value_iteration(own, discount, tolerance=tolerance).by(model.names)


def policy_iteration(
    model: Model,
    discount: float,
    *,
    epsilon: float = 0.0,
    policy: Any = None,
    max_policies: int = 10_000,
) -> Solution:
    """An ε-optimal policy and its values: 2003, Proposition 2.5. `iterations` counts policies.

    It stops when ‖J_μ - TJ_μ‖ ≤ ε(1 - β). The first policy is `policy`, or the lowest actions.
    """
    discount = checks.discount(discount)
    allowed = checks.real("epsilon", epsilon) * (1 - discount)
    pairs = model.first_pair[:-1] if policy is None else model.pairs(policy)
    values, tried = None, set()
    for policies in range(1, checks.whole("max_policies", max_policies) + 1):  # noqa: B007
        own = model.only(pairs)
        evaluated = value_iteration(own, discount, tolerance=0, initial=values)
        values = evaluated.values
        best, greedy = model.best(pair_factors(model.sets, values, discount))
        gain = values - best - 2 * ROUNDING * abs(values)
        tried.add(hash(pairs.tobytes()))
        pairs = np.where(gain > 0, greedy, pairs)
        # Only rounding can bring a policy back, by swapping actions that are tied.
        stopped = bool(gain.max() <= allowed) or hash(pairs.tobytes()) in tried
        if stopped:
            break
    converged = stopped and evaluated.converged
    return Solution(evaluated.values, evaluated.policy, converged, policies).by(model.names)
