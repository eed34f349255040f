"""1998, Table 1: Q-hat learning of Howard's replacement problem, with and without aggregation."""

import numpy as np

from minimax_nav.dp.aggregation import aggregate
from minimax_nav.dp.expected import expected_value_iteration
from minimax_nav.dp.learners import QHat
from minimax_nav.dp.solvers import value_iteration
from minimax_nav.papers import Result, Table, picture
from minimax_nav.papers.howard import KEEP, OLDEST, replacement_model

# By number of clusters: the error in per cent, and the updates before convergence.
PUBLISHED = {40: (0.0, 932_125), 20: (2.50, 345_321), 10: (5.87, 149_532)}
# The paper prints none of these.
DISCOUNT = 0.97
EXPLORATION = 0.5
CENT = 0.01
QUIET_UPDATES = 1_000_000
STRIDE = 1000


def converge(learner: QHat) -> int:
    """Learn until the values are quiet. Returns the update at which they last moved by a cent."""
    values, moved_at = learner.values, 0
    while learner.updates - moved_at < QUIET_UPDATES:
        learner.learn(STRIDE)
        if abs(learner.values - values).max() > CENT:
            values, moved_at = learner.values, learner.updates
    return moved_at


def run(seed: int) -> Result:
    model = replacement_model()
    exact = value_iteration(model, DISCOUNT).values
    table: Table = [
        ("states", "error: published", "ours", "updates: published", "ours", "from exact")
    ]
    errors, updates, gaps, curves = {}, {}, {}, {}
    for clusters, (error, count) in PUBLISHED.items():
        key, partition = str(clusters), np.arange(OLDEST) * clusters // OLDEST
        learner = QHat(model, DISCOUNT, exploration=EXPLORATION, partition=partition, seed=seed)
        updates[key], curves[key] = converge(learner), learner.values
        solved = value_iteration(aggregate(model, partition), DISCOUNT).values[partition]
        errors[key] = float(100 * abs(learner.values / exact - 1).max())
        gaps[key] = float(abs(learner.values - solved).max())
        shown = f"{error:.2f}%", f"{errors[key]:.2f}%", f"{count:,}", f"{updates[key]:,}"
        table.append((key, *shown, f"${gaps[key]:.2f}"))

    policy = expected_value_iteration(model, 0.999).policy
    buy = int(policy[-1]) - 1
    trade = buy + 1 + int(np.argmax(policy[buy:] != KEEP))
    notes = [
        f"Q-hat learning at discount {DISCOUNT}, with a random action at the rate {EXPLORATION}. "
        f"It stops once no value has moved by a cent in {QUIET_UPDATES:,} updates; the count is of "
        f"those before that, to the next {STRIDE:,}. The last column is the largest gap between "
        "the learned values and the exact solution of eq. 9.",
        f"Expected cost at discount 0.999: buy at {buy} quarters, trade at {trade}. "
        "Howard (1960): buy at 12, trade at 26.",
    ]
    figures = {
        "error_percent": errors,
        "updates": updates,
        "gap_to_exact": gaps,
        "published_error_percent": {str(key): row[0] for key, row in PUBLISHED.items()},
        "published_updates": {str(key): row[1] for key, row in PUBLISHED.items()},
        "discount": DISCOUNT,
        "exploration": EXPLORATION,
        "expected_cost_policy": {"buy_at": buy, "trade_at": trade},
    }
    title = "Jiang, Wu and Cybenko (1998), Table 1: automobile replacement"
    return Result(title, table, notes, figures, picture("replacement", exact, curves))
