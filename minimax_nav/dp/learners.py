"""Learners that need no model: Q-hat, the minimax actor-critic, and Q-learning for contrast."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minimax_nav.dp import checks, updates
from minimax_nav.dp.checks import MAX_COST
from minimax_nav.dp.model import Model, ModelError, Solution
from minimax_nav.dp.updates import EPISODES, UPDATES

NEVER = 2**62
CHUNK = 2**22  # updates in one call of a kernel, which Ctrl-C cannot interrupt


def _open(source: Any) -> Any:
    """The source as a `Simulator` or its like. Each kind's module is loaded only when needed."""
    if isinstance(source, Model):
        from minimax_nav.dp.simulator import Simulator

        return Simulator.from_model(source)
    if hasattr(source, "observation_space"):
        from minimax_nav.dp.gym import GymSource

        return GymSource(source)
    if not hasattr(source, "walk"):
        raise ModelError(
            f"the source is a {type(source).__name__}; allowed: a Model, a Simulator, "
            "a Gymnasium environment, or (states, actions)"
        )
    return source


class Learner:
    """A table of factors, `[cluster, action]`, and a policy.

    `source` is a `Model`, a `Simulator` or a Gymnasium environment for `learn` to run; or
    `(states, actions)`, to be given each transition through `update`. With probability
    `exploration` an action is drawn uniformly, else it is the policy's. With a `partition`, the
    states of a cluster share their factors; without, each state is a cluster.
    """

    _rule: int

    def __init__(
        self,
        source: Any,
        discount: float,
        *,
        exploration: float = 0.2,
        partition: ArrayLike | None = None,
        seed: int | np.random.Generator = 0,
    ) -> None:
        self.discount = checks.discount(discount)
        self.exploration = checks.real("exploration", exploration, 0, 1)
        self._source: Any = None if isinstance(source, tuple | list) else _open(source)
        allowed = self._source.allowed if self._source else checks.allowed(*source)
        self._data = self._source and self._source.data.copy()
        states = len(allowed)
        self.partition = checks.partition(
            np.arange(states) if partition is None else partition, states
        )
        self._allowed = checks.shared_actions(allowed, self.partition)
        self.factors = np.where(self._allowed, 0.0, np.inf)
        self.visits = np.zeros(self.factors.shape, np.int64)  # an unvisited factor means nothing
        self._policy, self._least = self._allowed.argmax(axis=1), np.zeros(1)
        options = np.argsort(~self._allowed, axis=1, kind="stable").astype(np.int32)
        counts = self._allowed.sum(axis=1)
        self._tables = self.factors, self.visits, self._policy, options, counts, self._least
        self._rng = np.random.default_rng(seed)
        self._cursor = np.array([-1, 0, 0, 0])

    @property
    def values(self) -> np.ndarray:
        """The factor of the policy's action, for each state."""
        return self.factors[self.partition, self.policy]

    @property
    def policy(self) -> np.ndarray:
        return self._policy[self.partition]

    @property
    def episodes(self) -> int:
        return int(self._cursor[EPISODES])

    @property
    def updates(self) -> int:
        return int(self._cursor[UPDATES])

    def act(self, state: int) -> int:
        """The policy's action, or an exploratory one."""
        cluster = self._cluster("state", state)
        return updates.choose(self._tables, cluster, self.exploration, self._rng.random())

    def update(
        self, state: int, action: int, cost: float, successor: int, terminated: bool = False
    ) -> None:
        """Learn from one transition."""
        here, ahead = self._cluster("state", state), self._cluster("successor", successor)
        action = checks.whole("action", action, 0, self.factors.shape[1] - 1)
        if not self._allowed[here, action]:
            raise ModelError(f"state {state} has no action {action}")
        cost = checks.real("cost", cost, -MAX_COST)
        updates.update(
            self._tables, self._rule, self.discount, here, action, cost, ahead, bool(terminated)
        )
        self._cursor[UPDATES] += 1

    def learn(self, updates: int | None = None, *, episodes: int | None = None) -> None:
        """Run the source for so many more updates or episodes, whichever ends first."""
        if self._source is None:
            raise ModelError("this learner has no source to run: give it transitions by update()")
        if updates is None and episodes is None:
            raise ModelError("learn needs a number of updates or of episodes")
        last_update = NEVER if updates is None else self.updates + checks.whole("updates", updates)
        last_episode = (
            NEVER if episodes is None else self.episodes + checks.whole("episodes", episodes)
        )
        source = self._source
        while self.updates < last_update and self.episodes < last_episode:
            behaved, state, cost = source.walk(
                *(source.reset, source.step, self._data, self._rng, source.horizon, self._cursor),
                *(self._tables, self.partition, self._rule, self.discount, self.exploration),
                *(min(last_update, self.updates + CHUNK), last_episode),
            )
            if not behaved:
                self._cluster("a state that the source gave", state)
                checks.real("a cost that the source gave", cost, -MAX_COST)

    def settle(
        self, *, window: int | None = None, tolerance: float = 1e-9, max_updates: int = 10**8
    ) -> Solution:
        """Learn until no factor moves by more than `tolerance` in `window` updates.

        The window is by default 200 updates a factor. An outcome too rare to come up in it can be
        missed. `iterations` counts this learner's updates.
        """
        window = checks.whole("window", 200 * self._allowed.sum() if window is None else window)
        tolerance = checks.real("tolerance", tolerance)
        last, quiet = self.updates + checks.whole("max_updates", max_updates), False
        while not quiet and self.updates < last:
            before, count = self.factors[self._allowed], min(window, last - self.updates)
            self.learn(count)
            quiet = count == window and abs(self.factors[self._allowed] - before).max() <= tolerance
        return Solution(self.values, self.policy, bool(quiet), self.updates)

    def _cluster(self, name: str, state: int) -> int:
        return int(self.partition[checks.whole(name, state, 0, len(self.partition) - 1)])


