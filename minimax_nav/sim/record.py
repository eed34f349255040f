"""What flights leave behind: all that a table, a report or a recording needs."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from minimax_nav.guidance.command import Command
from minimax_nav.sim.scenario import Scenario

if TYPE_CHECKING:
    from minimax_nav.guidance.navigator import Navigator

MAX_MAP_SIDE = 200


@dataclass(frozen=True, eq=False)
class Flight:
    """The arrays have a row for each sample. The scores are of the track between samples too."""

    times: np.ndarray  # s, on the run's clock
    track: np.ndarray  # (n, 2): true positions
    measured: np.ndarray  # (n, 2): the positions that the navigator was given
    penalties: np.ndarray  # as sensed
    commands: tuple[Command, ...]  # the answer to each sample
    arrived: bool  # if not, it ran out of time
    time: float  # s, until the track reached the goal
    exposure: float  # the true penalty integrated over time: seconds in radars, at penalty 1
    length: float  # m, over the ground
    left_area: bool = False
    entered_known_zone: bool = False

    @property
    def bound(self) -> float:
        """The first promise that the navigator made, in seconds from the start."""
        for time, command in zip(self.times, self.commands, strict=False):
            if math.isfinite(command.bound):
                return float(time - self.times[0] + command.bound)
        return math.inf

    @property
    def setback(self) -> str:
        """What the navigator first announced as voiding the bound, if anything."""
        return next((command.setback for command in self.commands if command.setback), "")

    @property
    def hold(self) -> str:
        """Why the navigator was holding when time ran out, if it was."""
        return "" if self.arrived or not self.commands else self.commands[-1].reason

    def summary(self) -> dict[str, Any]:
        """The scores, ready for JSON."""
        names = "arrived time exposure length bound setback hold left_area entered_known_zone"
        scores = {name: getattr(self, name) for name in names.split()}
        return scores | {"bound": self.bound if math.isfinite(self.bound) else None}


class Learned(NamedTuple):
    """The navigator's maps, `[ix, iy]` over the area, at most `MAX_MAP_SIDE` cells a side."""

    sensed: np.ndarray
    presumed: np.ndarray

    @classmethod
    def of(cls, navigator: "Navigator") -> "Learned":
        return cls(_pooled(navigator.sensed()), _pooled(navigator.presumed()))


def _pooled(values: np.ndarray) -> np.ndarray:
    for axis, cells in enumerate(values.shape):
        if cells > MAX_MAP_SIDE:
            firsts = np.arange(MAX_MAP_SIDE) * cells // MAX_MAP_SIDE
            values = np.maximum.reduceat(values, firsts, axis)
    return values.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Run:
    scenario: Scenario
    seed: int
    flights: tuple[Flight, ...]
    learned: tuple[Learned, ...]  # before the first flight, then after each
    cost_to_go: np.ndarray  # s, on the exemplar grid, after the last flight
    policy: np.ndarray  # index into COMPASS, or -1
