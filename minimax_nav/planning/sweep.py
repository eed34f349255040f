"""The critic's kernels, over flat arrays.

No leg is cheaper than the quickest one in free air, so a ring of buckets of that width settles
the cells in order, with no heap. A leg is weighed when the last of its next states is settled,
which makes Dijkstra's order exact for a worst case too. The sweep can stop and go on later.
"""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.planning.pricing import CAUTION
from minimax_nav.zones.grid import COMPASS

# The counters: a bucket, the entries that wait, those that have ever been taken, and two links.
CURRENT, WAITING, TAKEN, _FREE, _USED = range(5)
HELD = 8  # action a is the free leg towards COMPASS[a], and a + HELD the held one
_EAST, _NORTH = np.array(COMPASS).T.copy()
_BATCH = 2048

Single = np.float32  # costs are single precision, and values double


class Problem(NamedTuple):
    """Cells are offsets into the flat arrays, and durations are in units of the quickest leg."""

    values: np.ndarray
    cost: np.ndarray  # of a second in each cell; infinite where it is blocked
    steps: np.ndarray  # [direction]: to the neighbour
    held_time: np.ndarray  # [direction]
    strays: np.ndarray  # [direction, k]: the cells beside its end that a held leg may touch
    paths: np.ndarray  # [direction, outcome, k]: a free leg's cells; outcome 0 is the nominal one
    free_time: np.ndarray  # [direction, outcome]


class Queue(NamedTuple):
    heads: np.ndarray  # each bucket's first link
    links: np.ndarray  # a cell, and the next link
    counters: np.ndarray
    batch: np.ndarray  # the cells to be queued
    ends: np.ndarray  # the cells being settled
    lists: np.ndarray  # for each of those, the legs to weigh


