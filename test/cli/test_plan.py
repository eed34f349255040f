import json
import re

import numpy as np
import pytest
import shapely
from PIL import Image, ImageColor
from support.zones import (
    collection,
    feature,
    lat_lon,
    load,
    lon_lat,
    qgc_plan,
    square,
    write_json,
    write_map,
    write_mission,
)

from minimax_nav import Mission, Navigator
from minimax_nav.cli import main
from minimax_nav.guidance import preflight
from minimax_nav.guidance.memory_file import save
from minimax_nav.report.palette import COLOURS
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

DISC = {"x": 500, "y": 500, "radius": 150}
FROM = ("--from", 25, 25)


@pytest.fixture
def plan(tmp_path, capsys, monkeypatch):
    """Runs the command on the mission last written: its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(preflight, "MAX_CELLS_A_SIDE", 100)
    return lambda *words: (main(["plan", "mission.yaml", *map(str, words)]), *capsys.readouterr())


def share(path, colour):
    pixels = np.asarray(Image.open(path).convert("RGB"))
    return (pixels == ImageColor.getrgb(COLOURS[colour])).all(axis=-1).mean()


def test_the_route_keeps_its_margin_and_is_printed_with_its_length_and_bound(tmp_path, plan):
    write_mission(tmp_path, DISC, margin=30)
    code, out, err = plan(*FROM, "--json")
    result = json.loads(out)
    line = shapely.LineString(result["route"])
    assert (code, err, result["warnings"]) == (0, "", [])
    assert (result["route"][0], result["route"][-1]) == ([25, 25], [975, 975])
    assert line.distance(shapely.Point(500, 500)) >= 180
    assert result["length"] == pytest.approx(line.length)
    assert result["bound"] >= (result["length"] - 10) / 10

    text = plan(*FROM)[1]
    assert f"length  {result['length']:.1f} m\nbound   {result['bound']:.1f} s" in text
    assert "known_zones: 1 to stay out of" in text
    assert len(re.findall(r"^ +[\d.]+ +[\d.]+$", text, re.MULTILINE)) == len(result["route"])


@pytest.mark.parametrize("vehicle", ["ideal", "multirotor"])
def test_the_plan_passes_a_zone_on_the_side_that_the_first_flight_takes(tmp_path, plan, vehicle):
    """The short way is a gap along the area's edge, which may be too narrow to be worth it."""
    random, sides = np.random.default_rng(0), []
    for gap in np.geomspace(25, 300, 10):
        west, north, y = random.uniform((700, 750, 350), (900, 1000, 450)).tolist()
        path = write_mission(
            tmp_path,
            {"polygon": square(west, float(gap), west + 400, north)},
            area={"x": [0, 2000], "y": [0, 1500]},
            goal={"x": 1800, "y": y, "radius": 20},
            speed=12,
            grid=[80, 60] if len(sides) % 2 else None,
        )
        planned = json.loads(plan("--from", 200, y, "--json")[1])
        world = World.from_dict({"start": [200, y], "vehicle": {"preset": vehicle}})
        scenario = Scenario("gap", Mission.load(path), world)
        [flight] = fly(Navigator(scenario.mission), scenario, 1).flights
        south = shapely.LineString([(west + 200, 0), (west + 200, gap)])
        sides.append(
            [south.intersects(shapely.LineString(way)) for way in (planned["route"], flight.track)]
        )
        assert flight.arrived
        assert flight.bound == pytest.approx(planned["bound"])
    by_plan, by_flight = np.transpose(sides).tolist()
    assert by_plan == by_flight
    assert set(by_plan) == {True, False}


def test_a_shipped_scenario_is_planned_by_name(capsys):
    assert main(["plan", "paper", "--from", "0.1", "0.1", "--json"]) == 0
    x, y = json.loads(capsys.readouterr().out)["route"][-1]
    # The goal is the area's corner, so the route ends a little way inside.
    assert 1 - Scenario.load("paper").mission.goal.radius / 2 < x == y < 1


def test_the_start_may_be_negative_or_in_degrees(tmp_path, plan):
    write_mission(tmp_path, area={"x": [-500, 1000], "y": [-500, 1000]})
    for words in (("--from", -300, -20.5), ("--from-lat-lon", *lat_lon((-300, -20.5)))):
        route = json.loads(plan(*words, "--json")[1])["route"]
        assert route[0] == pytest.approx([-300, -20.5], abs=0.1)


def test_a_goal_off_the_map_in_a_zone_and_walled_in_are_three_distinct_refusals(tmp_path, plan):
    write_json(
        tmp_path / "ring.geojson",
        feature(
            "Polygon", [lon_lat(square(300, 300, 700, 700)), lon_lat(square(380, 380, 620, 620))]
        ),
    )
    causes = {1200: "off the map", 350: "in a known zone", 500: "walled in"}
    for x, cause in causes.items():
        write_mission(tmp_path, "ring.geojson", goal={"x": x, "y": 500, "radius": 10})
        code, out, err = plan(*FROM)
        assert (code, out) == (2, "")
        assert err.startswith(f"minimax-nav: mission.yaml: goal ({x}, 500) is {cause}")
        assert [each for each in causes.values() if each in err] == [cause]


