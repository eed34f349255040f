"""Kernels of the discounted solvers.

A *full* sweep applies T in place, and keeps each pair's worst outcome as its *witness*. A witness
sweep reads only those, which makes the problem deterministic. With the best pairs fixed too, each
state has one successor, and `sum_paths` gives the cost of the whole path at once.

A change within the slack is not written. So when a full sweep changes nothing, every residual is
within the slack, whatever was done before.
"""

from typing import Any

import numpy as np

from minimax_nav.dp.backup import ONE, span, worst_outcome
from minimax_nav.dp.blocks import (
    BLOCK,
    BLOCKS,
    DUE,
    DUE_FULL,
    DUE_WITNESS,
    UNTRACKED,
    Blocks,
    flag_readers,
)
from minimax_nav.dp.model import SETS, Model, Sets
from minimax_nav.jit import kernel

ROUNDING = 16 * float(np.finfo(float).eps)

Work = tuple[np.ndarray, ...]
WORK = "Tuple((uint32[::1], float64[::1], uint32[::1], uint32[::1], float64[::1]))"


def new_work(model: Model) -> Work:
    """Each pair's witness, as successor and cost; each state's best pair, and its witness."""
    pairs, states = len(model.action), model.states
    return (
        np.empty(pairs, np.uint32),
        np.empty(pairs),
        np.empty(states, np.uint32),
        np.empty(states, np.uint32),
        np.empty(states),
    )


@kernel(inline="always")
def _store(values: np.ndarray, state: Any, value: float, slack: float) -> float:
    """Write a value that differs by more than the slack. Returns the change made."""
    old = values[state]
    gap = abs(value - old)
    differs = gap > slack + ROUNDING * abs(value)
    values[state] = value if differs else old
    return gap if differs else 0.0


@kernel(inline="always")
def _back_up(
    sets: Sets,
    work: Work,
    state: Any,
    values: np.ndarray,
    discount: float,
    full: bool,
    backwards: bool,
) -> float:
    """TJ at one state (2003, eq. 2.7). Ties go to the lowest action in either direction."""
    first_pair, _, successor, cost = sets
    witness, witness_cost, best_pair, ahead, ahead_cost = work
    pair, stop, step = span(first_pair[state], first_pair[state + ONE], backwards)
    best, found = np.inf, pair
    while pair != stop:
        if full:
            factor, outcome = worst_outcome(sets, pair, values, discount, backwards)
            witness[pair], witness_cost[pair] = successor[outcome], cost[outcome]
        else:
            factor = witness_cost[pair] + discount * values[witness[pair]]
        found = pair if (factor <= best if backwards else factor < best) else found
        best = factor if factor < best else best
        pair += step
    best_pair[state], ahead[state], ahead_cost[state] = found, witness[found], witness_cost[found]
    return best


def _compile_sweep(full: bool, backwards: bool) -> Any:
    """One kernel for each kind and direction: tests of either in the inner loops are slow."""
    due = DUE_FULL if full else DUE_WITNESS

    @kernel(f"float64({SETS}, {WORK}, {BLOCKS}, float64[::1], float64, float64)", _nrt=False)
    def sweep(
        sets: Sets, work: Work, blocks: Blocks, values: np.ndarray, discount: float, slack: float
    ) -> float:
        """Back up the blocks that are due. Returns the sum of the changes."""
        flags, total = blocks[0], 0.0
        for turn in range(len(flags)):
            block = len(flags) - 1 - turn if backwards else turn
            if flags[block] & (due | UNTRACKED):
                flags[block] &= ~(due | DUE_WITNESS)
                end, change = min((block + 1) * BLOCK, len(values)), 0.0
                state, stop, step = span(block * BLOCK, end, backwards)
                while state != stop:
                    best = _back_up(sets, work, state, values, discount, full, backwards)
                    change += _store(values, state, best, slack)
                    state += step
                if change:
                    flags[block] |= DUE_WITNESS
                    flag_readers(blocks, block)
                    total += change
        return total

    return sweep


FULL_SWEEPS = _compile_sweep(True, False), _compile_sweep(True, True)
WITNESS_SWEEPS = _compile_sweep(False, False), _compile_sweep(False, True)


@kernel(f"void({WORK}, {BLOCKS}, float64[::1], float64, float64)")
def sum_paths(
    work: Work, blocks: Blocks, values: np.ndarray, discount: float, slack: float
) -> None:
    """Give each state that is due the exact cost of following the best pairs' witnesses.

    A path ends in a settled block or in a cycle. A cycle is a geometric series, which sweeps would
    approach only at the rate of the discount.
    """
    ahead, cost, flags = work[3], work[4], blocks[0]
    done, fresh, on_path = 0, 1, 2
    mark, moved = np.zeros(len(values), np.uint8), np.zeros(len(flags), np.uint8)
    path, due, count = np.empty(len(values), np.uint32), np.empty(len(flags), np.int64), 0
    for block in range(len(flags)):
        if flags[block] & (DUE_WITNESS | UNTRACKED):
            due[count] = block
            count += 1
            for member in range(block * BLOCK, min((block + 1) * BLOCK, len(values))):
                mark[member] = fresh
    for at in range(count):
        for root in range(due[at] * BLOCK, min((due[at] + 1) * BLOCK, len(values))):
            state, length = np.uint32(root), np.uint64(0)
            while mark[state] == fresh:
                mark[state], path[length] = on_path, state
                length += ONE
                state = ahead[state]
            total = values[state]
            if mark[state] == on_path:
                total, weights, weight, other = cost[state], 1.0, discount, ahead[state]
                while other != state:
                    total, weights = total + weight * cost[other], weights + weight
                    weight, other = weight * discount, ahead[other]
                total /= weights * (1 - discount)  # 1 - weight, without the cancellation
            while length:
                length -= ONE
                state = path[length]
                total = cost[state] + discount * total
                moved[state // BLOCK] |= _store(values, state, total, slack) > 0
                mark[state] = done
    for at in range(count):
        if moved[due[at]]:
            flags[due[at]] |= DUE
            flag_readers(blocks, due[at])