def new_queue(cells: int) -> Queue:
    """With a ring of no buckets, since their number depends on the legs."""
    links = np.empty((cells + 4 * _BATCH, 2), np.int32)  # mostly never touched
    heads, batch, ends = (np.empty(size, np.int32) for size in (0, _BATCH, _BATCH // 8))
    lists = np.empty((len(ends), 1 + 8 * 8), np.uint8)
    return Queue(heads, links, np.zeros(5, np.int64), batch, ends, lists)


_INTS = np.zeros(2, np.int64)
PROBLEM = Problem(
    np.zeros(2),
    np.zeros(2, Single),
    _INTS,
    np.zeros(2),
    np.zeros((2, 2), np.int64),
    np.zeros((2, 2, 2), np.int64),
    np.zeros((2, 2)),
)
_QUEUE = new_queue(0)


@kernel(inline="always")
def _enqueue(queue: Queue, cells: np.ndarray, values: np.ndarray) -> None:
    heads, links, counters = queue.heads, queue.links, queue.counters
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


@kernel(like(PROBLEM, _QUEUE, np.zeros(2, np.int32)), _nrt=False, direct=True)
def restart(p: Problem, queue: Queue, goals: np.ndarray) -> None:
    """From those of the goal's cells that are not blocked."""
    for k in range(len(p.values)):  # numba fills a slice one item at a time
        p.values[k] = math.inf
    for k in range(len(queue.heads)):
        queue.heads[k] = -1
    counters = queue.counters
    counters[CURRENT], counters[WAITING], counters[_FREE], counters[_USED] = 0, 0, -1, 0
    for k in range(len(goals)):
        if p.cost[goals[k]] < math.inf:
            p.values[goals[k]] = 0.0
            _enqueue(queue, goals[k : k + 1], p.values)


@kernel(inline="always")
def _step_cost(cost: np.ndarray, start: int, a: int, row: int) -> Single:
    """A diagonal also sweeps the two cells beside it; infinite if any is blocked."""
    along = cost[np.uint64(start)] + cost[np.uint64(start + _EAST[a] * row + _NORTH[a])]
    if not a & 1:
        return np.float32(0.5) * along
    beside = cost[np.uint64(start + _EAST[a] * row)] + cost[np.uint64(start + _NORTH[a])]
    return max(np.float32(0.5) * along, np.float32(0.25) * (along + beside))


@kernel(_nrt=False, forceinline=True)
def _held_factor(p: Problem, start: int, a: int) -> float:
    worst, end = _step_cost(p.cost, start, a, p.steps[0]), start + p.steps[a]
    for k in range(p.strays.shape[1] if worst < math.inf else 0):
        strayed = p.cost[np.uint64(end + p.strays[a, k])]
        worst = max(worst, strayed if strayed < math.inf else np.float32(1 + CAUTION))
    return p.values[np.uint64(end)] + p.held_time[a] * worst


@kernel(_nrt=False, forceinline=True)
def _free_factor(p: Problem, start: int, a: int, ceiling: float) -> float:
    """The maximum, over the next states, of the cost of getting there and the value there.

    It gives up at `ceiling`.
    """
    worst, cells = 0.0, p.paths.shape[2]
    for outcome in range(p.paths.shape[1]):
        if worst >= ceiling:
            break
        total, end, here = np.float32(0), start, p.cost[np.uint64(start)]
        if outcome == 0:
            for _ in range(cells):
                total += _step_cost(p.cost, end, a, p.steps[0])
                end += p.steps[a]
        else:
            for k in range(cells):
                end = start + p.paths[a, outcome, k]
                before, here = here, p.cost[np.uint64(end)]
                total += np.float32(0.5) * (before + here)
        worst = max(worst, p.free_time[a, outcome] * total / cells + p.values[np.uint64(end)])
    return worst


@kernel(_nrt=False)
def best_action(p: Problem, start: int) -> int:
    """The actor's choice: the leg with the least gamma-factor; -1 at the goal or with no route."""
    least, best = math.inf, -1
    for a in range(8 if 0 < p.values[start] < math.inf else 0):
        free = _free_factor(p, start, a, least) if p.paths.shape[1] else math.inf
        held = _held_factor(p, start, a)
        if min(free, held) < least:
            least, best = min(free, held), a if free <= held else a + HELD
    return best


@kernel(inline="always")
def nominal_end(p: Problem, start: int, action: int) -> int:
    return start + (p.steps[action - HELD] if action >= HELD else p.paths[action, 0, -1])


@kernel(like(PROBLEM))
def policy(p: Problem) -> np.ndarray:
    """Each cell's best direction, or -1."""
    directions = np.empty(len(p.values), np.int8)
    for cell in range(len(directions)):
        action = best_action(p, cell)
        directions[cell] = action % HELD if action >= 0 else -1
    return directions


@kernel(inline="always")
def _lower(values: np.ndarray, start: int, factor: float, batch: np.ndarray, count: int) -> int:
    """Which cells improve cannot be predicted, so they are gathered without a branch."""
    known = values[np.uint64(start)]
    values[np.uint64(start)] = min(factor, known)
    batch[np.uint64(count)] = start
    return count + (factor < np.floor(known))


@kernel(_nrt=False, forceinline=True)
def _back_up(p: Problem, ends: np.ndarray, batch: np.ndarray) -> int:
    """Weigh the steps into these cells. Returns how many cells it put in the batch."""
    values, cost, row, count = p.values, p.cost, p.steps[0], 0
    # Tuples stay in registers. An array would be read again after each value that is written.
    t = p.held_time
    times = t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]
    for end in ends:
        value = values[np.uint64(end)]
        steps = (
            _step_cost(cost, end - row, 0, row),
            _step_cost(cost, end - row - 1, 1, row),
            _step_cost(cost, end - 1, 2, row),
            _step_cost(cost, end + row - 1, 3, row),
            _step_cost(cost, end + row, 4, row),
            _step_cost(cost, end + row + 1, 5, row),
            _step_cost(cost, end + 1, 6, row),
            _step_cost(cost, end - row + 1, 7, row),
        )
        for a in range(8):
            start = end - (_EAST[a] * row + _NORTH[a])
            count = _lower(values, start, value + times[a] * steps[a], batch, count)
    return count


@kernel(_nrt=False, forceinline=True)
def _may_lower(p: Problem, start: int, a: int, value: float) -> bool:
    """Whether no end of a free leg is above `value`, and in free air it would lower its start."""
    top, bound, cells = 0.0, 0.0, p.paths.shape[2]
    for outcome in range(p.paths.shape[1]):
        there = p.values[np.uint64(start + p.paths[a, outcome, cells - 1])]
        least = p.free_time[a, outcome] * cells / cells  # rounded as in `_free_factor`
        top, bound = max(top, there), max(bound, least + there)
    open_ = p.cost[np.uint64(start)] < math.inf
    return open_ & (top <= value) & (bound < p.values[np.uint64(start)])


@kernel(_nrt=False, forceinline=True)
def _append(lists: np.ndarray, k: int, leg: int, wanted: bool) -> None:
    length = lists[np.uint64(k), 0]
    lists[np.uint64(k), np.uint64(length)], lists[np.uint64(k), 0] = leg, length + wanted


@kernel(_nrt=False, forceinline=True)
def _shortlist(p: Problem, ends: np.ndarray, lists: np.ndarray, passed: np.ndarray) -> None:
    """For each of these cells, the legs worth weighing that have it as their worst next state.

    Row k of `lists` gets its own length, then legs as 8 * action + outcome. Few of the legs are
    worth it, and which cannot be predicted, so they are sifted without a branch.
    """
    values, last = p.values, p.paths.shape[2] - 1
    for k in range(len(ends)):
        lists[k, 0] = 1
    for a in range(8):
        step, time = p.steps[a], p.held_time[a]
        for k in range(len(ends)):
            start = np.uint64(ends[k] - step)
            lower = values[np.uint64(ends[k])] + time < values[start]
            _append(lists, k, 8 * (a + HELD), lower & (p.cost[start] < math.inf))
        left, right = p.paths[a, 1, last], p.paths[a, 2, last]  # the likeliest to be the worst
        for outcome in range(p.paths.shape[1]):
            step, time, count = p.paths[a, outcome, last], p.free_time[a, outcome], 0
            for k in range(len(ends)):
                value, first = values[np.uint64(ends[k])], ends[k] - step
                sides = max(values[np.uint64(first + left)], values[np.uint64(first + right)])
                passed[np.uint64(count)] = k
                count += (sides <= value) & (value + time < values[np.uint64(first)])
            for at in range(count):
                end = ends[np.uint64(passed[at])]
                worth = _may_lower(p, end - step, a, values[np.uint64(end)])
                _append(lists, passed[at], 8 * a + outcome, worth)


@kernel(_nrt=False, forceinline=True)
def _back_up_sets(p: Problem, ends: np.ndarray, lists: np.ndarray, batch: np.ndarray) -> int:
    """As `_back_up`, for the legs that have one of these cells as their worst next state."""
    _shortlist(p, ends, lists, batch)  # the batch is still empty, so it serves as scratch
    count, last = 0, p.paths.shape[2] - 1
    for k in range(len(ends)):
        for at in range(1, lists[k, 0]):
            a, outcome = (lists[k, at] >> 3) & 7, lists[k, at] & 7
            if lists[k, at] >= 8 * HELD:
                start = ends[k] - p.steps[a]
                factor = _held_factor(p, start, a)
            else:
                start = ends[k] - p.paths[a, outcome, last]
                factor = _free_factor(p, start, a, p.values[np.uint64(start)])
            count = _lower(p.values, start, factor, batch, count)
    return count


@kernel(like(PROBLEM, _QUEUE, 0, 0), _nrt=False, direct=True)
def sweep(p: Problem, queue: Queue, until: int, budget: int) -> int:
    """Settle cells until cell `until` is, or all are, or the budget or the links run out.

    Returns the budget left, or -1 if it stopped for `until`.
    """
    heads, links, counters, batch, ends, lists = queue
    values, most = p.values, len(batch) // (8 + 8 * p.paths.shape[1])
    while counters[WAITING] and budget > 0 and counters[_USED] + len(batch) < len(links):
        current = counters[CURRENT]
        while heads[np.uint64(current & (len(heads) - 1))] < 0:
            current += 1
        counters[CURRENT] = current
        if values[until] < current:
            return -1
        slot = np.uint64(current & (len(heads) - 1))
        link, free, fresh, taken = heads[slot], counters[_FREE], 0, 0
        while link >= 0 and taken < min(budget, most):
            end, onward = links[np.uint64(link), 0], links[np.uint64(link), 1]
            links[np.uint64(link), 1], free, link, taken = free, link, onward, taken + 1
            ends[np.uint64(fresh)] = end
            fresh += values[np.uint64(end)] >= current  # else it was settled at a lower value
        if p.paths.shape[1]:
            count = _back_up_sets(p, ends[:fresh], lists, batch)
        else:
            count = _back_up(p, ends[:fresh], batch)
        heads[slot], counters[_FREE] = link, free
        counters[WAITING] -= taken
        counters[TAKEN] += taken
        counters[CURRENT] += link < 0
        budget -= taken
        _enqueue(queue, batch[:count], values)
    return budget
