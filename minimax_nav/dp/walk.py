"""The loop in which a learner acts and learns: compiled if its source is, else in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minimax_nav.dp.checks import MAX_COST
from minimax_nav.dp.model import INDICES
from minimax_nav.dp.updates import AGE, EPISODES, STATE, TABLES, UPDATES, Tables, choose, update
from minimax_nav.jit import kernel

RNG = "NumPyRandomGeneratorType('NumPyRandomGeneratorType')"
RESET = f"int64(float64[::1], {RNG})"
STEP = f"Tuple((int64, float64, boolean, boolean))(int64, int64, float64[::1], {RNG})"
CALLBACK: dict[str, Any] = {"no_cfunc_wrapper": False, "_nrt": False}  # for `kernel`

Reset = Callable[[np.ndarray, np.random.Generator], int]
Step = Callable[[int, int, np.ndarray, np.random.Generator], tuple[int, float, bool, bool]]


@kernel(
    f"Tuple((boolean, int64, float64))(FunctionType({RESET}), FunctionType({STEP}), float64[::1], "
    f"{RNG}, int64, int64[::1], {TABLES}, {INDICES}, int64, float64, float64, int64, int64)",
    _nrt=False,
)
def walk(
    reset: Reset,
    step: Step,
    data: np.ndarray,
    rng: np.random.Generator,
    horizon: int,
    cursor: np.ndarray,
    tables: Tables,
    cluster: np.ndarray,
    rule: int,
    discount: float,
    exploration: float,
    last_update: int,
    last_episode: int,
) -> tuple[bool, int, float]:
    """Act and learn until either count is reached. A state of -1 in `cursor` starts an episode.

    Returns whether the source behaved, and if not the state and cost that it gave.
    """
    state, age, episodes, updates = cursor[STATE], cursor[AGE], cursor[EPISODES], cursor[UPDATES]
    ahead, cost = 0, 0.0
    while updates < last_update and episodes < last_episode:
        if state < 0:
            ahead = reset(data, rng)
            if not 0 <= ahead < len(cluster):
                break
            state, age = ahead, 0
        here = int(cluster[state])
        action = choose(tables, here, exploration, rng.random())
        ahead, cost, done, cut_short = step(state, action, data, rng)
        if not (0 <= ahead < len(cluster) and abs(cost) <= MAX_COST):
            break
        update(tables, rule, discount, here, action, cost, int(cluster[ahead]), done)
        state, age, updates = ahead, age + 1, updates + 1
        if done or cut_short or age == horizon:
            state, episodes = -1, episodes + 1
    cursor[STATE], cursor[AGE], cursor[EPISODES], cursor[UPDATES] = state, age, episodes, updates
    return updates == last_update or episodes == last_episode, ahead, cost
