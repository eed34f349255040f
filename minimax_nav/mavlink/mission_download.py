"""Downloading the mission that is on the autopilot."""

import math

from minimax_nav.mavlink.channel import DEGREE, Channel, Message, mav
from minimax_nav.mavlink.download import POLL, Dialogue, Download, Turn
from minimax_nav.mavlink.firmware import PX4, Firmware
from minimax_nav.mission.items import Item

ITEM_TRIES = 16  # of a thousand items, one would fail six times on a link that loses a fifth
REST = 4  # times as long as a download took, so that a long mission does not fill a slow link


class MissionDownload(Download):
    def __init__(self, channel: Channel, firmware: Firmware, turn: Turn) -> None:
        super().__init__(channel, "mission", turn)
        self.items: tuple[Item, ...] | None = None  # the latest whole list
        self._has_home = firmware is not PX4

    def _download(self) -> Dialogue:
        messages = yield from self._list(mav.MAV_MISSION_TYPE_MISSION, ITEM_TRIES)
        # ArduPilot's first item is home. Ground stations number the others from 1 on both.
        flown = messages[1:] if self._has_home else messages
        items = tuple(_item(number, message) for number, message in enumerate(flown, 1))
        if items != self.items:
            self.items = items

    def _rest(self, took: float) -> float:
        return max(POLL, REST * took)


def _item(number: int, message: Message) -> Item:
    # Tuples compare their members by identity first, so with one NaN equal downloads are equal.
    *parameters, height = (
        math.nan if math.isnan(value) else value
        for value in (message.param1, message.param2, message.param3, message.param4, message.z)
    )
    unset = 2**31 - 1 in (message.x, message.y)  # the protocol's NaN
    lat, lon = (0.0, 0.0) if unset else (message.x / DEGREE, message.y / DEGREE)
    return Item(number, message.command, message.frame, tuple(parameters), lat, lon, height)
