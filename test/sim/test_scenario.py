import re

import pytest
from support.pilots import strip
from support.tables import DOCS, assert_documented

from minimax_nav import InputError, Navigator
from minimax_nav.sim.emitters import Emitter
from minimax_nav.sim.flights import fly
from minimax_nav.sim.radar import Radar
from minimax_nav.sim.scenario import Scenario, find, shipped_names
from minimax_nav.sim.world import World, WorldError

TRIANGLE = "polygon: [[0, 0], [1, 0], [0, 1]]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gusts: 1", "unknown key gusts (did you mean gust?)"),
        ("gust: -1", "gust is '-1'; allowed: a number from 0"),
        ("wind: [.nan, 0]", "wind[0] is '.nan'"),
        ("wind: 5", "wind is '5'; allowed: a list of 2 values"),
        ("seed: 1.5", "seed is '1.5'; allowed: a whole number"),
        ("vehicle: {preset: kite}", "preset is 'kite'; allowed: one of ideal, multirotor"),
        ("vehicle: {stops: no}", "vehicle: stops is false with no turn_rate"),
        ("radars: [{x: 1, y: 1}]", "radars[0]: radius is missing"),
        ("radars: [{x: 1, y: 1, radius: 0}]", "radars[0].radius is '0'"),
        (f"radars: [{{{TRIANGLE}, radius: 2}}]", "radius is 2; allowed: on a disc"),
        (
            f"radars: [{{{TRIANGLE}, detection: 40}}]",
            "detection is '40'; allowed: a number from 0 to 1",
        ),
        (f"radars: [{{{TRIANGLE}, on_at: 9, off_at: 3}}]", "off_at is 3; allowed: after on_at"),
        ("radars: [{polygon: [[0, 0], [1, 1]]}]", "polygon has 2 corners; allowed: 3 to"),
        ("radars: [{polygon: [[0, 0], [1, 1], [2, 2]]}]", "on one line"),
        ("sensor: {misses: 30}", "sensor.misses is '30'; allowed: a number from 0 to 1"),
        ("emitters: [{x: 1, y: 1}]", "emitters[0].power is missing"),
        ("shadowing: {deviation: 3, distance: 9}", "has shadowing with no emitters"),
        (f"radars: [{{{TRIANGLE}}}]\nfield: {{file: a}}", "has radars and field; allowed: one of"),
        ("field: {file: absent.asc}", "absent.asc: does not exist"),
        ("field: {file: ''}", "field: file is ''; allowed: the name of a file"),
        ("start: [0, 0", "not valid YAML"),
    ],
)
def test_a_wrong_world_names_the_file_the_key_the_value_and_what_is_allowed(
    tmp_path, text, message
):
    path = tmp_path / "hills.yaml"
    path.write_text(text)
    with pytest.raises(WorldError, match=f"hills.yaml: .*{re.escape(message)}"):
        World.load(path)


def test_a_saved_scenario_is_found_by_either_file_or_their_stem(tmp_path):
    radars = [
        {"x": 1 / 3, "y": 1e-7, "radius": 2, "off_at": 9},
        {"polygon": [[0, 0], [1, 0], [0, 1]]},
    ]
    scenario = strip(radars=radars, vehicle={"preset": "fixed_wing", "delay": 0})
    for name in (*scenario.save(tmp_path), tmp_path / "strip"):
        assert Scenario.load(name) == scenario


def test_a_folder_is_a_scenario_of_its_own_name(tmp_path):
    for path in strip(gust=1).save(tmp_path):
        path.rename(tmp_path / path.name.removeprefix("strip."))
    scenario = Scenario.load(tmp_path)
    assert (scenario.name, scenario.world.gust) == (tmp_path.name, 1)


def test_any_mission_file_flies_in_any_world_file(tmp_path):
    mission, world = strip(gust=1).save(tmp_path)
    scenario = Scenario.load(mission.rename(tmp_path / "a.yml"), world.rename(tmp_path / "b.yml"))
    assert (scenario.name, scenario.world.gust) == ("a", 1)


def test_a_mission_alone_starts_far_from_its_goal_in_an_empty_world(tmp_path):
    mission, world = strip().save(tmp_path)
    world.unlink()
    scenario = Scenario.load(mission)
    assert scenario.world == World()
    assert scenario.world.start_in(scenario.mission) == (2, -40)


def test_a_world_that_does_not_fit_its_mission_is_refused_with_both_names():
    with pytest.raises(WorldError, match=r"emitters.world.yaml does not fit .*field.mission.yaml"):
        Scenario.load("field", find("emitters")[1])


def test_an_unknown_scenario_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"papr: no such scenario.*gnss, paper, paper2"):
        Scenario.load("papr")


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_scenario_shows_learning(name):
    scenario = Scenario.load(name)
    flights = fly(Navigator(scenario.mission), scenario).flights
    assert all(flight.arrived and not flight.left_area for flight in flights)
    first, later = (sum(flight.exposure for flight in half) for half in (flights[:5], flights[5:]))
    assert later <= first / 5
    if scenario.mission.sensor.threshold is None:
        assert flights[0].exposure > 0
    else:  # it sees a zone coming, so what it may have to learn is only the shorter way
        costs = [each.time + scenario.mission.exposure_weight * each.exposure for each in flights]
        assert sum(costs[5:]) / 5 < 0.9 * costs[0]


def test_the_manual_lists_every_world_setting_and_its_example_loads(tmp_path):
    assert_documented("simulation.md", World)
    assert_documented("simulation.md", Radar)
    assert_documented("simulation.md", Emitter)
    page = (DOCS / "simulation.md").read_text(encoding="utf-8")
    example = tmp_path / "world.yaml"
    example.write_text(page.split("```yaml")[1].split("```")[0])
    assert len(World.load(example).radars) == 4
