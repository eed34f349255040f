"""Compiled simulators, on which a learner never returns to Python between updates."""

from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
from numba.core.sigutils import normalize_signature
from numpy.typing import ArrayLike

from minimax_nav.dp import checks
from minimax_nav.dp.model import Model, ModelError
from minimax_nav.dp.names import NUMBERS
from minimax_nav.dp.walk import CALLBACK, RESET, STEP, Reset, Step
from minimax_nav.jit import kernel


def _compiled(name: str, function: Any, signature: str) -> Any:
    types = normalize_signature(signature)
    if any((s.args, s.return_type) == types for s in getattr(function, "nopython_signatures", ())):
        return function
    try:
        return numba.njit(signature)(getattr(function, "py_func", function))
    except (numba.core.errors.NumbaError, TypeError) as error:
        raise ModelError(
            f"numba cannot compile the simulator's {name}; a PythonSimulator needs no compiler: "
            f"{error}"
        ) from None


class Simulator:
    """Two functions that numba can compile, and the array `data` that they may read and write.

    `reset(data, rng)` returns the first state of an episode. `step(state, action, data, rng)`
    returns `(successor, cost, terminated, truncated)`; nothing more is paid once terminated. An
    episode is also truncated after `horizon` steps. `allowed[state, action]` is true by default.
    """

    compiled = True
    names = NUMBERS

    def __init__(
        self,
        states: int,
        actions: int,
        reset: Reset,
        step: Step,
        data: ArrayLike = (),
        *,
        horizon: int | None = None,
        allowed: ArrayLike | None = None,
    ) -> None:
        if isinstance(states, Iterable) or isinstance(actions, Iterable):
            raise ModelError(
                "a Simulator takes counts of states and actions; a PythonSimulator, names"
            )
        self.allowed = checks.allowed(states, actions, allowed)
        self.horizon = 0 if horizon is None else checks.whole("horizon", horizon)
        self.data = checks.column("data", data).astype(np.float64)
        self.reset, self.step = _compiled("reset", reset, RESET), _compiled("step", step, STEP)

    @classmethod
    def from_model(cls, model: Model, horizon: int | None = 10) -> "Simulator":
        """Episodes start anywhere. Without probabilities, a pair's outcomes are equally likely."""
        counts = model.table(np.diff(model.first_outcome), 0).astype(np.int64)
        pair, first = model.outcome_pairs(), model.first_outcome[:-1]
        if model.probability is None:
            before = (np.arange(len(pair)) - first[pair]) / np.diff(model.first_outcome)[pair]
        else:
            before = np.cumsum(model.probability) - model.probability
            before -= before[first][pair]
        header = counts.size // 3 + 2  # in threes, as the outcomes are
        starts = np.resize(header + np.cumsum(np.append(0, counts)), 3 * header - 2)
        outcomes = np.column_stack((before, model.successor, model.cost)).ravel()
        data = np.concatenate((counts.shape, starts, outcomes))
        simulator = cls(
            model.states, model.actions, _anywhere, _draw, data, horizon=horizon, allowed=counts > 0
        )
        simulator.names = model.names
        return simulator


# A model's `data` is its numbers of states and actions; where each [state, action]'s outcomes
# start; and for each outcome the probability of those before it, its successor and its cost.


@kernel(RESET, **CALLBACK)
def _anywhere(data: np.ndarray, rng: np.random.Generator) -> int:
    return int(rng.random() * data[0])


@kernel(STEP, **CALLBACK)
def _draw(
    state: int, action: int, data: np.ndarray, rng: np.random.Generator
) -> tuple[int, float, bool, bool]:
    pair = np.uint64(2 + state * int(data[1]) + action)
    first, end = int(data[pair]), int(data[pair + np.uint64(1)])
    uniform = rng.random()
    at = first + int(uniform * (end - first))  # right at once if the outcomes are equally likely
    while data[3 * at] > uniform:
        at -= 1
    while at + 1 < end and data[3 * at + 3] <= uniform:
        at += 1
    return int(data[3 * at + 1]), data[3 * at + 2], False, False
