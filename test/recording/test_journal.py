"""A runtime's own recording: written in flight, and replayed."""

import errno
import json
import math
import random

import numpy as np
import pytest
from mcap.reader import make_reader
from support.autopilot import Copter, Plane, fence_circle
from support.link_bench import Bench
from support.memories import FIXTURES, memory_of
from support.recordings import mission

from minimax_nav import Hold, InputError
from minimax_nav.cli import main
from minimax_nav.guidance import events as on
from minimax_nav.guidance.memory_file import encode
from minimax_nav.guidance.news import Began, Commanded
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mission.mission import Origin
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.recording import recorder as recorder_module
from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.journal_format import KINDS, NAMES, from_json, to_json
from minimax_nav.recording.recorder import Recorder
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.replay import replay

EVENTS = [
    on.Pose(0.1, 1e9 + 0.123456789, math.nan, -math.inf, 0.3),
    on.Reading(0.2, 0.0, -85.25),
    on.Tick(1 / 3),
    on.Activated(1.0),
    on.Engaged(1.0, True),
    on.HandOver(1.0),
    on.Imposed(1.0, Hold.WAITING, 'a "reason" in ü'),
    on.Imposed(1.0),
    on.NewFlight(1.0, (3.0, 4.0)),
    on.Described(1.0, Vehicle(stops=False, turn_rate=16.7, delay=1.0)),
    on.Mask(1.0, np.array([[0, 100, -1], [5, 0, 0]], np.int8), 0.05, -1.0, 2.0, 0.1),
    on.Fence(1.0, (((5004, 10.0, 0.0, 47.39, 8.54),),), Origin(47.0, 8.0)),
    on.Shared(1.0, b"\x00\xff" * 9, "/uav2#ab"),
    on.Waypoints(1.0, ((1.0, 2.0, 0.0), (3.0, 4.0, 5.0)), (6.0, 7.0, 8.0), True),
    on.ReturnHome(1.0),
    on.Home(1.0, 2.0, 3.0),
    on.Battery(1.0, 600.0),
    on.Reset(1.0),
]


def recorded(path, events, **options):
    recorder = Recorder(path)
    runtime = Runtime(mission(), journal=recorder, **options)
    for event in events:
        runtime.take(event)
    recorder.close()
    return recorder, runtime


def hop(samples=8):
    yield on.Engaged(0.0, True)
    for second in range(1, samples + 1):
        yield on.Reading(second, second, float(second == 4))
        yield on.Pose(second, second, 20.0 + 4 * second, 20.0 + 4 * second)


@pytest.mark.parametrize("event", EVENTS, ids=lambda event: NAMES[type(event)])
def test_each_event_comes_back_exactly_from_strict_json(event):
    data = to_json(event)
    json.loads(data, parse_constant=pytest.fail)
    assert repr(from_json(NAMES[type(event)], data)) == repr(event)


def test_every_kind_of_event_is_tested_here():
    assert {type(event) for event in EVENTS} == set(KINDS.values()) - {Began, Commanded}


@pytest.mark.parametrize("kind", [Copter, Plane])
def test_a_rough_mavlink_flight_replays_to_the_same_commands(kind, tmp_path):
    scale = 10 if kind is Plane else 1
    autopilot = kind(-70 * scale, -40 * scale, radars=[(0, 0, 15 * scale)])
    recorder = Recorder(tmp_path / "flight.mcap")
    bench = Bench(autopilot, loss=0.1, journal=recorder).engage()
    bench.run(5)
    autopilot.fence = fence_circle(5004, 20 * scale, -50 * scale, 10 * scale)
    bench.downlink = False  # so that a plane circles by reckoning
    bench.run(4.5)
    bench.downlink = True
    bench.run(5)
    autopilot.take_over()
    bench.run(3)
    autopilot.hand_over()
    bench.arrive()
    bench.link.stop()
    bench.run(3)
    recorder.close()

    result = replay(read_journal(recorder.path))
    holds = {answer.command.hold for answer in result.recording.answers}
    assert {Hold.STALE_POSE, Hold.NOT_ENGAGED, Hold.SHUTDOWN, None} <= holds
    assert result.comparison.compared == len(result.recording.answers)
    assert not result.comparison.differences, result.comparison
    assert result.learned_motion
    assert result.flights[-1].arrived
    assert encode(result.memory()) == encode(bench.navigator.memory())

    other = bench.mission.changed(exposure_weight=0.0)
    assert replay(read_journal(recorder.path, other)).comparison.failed


