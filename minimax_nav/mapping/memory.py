"""What has been learned, as a value that can be saved, sent and merged."""

from dataclasses import dataclass, field

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Area, Origin

# One row for each spot where a reading was taken. Every field after x and y merges by maximum,
# so the order, repeats and grouping of merges make no difference.
SPOT = np.dtype(
    [
        ("x", "<f8"),
        ("y", "<f8"),
        ("worst", "<f8"),  # the worst penalty sensed there, 0 to MAX_PENALTY
        ("sensed_at", "<f8"),  # when a penalty was last sensed there; 0 if `worst` is
        ("clear_at", "<f8"),  # when it last read clear; 0 if `clears` is
        ("clears", "<u1"),  # on how many passes it read clear
    ]
)


READINGS = ("worst", "sensed_at", "clear_at", "clears")


class MemoryMismatch(InputError):
    """A memory belongs to another area."""


@dataclass(frozen=True, eq=False)
class Memory:
    area: Area
    origin: Origin | None
    spots: np.ndarray  # of SPOT, sorted by x and then y
    # One vehicle's own learning, such as its motion model, as named arrays of finite float64.
    # A learner checks the shapes of those it knows, and ignores the rest.
    vehicle: dict[str, np.ndarray] = field(default_factory=dict)

    def check_place(self, area: Area, origin: Origin | None) -> None:
        """Raise `MemoryMismatch` unless this memory is of that piece of ground."""
        if not np.allclose(self.area.x + self.area.y, area.x + area.y, rtol=0, atol=1e-6):
            raise MemoryMismatch(f"the memory is of the area {self.area}, not of {area}")
        if self.origin != origin:
            raise MemoryMismatch(f"the memory's origin is {self.origin}, not {origin}")

    def merged(self, *others: "Memory") -> "Memory":
        """The zones that any of the memories sensed, with this one's vehicle."""
        for other in others:
            other.check_place(self.area, self.origin)
        rows = np.concatenate([memory.spots for memory in (self, *others)])
        rows = rows[np.lexsort((rows["y"], rows["x"]))]
        first = np.ones(len(rows), bool)
        first[1:] = (np.diff(rows["x"]) != 0) | (np.diff(rows["y"]) != 0)
        spots = rows[first]
        for name in READINGS:
            spots[name] = np.maximum.reduceat(rows[name], np.flatnonzero(first))
        return Memory(self.area, self.origin, spots, self.vehicle)
