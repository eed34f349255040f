"""`minimax-nav memory`."""

import json
import math
import time
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from support.memories import FIXTURES, memory_of
from support.zones import ORIGIN, lat_lon

from minimax_nav import Mission, Navigator
from minimax_nav.cli import main
from minimax_nav.guidance.events import Shared
from minimax_nav.guidance.memory_file import MemoryFileError, decode, encode, load, save
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mapping.learned import Survey

NOW = time.time()
MISSION = Mission.from_dict(
    {
        "origin": ORIGIN,
        "area": {"x": [0, 1000], "y": [0, 1000]},
        "goal": {"x": 990, "y": 990, "radius": 5},
        "speed": 10,
    }
)
WEST, EAST = (250, 500), (750, 500)
LEVELS = MISSION.changed(sensor=replace(MISSION.sensor, threshold=-70.0))


def piloted(epoch, memory=None, mission=MISSION, zones=(WEST, EAST), lines=(460, 500, 540)):
    """The memory of lines flown due east, over zones of radius 80."""
    navigator = Navigator(mission, memory, epoch=epoch)
    navigator.engaged, clock = False, 0
    for y in lines:
        navigator.start_flight()
        for x in range(5, 1000, 10):
            apart, clock = min(math.dist((x, y), zone) for zone in zones), clock + 1
            power = -70 - 20 * math.log10(max(apart, 1) / 80)
            navigator.step(clock, x, y, power if mission.sensor.threshold else float(apart < 80))
    return navigator.memory()


@cache
def yesterdays(mission=MISSION):
    return piloted(NOW - 86400, mission=mission)


@pytest.fixture
def file(tmp_path):
    save(tmp_path / "site.mem", yesterdays())
    return tmp_path / "site.mem"


