"""Radio emitters: the power received from them, by the log-distance model with shadowing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minimax_nav.settings import MAX_SEED, setting

WAVES = 64  # whose sum is the shadowing


@dataclass(frozen=True)
class Emitter:
    x: float = setting("East position", unit="m")
    y: float = setting("North position", unit="m")
    power: float = setting("Power received at `distance`", unit="dBm", low=-300, high=300)
    distance: float = setting(
        "The reference distance; nearer than this, the power rises no more", 1.0, unit="m", low=1e-9
    )
    exponent: float = setting("Path-loss exponent; 2 is free space", 2.0, low=1, high=10)


@dataclass(frozen=True)
class Shadowing:
    deviation: float = setting(
        "Standard deviation of the gain that the ground adds", unit="dB", low=0, high=30
    )
    distance: float = setting(
        "Distance at which that gain's correlation has fallen to 1/e", unit="m", low=1e-6
    )
    seed: int = setting("Seeds its pattern, which `--seed` leaves alone", 0, low=0, high=MAX_SEED)


class ReceivedPower:
    """Called with positions, it gives dBm. The emitters and the noise floor add as milliwatts."""

    def __init__(
        self, emitters: Sequence[Emitter], noise_floor: float, shadowing: Shadowing | None
    ) -> None:
        rows = [(e.x, e.y, 10 ** (e.power / 10), e.distance, e.exponent) for e in emitters]
        self._x, self._y, self._milliwatts, self._distance, self._exponent = np.array(rows).T
        self._floor = 10 ** (noise_floor / 10)
        self._deviation = shadowing.deviation if shadowing else 0.0
        if shadowing:
            # Normal wave numbers give the correlation exp(-(r / distance)²).
            rng = np.random.default_rng(shadowing.seed)
            self._east, self._north = rng.normal(0, math.sqrt(2) / shadowing.distance, (2, WAVES))
            self._phases = rng.uniform(0, math.tau, WAVES)

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        x, y = x[..., None], y[..., None]
        ranges = np.maximum(np.hypot(x - self._x, y - self._y) / self._distance, 1.0)
        milliwatts = (self._milliwatts * ranges**-self._exponent).sum(axis=-1)
        if self._deviation:
            waves = np.cos(x * self._east + y * self._north + self._phases).sum(axis=-1)
            milliwatts = milliwatts * 10 ** (waves * (self._deviation * math.sqrt(2 / WAVES) / 10))
        return 10 * np.log10(milliwatts + self._floor)