def test_the_start_memory_and_a_peers_news_are_recorded_but_not_its_repeats(tmp_path):
    shared = on.Shared(0.5, encode(memory_of((60, 60, 1), vehicle_id=4)), "/peer")
    start = memory_of((150, 150, 1))
    recorder, runtime = recorded(tmp_path, [shared, *hop(), shared], memory=start, epoch=1e9)
    result = replay(read_journal(recorder.path))
    assert sum(isinstance(event, on.Shared) for event in result.recording.events) == 1
    assert result.memory().shares == runtime.navigator.memory().shares
    assert not result.comparison.differences


def test_the_formats_own_library_reads_it(tmp_path):
    recorder, _ = recorded(tmp_path, hop(), epoch=1.8e9)
    with recorder.path.open("rb") as file:
        messages = list(make_reader(file, validate_crcs=True).iter_messages(topics=["/pose"]))
    assert [json.loads(message.data)["x"] for *_, message in messages] == list(range(24, 53, 4))
    assert [message.log_time / 1e9 - 1.8e9 for *_, message in messages] == list(range(1, 9))


def test_it_never_writes_over_a_file(tmp_path):
    taken = tmp_path / "flight.mcap"
    taken.write_text("an earlier flight")
    names = [recorded(taken, hop())[0].path.name for _ in range(2)]
    assert (names, taken.read_text()) == (["flight-2.mcap", "flight-3.mcap"], "an earlier flight")


@pytest.mark.parametrize(
    ("place", "words"),
    [("site.yaml", "ending in / or .mcap"), ("file/a.mcap", "cannot be written")],
)
def test_a_place_that_will_not_do_is_refused_before_the_flight(tmp_path, place, words):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=words):
        Recorder(tmp_path / place)


def test_a_start_that_fails_leaves_no_file(tmp_path):
    Recorder(tmp_path).close()
    assert not list(tmp_path.iterdir())


def test_a_full_disk_ends_the_recording_and_not_the_flight(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recorder_module.os, "fsync", full)
    recorder, runtime = recorded(tmp_path, hop())
    assert runtime.problems() == [
        f"{recorder.path}: the recording has stopped: No space left on device"
    ]
    runtime.take(on.Reading(9, 9, 0.0))
    assert runtime.take(on.Pose(9, 9, 56.0, 56.0)).status == "flying"


def test_a_file_cut_anywhere_replays_as_far_as_it_goes(tmp_path):
    whole, cut = recorded(tmp_path, hop())[0].path.read_bytes(), tmp_path / "cut.mcap"
    first, last = whole.index(b'"x":28.0'), whole.index(b'"x":52.0')
    for size in random.Random(0).sample(range(first, last), 12):
        cut.write_bytes(whole[:size])
        result = replay(read_journal(cut))
        assert "incomplete: it is cut short" in result.notes[0]
        assert result.comparison.compared
        assert not result.comparison.differences


def test_damage_anywhere_gives_a_replay_or_a_message(tmp_path):
    whole, damaged = recorded(tmp_path, hop())[0].path.read_bytes(), tmp_path / "damaged.mcap"
    rng, codes = random.Random(1), set()
    for _ in range(80):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice(b'0-e9"{]n\xff')
        damaged.write_bytes(data)
        codes.add(main(["replay", str(damaged)]))
    assert {0, 2} <= codes <= {0, 1, 2}


def test_a_later_format_is_refused_as_such(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder_module, "VERSION", 2)
    with pytest.raises(RecordingError, match="format 2, from a later release"):
        read_journal(recorded(tmp_path, hop())[0].path)


def test_a_recording_of_format_1_from_real_firmware_opens_whole():
    recording = read_journal(FIXTURES / "journal_1.mcap")
    assert not recording.notes
    assert {on.Fence, on.Described, on.HandOver, on.Pose} <= set(map(type, recording.events))
    assert replay(recording, pilot=True).memory().pass_count
