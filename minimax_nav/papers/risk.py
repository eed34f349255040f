"""2003, Figure 1: the least expected cost risks never arriving; the best worst case does not."""

import numpy as np

from minimax_nav.dp.expected import expected_value_iteration
from minimax_nav.dp.learners import QHat, QLearning
from minimax_nav.dp.model import Model
from minimax_nav.dp.solvers import evaluate_policy, value_iteration
from minimax_nav.papers import Result, Table, picture

START, STUCK, GOAL = range(3)
FAST, SLOW = range(2)
MOVES = ("fast", "slow")
DISCOUNT = 0.95
UPDATES = 1_000_000


def risk_model() -> Model:
    rows = [
        (START, FAST, GOAL, 10, 1),
        (START, SLOW, GOAL, 1, 0.9),
        (START, SLOW, STUCK, 1, 0.1),
        (STUCK, 0, STUCK, 1, 1),
        (GOAL, 0, GOAL, 0, 1),
    ]
    return Model.from_transitions(*np.transpose(rows))


def costs_of(model: Model, move: int, discount: float) -> tuple[float, float]:
    """The expected and the worst cost of a move from the start."""
    policy = [move, 0, 0]
    expected = expected_value_iteration(model.only(model.pairs(policy)), discount)
    return expected.values[START], evaluate_policy(model, policy, discount).values[START]


def run(seed: int) -> Result:
    model = risk_model()
    costs = np.transpose([costs_of(model, move, DISCOUNT) for move in (FAST, SLOW)])
    criteria = (
        ("expected", "slow", expected_value_iteration, QLearning),
        ("worst_case", "fast", value_iteration, QHat),
    )
    table: Table = [("criterion", "published", "solved", "learned", "cost of fast", "cost of slow")]
    figures: dict[str, object] = {"discount": DISCOUNT}
    for (name, published, solver, kind), (fast, slow) in zip(criteria, costs, strict=True):
        learner = kind(model, DISCOUNT, seed=seed)
        learner.learn(UPDATES)
        solved, learned = (MOVES[by.policy[START]] for by in (solver(model, DISCOUNT), learner))
        table.append(
            (name.replace("_", " "), published, solved, learned, f"{fast:.2f}", f"{slow:.2f}")
        )
        figures[name] = {"choice": solved, "learned": learned, "fast": fast, "slow": slow}
    notes = [
        f"The paper gives no discount here. This is at {DISCOUNT}: at the 0.9 of its UAV example "
        "the two moves tie in the worst case. Q-learning and Q-hat each made "
        f"{UPDATES:,} updates."
    ]
    discounts = np.linspace(0.8, 0.97, 35)
    curves = [[costs_of(model, move, beta) for beta in discounts] for move in (FAST, SLOW)]
    title = "Chakravorty and Hyland (2003), Figure 1: worst case against expected cost"
    return Result(title, table, notes, figures, picture("risk", discounts, np.array(curves)))
