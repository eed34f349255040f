"""The bound given at the start of a flight, and the first thing that voids it."""

import math

DETECTED = "a penalty was sensed where none was known"
REROUTED = "new zones changed the route"
INTERRUPTED = "the flight was interrupted"
SLOWER = "the vehicle is slower than any leg in memory"


class Promise:
    def __init__(self, sample_time: float) -> None:
        self._sample_time = sample_time
        self.setback = ""
        self.excuse = SLOWER  # what to report if the flight falls behind
        self._deadline, self._on_route = math.inf, 0.0

    def void(self, setback: str) -> None:
        if self._deadline < math.inf:
            self.setback = self.setback or setback

    def bound(self, clock: float, on_route: float, setting_off: float) -> float:
        """The bound to give now. The first one is the promise, which the flight is held to."""
        # One sample to act on a command, and one to see the arrival.
        bound, self._on_route = on_route + setting_off + 2 * self._sample_time, on_route
        if self._deadline == math.inf:
            self._deadline = clock + bound
        self.check(clock)
        return bound

    def check(self, clock: float) -> str:
        """Void the promise as soon as the rest of the route may no longer fit in it."""
        if clock + max(self._on_route, self._sample_time) > self._deadline:
            self.void(self.excuse)
        return self.setback

    def close(self, clock: float) -> str:
        """The vehicle has arrived."""
        if clock > self._deadline:
            self.void(self.excuse)
        return self.setback
