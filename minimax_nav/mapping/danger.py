"""The cost of a second spent at each spot, beyond the second itself."""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mapping import suspicion
from minimax_nav.mapping.evidence import SPOTS_A_RADIUS, Evidence
from minimax_nav.mapping.practice import Stance

PENALTY_WEIGHT = 25.0  # seconds of detour worth one second under a penalty of 1
# Once a flight has met a zone it stops experimenting: untried ground inland costs this much more,
# and each further place where it meets the same zone adds this much to its fear, up to three.
WARY_INLAND, WARY_FEAR = 1.2, 1.5
_NEAR = np.array([1.0, 0.8, 0.45, 0.15], np.float32)  # how far a clear reading vouches, by spots

Window = tuple[int, int, int, int]


@kernel("void(f4[:, ::1], u1[:, ::1])")
def _find_untried(untried: np.ndarray, clears: np.ndarray) -> None:
    """1 where nothing nearby has read clear, falling towards 0 with each reading that has."""
    nx, ny = clears.shape
    untried[:] = 1
    for i in range(nx):
        for j in range(ny):
            if clears[i, j]:
                for a in range(max(i - 3, 0), min(i + 4, nx)):
                    for b in range(max(j - 3, 0), min(j + 4, ny)):
                        untried[a, b] += clears[i, j] * _NEAR[abs(a - i)] * _NEAR[abs(b - j)]
    for i in range(nx):
        for j in range(ny):
            untried[i, j] = np.float32(1) / untried[i, j]


@kernel("void(f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4, f4, f4, i8, i8, i8, i8)")
def _price(
    cost: np.ndarray,
    risk: np.ndarray,
    untried: np.ndarray,
    inland: np.ndarray,
    weight: float,
    untried_cost: float,
    inland_cost: float,
    i0: int,
    i1: int,
    j0: int,
    j1: int,
) -> None:
    """Linear in the risk up to 1 and logarithmic above, so that no reading dwarfs the rest."""
    for i in range(i0, i1):
        out, risks = cost[i, j0:j1], risk[i, j0:j1]
        unknown, inside = untried[i, j0:j1], inland[i, j0:j1]
        severe = False
        for j in range(j1 - j0):
            out[j] = unknown[j] * (untried_cost + inland_cost * inside[j])
            out[j] += weight * min(risks[j], np.float32(1))
            severe |= risks[j] > 1
        for j in range(j1 - j0 if severe else 0):
            out[j] += weight * math.log(max(risks[j], 1))


def _inland(spots: int) -> np.ndarray:
    """0 along an edge, rising to 1 two zone radii in."""
    inward = np.minimum(np.arange(spots), np.arange(spots)[::-1]) / SPOTS_A_RADIUS
    return np.interp(inward, (0.4, 2.0), (0.0, 1.0)).astype(np.float32)


class Danger:
    """`risk` and `cost` on the evidence's lattice, derived from the evidence."""

    def __init__(self, evidence: Evidence, without: frozenset[str]) -> None:
        self._evidence, self._presumes = evidence, "suspicion" not in without
        self._factors = suspicion.likelihoods(flicker="flicker" not in without)
        nx, ny = evidence.lattice.shape
        self.risk, self.cost, self._untried = np.zeros((3, nx, ny), np.float32)
        # A zone that is centred in the area covers its border about half as often as its middle.
        self._inland = np.outer(_inland(nx), _inland(ny)) * np.float32("border" not in without)
        self.everywhere = (0, nx, 0, ny)

    def rebuild(self, stance: Stance) -> Window:
        """Take in everything, for a flight that sets off in this stance."""
        evidence = self._evidence
        self._stance, self._wariness = stance, 0
        _find_untried(self._untried, evidence.clears)
        if evidence.forgets:  # the detour round a forgotten zone gets no head start
            forgotten = np.argwhere((evidence.worst > 0) & (evidence.active == 0))
            for i, j in set(map(tuple, (forgotten // SPOTS_A_RADIUS * SPOTS_A_RADIUS).tolist())):
                i0, i1, j0, j1 = self._around([(i, j)], 5 * SPOTS_A_RADIUS)
                self._untried[i0:i1, j0:j1] = 0
        self._presume(self.everywhere)
        return self._price(self.everywhere)

    def update(self, spots: list[tuple[int, int]], wariness: int) -> Window:
        """Take in new evidence at these spots. Returns the window whose costs may have changed.

        `wariness` counts the places at which the flight has met one zone.
        """
        window = self._around(spots, suspicion.REACH)
        self._presume(window)
        wariness = min(wariness, 4)
        if wariness > self._wariness:
            self._wariness, window = wariness, self.everywhere
        return self._price(window)

    def _around(self, spots: list[tuple[int, int]], reach: int) -> Window:
        (nx, ny), (xs, ys) = self.risk.shape, zip(*spots, strict=True)
        west, east = max(min(xs) - reach, 0), min(max(xs) + reach + 1, nx)
        return west, east, max(min(ys) - reach, 0), min(max(ys) + reach + 1, ny)

    def _presume(self, window: Window) -> None:
        evidence = self._evidence
        if self._presumes:
            suspicion.presume(self.risk, evidence.active, evidence.clears, self._factors, window)
        else:
            self.risk[:] = evidence.active

    def _price(self, window: Window) -> Window:
        fear, untried, _ = self._stance
        weight = PENALTY_WEIGHT * max(fear, 1 + WARY_FEAR * (self._wariness - 1))
        inland = WARY_INLAND if self._wariness else 0.0
        _price(self.cost, self.risk, self._untried, self._inland, weight, untried, inland, *window)
        return window
