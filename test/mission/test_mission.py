import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from support.tables import assert_documented
from support.zones import (
    cells,
    lat_lon,
    load,
    qgc_plan,
    square,
    write_json,
    write_map,
    write_mission,
)

from minimax_nav import GoalError, Mission, MissionError
from minimax_nav.zones.entries import WrittenZone, ZoneFile

BASE = {"area": "{x: [0, 100], y: [0, 50]}", "goal": "{x: 100, y: 50, radius: 5}", "speed": "5"}
DISC = {"x": 500, "y": 500, "radius": 50}


@pytest.fixture
def typed(tmp_path):
    def typed(**lines):
        path = tmp_path / "mission.yaml"
        path.write_text("".join(f"{key}: {text}\n" for key, text in (BASE | lines).items() if text))
        return Mission.load(path)

    return typed


def in_degrees(x, y):
    return dict(zip(("lat", "lon"), lat_lon([x, y]), strict=True))


@pytest.mark.parametrize(("text", "speed"), [("5", 5), ("1e1", 10), ("2.5E+0", 2.5), ("'7'", 7)])
def test_a_number_is_accepted_however_it_is_written(typed, text, speed):
    assert typed(speed=text).speed == speed


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"speed": "true"}, "speed is 'true'; allowed: a number from 1e-06 to 10000 m/s"),
        ({"speed": ".nan"}, "speed is '.nan'; allowed: a number"),
        ({"speed": "nan"}, "speed is 'nan'; allowed: a number"),
        ({"speed": None}, "speed is missing"),
        ({"sped": "5"}, "unknown key sped (did you mean speed?) with the value '5'; allowed: area"),
        ({"goal": "{x: 1, y: 1, radius: -2}"}, "goal.radius is '-2'; allowed: a number from"),
        ({"goal": "{x: 1, radius: 2}"}, "goal.y is missing"),
        ({"area": "{x: [0, -9], y: [0, 1]}"}, "area: x is [0, -9]; allowed: [low, high]"),
        ({"area": None}, "area is missing"),
        ({"grid": "[100000, 20]"}, "grid[0] is '100000'; allowed: a whole number from 2 to 2000"),
        ({"margin": "-1"}, "margin is '-1'; allowed: a number from 0"),
        ({"zone_size": "0.1"}, "zone_size is 0.1; allowed in this area: 1 m or more"),
        ({"origin": "{lat: 149, lon: -35}"}, "origin.lat is '149'; allowed: a number from -90"),
        ({"altitude": "-5"}, "altitude is '-5'; allowed: a number from 0.001"),
        ({"flight_time": "01/03/2027"}, "flight_time is '01/03/2027'; allowed: a date and time"),
        ({"flight_time": "2027-02-30T10:00Z"}, "allowed: a date and time"),
        ({"known_zones": "[{file: [a]}]"}, "known_zones[0].file is ['a']; allowed: the name"),
        ({"known_zones": "fence.plan"}, "known_zones is 'fence.plan'; allowed: a list"),
        ({"known_zones": "[[1, 2]]"}, "known_zones[0] is ['1', '2']; allowed: the name of a file"),
        ({"known_zones": "[{x: 1, y: 2}]"}, "known_zones[0]: has {x, y}; allowed: {x, y, radius}"),
        ({"known_zones": "[{x: 1, y: 2, radius: 0}]"}, "known_zones[0]: radius is '0'; allowed"),
        ({"known_zones": "[{polygon: [[0, 0], [1, 1]]}]"}, "allowed: 3 or more pairs"),
        ({"known_zones": "[{lat: 1, lon: 2, radius: 3}]"}, "so the mission needs origin"),
        ({"known_zones": "[{x: 1, y: 2, radius: 3}]", "area": None}, "no inclusion fence to give"),
        ({"goal": "{lat: 1, lon: 2, radius: 3}"}, "so the mission needs origin"),
        ({"goal": "{lat: 1, radius: 3}"}, "goal has only lat; allowed: lat and lon together"),
        ({"goal": "{lat: 91, lon: 2, radius: 3}"}, "goal.lat is '91'; allowed"),
        ({"goal": "{x: 1, y: 1, lat: 1, lon: 2, radius: 3}"}, "has both metres and degrees"),
    ],
)
def test_a_wrong_mission_names_the_file_the_key_the_value_and_the_rule(typed, lines, message):
    with pytest.raises(MissionError, match=r"mission\.yaml: ") as caught:
        typed(**lines)
    assert message in str(caught.value)


@pytest.mark.parametrize("speed", [True, float("nan"), None, 10**400])
def test_python_values_that_are_no_speed_are_refused(typed, speed):
    with pytest.raises(MissionError, match="speed is"):
        Mission.from_dict(typed().to_dict() | {"speed": speed})


