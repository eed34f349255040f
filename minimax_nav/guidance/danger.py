"""The cost of a second spent at each spot, beyond the second itself."""

import math

import numpy as np

from minimax_nav.guidance import suspicion
from minimax_nav.guidance.evidence import SPOTS_A_RADIUS, Evidence
from minimax_nav.jit import kernel

PENALTY_WEIGHT = 30.0  # seconds of detour worth one second under a penalty of 1
FAINT2 = 0.3
_NEAR = np.array([1.0, 0.8, 0.45, 0.15])  # how far a clear reading vouches, by spots away

Window = tuple[int, int, int, int]


@kernel(inline="always")
def penalty_cost(penalty: float, weight: float) -> float:
    """Linear up to 1 and logarithmic above, so that one huge reading cannot dwarf the rest."""
    return weight * (penalty if penalty <= 1 else 1 + math.log(penalty))


@kernel("void(f4[:, ::1], u1[:, ::1], f8)")
def _price_untried(untried: np.ndarray, clears: np.ndarray, weight: float) -> None:
    nx, ny = clears.shape
    untried[:] = 0
    for i in range(nx):
        for j in range(ny):
            if clears[i, j]:
                for a in range(max(i - 3, 0), min(i + 4, nx)):
                    for b in range(max(j - 3, 0), min(j + 4, ny)):
                        untried[a, b] += clears[i, j] * _NEAR[abs(a - i)] * _NEAR[abs(b - j)]
    for i in range(nx):
        for j in range(ny):
            untried[i, j] = weight / (1 + untried[i, j])


@kernel("void(f4[:, ::1], f4[:, ::1], f4[:, ::1], f8, i8, i8, i8, i8)")
def _price(
    cost: np.ndarray,
    risk: np.ndarray,
    untried: np.ndarray,
    weight: float,
    i0: int,
    i1: int,
    j0: int,
    j1: int,
) -> None:
    for i in range(i0, i1):
        out, risks, base = cost[i, j0:j1], risk[i, j0:j1], untried[i, j0:j1]
        severe = False
        for j in range(j1 - j0):
            out[j] = base[j] + np.float32(weight) * risks[j]
            severe |= risks[j] > 1
        for j in range(j1 - j0 if severe else 0):
            out[j] = base[j] + penalty_cost(risks[j], weight)


class Danger:
    """`cost` and `risk`, on the evidence's lattice, derived from the evidence alone."""

    def __init__(self, evidence: Evidence, without: frozenset[str]) -> None:
        self._evidence, self._presumes = evidence, "suspicion" not in without
        self._factors = suspicion.likelihoods(0.0 if "flicker" in without else suspicion.FLICKER_SHARE)
        self.risk, self.cost, self._untried = np.zeros((3, *evidence.lattice.shape), np.float32)
        self.everywhere = (0, evidence.lattice.nx, 0, evidence.lattice.ny)

    def rebuild(self, untried: float) -> Window:
        """Take in everything. `untried` is the extra cost of ground that has never read clear."""
        evidence = self._evidence
        _price_untried(self._untried, evidence.clears, untried if evidence.clears.any() else 0.0)
        # Where a detection has been forgotten, the detour that it caused gets no head start.
        if evidence.forgets:
            forgotten = np.argwhere((evidence.worst > 0) & (evidence.active == 0))
            for block in {(i, j) for i, j in (forgotten // SPOTS_A_RADIUS).tolist()}:
                x, y = (slice(max(k - 5, 0) * SPOTS_A_RADIUS, (k + 6) * SPOTS_A_RADIUS) for k in block)
                self._untried[x, y] = 0
        self._factors[2] = suspicion.FAINT
        self._factors[3] = suspicion.CUBE
        return self._refresh(self.everywhere)

    def update(self, spots: list[tuple[int, int]]) -> Window:
        """Take in new evidence at these spots. Returns the window that may have changed."""
        (nx, ny), reach = self.risk.shape, suspicion.REACH
        xs, ys = zip(*spots, strict=True)
        self._factors[2] = FAINT2
        self._factors[3] = 0
        west, east = max(min(xs) - reach, 0), min(max(xs) + reach + 1, nx)
        return self._refresh((west, east, max(min(ys) - reach, 0), min(max(ys) + reach + 1, ny)))

    def _refresh(self, window: Window) -> Window:
        evidence = self._evidence
        if self._presumes:
            suspicion.presume(self.risk, evidence.active, evidence.clears, self._factors, window)
        else:
            self.risk[:] = evidence.active
        _price(self.cost, self.risk, self._untried, PENALTY_WEIGHT, *window)
        return window
