"""Downloads from the autopilot, as questions that are asked again until they are answered."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.mavlink.channel import Channel, Message, enum_name, mav

log = logging.getLogger(__name__)

# The time-outs are those of the MAVLink guide's mission protocol.
LIST_TIMEOUT = 1.5
ITEM_TIMEOUT = 0.25
TRIES = 6
POLL = 10.0  # ArduPilot announces neither a new fence nor a new mission
RETRY = 2.0


class Question(NamedTuple):
    ask: Callable[[], object]
    is_answer: Callable[[Message], bool]
    timeout: float = ITEM_TIMEOUT
    tries: int = TRIES


# Yields questions, and is sent each answer, or None once the tries have run out.
Dialogue = Generator[Question, Message | None, Any]


class Unsupported(InputError):
    """The autopilot says that it keeps no such list."""


@dataclass
class Turn:
    """Downloads that share one run one at a time: PX4 ignores a second while one is under way."""

    taken: bool = False


class Download(ABC):
    """Holds one dialogue with the autopilot, again and again. `subject` is for the log."""

    def __init__(self, channel: Channel, subject: str, turn: Turn) -> None:
        self.problem = ""  # why the latest download failed
        self._channel, self._subject, self._turn = channel, subject, turn
        self._dialogue: Dialogue | None = None
        self._question: Question | None = None
        self._due = self._began = -math.inf
        self._tries = 0
        self._outdated = False

    @abstractmethod
    def _download(self) -> Dialogue:
        """Keeps what it gets, if that is whole, or raises `InputError`."""

    def _rest(self, took: float) -> float:
        """Seconds until the next download, after one that `took` so long."""
        return POLL

    def refresh(self) -> None:
        """Download it again, as soon as any download that is under way has ended."""
        self._outdated = True

    def tick(self, now: float) -> None:
        if self._dialogue is None:
            if (self._outdated or now >= self._due) and not self._turn.taken:
                self._outdated, self._turn.taken, self._began = False, True, now
                self._advance(now, None)
        elif now >= self._due:
            if self._question and self._tries < self._question.tries:
                self._ask(now, self._question)
            else:
                self._advance(now, None)

    def receive(self, now: float, message: Message) -> None:
        if self._question and self._question.is_answer(message):
            self._advance(now, message)

    def _ask(self, now: float, question: Question) -> None:
        self._question, self._due = question, now + question.timeout
        self._tries += 1
        question.ask()

    def _advance(self, now: float, answer: Message | None) -> None:
        self._dialogue, self._tries = self._dialogue or self._download(), 0
        try:
            self._ask(now, self._dialogue.send(answer))
            return
        except StopIteration:
            self.problem, self._due = "", now + self._rest(now - self._began)
        except InputError as error:
            if str(error) != self.problem:
                log.warning("cannot take the autopilot's %s: %s", self._subject, error)
            self.problem, self._due = str(error), now + RETRY
        self._dialogue = self._question = None
        self._turn.taken = False

    def _list(self, kind: int, tries: int = TRIES) -> Dialogue:
        """The MISSION_ITEM_INT messages of one MAV_MISSION_TYPE."""
        out, target = self._channel.out, self._channel.target
        ask = partial(out.mission_request_list_send, *target, kind)
        listing = yield Question(ask, partial(_answers, kind, "MISSION_COUNT", None), LIST_TIMEOUT)
        if listing and _is_refusal(listing) and listing.type == mav.MAV_MISSION_UNSUPPORTED:
            raise Unsupported(f"the autopilot keeps no {self._subject}")
        items = []
        for index in range(_accepted(listing).count):
            ask = partial(out.mission_request_int_send, *target, index, kind)
            is_item = partial(_answers, kind, "MISSION_ITEM_INT", index)
            items.append(_accepted((yield Question(ask, is_item, tries=tries))))
        out.mission_ack_send(*target, mav.MAV_MISSION_ACCEPTED, kind)
        return items


def _is_refusal(message: Message) -> bool:
    return bool(message.get_type() == "MISSION_ACK" and message.type)


def _answers(kind: int, name: str, index: int | None, message: Message) -> bool:
    if getattr(message, "mission_type", None) != kind:
        return False
    wanted = message.get_type() == name and (index is None or message.seq == index)
    return wanted or _is_refusal(message)


def _accepted(answer: Message | None) -> Message:
    if answer is None:
        raise InputError("the autopilot does not answer; the download needs MAVLink 2")
    if _is_refusal(answer):
        raise InputError(f"the autopilot says {enum_name('MAV_MISSION_RESULT', answer.type)}")
    return answer
