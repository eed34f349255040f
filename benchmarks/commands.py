"""Wall time of `--help`, `fly` and `campaign` as a user starts them, and of a first start."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import minimax_nav
from benchmarks.measure import Row, seconds

CAMPAIGN = ("campaign", "--worst", "0", "--json")
CAMPAIGN_BUDGET = 30.0  # s, for 1,000 worlds on two cores
FIRST_HEADING = """
from minimax_nav import Mission, Navigator, Status
area, goal = {"x": [0, 1000], "y": [0, 1000]}, {"x": 900, "y": 900, "radius": 30}
mission = Mission.from_dict({"area": area, "goal": goal, "speed": 10})
assert Navigator(mission).step(0.0, 100.0, 100.0, 0.0).status is Status.FLYING
"""


def command(*words: str) -> str:
    line = [sys.executable, "-m", "minimax_nav", *words]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def _campaign(worlds: int, jobs: int) -> tuple[float, object]:
    start = time.perf_counter()
    text = command(*CAMPAIGN, "--worlds", str(worlds), "--jobs", str(jobs))
    return time.perf_counter() - start, json.loads(text)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def starts() -> Iterator[Row]:
    """On a copy of the package that has no kernels, before and after an install's last step."""
    with TemporaryDirectory() as folder:
        package = Path(minimax_nav.__file__).parent
        shutil.copytree(package, Path(folder, package.name), ignore=shutil.ignore_patterns("*.nbc"))

        def processor_time(cache: str, *words: str) -> float:
            env = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), cache)
            line = [sys.executable, *words]
            work = partial(
                subprocess.run, line, cwd=folder, env=env, check=True, capture_output=True
            )
            return seconds(work, 1, _children_seconds)

        cold = processor_time(f"{folder}/build", "-c", FIRST_HEADING)
        processor_time(f"{folder}/build", "-m", "minimax_nav", "compile")
        installed = processor_time(f"{folder}/empty", "-c", FIRST_HEADING)
    work = "Cold start to first heading after an install, processor time"
    yield Row(work, installed, "s", "compiling at the start", cold, 2)


def run() -> Iterator[Row]:
    yield Row("`--help`", seconds(lambda: command("--help")))
    yield from starts()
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
