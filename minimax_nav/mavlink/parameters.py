"""Reading a set of the autopilot's parameters, under whichever names its release has for them."""

import logging
import math
from collections.abc import Mapping

from minimax_nav.mavlink.channel import Channel, Message

log = logging.getLogger(__name__)

TIMEOUT = 0.4
TRIES = 6  # a name that the autopilot lacks gets no answer, just as a lost request does
POLL = 10.0  # a change by a ground station on another port may not be announced on this one
LARGEST = 1e6

Names = Mapping[str, float]  # each name of one quantity, and the factor from its unit to SI


class Parameters:
    def __init__(self, channel: Channel, wanted: Mapping[str, Names]) -> None:
        self.values: dict[str, float] = {}  # by quantity; one that goes unanswered keeps its last
        self._channel, self._wanted = channel, wanted
        self._quantities = {name: key for key, names in wanted.items() for name in names}
        self._warned: set[str] = set()
        self.is_read = False  # whether each has been answered, or given up on, once
        self._begin()

    def refresh(self) -> None:
        if self.is_read:
            self._begin()

    def _begin(self) -> None:
        self._unanswered, self._tries, self._due = list(self._wanted), 0, -math.inf

    def tick(self, now: float) -> None:
        if now < self._due:
            return
        if not self._unanswered:
            self._begin()
        if self._tries == TRIES:
            self._give_up(now)
            return
        self._tries, self._due = self._tries + 1, now + TIMEOUT
        for quantity in self._unanswered:
            for name in self._wanted[quantity]:
                self._channel.out.param_request_read_send(*self._channel.target, name.encode(), -1)

    def receive(self, now: float, message: Message) -> None:
        """Takes any PARAM_VALUE, so a change that the autopilot announces counts at once."""
        quantity = self._quantities.get(message.param_id)
        if quantity is None or not abs(message.param_value) <= LARGEST:
            return
        self.values[quantity] = message.param_value * self._wanted[quantity][message.param_id]
        if quantity in self._unanswered:
            self._unanswered.remove(quantity)
            if not self._unanswered:
                self.is_read, self._due = True, now + POLL

    def _give_up(self, now: float) -> None:
        for quantity in self._unanswered:
            if quantity not in self.values and quantity not in self._warned:
                self._warned.add(quantity)
                log.warning(
                    "the autopilot did not give %s; using the mission's `vehicle`, or a cautious "
                    "default",
                    " or ".join(self._wanted[quantity]),
                )
        self._unanswered, self.is_read, self._due = [], True, now + POLL
