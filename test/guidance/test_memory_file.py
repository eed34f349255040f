import errno
import os
import random
import signal
import struct
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from support.memories import lattice_memory, memory_of, sealed, version_1, zones_of

from minimax_nav import Mission, Status
from minimax_nav.guidance import memory_store
from minimax_nav.guidance.command import WAITING
from minimax_nav.guidance.itinerary import Progress
from minimax_nav.guidance.memory_file import (
    MemoryFileError,
    MemoryKeeper,
    decode,
    encode,
    load,
    save,
)
from minimax_nav.mapping.memory import Memory, MemoryMismatch
from minimax_nav.mission.mission import Origin

MISSION = Mission.from_dict(
    {"area": {"x": [0, 1000], "y": [0, 1000]}, "goal": {"x": 900, "y": 900, "radius": 50}}
    | {"speed": 20}
)
ARRIVED = WAITING._replace(status=Status.ARRIVED)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "field.memory"


def header(**changes):
    return {"shares": 0, "passes": 0, "vehicle_id": None, "vehicle": {}} | changes


def share(vehicle_id=2, passes=1, lat=np.nan, lon=np.nan, cell=10, threshold=np.nan, below=0):
    return struct.pack("<2Q4dQ", vehicle_id, passes, lat, lon, cell, threshold, below)


def row(x=1, y=1, time=5, level=1, alarms=1, penalty=1, serial=1):
    return struct.pack("<7d", x, y, time, level, alarms, penalty, serial)


def file_of(shares, rows, **changes):
    return sealed(header(shares=len(shares), passes=len(rows), **changes), b"".join(shares + rows))


@pytest.mark.parametrize("side", [0, 1, 80])
def test_a_saved_memory_loads_bit_for_bit(path, side):
    memory = lattice_memory(side, Origin(47.397742, -8.545594))
    save(path, memory)
    loaded = load(path)
    assert (loaded.shares, loaded.vehicle_id) == (memory.shares, 2)
    assert np.array_equal(loaded.vehicle["drift"], memory.vehicle["drift"])


def test_a_fleet_is_not_limited_by_the_size_of_the_header():
    shares = tuple(memory_of((1, 1, 1), vehicle_id=2 * n).shares[0] for n in range(1, 2001))
    assert decode(encode(Memory(shares)), "fleet").shares == shares


@pytest.mark.parametrize("data", [version_1((1, 1, 1, 5, 6, 2)), file_of([share()], [row()])])
def test_every_cut_and_every_altered_byte_is_noticed(data):
    assert decode(data, "card").pass_count
    for index in range(len(data)):
        altered = data[:index] + bytes([data[index] ^ 0x10]) + data[index + 1 :]
        for damaged in (data[:index], altered):
            with pytest.raises(MemoryFileError, match=r"^card: is (damaged|not a minimax_nav)"):
                decode(damaged, "card")


