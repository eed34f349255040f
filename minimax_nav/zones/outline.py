"""The true outlines of hard limits, as straight edges. It needs only numpy."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

AX, AY, BX, BY, RADIUS = range(5)  # an edge; a disc is an edge of no length, with a radius


def _none() -> np.ndarray:
    return np.empty((0, 5))


@dataclass(frozen=True, eq=False)
class Outline:
    """Forbidden ground lies to the left of each edge. Zones may overlap, and so may fences."""

    zones: np.ndarray = field(default_factory=_none)  # to stay out of
    fences: np.ndarray = field(default_factory=_none)  # to stay in
    fence_count: int = 0  # the vehicle must be inside every one

    @classmethod
    def joined(cls, parts: Iterable["Outline"]) -> "Outline":
        parts = [cls(), *parts]
        return cls(
            np.concatenate([part.zones for part in parts]),
            np.concatenate([part.fences for part in parts]),
            sum(part.fence_count for part in parts),
        )


def edges(starts: np.ndarray, ends: np.ndarray, radii: np.ndarray | float = 0.0) -> np.ndarray:
    """From (n, 2) arrays."""
    return np.column_stack([starts, ends, np.broadcast_to(radii, len(starts))])


def edge_count(marked: np.ndarray) -> int:
    """At least as many as `round_cells` gives inside the array."""
    across, along = marked[1:] != marked[:-1], marked[:, 1:] != marked[:, :-1]
    return int(np.count_nonzero(across) + np.count_nonzero(along))


def round_cells(marked: np.ndarray, corner: complex, step_i: complex, step_j: complex) -> Outline:
    """Of the marked cells `[i, j]`. `step_j` is to the left of `step_i`."""
    padded, found = np.pad(marked, 1).view(np.int8), []
    for cells, swapped in ((padded, False), (padded.T, True)):
        rises = cells[1:] - cells[:-1]
        for side in (1, -1):
            on = rises == side
            line, at = np.nonzero(on[:, 1:] != on[:, :-1])
            first, last = (
                (at[k::2], line[::2]) if swapped else (line[::2], at[k::2]) for k in (0, 1)
            )
            ends = [corner + i * step_i + j * step_j for i, j in (first, last)]
            a, b = ends if (side > 0) == swapped else ends[::-1]
            found.append(
                edges(np.column_stack([a.real, a.imag]), np.column_stack([b.real, b.imag]))
            )
    return Outline(np.concatenate(found))
