import json
import math
import shutil
from pathlib import Path

import pytest
import shapely
from support.ground import square_km
from support.memories import FIXTURES, zones_of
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
    assert zones_of(load("new.memory")) == zones_of(load("area.memory"))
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
    assert seeded.alarm_count > own.alarm_count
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


def test_a_pilots_log_in_dbm_seeds_a_memory_that_steers_a_later_flight(command):
    sensor = {"threshold": -70}
    emitter = {"x": 500, "y": 500, "power": -30}  # -70 dBm at 100 m
    Path("dbm.mission.yaml").write_text(json.dumps(square_km(sensor=sensor).to_dict()))
    Path("dbm.world.yaml").write_text(json.dumps({"start": [100, 500], "emitters": [emitter]}))
    # The pilot flew through the north of the zone, and past its south.
    track = [(x, 560) for x in range(100, 900, 10)] + [(900, y) for y in range(560, 340, -10)]
    track += [(x, 340) for x in range(900, 100, -10)]
    rows = [
        (time, *place, -30 - 20 * math.log10(math.dist(place, (500, 500))))
        for time, place in enumerate(track)
    ]
    write_csv(Path("dbm.csv"), rows, "time,x,y,reading")
    seeded = json.loads(command("replay dbm.csv --mission dbm.mission.yaml --memory m --json"))
    assert seeded["flights"][0]["exposure"] == pytest.approx(16, abs=1.1)

    def clearance(options):
        plan = json.loads(command(f"plan dbm.mission.yaml --from 100 500 --json {options}"))
        return shapely.LineString(plan["route"]).distance(shapely.Point(500, 500))

    assert clearance("") < 20
    assert clearance("--memory m") > 100
    [flight] = json.loads(command("fly dbm.mission.yaml --flights 1 --memory m --json"))["flights"]
    assert (flight["arrived"], flight["exposure"]) == (True, 0)
    assert flight["length"] < 1000


def test_a_memory_of_the_first_release_keeps_the_first_flight_out_of_its_radar(command):
    for name in ("site.mission.yaml", "site.world.yaml", "version1_site.mem"):
        shutil.copy(FIXTURES / name, name)
    fresh, taught = (
        json.loads(command(f"fly site.mission.yaml --flights 1 --json {options}"))["flights"][0]
        for options in ("", "--memory version1_site.mem")
    )
    assert fresh["exposure"] > 0
    assert (taught["arrived"], taught["exposure"], taught["setback"]) == (True, 0, "")
    assert set(zones_of(load(FIXTURES / "version1_site.mem"))) < set(zones_of(load(name)))


@pytest.mark.parametrize("options", ["", "--mission site.mission.yaml"])
def test_a_recording_of_the_first_release_replays_and_says_whose_commands_it_has(command, options):
    for name in ("site.mission.yaml", "version1_site.mcap"):
        shutil.copy(FIXTURES / name, name)
    printed = command(f"replay {name} --memory new.memory --report r.html {options}")
    assert "Read 34 poses" in printed
    assert "came from an earlier release's learner, so they are expected to differ" in printed
    assert "an earlier release" in Path("r.html").read_text()
    assert set(zones_of(load(FIXTURES / "version1_site.mem"))) < set(zones_of(load("new.memory")))
    result = json.loads(command(f"replay {name} --json {options}"))
    assert (result["earlier_release"], result["commands_compared"]) == (True, 34)
    assert [(each["arrived"], each["exposure"]) for each in result["flights"]] == [(True, 0)]


def test_a_log_that_breaks_limits_before_and_after_arrival_has_both_reported(tmp_path, command):
    site = {"area": {"x": [0, 1200], "y": [0, 800]}, "goal": {"x": 1100, "y": 400, "radius": 20}}
    zones = [{"x": 300, "y": 400, "radius": 40}]
    Path("site.yaml").write_text(json.dumps(site | {"speed": 10, "known_zones": zones}))
    write_csv(tmp_path / "log.csv", [(t, 100 + 10 * t, 400, int(t > 105)) for t in range(116)])
    assert "-50.00  LEFT THE AREA; ENTERED A KNOWN ZONE" in command(
        "replay log.csv --mission site.yaml"
    )
    (flight,) = json.loads(command("replay log.csv --mission site.yaml --json"))["flights"]
    assert (flight["left_area"], flight["entered_known_zone"]) == (True, True)
    assert [flight[name] for name in ("clearance", "time", "length", "exposure")] == [
        -50,
        98,
        980,
        0,
    ]


def test_a_glitch_of_the_position_breaks_no_limit(tmp_path, command):
    rows = pilot_rows()
    rows[5] = (5, 44, 290, 0)
    write_csv(tmp_path / "log.csv", rows)
    (flight,) = json.loads(command(f"replay log.csv --mission {MISSION} --json"))["flights"]
    assert (flight["left_area"], flight["clearance"]) == (False, 4)
