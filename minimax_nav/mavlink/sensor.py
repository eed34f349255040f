"""Any field of any message, as the sensor."""

import logging

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Reading
from minimax_nav.mavlink.channel import Channel, Message
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.mavlink_field import RADIO_SYSTEM, MavlinkField, instance_of
from minimax_nav.recording.selector import Selector

log = logging.getLogger(__name__)


class Sensor:
    """`stream` is the message to ask the autopilot for, if it is the one to send it."""

    def __init__(self, settings: LinkSettings, mission: Mission) -> None:
        named = Selector("", "NAMED_VALUE_FLOAT", settings.penalty_name, ("value",))
        selector = Selector.parse(settings.reading) if settings.reading else named
        self._field = field = MavlinkField(selector)
        self.kind, self._instance = field.kind.id, selector.instance
        self.stream = None if field.from_the_radio or field.by_name else self.kind
        if not (field.by_name or mission.sensor.threshold is not None):
            raise InputError(
                f"reading is {selector.text}, which needs a threshold: set sensor.threshold and "
                "sensor.danger in the mission, or give --above N or --below N"
            )

    def read(self, now: float, message: Message, channel: Channel) -> Reading | None:
        """From a message of `kind`. None if it is another vehicle's, or another instance's."""
        system = message.get_srcSystem()
        if system != channel.system and not (self._field.from_the_radio and system == RADIO_SYSTEM):
            return None
        if message.instance_field:
            instance = instance_of(message)
            if self._instance is None:
                self._instance = instance
                log.info("reading %s[%s], the first that was heard", message.msgname, instance)
            if instance != self._instance:
                return None
        # Only the autopilot's stamps are on the clock of its positions.
        direct = (system, message.get_srcComponent()) == channel.target
        stamp = getattr(message, "time_boot_ms", 0) / 1000 if direct else 0.0
        return Reading(now, stamp, self._field.value(message))
