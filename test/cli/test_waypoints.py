"""Waypoints and endurance, as the commands show them."""

import json

import pytest
import yaml

from minimax_nav.cli import main

MISSION = {
    "area": {"x": [0, 1000], "y": [0, 1000]},
    "goal": {"x": 100, "y": 100, "radius": 30},
    "speed": 20,
    "waypoints": [{"x": x, "y": y} for x, y in ((200, 300), (800, 300), (800, 600), (200, 600))],
    "endurance": 400,
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = {"start": [100, 100], "radars": [{"x": 820, "y": 300, "radius": 80}]}
    (tmp_path / "world.yaml").write_text(yaml.safe_dump(world))
    return lambda **more: (tmp_path / "mission.yaml").write_text(yaml.safe_dump(MISSION | more))


def said(capsys, words):
    assert main(words.split()) == 0
    return capsys.readouterr()


@pytest.mark.parametrize(("endurance", "fits"), [(400, True), (100, False)])
def test_plan_says_whether_the_whole_mission_fits(written, capsys, endurance, fits):
    written(endurance=endurance)
    plan = json.loads(said(capsys, "plan mission.yaml --from 100 100 --json").out)
    assert (plan["waypoints"], plan["skipped"], plan["home"], plan["fits"]) == (4, [], 0, fits)
    assert 2100 / 20 < plan["bound"] == pytest.approx(endurance - plan["margin"])
    out, err = said(capsys, "plan mission.yaml --from 100 100")
    assert f"fits    in {endurance} s: {'yes' if fits else 'no'}" in out
    assert ("may turn back" in err) != fits


def test_a_flight_its_replay_and_the_next_plan_tell_of_the_same_skipped_waypoint(written, capsys):
    written()
    words = "fly mission.yaml --flights 1 --json --record f.mcap --memory m.bin"
    (flown,) = json.loads(said(capsys, words).out)["flights"]
    assert flown["arrived"] and flown["skipped"] == [2] and flown["waypoint"] == 4
    assert 0.7 < flown["lines"] < 0.95 and 0 < flown["margin"] < 400 - flown["time"]
    (replayed,) = json.loads(said(capsys, "replay f.mcap --json").out)["flights"]
    assert all(replayed[name] == flown[name] for name in ("skipped", "lines", "margin"))
    assert "skips waypoint 2" in said(capsys, "plan mission.yaml --from 100 100 --memory m.bin").err


def test_a_flight_that_turns_home_says_why_and_is_no_fault_in_a_campaign(written, capsys):
    written(endurance=90)
    out = said(capsys, "fly mission.yaml --flights 1").out
    assert "turned home: the way" in out and "s to spare" in out and "out of time" not in out
    words = "campaign mission.yaml --worlds 3 --flights 1 --jobs 1 --worst 0 --json"
    result = json.loads(said(capsys, words).out)["learners"]["flight"]
    assert result["came_home"]["mean"] == 1 and result["margin"]["worst"] >= 0
    assert 0 < result["lines"]["mean"] < 1 and not any(result["faults"].values())
