"""From readings, at any rate and with any delay, to passes: one observation of one place each."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.mapping.alarms import Alarms
from minimax_nav.mapping.track import Track
from minimax_nav.mission.mission import Mission

_LONGEST_RUN = 0.25  # seconds of contrary readings that always end a pass
_MOST_READINGS = 4096  # that wait for a step


class Pass(NamedTuple):
    x: float
    y: float
    time: float
    level: float  # the mean of `Sensor.level`; NaN if it says nothing of the levels round it
    alarms: float  # the share of its readings that were alarms
    penalty: float  # the mean penalty of those alarms; 0 if there were none


PASS = np.dtype([(name, "<f8") for name in Pass._fields])


class Passes:
    """Averages readings over the time that it takes to fly `spacing`.

    A pass ends early when the readings turn from clear to alarms or back, so that a zone's edge
    stays sharp and is reported at once.
    """

    def __init__(self, mission: Mission, spacing: float) -> None:
        self._sensor, self._alarms, self._reach = mission.sensor, Alarms(mission), 2 * spacing
        delay = mission.sensor.delay
        self._track = Track(delay, 2 * mission.max_pose_age) if delay else None
        self._period = spacing / mission.speed
        self._run_time = min(self._period / 4, _LONGEST_RUN)
        self._time = self._clock = 0.0
        self._waiting: list[tuple[float, float, float]] = []  # x, y and the reading
        self._readings: list[tuple[float, float, float, float]] = []  # x, y, level and penalty
        self._run = 0  # how many of the last ones contradict the pass before
        self._inside = False
        self.restart()

    def restart(self) -> list[Pass]:
        """Begin a flight. Returns the pass that was under way."""
        ended = self._place_waiting() + self._end(len(self._readings))
        self._began = -math.inf
        self._alarms.restart()
        return ended

    def read(self, x: float, y: float, reading: float) -> None:
        """Take a reading that came when the vehicle was at (x, y). The next `step` uses it."""
        if len(self._waiting) < _MOST_READINGS:
            self._waiting.append((x, y, reading))

    def step(self, clock: float, seconds: float, x: float, y: float, joined: bool) -> list[Pass]:
        """The passes that have ended. `seconds` is never 0, though `clock` may stand still."""
        self._time, self._clock = self._time + seconds, clock
        if self._track:
            self._track.extend(self._time, x, y, joined)
        ended, lasted = self._place_waiting(), self._time - self._began
        if count := len(self._readings):
            if self._run and lasted * self._run >= self._run_time * count:
                ended += self._end(count - self._run) + self._end(len(self._readings))
            elif lasted >= self._period:
                ended += self._end(count)
        if not self._readings and ended:
            self._began = self._time
        return ended

    def _place_waiting(self) -> list[Pass]:
        ended: list[Pass] = []
        for x, y, reading in self._waiting:
            if place := self._track.source(x, y) if self._track else (x, y):
                if self._readings and math.dist(self._readings[0][:2], place) > self._reach:
                    ended += self._end(len(self._readings))
                level = self._sensor.level(reading)
                penalty = self._alarms.penalty(level)
                self._readings.append((place[0], place[1], level, penalty))
                self._run = 0 if (penalty > 0) == self._inside else self._run + 1
        self._waiting.clear()
        return ended

    def _end(self, count: int) -> list[Pass]:
        """Make a pass of the first `count` readings."""
        if not count:
            return []
        if count == 1:
            x, y, level, penalty = self._readings[0]
            alarms = float(penalty > 0)
        else:
            xs, ys, levels, penalties = zip(*self._readings[:count], strict=True)
            x, y, level = sum(xs) / count, sum(ys) / count, sum(levels) / count
            raised = count - penalties.count(0.0)
            alarms, penalty = raised / count, sum(penalties) / max(raised, 1)
        del self._readings[:count]
        self._run, self._inside = 0, alarms >= 0.5
        if self._alarms.is_leap(level, alarms > 0):
            level = math.nan
        return [Pass(x, y, self._clock, level, alarms, penalty)]
