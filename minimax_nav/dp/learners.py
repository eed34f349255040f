"""Learners that need no model: Q-hat, the minimax actor-critic, and Q-learning for contrast."""

from numbers import Number
from typing import Any

import numpy as np

from minimax_nav.dp import checks, updates
from minimax_nav.dp.checks import MAX_COST
from minimax_nav.dp.model import Model, ModelError, Solution
from minimax_nav.dp.names import NUMBERS, Numbers
from minimax_nav.dp.plain import named_table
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
    if not hasattr(source, "compiled"):
        raise ModelError(
            f"the source is a {type(source).__name__}; allowed: a Model, a Simulator, "
            "a PythonSimulator, a Gymnasium environment, or (states, actions)"
        )
    return source


def _bare(states: Any, actions: Any) -> tuple[Numbers, np.ndarray]:
    """The names and the allowed actions of a problem that has no source."""
    if isinstance(states, Number):
        return NUMBERS, checks.allowed(states, actions)
    return named_table(states, actions)


class Learner:
    """A table of factors, `[cluster, action]`, and a policy.

    `source` is a `Model`, a simulator or a Gymnasium environment for `learn` to run; or
    `(states, actions)`, as counts or as names, to be given each transition through `update`. With
    probability `exploration` an action is drawn uniformly, else it is the policy's. With a
    `partition`, the states of a cluster share their factors; without, each state is a cluster.
    """

    _rule: int
    _clusters: Numbers
    partition: np.ndarray

    def __init__(
        self,
        source: Any,
        discount: float,
        *,
        exploration: float = 0.2,
        partition: Any = None,
        seed: int | np.random.Generator = 0,
    ) -> None:
        self.discount = checks.discount(discount)
        self.exploration = checks.real("exploration", exploration, 0, 1)
        self._source: Any = None if isinstance(source, tuple | list) else _open(source)
        names, allowed = (
            (self._source.names, self._source.allowed) if self._source else _bare(*source)
        )
        self._names: Numbers = names
        self._data = self._source and self._source.data.copy()
        states = len(allowed)
        self.partition, self._clusters = (
            (np.arange(states, dtype=np.uint32), self._names)
            if partition is None
            else self._names.read_partition(partition, states)
        )
        self._allowed = checks.shared_actions(allowed, self.partition, self._clusters.of)
        self._factors = np.where(self._allowed, 0.0, np.inf)
        self._visits = np.zeros(self._factors.shape, np.int64)
        self._policy, self._least = self._allowed.argmax(axis=1), np.zeros(1)
        options = np.argsort(~self._allowed, axis=1, kind="stable").astype(np.int32)
        counts = self._allowed.sum(axis=1)
        self._tables = self._factors, self._visits, self._policy, options, counts, self._least
        self._rng = np.random.default_rng(seed)
        self._cursor = np.array([-1, 0, 0, 0])

    @property
    def values(self) -> Any:
        """The factor of the policy's action, for each state."""
        values = self._factors[self.partition, self._policy[self.partition]]
        values[list(self._names.ends)] = 0
        return self._names.values(values)

    @property
    def policy(self) -> Any:
        return self._names.policy(self._policy[self.partition])

    @property
    def factors(self) -> Any:
        return self._clusters.table(self._factors, self._allowed)

    @property
    def visits(self) -> Any:
        """Of each factor. One that has had none means nothing."""
        return self._clusters.table(self._visits, self._allowed)

    @property
    def episodes(self) -> int:
        return int(self._cursor[EPISODES])

    @property
    def updates(self) -> int:
        return int(self._cursor[UPDATES])

    def act(self, state: Any) -> Any:
        """The policy's action, or an exploratory one."""
        cluster = int(self.partition[self._number("state", state)])
        chosen = updates.choose(self._tables, cluster, self.exploration, self._rng.random())
        return self._names.action(chosen)

    def update(
        self, state: Any, action: Any, cost: float, successor: Any, terminated: bool = False
    ) -> None:
        """Learn from one transition."""
        names, state = self._names, self._number("state", state)
        here = int(self.partition[state])
        action = names.read_action(state, action, self._factors.shape[1])
        if not self._allowed[here, action]:
            raise names.lacks(state, names.action(action))
        try:
            successor = self._number("successor", successor)
            cost = checks.real("cost", cost, -MAX_COST)
        except ModelError as error:
            raise ModelError(f"{names.pair(state, action)}: {error}") from None
        ahead, done = int(self.partition[successor]), bool(terminated) or successor in names.ends
        updates.update(self._tables, self._rule, self.discount, here, action, cost, ahead, done)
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
        from minimax_nav.dp.walk import walk  # here, so that only `learn` compiles it

        source = self._source
        run: Any = walk if source.compiled else getattr(walk, "py_func", walk)
        while self.updates < last_update and self.episodes < last_episode:
            behaved, state, cost = run(
                *(source.reset, source.step, self._data, self._rng, source.horizon, self._cursor),
                *(self._tables, self.partition, self._rule, self.discount, self.exploration),
                *(min(last_update, self.updates + CHUNK), last_episode),
            )
            if not behaved:
                checks.whole("a state that the source gave", state, 0, len(self.partition) - 1)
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
            before, count = self._factors[self._allowed], min(window, last - self.updates)
            self.learn(count)
            quiet = (
                count == window and abs(self._factors[self._allowed] - before).max() <= tolerance
            )
        return Solution(self.values, self.policy, bool(quiet), self.updates)

    def _number(self, role: str, state: Any) -> int:
        return self._names.read_state(role, state, len(self.partition))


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

    def __init__(self, source: Any, discount: float, *, policy: Any = None, **options: Any) -> None:
        """`policy` is the first action of each cluster; by default the lowest."""
        super().__init__(source, discount, **options)
        if policy is not None:
            clusters, actions = self._factors.shape
            self._policy[:] = self._clusters.read_policy(policy, clusters, actions)
            has = self._allowed[np.arange(clusters), self._policy]
            if not has.all():
                cluster = int(has.argmin())
                raise self._clusters.lacks(cluster, self._names.action(self._policy[cluster]))

    def improve(self, epsilon: float = 0.0) -> bool:
        """Unless ‖J_μ - TJ_μ‖ ≤ ε(1 - β), take the policy of eq. 3.20 and restart the factors.

        Returns whether it did.
        """
        gain = self._factors[np.arange(len(self._policy)), self._policy] - self._factors.min(axis=1)
        if gain.max() <= checks.real("epsilon", epsilon) * (1 - self.discount):
            return False
        self._policy[gain > 0] = self._factors[gain > 0].argmin(axis=1)
        self._factors[self._allowed] = self._least[0] / (1 - self.discount)
        self._visits[:] = 0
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
