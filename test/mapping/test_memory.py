"""The laws of merging, on small random memories that collide in every way."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
from support.memories import memory_of, rows_of

from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.mapping.memory import Memory, MemoryMismatch, in_order
from minimax_nav.mapping.share import KEPT, ROW, Header, Share
from minimax_nav.mission.mission import Origin

HEADERS = [
    Header(0, Origin(1, 2), 2.0, None, "above"),
    Header(2, Origin(1, 2), 2.0, None, "above"),
    Header(2, Origin(1, 3), 2.0, -70.0, "below"),
    Header(4, Origin(1, 2), 1.0, None, "above"),
]
VALUES = {
    "x": [-1.5, -0.0, 0.0, 1.5, 2.0],
    "y": [0.5, 1.5, 2.5],
    "time": [-0.0, 0.0, 1.0, 2.0],
    "level": [math.nan, -1.0, 1.0],
    "alarms": [0.0, 1.0],
    "serial": range(6),
}
SEEDS = range(25)


def random_rows(random, most=60):
    rows = np.zeros(random.integers(1, most), ROW)
    for name, values in VALUES.items():
        rows[name] = random.choice(values, len(rows))
    return rows


def random_memories(seed):
    random = np.random.default_rng(seed)
    return [
        Memory(in_order(Share.of(h, random_rows(random)) for h in HEADERS if random.random() < 0.8))
        for _ in range(3)
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_order_grouping_and_repeats_make_no_difference_to_a_single_byte(seed):
    results = set()
    for a, b, c in itertools.permutations(random_memories(seed)):
        results |= {encode(a.merged(b).merged(c)), encode(a.merged(b.merged(c), a, c))}
    (data,) = results
    assert encode(decode(data, "merged")) == data


@pytest.mark.parametrize("seed", SEEDS)
def test_a_join_keeps_the_latest_of_each_cell_and_reports_what_it_gained(seed):
    random, header = np.random.default_rng(seed), HEADERS[1]
    rows = random_rows(random, 200)
    rows["serial"] = random.permutation(len(rows))
    cells = defaultdict(list)
    for x, y, time, serial in rows[["x", "y", "time", "serial"]].tolist():
        cells[x // 2, y // 2].append((time, serial))
    latest = [serial for cell in sorted(cells) for _, serial in sorted(cells[cell])[-KEPT:]]
    ours = Share.of(header, rows[: len(rows) * 2 // 3])
    joined, gained = ours.joined(Share.of(header, rows[len(rows) // 3 :]))
    assert joined.rows["serial"].tolist() == latest
    assert set(gained["serial"]) == set(latest) - set(ours.rows["serial"])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_news_since_a_memory_brings_it_up_to_date(seed):
    earlier, *others = random_memories(seed)
    later = earlier.merged(*others)
    news = decode(encode(later.since(earlier)), "news")
    assert earlier.merged(news).shares == later.shares
    assert earlier.since(later).pass_count == 0


def test_a_merge_keeps_the_first_vehicle_and_counts_each_vehicles_pass():
    first = memory_of((1, 1, 1), (2, 2, 0), drift=[1])
    whole = first.merged(memory_of((1, 1, 1), vehicle_id=4, drift=[2]))
    assert (whole.vehicle_id, whole.vehicle["drift"]) == (2, [1])
    assert (whole.pass_count, whole.alarm_count) == (3, 2)
    assert len(rows_of(first)) == 2


def test_passes_with_an_origin_and_without_never_merge():
    placed, unplaced = memory_of((1, 1, 1), origin=Origin(1, 2)), memory_of((1, 1, 1))
    for first, *others in itertools.permutations([Memory(), placed, unplaced]):
        with pytest.raises(MemoryMismatch, match="origin"):
            first.merged(*others)
