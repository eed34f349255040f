"""How states and actions are given and shown: as numbers in arrays, or as names in dicts.

Kernels know only numbers. Every argument and result passes through its problem's `Numbers`.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sized
from itertools import islice
from typing import Any

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.checks import MAX_INDEX, MAX_VALUE, ModelError, shown

END = 0  # in a named problem, the number of the one free action of a state that has no other


class Numbers:
    """States and actions that are whole numbers from 0. `role` names an argument in errors."""

    ends: frozenset[int] | set[int] = frozenset()  # the states in which the problem is over

    def state(self, number: int) -> Any:
        return int(number)

    def action(self, number: int) -> Any:
        return int(number)

    def of(self, state: int) -> str:
        return shown(self.state(state))

    def pair(self, state: int, action: int) -> str:
        return f"action {shown(self.action(action))} in state {self.of(state)}"

    def read_state(self, role: str, given: Any, count: int) -> int:
        return checks.whole(role, given, 0, count - 1)

    def read_states(self, role: str, given: Any, count: int) -> np.ndarray:
        return checks.indices(role, given, count)

    def read_action(self, state: int, given: Any, count: int) -> int:
        return checks.whole("action", given, 0, count - 1)

    def read_values(self, given: Any, count: int) -> np.ndarray:
        return checks.values(given, count)

    def read_policy(self, given: Any, count: int, actions: int = MAX_INDEX) -> np.ndarray:
        return checks.indices("policy", given, actions, count)

    def read_partition(self, given: Any, count: int) -> tuple[np.ndarray, "Numbers"]:
        """The cluster of each state, and the clusters' own names."""
        return checks.partition(given, count), self

    def values(self, values: np.ndarray) -> Any:
        return values

    def policy(self, actions: np.ndarray) -> Any:
        return actions

    def table(self, table: np.ndarray, allowed: np.ndarray) -> Any:
        return table

    def lacks(self, state: int, action: Any) -> ModelError:
        return ModelError(f"asked for action {shown(action)}, which state {self.of(state)} lacks")


NUMBERS = Numbers()


class Names(Numbers):
    """States and actions that are any hashable values, numbered in the order first met."""

    ends: set[int]

    def __init__(self, states: Iterable[Hashable] = ()) -> None:
        self.states: list[Any] = []
        self.ends = set()
        self._actions: list[Any] = [None]
        self._state_numbers: dict[Any, int] = {}
        self._action_numbers: dict[Any, int] = {}
        for state in states:
            self.add_state(state)

    def add_state(self, state: Any) -> int:
        return _number("state", state, self._state_numbers, self.states)

    def add_action(self, action: Any) -> int:
        return _number("action", action, self._action_numbers, self._actions)

    def state(self, number: int) -> Any:
        return self.states[number]

    def action(self, number: int) -> Any:
        return self._actions[number] if number > END else None

    def read_state(self, role: str, given: Any, count: int = 0) -> int:
        try:
            return self._state_numbers[given]
        except (KeyError, TypeError):
            raise ModelError(
                f"{role} is {shown(given)}, which is not among the states {shown(self.states)}"
            ) from None

    def read_states(self, role: str, given: Any, count: int = 0) -> np.ndarray:
        states = members(role, given, MAX_INDEX)
        return np.array([self.read_state(f"one of {role}", state) for state in states], np.uint32)

    def read_action(self, state: int, given: Any, count: int = 0) -> int:
        try:
            return self._action_numbers[given]
        except (KeyError, TypeError):
            raise self.lacks(state, given) from None

    def read_values(self, given: Any, count: int = 0) -> np.ndarray:
        read, values = self._reader("values", given), np.empty(len(self.states))
        for state in range(len(values)):
            value = read(state)
            try:
                values[state] = checks.real("the value", value, -MAX_VALUE, MAX_VALUE)
            except ModelError as error:
                raise ModelError(f"state {self.of(state)}: {error}") from None
        return values

    def read_policy(self, given: Any, count: int = 0, actions: int = 0) -> np.ndarray:
        read = self._reader("policy", given)
        chosen = [
            END if state in self.ends else self.read_action(state, read(state))
            for state in range(len(self.states))
        ]
        return np.array(chosen, np.uint32)

    def read_partition(self, given: Any, count: int = 0) -> tuple[np.ndarray, "Names"]:
        clusters, read = Names(), self._reader("partition", given)
        cluster = [clusters.add_state(read(state)) for state in range(len(self.states))]
        clusters._actions, clusters._action_numbers = self._actions, self._action_numbers
        clusters.ends = {cluster[state] for state in self.ends}
        return np.array(cluster, np.uint32), clusters

    def values(self, values: np.ndarray) -> dict[Any, float]:
        return dict(zip(self.states, values.tolist(), strict=True))

    def policy(self, actions: np.ndarray) -> dict[Any, Any]:
        return dict(zip(self.states, map(self.action, actions.tolist()), strict=True))

    def table(self, table: np.ndarray, allowed: np.ndarray) -> dict[Any, dict[Any, Any]]:
        rows: list[dict[Any, Any]] = [{} for _ in self.states]
        entries = zip(np.argwhere(allowed).tolist(), table[allowed].tolist(), strict=True)
        for (state, action), entry in entries:
            if action != END:
                rows[state][self._actions[action]] = entry
        return dict(zip(self.states, rows, strict=True))

    def _reader(self, role: str, given: Any) -> Callable[[int], Any]:
        """Looks a state's number up in a dict by name, or in a function of the name."""
        if not (callable(given) or isinstance(given, Mapping)):
            raise ModelError(
                f"{role} is {shown(given)}; allowed: a dict by state, or a function of the state"
            )

        def read(number: int) -> Any:
            state = self.states[number]
            try:
                return given(state) if callable(given) else given[state]
            except KeyError as error:
                raise ModelError(f"{role} has nothing for state {shown(state)}") from error

        return read


def members(role: str, given: Any, most: int) -> list[Any]:
    """The members of a collection, which is read no further than the limit."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise ModelError(f"{role} is {shown(given)}; allowed: a list, or another collection")
    if not (isinstance(given, Sized) and _length(given) > most):
        found = list(islice(given, most + 1))
        if len(found) <= most:
            return found
    raise ModelError(f"{role} has more members than the limit of {most:,}")


def _length(given: Sized) -> float:
    try:
        return len(given)
    except OverflowError:  # a range beyond 2**63
        return np.inf


def _number(kind: str, name: Any, numbers: dict[Any, int], names: list[Any]) -> int:
    try:
        number = numbers.setdefault(name, len(names))
    except TypeError:
        raise ModelError(
            f"the {kind} {shown(name)} is not hashable; allowed: such as a string or a tuple"
        ) from None
    if number == len(names):
        names.append(name)
    return number
