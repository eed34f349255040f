import datetime
import json
from unittest.mock import Mock

import pytest
from support.zones import cells, collection, feature, load, lon_lat, square, summary, write_json

from minimax_nav import Mission, MissionError
from minimax_nav.guidance.learner import Plan
from minimax_nav.guidance.preflight import Preflight
from minimax_nav.zones.times import span

NOON = "2027-03-01T12:00:00Z"
OUTLINE = [lon_lat(square(10, 60, 40, 90))]


def ed318(kind="PROHIBITED", heights=(0, "AGL", 120, "AGL", "m"), periods=()):
    keys = ("lower", "lowerReference", "upper", "upperReference", "uom")
    zone = feature("Polygon", OUTLINE, layer=dict(zip(keys, heights, strict=True)))
    name = [{"text": "Quarry", "lang": "en"}]
    zone["properties"] = {"name": name, "type": kind, "limitedApplicability": list(periods)}
    return collection(zone)


def ed269(kind="PROHIBITED", heights=(0, "AGL", 120, "AGL", "m"), periods=(), ground=None):
    keys = ("lowerLimit", "lowerVerticalReference", "upperLimit", "upperVerticalReference")
    volume = dict(zip(keys, heights, strict=False)) | {
        "uomDimensions": heights[-1] and heights[-1].upper(),
        "horizontalProjection": ground or {"type": "Polygon", "coordinates": OUTLINE},
    }
    zone = {"name": "Quarry", "type": "COMMON", "restriction": kind, "geometry": [volume]}
    return {"UASZoneList": [zone | {"applicability": [{"permanent": "NO"} | p for p in periods]}]}


def period(start=None, end=None, **more):
    return {"startDateTime": start, "endDateTime": end, **more}


@pytest.fixture
def read(tmp_path):
    return lambda data, **changes: load(tmp_path, write_json(tmp_path / "z.json", data), **changes)


PAST = period("2021-05-01T00:00:00Z", "2021-05-03T00:00:00.00Z")
NIGHTS = [{"day": ["SUN"], "startTime": "22:00:00Z", "endTime": "23:00:00Z"}]
LEFT_OUT = [
    ({"kind": "NO_RESTRICTION"}, "its type is NO_RESTRICTION"),
    ({"heights": (900, "AGL", 3000, "AMSL", "m")}, "it begins 900 m above ground"),
    ({"heights": (None, "AGL", "100", "AGL", "ft")}, "it ends 30.48 m above ground"),
    ({"periods": [PAST]}, "not in force since 2021-05-03T00:00:00Z"),
    ({"periods": [PAST, period("2027-03-01T14:01-01:00")]}, "until 2027-03-01T15:01:00Z"),
]
KEPT = [
    ({"kind": "CONDITIONAL"}, ""),
    ({"kind": "no restriction?"}, ""),
    ({"heights": (50, "AGL", None, "AGL", "m")}, ""),
    ({"heights": (0, "AGL", 50, "AGL", "m")}, ""),
    ({"heights": (100, "AGL", 400, "AGL", "ft")}, ""),
    ({"heights": (900, "AMSL", 1500, "AMSL", "m")}, "measured from 'AMSL'"),
    ({"heights": (0, "AGL", 20, None, "m")}, "measured from None"),
    ({"heights": (0, "AGL", 20, "AGL", "FL")}, "the unit of its heights is 'FL'"),
    ({"heights": (0, "AGL", "UNL", "AGL", "m")}, "'UNL' is no number"),
    ({"heights": (0, "AGL", 0, "AGL", "m")}, "not above its lower"),
    ({"heights": (900, "AGL", 20, "AGL", "m")}, "not above its lower"),
    ({"periods": [PAST, period("2027-01-01T00:00Z")]}, ""),
    ({"periods": [PAST | {"permanent": "YES"}]}, ""),
    ({"periods": [period("2027-03-01T12:05Z")]}, "comes into force within 3 h"),
    ({"periods": [period(end="2027-03-01T01:00")]}, "no time zone"),
    ({"periods": [period("2027-03-02T01:00")]}, "no time zone"),
    ({"periods": [period(end="2027-03-01Z")]}, "has no time"),
    ({"periods": [period(end="03/05/2021")]}, "is no ISO 8601 date"),
    ({"periods": [period("2028-01-01T00:00Z", "2021-01-01T00:00Z")]}, "ends before it begins"),
    ({"periods": [period(end="0001-01-01T00:00:00")]}, "ends before it begins"),
    ({"periods": [period(schedule=NIGHTS)]}, "schedule is taken as the whole day"),
]


@pytest.mark.parametrize("standard", [ed318, ed269])
@pytest.mark.parametrize(("limits", "reason"), LEFT_OUT)
def test_a_zone_that_the_flight_cannot_meet_is_left_out_and_named(read, standard, limits, reason):
    mission = read(standard(**limits), altitude=50, flight_time=NOON)
    assert not mission.keep_out.blocked.any()
    assert "'Quarry': " in summary(mission).partition("left out")[2]
    assert reason in summary(mission)
    unsaid = mission.changed(altitude=None, flight_time=None)
    assert unsaid.keep_out.blocked.any() == ("kind" not in limits)


