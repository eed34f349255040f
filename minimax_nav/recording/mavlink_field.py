"""A field of a MAVLink message as the sensor. The link and the tlog reader go by these rules."""

import math
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mav

from minimax_nav.recording.selector import Selector
from minimax_nav.recording.unknown import unknown_values

KINDS = {kind.msgname: kind for kind in mav.mavlink_map.values()}
RADIO_SYSTEM = ord("3")  # a SiK radio puts its own reports on the wire, under this id
_FROM_THE_RADIO = ("RADIO", "RADIO_STATUS")


class MavlinkField:
    """Raises `InputError` for a name that the protocol lacks."""

    def __init__(self, selector: Selector) -> None:
        name = selector.source.upper()
        if name not in KINDS:
            raise selector.refusal(f"there is no message {name}", (), name, KINDS)
        self.kind = KINDS[name]
        self.selector = _checked(selector, self.kind)
        self.from_the_radio = name in _FROM_THE_RADIO
        self.by_name = self.kind.instance_field == "name"  # so it may be a plain penalty
        field = str(self.selector.path[0])
        self._unknown = frozenset() if self.by_name else unknown_values(name, field)

    def value(self, message: Any) -> float:
        """NaN where the protocol says that it is unknown."""
        value = self.selector.value(message)
        return math.nan if value in self._unknown else value


def instance_of(message: Any) -> str:
    """Which of several sensors sent it; empty for a kind that has only one."""
    return str(getattr(message, message.instance_field)) if message.instance_field else ""


def _checked(selector: Selector, kind: Any) -> Selector:
    """With the field spelt as the protocol does. A mistake shows now, and not in flight."""
    lengths = dict(zip(kind.ordered_fieldnames, kind.array_lengths, strict=True))
    types = dict(zip(kind.fieldnames, kind.fieldtypes, strict=True))
    numbers = {name.lower(): name for name in kind.fieldnames if types[name] != "char"}
    given, *indices = selector.path or ("",)
    if (field := numbers.get(str(given).lower())) is None:
        fault = f"{kind.msgname} has no number {given}" if given else "that names no field"
        raise selector.refusal(fault, numbers.values(), str(given))
    if indices not in ([[index] for index in range(lengths[field])] or [[]]):
        allowed = f"{field}[0] to {field}[{lengths[field] - 1}]" if lengths[field] else field
        raise selector.refusal("that is not one number", [allowed])
    if selector.instance and not kind.instance_field:
        raise selector.refusal(f"{kind.msgname} has no instances", [f"{kind.msgname}.{field}"])
    if kind.instance_field == "name" and not selector.instance:
        raise selector.refusal("that needs a name", [f"{kind.msgname}[NAME].{field}"])
    return selector._replace(path=(field, *indices))
