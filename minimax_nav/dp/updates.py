"""The learners' update and choice of action. All three learners value a successor by `policy`.

Q-hat and Q-learning keep the policy greedy, so that value is the least factor. The critic leaves
the policy to the actor.
"""

import numpy as np

from minimax_nav.jit import kernel

Q_HAT, CRITIC, Q_LEARNING = range(3)
STATE, AGE, EPISODES, UPDATES = range(4)  # of a `cursor`: how far a learner has got
TINY = 1e-290  # keeps a factor that rises towards zero out of the slow subnormal numbers

# By cluster: factors and visits for each action, with infinite factors where it is not allowed;
# the policy; the allowed actions, and their count. Last, the least cost that the factors allow for.
Tables = tuple[np.ndarray, ...]
TABLES = (
    "Tuple((float64[:, ::1], int64[:, ::1], int64[::1], int32[:, ::1], int64[::1], float64[::1]))"
)


@kernel(f"int64({TABLES}, int64, float64, float64)", inline="always", _nrt=False)
def choose(tables: Tables, cluster: int, exploration: float, uniform: float) -> int:
    """Semi-uniform exploration (1998, §5), from one random number in [0, 1)."""
    _, _, policy, options, counts, _ = tables
    if uniform < exploration:
        count = counts[cluster]
        return options[cluster, min(int(uniform / exploration * count), count - 1)]
    return policy[cluster]


@kernel(
    f"void({TABLES}, int64, float64, int64, int64, float64, int64, boolean)",
    inline="always",
    _nrt=False,
)
def update(
    tables: Tables,
    rule: int,
    discount: float,
    cluster: int,
    action: int,
    cost: float,
    ahead: int,
    done: bool,
) -> None:
    """Learn from one transition: 1998, eq. 6 and 8; 2003, §3 and eq. 5.1; or Watkins's rule."""
    factors, visits, policy, _, _, least = tables
    if cost < least[0] and rule != Q_LEARNING:
        # A maximum never falls, so factors must stay below the truth. Lowering them all is as good
        # as having started lower. Doubling keeps this rare.
        lower = min(cost, 2 * least[0])
        for row in range(factors.shape[0]):
            for column in range(factors.shape[1]):
                factors[row, column] += (lower - least[0]) / (1 - discount)
        least[0] = lower
    target = cost if done else cost + discount * factors[ahead, policy[ahead]]
    old = factors[cluster, action]
    visits[cluster, action] += 1
    if rule == Q_LEARNING:
        target = old + (target - old) / (1 + (1 - discount) * (visits[cluster, action] - 1))
    elif target <= old + TINY:
        return
    factors[cluster, action] = target
    if rule != CRITIC and (action == policy[cluster] or target < old):
        best = 0
        for other in range(1, factors.shape[1]):
            best = other if factors[cluster, other] < factors[cluster, best] else best
        policy[cluster] = best
