"""The readings that a vehicle has taken, on a lattice of spots that belongs to the area.

The lattice follows the size of a zone, not the exemplar grid, so a coarse grid still knows which
side of a cell read clear, and a memory outlives a change of grid.
"""

import math

import numpy as np

from minimax_nav.mapping.memory import READINGS, SPOT, Memory
from minimax_nav.mission.mission import Mission

SPOTS_A_RADIUS = 8
MAX_CLEARS = 12  # more passes than this add nothing


class Evidence:
    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        radius = min(mission.zone_radius, max(mission.area.size) / 2)
        self.spot_size = radius / SPOTS_A_RADIUS
        nx, ny = (max(round(side / self.spot_size), 2) for side in mission.area.size)
        self.lattice = mission.area.grid(nx, ny)
        self.worst = np.zeros((nx, ny))
        self.sensed_at = np.zeros((nx, ny))
        self.clear_at = np.zeros((nx, ny))
        self.clears = np.zeros((nx, ny), np.uint8)
        self.active = np.zeros((nx, ny), np.float32)  # `worst`, less what has been forgotten
        self.changed: list[tuple[int, int]] = []  # spots where `active` did; a learner empties it
        self.detection: tuple[float, float] | None = None  # where our own latest change was
        self.forgets = mission.forget_after is not None
        self.revision = 0
        self._lifetime = mission.forget_after or math.inf
        self._next_expiry = self._spared_from = math.inf
        self._last_clear = (-1, -1)

    def record(self, clock: float, x: float, y: float, penalty: float) -> None:
        if not self.lattice.contains(x, y):
            return
        spot = self.lattice.cell(x, y)
        if penalty > 0:
            self.sensed_at[spot] = clock
            self._next_expiry = min(self._next_expiry, clock + self._lifetime)
            self.revision += 1
            if np.float32(penalty) > self.active[spot]:
                self.worst[spot] = self.active[spot] = penalty
                self.changed.append(spot)
                self.detection = x, y
        elif spot != self._last_clear:  # a pass counts once, however fast the readings come
            self._last_clear = spot
            self.clear_at[spot] = clock
            self.clears[spot] = min(self.clears.item(spot) + 1, MAX_CLEARS)
            self.revision += 1

    def forget(self, clock: float, spared_from: float) -> None:
        """Let old detections lapse, but not those sensed after `spared_from`."""
        if self.forgets and (clock >= self._next_expiry or spared_from != self._spared_from):
            self._spared_from = spared_from
            self._activate(clock)

    def absorb(self, memory: Memory, clock: float) -> None:
        memory.check_place(self._mission.area, self._mission.origin)
        spots, news = memory.spots, False
        where = self.lattice.cells(spots["x"], spots["y"])
        for name in READINGS:
            ours = getattr(self, name)
            newer = spots[name] > ours[where]
            np.maximum.at(ours, (where[0][newer], where[1][newer]), spots[name][newer])
            news |= bool(newer.any())
        if news:
            self.revision += 1
            self._activate(clock)

    def memory(self, vehicle: dict[str, np.ndarray]) -> Memory:
        where = np.nonzero((self.worst > 0) | (self.clears > 0))
        spots = np.empty(len(where[0]), SPOT)
        xs, ys = self.lattice.axes()
        spots["x"], spots["y"] = xs[where[0]], ys[where[1]]
        for name in READINGS:
            spots[name] = getattr(self, name)[where]
        return Memory(self._mission.area, self._mission.origin, spots, vehicle)

    def on_exemplars(self, values: np.ndarray) -> np.ndarray:
        """For each exemplar cell, the largest of the `values` at the spots that it holds."""
        for axis, cells in enumerate(self._mission.grid):
            values = np.maximum.reduceat(values, first_spots(cells, values.shape[axis])[:-1], axis)
        return values

    def _activate(self, clock: float) -> None:
        spared = self.sensed_at > self._spared_from
        expiry = np.where(spared, math.inf, self.sensed_at + self._lifetime)
        active = np.where(expiry > clock, self.worst, 0).astype(np.float32)
        ix, iy = np.nonzero(active != self.active)
        self.changed += zip(ix.tolist(), iy.tolist(), strict=True)
        self.active = active
        self._next_expiry = float(expiry[active > 0].min(initial=math.inf))


def first_spots(cells: int, spots: int) -> np.ndarray:
    """Along one axis, cell i holds the spots from item i up to item i + 1, and at least one."""
    edges = np.arange(cells + 1) * (spots / cells)
    if cells > spots:
        return np.minimum((edges + 0.5 * spots / cells).astype(np.int64), spots - 1)
    return np.rint(edges).astype(np.int64)