def test_the_defaults_are_a_chosen_grid_and_the_papers_sample_time_with_no_zones(typed):
    mission = typed()
    assert (mission.grid, mission.sample_time, mission.learner) == (None, 1.0, "flight")
    assert mission.zones is None
    assert not mission.keep_out.blocked.any()


def test_written_discs_and_polygons_block_their_cells(tmp_path):
    in_place = {"polygon": square(0, 100, 50, 200)}
    mission = load(tmp_path, DISC, in_place, in_degrees(225, 825) | {"radius": 20})
    disc = {(9, 9), (9, 10), (10, 9), (10, 10)}
    assert cells(mission.keep_out.blocked) == disc | {(0, 2), (0, 3), (4, 16)}


def test_a_goal_in_degrees_becomes_metres(tmp_path):
    goal = load(tmp_path, goal=in_degrees(300, 700) | {"radius": 5}).goal
    assert (goal.x, goal.y) == pytest.approx((300, 700), abs=0.1)


def test_an_override_of_the_goal_may_change_its_form(tmp_path):
    path = write_mission(tmp_path, goal=in_degrees(300, 700) | {"radius": 5})
    assert Mission.load(path, {"goal.x": 1, "goal.y": 2}).goal.y == 2
    with pytest.raises(MissionError, match=r"goal\.y is missing"):
        Mission.load(path, {"goal.x": 1})
    moved = {f"goal.{key}": value for key, value in in_degrees(40, 60).items()}
    assert Mission.load(write_mission(tmp_path), moved).goal.y == pytest.approx(60, abs=0.1)


def test_the_area_comes_from_the_inclusion_fence_unless_it_is_given(tmp_path):
    fence = write_json(tmp_path / "f.plan", qgc_plan(circles=[(True, (600, 700), 500)]))
    area = load(tmp_path, fence, area=None).area
    assert area.x + area.y == pytest.approx((100, 1100, 200, 1200), abs=0.1)
    assert load(tmp_path, fence).area.x == (0, 1000)


def test_a_goal_off_the_map_in_a_zone_or_in_its_margin_each_get_their_own_message(tmp_path):
    def refusal(**goal):
        with pytest.raises(GoalError) as caught:
            load(tmp_path, DISC, goal=goal | {"radius": 200}, margin=20)
        return str(caught.value)

    assert "goal (1001, 5) is off the map; allowed: inside the area" in refusal(x=1001, y=5)
    assert "goal (510, 500) is in a known zone: known_zones[0]" in refusal(x=510, y=500)
    assert "in a known zone's margin of 20 m: known_zones[0]" in refusal(x=560, y=500)
    assert "Are lat and lon swapped" in refusal(lat=8.001, lon=47.001)


@pytest.fixture
def zoned(tmp_path):
    fence = write_json(tmp_path / "f.plan", qgc_plan([(True, square(-10, -10, 1100, 1100))]))
    mask = write_map(tmp_path, [[0, 128]], resolution=90, origin=[200, 300, 0.5], mode="scale")
    goal = in_degrees(900, 900) | {"radius": 5}
    return load(tmp_path, fence, mask, DISC, area=None, goal=goal, margin=3)


def test_a_mission_with_zones_round_trips_through_plain_data_from_any_folder(zoned):
    copy = Mission.from_dict(zoned.to_dict(), "/elsewhere/mission.yaml")
    assert copy == zoned
    assert hash(copy) == hash(zoned)
    assert np.array_equal(copy.keep_out.blocked, zoned.keep_out.blocked)


def test_a_pickled_mission_keeps_its_zones_without_their_files(zoned, tmp_path):
    pickled = pickle.dumps(zoned)
    for path in tmp_path.iterdir():
        path.unlink()
    copy = pickle.loads(pickled)
    assert np.array_equal(copy.keep_out.cost, zoned.keep_out.cost)
    assert copy.keep_out.covers(552, 500)
    assert not copy.keep_out.covers(554, 500)
    assert copy.changed(grid=(40, 30)).keep_out.blocked.shape == (40, 30)


def test_a_changed_copy_keeps_the_zones_and_follows_the_change(zoned):
    wider = dataclasses.replace(zoned, margin=60)
    assert cells(wider.keep_out.blocked) > cells(zoned.keep_out.blocked)


def test_zones_without_their_extra_say_what_to_install(tmp_path):
    script = "import sys; sys.modules['shapely'] = None; import minimax_nav as m\n"
    script += "try: m.Mission.load(sys.argv[1])\nexcept m.MissionError as error: print(error)"
    command = [sys.executable, "-c", script, write_mission(tmp_path, DISC)]
    assert "pip install '.[zones]'" in subprocess.check_output(command, text=True)


def test_the_docs_list_every_setting():
    assert_documented("mission.md", Mission)
    assert_documented("zones.md", WrittenZone)
    assert_documented("zones.md", ZoneFile)
