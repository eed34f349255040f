import json
from pathlib import Path

import pytest
from support.recordings import flown, pilot_rows, usual_run, write_csv

from minimax_nav.cli import main
from minimax_nav.guidance.memory_file import encode, load, save

MISSION = "test.mission.yaml"


@pytest.fixture(autouse=True)
def with_scenario_and_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual_run().scenario.save(tmp_path)
    write_csv(tmp_path / "log.csv", pilot_rows())


@pytest.fixture
def command(capsys):
    def run(words, code=0):
        assert main(words.split()) == code
        printed = capsys.readouterr()
        return printed.err if code == 2 else printed.out

    return run


def test_a_run_that_began_from_a_memory_file_replays_from_its_recording_alone(command):
    command(f"fly {MISSION} --flights 1 --memory area.memory")
    command(f"fly {MISSION} --flights 3 --memory area.memory --record run.mcap")
    Path(MISSION).unlink()
    result = json.loads(command("replay run.mcap --json --memory new.memory --report r.html"))
    assert result["commands_compared"] == result["poses"] > 0
    assert (result["commands_different"], result["learned_motion"]) == (0, True)
    assert [flight["arrived"] for flight in result["flights"]] == [True] * 3
    assert load("new.memory").spots["worst"].tolist() == load("area.memory").spots["worst"].tolist()
    assert "are the same in the replay" in Path("r.html").read_text()


def test_other_commands_give_exit_code_1_and_the_first_difference(command):
    command(f"fly {MISSION} --flights 1 --record run.mcap")
    save("other.memory", flown()[1].memory())
    before = Path("other.memory").read_bytes()
    assert "differ in the replay" in command("replay run.mcap --start-memory other.memory", 1)
    assert Path("other.memory").read_bytes() == before


def test_a_pilots_log_adds_zones_to_a_memory_and_leaves_its_motion_model(command):
    own = save("area.memory", flown()[1].memory())
    printed = command(f"replay log.csv --mission {MISSION} --memory area.memory --picture p.png")
    seeded = load("area.memory")
    assert "No motion is learned" in printed
    assert (seeded.spots["worst"] > 0).sum() > (own.spots["worst"] > 0).sum()
    assert encode(own.merged(seeded)) == encode(seeded)
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.mcap", "absent.mcap: No such file"),
        ("log.csv", "give one with --mission"),
        ("log.csv --mission paper", "no position inside the mission's area"),
        (f"log.csv --mission {MISSION} --report log.csv", "a name ending in .html"),
        (f"log.csv --mission {MISSION} --memory log.csv", "not a minimax_nav memory file"),
        (f"log.csv --mission {MISSION} --start-memory absent", "absent: cannot be read"),
        (f"{MISSION} --mission {MISSION}", "has no column for"),
    ],
)
def test_bad_input_is_named_and_nothing_is_overwritten(command, words, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in command(f"replay {words}", 2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
