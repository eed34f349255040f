import pytest
from support.memories import FIXTURES, memory_of, zones_of

from minimax_nav.cli import main
from minimax_nav.guidance.memory_file import load, save
from minimax_nav.mission.mission import Origin


@pytest.fixture(autouse=True)
def memories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a", memory_of((1, 1, 0.5), (2, 2, 0), drift=[1]))
    save("b", memory_of((1, 1, 1), (3, 3, 1), drift=[2]))


@pytest.mark.parametrize(("inputs", "drift"), [("ab", 1), ("ba", 2), ("abab", 1)])
def test_order_and_repeats_change_only_whose_motion_model_is_taken(inputs, drift, capsys):
    assert main(["merge", *inputs, "-o", "all"]) == 0
    assert zones_of(load("all")) == [(1, 1, 1), (2, 2, 0), (3, 3, 1)]
    assert load("all").vehicle["drift"] == [drift]
    assert capsys.readouterr().out == "all: 3 passes, 2 with an alarm\n"


def test_an_existing_output_keeps_its_zones_and_its_motion_model():
    assert main(["merge", "a", "-o", "b"]) == 0
    assert zones_of(load("b")) == [(1, 1, 1), (2, 2, 0), (3, 3, 1)]
    assert load("b").vehicle["drift"] == [2]


def test_files_of_both_versions_and_of_different_origins_merge_whole():
    old = [str(FIXTURES / f"version1_{name}.mem") for name in ("site", "example", "site")]
    save("new", memory_of((1, 1, 1), origin=Origin(45.001, 10)))
    assert main(["merge", *old, "-o", "new"]) == 0
    assert [len(share.rows) for share in load("new").shares] == [119, 4, 1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a missing -o new", "missing: cannot be read"),
        ("a notes -o new", "notes: is not a minimax_nav memory file"),
        ("a elsewhere -o new", "elsewhere: the memory has an origin, {lat: 1.0, lon: 2.0}"),
        ("a b -o notes", "notes: is not a minimax_nav memory file"),
        ("a b -o elsewhere", "elsewhere: the memory has an origin, {lat: 1.0, lon: 2.0}"),
        ("a b -o notes/new", "notes/new: cannot be saved"),
    ],
)
def test_a_wrong_file_is_named_and_nothing_is_written(tmp_path, capsys, words, message):
    (tmp_path / "notes").write_text("notes")
    save("elsewhere", memory_of((1, 1, 1), origin=Origin(1, 2)))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["merge", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
