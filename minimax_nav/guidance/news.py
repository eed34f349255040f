"""What a `Runtime` tells its listeners and its journal, besides the calls of its `Feed`."""

from typing import NamedTuple

from minimax_nav.guidance.command import Command
from minimax_nav.guidance.events import Event
from minimax_nav.guidance.feed import Sensed, Stepped
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission


class Broadcast(NamedTuple):
    """Passes to send to the other vehicles."""

    memory: Memory


class ZonesChanged(NamedTuple):
    """A mask or a fence is now in force, unless there is a `refusal`."""

    refusal: str


News = Stepped | Sensed | Broadcast | ZonesChanged


class Began(NamedTuple):
    """A journal's first entry. A runtime made from it answers the events in the same way."""

    mission: Mission
    memory: Memory | None
    epoch: float


class Commanded(NamedTuple):
    now: float
    stamp: float | None  # of the pose that it answers; None for the answer to a `Tick`
    command: Command


Entry = Began | Event | Commanded
