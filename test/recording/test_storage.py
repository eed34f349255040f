import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest
from rosbags.rosbag2 import CompressionMode
from support.recordings import messages, offset_of_pose, write_bag

from minimax_nav.errors import InputError
from minimax_nav.recording import salvage
from minimax_nav.recording.storage import Bag


def read(path):
    return Bag(path, lambda topic: True)


def cut(path, size):
    copy = path.parent.with_name(f"cut{path.suffix}")
    copy.write_bytes(path.read_bytes()[:size])
    return copy


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    bag = read(write_bag(tmp_path_factory.mktemp("whole") / "bag", messages()))
    assert len(bag.messages) == len(messages())
    return bag.messages


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("mcap", None),
        ("sqlite3", None),
        ("mcap", CompressionMode.STORAGE),
        ("sqlite3", CompressionMode.FILE),
        ("sqlite3", CompressionMode.MESSAGE),
    ],
)
def test_every_kind_of_folder_gives_the_same_messages(tmp_path, whole, storage, compression):
    write_bag(tmp_path / "bag", messages(), storage, compression)
    for path in (tmp_path / "bag", tmp_path / "bag" / "metadata.yaml"):
        assert (read(path).messages, read(path).damage) == (whole, [])


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("name", ["bare{}", "flight #1 100%?{}", "no suffix"])
def test_a_bare_file_is_read_under_any_name(tmp_path, whole, storage, name):
    file = write_bag(tmp_path / "bag", messages(), storage)
    bag = read(file.rename(tmp_path / name.format(file.suffix)))
    assert (bag.messages, bag.damage) == (whole, [])


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_file_cut_anywhere_gives_the_messages_before_the_cut(tmp_path, whole, storage):
    file = write_bag(tmp_path / "bag", messages(), storage)
    size = file.stat().st_size
    counts = []
    for end in sorted(Random(1).sample(range(8, size), 40)):
        bag = read(cut(file, end))
        assert bag.messages == whole[: len(bag.messages)]
        assert len(bag.messages) == len(whole) or "is cut short" in bag.damage[0]
        counts.append(len(bag.messages))
    assert counts == sorted(counts)
    late = offset_of_pose(file, len(messages(only="pose")) * 3 // 4)
    assert len(read(cut(file, late)).messages) > len(whole) / 2


def test_a_compressed_chunk_cut_short_gives_its_whole_blocks(tmp_path):
    long = [
        (topic, time + 1e3 * n, message) for n in range(9) for topic, time, message in messages()
    ]
    file = write_bag(tmp_path / "bag", long, compression=CompressionMode.STORAGE)
    whole = read(file).messages
    data = file.read_bytes()
    start = data.index(b"zstd") + 12
    some = read(cut(file, start + int.from_bytes(data[start - 8 : start], "little") - 1))
    assert 0 < len(some.messages) < len(whole)
    assert some.messages == whole[: len(some.messages)]


def test_the_zeros_that_a_power_cut_leaves_are_not_read_as_data(tmp_path, whole):
    file = write_bag(tmp_path / "bag", messages())
    data, middle = file.read_bytes(), offset_of_pose(file, 30)
    for end in range(middle, middle + 700, 23):
        file.write_bytes(data[:end].ljust(len(data), b"\0"))
        bag = read(file)
        assert bag.damage
        assert bag.messages == whole[: len(bag.messages)] != []


def test_a_killed_recorders_parts_are_read_in_order_with_no_metadata(tmp_path, whole):
    folder, entries = tmp_path / "killed", messages()
    folder.mkdir()
    for number, part in ((2, entries[:100]), (10, entries[100:])):
        write_bag(tmp_path / str(number), part).rename(folder / f"killed_{number}.mcap")
    bag = read(folder)
    assert bag.messages == whole
    assert "metadata.yaml is missing" in bag.damage[0]


def killed(folder, storage, modes):
    """A folder with a part for each mode of compression, and no description."""
    (folder / "killed").mkdir()
    entries = sorted(messages(), key=lambda entry: entry[1])
    size = len(entries) // len(modes) + 1
    for number, mode in enumerate(modes):
        part = write_bag(folder / str(number), entries[number * size :][:size], storage, mode)
        yield part.rename(folder / "killed" / f"run_{number}{''.join(part.suffixes)}")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize(
    "modes", [(CompressionMode.FILE, CompressionMode.FILE, None), (CompressionMode.MESSAGE,) * 2]
)
def test_a_killed_recorders_compressed_parts_are_all_read(tmp_path, whole, storage, modes):
    *_, last = killed(tmp_path, storage, modes)
    last.with_name(f"{last.name}.zstd").write_bytes(b"\x28\xb5\x2f\xfd")  # it had just begun
    assert read(last.parent).messages == whole


def test_a_compressed_part_that_is_cut_or_too_large_is_named(tmp_path, whole, monkeypatch):
    first, last = killed(tmp_path, "mcap", [CompressionMode.FILE] * 2)
    last.write_bytes(last.read_bytes()[:-9])
    bag = read(last.parent)
    assert bag.messages[: len(whole) // 2] == read(first).messages[: len(whole) // 2] != []
    assert "run_1.mcap.zstd is cut short" in bag.damage[0]
    monkeypatch.setattr(salvage, "MAX_UNPACKED_BYTES", 100)
    assert read(first).damage == ["run_0.mcap.zstd unpacks past the limit of 100 bytes"]


def test_parts_that_are_newer_than_the_description_are_read(tmp_path, whole):
    first = write_bag(tmp_path / "run", messages()[:100])
    write_bag(tmp_path / "later", messages()[100:]).rename(first.with_name("run_1.mcap"))
    bag = read(first.parent)
    assert bag.messages == whole
    assert "does not list run_1.mcap" in bag.damage[0]


def test_messages_that_are_only_in_the_write_ahead_log_are_read(tmp_path, whole):
    file = write_bag(tmp_path / "bag", messages(), "sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (NULL, 1, 999000000000, x'00')")
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert len(read(killed).messages) == len(whole) + 1
    assert {path: path.read_bytes() for path in killed.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mcap", b"", "is empty"),
        ("a.db3", b"time,x,y", "neither an MCAP nor an SQLite file"),
        ("a.bag", b"#ROSBAG V2.0\n", "ROS 1 bag"),
    ],
)
def test_a_file_that_is_no_bag_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path / name)


def test_a_folder_must_hold_just_one_recording(tmp_path):
    with pytest.raises(InputError, match=r"no \.mcap or \.db3"):
        read(tmp_path)
    for name in ("monday", "tuesday"):
        write_bag(tmp_path / name, messages()[:9]).rename(tmp_path / f"{name}.mcap")
    with pytest.raises(InputError, match=r"several recordings \(monday, tuesday\)"):
        read(tmp_path)


def test_nested_aliases_in_the_description_are_not_unfolded(tmp_path):
    write_bag(tmp_path / "bag", messages(only="pose"))
    aliases = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]" for n in range(8)]
    described = "rosbag2_bagfile_information: {version: 8, storage_identifier: *a7}"
    (tmp_path / "bag/metadata.yaml").write_text("\n".join([*aliases, described]))
    bag = Bag(tmp_path / "bag", lambda topic: True)
    assert bag.messages
    assert "aliases unfold" in bag.damage[0]
