"""The autopilot's home, and the operator's two ways to ask for the flight there."""

import math

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Home, ReturnHome
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.channel import DEGREE, Channel, Message, mav
from minimax_nav.mavlink.news import News
from minimax_nav.mission.mission import Origin
from minimax_nav.zones.geo import to_local
from minimax_nav.zones.grid import Point

MOVED = 1.0  # metres; until it is armed, an autopilot's home follows the noise in its position
# Microseconds of pulse, as ArduPilot reads a switch. Beyond them there is no signal.
SWITCH_LOW, SWITCH_HIGH = range(801, 1200), range(1801, 2200)


class HomeKeeper:
    def __init__(self, runtime: Runtime, news: News) -> None:
        self.home: Point | None = None
        self._runtime, self._news = runtime, news

    def receive(self, now: float, message: Message, origin: Origin | None) -> None:
        lat, lon = message.latitude / DEGREE, message.longitude / DEGREE
        if origin is None or not (lat or lon) or abs(lat) > 90 or abs(lon) > 180:
            return
        home = to_local(origin, lat, lon)
        if self.home is None or math.dist(home, self.home) > MOVED:
            self.home = home
            try:
                self._runtime.take(Home(now, *home))
            except InputError as refusal:
                self._news.warn(now, f"the autopilot's {refusal}")


class Recall:
    """Neither way changes the mode, so the autopilot's own return stays the pilot's to choose."""

    def __init__(self, channel: Channel, runtime: Runtime, news: News, switch: int | None) -> None:
        self._channel, self._runtime, self._news, self._switch = channel, runtime, news, switch
        self._was_low = False  # a switch that was left up asks for nothing

    def receive(self, now: float, message: Message, withheld: str) -> None:
        """Any message from anyone. `withheld` is why the link is not steering, if it is not."""
        kind, channel = message.get_type(), self._channel
        sender = message.get_srcSystem(), message.get_srcComponent()
        if kind == "RC_CHANNELS" and self._switch and sender == channel.target:
            pulse = getattr(message, f"chan{self._switch}_raw")
            if pulse in SWITCH_HIGH and self._was_low:
                self._was_low = False
                self._ask(now, "the pilot's switch asked for it", withheld)
            self._was_low |= pulse in SWITCH_LOW
        elif (
            kind in ("COMMAND_LONG", "COMMAND_INT")
            and (message.target_system, message.target_component) == channel.address
        ):
            result = mav.MAV_RESULT_UNSUPPORTED
            if message.command == mav.MAV_CMD_NAV_RETURN_TO_LAUNCH:
                turned = self._ask(now, "a ground station asked for it", withheld)
                result = mav.MAV_RESULT_ACCEPTED if turned else mav.MAV_RESULT_FAILED
            channel.out.command_ack_send(message.command, result, 0, 0, *sender)

    def _ask(self, now: float, reason: str, refusal: str) -> bool:
        try:
            if not refusal:
                self._runtime.take(ReturnHome(now, reason))
        except InputError as error:
            refusal = str(error)
        if refusal:
            self._news.announce(f"cannot turn home: {refusal}")
        return not refusal
