"""Memory in flight, and its files: a pass in each cell of a default area, and ten times that."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, seconds
from minimax_nav.guidance.memory_file import decode, encode, load, save
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.passes import Pass
from minimax_nav.mapping.share import ROW, Header, Share
from minimax_nav.mission.mission import Area, Goal, Mission

VEHICLES = 4


def _memory(side: int, seed: int) -> Memory:
    rows, header = np.zeros(side * side, ROW), Header(2 + 2 * seed, None, 1.0, None, "above")
    rows["x"], rows["y"] = np.divmod(np.arange(len(rows)), side)
    rows["level"] = np.random.default_rng(seed).random(len(rows))
    rows["time"] = rows["serial"] = np.arange(len(rows))
    return Memory((Share.of(header, rows),), {}, header.vehicle_id)


def _in_flight() -> Iterator[Row]:
    """Random passes over a default area, until nearly every cell is full."""
    mission = Mission(Area((0, 1000), (0, 1000)), Goal(900, 900, 50), 20)
    places = np.random.default_rng(0).uniform(0, 1000, (100_000, 2)).tolist()
    passes = [Pass(x, y, 0.0, 0.0, 0.0, 0.0) for x, y in places]
    evidence = Evidence(mission, None, 0.0)

    def fly(count: int) -> Memory:
        for made in passes[:count]:
            evidence.add(made)
        return evidence.memory({})

    yield Row("Keep a pass, in a full memory", seconds(partial(fly, len(passes)), 2) / len(passes))
    echo = decode(encode(evidence.memory({})), "the echo")
    size = f"{echo.pass_count:,} passes"
    yield Row(f"Snapshot after 5 new passes, {size}", seconds(partial(fly, 5)))
    yield Row(f"Absorb nothing new, {size}", seconds(partial(evidence.absorb, echo, 0.0)))
    yield Row(f"Read in order, {size}", seconds(evidence.passes))


def _rows(folder: Path, side: int) -> Iterator[Row]:
    memories = [_memory(side, seed) for seed in range(VEHICLES)]
    paths = [folder / f"{side}-{seed}.mem" for seed in range(VEHICLES)]
    for path, memory in zip(paths, memories, strict=True):
        save(path, memory)
    size, output = f"{side * side:,} passes", folder / f"{side}.mem"
    yield Row(f"Load a memory, {size}", seconds(partial(load, paths[0])))
    yield Row(f"Save into it, with fsync, {size}", seconds(partial(save, paths[0], memories[0])))
    yield Row(f"Merge {VEHICLES}, {size}", seconds(partial(Memory.merged, *memories)))
    command = [sys.executable, "-m", "minimax_nav", "merge", *paths, "-o", output]
    merge = partial(subprocess.run, command, check=True, capture_output=True)
    yield Row(f"minimax-nav merge of {VEHICLES}, {size}", seconds(merge, 3))
    assert load(output).pass_count == VEHICLES * side * side


def run() -> Iterator[Row]:
    yield from _in_flight()
    with tempfile.TemporaryDirectory() as folder:
        for side in (80, 253):
            yield from _rows(Path(folder), side)
