import errno
import json
import os
import random
import signal
import struct
import subprocess
import sys
import threading
import time
import zlib
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.memories import AREA, lattice_memory, memory_of, zones_of

from minimax_nav import Mission, Status
from minimax_nav.guidance import memory_file
from minimax_nav.guidance.command import WAITING
from minimax_nav.guidance.memory_file import (
    MemoryFileError,
    MemoryKeeper,
    decode,
    encode,
    load,
    save,
)
from minimax_nav.mapping.memory import MemoryMismatch
from minimax_nav.mission.mission import Area, Origin

VERSION_1 = Path(__file__).with_name("version1.memory")
MISSION = Mission.from_dict(
    {"area": {"x": [0, 1000], "y": [0, 1000]}, "goal": {"x": 900, "y": 900, "radius": 50}}
    | {"speed": 20}
)
ARRIVED = WAITING._replace(status=Status.ARRIVED)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "field.memory"


def sealed(header, payload=b"", version=1):
    """A file with a right checksum, built from the documented layout."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    body = b"MMXNAV\r\n" + struct.pack("<II", version, len(text)) + text + payload
    return body + struct.pack("<I", zlib.crc32(body))


def header(**changes):
    return {"area": {"x": [0, 9], "y": [0, 9]}, "origin": None, "spots": 0, "vehicle": {}} | changes


def spot(x=1, y=1, worst=1, sensed_at=5, clear_at=0):
    return struct.pack("<5dB", x, y, worst, sensed_at, clear_at, 0)


@pytest.mark.parametrize("side", [0, 1, 80])
def test_a_saved_memory_loads_bit_for_bit(path, side):
    memory = replace(lattice_memory(side), origin=Origin(47.397742, -8.545594))
    save(path, memory)
    loaded = load(path)
    assert (loaded.area, loaded.origin) == (AREA, Origin(47.397742, -8.545594))
    assert loaded.spots.tobytes() == memory.spots.tobytes()
    assert np.array_equal(loaded.vehicle["drift"], memory.vehicle["drift"])


def test_a_file_of_format_version_1_still_opens():
    memory = load(VERSION_1)
    assert (memory.area, memory.origin) == (Area((-100, 100), (0, 50)), Origin(47.39, 8.54))
    assert memory.spots.tolist() == [
        (-12.5, 7.25, 1.0, 1_700_000_000.5, 0.0, 0),
        (40.0, 30.0, 0.0, 0.0, 1_700_000_060.0, 3),
    ]
    assert memory.vehicle["example"].tolist() == [[0.5, -1.0, 2.0], [3.0, 4.0, 5.5]]


def test_every_cut_and_every_altered_byte_is_noticed():
    data = VERSION_1.read_bytes()
    for index in range(len(data)):
        altered = data[:index] + bytes([data[index] ^ 0x10]) + data[index + 1 :]
        for damaged in (data[:index], altered):
            with pytest.raises(MemoryFileError, match=r"^card: is (damaged|not a minimax_nav)"):
                decode(damaged, "card")


BAD_FILES = {
    "it is empty": b"",
    "not a minimax_nav memory": b"area: {x: [0, 1]}\n",
    "checksum": sealed(header())[:-1],
    "format version 2": sealed(header(), version=2),
    "header is wrong": sealed(b"[" * 60_000),
    "header is over": sealed(b" " * 70_000),
    "does not hold": sealed(header(spots=10**15)),
    "lists an array": sealed(header(vehicle={"a": [-1, -1]}), bytes(8)),
    "holds more": sealed(header(), spot()),
    "'origin'": sealed({"area": header()["area"]}),
    "lat is 91": sealed(header(origin={"lat": 91, "lon": 0})),
    "x is 10": sealed(header(spots=1), spot(x=10)),
    "y is nan": sealed(header(spots=1), spot(y=np.nan)),
    "worst is -1": sealed(header(spots=1), spot(worst=-1)),
    "worst is 1e.12": sealed(header(spots=1), spot(worst=1e12)),
    "sensed_at is inf": sealed(header(spots=1), spot(sensed_at=np.inf)),
    "out of order": sealed(header(spots=2), spot(x=2) + spot(x=1)),
    "'a' is not finite": sealed(header(vehicle={"a": [1]}), struct.pack("<d", np.nan)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_by_name_and_never_overwritten(path, cause):
    path.write_bytes(BAD_FILES[cause])
    for use in (
        lambda: load(path),
        lambda: save(path, memory_of()),
        lambda: save(path, memory_of(), replace=True),
        lambda: MemoryKeeper(path, MISSION),
    ):
        with pytest.raises(MemoryFileError, match=f"field.memory: .*{cause}"):
            use()
    assert path.read_bytes() == BAD_FILES[cause]


@pytest.mark.parametrize("place", [{"area": Area((0, 999), (0, 1000))}, {"origin": Origin(1, 2)}])
def test_a_file_of_another_place_is_refused_by_name_and_never_overwritten(path, place):
    save(path, memory_of((1, 1, 1), **place))
    before = path.read_bytes()
    with pytest.raises(MemoryMismatch, match=r"field\.memory: the memory"):
        MemoryKeeper(path, MISSION)
    with pytest.raises(MemoryMismatch, match=r"field\.memory: the memory"):
        save(path, memory_of(), replace=True)
    assert path.read_bytes() == before


def test_a_huge_file_a_folder_and_a_pipe_are_refused_unread(path):
    path.touch()
    os.truncate(path, 10**11)
    with pytest.raises(MemoryFileError, match="larger than the limit"):
        load(path)
    os.mkfifo(path.with_name("pipe"))
    for other in (path.parent, path.with_name("pipe")):
        with pytest.raises(MemoryFileError, match="not an ordinary file"):
            save(other, memory_of())


def test_a_memory_that_would_not_load_does_not_replace_a_good_file(path):
    save(path, memory_of((1, 1, 1)))
    with pytest.raises(MemoryFileError, match="not saved"):
        save(path, memory_of(drift=[np.nan]))
    assert zones_of(load(path)) == [(1, 1, 1)]


def test_saving_keeps_the_zones_in_the_file_and_writes_its_own_vehicle(path):
    save(path, memory_of((1, 1, 0.5), (2, 2, 1), drift=[1]))
    save(path, memory_of((1, 1, 0.75), (3, 3, 1), drift=[2]))
    assert zones_of(load(path)) == [(1, 1, 0.75), (2, 2, 1), (3, 3, 1)]
    assert load(path).vehicle["drift"] == [2]


def test_saving_makes_folders_follows_links_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "card" / "für 100%" / "a", tmp_path / "link"
    link.symlink_to(real)
    save(link, memory_of((1, 1, 1)))
    real.chmod(0o600)
    save(link, memory_of((2, 2, 1)))
    assert link.is_symlink()
    assert len(load(real).spots) == 2
    assert real.stat().st_mode & 0o777 == 0o600


def test_the_data_reaches_the_disk_before_the_name_and_the_name_before_returning(path, monkeypatch):
    flushes = []
    monkeypatch.setattr(os, "fsync", lambda fd: flushes.append((os.fstat(fd), path.exists())))
    save(path, memory_of((1, 1, 1)))
    (data, named_early), (folder, named) = flushes
    assert (data.st_ino, data.st_size) == (path.stat().st_ino, path.stat().st_size)
    assert (named_early, folder.st_ino, named) == (False, path.parent.stat().st_ino, True)


def test_a_folder_that_stays_locked_fails_the_save_and_does_not_hang(path, monkeypatch):
    monkeypatch.setattr(memory_file, "LOCK_WAIT", 0.02)
    with memory_file._locked(path.parent), pytest.raises(MemoryFileError, match="locked"):
        save(path, memory_of())


@contextmanager
def savers(path):
    script = Path(__file__).parents[1] / "support" / "memories.py"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [
        sys.executable,
        "-c",
        f"import runpy; runpy.run_path({str(script)!r}, {{}}, '__main__')",
    ]
    with subprocess.Popen([*command, path], start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def start_saver(process, first):
    print(first, file=process.stdin)
    return int(process.stdout.readline())


def kill_saver(process, saver):
    """The numbers that it had reported as saved."""
    os.kill(saver, signal.SIGKILL)
    return {int(line) for line in iter(process.stdout.readline, "dead\n")}


def numbers_in(path):
    return {round(y * 1000) for x, y, _ in zones_of(load(path)) if x == 999}


def test_kill_9_at_50_random_moments_always_leaves_a_file_that_opens(path):
    save(path, lattice_memory(40))
    moments, saved = random.Random(0), set()
    with savers(path) as process:
        for trial in range(50):
            saver = start_saver(process, trial * 1000)
            saved.add(int(process.stdout.readline()))
            time.sleep(moments.uniform(0, 0.01))
            saved |= kill_saver(process, saver)
            assert numbers_in(path) >= saved
    assert len(load(path).spots) >= 1600 + 50
    assert len(list(path.parent.iterdir())) <= 2


def test_two_processes_on_one_file_lose_nothing(path):
    with savers(path) as one, savers(path) as other:
        running = {one: start_saver(one, 0), other: start_saver(other, 500_000)}
        saved = {int(process.stdout.readline()) for _ in range(40) for process in running}
        for process, saver in running.items():
            saved |= kill_saver(process, saver)
    assert len(saved) >= 80
    assert numbers_in(path) >= saved


class Learner:
    """As much of a navigator as the keeper uses."""

    def __init__(self):
        self.spots, self.revision = [], 0

    def learn(self, x):
        self.spots.append((x, 1, 1))
        self.revision += 1

    def memory(self):
        return memory_of(*self.spots)


@pytest.fixture
def learner():
    learner = Learner()
    learner.learn(1)
    return learner


def settle(keeper):
    keeper._writer.submit(int).result()


def test_the_keeper_saves_once_a_period_on_arrival_and_at_close(path, learner):
    keeper = MemoryKeeper(path, MISSION, period=10)

    def saved_after(now, command=WAITING):
        keeper.tend(now, learner, command)
        settle(keeper)
        return len(load(path).spots) if path.exists() else None

    assert keeper.loaded is None
    assert [saved_after(100), saved_after(109), saved_after(110)] == [None, None, 1]
    learner.learn(2)
    assert [saved_after(111), saved_after(112, ARRIVED)] == [1, 2]
    learner.learn(3)
    assert saved_after(113, ARRIVED) == 2
    assert keeper.close(learner) == ""
    assert len(MemoryKeeper(path, MISSION).loaded.spots) == 3


def test_the_keeper_spares_the_card_when_nothing_is_new(path, learner):
    keeper = MemoryKeeper(path, MISSION, period=1)
    keeper.save(learner).result()
    path.unlink()
    for now in range(5):
        keeper.tend(now, learner, WAITING)
    keeper.close()
    assert not path.exists()


def test_a_stalled_disk_holds_up_nothing_and_piles_up_nothing(path, learner, monkeypatch):
    gate, flushes = threading.Event(), []
    monkeypatch.setattr(os, "fsync", lambda _: flushes.append(gate.wait(60)))
    keeper = MemoryKeeper(path, MISSION, period=1)
    for now in range(100):
        learner.learn(now + 2)
        keeper.tend(now, learner, WAITING)
    gate.set()
    keeper.close()
    assert flushes == [True, True]


def full_disk(_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_is_reported_once_keeps_the_old_file_and_is_retried(path, learner, monkeypatch):
    save(path, memory_of((500, 500, 1)))
    warnings = []
    keeper = MemoryKeeper(path, MISSION, period=1, warn=warnings.append)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        for now in range(4):
            keeper.tend(now, learner, WAITING)
            settle(keeper)
    assert warnings == [f"{path}: cannot be saved: No space left on device"] == [keeper.problem]
    assert list(path.parent.iterdir()) == [path]
    assert zones_of(load(path)) == [(500, 500, 1)]
    keeper.tend(5, learner, WAITING)
    assert keeper.close() == ""
    assert zones_of(load(path)) == [(1, 1, 1), (500, 500, 1)]


def test_a_file_damaged_in_flight_is_reported_and_left_alone(path, learner):
    keeper = MemoryKeeper(path, MISSION)
    path.write_bytes(b"notes")
    assert "not a minimax_nav memory file" in keeper.close(learner)
    assert path.read_bytes() == b"notes"


def test_a_reset_empties_the_file_even_if_its_first_save_fails(path, learner, monkeypatch):
    save(path, memory_of((500, 500, 1)))
    keeper = MemoryKeeper(path, MISSION)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        assert "No space" in keeper.save(learner, replace=True).result()
    keeper.close(learner)
    assert zones_of(load(path)) == [(1, 1, 1)]


def test_what_is_encoded_follows_the_documented_layout():
    memory = decode(sealed(header(spots=1), spot()), "hand-made")
    floats = header(spots=1, area={"x": [0.0, 9.0], "y": [0.0, 9.0]})
    assert encode(memory) == sealed(floats, spot())
