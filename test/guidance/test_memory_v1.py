"""What release 0.1.0 wrote still opens, whole."""

import json
import struct
from collections import Counter

import numpy as np
import pytest
from support.memories import FIXTURES, rows_of, version_1

from minimax_nav.guidance.memory_file import decode, encode, load, save
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.passes import Pass
from minimax_nav.mission.mission import Area, Goal, Mission, Origin
from minimax_nav.recording.bag_log import read_bag

SITE = FIXTURES / "version1_site.mem"
MISSION = Mission(Area((0, 9), (0, 9)), Goal(5, 5, 1), 1)


def old(*spots):
    return decode(version_1(*spots), "old")


def heeded(memory, now=1000.0):
    """Each pass's time and penalty."""
    return Evidence(MISSION, memory, now).passes()[["time", "penalty"]].tolist()


def test_every_spot_and_array_of_a_real_file_is_kept():
    data = SITE.read_bytes()
    start = 16 + struct.unpack_from("<I", data, 12)[0]
    header = json.loads(data[16:start])
    end, expected = start + 41 * header["spots"], Counter()
    for x, y, worst, sensed_at, clear_at, clears in struct.iter_unpack("<5dB", data[start:end]):
        expected[x, y, clear_at, 0, 0, 0] += clears
        expected[x, y, sensed_at, worst, 1, worst] += worst > 0
    memory = load(SITE)
    passes = Evidence(Mission.load(FIXTURES / "site.mission.yaml"), memory, 2e9).passes()
    assert Counter(passes.tolist()) == expected
    assert (header["spots"], memory.pass_count, memory.alarm_count) == (99, 119, 1)
    assert {name: list(array.shape) for name, array in memory.vehicle.items()} == header["vehicle"]
    assert b"".join(array.tobytes() for array in memory.vehicle.values()) == data[end:-4]


def test_the_example_file_opens():
    memory = load(FIXTURES / "version1_example.mem")
    assert memory.shares[0].header.origin == Origin(47.39, 8.54)
    assert rows_of(memory)[["x", "y", "time", "penalty"]].tolist() == [
        (-12.5, 7.25, 1_700_000_000.5, 1.0),
        *[(40.0, 30.0, 1_700_000_060.0, 0.0)] * 3,
    ]
    assert memory.vehicle["example"].tolist() == [[0.5, -1.0, 2.0], [3.0, 4.0, 5.5]]


def test_a_real_recording_opens_with_every_event_and_its_memory():
    recording = read_bag(FIXTURES / "version1_site.mcap")
    kinds = Counter(type(event).__name__ for event in recording.events)
    assert kinds == {"Pose": 34, "Reading": 34, "Sent": 34, "NewFlight": 1}
    assert recording.notes == ()
    assert encode(recording.memory) == encode(load(SITE))
    passes = Evidence(recording.mission, recording.memory, recording.epoch).passes()
    by_stamp = Evidence(recording.mission, recording.memory, 2e9).passes()
    assert np.array_equal(passes[["x", "y"]], by_stamp[["x", "y"]])


def test_saving_upgrades_the_file_and_counts_nothing_twice(tmp_path):
    path = tmp_path / "site.mem"
    path.write_bytes(SITE.read_bytes())
    save(path, load(path))
    save(path, load(SITE))
    assert struct.unpack_from("<I", path.read_bytes(), 8) == (2,)
    assert path.read_bytes() == encode(load(SITE))


@pytest.mark.parametrize(
    ("clear_at", "expected"),
    [
        (40, [(40, 0)] * 12 + [(50, 0.5)]),
        (50, [(50, 0)] * 12 + [(50, 0.5)]),
        (60, [(50, 0.5)] + [(60, 0)] * 12),
    ],
)
def test_a_spots_clears_and_detection_come_in_the_order_of_their_stamps(clear_at, expected):
    assert heeded(old((1, 1, 0.5, 50, clear_at, 12))) == expected


def test_a_peers_successive_messages_count_as_its_last():
    messages = [old((1, 1, 1, 10 * n, 10 * n + 1, n)) for n in range(1, 6)]
    assert messages[0].merged(*messages).shares == messages[-1].shares


def test_two_files_of_one_area_merge_to_the_passes_of_both():
    one, other = old((1, 1, 1, 10, 0, 0), (2, 2, 0, 0, 5, 1)), old((1, 1, 0, 0, 20, 2))
    assert heeded(one.merged(other)) == [(5, 0), (10, 1), (20, 0), (20, 0)]


def test_a_wrong_stamp_in_an_old_file_ages_nothing_and_supersedes_nothing_new():
    evidence = Evidence(MISSION, old((1, 1, 1, 900, 0, 0), (2, 2, 0, 0, 5000, 1)), 950.0)
    evidence.add(Pass(2, 2, 960.0, 1, 1, 1))
    assert heeded(evidence.memory({})) == [(900, 1), (1000, 0), (960, 1)]
