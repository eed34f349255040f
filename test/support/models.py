"""Random finite problems, and plain solvers of them that share no code with the library.

A problem is `{state: {action: [(successor, cost, probability), ...]}}`.
"""

import math

import numpy as np

from minimax_nav.dp import Model

SEEDS = range(12)


def random_problem(seed, states=12, low=-5, high=10, every_action=False):
    """Up to three actions a state and three outcomes an action. Whole costs make ties."""
    rng = np.random.default_rng(seed)

    def outcomes():
        weights = 1 + rng.random(rng.integers(1, 4))
        return [(int(rng.integers(states)), cost(), weight / weights.sum()) for weight in weights]

    def cost():
        return float(rng.integers(low, high) if seed % 2 else rng.uniform(low, high))

    def actions():
        return range(3) if every_action else rng.permutation(3)[: rng.integers(1, 4)].tolist()

    return {state: {action: outcomes() for action in actions()} for state in range(states)}


def as_model(problem):
    rows = [
        (state, action, *outcome)
        for state, actions in problem.items()
        for action, outcomes in actions.items()
        for outcome in outcomes
    ]
    return Model.from_transitions(*np.random.default_rng(0).permutation(rows).T)


def random_partition(seed, states=12, clusters=4):
    return np.random.default_rng(seed).permutation(states) % clusters


def worst(outcomes, values, discount):
    return max(cost + discount * values[ahead] for ahead, cost, _ in outcomes)


def mean(outcomes, values, discount):
    return sum(chance * (cost + discount * values[ahead]) for ahead, cost, chance in outcomes)


def backup(problem, values, discount, criterion=worst):
    return [
        min(criterion(outcomes, values, discount) for outcomes in problem[state].values())
        for state in range(len(problem))
    ]


def fixed_point(operator, size):
    values, before = [0.0] * size, [math.inf] * size
    while max(abs(a - b) for a, b in zip(values, before, strict=True)) > 1e-11:
        values, before = operator(values), values
    return np.array(values)


def solve(problem, discount, criterion=worst):
    return fixed_point(lambda values: backup(problem, values, discount, criterion), len(problem))


def factors(problem, values, discount, actions=3):
    table = np.full((len(problem), actions), np.inf)
    for state, choices in problem.items():
        for action, outcomes in choices.items():
            table[state, action] = worst(outcomes, values, discount)
    return table


def under(problem, policy):
    return {state: {policy[state]: actions[policy[state]]} for state, actions in problem.items()}


def clustered(problem, partition):
    """Each cluster has every outcome of its members, who must all have the same actions."""
    merged = {}
    for state, actions in problem.items():
        for action, outcomes in actions.items():
            pooled = merged.setdefault(int(partition[state]), {}).setdefault(action, [])
            pooled += [(partition[ahead], cost, chance) for ahead, cost, chance in outcomes]
    return merged