def test_a_memory_bends_the_route_and_is_drawn_but_never_written(tmp_path, plan):
    navigator = Navigator(Mission.load(write_mission(tmp_path)))
    for x, y in np.mgrid[440:570:20, 440:570:20].reshape(2, -1).T:
        navigator.sense(x, y, 1.0)
    navigator.step(0.0, 560, 560, 1.0)
    save(tmp_path / "learned", navigator.memory())
    before = (tmp_path / "learned").read_bytes()

    def gap(*words):
        route = json.loads(plan(*FROM, "--json", *words)[1])["route"]
        return shapely.LineString(route).distance(shapely.box(440, 440, 560, 560))

    assert gap() == 0
    assert gap("--memory", "learned", "--picture", "a.svg") > 0
    assert "sensed before" in (tmp_path / "a.svg").read_text()
    assert (tmp_path / "learned").read_bytes() == before


def test_the_picture_shows_the_mask_and_the_route_or_that_there_is_none(tmp_path, plan):
    mask = write_map(tmp_path, [[0]], resolution=300, origin=[600, 100, 0.4])
    write_mission(tmp_path, DISC, mask)
    assert plan(*FROM, "--picture", "a.png")[0] == 0
    assert share("a.png", "track") > 0.002
    assert share("a.png", "known") > 0.04

    write_mission(tmp_path, {"polygon": square(-9, 400, 1009, 450)})
    assert plan(*FROM, "--picture", "b.png")[0] == 2
    assert share("b.png", "track") == 0 < share("b.png", "goal")


def test_geojson_has_the_route_with_longitude_first(tmp_path, plan):
    write_mission(tmp_path, DISC)
    result = json.loads(plan(*FROM, "--json", "--geojson", "a.geojson")[1])
    route, _, goal = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert np.allclose(route["geometry"]["coordinates"], lon_lat(result["route"]), 0, 3e-6)
    assert route["properties"]["length"] == result["length"]
    assert goal["geometry"]["coordinates"] == route["geometry"]["coordinates"][-1]


def test_a_qgc_plan_has_the_waypoints_and_carries_the_fence(tmp_path, plan):
    fence = qgc_plan([(True, square(-30, -30, 1030, 1030))], [(False, (210, 790), 55)])
    zones = write_json(tmp_path / "f.plan", fence), DISC, {"polygon": square(810, 60, 890, 140)}
    blocked = load(tmp_path, *zones, margin=7).keep_out.blocked
    result = json.loads(plan(*FROM, "--json", "--qgc", "a.plan", "--altitude", 80)[1])
    exported = json.loads((tmp_path / "a.plan").read_text())
    items = exported["mission"]["items"]
    assert np.allclose([item["params"][4:6] for item in items], lat_lon(result["route"]), 0, 3e-6)
    assert {(item["command"], item["frame"], item["params"][6]) for item in items} == {(16, 3, 80)}
    assert exported["geoFence"]["polygons"][0] == fence["geoFence"]["polygons"][0]
    assert np.array_equal(load(tmp_path, "a.plan", margin=7).keep_out.blocked, blocked)
    assert result["warnings"] == []


def test_zones_that_a_qgc_fence_cannot_hold_are_named(tmp_path, plan):
    holed = feature(
        "Polygon", [lon_lat(square(700, 0, 900, 200)), lon_lat(square(750, 50, 800, 90))]
    )
    far = feature("Polygon", [square(9, 48, 9.1, 48.1)])
    name = write_json(tmp_path / "z.json", collection(holed, far))
    write_mission(tmp_path, name, write_map(tmp_path, [[0]], origin=[10, 900, 0]))
    err = plan(*FROM, "--qgc", "a.plan")[2]
    for part in ("cannot hold the mask", "far from the area: 1", "feature 1 of z.json, which has"):
        assert part in err


@pytest.mark.parametrize(
    ("words", "changes", "message"),
    [
        ((*FROM, "--qgc", "./f.plan"), {}, "f.plan: is an input"),
        ((*FROM, "--picture", "map.png"), {}, "map.png: is an input"),
        ((*FROM, "--geojson", "mission.yaml"), {}, "mission.yaml: is an input"),
        ((*FROM, "--geojson", "a.json", "--qgc", "a.json"), {}, "a name ending in .plan"),
        ((*FROM, "--geojson", "map.mem"), {}, "a name ending in .geojson"),
        ((*FROM, "--geojson", "nowhere/a.geojson"), {}, "a folder that exists"),
        ((*FROM, "--qgc", "a", "--altitude", "nan"), {}, "--altitude is nan"),
        ((*FROM, "--memory", "absent"), {}, "absent"),
        ((*FROM, "--qgc", "a"), {"origin": None, "known_zones": []}, "needs origin"),
        (("--from-lat-lon", 47, 8), {"origin": None, "known_zones": []}, "needs an origin"),
        (("--from-lat-lon", 147, 8), {}, "--from-lat-lon: lat is 147"),
        (("--from", "nan", 0), {}, "the start"),
        (("--from", 1e12, 0), {}, "the start"),
    ],
)
def test_a_wrong_argument_is_named_and_no_file_changes(tmp_path, plan, words, changes, message):
    fence = write_json(tmp_path / "f.plan", qgc_plan(circles=[(False, (500, 500), 50)]))
    write_mission(tmp_path, fence, write_map(tmp_path, [[255]], "map.png"), **changes)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = plan(*words)
    assert (code, out) == (2, "")
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_papers_learner_has_a_route_and_no_bound(tmp_path, plan):
    write_mission(tmp_path, learner="paper", speed=50, goal={"x": 1000, "y": 1000, "radius": 125})
    result = json.loads(plan(*FROM, "--json")[1])
    assert result["length"] > 1200
    assert result["bound"] is None
