"""The simulated sensor: how a reading differs from the truth."""

from collections import deque
from dataclasses import dataclass
from random import Random

from minimax_nav.errors import InputError
from minimax_nav.mission.sensor import MAX_PENALTY, Sensor
from minimax_nav.settings import setting
from minimax_nav.zones.grid import Point

NOISE_MARGIN = 4  # standard deviations between the threshold and the default `clear` or `alarm`


@dataclass(frozen=True)
class TrueSensor:
    """The sensor as it is. The mission's `Sensor` is what the vehicle is told of it."""

    noise: float = setting("Standard deviation of a reading, in its own unit", 0.0, low=0)
    misses: float = setting("Chance that a sample in a zone reads `clear`", 0.0, low=0, high=1)
    false_alarms: float = setting(
        "Chance that a sample outside the zones reads `alarm`", 0.0, low=0, high=1
    )
    delay: float = setting(
        "Time from passing a place to its reading", 0.0, unit="s", low=0, high=60
    )
    clear: float | None = setting("What a miss reads; by default 0, or short of a threshold", None)
    alarm: float | None = setting(
        "What a false alarm reads; by default 1, or beyond a threshold", None
    )

    def clear_and_alarm(self, told: Sensor) -> tuple[float, float]:
        """Those two readings, which must lie on their own sides of the mission's threshold."""
        clear, alarm = 0.0, 1.0
        if told.threshold is not None:
            gap = max(abs(told.threshold) / 10, NOISE_MARGIN * self.noise, 1.0)
            clear, alarm = sorted((told.threshold - gap, told.threshold + gap), key=told.level)
        clear = clear if self.clear is None else self.clear
        alarm = alarm if self.alarm is None else self.alarm
        for name, value, in_zone in (("clear", clear, False), ("alarm", alarm, True)):
            if told.checked(value) is None or (told.level(value) > 0) != in_zone:
                rule = (
                    f"with no sensor.threshold, 0 is clear, and a zone reads up to {MAX_PENALTY:g}"
                    if told.threshold is None
                    else f"a zone reads {told.danger} {told.threshold:g}"
                )
                raise InputError(
                    f"sensor.{name} is {value:g}; allowed: a reading that the mission takes for "
                    f"{'a zone' if in_zone else 'clear'} ({rule})"
                )
        return clear, alarm


class Receiver:
    """One flight's sensor. Until the flight is `delay` old, it reports on the start."""

    def __init__(
        self, sensor: TrueSensor, told: Sensor, random: Random, time: float, start: Point
    ) -> None:
        self._sensor, self._told, self._random = sensor, told, random
        self._clear, self._alarm = sensor.clear_and_alarm(told)
        self._passed = deque([(time, *start)])

    def passes(self, time: float, place: Point) -> None:
        """Note the end of a straight piece of track."""
        if self._sensor.delay:
            self._passed.append((time, *place))

    def source(self, time: float, place: Point) -> tuple[float, float, float]:
        """The time and position that the reading given now, at `place`, tells of."""
        if not self._sensor.delay:
            return time, *place
        passed, then = self._passed, time - self._sensor.delay
        while len(passed) > 1 and passed[1][0] <= then:
            passed.popleft()
        if len(passed) == 1 or then <= passed[0][0]:
            return passed[0]
        (first, ax, ay), (last, bx, by) = passed[0], passed[1]
        share = (then - first) / (last - first)
        return then, ax + share * (bx - ax), ay + share * (by - ay)

    def distorted(self, true: float) -> float:
        """The reading, after a miss or a false alarm, and then noise."""
        sensor, level, reading = self._sensor, self._told.level(true), true
        if sensor.misses or sensor.false_alarms:
            chance = self._random.random()
            if level > 0 and chance < sensor.misses:
                reading = self._clear
            elif level <= 0 and chance < sensor.false_alarms:
                reading = self._alarm
        if sensor.noise:
            reading = self._random.gauss(reading, sensor.noise)
            if self._told.threshold is None:
                reading = min(max(reading, 0.0), MAX_PENALTY)
        return reading
