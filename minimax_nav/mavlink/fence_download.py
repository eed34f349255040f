"""Downloading the autopilot's own fence, by the mission protocol and from its parameters."""

import logging
import math
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.mavlink.channel import DEGREE, Channel, Message, enum_name, mav
from minimax_nav.mavlink.firmware import PLANE, PX4, Firmware
from minimax_nav.zones.fence import CIRCLE_INCLUSION, Item

log = logging.getLogger(__name__)

# The time-outs are those of the MAVLink guide's mission protocol.
LIST_TIMEOUT = 1.5
ITEM_TIMEOUT = 0.25
TRIES = 6
POLL = 10.0  # ArduPilot does not announce a new fence
RETRY = 2.0

_FENCE = mav.MAV_MISSION_TYPE_FENCE
_CIRCLE_TYPE = 2  # in FENCE_TYPE
_UNION_OPTION = 2  # in FENCE_OPTIONS
_GUIDED_ACTIONS = (6, 7)  # of ArduPlane's FENCE_ACTION
_HOME_CIRCLE = 5005  # MAV_CMD_NAV_FENCE_HOME_CIRCLE_INCLUSION, an item with no place of its own
_PX4_INTERSECTS_FROM = 1, 15  # earlier releases unite their inclusion zones


class Fence(NamedTuple):
    items: tuple[Item, ...] = ()
    round_home: Item | None = None


class _Question(NamedTuple):
    ask: Callable[[], object]
    is_answer: Callable[[Message], bool]
    timeout: float = ITEM_TIMEOUT


# Yields questions, and is sent each answer, or None once the tries have run out.
_Dialogue = Generator[_Question, Message | None, Any]


