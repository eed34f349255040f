"""Any field of any message, as the sensor."""

import logging
import math

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Reading
from minimax_nav.mavlink.channel import Channel, Message, mav
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mavlink.unknown import unknown_values
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.selector import Selector

log = logging.getLogger(__name__)

RADIO_SYSTEM = ord("3")  # a SiK radio puts its own reports on the wire, under this id
_FROM_THE_RADIO = ("RADIO", "RADIO_STATUS")
_KINDS = {kind.msgname: kind for kind in mav.mavlink_map.values()}


class Sensor:
    """`stream` is the message to ask the autopilot for, if it is the one to send it."""

    def __init__(self, settings: LinkSettings, mission: Mission) -> None:
        named = Selector("", "NAMED_VALUE_FLOAT", settings.penalty_name, ("value",))
        selector = Selector.parse(settings.reading) if settings.reading else named
        name = selector.source.upper()
        if name not in _KINDS:
            raise selector.refusal(f"there is no message {name}", (), name, _KINDS)
        kind = _KINDS[name]
        self._selector, self._instance = _checked(selector, kind), selector.instance
        self.kind, self._radio = kind.id, name in _FROM_THE_RADIO
        by_name = kind.instance_field == "name"
        self.stream = None if self._radio or by_name else kind.id
        if not (by_name or mission.sensor.threshold is not None):
            raise InputError(
                f"reading is {selector.text}, which needs a threshold: set sensor.threshold and "
                "sensor.danger in the mission, or give --above N or --below N"
            )
        field = str(self._selector.path[0])
        self._unknown = unknown_values(name, field) if self.stream or self._radio else frozenset()

    def read(self, now: float, message: Message, channel: Channel) -> Reading | None:
        """From a message of `kind`. None if it is another vehicle's, or another instance's."""
        system = message.get_srcSystem()
        if system != channel.system and not (self._radio and system == RADIO_SYSTEM):
            return None
        if message.instance_field:
            instance = str(getattr(message, message.instance_field))
            if self._instance is None:
                self._instance = instance
                log.info("reading %s[%s], the first that was heard", message.msgname, instance)
            if instance != self._instance:
                return None
        # Only the autopilot's stamps are on the clock of its positions.
        direct = (system, message.get_srcComponent()) == channel.target
        stamp = getattr(message, "time_boot_ms", 0) / 1000 if direct else 0.0
        value = self._selector.value(message)
        return Reading(now, stamp, math.nan if value in self._unknown else value)


def _checked(selector: Selector, kind: type[Message]) -> Selector:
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