@pytest.mark.parametrize("standard", [ed318, ed269])
@pytest.mark.parametrize(("limits", "doubt"), KEPT)
def test_any_other_zone_blocks_and_a_doubt_is_named(read, standard, limits, doubt):
    mission = read(standard(**limits), altitude=50, flight_time=NOON)
    assert cells(mission.keep_out.blocked) == {(0, 1)}
    assert doubt in summary(mission)
    assert ("kept" in summary(mission)) == bool(doubt)


def test_a_flight_time_with_no_zone_is_in_any(read):
    zone = ed318(periods=[period(end="2027-02-28T23:00Z")])
    assert read(zone, flight_time="2027-03-01 12:00").keep_out.blocked.any()
    assert not read(zone, flight_time="2027-03-01 12:00+0100").keep_out.blocked.any()


@pytest.mark.parametrize("text", ["2027-03-01 17:30+05:30", "2027-03-01t07:00:00.000-05", NOON])
def test_an_instant_is_the_same_however_it_is_written(text):
    instant = datetime.datetime(2027, 3, 1, 12, tzinfo=datetime.timezone.utc).timestamp()
    assert span(text) == (instant, instant)


def test_each_layer_of_a_zone_counts_by_itself(read):
    low, high = (ed318(heights=(h, "AGL", h + 60, "AGL", "m"))["features"][0] for h in (0, 60))
    inherited = high["geometry"].pop("layer")
    high["geometry"]["coordinates"] = [lon_lat(square(810, 410, 840, 440))]
    parts = [low["geometry"], high["geometry"]]
    zone = {"type": "GeometryCollection", "geometries": parts, "layer": inherited}
    assert cells(read(zone, altitude=50).keep_out.blocked) == {(0, 1)}
    assert cells(read(zone, altitude=70).keep_out.blocked) == {(16, 8)}


def test_ed269_comes_in_several_wrappers_and_its_radius_has_the_unit_of_its_heights(read):
    circle = {"type": "Circle", "center": lon_lat((500, 300)), "radius": 1000}
    zones = ed269(heights=(0, "AGL", 400, "AGL", "ft"), ground=circle)["UASZoneList"]
    for content in (zones, zones[0], {"type": "FeatureCollection", "features": zones}):
        assert [read(content).keep_out.covers(x, 300) for x in (804, 806)] == [True, False]


@pytest.mark.parametrize("standard", [ed318, ed269])
def test_an_authoritys_zone_cannot_be_turned_into_a_fence(tmp_path, standard):
    entry = {"file": write_json(tmp_path / "z.json", standard()), "inclusion": True}
    with pytest.raises(MissionError, match="says by itself where to fly"):
        load(tmp_path, entry)


def test_a_fence_to_stay_in_is_never_left_out_and_the_mission_round_trips(tmp_path):
    site = feature("Polygon", [lon_lat(square(800, 800, 1100, 1100))])
    site["properties"]["limitedApplicability"] = [PAST]
    entry = {"file": write_json(tmp_path / "z.json", site), "inclusion": True}
    mission = load(tmp_path, entry, altitude=50, flight_time=NOON, fences="union")
    copy = Mission.from_dict(json.loads(json.dumps(mission.to_dict())), "/elsewhere/m.yaml")
    assert (copy, hash(copy)) == (mission, hash(mission))
    assert copy.keep_out.covers(700, 900)
    when = datetime.datetime(2027, 3, 1, 12, tzinfo=datetime.timezone.utc)
    dated = Mission.from_dict(mission.to_dict() | {"flight_time": when})
    assert dated.zones.flight == mission.zones.flight


def test_a_climb_through_a_zone_or_a_flight_of_many_hours_gets_a_warning(read):
    mission = read(ed318(heights=(0, "AGL", 30, "AGL", "m")), altitude=50, flight_time=NOON)

    def warnings(start, bound):
        plan = Plan(mission.keep_out.cost[:2, :2], 1.0, bound)
        return " ".join(Preflight(mission.changed(learner="paper"), start).warnings(plan))

    assert warnings((500, 500), 100) == ""
    assert "the start is over feature 1 'Quarry'" in warnings((20, 70), 100)
    assert "may take 4.0 h" in warnings((500, 500), 4 * 3600)


def test_a_node_warns_if_flight_time_leaves_out_a_zone_that_is_in_force_now(read):
    mission = read(ed318(periods=[period("2027-04-01T00:00Z")]), flight_time=NOON)
    for now, warned in ((NOON, False), ("2027-04-02T00:00Z", True)):
        log = Mock()
        mission.zones.announce(log, mission.exemplars, 0, span(now)[0])
        assert "left out feature 1" in log.info.call_args.args[0]
        assert log.warning.called == warned
