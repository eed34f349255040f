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


def seconds(
    work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The shortest time of `repeats` calls; wall time unless `clock` is another."""
    best = float("inf")
    for _ in range(repeats):
        start = clock()
        work()
        best = min(best, clock() - start)
    return best
