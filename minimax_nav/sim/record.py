"""What flights leave behind: all that a table, a report or a recording needs."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.guidance.command import WAITING, Command, Hold, Status
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.sensor import Sensor
from minimax_nav.mission.waypoints import numbered
from minimax_nav.sim.scenario import Scenario


class Blank(NamedTuple):
    """A stretch of a recorded flight, between two of its samples, that no reading speaks for."""

    first: int
    last: int
    seconds: float
    located: bool  # False for a gap in the poses, where the track too is unknown


@dataclass(frozen=True, eq=False)
class Flight:
    """The arrays have a row for each sample, those of the run-out after arrival included.

    The scores are of the track between samples too. Only the hard limits count after arrival.
    """

    times: np.ndarray  # s, on the run's clock
    track: np.ndarray  # (n, 2): true positions
    measured: np.ndarray  # (n, 2): the positions that the navigator was given
    penalties: np.ndarray  # the raw readings, which `sensor` gives a meaning; NaN for none
    commands: tuple[Command, ...]  # the answer to each sample
    arrived: bool  # if not, it turned home or ran out of time
    time: float  # s, until the track reached the goal
    exposure: float  # the true penalty integrated over time: seconds in zones, at penalty 1
    length: float  # m, over the ground
    left_area: bool = False
    entered_known_zone: bool = False
    sensor: Sensor = Sensor()
    clearance: float = math.inf  # m, the least to any hard limit; negative beyond one
    # Seconds of a recorded flight with no reading. If there are any, an `exposure` of 0 is NaN.
    unmeasured: float = 0.0
    blanks: tuple[Blank, ...] = ()  # where those seconds are
    # Holds that a recording shows after a sample and in answer to none, as when the poses stop.
    halts: tuple[tuple[int, Command], ...] = ()

    def exposure_in_words(self, figure: str) -> str:
        """`figure` is `exposure` as text, which alone could say more than is known."""
        if math.isnan(self.exposure):
            return "unknown"
        return f"≥{figure}" if self.unmeasured else figure

    @property
    def detections(self) -> np.ndarray:
        """For each sample, whether its reading was that of a zone."""
        readings: Any = self.penalties
        return np.asarray(self.sensor.level(readings) > 0)

    @property
    def detected(self) -> bool:
        return bool(self.detections.any())

    @cached_property
    def bound(self) -> float:
        """The first promise that the navigator made, in seconds from the start."""
        for time, command in zip(self.times, self.commands, strict=False):
            if math.isfinite(command.bound) and command.status is not Status.ARRIVED:
                return float(time - self.times[0] + command.bound)
        return math.inf

    @cached_property
    def setback(self) -> str:
        """What the navigator first announced as voiding the bound, if anything."""
        return next((command.setback for command in self.commands if command.setback), "")

    @property
    def warning(self) -> str:
        """How the vehicle last did worse than the safety filter allowed for, if it did."""
        return next((command.warning for command in self.commands[::-1] if command.warning), "")

    @property
    def filtered(self) -> int:
        """How many commands the safety filter changed."""
        return sum(command.filtered for command in self.commands)

    @property
    def breaches(self) -> list[str]:
        """The hard limits that were broken, in words."""
        words = {"left the area": self.left_area, "entered a known zone": self.entered_known_zone}
        return [breach for breach, happened in words.items() if happened]

    @property
    def broke_bound(self) -> bool:
        """Whether it took longer than promised, and no setback was announced by that time."""
        if self.time <= self.bound:
            return False
        in_time = np.searchsorted(self.times, self.times[0] + self.bound, "right")
        return not any(command.setback for command in self.commands[:in_time])

    @property
    def hold(self) -> str:
        """Why the navigator was holding when time ran out, if it was."""
        return self.commands[-1].reason if self.out_of_time and self.commands else ""

    @cached_property
    def came_home(self) -> bool:
        """Whether it turned back short of the goal, and got home."""
        return not self.arrived and any(command.hold is Hold.HOME for command in self.commands)

    @property
    def out_of_time(self) -> bool:
        return not (self.arrived or self.came_home)

    @cached_property
    def _last(self) -> Command:
        """The command with which it ended."""
        ends = (command for command in self.commands if command.ended)
        return next(ends, self.commands[-1] if self.commands else WAITING)

    @property
    def returning(self) -> str:
        """Why it turned home, if it did."""
        return self._last.returning

    @property
    def margin(self) -> float:
        """Seconds of endurance beyond the way home, as it ended; infinite with no endurance."""
        return self._last.margin

    @property
    def ran_out(self) -> bool:
        return self.margin < 0

    @property
    def lines(self) -> float:
        """The share of the lines between the waypoints that is flown, earlier flights included."""
        return self._last.flown

    @cached_property
    def skipped(self) -> list[int]:
        """The waypoints that this flight skipped, numbered from 1."""
        steps = ((now.waypoint, now.skipped - was.skipped) for was, now in pairwise(self.commands))
        return [number + 1 for done, more in steps for number in range(done - more, done)]

    def tour_notes(self) -> list[str]:
        """What became of the waypoints and the endurance, in words."""
        done, skipped = self._last.waypoint, self.skipped
        notes = {
            f"past waypoint {done:,}, {self.lines:.0%} of the lines flown": done,
            f"skipped {numbered('waypoint', skipped)}": skipped,
            f"turned home: {self.returning}": self.returning,
            f"{self.margin:.0f} s to spare": 0 <= self.margin < math.inf,
            f"RAN OUT OF ENDURANCE by {-self.margin:.0f} s": self.ran_out,
        }
        return [note for note, applies in notes.items() if applies]

    def summary(self) -> dict[str, Any]:
        """The scores, ready for JSON."""
        names = (
            "arrived time exposure length bound setback hold "
            "left_area entered_known_zone clearance filtered warning skipped lines returning margin"
        )
        scores = {name: getattr(self, name) for name in names.split()}
        scores["waypoint"] = self._last.waypoint
        return {
            name: None if isinstance(score, float) and not math.isfinite(score) else score
            for name, score in scores.items()
        }


@dataclass(frozen=True, eq=False)
class Run:
    """A navigator made with `memory` and `epoch`, and given the same readings, relives it."""

    scenario: Scenario
    seed: int
    flights: tuple[Flight, ...]
    memory: Memory | None = None  # what was known before the first flight
    epoch: float = 0.0
