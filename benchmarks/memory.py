"""Saving, loading and merging memory: a full default lattice, and ten times that."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, seconds
from minimax_nav.guidance.memory_file import load, save
from minimax_nav.mapping.memory import SPOT, Memory
from minimax_nav.mission.mission import Area

VEHICLES = 4


def _memory(side: int, seed: int) -> Memory:
    spots = np.zeros(side * side, SPOT)
    spots["x"], spots["y"] = np.divmod(np.arange(len(spots)), side)
    spots["worst"] = np.random.default_rng(seed).random(len(spots))
    return Memory(Area((0, side), (0, side)), None, spots)


def _rows(folder: Path, side: int) -> Iterator[Row]:
    memories = [_memory(side, seed) for seed in range(VEHICLES)]
    paths = [folder / f"{side}-{seed}.mem" for seed in range(VEHICLES)]
    for path, memory in zip(paths, memories, strict=True):
        save(path, memory)
    size, output = f"{side * side:,} spots", folder / f"{side}.mem"
    yield Row(f"Load a memory, {size}", seconds(partial(load, paths[0])))
    yield Row(f"Save into it, with fsync, {size}", seconds(partial(save, paths[0], memories[0])))
    yield Row(f"Merge {VEHICLES}, {size}", seconds(partial(Memory.merged, *memories)))
    command = [sys.executable, "-m", "minimax_nav", "merge", *paths, "-o", output]
    merge = partial(subprocess.run, command, check=True, capture_output=True)
    yield Row(f"minimax-nav merge of {VEHICLES}, {size}", seconds(merge, 3))
    worst = np.max([memory.spots["worst"] for memory in memories], axis=0)
    assert np.array_equal(load(output).spots["worst"], worst)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for side in (80, 253):
            yield from _rows(Path(folder), side)
