"""Gymnasium environments with discrete spaces, as sources of transitions. A cost is -reward."""

import math
from typing import Any

import numpy as np
from gymnasium import Env, Space, spaces

from minimax_nav.dp import checks
from minimax_nav.dp.model import Model, ModelError
from minimax_nav.dp.names import NUMBERS


class Numbering:
    """Numbers the members of a finite space from 0, with the last component varying fastest."""

    size: int

    def __init__(self, space: Space) -> None:
        self.space: Any = space
        self._parts: dict[Any, Numbering] = {}
        if isinstance(space, spaces.Tuple | spaces.Dict):
            named = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
            self._parts = {key: Numbering(part) for key, part in named}
            self._sizes = [part.size for part in self._parts.values()]
        elif isinstance(space, spaces.Discrete):
            self._sizes = [int(space.n)]
        elif isinstance(space, spaces.MultiDiscrete):
            self._sizes = space.nvec.ravel().tolist()
        elif isinstance(space, spaces.MultiBinary):
            self._sizes = [2] * math.prod(space.shape)
        else:
            raise ModelError(
                f"the space {space} is not discrete; allowed: Discrete, MultiDiscrete, "
                "MultiBinary, and Tuple or Dict of those"
            )
        self.size = math.prod(self._sizes)
        self._start: Any = getattr(space, "start", 0)

    def number(self, member: Any) -> int:
        if isinstance(self.space, spaces.Discrete):
            return int(member) - int(self._start)
        digits = [part.number(member[key]) for key, part in self._parts.items()]
        try:
            return int(np.ravel_multi_index(digits or np.ravel(member - self._start), self._sizes))
        except ValueError:
            raise ModelError(f"{member} is not in the space {self.space}") from None

    def member(self, number: int) -> Any:
        if isinstance(self.space, spaces.Discrete):
            return int(number + self._start)
        digits = np.unravel_index(number, self._sizes)
        if not self._parts:
            return (np.reshape(digits, self.space.shape) + self._start).astype(self.space.dtype)
        members = {
            key: part.member(int(digit))
            for (key, part), digit in zip(self._parts.items(), digits, strict=True)
        }
        return members if isinstance(self.space, spaces.Dict) else tuple(members.values())


class GymSource:
    """An environment, with the attributes of a `Simulator`."""

    compiled = False
    names = NUMBERS
    horizon = 0
    data = np.empty(0)

    def __init__(self, env: Env) -> None:
        self._env, self._seeded = env, False
        self._states, self._actions = Numbering(env.observation_space), Numbering(env.action_space)
        self.allowed = checks.allowed(self._states.size, self._actions.size)

    def reset(self, data: np.ndarray, rng: np.random.Generator) -> int:
        seed, self._seeded = None if self._seeded else int(rng.integers(2**31)), True
        return self._states.number(self._env.reset(seed=seed)[0])

    def step(
        self, state: int, action: int, data: np.ndarray, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        seen, reward, terminated, truncated, _ = self._env.step(self._actions.member(action))
        return self._states.number(seen), -float(reward), bool(terminated), bool(truncated)


def model_from_gymnasium(env: Env) -> Model:
    """The transition table `P` of a toy-text environment. One more state follows termination."""
    table = getattr(env.unwrapped, "P", None)
    if table is None:
        raise ModelError(f"{env} has no transition table P; a learner needs none")
    end = len(table)
    rows = [
        (state, action, end if terminated else successor, -reward, probability)
        for state, actions in table.items()
        for action, outcomes in actions.items()
        for probability, successor, reward, terminated in outcomes
    ]
    rows += [(end, action, end, 0, 1) for action in range(Numbering(env.action_space).size)]
    return Model.from_transitions(*np.transpose(rows))
