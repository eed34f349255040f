"""Timing helpers, and the row that every benchmark yields."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement. `target` is the least wanted value of `ratio`."""

    work: str
    ours: float
    unit: str = "s"  # "s" is scaled for display
    peer_name: str = ""
    peer: float | None = None
    target: float | None = None
    higher_is_better: bool = False

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer we are."""
        if self.peer is None:
            return None
        better, worse = (self.peer, self.ours) if self.higher_is_better else (self.ours, self.peer)
        return worse / better if better else float("inf")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest wall time of `repeats` calls."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best
