"""A navigator in a process of its own, so that two versions of the package can take turns.

It uses only what release 6a45678 has too. Each line in is the name of a call and its arguments,
as JSON, and each line out is the answer.
"""

import json
import sys
import time
from typing import Any

from minimax_nav import Mission, Navigator


class Stepper:
    def begin(self, mission: dict[str, Any]) -> None:
        self._mission = Mission.from_dict(mission)
        self._navigator = Navigator(self._mission)
        self._flights: list[list[tuple[Any, ...]]] = []

    def start_flight(self) -> None:
        self._navigator.start_flight()
        self._flights.append([])

    def step(self, *sample: Any) -> tuple[float, float, str]:
        self._flights[-1].append(sample)
        return self._navigator.step(*sample)[:3]

    def times(self) -> list[float]:
        """The processor time of each step since `begin`, as a new navigator takes them again."""
        navigator, times = Navigator(self._mission), []
        for samples in self._flights:
            navigator.start_flight()
            for sample in samples:
                start = time.thread_time()
                navigator.step(*sample)
                times.append(time.thread_time() - start)
        return times


def main() -> None:
    stepper = Stepper()
    for name, *arguments in map(json.loads, sys.stdin):
        print(json.dumps(getattr(stepper, name)(*arguments)), flush=True)


if __name__ == "__main__":
    main()
