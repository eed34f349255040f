"""What the navigator asks of a learner. It has already checked every value that it passes."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from minimax_nav.guidance.command import Command
from minimax_nav.mapping.passes import Pass
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal


class Sample(NamedTuple):
    clock: float  # seconds; never goes back
    x: float
    y: float
    passes: list[Pass]  # those that ended with this sample
    # Seconds for which the vehicle has followed the learner's last command to get here.
    # 0 where it has not: a new flight, a hold, a pilot, a jump, or stamps that cannot be used.
    steered: float
    turned_away: bool  # whether the safety filter gave that command up
    engaged: bool
    leap: float  # seconds by which the stamps have just leapt; `clock` follows if they go on


class Plan(NamedTuple):
    route: np.ndarray  # (n, 2) waypoints, from the start to the goal
    length: float
    bound: float
    skipped: tuple[int, ...] = ()  # the waypoints that it does not pass, by index
    home: float = 0.0  # with an endurance: worst-case seconds from the goal back to the start
    margin: float = math.inf  # and the seconds that are then left; it fits unless negative


class Learner(Protocol):
    """Built from the mission, the shared `Mapper`, and the `vehicle` part of a memory.

    Its commands go on through the safety filter.
    """

    headway: float  # metres made good so far; the navigator reports it when this stops growing

    def set_task(self, goal: Goal, limits: Limits) -> None:
        """Called before anything else, and again whenever either changes."""

    def start_flight(self, wait: bool) -> None:
        """`wait` allows work that would be too slow between two samples."""

    def act(self, sample: Sample) -> Command:
        """Learn from the sample and steer."""

    def arrive(self, sample: Sample) -> str:
        """Learn from a flight's last sample. Returns the flight's setback, if any."""

    def miss(self, clock: float) -> str:
        """A sample was refused. Returns the flight's setback, if any."""

    def stall(self) -> None:
        """The vehicle is making no progress."""

    def plan(self, x: float, y: float) -> Plan | None:
        """The route from a position, or None where there is none."""

    def route(self) -> np.ndarray: ...

    def cost_to_go(self) -> np.ndarray: ...

    def policy(self) -> np.ndarray: ...

    def presumed(self) -> np.ndarray: ...

    def vehicle(self) -> dict[str, np.ndarray]:
        """A copy of what to keep in `Memory.vehicle`."""
