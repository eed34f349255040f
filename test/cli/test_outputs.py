"""No command writes over what it reads, or over somebody's fences."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import shapely
import yaml
from PIL import Image
from support.recordings import pilot_rows, write_csv
from support.zones import (
    ORIGIN,
    collection,
    feature,
    lat_lon,
    lon_lat,
    qgc_plan,
    square,
    write_json,
)

from minimax_nav import Mission
from minimax_nav.cli import main
from minimax_nav.guidance.events import Tick
from minimax_nav.recording.recorder import Recorder

MISSION = {
    "origin": ORIGIN,
    "area": {"x": [0, 200], "y": [0, 200]},
    "goal": {"x": 180, "y": 100, "radius": 10},
    "speed": 8,
}
MAP = {
    "resolution": 1,
    "origin": [0, 0, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.2,
}
FLY, PLAN = "fly mission.yaml --flights 1", "plan mission.yaml --from 20 100"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_mission(**changes):
    Path("mission.yaml").write_text(yaml.safe_dump(MISSION | changes))


def run(command):
    return main(command.split())


@pytest.mark.parametrize("spelling", ["map.png", "sub/../map.png", "soft.png", "hard.png"])
@pytest.mark.parametrize("command", [FLY, PLAN, "replay log.csv --mission mission.yaml"])
def test_the_image_that_a_missions_map_names_is_an_input(command, spelling, capsys):
    Image.fromarray(np.zeros((4, 4), np.uint8)).save("map.png")
    Path("map.yaml").write_text(yaml.safe_dump(MAP | {"image": "map.png"}))
    write_mission(known_zones=["map.yaml"])
    write_csv(Path("log.csv"), pilot_rows())
    Path("sub").mkdir()
    Path("soft.png").symlink_to("map.png")
    os.link("map.png", "hard.png")
    before = Path("map.png").read_bytes()
    assert run(f"{command} --picture {spelling}") == 2
    assert f"{spelling}: is an input" in capsys.readouterr().err
    assert Path("map.png").read_bytes() == before


def test_a_memory_that_is_yet_to_be_made_and_a_flights_recording_are_safe(capsys):
    write_mission()
    assert run(f"{FLY} --memory site.html --report ./site.html") == 2
    recorder = Recorder("flight.mcap")
    recorder.write(Tick(0.0))
    recorder.close()
    assert run(f"{FLY} --record flight.mcap") == 2
    assert "is the recording of a flight" in capsys.readouterr().err


@pytest.mark.parametrize(("option", "name"), [("--qgc", "site.plan"), ("--geojson", "site.json")])
def test_only_an_earlier_export_is_replaced(option, name, capsys):
    write_mission()
    write_json(Path(name), qgc_plan(circles=[(False, (50, 50), 10)]))
    before = Path(name).read_bytes()
    assert run(f"{PLAN} {option} {name}") == 2
    assert "is not an earlier export" in capsys.readouterr().err
    assert Path(name).read_bytes() == before
    Path(name).unlink()
    assert [run(f"{PLAN} {option} {name}") for _ in range(2)] == [0, 0]


def test_an_export_keeps_the_rally_points_and_every_fence_of_its_plans(capsys):
    rally = [[*lat_lon((30, 30)), 40], [*lat_lon((150, 150)), 40]]
    near = qgc_plan([(False, square(90, 10, 110, 40))], [(False, (5000, 5000), 50)])
    other = qgc_plan(circles=[(False, (100, 170), 10)])
    near["rallyPoints"], other["rallyPoints"] = {"points": rally}, {"points": rally[1:]}
    near["geoFence"]["breachReturn"], other["geoFence"]["breachReturn"] = rally
    write_mission(known_zones=[write_json(Path("a.plan"), near), write_json(Path("b.plan"), other)])
    assert run(f"{PLAN} --qgc out.plan") == 0
    exported = json.loads(Path("out.plan").read_text())
    fence = exported["geoFence"]
    assert exported["rallyPoints"]["points"] == rally
    assert (len(fence["polygons"]), len(fence["circles"]), fence["breachReturn"]) == (
        1,
        2,
        rally[0],
    )
    assert "b.plan's is left out" in capsys.readouterr().err


def test_learned_zones_are_exported_as_fences_or_else_named(capsys):
    write_mission()
    world = {"start": [20, 100], "radars": [{"x": 100, "y": 100, "radius": 20}]}
    Path("world.yaml").write_text(yaml.safe_dump(world))
    assert run("fly mission.yaml --flights 2 --memory site.mem") == 0
    assert run(f"{PLAN} --memory site.mem --qgc out.plan") == 0
    assert "leaves out the learned zones: 1; --learned adds them" in capsys.readouterr().err

    assert run(f"{PLAN} --memory site.mem --qgc out.plan --learned --json") == 0
    result = json.loads(capsys.readouterr().out)
    (zone,) = Mission.from_dict(MISSION | {"known_zones": ["out.plan"]}).zones.shapes.zones
    assert not (zone.inclusion or result["warnings"])
    assert zone.shape.contains(shapely.Point(88, 100))
    assert not zone.shape.intersects(shapely.LineString(result["route"]))

    assert run("plan mission.yaml --from 88 100 --memory site.mem --qgc out.plan --learned") == 0
    assert "since the route touches it" in capsys.readouterr().err
    assert run(f"{PLAN} --qgc out.plan --learned") == 2


def test_an_export_keeps_to_the_altitude_for_which_zones_were_left_out(capsys):
    layer = {
        "lower": 90,
        "upper": 120,
        "lowerReference": "AGL",
        "upperReference": "AGL",
        "uom": "m",
    }
    high = feature("Polygon", [lon_lat(square(90, 80, 110, 120))], layer=layer)
    write_mission(altitude=30, known_zones=[write_json(Path("zones.json"), collection(high))])
    assert run(f"{PLAN} --qgc out.plan") == 0
    assert "zones of zones.json that do not apply to this flight: 1" in capsys.readouterr().err
    assert json.loads(Path("out.plan").read_text())["mission"]["items"][0]["Altitude"] == 30
    assert run(f"{PLAN} --qgc out.plan --altitude 100") == 2
