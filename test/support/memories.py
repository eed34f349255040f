"""Memories for tests. Run as a script, it saves to a file from forked processes."""

import itertools
import os
import sys

import numpy as np

from minimax_nav.guidance.memory_file import save
from minimax_nav.mapping.memory import SPOT, Memory
from minimax_nav.mission.mission import Area

AREA = Area((0.0, 1000.0), (0.0, 1000.0))


def memory_of(*spots, area=AREA, origin=None, **vehicle):
    """From (x, y, worst)."""
    rows = np.array([(x, y, worst, 100.0, 0.0, 0) for x, y, worst in sorted(spots)], SPOT)
    return Memory(area, origin, rows, {name: np.array(v, float) for name, v in vehicle.items()})


def lattice_memory(side, seed=0):
    random, spots = np.random.default_rng(seed), np.zeros(side * side, SPOT)
    spots["x"], spots["y"] = np.divmod(np.arange(len(spots)), side)
    for name in ("worst", "sensed_at", "clear_at"):
        spots[name] = random.random(len(spots))
    spots["clears"] = random.integers(0, 256, len(spots))
    return Memory(AREA, None, spots, {"drift": random.normal(size=(8, 3, 2))})


def zones_of(memory):
    return [tuple(spot)[:3] for spot in memory.spots]


def _save_until_killed(path, first):
    """Prints its id, and then the number of each spot once that has been saved."""
    print(os.getpid(), flush=True)
    for number in itertools.count(first):
        save(path, memory_of((999.0, number / 1000, 1.0)))
        os.write(1, b"%d\n" % number)


def _fork_savers(path):
    """One saver for each line of input. Forking spares each of them the imports."""
    for line in sys.stdin:
        if os.fork() == 0:
            try:
                _save_until_killed(path, int(line))
            finally:
                os._exit(1)
        os.wait()
        print("dead", flush=True)


if __name__ == "__main__":
    _fork_savers(sys.argv[1])
