"""How often the sensor misses and cries wolf, estimated from the order of its own alarms.

Along a track, zones come in runs. So the passes are a hidden Markov chain of two states, inside
and outside, whose alarm rates Baum and Welch's algorithm estimates.
"""

import math

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.tuning import Tuning

RECENT = 2000  # passes; older ones no longer count
_ENTERS, _LEAVES = 0.005, 0.2  # chances a pass: a zone every 12 radii, and soon backed out of
_DETECTION = 0.5, 0.97  # a chain that may go lower takes false alarms for long, faint zones


@kernel("UniTuple(f8, 4)(f8[::1], f8, f8)")
def _expected_counts(
    alarms: np.ndarray, detection: float, false_alarms: float
) -> tuple[float, float, float, float]:
    """Alarms and passes inside zones, and the same outside."""
    odds, belief = np.empty(len(alarms)), _ENTERS
    hit, miss = detection / false_alarms, (1 - detection) / (1 - false_alarms)
    for k, share in enumerate(alarms):
        ratio = miss if share == 0 else hit**share * miss ** (1 - share)
        belief = belief * (1 - _LEAVES) + (1 - belief) * _ENTERS
        odds[k] = belief = belief * ratio / (belief * ratio + 1 - belief)
    inside = inside_alarms = 0.0
    for k in range(len(alarms) - 1, -1, -1):
        if k < len(alarms) - 1:
            ahead = odds[k] * (1 - _LEAVES) + (1 - odds[k]) * _ENTERS
            belief = odds[k] * (
                (1 - _LEAVES) * belief / ahead + _LEAVES * (1 - belief) / (1 - ahead)
            )
        inside += belief
        inside_alarms += belief * alarms[k]
    return inside_alarms, inside, alarms.sum() - inside_alarms, len(alarms) - inside


class Reliability:
    """With few passes the estimates stay near those of `Tuning`."""

    def __init__(self, tuning: Tuning, learns: bool = True) -> None:
        self._tuning, self._learns = tuning, learns
        self._alarms = np.zeros(2 * RECENT)
        self.restart(self._alarms[:0])

    def restart(self, alarms: np.ndarray) -> None:
        """From each pass's share of alarms, in the order flown."""
        self.detection = self._tuning.detection  # the chance of an alarm inside a zone
        self.false_alarms = self._tuning.false_alarms  # and outside
        self._count = min(len(alarms), RECENT)
        self._alarms[: self._count] = alarms[-RECENT:]
        for _ in range(6):
            self._news = True
            self.update()

    def add(self, alarms: float) -> None:
        if self._count == len(self._alarms):
            self._alarms[:RECENT], self._count = self._alarms[RECENT:], RECENT
        self._alarms[self._count] = alarms
        self._count += 1
        self._news |= alarms > 0

    def update(self) -> bool:
        """Make one more round of the estimate, if an alarm has come since the last."""
        if not (self._news and self._learns):
            return False
        t, recent = self._tuning, self._alarms[max(self._count - RECENT, 0) : self._count]
        hits, inside, false, outside = _expected_counts(recent, self.detection, self.false_alarms)
        detection = (hits + t.detection_weight * t.detection) / (inside + t.detection_weight)
        false += t.false_alarm_weight * t.false_alarms
        self.detection = min(max(detection, _DETECTION[0]), _DETECTION[1])
        self.false_alarms = min(false / (outside + t.false_alarm_weight), 0.1)
        self._news = False
        return True

    @property
    def alarm(self) -> float:
        """The log-odds for a zone that one alarm adds."""
        return math.log(self.detection / self.false_alarms)

    @property
    def clear(self) -> float:
        """And that one clear pass adds; it is negative."""
        return math.log((1 - self.detection) / (1 - self.false_alarms))