def listed(capsys, *words):
    assert main(["memory", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)["zones"]


def avoided(memory, mission=MISSION, epoch=NOW):
    """Whether a navigator presumes each of the two zones."""
    presumed = Navigator(mission, memory, epoch=epoch).presumed()
    return [bool(presumed[mission.exemplars.cell(*zone)] > 0.25) for zone in (WEST, EAST)]


def deleted(memory, now=NOW):
    survey = Survey(memory, None, now)
    return survey.without(survey.nearest(*WEST)[0])


def test_it_lists_each_zone_with_its_place_age_and_confidence(file, capsys):
    for zone, place in zip(listed(capsys, file), (WEST, EAST), strict=True):
        assert (zone["x"], zone["y"]) == pytest.approx(place, abs=15)
        assert (zone["lat"], zone["lon"]) == pytest.approx(
            lat_lon((zone["x"], zone["y"])), abs=1e-6
        )
        assert 1 < zone["area"] / (math.pi * 80**2) < 3  # it is presumed where nobody has flown
        assert zone["confidence"] > 0.9
        assert zone["age"] == pytest.approx(time.time() - NOW + 86400 - 250, abs=60)
    assert main(["memory", str(file)]) == 0
    assert capsys.readouterr().out.count(" 24 h\n") == 2


def test_sites_that_are_far_apart_are_each_listed_in_full_detail(file, capsys):
    away = Mission.from_dict(MISSION.to_dict() | {"origin": ORIGIN | {"lat": ORIGIN["lat"] + 1}})
    save(file, piloted(NOW - 500, mission=away, zones=[WEST], lines=(480, 520)))
    zones = listed(capsys, file)
    assert [zone["y"] > 100_000 for zone in zones].count(True) == len(zones) - 2 == 1
    assert max(zone["area"] for zone in zones) < 3 * math.pi * 80**2


def test_the_exports_hold_the_zones_at_their_places(file, tmp_path, capsys):
    geojson, kml = tmp_path / "zones.geojson", tmp_path / "zones.kml"
    for _ in range(2):
        assert main(["memory", str(file), "--geojson", str(geojson), "--kml", str(kml)]) == 0
    known = Mission.from_dict(MISSION.to_dict() | {"known_zones": [str(geojson)]}).zones
    assert [bool(known.at(*place, 0)) for place in (WEST, (365, 500), EAST)] == [True, False, True]
    rings = [each.text.split() for each in ElementTree.parse(kml).findall(".//{*}coordinates")]
    shapes = [shapely.Polygon([tuple(map(float, at.split(","))) for at in ring]) for ring in rings]
    for shape, place in zip(shapes, (WEST, EAST), strict=True):
        assert shape.exterior.is_ccw
        assert shape.contains(shapely.Point(lat_lon(place)[::-1]))


@pytest.mark.parametrize("place", [("--delete", *WEST), ("--delete-lat-lon", *lat_lon(WEST))])
def test_a_deleted_zone_is_gone_and_an_older_copy_does_not_bring_it_back(file, place, capsys):
    (left,) = listed(capsys, file, *place)
    assert left["x"] == pytest.approx(EAST[0], abs=15)
    save(file, yesterdays())
    assert avoided(load(file)) == avoided(yesterdays().merged(load(file))) == [False, True]


def test_the_levels_round_a_deleted_zone_do_not_show_it_still():
    assert avoided(yesterdays(LEVELS), LEVELS) == [True, True]
    assert avoided(deleted(yesterdays(LEVELS)), LEVELS) == [False, True]


def test_nor_do_a_peers_own_older_passes_but_its_newer_ones_do():
    memory = deleted(yesterdays())
    assert avoided(memory.merged(piloted(NOW - 3600))) == [False, True]
    assert avoided(memory.merged(piloted(NOW + 60)), epoch=NOW + 600) == [True, True]


def test_a_zone_from_a_clock_that_is_ahead_can_be_deleted_and_hides_nothing_of_others():
    memory = deleted(piloted(NOW + 1e7))
    assert avoided(memory) == [False, True]
    assert avoided(memory.merged(piloted(NOW + 60)), epoch=NOW + 600) == [True, True]


def test_a_vehicle_whose_clock_is_behind_still_learns_the_zone_again():
    again = piloted(0.0, deleted(yesterdays()))
    assert avoided(again, epoch=300.0) == avoided(again, epoch=NOW + 600) == [True, True]


def test_a_deletion_reaches_a_peer_in_flight_and_is_passed_on():
    peer, memory = Runtime(MISSION, yesterdays(), epoch=NOW), deleted(yesterdays())
    peer.take(Shared(0.0, encode(memory.since(yesterdays()))))
    assert peer.navigator.presumed()[MISSION.exemplars.cell(*WEST)] < 0.25
    assert peer.sharing.whole().erasures == memory.erasures


def test_only_a_memory_with_a_deletion_has_format_3_and_it_comes_back_exactly():
    memory = deleted(piloted(NOW + 1e7, lines=[500]))
    assert (encode(yesterdays())[8], encode(memory)[8]) == (2, 3)
    assert len(memory.erasures) == 2
    assert decode(encode(memory), "bytes").erasures == memory.erasures
    broken = next(iter(memory.erasures))._replace(time=np.nan)
    with pytest.raises(MemoryFileError, match="a deletion's time is nan"):
        decode(encode(replace(memory, erasures=frozenset([broken]))), "bytes")


def test_a_file_of_format_1_is_listed(capsys):
    file = FIXTURES / "version1_site.mem"
    assert listed(capsys, file)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--delete 500 900", "has no zone at (500, 900); the nearest is at"),
        ("--delete nan 0", "is not a position"),
        ("--delete-lat-lon 95 0", "lat is 95"),
        ("--kml site.mem", "is an input"),
    ],
)
def test_a_wrong_request_changes_nothing(file, words, cause, capsys, monkeypatch):
    monkeypatch.chdir(file.parent)
    before = file.read_bytes()
    assert main(["memory", "site.mem", *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert file.read_bytes() == before


def test_an_empty_memory_has_no_zones_and_one_with_no_origin_no_export(tmp_path, capsys):
    save(tmp_path / "empty.mem", memory_of())
    assert listed(capsys, tmp_path / "empty.mem") == []
    assert main(["memory", str(tmp_path / "empty.mem"), "--kml", str(tmp_path / "a.kml")]) == 2
    assert "no origin" in capsys.readouterr().err
