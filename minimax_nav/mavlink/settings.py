"""The link's settings: the options of `minimax-nav mavlink` and the parameters of its node."""

from dataclasses import dataclass

from minimax_nav.errors import InputError
from minimax_nav.settings import setting


@dataclass(frozen=True)
class LinkSettings:
    connect: str = setting(
        "The autopilot: a serial device such as /dev/ttyAMA0, udpin:HOST:PORT, udpout:HOST:PORT "
        "or tcp:HOST:PORT"
    )
    baud: int = setting("The speed of a serial device", 57600, low=1200, high=12_000_000)
    system: int = setting("The vehicle's MAVLink system id", 1, low=1, high=255)
    component: int = setting("The link's own MAVLink component id", 191, low=2, high=255)
    reading: str = setting("The sensor, as MESSAGE.field: GPS_RAW_INT.satellites_visible", "")
    penalty_name: str = setting("With no `reading`, the sensor's NAMED_VALUE_FLOAT", "PENALTY")
    rate: float = setting("Setpoints a second to a multirotor", 20.0, unit="Hz", low=4, high=100)
    fence: bool = setting("Download the autopilot's fence, and keep to it", True)
    turn_acceleration: float = setting(
        "The most sideways acceleration to ask of a plane", 9.8, unit="m/s2", low=1, high=50
    )

    def __post_init__(self) -> None:
        name = self.penalty_name
        if not (name.isascii() and 1 <= len(name) <= 10):
            raise InputError(f"penalty_name is {name!r}; allowed: 1 to 10 ASCII characters")
