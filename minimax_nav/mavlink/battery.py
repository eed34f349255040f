"""Seconds of flight until the reserve, from the autopilot's BATTERY_STATUS."""

import math
from collections import deque
from statistics import median

from minimax_nav.guidance.events import Battery
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.channel import Message
from minimax_nav.mavlink.firmware import PX4, Firmware
from minimax_nav.mavlink.news import News

INTERVAL = 1.0  # seconds between estimates
SILENCE = 10.0  # seconds after which a battery's last report no longer counts
REPORTS = 9  # of which the median is taken, since a smart battery reckons with each surge
SHORTEST_SPAN = 20.0  # seconds over which a drain is measured; reports come once a second
RECENT = 60.0  # seconds
NEW_PACK = 5  # percent; a charge that rises by more is another pack's
PATIENCE = 120.0  # seconds in the air with no estimate, before the pilot is told


class Gauge:
    """One battery. Its drain, in percent a second, is that in the air, and outlasts a landing.

    `counts`: the percentage is a count of the charge drawn, and does not sag with the voltage.
    """

    def __init__(self, counts: bool) -> None:
        self.heard = self._stepped_at = -math.inf
        self._counts = counts
        self._percent, self._drain = math.inf, 0.0
        self._latest: deque[int] = deque(maxlen=3)
        self._reported: deque[float] = deque(maxlen=REPORTS)
        self._steps: list[tuple[float, float]] = []  # when it fell to each percentage, this flight

    def seconds(self, reserve: float) -> float:
        """From the last report; infinite while the drain is not known."""
        if self._percent <= reserve:
            return 0.0
        if not self._drain:
            return math.inf
        # It runs down between two steps, since a sudden fall would put the turn for home too late.
        since = min((self.heard - self._stepped_at) * self._drain, 1.0)
        return max(self._percent - since - reserve, 0.0) / self._drain

    def read(self, now: float, percent: int, time_remaining: int, airborne: bool) -> None:
        self._latest.append(percent)
        if len(self._latest) < 3:
            return
        percent = sorted(self._latest)[1]  # one wild report must not end the mission
        # After a silence, nobody knows when in it the percentage fell.
        fell = percent < self._percent and now - self.heard <= SILENCE
        if not airborne or percent > self._percent + NEW_PACK:
            self._steps.clear()
            self._reported.clear()
        if percent != self._percent:
            self._stepped_at = now
        self.heard, self._percent = now, percent
        if airborne and time_remaining > 0:
            self._reported.append(percent / time_remaining)
            if len(self._reported) == REPORTS:
                self._drain = median(self._reported)
        elif airborne and fell and self._counts:
            self._measure(now, percent)

    def _measure(self, now: float, percent: int) -> None:
        """From step to step of the whole percentage, over the flight or lately if that is worse."""
        steps = self._steps
        if steps and now - steps[0][0] >= SHORTEST_SPAN:
            recent = max((step for step in steps if now - step[0] >= RECENT), default=steps[0])
            self._drain = max((was - percent) / (now - then) for then, was in (steps[0], recent))
        if not steps or percent < steps[-1][1]:
            steps.append((now, percent))


class BatteryKeeper:
    """The battery that will reach the reserve first is the one that counts."""

    def __init__(self, runtime: Runtime, firmware: Firmware, news: News, reserve: float) -> None:
        self._runtime, self._news, self._reserve = runtime, news, reserve
        self._counts = firmware is not PX4
        self._gauges: dict[int, Gauge] = {}
        self._given, self._given_at = math.inf, -math.inf
        self._blind_since = math.inf

    def receive(self, now: float, message: Message, airborne: bool) -> None:
        if 0 <= message.battery_remaining <= 100:
            gauge = self._gauges.setdefault(message.id, Gauge(self._counts))
            gauge.read(now, message.battery_remaining, message.time_remaining, airborne)

    def tick(self, now: float, armed: bool, airborne: bool) -> None:
        if now - self._given_at < INTERVAL:
            return
        self._given_at = now
        live = [gauge for gauge in self._gauges.values() if now - gauge.heard <= SILENCE]
        seconds = min((gauge.seconds(self._reserve) for gauge in live), default=math.inf)
        # With none alive the last estimate runs down. With a new pack it must not.
        if live and min(seconds, self._given) < math.inf:
            self._given = seconds
            self._runtime.take(Battery(now, seconds))
        blind = (armed and not live) or (airborne and math.isinf(seconds))
        self._blind_since = min(self._blind_since, now) if blind else math.inf
        if now - self._blind_since > (PATIENCE if live else SILENCE):
            lacks = "no time remaining" if live else "no percentage"
            self._news.warn(now, f"no battery estimate: the autopilot gives {lacks}")