BAD_FILES = {
    "it is empty": b"",
    "not a minimax_nav memory": b"area: {x: [0, 1]}\n",
    "checksum": sealed(header())[:-1],
    "format version 4": sealed(header(), version=4),
    "header is wrong": sealed(b"[" * 60_000),
    "header is over": sealed(b" " * 70_000),
    "does not hold": sealed(header(passes=10**15)),
    "lists an array": sealed(header(vehicle={"a": [-1, -1]}), bytes(8)),
    "holds more": sealed(header(), row()),
    "'shares'": sealed({"vehicle_id": None}),
    "vehicle_id is neither": sealed(header(vehicle_id=-2)),
    "'a' is not finite": sealed(header(vehicle={"a": [1]}), struct.pack("<d", np.nan)),
    "share's passes is 0": file_of([share(passes=0)], []),
    "do not add up": file_of([share(passes=2)], [row()]),
    "cell is 0": file_of([share(cell=0)], [row()]),
    "lat is 91": file_of([share(lat=91, lon=0)], [row()]),
    "a share twice": file_of([share(), share()], [row(), row()]),
    "only some": file_of([share(), share(lat=1, lon=2)], [row(), row()]),
    "pass's y is nan": file_of([share()], [row(y=np.nan)]),
    "time is inf": file_of([share()], [row(time=np.inf)]),
    "level is inf": file_of([share()], [row(level=np.inf)]),
    "alarms is 2": file_of([share()], [row(alarms=2)]),
    "penalty is 1e.12": file_of([share()], [row(penalty=1e12)]),
    "passes are out of order": file_of([share(passes=2)], [row(x=20), row(x=1)]),
    "repeated": file_of([share(passes=2)], [row(), row()]),
    "too many": file_of([share(passes=9)], [row(serial=n) for n in range(9)]),
    "lat is 92": version_1(origin={"lat": 92, "lon": 0}),
    "spot's x is 10": version_1((10, 1, 1, 5, 0, 0)),
    "spot's y is nan": version_1((1, np.nan, 1, 5, 0, 0)),
    "worst is -1": version_1((1, 1, -1, 5, 0, 0)),
    "worst is 1e.12": version_1((1, 1, 1e12, 5, 0, 0)),
    "sensed_at is inf": version_1((1, 1, 1, np.inf, 0, 0)),
    "spots are out of order": version_1((2, 1, 1, 5, 0, 0), (1, 1, 1, 5, 0, 0)),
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


@pytest.mark.parametrize(
    ("theirs", "ours", "cause"),
    [(Origin(1, 2), None, "has an origin"), (None, Origin(1, 2), "has no origin")],
)
def test_a_file_that_cannot_be_placed_is_refused_by_name_and_never_overwritten(
    path, theirs, ours, cause
):
    save(path, memory_of((1, 1, 1), origin=theirs))
    before = path.read_bytes()
    with pytest.raises(MemoryMismatch, match=rf"field\.memory: the memory {cause}.* the mission"):
        MemoryKeeper(path, MISSION.changed(origin=ours))
    with pytest.raises(MemoryMismatch, match=rf"field\.memory: the memory {cause}"):
        save(path, memory_of((2, 2, 1), origin=ours), replace=True)
    assert path.read_bytes() == before


def test_a_file_of_another_origin_is_added_to_and_nothing_in_it_moves(path):
    save(path, memory_of((1, 1, 1), origin=Origin(1, 2)))
    assert MemoryKeeper(path, MISSION.changed(origin=Origin(1, 2.001))).loaded.pass_count == 1
    save(path, memory_of((2, 2, 1), origin=Origin(1, 2.001)))
    assert zones_of(load(path)) == [(1, 1, 1), (2, 2, 1)]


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
    assert load(real).pass_count == 2
    assert real.stat().st_mode & 0o777 == 0o600


def test_the_data_reaches_the_disk_before_the_name_and_the_name_before_returning(path, monkeypatch):
    flushes = []
    monkeypatch.setattr(os, "fsync", lambda fd: flushes.append((os.fstat(fd), path.exists())))
    save(path, memory_of((1, 1, 1)))
    (data, named_early), (folder, named) = flushes
    assert (data.st_ino, data.st_size) == (path.stat().st_ino, path.stat().st_size)
    assert (named_early, folder.st_ino, named) == (False, path.parent.stat().st_ino, True)


def test_a_folder_that_stays_locked_fails_the_save_and_does_not_hang(path, monkeypatch):
    monkeypatch.setattr(memory_store, "LOCK_WAIT", 0.02)
    with memory_store._locked(path.parent), pytest.raises(MemoryFileError, match="locked"):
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
    return {round(y) for x, y, _ in zones_of(load(path)) if x == 999}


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
    assert load(path).pass_count >= 1600 + 50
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
        self.passes, self.revision, self.progress = [], 0, Progress()

    def learn(self, x):
        self.passes.append((x, 1, 1))
        self.revision += 1

    def memory(self):
        return memory_of(*self.passes)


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
        return load(path).pass_count if path.exists() else None

    assert keeper.loaded is None
    assert [saved_after(100), saved_after(109), saved_after(110)] == [None, None, 1]
    learner.learn(2)
    assert [saved_after(111), saved_after(112, ARRIVED)] == [1, 2]
    learner.learn(3)
    assert saved_after(113, ARRIVED) == 2
    assert keeper.close(learner) == ""
    assert MemoryKeeper(path, MISSION).loaded.pass_count == 3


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
    listed = share(6, 1, 47.0, 8.0, 12.5, -70.0, 1)
    data = file_of([listed], [row(1, 2, 3, np.nan, 0.5, 6, 7)], vehicle_id=6)
    memory = decode(data, "hand-made")
    assert memory.shares[0].header == (6, Origin(47, 8), 12.5, -70, "below")
    assert zones_of(memory) == [(1, 2, 6)]
    assert encode(memory) == data
