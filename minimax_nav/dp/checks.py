"""Checks of arguments. The kernels check no bounds, so everything passes through here first."""

import reprlib
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minimax_nav.errors import InputError

MAX_INDEX = 2**31 - 1
MAX_COST = 1e100  # so that no sum of costs overflows
MAX_VALUE = MAX_COST**2
MAX_TABLE = 2**28

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80
_short.maxtuple = 12
shown = _short.repr


class ModelError(InputError):
    """A model, or an argument of a solver or learner, is malformed."""


def column(name: str, given: ArrayLike, length: int | None = None) -> np.ndarray:
    """A one-dimensional array of real numbers."""
    try:
        array = np.asarray(given)
    except ValueError:
        array = np.asarray(None)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        hint = "; model_from_step takes names" if name in ("state", "action", "successor") else ""
        raise ModelError(f"{name} is not a one-dimensional array of numbers{hint}")
    if length is not None and len(array) != length:
        raise ModelError(f"{name} has {len(array)} entries; expected {length}")
    return array


def indices(name: str, given: ArrayLike, count: int, length: int | None = None) -> np.ndarray:
    """A new array of whole numbers from 0 to `count` - 1."""
    array = column(name, given, length)
    whole = array.dtype.kind != "f" or (array == np.floor(array)).all()
    if len(array) and not (whole and array.min() >= 0 and array.max() < count):
        row = np.argmin((array >= 0) & (array < count) & (array == np.floor(array)))
        raise ModelError(
            f"{name}[{row}] is {array[row]}, out of range; "
            f"allowed: a whole number from 0 to {count - 1}"
        )
    return array.astype(np.uint32)


def reals(
    name: str, given: ArrayLike, length: int, low: float = -MAX_COST, high: float = MAX_COST
) -> np.ndarray:
    """A new array of finite numbers."""
    array = column(name, given, length).astype(np.float64)
    if not (array.min() >= low and array.max() <= high):
        row = np.argmin((array >= low) & (array <= high))
        shown = "NaN" if np.isnan(array[row]) else array[row]
        raise ModelError(
            f"{name}[{row}] is {shown}; allowed: a finite number from {low:g} to {high:g}"
        )
    return array


def values(given: ArrayLike, states: int) -> np.ndarray:
    """A new array with a cost-to-go for each state."""
    return reals("values", given, states, -MAX_VALUE, MAX_VALUE)


def real(name: str, value: Any, low: float = 0.0, high: float = MAX_COST) -> float:
    # The concrete types come first since they are much quicker to check.
    if not (isinstance(value, (float, int, Real)) and low <= float(value) <= high):
        given = shown(value) if isinstance(value, str) else value
        raise ModelError(f"{name} is {given}; allowed: a number from {low:g} to {high:g}")
    return float(value)


def whole(name: str, value: Any, low: int = 1, high: int = 2**62) -> int:
    integral = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not (integral and low <= value <= high):
        raise ModelError(f"{name} is {value}; allowed: a whole number from {low} to {high}")
    return int(value)


def discount(value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < 1):
        raise ModelError(
            f"discount is {value}, out of range; allowed: at least 0 and below 1 "
            "(reach_goal solves undiscounted problems)"
        )
    return float(value)


def partition(labels: ArrayLike, states: int) -> np.ndarray:
    """The cluster of each state. Clusters are numbered from 0, and none is empty."""
    cluster = indices("partition", labels, states, states)
    sizes = np.bincount(cluster)
    if not sizes.all():
        raise ModelError(f"cluster {sizes.argmin()} of the partition has no state")
    return cluster


def table_shape(states: Any, actions: Any) -> tuple[int, int]:
    shape = whole("states", states), whole("actions", actions)
    if shape[0] * shape[1] > MAX_TABLE:
        raise ModelError(
            f"a table of {states:,} states by {actions:,} actions is over the limit of "
            f"{MAX_TABLE:,} entries"
        )
    return shape


def shared_actions(
    allowed: np.ndarray, cluster: np.ndarray, name: Callable[[int], str]
) -> np.ndarray:
    """Which actions every member of each cluster has, as `[cluster, action]`."""
    shared = np.ones((cluster.max() + 1, allowed.shape[1]), bool)
    state, action = np.nonzero(~allowed)
    shared[cluster[state], action] = False
    if not shared.any(axis=1).all():
        empty = int(shared.any(axis=1).argmin())
        raise ModelError(f"the states of cluster {name(empty)} share no action")
    return shared


def allowed(states: Any, actions: Any, given: ArrayLike | None = None) -> np.ndarray:
    """Which actions each state has, as `[state, action]`: all of them, unless given."""
    shape = table_shape(states, actions)
    table = np.ones(shape, bool) if given is None else np.array(given, bool)
    if table.shape != shape:
        raise ModelError(f"allowed has the shape {table.shape}; expected {shape}")
    if not table.any(axis=1).all():
        raise ModelError(f"state {table.any(axis=1).argmin()} has no action")
    return table
