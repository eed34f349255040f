"""The cost of a second spent at each spot, beyond the second itself."""

import math

import numpy as np

from minimax_nav.guidance import suspicion
from minimax_nav.guidance.evidence import SPOTS_A_RADIUS, Evidence
from minimax_nav.jit import kernel

PENALTY_WEIGHT = 30.0  # seconds of detour worth one second under a penalty of 1
UNTRIED = 0.15  # the extra cost of ground where nothing has read clear
NEGLIGIBLE = 0.01  # risk that is ignored, as a share of the worst penalty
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
        self._evidence, self._without = evidence, without
        self._factors = suspicion.likelihoods(
            0.0 if "flicker" in without else suspicion.FLICKER_SHARE
        )
        self.risk, self.cost, self._untried = np.zeros((3, *evidence.lattice.shape), np.float32)

    def rebuild(self) -> Window:
        """Take in everything, the ground flown so far included."""
        evidence = self._evidence
        tried = "familiarity" not in self._without and bool(evidence.clears.any())
        _price_untried(self._untried, evidence.clears, UNTRIED if tried else 0.0)
        # Where a detection has been forgotten, the detour that it caused gets no head start.
        forgotten = np.argwhere((evidence.worst > 0) & (evidence.active == 0)) // SPOTS_A_RADIUS
        for i, j in {(i, j) for i, j in forgotten.tolist()}:
            x, y = (slice(max(k - 5, 0) * SPOTS_A_RADIUS, (k + 6) * SPOTS_A_RADIUS) for k in (i, j))
            self._untried[x, y] = 0
        evidence.changed.clear()
        return self._refresh((0, evidence.lattice.nx, 0, evidence.lattice.ny))

    def update(self, spots: list[tuple[int, int]]) -> Window:
        """Take in new evidence at these spots. Returns the window that may have changed."""
        (nx, ny), reach = self.risk.shape, suspicion.REACH
        xs, ys = zip(*spots, strict=True)
        west, east = max(min(xs) - reach, 0), min(max(xs) + reach + 1, nx)
        return self._refresh((west, east, max(min(ys) - reach, 0), min(max(ys) + reach + 1, ny)))

    def _refresh(self, window: Window) -> Window:
        evidence = self._evidence
        if "suspicion" in self._without:
            self.risk[:] = evidence.active
        else:
            suspicion.presume(self.risk, evidence.active, evidence.clears, self._factors, window)
        _price(self.cost, self.risk, self._untried, PENALTY_WEIGHT, *window)
        return window
