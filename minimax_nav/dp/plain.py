"""Problems written in plain Python: any hashable states and actions, and a step function."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from minimax_nav.dp import checks
from minimax_nav.dp.checks import MAX_COST, MAX_INDEX, ModelError, shown
from minimax_nav.dp.model import Model
from minimax_nav.dp.names import END, Names, members

LIMIT = 1_000_000  # Python lists this many outcomes in seconds, so an endless problem fails soon
HORIZON = 10

Actions = Iterable[Any] | Callable[[Any], Iterable[Any]]


def model_from_step(
    step: Callable[[Any, Any], Iterable[tuple[Any, ...]]],
    states: Iterable[Any],
    actions: Actions,
    *,
    limit: int = LIMIT,
) -> Model:
    """The model of `states` and of all that can be reached from them, in up to `limit` outcomes.

    `step(state, action)` lists the outcomes: each `(successor, cost)`, or each `(successor, cost,
    probability)`. `actions` is a collection, or a function that gives a state's. The problem ends
    in a state that has none.
    """
    names, pairs = _pairs(states, actions, limit)
    rows: list[tuple[int, int, int, float, float]] = []
    width = 0  # of every outcome, once there has been one
    for state, action in pairs:
        if action == END:
            rows.append((state, END, state, 0.0, 1.0))
            continue
        before = len(rows)
        try:
            for count, outcome in enumerate(
                _listed(step(names.state(state), names.action(action)))
            ):
                successor, cost, chance = _outcome(outcome, width)
                width = len(outcome)
                if chance:
                    rows.append((state, action, names.add_state(successor), cost, chance))
                if before + count >= limit:
                    raise _too_large(limit, "outcomes")
            if len(rows) == before:
                raise ModelError("the step gave no possible outcome")
        except Exception as error:
            raise _blame(names.pair(state, action), error) from error
    columns: Any = np.array(rows).T[: 5 if width == 3 else 4]
    return Model.from_transitions(*columns, names=names)


class PythonSimulator:
    """A learner's source, whose `step(state, action, rng)` draws one outcome in plain Python.

    That is `(successor, cost)` or `(successor, cost, terminated)`. `states` are all that there are,
    and `actions` is as for `model_from_step`. An episode starts at one of `starts`, by default
    anywhere. Its `horizon` is by default ten steps, and with `starts` one more for each state.
    """

    data = np.empty(0)
    compiled = False

    def __init__(
        self,
        step: Callable[[Any, Any, np.random.Generator], tuple[Any, ...]],
        states: Iterable[Any],
        actions: Actions,
        *,
        starts: Iterable[Any] | None = None,
        horizon: int | None = None,
        limit: int = LIMIT,
    ) -> None:
        self._step = step
        self.names, self.allowed = named_table(states, actions, limit)
        count = len(self.allowed)
        first = (
            range(count) if starts is None else self.names.read_states("starts", starts).tolist()
        )
        self._starts = [state for state in first if state not in self.names.ends]
        if not self._starts:
            raise ModelError("no state at which an episode can start has an action")
        usual = HORIZON if starts is None else HORIZON + count
        self.horizon = usual if horizon is None else checks.whole("horizon", horizon)

    def reset(self, data: np.ndarray, rng: np.random.Generator) -> int:
        return self._starts[int(rng.random() * len(self._starts))]

    def step(
        self, state: int, action: int, data: np.ndarray, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        names = self.names
        try:
            outcome = self._step(names.state(state), names.action(action), rng)
            successor, cost, done = _drawn(outcome)
            ahead = names.read_state("the successor", successor)
        except Exception as error:
            raise _blame(names.pair(state, action), error) from error
        return ahead, cost, done or ahead in names.ends, False


def named_table(states: Any, actions: Actions, limit: int = LIMIT) -> tuple[Names, np.ndarray]:
    """The names, and which actions each state has, as `[state, action]`."""
    names, pairs = _pairs(states, actions, limit)
    state, action = np.array(list(pairs)).T
    allowed = np.zeros(checks.table_shape(len(names.states), action.max() + 1), bool)
    allowed[state, action] = True
    return names, allowed


def _pairs(states: Any, actions: Any, limit: int) -> tuple[Names, Iterator[tuple[int, int]]]:
    """The names, and the numbers of each state with each of its actions, late additions too."""
    limit = checks.whole("limit", limit, high=MAX_INDEX)
    names = Names(members("states", states, limit))
    checks.whole("the number of states", len(names.states))

    def numbered(given: Any) -> list[int]:
        return list(dict.fromkeys(map(names.add_action, members("actions", given, limit))))

    # An Enum is both callable and a collection.
    shared = None if callable(actions) and not isinstance(actions, Iterable) else numbered(actions)
    if shared is not None:
        checks.whole("the number of actions", len(shared))
        if len(shared) * len(names.states) > limit:
            raise _too_large(limit, "pairs of a state and an action")

    def pairs() -> Iterator[tuple[int, int]]:
        count = 0
        for state, name in enumerate(names.states):
            try:
                own = shared or numbered(actions(name))
            except Exception as error:
                raise _blame(f"the actions of state {shown(name)}", error) from error
            if not own:
                names.ends.add(state)
            for action in own or [END]:
                if (count := count + 1) > limit:
                    raise _too_large(limit, "pairs of a state and an action")
                yield state, action

    return names, pairs()


def _listed(outcomes: Any) -> Any:
    if isinstance(outcomes, list) or (
        isinstance(outcomes, Iterable) and not isinstance(outcomes, Mapping | str)
    ):
        return outcomes
    raise ModelError(f"the step gave {shown(outcomes)}; allowed: a list of outcomes")


def _outcome(outcome: Any, width: int) -> tuple[Any, float, float]:
    """A successor, its cost and its probability."""
    if not (isinstance(outcome, (tuple, list)) and len(outcome) in (2, 3)):
        raise ModelError(
            f"an outcome is {shown(outcome)}; allowed: a list of outcomes, each (successor, cost) "
            "or (successor, cost, probability). A step that draws one is for a PythonSimulator"
        )
    if width and len(outcome) != width:
        raise ModelError(f"an outcome is {shown(outcome)}; all or none must have a probability")
    if len(outcome) == 3 and isinstance(outcome[2], bool):  # a flag of termination, no doubt
        raise ModelError(
            f"the probability is {outcome[2]}; a problem ends where there is no action"
        )
    chance = checks.real("the probability", outcome[2], 0, 1) if len(outcome) == 3 else 1.0
    return outcome[0], checks.real("the cost", outcome[1], -MAX_COST), chance


def _drawn(outcome: Any) -> tuple[Any, float, bool]:
    """A successor, its cost, and whether the episode is over."""
    match outcome:
        case tuple([successor, cost]):
            done: Any = False
        case tuple([successor, cost, bool() | np.bool_() as done]):
            pass
        case _:
            raise ModelError(
                f"the step gave {shown(outcome)}; allowed: (successor, cost) or (successor, cost, "
                "terminated). A step that lists every outcome is for model_from_step"
            )
    return successor, checks.real("the cost", cost, -MAX_COST), bool(done)


def _blame(place: str, error: Exception) -> ModelError:
    cause = error if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
    return ModelError(f"{place}: {cause}")


def _too_large(limit: int, what: str) -> ModelError:
    return ModelError(
        f"the problem is over the limit of {limit:,} {what}; if it is finite, pass a larger limit"
    )
