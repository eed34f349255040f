import numpy as np
import pytest
from support.zones import (
    cells,
    feature,
    lat_lon,
    load,
    lon_lat,
    qgc_plan,
    square,
    write_json,
    write_map,
)

from minimax_nav import MissionError
from minimax_nav.mission.clearance import FENCES, along_track, bounds_of
from minimax_nav.zones import reading, shapes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.kml", "<kml/>", "has no polygon"),
        ("z.KMZ", "PK", "is not a zip archive"),
        ("z.pgm", "P5", "name its map's YAML"),
        ("z.shp", "", "not supported; allowed: a QGroundControl"),
        ("z.json", '{"UASZoneList": []}', "UASZoneList is empty"),
        ("z.json", "{}", "has neither"),
        ("z.json", '{"type": 1,\n}', "line 2, column 1: not valid JSON"),
        ("z.json", '{"features": [1], "features": []}', "'features' is given twice"),
        ("z.json", "[" * 100_000, "nested too deeply"),
        ("z.yaml", "speed: 5", "image is missing"),
        ("z.plan", None, "cannot be read: No such file"),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content, encoding="cp1252")
    with pytest.raises(MissionError, match=f"{name}: .*{message}"):
        load(tmp_path, name)


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(MissionError, match="larger than the limit of 10 bytes"):
        load(tmp_path, write_json(tmp_path / "z.plan", qgc_plan()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("z.json", "[0, 0]," * 11),
        ("z.poly", "0 0\n" * 11),
        (
            "z.kml",
            f"<Placemark><Point><coordinates>{'0,0 ' * 11}</coordinates></Point></Placemark>",
        ),
    ],
    ids=range(3),
)
def test_too_many_vertices_are_refused_before_any_is_read(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(shapes, "MAX_VERTICES", 10)
    (tmp_path / name).write_text(content)
    with pytest.raises(MissionError, match="11 vertices, over the limit of 10"):
        load(tmp_path, name)


def test_a_geographic_file_needs_an_origin(tmp_path):
    name = write_json(tmp_path / "z.plan", qgc_plan(circles=[(False, (0, 0), 5)]))
    with pytest.raises(MissionError, match=r"z\.plan: .*the mission needs origin"):
        load(tmp_path, name, origin=None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them_give_the_same_cells(tmp_path, encoding):
    def resaved(name, new_name, old, new):
        text = (tmp_path / name).read_text("utf-8")
        assert old in text
        (tmp_path / new_name).write_text(text.replace(old, new), encoding, newline="\r\n")
        return new_name

    circle = feature("Point", lon_lat((500, 500)), "é", extent={"subType": "Circle", "radius": 100})
    clean = [
        write_json(tmp_path / "a.geojson", circle),
        write_json(tmp_path / "b.plan", qgc_plan(circles=[(False, (200, 800), 100)])),
        write_map(tmp_path, [[0, 255]], "été.PGM", resolution=100),
    ]
    saved = [
        resaved(clean[0], "Zürich Süd.GeoJSON", ": 100", ": 1e2"),
        resaved(clean[1], "CLÔTURE.PLAN", ": 100", ": 1E+2"),
        resaved(clean[2], "CARTE.YML", ": 100", ": 1e2  # mètres"),
    ]
    expected = cells(load(tmp_path, *clean).keep_out.blocked)
    assert {(10, 10), (4, 16), (0, 0)} <= expected
    assert cells(load(tmp_path, *saved).keep_out.blocked) == expected


def test_a_name_in_a_windows_code_page_does_not_cost_the_zone(tmp_path):
    write_json(tmp_path / "z.json", feature("Polygon", [lon_lat(square(10, 60, 40, 90))], "Zürich"))
    (tmp_path / "z.json").write_text((tmp_path / "z.json").read_text("utf-8"), "cp1252")
    assert cells(load(tmp_path, "z.json").keep_out.blocked) == {(0, 1)}


def test_a_track_is_scored_along_its_segments_against_the_true_outlines(tmp_path):
    thin, disc = {"polygon": square(100, 0, 100.01, 900)}, {"x": 300, "y": 520, "radius": 21}
    pixel = write_map(tmp_path, [[0]], origin=[500, 499.5, 0])
    fence = {"polygon": square(0, 0, 1100, 1100), "inclusion": True}
    mission = load(tmp_path, thin, disc, pixel, fence, margin=30)
    xs = [10, 99, 200, 290, 290, 400, 499, 600, 1200]
    bounds = bounds_of(mission.exemplars, mission.zones.outline())
    entered = along_track(bounds, np.array([(x, 500.0) for x in xs]))[1:, FENCES:].min(axis=1) <= 0
    assert entered.tolist() == [False, True, False, False, True, False, True, True]


def test_a_written_polygon_in_degrees_is_not_taken_for_a_speck_in_metres(tmp_path):
    for order in (lon_lat, lat_lon):
        with pytest.raises(MissionError, match=r"known_zones\[0]: the corners look like latitudes"):
            load(tmp_path, {"polygon": order(square(100, 100, 400, 400))})
