"""State aggregation. A partition gives the cluster of each state.

There are two schemes. `aggregate` takes one action for a whole cluster, as the learners do when
given a partition, and its error has no bound. `WorstMember` lets each member take its own.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.backup import worst_outcome
from minimax_nav.dp.model import INDICES, SETS, Model, Sets, Solution
from minimax_nav.dp.names import NUMBERS, Names
from minimax_nav.dp.operator import pair_factors
from minimax_nav.jit import kernel


def aggregate(model: Model, partition: Any) -> Model:
    """The model of the clusters: 1998, eq. 9; 2003, Proposition 5.1.

    A cluster has the actions that all its members have, and every outcome that any of them has.
    """
    cluster, names = model.names.read_partition(partition, model.states)
    shared = checks.shared_actions(model.table(0) == 0, cluster, names.of)
    pair = model.outcome_pairs()
    source, action = cluster[model.state[pair]], model.action[pair]
    shape = *shared.shape, len(shared)
    key = np.ravel_multi_index((source, action, cluster[model.successor]), shape)
    rows = np.flatnonzero(shared[source, action])
    rows = rows[np.argsort(key[rows])]
    starts = np.flatnonzero(np.diff(key[rows], prepend=-1))
    worst = np.maximum.reduceat(model.cost[rows], starts)
    source, action, successor = np.unravel_index(key[rows[starts]], shape)
    return Model.from_transitions(source, action, successor, worst, names=names)


def error_bound(values: Any, partition: Any, discount: float) -> float:
    """ε/(1 - β), where ε is the widest spread of J* in a cluster: 2003, eq. 5.7 and 5.8."""
    named = isinstance(values, Mapping)
    names = Names(values) if named else NUMBERS
    values = names.read_values(values, len(values if named else checks.column("values", values)))
    cluster, _ = names.read_partition(partition, len(values))
    top = np.full(cluster.max() + 1, -np.inf)
    np.maximum.at(top, cluster, values)
    return float((top[cluster] - values).max() / (1 - checks.discount(discount)))


@kernel(f"float64({SETS}, {INDICES}, {INDICES}, float64[::1], float64)")
def _visit(
    sets: Sets, cluster: np.ndarray, states: np.ndarray, values: np.ndarray, discount: float
) -> float:
    """2003, eq. 5.5, on sets whose successors are clusters. Returns the largest rise."""
    largest = 0.0
    for state in states:
        best = np.inf
        for pair in range(sets[0][state], sets[0][state + 1]):
            best = min(best, worst_outcome(sets, np.uint64(pair), values, discount, False)[0])
        largest = max(largest, best - values[cluster[state]])
        values[cluster[state]] = max(best, values[cluster[state]])
    return largest


class WorstMember:
    """A cluster is worth what its worst member's best action costs: 2003, Proposition 5.2."""

    def __init__(self, model: Model, partition: Any, discount: float) -> None:
        self.model, self.discount = model, checks.discount(discount)
        self.partition, self._clusters = model.names.read_partition(partition, model.states)
        floor = min(model.cost.min(), 0) / (1 - self.discount)
        self._values = np.full(self.partition.max() + 1, floor)
        successors = self.partition[model.successor]
        self._sets = model.first_pair, model.first_outcome, successors, model.cost

    @property
    def values(self) -> Any:
        """Of each cluster."""
        return self._clusters.values(self._values)

    def visit(self, states: Any) -> float:
        """Update the clusters of these states in turn. Returns the largest rise."""
        states = self.model.names.read_states("states", states, self.model.states)
        return _visit(self._sets, self.partition, states, self._values, self.discount)

    def solve(self, *, tolerance: float = 1e-9, max_sweeps: int = 100_000) -> Solution:
        """Visit every state until eq. 5.6 holds. Values and policy are given for each state."""
        slack = checks.real("tolerance", tolerance) * (1 - self.discount)
        limit, sweeps, rise = checks.whole("max_sweeps", max_sweeps), 0, np.inf
        states = np.arange(self.model.states, dtype=np.uint32)
        while rise > slack and sweeps < limit:
            rise = _visit(self._sets, self.partition, states, self._values, self.discount)
            sweeps += 1
        _, pairs = self.model.best(pair_factors(self._sets, self._values, self.discount))
        values, policy = self._values[self.partition], self.model.action[pairs]
        return Solution(values, policy, rise <= slack, sweeps).by(self.model.names)