class FenceDownload:
    def __init__(self, channel: Channel, firmware: Firmware) -> None:
        self.fence: Fence | None = None  # the latest whole one
        self.problem = ""  # why the latest download failed
        self.may_be_breach = firmware is PLANE  # whether the fence might be what chose GUIDED
        self._channel, self._firmware = channel, firmware
        self._parameters: dict[str, float] = {}
        self._dialogue: _Dialogue | None = None
        self._question: _Question | None = None
        self._due = -math.inf
        self._tries = 0
        self._outdated = False
        self._switched_on: bool | None = None  # as SYS_STATUS last said
        self._px4_unites = False  # until it says so: the intersection is inside the union

    def refresh(self) -> None:
        """Download it again, as soon as any download that is under way has ended."""
        self._outdated = True

    def tick(self, now: float) -> None:
        if self._outdated and self._dialogue is None:
            self._outdated, self._due = False, -math.inf
        if now < self._due:
            return
        if self._question and self._tries < TRIES:
            self._ask(now, self._question)
        else:
            self._advance(now, None)

    def receive(self, now: float, message: Message) -> None:
        if message.get_type() == "SYS_STATUS":
            on = bool(message.onboard_control_sensors_enabled & mav.MAV_SYS_STATUS_GEOFENCE)
            self._outdated |= self._switched_on is (not on)
            self._switched_on = on
        if self._question and self._question.is_answer(message):
            self._advance(now, message)

    def _ask(self, now: float, question: _Question) -> None:
        self._question, self._due = question, now + question.timeout
        self._tries += 1
        question.ask()

    def _advance(self, now: float, answer: Message | None) -> None:
        self._dialogue, self._tries = self._dialogue or self._download(), 0
        try:
            self._ask(now, self._dialogue.send(answer))
            return
        except StopIteration as end:
            self.fence, self.problem, self._due = end.value, "", now + POLL
        except InputError as error:
            if str(error) != self.problem:
                log.warning("cannot take the autopilot's fence: %s", error)
            self.problem, self._due = str(error), now + RETRY
        self._dialogue = self._question = None

    def _download(self) -> _Dialogue:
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

    def _items(self) -> _Dialogue:
        out, target = self._channel.out, self._channel.target
        ask = partial(out.mission_request_list_send, *target, _FENCE)
        listing: Message = yield _Question(
            ask, partial(_answers, "MISSION_COUNT", None), LIST_TIMEOUT
        )
        if _is_refusal(listing) and listing.type == mav.MAV_MISSION_UNSUPPORTED:
            if self.fence is None:
                log.warning("this autopilot does not support fence download; flying without it")
            return ()
        items = []
        for index in range(_accepted(listing).count):
            ask = partial(out.mission_request_int_send, *target, index, _FENCE)
            item = _accepted((yield _Question(ask, partial(_answers, "MISSION_ITEM_INT", index))))
            # Unused parameters may be NaN, which would make every download look new.
            first, second = (0.0 if math.isnan(p) else p for p in (item.param1, item.param2))
            items.append((item.command, first, second, item.x / DEGREE, item.y / DEGREE))
        out.mission_ack_send(*target, mav.MAV_MISSION_ACCEPTED, _FENCE)
        return tuple(items)

    def _parameter(self, name: str) -> _Dialogue:
        """0 if the autopilot has never given it: one that it lacks gets no answer."""
        out, target = self._channel.out, self._channel.target
        answer = yield _Question(
            partial(out.param_request_read_send, *target, name.encode(), -1),
            lambda message: message.get_type() == "PARAM_VALUE" and message.param_id == name,
        )
        if answer and math.isfinite(answer.param_value):
            self._parameters[name] = answer.param_value
        return self._parameters.get(name, 0.0)

    def _message(self, kind: int) -> _Dialogue:
        ask = partial(self._channel.command_long, mav.MAV_CMD_REQUEST_MESSAGE, kind)
        return (yield _Question(ask, lambda message: message.get_msgId() == kind))

    def _unites(self) -> _Dialogue:
        if self._firmware is not PX4:
            return int((yield from self._parameter("FENCE_OPTIONS"))) & _UNION_OPTION
        if version := (yield from self._message(mav.MAVLINK_MSG_ID_AUTOPILOT_VERSION)):
            release = divmod(version.flight_sw_version >> 16, 256)
            self._px4_unites = (1, 0) <= release < _PX4_INTERSECTS_FROM  # untagged builds say 0
        return self._px4_unites

    def _radius(self) -> _Dialogue:
        """Of the circle round home that is set by parameters, or 0 if none is enforced."""
        if self._firmware is PX4:
            return (yield from self._parameter("GF_MAX_HOR_DIST"))
        if not int((yield from self._parameter("FENCE_TYPE"))) & _CIRCLE_TYPE:
            return 0.0
        if self._switched_on is None:  # it is streamed, so there is nothing to ask
            yield _Question(lambda: None, lambda message: message.get_type() == "SYS_STATUS")
        # A switch or a command enables the fence without changing either parameter.
        enforced = (
            self._switched_on
            or (yield from self._parameter("FENCE_ENABLE"))
            or (yield from self._parameter("FENCE_AUTOENABLE"))
        )
        return (yield from self._parameter("FENCE_RADIUS")) if enforced else 0.0

    def _home(self) -> _Dialogue:
        home = yield from self._message(mav.MAVLINK_MSG_ID_HOME_POSITION)
        if home is None:
            raise InputError("it has a circle round home, and home is not set yet")
        return home.latitude / DEGREE, home.longitude / DEGREE


def _is_refusal(message: Message | None) -> bool:
    return bool(message and message.get_type() == "MISSION_ACK" and message.type)


def _answers(kind: str, index: int | None, message: Message) -> bool:
    if getattr(message, "mission_type", None) != _FENCE:
        return False
    wanted = message.get_type() == kind and (index is None or message.seq == index)
    return wanted or _is_refusal(message)


def _accepted(answer: Message | None) -> Message:
    if answer is None:
        raise InputError("the autopilot does not answer; the download needs MAVLink 2")
    if _is_refusal(answer):
        raise InputError(f"the autopilot says {enum_name('MAV_MISSION_RESULT', answer.type)}")
    return answer
