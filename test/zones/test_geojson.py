import numpy as np
import pytest
from support.zones import cells, collection, feature, load, lon_lat, square, write_json

from minimax_nav import MissionError
from minimax_nav.zones.geo import to_local

CIRCLE = {"subType": "Circle", "radius": 20}


@pytest.fixture
def read(tmp_path):
    return lambda data, **changes: load(tmp_path, write_json(tmp_path / "z.json", data), **changes)


def ring(*edges):
    corners = lon_lat(square(*edges))
    return [*corners, corners[0]]


def test_a_hole_is_free(read):
    zone = feature("Polygon", [ring(110, 110, 340, 340), ring(190, 190, 260, 260)])
    expected = {(i, j) for i in range(2, 7) for j in range(2, 7)} - {(4, 4)}
    assert cells(read(collection(zone)).keep_out.blocked) == expected


def test_every_part_of_multi_polygons_and_geometry_collections_counts(read):
    parts = [[ring(10, 60, 40, 90)], [ring(20, 70, 90, 80)]]
    circle = feature("Point", lon_lat((825, 425)), extent=CIRCLE)["geometry"]
    mixed = [feature("MultiPolygon", parts)["geometry"], circle]
    zone = {"type": "Feature", "geometry": {"type": "GeometryCollection", "geometries": mixed}}
    assert cells(read(collection(zone)).keep_out.blocked) == {(0, 1), (1, 1), (16, 8)}


def test_a_lone_feature_or_geometry_is_read(read):
    zone = feature("Polygon", [ring(10, 60, 40, 90)])
    for content in (zone, zone["geometry"]):
        assert cells(read(content).keep_out.blocked) == {(0, 1)}


def test_heights_and_dates_lift_no_zone_unless_the_mission_gives_its_own(read):
    layer = {"lower": 3000, "upper": 4000, "uom": "ft"}
    zone = feature("Point", [*lon_lat((825, 425)), 900], extent=CIRCLE, layer=layer)
    zone["properties"]["limitedApplicability"] = [{"endDateTime": "2001-01-01T00:00:00Z"}]
    assert cells(read(collection(zone)).keep_out.blocked) == {(16, 8)}


def test_a_long_edge_follows_its_parallel(read):
    mission = read(feature("Polygon", [square(7, 46, 9, 47.004)]))
    x, y = to_local(mission.origin, 47.004, 8.001)
    assert [mission.keep_out.covers(x, y + dy) for dy in (-0.02, 0.02)] == [True, False]


@pytest.mark.parametrize("name", ["urn:ogc:def:crs:OGC:1.3:CRS84", "urn:ogc:def:crs:EPSG::4326"])
def test_a_crs_member_that_names_degrees_is_accepted(read, name):
    content = collection(feature("Polygon", [ring(10, 60, 40, 90)]))
    assert read(content | {"crs": {"properties": {"name": name}}}).keep_out.blocked.sum() == 1


BOW_TIE = [[8, 47], [8.002, 47.002], [8.002, 47], [8, 47.002]]


@pytest.mark.parametrize(
    ("zone", "message"),
    [
        (feature("Polygon", [BOW_TIE], "Château"), "'Château': is not a valid polygon: self-inter"),
        (feature("Polygon", [ring(0, 0, 9, 9), ring(20, 20, 29, 29)]), "hole lies outside"),
        (feature("Polygon", ring(0, 0, 9, 9)), "allowed: 3 or more pairs of numbers"),
        (feature("Polygon", [[[8, 47], [8, None], [9, 47]]]), "allowed: 3 or more pairs"),
        (feature("Polygon", []), "the coordinates are []"),
        (feature("MultiPolygon", []), "the MultiPolygon is empty"),
        (feature("Point", [8, 47]), "'Point'; allowed: one that encloses ground"),
        (feature("LineString", BOW_TIE), "'LineString'; allowed: one that encloses ground"),
        (feature("Point", [8, 47], extent={"subType": "Arc"}), "subType is 'Arc'"),
        (feature("Point", [8, 47], extent=CIRCLE | {"radius": True}), "the radius is True"),
        (feature("Point", [-35, 149], extent=CIRCLE), "a latitude is 149; allowed: -90 to 90"),
        (feature("Polygon", [square(179, 46, -179, 48)]), "crosses the 180th meridian"),
        ({"type": "Feature", "geometry": None}, "geometry is missing"),
        (None, "is None; allowed: an object"),
    ],
)
def test_one_bad_feature_refuses_the_file_and_is_named(read, zone, message):
    with pytest.raises(MissionError, match=r"z\.json: feature 2") as caught:
        read(collection(feature("Polygon", [ring(0, 0, 9, 9)]), zone))
    assert message in str(caught.value)


def test_an_empty_collection_and_a_projected_one_are_refused(read):
    with pytest.raises(MissionError, match="has no features"):
        read(collection())
    with pytest.raises(MissionError, match="crs is 'EPSG:2056'; allowed: WGS 84"):
        read(collection() | {"crs": {"properties": {"name": "EPSG:2056"}}})


def test_swapped_latitude_and_longitude_are_caught(read):
    with pytest.raises(MissionError, match=r"z\.json: all its zones are far.*km.*swapped"):
        read(feature("Polygon", [np.flip(ring(0, 0, 9, 9), 1).tolist()]))


def test_far_zones_are_accepted_beside_a_near_one_and_are_reported(read):
    zones = (feature("Point", centre, extent=CIRCLE) for centre in ([2, 49], [8.001, 47.001]))
    mission = read(collection(*zones))
    assert list(mission.zones.summary(mission.exemplars, 0)) == [
        "z.json: 2 to stay out of; 1 of them outside the area"
    ]


def test_outlines_too_long_to_project_are_refused(read):
    with pytest.raises(MissionError, match="over the limit"):
        read(collection(*[feature("Polygon", [square(-80, -80, 80, 80)])] * 30))
