"""2003, Figure 6: a perfect partition with an error of any size, and Proposition 5.2 without it."""

import numpy as np

from minimax_nav.dp.aggregation import WorstMember, error_bound
from minimax_nav.dp.learners import ActorCritic
from minimax_nav.dp.model import Model
from minimax_nav.dp.solvers import value_iteration
from minimax_nav.papers import Result, Table, picture

STAY, MOVE = range(2)
PARTITION = (0, 0, 1)
# The paper gives only inequalities, which these meet.
DISCOUNT = 0.9
C1 = 10.0
C2 = (20.0, 100.0, 1000.0, 10_000.0)


def trap_model(c2: float) -> Model:
    """Moving costs c1 or c2. Staying for ever costs 2 c2 in state 1, and c1 in state 2."""
    rows = [
        (0, STAY, 0, 2 * c2 * (1 - DISCOUNT)),
        (0, MOVE, 2, C1),
        (1, STAY, 1, C1 * (1 - DISCOUNT)),
        (1, MOVE, 2, c2),
        (2, STAY, 2, 0),
    ]
    return Model.from_transitions(*np.transpose(rows))


def run(seed: int) -> Result:
    table: Table = [
        ("c2", "Prop. 5.1 error: published", "ours", "Prop. 5.2 error: published", "ours")
    ]
    cases = []
    for c2 in C2:
        model = trap_model(c2)
        exact = value_iteration(model, DISCOUNT).values
        learner = ActorCritic(model, DISCOUNT, partition=PARTITION, seed=seed)
        one_action, worst_member = (
            float(abs(scheme.solve().values - exact).max())
            for scheme in (learner, WorstMember(model, PARTITION, DISCOUNT))
        )
        cases.append(
            {
                "c2": c2,
                "one_action_error": one_action,
                "worst_member_error": worst_member,
                "bound": error_bound(exact, PARTITION, DISCOUNT),
            }
        )
        shown = c2 - C1, one_action, 0, worst_member
        table.append((f"{c2:,.0f}", *(f"{error:,.2f}" for error in shown)))
    notes = [
        f"The published errors are the formulas c2 - c1 and 0; here c1 = {C1:g} and the discount "
        f"is {DISCOUNT}. Ours for Prop. 5.1 is learned by the aggregated actor-critic. Both states "
        f"of the cluster are worth {C1:g}, so the bound of Prop. 5.2 is 0."
    ]
    title = "Chakravorty and Hyland (2003), Figure 6: the error of state aggregation"
    figures = {"discount": DISCOUNT, "c1": C1, "cases": cases}
    return Result(title, table, notes, figures, picture("aggregation", cases))
