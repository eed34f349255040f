"""What the mission says of its vehicle: the worst that the safety filter starts from."""

from dataclasses import dataclass

from minimax_nav.errors import InputError
from minimax_nav.settings import setting

CAUTIOUS_ACCELERATION = 2.0  # m/s²; ArduCopter's defaults brake a little harder
CAUTIOUS_DELAY = 1.0  # s


@dataclass(frozen=True)
class Vehicle:
    """A limit that is left out gets a cautious value."""

    stops: bool | None = setting(
        "False for a fixed wing; by default true, unless only turn_rate is given", None
    )
    acceleration: float | None = setting(
        f"How hard it can brake, if it stops; by default {CAUTIOUS_ACCELERATION:g} m/s²",
        None,
        unit="m/s²",
        low=1e-9,
    )
    turn_rate: float | None = setting(
        f"How fast it can turn, if it does not stop; by default at {CAUTIOUS_ACCELERATION:g} m/s²",
        None,
        unit="degrees/s",
        low=1e-3,
        high=1e5,
    )
    delay: float | None = setting(
        f"Time from a command to its effect; by default {CAUTIOUS_DELAY:g} s",
        None,
        unit="s",
        low=0,
        high=60,
    )

    def __post_init__(self) -> None:
        if self.stops is None and self.acceleration and self.turn_rate:
            raise InputError(
                "has acceleration and turn_rate, so it may or may not stop; "
                "allowed: one of them, or both together with stops"
            )
        if self.stops and self.turn_rate and not self.acceleration:
            raise InputError("stops and has only a turn_rate; allowed: an acceleration to brake at")
        if self.stops is False and self.acceleration and not self.turn_rate:
            raise InputError("does not stop and has only an acceleration; allowed: a turn_rate")

    @property
    def can_stop(self) -> bool:
        return not self.turn_rate if self.stops is None else self.stops
