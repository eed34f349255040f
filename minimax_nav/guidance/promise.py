"""The bound given at the start of a flight, and the first thing that voids it."""

import math

DETECTED = "a penalty was sensed where none was known"
REROUTED = "new zones changed the route"
INTERRUPTED = "the flight was interrupted"
SLOWER = "the vehicle is slower than any leg in memory"


class Promise:
    def __init__(self, sample_time: float) -> None:
        # One sample to act on a command, and one to see the arrival.
        self.slack = 2 * sample_time
        self.setback = ""
        self.excuse = SLOWER  # what to report if the flight falls behind
        self._deadline = math.inf

    def void(self, setback: str) -> None:
        if self._deadline < math.inf:
            self.setback = self.setback or setback

    def bound(self, clock: float, seconds_left: float) -> float:
        """The bound to give now. The first one is the promise, which later ones are held to."""
        if self._deadline == math.inf:
            self._deadline = clock + seconds_left + self.slack
        elif clock + max(seconds_left, self.slack / 2) > self._deadline:
            self.void(self.excuse)
        return seconds_left + self.slack

    def close(self, clock: float) -> str:
        if clock > self._deadline:
            self.void(self.excuse)
        return self.setback
