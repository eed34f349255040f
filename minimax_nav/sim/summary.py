"""A campaign's figures. One world's flights depend on each other, so a world is one sample."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
FAULTS = ("left_area", "entered_known_zone", "broke_bound", "ran_out")

Interval = tuple[float | None, float | None]  # None: too few worlds to tell


class Figures(NamedTuple):
    mean: float
    mean_interval: Interval
    p99: float  # one world in a hundred is worse
    p99_interval: Interval
    worst: float


def cost_figures(values: np.ndarray) -> Figures:
    """For a measure that is never negative, and where more is worse."""
    return Figures(*_mean(values, 0.0), *_p99(np.sort(values)), float(values.max()))


def clearance_figures(values: np.ndarray) -> Figures:
    """For a measure of either sign, where less is worse."""
    p99, (better, worse) = _p99(np.sort(values)[::-1])
    return Figures(*_mean(values, -math.inf), p99, (worse, better), float(values.min()))


def share_figures(values: np.ndarray) -> Figures:
    """For a share, where less is worse. Clopper and Pearson's interval never has zero width."""
    good, bad = float(values.sum()), float((1 - values).sum())
    low = float(special.betaincinv(good, bad + 1, _TAIL)) if good else 0.0
    high = float(special.betaincinv(good + 1, bad, 1 - _TAIL)) if bad else 1.0
    return clearance_figures(values)._replace(mean_interval=(low, high))


def _mean(values: np.ndarray, floor: float) -> tuple[float, Interval]:
    count, mean = len(values), float(values.mean())
    if count < 2:
        return mean, (None, None)
    half = float(special.stdtrit(count - 1, 1 - _TAIL) * values.std(ddof=1)) / math.sqrt(count)
    return mean, (max(mean - half, floor), mean + half)


def _p99(ordered: np.ndarray) -> tuple[float, Interval]:
    """From values sorted best first. The ranks are binomial whatever the distribution is."""
    count = len(ordered)
    low, high = np.searchsorted(special.bdtr(np.arange(count + 1), count, 0.99), [_TAIL, 1 - _TAIL])
    return float(ordered[math.ceil(0.99 * count) - 1]), (
        float(ordered[low - 1]) if low > 0 else None,
        float(ordered[high]) if high < count else None,
    )


def measures(scores: np.ndarray) -> dict[str, Figures]:
    """The figures, over the worlds, of a `Campaign`'s scores."""
    figures = {
        "arrival": share_figures(scores["arrived"].mean(axis=1)),
        "exposure": cost_figures(scores["exposure"].sum(axis=1)),
        "first_exposure": cost_figures(scores["exposure"][:, 0]),
        "last_exposure": cost_figures(scores["exposure"][:, -1]),
        "time": cost_figures(scores["time"].mean(axis=1)),
        "longest_time": cost_figures(scores["time"].max(axis=1)),
        "clearance": clearance_figures(scores["clearance"].min(axis=1)),
    }
    if scores["lines"].any():
        figures["lines"] = clearance_figures(scores["lines"].mean(axis=1))
    if np.isfinite(scores["margin"]).all():
        figures["came_home"] = cost_figures(scores["came_home"].mean(axis=1))
        figures["margin"] = clearance_figures(scores["margin"].min(axis=1))
    return figures


def fault_counts(scores: np.ndarray) -> dict[str, int]:
    """How many flights went wrong in each way."""
    limited = np.isfinite(scores["margin"]).any()
    counts = {name: int(scores[name].sum()) for name in FAULTS if limited or name != "ran_out"}
    return {"out_of_time": int(_out_of_time(scores).sum())} | counts


def _out_of_time(scores: np.ndarray) -> np.ndarray:
    return ~(scores["arrived"] | scores["came_home"])


def share_beyond_worst(worlds: int) -> float:
    """With `CONFIDENCE`, no larger a share of all worlds is worse than the worst of these."""
    return 1 - (1 - CONFIDENCE) ** (1 / worlds)


def faulty(scores: np.ndarray) -> np.ndarray:
    """Which flights went wrong in any way."""
    return np.logical_or.reduce([_out_of_time(scores), *(scores[name] for name in FAULTS)])


def worst_worlds(scores: np.ndarray, count: int) -> list[int]:
    """Those with the most faulty flights first; then by exposure, and by time."""
    keys = [-key.sum(axis=1) for key in (scores["time"], scores["exposure"], faulty(scores))]
    return [int(number) for number in np.lexsort(keys)[:count]]
