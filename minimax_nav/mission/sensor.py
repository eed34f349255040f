"""What the mission says of its sensor, and so what a reading means."""

import math
from dataclasses import dataclass
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import setting

MAX_PENALTY = 1000.0
_LARGEST = 1e100  # so that squares and sums of readings stay finite


@dataclass(frozen=True)
class Sensor:
    """With no `threshold`, a reading is a penalty: 0 clear, 1 detected, or graded."""

    threshold: float | None = setting(
        "The reading at which a zone begins, in the sensor's own unit; without it, a reading is "
        "a penalty",
        None,
        low=-_LARGEST,
        high=_LARGEST,
    )
    danger: str = setting(
        "Which side of the threshold is in a zone", "above", choices=("above", "below")
    )
    delay: float = setting(
        "Time from passing a place to its reading", 0.0, unit="s", low=0, high=60
    )

    def __post_init__(self) -> None:
        if self.danger == "below" and self.threshold is None:
            raise InputError("danger is below with no threshold; allowed: together with one")

    @property
    def allowed(self) -> str:
        """The readings that count, in words."""
        return f"0 to {MAX_PENALTY:g}" if self.threshold is None else "any finite number"

    def checked(self, reading: float | None) -> float | None:
        """The reading, or None if it is not one that can be learned from."""
        if reading is None:
            return None
        if self.threshold is None:
            return float(reading) if 0 <= reading <= MAX_PENALTY else None
        return min(max(float(reading), -_LARGEST), _LARGEST) if math.isfinite(reading) else None

    def all_checked(self, readings: Any) -> Any:
        """`checked` for an array, with NaN in place of None."""
        plain = self.threshold is None
        counts = (readings >= 0) & (readings <= MAX_PENALTY) if plain else abs(readings) < math.inf
        checked = readings.astype(float).clip(-_LARGEST, _LARGEST)
        checked[~counts] = math.nan
        return checked

    def level(self, reading: float) -> float:
        """How far a reading is into danger: above 0 in a zone. It takes arrays too."""
        beyond = reading - (self.threshold or 0.0)
        return beyond if self.danger == "above" else -beyond

    def penalty(self, reading: float) -> float:
        """What a second at this reading counts as exposure. It takes arrays too."""
        return reading if self.threshold is None else (self.level(reading) > 0) * 1.0
