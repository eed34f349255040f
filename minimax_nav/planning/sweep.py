"""The critic's kernels, over flat arrays.

No leg is cheaper than the quickest one in free air, so a ring of buckets of that width settles
the cells in order, with no heap. Each bucket is a linked list. The sweep can stop at any point and
go on later, and new costs rewind it only as far as the first value that they can change.
"""

import math

import numpy as np

from minimax_nav.jit import kernel, prefetch
from minimax_nav.planning.pricing import CAUTION
from minimax_nav.zones.grid import COMPASS

CURRENT, WAITING, _FREE, _USED = range(4)  # the counters: a bucket, entries, and two links
_EAST, _NORTH = np.array(COMPASS).T.copy()

Single = np.float32  # costs are single precision, and values double
# Each cell's value and cost; each action's offset, duration, and offsets of drift.
Tables = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@kernel(_nrt=False)
def _queue(
    cells: np.ndarray,
    values: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    counters: np.ndarray,
) -> None:
    free, used = counters[_FREE], counters[_USED]
    for cell in cells:
        link = free
        if link < 0:
            link, used = used, used + 1
        else:
            free = links[np.uint64(link), 1]
        slot = np.uint64(int(values[np.uint64(cell)]) & (len(heads) - 1))
        links[np.uint64(link), 0], links[np.uint64(link), 1] = cell, heads[slot]
        heads[slot] = link
    counters[_FREE], counters[_USED] = free, used
    counters[WAITING] += len(cells)


@kernel("void(f8[::1], f4[::1], i4[::1], i8[::1], i4[::1], i4[:, ::1], i8[::1], f8)")
def rewind(
    values: np.ndarray,
    cost: np.ndarray,
    goals: np.ndarray,
    steps: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    counters: np.ndarray,
    level: float,
) -> None:
    """Drop every value from `level` up, and queue the cells that border on those dropped."""
    heads[:] = -1
    counters[CURRENT], counters[WAITING], counters[_FREE], counters[_USED] = int(level), 0, -1, 0
    if level <= 0:
        values[:] = math.inf
        for cell in goals:
            values[cell] = 0.0
        _queue(goals, values, heads, links, counters)
        return
    dropped = np.empty(len(values), np.uint8)
    for cell in range(len(values)):
        keep = values[cell] < level
        dropped[cell] = (not keep) & (cost[cell] < math.inf)
        values[cell] = values[cell] if keep else math.inf
    row = steps[0]
    border, cells = np.empty(row - 2, np.uint8), np.empty(row - 2, np.int32)
    for start in range(row, len(values) - row, row):
        west, here, east = dropped[start - row :], dropped[start:], dropped[start + row :]
        kept, found, count = values[start + 1 :], np.uint8(0), 0
        for j in range(row - 2):
            near = west[j] | west[j + 1] | west[j + 2] | here[j] | here[j + 2]
            near |= east[j] | east[j + 1] | east[j + 2]
            border[j] = near & np.uint8(kept[j] < level)
            found |= border[j]
        for j in range(row - 2 if found else 0):
            if border[j]:
                counters[CURRENT] = min(counters[CURRENT], int(kept[j]))
                cells[count], count = start + 1 + j, count + 1
        _queue(cells[:count], values, heads, links, counters)


@kernel(inline="always")
def _leg_cost(at_end: Single, at_start: Single, left: Single, right: Single) -> Single:
    """A diagonal also sweeps the cells to its `left` and `right`; infinite if any is blocked."""
    along = at_end + at_start
    return max(np.float32(0.5) * along, np.float32(0.25) * (along + left + right))


@kernel(inline="always")
def _with_drift(worst: Single, cost: np.ndarray, end: int, drift: np.ndarray, a: int) -> Single:
    for k in range(drift.shape[1]):
        strayed = cost[np.uint64(end + drift[a, k])]
        worst = max(worst, strayed if strayed < math.inf else np.float32(1 + CAUTION))
    return worst


@kernel(_nrt=False)
def best_action(tables: Tables, start: int) -> int:
    """The actor's choice: the leg with the least gamma-factor; -1 at the goal or with no route."""
    values, cost, steps, lengths, drift = tables
    least, best = math.inf, -1
    for a in range(8 if 0 < values[start] < math.inf else 0):
        end = start + steps[a]
        if not values[end] < values[start]:  # nor may drift be added to an end in the border
            continue
        left, right = (start + steps[(a + 1) & 7], start + steps[a - 1]) if a & 1 else (start, end)
        worst = _leg_cost(cost[end], cost[start], cost[left], cost[right])
        factor = values[end] + lengths[a] * _with_drift(worst, cost, end, drift, a)
        if factor < least:
            least, best = factor, a
    return best


@kernel("i1[::1](f8[::1], f4[::1], i8[::1], f8[::1], i8[:, ::1])")
def policy(
    values: np.ndarray, cost: np.ndarray, steps: np.ndarray, lengths: np.ndarray, drift: np.ndarray
) -> np.ndarray:
    actions = np.empty(len(values), np.int8)
    for cell in range(len(values)):
        actions[cell] = best_action((values, cost, steps, lengths, drift), cell)
    return actions


@kernel(
    "i8(f8[::1], f4[::1], i8[::1], f8[::1], i8[:, ::1], i4[::1], i4[:, ::1], i8[::1], i4[::1], i8)",
    _nrt=False,
)
def sweep(
    values: np.ndarray,
    cost: np.ndarray,
    steps: np.ndarray,
    lengths: np.ndarray,
    drift: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    counters: np.ndarray,
    bettered: np.ndarray,
    budget: int,
) -> int:
    """Settle cells until all are, or the budget or the links run out. Returns the budget left.

    Which neighbours improve cannot be predicted, so they are gathered without a branch, and
    queued a batch at a time.
    """
    drifts, row = drift.shape[1] > 0, steps[0]
    while counters[WAITING] and budget > 0 and counters[_USED] + len(bettered) < len(links):
        current = counters[CURRENT]
        slot = np.uint64(current & (len(heads) - 1))
        link, free, count, taken = heads[slot], counters[_FREE], 0, 0
        while link >= 0 and taken < min(budget, len(bettered) // 8):
            end, onward = links[np.uint64(link), 0], links[np.uint64(link), 1]
            links[np.uint64(link), 1], free, link, taken = free, link, onward, taken + 1
            value = values[np.uint64(end)]
            if value < current:  # it was queued again, and settled, at a lower value
                continue
            here = cost[np.uint64(end)]
            for ahead in (end - 2 * row, end + 2 * row):  # the front is about to reach these
                prefetch(values, ahead)
                prefetch(cost, ahead)
            for a in range(8):
                start = end - (_EAST[a] * row + _NORTH[a])
                there = cost[np.uint64(start)]
                left = cost[np.uint64(end - _NORTH[a])] if a & 1 else here
                right = cost[np.uint64(end - _EAST[a] * row)] if a & 1 else there
                worst = _leg_cost(here, there, left, right)
                known = values[np.uint64(start)]
                if drifts and value + lengths[a] * worst < known:
                    worst = _with_drift(worst, cost, end, drift, a)
                factor = value + lengths[a] * worst
                values[np.uint64(start)] = min(factor, known)
                bettered[np.uint64(count)] = start
                count += factor < np.floor(known)
        heads[slot], counters[_FREE] = link, free
        counters[WAITING] -= taken
        counters[CURRENT] += link < 0
        budget -= taken
        _queue(bettered[:count], values, heads, links, counters)
    return budget