class QHat(Learner):
    """Heger's Q-hat learning: 1998, eq. 6, or with a partition eq. 8.

    Factors start at zero, and all move down by themselves when a negative cost shows that zero was
    too high.
    """

    _rule = updates.Q_HAT


class QLearning(Learner):
    """Watkins's Q-learning of expected costs. A pair's nth step size is 1/(1 + (1 - β)(n - 1))."""

    _rule = updates.Q_LEARNING


class ActorCritic(Learner):
    """The minimax actor-critic: 2003, §3, or with a partition eq. 5.1. Factors are γ-factors.

    `learn` and `settle` evaluate the policy, which only `improve` changes. An update of another
    action than the policy's is an actor update, so `exploration` keeps those rare; at 0 this is
    the simulation-based policy evaluation of Proposition 3.1.
    """

    _rule = updates.CRITIC

    def __init__(
        self, source: Any, discount: float, *, policy: ArrayLike | None = None, **options: Any
    ) -> None:
        """`policy` is the first action of each cluster; by default the lowest."""
        super().__init__(source, discount, **options)
        if policy is not None:
            clusters, actions = self.factors.shape
            self._policy[:] = checks.indices("policy", policy, actions, clusters)
            has = self._allowed[np.arange(clusters), self._policy]
            if not has.all():
                raise ModelError(f"the policy takes an action that state {has.argmin()} lacks")

    def improve(self, epsilon: float = 0.0) -> bool:
        """Unless ‖J_μ - TJ_μ‖ ≤ ε(1 - β), take the policy of eq. 3.20 and restart the factors.

        Returns whether it did.
        """
        gain = self.factors[np.arange(len(self._policy)), self._policy] - self.factors.min(axis=1)
        if gain.max() <= checks.real("epsilon", epsilon) * (1 - self.discount):
            return False
        self._policy[gain > 0] = self.factors[gain > 0].argmin(axis=1)
        self.factors[self._allowed] = self._least[0] / (1 - self.discount)
        self.visits[:] = 0
        return True

    def solve(
        self,
        *,
        epsilon: float = 1e-6,
        window: int | None = None,
        max_updates: int = 10**8,
        max_policies: int = 1000,
    ) -> Solution:
        """Settle and improve in turn: Proposition 3.3. `iterations` counts policies."""
        tolerance = checks.real("epsilon", epsilon) * (1 - self.discount) ** 2 / 10
        last = self.updates + checks.whole("max_updates", max_updates)
        for policies in range(1, checks.whole("max_policies", max_policies) + 1):  # noqa: B007
            left = last - self.updates
            evaluated = self.settle(window=window, tolerance=tolerance, max_updates=left)
            converged = evaluated.converged and not self.improve(epsilon)
            if converged or self.updates == last:
                break
        return Solution(evaluated.values, evaluated.policy, converged, policies)
