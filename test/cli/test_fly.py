import json

import pytest
from support.pilots import strip
from support.zones import ORIGIN, qgc_plan, square, write_json

from minimax_nav.cli import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def flights(capsys):
    def run(*words):
        assert main(["fly", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["flights"]

    return run


def test_the_table_has_a_row_for_each_flight_with_the_figures_of_the_json(capsys, flights):
    assert main(["fly"]) == 0
    _, header, *rows = capsys.readouterr().out.splitlines()
    assert header.split()[:4] == ["flight", "arrived", "time/s", "exposure/s"]
    assert [row.split()[:4] for row in rows] == [
        [str(n), "yes", f"{flight['time']:.1f}", f"{flight['exposure']:.2f}"]
        for n, flight in zip(range(1, 11), flights(), strict=True)
    ]


def test_the_seed_repeats_a_run(flights):
    first, again, other = (flights("paper2", "--flights", 2, "--seed", seed) for seed in (4, 4, 5))
    assert first == again != other


def test_a_memory_file_carries_learning_to_the_next_run(flights):
    first = flights("--memory", "area.memory")[0]
    assert flights("--memory", "area.memory", "--flights", 1)[0]["exposure"] < first["exposure"] / 5


@pytest.mark.parametrize("fence", [(0, 0, 1200, 811), (-300, -170, 1500, 800), (40, 55, 1160, 790)])
def test_a_memory_survives_a_moved_fence(tmp_path, flights, fence):
    mission = {"origin": ORIGIN, "goal": {"x": 1100, "y": 400, "radius": 20}, "speed": 10}
    world = {"start": [100, 400], "radars": [{"x": 600, "y": 400, "radius": 110}]}
    write_json(tmp_path / "site.mission.yaml", mission | {"known_zones": ["fence.plan"]})
    write_json(tmp_path / "site.world.yaml", world)
    write_json(tmp_path / "fence.plan", qgc_plan([(True, square(0, 0, 1200, 800))]))
    learned = flights("site.mission.yaml", "--flights", 6, "--memory", "site.mem")

    write_json(tmp_path / "fence.plan", qgc_plan([(True, square(*fence))]))
    [fresh] = flights("site.mission.yaml", "--flights", 1)
    [taught] = flights("site.mission.yaml", "--flights", 1, "--memory", "site.mem")
    assert fresh["exposure"] > 0
    assert (taught["arrived"], taught["exposure"]) == (True, 0)
    assert taught["time"] < 1.1 * learned[-1]["time"]


def test_a_damaged_memory_is_refused_and_left_alone(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["fly", "--memory", "notes"]) == 2
    assert "notes: is not a minimax_nav memory" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_memory_that_cannot_be_saved_fails_the_command_after_the_flights(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["fly", "--flights", "1", "--memory", "file/area.memory"]) == 2
    out, err = capsys.readouterr()
    assert "yes" in out
    assert "cannot be saved" in err


def test_a_flight_that_runs_out_of_time_says_so(tmp_path, capsys):
    mission, world = strip(time_limit=3).save(tmp_path)
    assert main(["fly", str(mission), str(world), "--flights", "1"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[-1].split()[:3] == ["1", "no", "3.0"]
    assert "out of time" in out
    assert "no radars" in err


def test_a_world_given_before_its_mission_is_named_as_that(tmp_path, capsys):
    mission, world = strip().save(tmp_path)
    assert main(["fly", str(world), str(mission)]) == 2
    assert "give the mission first" in capsys.readouterr().err


def test_the_report_picture_and_recording_are_written(tmp_path, flights):
    flights("--flights", 2, "--report", "a.html", "--picture", "a.png", "--record", "a.mcap")
    for name, mark in (("a.html", b"html"), ("a.png", b"PNG"), ("a.mcap", b"MCAP")):
        assert mark in (tmp_path / name).read_bytes()[:20]


@pytest.mark.parametrize("words", [("--report", "mission.yaml"), ("--picture", "nowhere/a.png")])
def test_a_wrong_output_name_is_refused_before_flying(capsys, words):
    assert main(["fly", *words]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert f"{words[0]} is {words[1]}; allowed" in err


@pytest.mark.parametrize("value", ["0", "ten", "1.5"])
def test_a_wrong_number_of_flights_names_the_range(capsys, value):
    with pytest.raises(SystemExit):
        main(["fly", "--flights", value])
    assert "a whole number from 1 to 100,000" in capsys.readouterr().err


def test_emitters_too_weak_to_make_a_zone_are_noted(tmp_path, capsys):
    world = {"emitters": [{"x": 50, "y": 0, "power": -80}], "time_limit": 3}
    mission, _ = strip({"sensor": {"threshold": -70}}, **world).save(tmp_path)
    assert main(["fly", str(mission), "--flights", "1"]) == 0
    assert "y [-50, 50] reads above -70" in capsys.readouterr().err


def test_a_vehicle_worse_than_described_is_warned_of_and_scored_until_it_rests(
    tmp_path, capsys, flights
):
    mission = {"sample_time": 0.2, "vehicle": {"acceleration": 20, "delay": 0}}
    path, _ = strip(mission, vehicle={"acceleration": 1, "delay": 3}).save(tmp_path)
    (flight,) = flights(path, "--flights", 1)
    assert flight["arrived"] and flight["warning"]
    assert flight["left_area"] == (flight["clearance"] < 0)
    assert main(["fly", str(path), "--flights", "1"]) == 0
    row = capsys.readouterr().out.splitlines()[-1]
    assert row.split()[5] == f"{flight['clearance']:.2f}"
    assert f"warning: {flight['warning']}" in row


def test_a_multirotor_is_slowed_by_the_filter_and_rests_short_of_a_zone(tmp_path, flights):
    mission = {"sample_time": 0.2, "known_zones": [{"polygon": square(107, -50, 110, 50)}]}
    path, _ = strip(mission, vehicle={"preset": "multirotor"}).save(tmp_path)
    (flight,) = flights(path, "--flights", 1)
    assert flight["arrived"] and flight["filtered"] > 0
    assert not flight["entered_known_zone"] and 0 < flight["clearance"] <= 10


def walled(gap, vehicle):
    """A wall across a site of 600 m, with a gap on the straight line to the goal."""
    walls = [square(250, gap / 2, 350, 300), square(250, -300, 350, -gap / 2)]
    mission = {
        "area": {"x": [-100, 700], "y": [-300, 300]},
        "goal": {"x": 550, "y": 0, "radius": 20},
        "grid": [400, 300],
        "known_zones": [{"polygon": wall} for wall in walls],
        "vehicle": vehicle,
    }
    return str(strip(mission, time_limit=5).save(".")[0])


@pytest.mark.parametrize("command", ["fly", "fly --ros", "campaign"])
def test_a_gap_too_narrow_for_the_vehicle_is_refused_before_take_off(capsys, command):
    assert main([*command.split(), walled(4, {"turn_rate": 20, "delay": 1})]) == 2
    out, err = capsys.readouterr()
    assert not out and "for a vehicle that needs gaps over" in err


def test_a_goal_walled_in_for_every_vehicle_is_warned_of_and_flown(capsys):
    assert main(["fly", walled(0, None), "--flights", "1"]) == 0
    out, err = capsys.readouterr()
    assert "holding: no route" in out and "warning: goal (550, 0) is walled in" in err


def test_a_goal_with_no_room_for_a_plane_is_refused_before_take_off(capsys):
    path, _ = strip({"vehicle": {"turn_rate": 5}}).save(".")
    assert main(["fly", str(path)]) == 2
    assert "no room to come to it and turn away" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["paper", "paper2", "field", "emitters"])
def test_a_shipped_scenario_flies_with_no_warning(flights, name):
    assert {flight["warning"] for flight in flights(name, "--flights", 3)} == {""}
