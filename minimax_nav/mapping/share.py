"""One vehicle's passes in one frame, and the union that keeps the latest of each cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minimax_nav.mapping.passes import PASS
from minimax_nav.mission.mission import Origin

# `serial` counts a vehicle's passes. It orders those with equal stamps, and with the place it
# tells one pass from another.
ROW = np.dtype([*PASS.descr, ("serial", "<f8")])
KEPT = 8  # passes of each cell
# Format version 1 did not say whose a reading was, so all of those make one share.
UNATTRIBUTED = 0
KEPT_UNATTRIBUTED = 13  # its twelve clear passes and its detection


class Header(NamedTuple):
    """Who took a share's passes, and what their numbers mean."""

    vehicle_id: int
    origin: Origin | None
    cell: float  # metres a side, on a lattice with a corner at x = y = 0
    threshold: float | None
    danger: str

    @property
    def kept(self) -> int:
        return KEPT_UNATTRIBUTED if self.vehicle_id == UNATTRIBUTED else KEPT

    def sort_key(self) -> tuple[object, ...]:
        origin = (self.origin.lat, self.origin.lon) if self.origin else ()
        threshold = () if self.threshold is None else (self.threshold,)
        return self.vehicle_id, origin, self.cell, threshold, self.danger

    def cells(self, rows: np.ndarray) -> np.ndarray:
        """Each row's cell as a complex number, since NumPy sorts those by x and then by y."""
        return np.floor(rows["x"] / self.cell) + 1j * np.floor(rows["y"] / self.cell)


@dataclass(frozen=True, eq=False)
class Share:
    header: Header
    rows: np.ndarray  # of ROW, read-only, by cell and then oldest first

    def __post_init__(self) -> None:
        self.rows.flags.writeable = False

    @classmethod
    def of(cls, header: Header, rows: np.ndarray) -> "Share":
        """From rows in any order."""
        return cls(header, rows.take(_survivors(header, rows)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Share):
            return NotImplemented
        return self.header == other.header and np.array_equal(_bits(self.rows), _bits(other.rows))

    @cached_property
    def latest(self) -> float:
        return float(self.rows["time"].max(initial=-np.inf))

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.header.cells(self.rows)

    def joined(self, other: "Share") -> tuple["Share", np.ndarray]:
        """The union with a share of the same header, and the rows that it has gained.

        Only the cells in which the two differ are sorted again.
        """
        theirs = self._unmatched(other)
        if not len(theirs):
            return self, theirs
        cells = np.unique(self.header.cells(theirs))
        first, last = (self._cells.searchsorted(cells, side) for side in ("left", "right"))
        touched = np.repeat(last - np.cumsum(last - first), last - first)
        touched += np.arange(len(touched))
        # Ours go last, so that ours is the one of two equal rows that survives.
        rivals = np.concatenate([theirs, self.rows.take(touched)])
        survivors = _survivors(self.header, rivals)
        gained = rivals.take(survivors[survivors < len(theirs)])
        if not len(gained):
            return self, gained
        winners = rivals.take(survivors)
        places = np.delete(self._cells, touched).searchsorted(self.header.cells(winners))
        rows = np.insert(np.delete(_whole(self.rows), touched), places, _whole(winners))
        return Share(self.header, rows.view(ROW)), gained

    def lacking(self, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that this share does not hold."""
        return rows[~np.isin(_whole(rows), _whole(self.rows))]

    def _unmatched(self, other: "Share") -> np.ndarray:
        """The other's rows, less those that stand at the same rank of the same cell here."""
        if not len(self.rows):
            return other.rows
        if self is other or self == other:
            return other.rows[:0]
        cells = other._cells
        rank = np.arange(len(cells)) - cells.searchsorted(cells)
        ours = self.rows.take(self._cells.searchsorted(cells) + rank, mode="clip")
        return other.rows[(_bits(ours) != _bits(other.rows)).any(axis=1)]


def _whole(rows: np.ndarray) -> np.ndarray:
    """Each row as one item, which NumPy copies and compares as bytes."""
    return rows.view(f"V{ROW.itemsize}")


def _bits(rows: np.ndarray) -> np.ndarray:
    """The fields as integers, under which even NaN and -0.0 have one place in an order."""
    return rows.view("<u8").reshape(-1, len(ROW.descr))


def _survivors(header: Header, rows: np.ndarray) -> np.ndarray:
    """Indices of the last version of each pass, for the last passes of each cell, in order.

    Both choices are maxima under one total order. So a row that loses here loses in any larger
    union too, which makes merging associative.
    """
    cells = header.cells(rows)
    x, y, time, level, alarms, penalty, serial = _bits(rows).T
    ties = time, serial, y, x, level, penalty, alarms
    order = np.lexsort((*ties, rows["serial"], rows["time"], cells.imag, cells.real))
    identity = np.array([x, y, serial])[:, order]
    by_pass = np.lexsort(identity)
    repeated = (identity[:, by_pass[:-1]] == identity[:, by_pass[1:]]).all(axis=0)
    order = np.delete(order, by_pass[:-1][repeated])
    cells = cells[order]
    crowded = np.flatnonzero(cells[: -header.kept] == cells[header.kept :])
    return np.delete(order, crowded)
