import json
import math
import shutil
from pathlib import Path

import pytest
import shapely
from support.ground import square_km
from support.memories import FIXTURES, zones_of
from support.recordings import flown, pilot_rows, usual_run, write_csv

from benchmarks.flight_logs import HOME, trip, write_dataflash, write_ulog
from minimax_nav.cli import main
from minimax_nav.guidance.memory_file import encode, load, save
from minimax_nav.zones.geo import to_lat_lon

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
        (f"log.csv --mission {MISSION} --report out.csv", "a name ending in .html"),
        (f"log.csv --mission {MISSION} --memory log.csv", "not a minimax_nav memory file"),
        (f"log.csv --mission {MISSION} --start-memory absent", "absent: cannot be read"),
        (f"log.csv log.csv --mission {MISSION}", "so it is replayed by itself"),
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


def test_one_command_turns_a_folder_into_a_map_and_a_memory_for_another_origin(command):
    Path("old").mkdir()
    write_ulog(Path("old/<b>.ulg"), trip(north=-20))
    write_dataflash(Path("old/2.BIN"), trip(booted=1.71e9))
    sensor = "--reading GPS.NSats --reading vehicle_gps_position.satellites_used --below 9"
    printed = command(f"replay old {sensor} --memory site.mem --report r.html")
    assert "2023-11-14 22:13 UTC, <b>.ulg" in printed
    assert "UTC, &lt;b&gt;.ulg" in Path("r.html").read_text()
    assert "No goal was given" in Path("r.html").read_text()
    learned = Path("site.mem").read_bytes()
    result = json.loads(command(f"replay old {sensor} --memory site.mem --json"))
    assert Path("site.mem").read_bytes() == learned
    assert [(each["arrived"], each["clearance"]) for each in result["flights"]] == [(None,) * 2] * 2
    assert result["origin"]["lon"] == 8

    lat, lon = to_lat_lon(HOME, -350, -500)  # which puts the zone's middle at (500, 490)
    site = square_km(sensor={"threshold": 9, "danger": "below"}, origin={"lat": lat, "lon": lon})
    Path("site.yaml").write_text(json.dumps(site.to_dict()))
    plan = json.loads(command("plan site.yaml --from 100 500 --json --memory site.mem"))
    assert shapely.LineString(plan["route"]).distance(shapely.Point(500, 490)) > 30


def test_no_file_that_is_read_is_written_over(command):
    Path("old").mkdir()
    log = write_ulog(Path("old/a.ulg"), trip())
    Path("r.html").symlink_to(log)
    assert "r.html: is an input" in command("replay old --report r.html", 2)


def test_a_second_report_may_replace_the_first_in_the_folder_of_logs(command):
    write_ulog(Path("a.ulg"), trip())
    Path("r.html").write_text("an earlier report")
    printed = command("replay . --reading sensor_mag.field --above 9 --report r.html")
    assert printed.endswith("Wrote r.html\n")


def test_unknown_exposure_is_never_shown_as_zero(tmp_path, command):
    rows = [(time, x, y, "" if time else 0) for time, x, y, _ in pilot_rows()]
    write_csv(tmp_path / "log.csv", rows)
    printed = command(f"replay log.csv --mission {MISSION} --report r.html --picture p.svg")
    assert "22.0     unknown" in printed
    assert "22 of 23 poses had no reading" in printed
    page = Path("r.html").read_text()
    for shown in ("<dt>Exposure</dt><dd>unknown</dd>", "<td>unknown</td>", '"unmeasured":true'):
        assert shown in page
    assert "unknown exposure" in Path("p.svg").read_text()
    (flight,) = json.loads(command(f"replay log.csv --mission {MISSION} --json"))["flights"]
    assert (flight["exposure"], flight["unmeasured"]) == (None, 19)


def test_an_exposure_that_was_measured_in_part_is_shown_as_a_least(tmp_path, command):
    write_csv(
        tmp_path / "log.csv", [(time + 30 * (time > 12), *rest) for time, *rest in pilot_rows()]
    )
    printed = command(f"replay log.csv --mission {MISSION}")
    assert "≥7.00" in printed
    assert "the poses have a gap of 31.0 s, from 12.0 s in" in printed


def test_two_undated_logs_of_one_route_both_count(tmp_path, monkeypatch, command):
    monkeypatch.setattr("time.time", lambda: 1.8e9)
    write_csv(tmp_path / "clear.csv", [(t, x, y + 0.1, 0) for t, x, y, _ in pilot_rows()])
    for name in ("clear", "log"):
        command(f"replay {name}.csv --mission {MISSION} --memory m")
    assert load("m").alarm_count > 0


def test_a_csv_with_no_dates_counts_once_however_often_it_is_replayed(command):
    def passes():
        command(f"replay log.csv --mission {MISSION} --memory area.memory")
        return load("area.memory").pass_count

    once = passes()
    assert passes() == once
    write_csv(Path("log.csv"), [(time, x, y + 1, value) for time, x, y, value in pilot_rows()])
    assert passes() == 2 * once


def test_a_dated_csv_that_has_grown_adds_only_its_new_flying(command):
    def passes(seconds, memory):
        rows = [(1.7e9 + t, *to_lat_lon(HOME, 5.0 * t, 0.0), 0) for t in range(seconds)]
        write_csv(Path("log.csv"), rows, "time,lat,lon,penalty")
        command(f"replay log.csv --memory {memory}")
        return load(memory).pass_count

    first, whole = passes(200, "area.memory"), passes(300, "whole.memory")
    assert first < passes(300, "area.memory") < first + whole / 2
