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
    autopilot_mission: bool = setting(
        "Fly the mission that is on the autopilot, in place of the file's waypoints and goal", False
    )
    battery_reserve: float | None = setting(
        "Be home with this much charge left, by the autopilot's battery monitor; by default that "
        "is not read",
        None,
        unit="percent",
        low=0,
        high=90,
    )
    return_channel: int | None = setting(
        "The radio channel of a switch that turns the vehicle home, round the zones",
        None,
        low=5,
        high=18,
    )
    turn_acceleration: float = setting(
        "The most sideways acceleration to ask of a plane", 9.8, unit="m/s2", low=1, high=50
    )

    def __post_init__(self) -> None:
        name = self.penalty_name
        if not (name.isascii() and 1 <= len(name) <= 10):
            raise InputError(f"penalty_name is {name!r}; allowed: 1 to 10 ASCII characters")

    def check_learner(self, learner: str) -> None:
        for name in ("autopilot_mission", "battery_reserve", "return_channel"):
            if learner == "paper" and getattr(self, name) is not getattr(LinkSettings, name):
                raise InputError(
                    f"{name} is given, and the paper's learner only flies to one goal; "
                    "allowed with it: learner flight"
                )
