"""The worst-case backup of one pair, which every solver's kernel is built on."""

from typing import Any

import numpy as np

from minimax_nav.dp.model import Sets
from minimax_nav.jit import kernel

ONE = np.uint64(1)
MINUS_ONE = np.uint64(2**64 - 1)


@kernel(inline="always")
def span(start: Any, end: Any, backwards: bool) -> tuple[np.uint64, np.uint64, np.uint64]:
    """First index, stop and step of a walk over `start:end`, all unsigned.

    A backward sweep walks each state's outcomes backwards too, since memory that is read in a
    sawtooth defeats the processor's prefetcher.
    """
    low, high = np.uint64(start), np.uint64(end)
    return (high - ONE, low - ONE, MINUS_ONE) if backwards else (low, high, ONE)


@kernel(inline="always")
def worst_outcome(
    sets: Sets, pair: Any, values: np.ndarray, discount: float, backwards: bool
) -> tuple[float, np.uint64]:
    """A pair's γ-factor (2003, Definition 3.1; 1998, eq. 4), and the first outcome to attain it."""
    _, first_outcome, successor, cost = sets
    outcome, stop, step = span(first_outcome[pair], first_outcome[pair + ONE], backwards)
    worst, found = -np.inf, outcome
    while outcome != stop:
        total = cost[outcome] + discount * values[successor[outcome]]
        found = outcome if (total >= worst if backwards else total > worst) else found
        worst = total if total > worst else worst
        outcome += step
    return worst, found
