"""Which readings are alarms, against the quiet that the sensor has been seen to read."""

import math

from minimax_nav.mission.mission import Mission

MOST_BACKGROUND = 0.25  # a penalty above this is an alarm, however common it is
_MEMORY = 200  # values over which the quiet is averaged
# In mean second differences, and mean first ones. Noise alone all but never goes so far.
_ABOVE_FLOOR, _LEAP = 4.0, 6.0


class Alarms:
    def __init__(self, mission: Mission) -> None:
        self._has_threshold = mission.sensor.threshold is not None
        # A penalty that costs less than the second in which it is felt is not worth a detour.
        self._least = min(1 / max(mission.exposure_weight, 1e-9), MOST_BACKGROUND)
        self._quiet = self._scatter = self._count = 0.0
        self._floor = math.inf
        self.restart()

    def restart(self) -> None:
        self._before, self._sudden = math.nan, False
        self._recent: tuple[float, float] | None = None

    def penalty(self, level: float) -> float:
        """What a reading at this `Sensor.level` counts as; 0 if it is no alarm."""
        if self._has_threshold:
            return float(level > 0)
        if level > MOST_BACKGROUND:
            return level
        # The background is the least that has been read. Its noise is taken from second
        # differences, which the slope of a graded zone does not raise.
        self._floor = min(self._floor, level)
        before, earlier = self._recent = self._recent or (level, level)
        stands_out = level > self._floor + max(self._least, _ABOVE_FLOOR * self._scatter)
        self._learn(level, abs(level - 2 * before + earlier))
        self._recent = level, before
        return level if stands_out else 0.0

    def is_leap(self, level: float, alarmed: bool) -> bool:
        """Whether a pass's alarm leapt out of the quiet, or carries on from one that did.

        A switch, a glitch or a hill's shadow does that, and the levels round it show nothing.
        """
        before, self._before = self._before, level
        if not self._has_threshold:
            return False
        step = abs(level - before)
        if not (alarmed or self._sudden or math.isnan(step)):
            self._learn(level, step)
        leaps = before <= self._quiet / 2 and step > _LEAP * self._scatter
        self._sudden = alarmed and (self._sudden or leaps)
        return self._sudden

    def _learn(self, level: float, deviation: float) -> None:
        self._count = min(self._count + 1, _MEMORY)
        self._quiet += (level - self._quiet) / self._count
        self._scatter += (deviation - self._scatter) / self._count
