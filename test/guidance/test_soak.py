"""Every kind of fault, through one navigator. SOAK=1000000 in the environment is a longer run."""

import gc
import math
import os
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

from support.flying import FIELD, GOAL, assert_safe_arrivals

from minimax_nav import GoalError, Hold, Navigator, Status
from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.mapping.share import ROW
from minimax_nav.sim.simulator import Simulator

SAMPLES = int(os.environ.get("SOAK", 250_000))
SITE = FIELD.but(sample_time=0.2)
WILD = math.nan, math.inf, -math.inf, 1e12, -1e300, 0.0, 1000.0, -1.0, 5e-324
WEATHER = {
    "radars": [SITE.disc(0.45, 0.5, 0.1), SITE.disc(0.7, 0.3, 0.08, detection=0.5, penalty=0.4)],
    "wind": SITE.wind(0.2, 60),
    "gust": 1.0,
    "position_noise": 0.1,
}


class Gremlin:
    """Now and then it spoils the readings for a spell, or changes the navigator's task."""

    def __init__(self, navigator):
        self._navigator, self._random = navigator, Random(0)
        self._spell, self._left = None, 0
        self._masks = None, SITE.mask((0.55, 0.55, 0.65, 0.9)), SITE.mask((0.75, 0, 0.8, 1))

    def spoil(self, reading):
        if not self._left and self._random.random() < 0.004:
            self._begin(reading)
        if not self._left:
            return reading
        self._left -= 1
        self._navigator.engaged |= not self._left
        return self._spell(*reading)

    def _begin(self, first):
        random, navigator = self._random, self._navigator
        wild, shift = random.choice(WILD), random.uniform(-300, 300)
        spells = (
            lambda t, x, y, p: (wild, x, y, p),
            lambda t, x, y, p: (t, wild, y, p),
            lambda t, x, y, p: (t, x, wild, p),
            lambda t, x, y, p: (t, x, y, wild),
            lambda t, x, y, p: (t, x, y, None),
            lambda t, x, y, p: (t + shift, x, y, p),
            lambda t, x, y, p: (t, x + shift, y - shift, p),
            lambda t, x, y, p: (t, random.gauss(x, 30), random.gauss(y, 30), p),
            lambda t, x, y, p: (t, *first[1:]),
            lambda t, x, y, p: (t + 1e-9 * shift - (t - first[0]), x, y, p),
            lambda t, x, y, p: first,
            lambda t, x, y, p: random.choices(WILD, k=4),
        )
        self._spell, self._left = random.choice(spells), random.choice((1, 1, 1, 2, 5, 20, 150))
        draw = random.random()
        if draw < 0.1:
            navigator.engaged = False
        elif draw < 0.2:
            navigator.set_keep_out(random.choices(self._masks, (6, 3, 1))[0])
        elif draw < 0.25:
            navigator.absorb(decode(encode(navigator.memory()), "the soak"))
        elif draw < 0.3:
            with suppress(GoalError):
                navigator.set_goal(*random.choice((SITE.at(*GOAL), (wild, shift))), 30)
                navigator.set_goal(*SITE.at(*GOAL))


def in_use():
    """Python's blocks, and the resident bytes, which count numba's and NumPy's too."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return sys.getallocatedblocks(), pages * os.sysconf("SC_PAGE_SIZE")


def test_many_faulty_samples_give_finite_commands_in_flat_memory():
    mission = SITE.mission(known_zones=[SITE.disc(0.3, 0.75, 0.08)], forget_after=2000)
    navigator, simulator = Navigator(mission), Simulator(mission, SITE.world(**WEATHER))
    gremlin, seen, usage = Gremlin(navigator), Counter(), []
    command = None
    for count in range(SAMPLES):
        if command is None or simulator.done:
            seen["arrivals" if simulator.arrived else "failures"] += 1
            navigator.start_flight()
            reading = simulator.start_flight()
        else:
            reading = simulator.advance(*command.velocity)
        command = navigator.step(*gremlin.spoil(reading))
        assert math.isfinite(command.heading) and command.bound >= 0, (count, command)
        assert (0 < command.speed <= mission.speed) == (command.status == Status.FLYING)
        assert command.speed == 0 or math.isfinite(command.bound), (count, command)
        seen[command.hold] += 1
        if count in (SAMPLES // 4, SAMPLES - 1):
            simulator.start_flight()  # drops its own record of the flight
            command = None
            usage.append((*in_use(), navigator.memory().pass_count))

    (blocks, resident, passes), (later_blocks, later_resident, later_passes) = usage
    # New ground adds passes: those kept, and the copies that a merge and a message make.
    evidence = 8 * ROW.itemsize * (later_passes - passes)
    assert later_blocks - blocks < 1000 and later_resident - resident < 4e6 + evidence, usage
    assert later_passes < 100_000, usage
    faults = Hold.BAD_POSE, Hold.POSITION_JUMP, Hold.STALE_PENALTY, Hold.NO_PROGRESS, Hold.NO_ROUTE
    assert all(seen[hold] for hold in (*faults, Hold.NOT_ENGAGED)), seen
    assert seen["arrivals"] > max(4 * seen["failures"], 3e-4 * SAMPLES), seen

    navigator.engaged = True
    navigator.set_keep_out(None)
    assert_safe_arrivals(SITE.fly(navigator, 3, **WEATHER))
