"""Downloading the autopilot's own fence, by the mission protocol and from its parameters."""

import logging
import math
from functools import partial
from typing import NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.mavlink.channel import DEGREE, Channel, Message, mav
from minimax_nav.mavlink.download import Dialogue, Download, Question, Turn, Unsupported
from minimax_nav.mavlink.firmware import PLANE, PX4, Firmware
from minimax_nav.zones.fence import CIRCLE_INCLUSION, Item

log = logging.getLogger(__name__)

_CIRCLE_TYPE = 2  # in FENCE_TYPE
_UNION_OPTION = 2  # in FENCE_OPTIONS
_GUIDED_ACTIONS = (6, 7)  # of ArduPlane's FENCE_ACTION
_HOME_CIRCLE = 5005  # MAV_CMD_NAV_FENCE_HOME_CIRCLE_INCLUSION, an item with no place of its own
_PX4_INTERSECTS_FROM = 1, 15  # earlier releases unite their inclusion zones


class Fence(NamedTuple):
    items: tuple[Item, ...] = ()
    round_home: Item | None = None


class FenceDownload(Download):
    def __init__(self, channel: Channel, firmware: Firmware, turn: Turn) -> None:
        super().__init__(channel, "fence", turn)
        self.fence: Fence | None = None  # the latest whole one
        self.may_be_breach = firmware is PLANE  # whether the fence might be what chose GUIDED
        self._firmware = firmware
        self._parameters: dict[str, float] = {}
        self._switched_on: bool | None = None  # as SYS_STATUS last said
        self._px4_unites = False  # until it says so: the intersection is inside the union

    def receive(self, now: float, message: Message) -> None:
        if message.get_type() == "SYS_STATUS":
            on = bool(message.onboard_control_sensors_enabled & mav.MAV_SYS_STATUS_GEOFENCE)
            if self._switched_on is (not on):
                self.refresh()
            self._switched_on = on
        super().receive(now, message)

    def _download(self) -> Dialogue:
        self.fence = yield from self._fence()

    def _fence(self) -> Dialogue:
        if (
            self._firmware is PLANE
            and (yield from self._parameter("FENCE_ACTION")) in _GUIDED_ACTIONS
        ):
            raise InputError(
                "FENCE_ACTION enters GUIDED, where the link would override it; allowed: RTL"
            )
        self.may_be_breach = False
        items = yield from self._items()
        if items and (yield from self._unites()):
            # Inside any one inclusion zone is enough, so each is a group of its own.
            items = tuple((*item[:2], group, *item[3:]) for group, item in enumerate(items))
        radius = yield from self._radius()
        if not (radius > 0 or any(item[0] == _HOME_CIRCLE for item in items)):
            return Fence(items)
        lat, lon = yield from self._home()
        items = tuple(
            (CIRCLE_INCLUSION, *item[1:3], lat, lon) if item[0] == _HOME_CIRCLE else item
            for item in items
        )
        return Fence(items, (CIRCLE_INCLUSION, radius, 0.0, lat, lon) if radius > 0 else None)

    def _items(self) -> Dialogue:
        try:
            messages = yield from self._list(mav.MAV_MISSION_TYPE_FENCE)
        except Unsupported:
            if self.fence is None:
                log.warning("this autopilot does not support fence download; flying without it")
            return ()
        items = []
        for item in messages:
            # Unused parameters may be NaN, which would make every download look new.
            first, second = (0.0 if math.isnan(p) else p for p in (item.param1, item.param2))
            items.append((item.command, first, second, item.x / DEGREE, item.y / DEGREE))
        return tuple(items)

    def _parameter(self, name: str) -> Dialogue:
        """0 if the autopilot has never given it: one that it lacks gets no answer."""
        out, target = self._channel.out, self._channel.target
        answer = yield Question(
            partial(out.param_request_read_send, *target, name.encode(), -1),
            lambda message: message.get_type() == "PARAM_VALUE" and message.param_id == name,
        )
        if answer and math.isfinite(answer.param_value):
            self._parameters[name] = answer.param_value
        return self._parameters.get(name, 0.0)

    def _message(self, kind: int) -> Dialogue:
        ask = partial(self._channel.command_long, mav.MAV_CMD_REQUEST_MESSAGE, kind)
        return (yield Question(ask, lambda message: message.get_msgId() == kind))

    def _unites(self) -> Dialogue:
        if self._firmware is not PX4:
            return int((yield from self._parameter("FENCE_OPTIONS"))) & _UNION_OPTION
        if version := (yield from self._message(mav.MAVLINK_MSG_ID_AUTOPILOT_VERSION)):
            release = divmod(version.flight_sw_version >> 16, 256)
            self._px4_unites = (1, 0) <= release < _PX4_INTERSECTS_FROM  # untagged builds say 0
        return self._px4_unites

    def _radius(self) -> Dialogue:
        """Of the circle round home that is set by parameters, or 0 if none is enforced."""
        if self._firmware is PX4:
            return (yield from self._parameter("GF_MAX_HOR_DIST"))
        if not int((yield from self._parameter("FENCE_TYPE"))) & _CIRCLE_TYPE:
            return 0.0
        if self._switched_on is None:  # it is streamed, so there is nothing to ask
            yield Question(lambda: None, lambda message: message.get_type() == "SYS_STATUS")
        # A switch or a command enables the fence without changing either parameter.
        enforced = (
            self._switched_on
            or (yield from self._parameter("FENCE_ENABLE"))
            or (yield from self._parameter("FENCE_AUTOENABLE"))
        )
        return (yield from self._parameter("FENCE_RADIUS")) if enforced else 0.0

    def _home(self) -> Dialogue:
        home = yield from self._message(mav.MAVLINK_MSG_ID_HOME_POSITION)
        if home is None:
            raise InputError("it has a circle round home, and home is not set yet")
        return home.latitude / DEGREE, home.longitude / DEGREE
