import subprocess
import sys

import numpy as np
import pytest

from minimax_nav.dp import Model, ModelError, evaluate_policy, value_iteration

GOOD = {"state": [0, 0, 1], "action": [0, 2, 0], "successor": [1, 0, 1], "cost": [3, 1, 0]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"state": [0, 0, 2]}, "state 1 has no action"),
        ({"state": [0, 0, 2_000_000_000]}, "state 1 has no action"),
        ({"states": 3}, "state 2 has no action"),
        ({"successor": [1, 2, 1]}, r"successor\[1\] is 2, out of range"),
        ({"successor": [1, -1, 1]}, r"successor\[1\] is -1, out of range"),
        ({"successor": [1, 0.5, 1]}, r"successor\[1\] is 0.5"),
        ({"state": [0, np.nan, 1]}, r"state\[1\] is nan"),
        ({"action": [0, -2, 0]}, r"action\[1\] is -2"),
        ({"cost": [3, np.nan, 0]}, r"cost\[1\] is NaN"),
        ({"cost": [3, 1, -np.inf]}, r"cost\[2\] is -inf"),
        ({"cost": [3, 1]}, "cost has 2 entries; expected 3"),
        ({"cost": ["a", "b", "c"]}, "cost is not a one-dimensional array of numbers"),
        ({"cost": [[3], [1, 2], [0]]}, "cost is not a one-dimensional array of numbers"),
        ({"probability": [1, 0.5, 1]}, "action 2 in state 0 sum to 0.5"),
        ({"probability": [1, -1, 1]}, r"probability\[1\] is -1"),
        ({name: [] for name in GOOD}, "the number of transitions is 0"),
    ],
)
def test_a_malformed_model_is_refused_by_name(change, message):
    with pytest.raises(ModelError, match=message):
        Model.from_transitions(**GOOD | change)


@pytest.mark.parametrize("discount", [1, 1.5, -0.1, np.nan, None, "0.9"])
def test_a_discount_out_of_range_is_refused(discount):
    with pytest.raises(ModelError, match=f"discount is {discount}"):
        value_iteration(Model.from_transitions(**GOOD), discount)


def test_a_policy_with_an_action_that_its_state_lacks_is_refused():
    with pytest.raises(ModelError, match="action 1, which state 0 lacks"):
        evaluate_policy(Model.from_transitions(**GOOD), [1, 0], 0.9)


def test_an_outcome_of_probability_zero_is_not_the_worst_case():
    model = Model.from_transitions([0, 0], [0, 0], [0, 0], [1, 99], [1, 0])
    assert value_iteration(model, 0.5).values == pytest.approx([2])


def test_a_model_cannot_be_changed_after_its_checks():
    given = {name: np.array(values, np.uint32) for name, values in GOOD.items()}
    model = Model.from_transitions(**given)
    given["successor"][:] = 99
    assert model.successor.tolist() == GOOD["successor"]
    with pytest.raises(ValueError, match="read-only"):
        model.successor[0] = 99


def test_building_a_model_loads_no_compiler():
    script = "import sys; from minimax_nav.dp import Model; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
