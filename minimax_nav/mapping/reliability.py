"""How often the sensor misses and cries wolf, estimated from where its alarms lie.

The contacts say which alarms belong to a zone, and how many clear passes those zones cover. The
two rates follow, and weigh the contacts in turn: this is expectation-maximisation. The order of
the alarms would not do, since a vehicle that backs out of a zone leaves as lone an alarm as a
false one.
"""

import math
from statistics import NormalDist

from minimax_nav.tuning import Tuning

_NORMAL = NormalDist()
_MOST_DETECTION, _MOST_FALSE_ALARMS = 0.97, 0.1  # so that both kinds of pass keep their meaning


class Reliability:
    """With few passes the estimates stay near those of `Tuning`."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.restart(0, 0.0)

    def restart(self, passes: int, alarms: float) -> None:
        """From a number of passes, and the sum of their shares of alarms."""
        self.detection = self._tuning.detection  # the chance of an alarm inside a zone
        self.false_alarms = self._tuning.false_alarms  # and outside
        self._passes, self._alarms = passes, alarms

    def add(self, alarms: float) -> None:
        self._passes += 1
        self._alarms += alarms

    def update(self, hits: float, misses: float) -> None:
        """From the alarms and the clear passes that are expected to have been in zones."""
        t = self._tuning
        false = max(self._alarms - hits, 0.0) + t.false_alarm_weight * t.false_alarms
        outside = max(self._passes - hits, 0.0) + t.false_alarm_weight
        self.false_alarms = min(false / outside, _MOST_FALSE_ALARMS)
        inside = hits + misses + t.detection_weight
        detection = (hits + t.detection_weight * t.detection) / inside
        # A detector trades misses for false alarms, along its operating characteristic. One that
        # had many of both would make a faint zone of any few false alarms. The floor stops at the
        # first guess, or alarms that were wrongly dismissed would go on to dismiss the rest.
        least = _NORMAL.cdf(_NORMAL.inv_cdf(self.false_alarms) + t.separation)
        self.detection = min(max(detection, min(least, t.detection)), _MOST_DETECTION)

    @property
    def faintness(self) -> float:
        """How many times less often it detects than was first guessed; at least 1."""
        return max(self._tuning.detection / self.detection, 1.0)

    @property
    def alarm(self) -> float:
        """The log-odds for a zone that one alarm adds."""
        return math.log(self.detection / self.false_alarms)

    @property
    def clear(self) -> float:
        """And that one clear pass adds; it is negative."""
        return math.log((1 - self.detection) / (1 - self.false_alarms))
