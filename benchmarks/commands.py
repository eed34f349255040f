"""Wall time of `--help`, `fly` and `campaign` as a user starts them, and of a cold compile."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.measure import Row, seconds

CAMPAIGN = ("campaign", "--worst", "0", "--json")
CAMPAIGN_BUDGET = 30.0  # s, for 1,000 worlds on two cores


def command(*words: str, **environment: str) -> str:
    line = [sys.executable, "-m", "minimax_nav", *words]
    env = os.environ | environment
    return subprocess.run(line, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def _campaign(worlds: int, jobs: int) -> tuple[float, object]:
    start = time.perf_counter()
    text = command(*CAMPAIGN, "--worlds", str(worlds), "--jobs", str(jobs))
    return time.perf_counter() - start, json.loads(text)


def run() -> Iterator[Row]:
    yield Row("`--help`", seconds(lambda: command("--help")))
    with TemporaryDirectory() as empty:
        cold = seconds(lambda: command("fly", NUMBA_CACHE_DIR=empty), 1)
    yield Row("`fly`, with a cold compile", cold)
    for scenario in ("paper", "field"):
        for flights in ("10", "100"):
            words = "fly", scenario, "--flights", flights
            yield Row(f"`{' '.join(words)}`", seconds(partial(command, *words), 3))
    usual, _ = _campaign(1000, 2)
    yield Row(
        "`campaign`, 1,000 worlds × 10 flights, two cores", usual, "s", "budget", CAMPAIGN_BUDGET, 1
    )
    (two, figures), (one, same) = _campaign(10_000, 2), _campaign(10_000, 1)
    if figures != same:
        raise AssertionError("one worker and two gave different figures")
    yield Row("`campaign`, 10,000 worlds × 10 flights, two cores", two, "s", "one core", one, 1.7)
