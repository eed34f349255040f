"""Worst-case dynamic programming and learning on finite problems. Costs are minimised.

"1998" is Jiang, Wu and Cybenko, *Minimax-Based Reinforcement Learning with State Aggregation*.
"2003" is Chakravorty and Hyland, *Minimax Reinforcement Learning*.

Names are imported on first use, so that a program compiles only the kernels that it needs.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "model": ("Model", "ModelError", "Solution"),
    "operator": ("gamma_factors", "minimax_operator"),
    "solvers": ("evaluate_policy", "policy_iteration", "value_iteration"),
    "goal": ("reach_goal",),
    "expected": ("expected_value_iteration",),
    "aggregation": ("WorstMember", "aggregate", "error_bound"),
    "learners": ("ActorCritic", "QHat", "QLearning"),
    "simulator": ("Simulator",),
    "plain": ("PythonSimulator", "model_from_step"),
    "gym": ("model_from_gymnasium",),
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
