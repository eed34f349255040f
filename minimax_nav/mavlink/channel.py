"""MAVLink 2 on a byte stream, addressed to one vehicle."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mav

from minimax_nav.mavlink.settings import LinkSettings

Message = Any  # pymavlink generates a class for each message
DEGREE = 1e7  # latitudes and longitudes travel as whole numbers


def enum_name(enum: str, value: int) -> str:
    """The protocol's name for a value, such as MAV_TYPE_GROUND_ROVER."""
    entry = mav.enums[enum].get(value)
    return str(entry.name) if entry else f"{enum} {value}"


class Channel:
    def __init__(self, settings: LinkSettings, write: Callable[[bytes], object]) -> None:
        self.system = settings.system
        self.autopilot = 0  # its component id, once it has been heard
        self._component = settings.component
        self.out = mav.MAVLink(SimpleNamespace(write=write), self.system, self._component)
        self.out.robust_parsing = True

    @property
    def target(self) -> tuple[int, int]:
        return self.system, self.autopilot

    @property
    def address(self) -> tuple[int, int]:
        """The link's own."""
        return self.system, self._component

    def parse(self, data: bytes) -> list[Message]:
        """The messages that `data` completes. Noise and broken frames are dropped."""
        messages = self.out.parse_buffer(data) or ()
        return [message for message in messages if message.get_msgId() >= 0]

    def is_for_us(self, message: Message) -> bool:
        """Routers pass on the answers that a ground station asked for, too."""
        system = getattr(message, "target_system", 0)
        component = getattr(message, "target_component", 0)
        return system in (0, self.system) and component in (0, self._component)

    def command_long(self, command: int, first: float = 0, second: float = 0) -> None:
        self.out.command_long_send(*self.target, command, 0, first, second, 0, 0, 0, 0, 0)

    def command_int(self, command: int, first: float, second: float, third: float) -> None:
        self.out.command_int_send(
            *self.target, mav.MAV_FRAME_GLOBAL, command, 0, 0, first, second, third, 0, 0, 0, 0
        )

    def heartbeat(self) -> None:
        self.out.heartbeat_send(
            mav.MAV_TYPE_ONBOARD_CONTROLLER, mav.MAV_AUTOPILOT_INVALID, 0, 0, mav.MAV_STATE_ACTIVE
        )
