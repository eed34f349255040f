"""A finite problem as sparse next-state sets, and what a solver returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minimax_nav.dp import checks
from minimax_nav.dp.checks import MAX_INDEX, ModelError
from minimax_nav.dp.names import NUMBERS, Numbers

# For kernel signatures. Indices are unsigned, which spares numba a test for wrapping at each read.
INDICES = "Array(uint32, 1, 'C', readonly=True)"
REALS = "Array(float64, 1, 'C', readonly=True)"
SETS = f"Tuple(({INDICES}, {INDICES}, {INDICES}, {REALS}))"
Sets = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Solution:
    """`values` and `policy` are arrays, or dicts by name if the problem has names."""

    values: Any  # the cost-to-go of each state
    policy: Any  # the action to take in each state
    converged: bool
    iterations: int  # sweeps, policies or updates, as the function that returns it says

    def by(self, names: Numbers) -> "Solution":
        """One that is in numbers, as `names` shows it."""
        return replace(self, values=names.values(self.values), policy=names.policy(self.policy))


@dataclass(frozen=True, eq=False)
class Model:
    """From `from_transitions` or `model_from_step`. A *pair* is a state with one of its actions.

    State `s` has the pairs `first_pair[s]:first_pair[s + 1]`, in order of action, and pair `p` has
    the outcomes `first_outcome[p]:first_outcome[p + 1]`: Γ(x, u) and c(x, u, y) of 2003, eq. 2.1.
    """

    first_pair: np.ndarray
    action: np.ndarray  # of each pair
    first_outcome: np.ndarray
    successor: np.ndarray  # of each outcome
    cost: np.ndarray
    probability: np.ndarray | None = None
    names: Numbers = NUMBERS

    def __post_init__(self) -> None:
        for array in (*self.sets, self.action, self.probability):
            if array is not None:
                array.flags.writeable = False

    @classmethod
    def from_transitions(
        cls,
        state: ArrayLike,
        action: ArrayLike,
        successor: ArrayLike,
        cost: ArrayLike,
        probability: ArrayLike | None = None,
        *,
        states: int | None = None,
        names: Numbers = NUMBERS,
    ) -> "Model":
        """A model from arrays with a row for each possible outcome, in any order.

        Every state needs an action: an absorbing state leads to itself at no cost. Probabilities
        matter only to expected costs and to simulation, but a row of probability 0 is no outcome.
        """
        limit = MAX_INDEX if states is None else checks.whole("states", states, high=MAX_INDEX)
        state = checks.indices("state", state, limit)
        rows = checks.whole("the number of transitions", len(state), high=MAX_INDEX)
        states = int(state.max()) + 1 if states is None else limit
        key = state.astype(np.int64) << 32 | checks.indices("action", action, MAX_INDEX, rows)
        try:
            columns = [key, checks.indices("successor", successor, states, rows)]
        except ModelError as error:
            raise ModelError(f"{error} (a state with no action cannot be a successor)") from None
        columns.append(checks.reals("cost", cost, rows))
        if probability is not None:
            columns.append(checks.reals("probability", probability, rows, 0, 1))
        if (key[1:] < key[:-1]).any():
            order = np.argsort(key, kind="stable")
            columns = [values[order] for values in columns]
        if probability is not None:
            _check_sums(columns[0], columns[3], names)
            possible = columns[3] > 0
            columns = [values[possible] for values in columns]

        first_outcome = _runs(columns[0])
        pair_key = columns[0][first_outcome[:-1]]
        first_pair = _runs(pair_key >> 32)
        if len(first_pair) <= states:
            present = np.append(pair_key[first_pair[:-1]] >> 32, -1)
            raise ModelError(f"state {np.argmax(present != np.arange(len(present)))} has no action")
        chances = None if probability is None else columns[3]
        action = pair_key & MAX_INDEX
        return cls(first_pair, action, first_outcome, columns[1], columns[2], chances, names)

    @property
    def states(self) -> int:
        return len(self.first_pair) - 1

    @cached_property
    def actions(self) -> int:
        """One more than the highest action of any state."""
        return int(self.action.max()) + 1

    @property
    def sets(self) -> Sets:
        return self.first_pair, self.first_outcome, self.successor, self.cost

    @cached_property
    def state(self) -> np.ndarray:
        """The state of each pair."""
        return np.repeat(np.arange(self.states, dtype=np.uint32), np.diff(self.first_pair))

    def outcome_pairs(self) -> np.ndarray:
        """The pair of each outcome."""
        return np.repeat(np.arange(len(self.action), dtype=np.uint32), np.diff(self.first_outcome))

    def table(self, of_pairs: ArrayLike, missing: float = np.inf) -> np.ndarray:
        """A number for each pair as `[state, action]`, with `missing` where there is no pair."""
        table = np.full(checks.table_shape(self.states, self.actions), missing)
        table[self.state, self.action] = of_pairs
        return table

    def pairs(self, policy: Any) -> np.ndarray:
        """The pair that a policy chooses in each state."""
        actions = self.names.read_policy(policy, self.states)
        chosen = np.flatnonzero(self.action == actions[self.state])
        if len(chosen) < self.states:
            state = np.setdiff1d(np.arange(self.states), self.state[chosen])[0]
            raise self.names.lacks(state, self.names.action(actions[state]))
        return chosen.astype(np.uint32)

    def only(self, pairs: np.ndarray) -> "Model":
        """The model in which each state has just the given one of its pairs, in numbers."""
        start = self.first_outcome[pairs].astype(np.int64)
        count = self.first_outcome[pairs + 1] - start
        first = np.concatenate(([0], np.cumsum(count)))
        rows = np.repeat(start - first[:-1], count) + np.arange(first[-1])
        return Model(
            np.arange(self.states + 1, dtype=np.uint32),
            self.action[pairs],
            first.astype(np.uint32),
            self.successor[rows],
            self.cost[rows],
            None if self.probability is None else self.probability[rows],
        )

    def best(self, of_pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each state, the least of its pairs' numbers, and the first pair that has it."""
        least = np.minimum.reduceat(of_pairs, self.first_pair[:-1])
        tied = np.flatnonzero(of_pairs == least[self.state])
        return least, tied[np.searchsorted(tied, self.first_pair[:-1])].astype(np.uint32)


def _runs(keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys starts, and then where the last one ends."""
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True]))).astype(np.uint32)


def _check_sums(key: np.ndarray, probability: np.ndarray, names: Numbers) -> None:
    starts = _runs(key)[:-1]
    sums = np.add.reduceat(probability, starts)
    pair = np.argmax(abs(sums - 1))
    if abs(sums[pair] - 1) > 1e-6:
        place = names.pair(*divmod(key[starts[pair]], 1 << 32))
        raise ModelError(f"the probabilities of {place} sum to {sums[pair]:.9g}, not 1")
    probability /= np.repeat(sums, np.diff(starts, append=len(key)))
