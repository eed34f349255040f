import struct
import tracemalloc
import zipfile

import pytest
from support.zones import cells, load, lon_lat, square, summary

from minimax_nav import MissionError
from minimax_nav.zones import kml, xml_file

NOON = "2027-03-01T12:00:00Z"


def coordinates(*edges, height=0, comma=","):
    corners = lon_lat(square(*edges))
    words = (comma.join(map(str, (*corner, height))) for corner in [*corners, corners[0]])
    return f"<coordinates>\n{' '.join(words)}\n</coordinates>"


def polygon(outline, holes=(), settings=""):
    inner = "".join(f"<LinearRing>{hole}</LinearRing>" for hole in holes)
    outer = f"<outerBoundaryIs><LinearRing>{outline}</LinearRing></outerBoundaryIs>"
    return f"<Polygon>{settings}{outer}<innerBoundaryIs>{inner}</innerBoundaryIs></Polygon>"


def placemark(content, name="Carrière"):
    return f"<Placemark><name>{name}</name>{content}</Placemark>"


def document(*features, namespace="http://www.opengis.net/kml/2.2"):
    head = '<?xml version="1.0" encoding="UTF-8"?>\n'
    return f'{head}<kml xmlns="{namespace}"><Document>{"".join(features)}</Document></kml>'


SMALL = polygon(coordinates(10, 60, 40, 90))
OTHER = polygon(coordinates(810, 410, 840, 440))


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **changes):
        (tmp_path / "z.kml").write_text(text, encoding, newline="\r\n")
        return load(tmp_path, "z.kml", **changes)

    return read


@pytest.fixture
def packed(tmp_path):
    def packed(files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "z.kmz", "w", method) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return "z.kmz"

    return packed


def test_every_polygon_counts_however_it_is_nested_and_its_holes_are_free(read):
    holes = coordinates(140, 140, 210, 210), coordinates(240, 240, 310, 310)
    holed = polygon(coordinates(110, 110, 340, 340), holes)
    folder = f"<Folder><visibility>0</visibility>{placemark(holed)}</Folder>"
    mission = read(document(folder, placemark(f"<MultiGeometry>{SMALL}</MultiGeometry>{OTHER}")))
    expected = {(i, j) for i in range(2, 7) for j in range(2, 7)} - {(3, 3), (5, 5)}
    assert cells(mission.keep_out.blocked) == expected | {(0, 1), (16, 8)}
    assert "taken as out" in summary(mission)
    assert mission.zones.warnings == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_the_namespace_and_spaces_after_commas_change_nothing(read, encoding):
    zone = placemark(polygon(coordinates(10, 60, 40, 90, comma=", ")) + "<gx:balloonVisibility/>")
    mission = read(document(zone, namespace="http://earth.google.com/kml/2.1"), encoding)
    assert cells(mission.keep_out.blocked) == {(0, 1)}


def test_a_closed_path_blocks_and_all_that_is_skipped_is_named(read):
    wall = "<coordinates>8,47,0 8.1,47,0 8.1,47,9 8,47,9 8,47,0</coordinates>"
    mission = read(
        document(
            placemark(f"<LineString>{coordinates(10, 60, 40, 90)}</LineString>"),
            placemark("<LineString><coordinates>8,47 9,47</coordinates></LineString>", "Cable"),
            placemark("<Point><coordinates>8,47</coordinates></Point>", "Mast"),
            placemark(polygon(wall), "Side"),
            placemark("", "Note"),
            "<GroundOverlay><name>Chart</name></GroundOverlay>",
        )
    )
    assert cells(mission.keep_out.blocked) == {(0, 1)}
    for name in ("Cable", "Mast", "Side", "Note", "Chart"):
        assert f"'{name}'" in " ".join(mission.zones.warnings)


def link(target):
    return f"<NetworkLink><Link><href>{target}</href></Link></NetworkLink>"


def test_a_network_link_is_named_and_never_followed(read, tmp_path):
    (tmp_path / "more.kml").write_text(document(placemark(OTHER)), "utf-8")
    mission = read(document(placemark(SMALL), link("more.kml")))
    assert cells(mission.keep_out.blocked) == {(0, 1)}
    assert "never followed: NetworkLink 'more.kml'" in mission.zones.warnings[0]
    with pytest.raises(MissionError, match="has no polygon; skipped network links"):
        read(document(link("more.kml")))


def test_a_time_span_is_inherited_unless_the_placemark_has_its_own(read):
    past, own = "<TimeSpan><end>2021</end></TimeSpan>", "<TimeSpan><end>2027-03</end></TimeSpan>"
    text = document(f"<Folder>{past}{placemark(SMALL)}{placemark(own + OTHER)}</Folder>")
    assert cells(read(text, flight_time=NOON).keep_out.blocked) == {(16, 8)}


@pytest.mark.parametrize(
    ("mode", "extrude", "height", "blocks"),
    [
        ("relativeToGround", 1, 30, False),
        ("relativeToGround", 1, 60, True),
        ("relativeToGround", 1, 0, True),
        ("relativeToGround", 0, 30, True),
        ("absolute", 1, 30, True),
        ("clampToGround", 1, 30, True),
    ],
)
def test_only_a_solid_on_the_ground_has_a_top(read, mode, extrude, height, blocks):
    settings = f"<extrude>{extrude}</extrude><altitudeMode>{mode}</altitudeMode>"
    zone = polygon(coordinates(10, 60, 40, 90, height=height), settings=settings)
    assert read(document(placemark(zone)), altitude=50).keep_out.blocked.any() == blocks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE k [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><kml>&b;</kml>', "has a <!DOCTYPE>"),
        ('<!DOCTYPE k [<!ENTITY a SYSTEM "mission.yaml">]><kml>&a;</kml>', "has a <!DOCTYPE>"),
        (document(placemark(SMALL))[:-9], "line 4, column .*not valid XML"),
        (document(placemark(polygon("<coordinates>8,1,47,1,0</coordinates>"))), "decimal points"),
        (document(placemark("<Polygon/>")), "'Carrière': has 0 outlines"),
        (document(placemark(polygon("<coordinates/>"))), "3 or more pairs"),
        ("<a>" * 5000 + "</a>" * 5000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_wrong_file_is_refused_with_the_cause(read, text, message):
    with pytest.raises(MissionError, match=rf"z\.kml: .*{message}"):
        read(text)


def test_every_kml_in_an_archive_is_read(tmp_path, packed):
    files = {
        "doc.kml": document(placemark(SMALL), link("layers/b.KML")),
        "layers/b.KML": document(placemark(OTHER)),
        "__MACOSX/._doc.kml": "\0\5",
        "inner.kmz": "",
    }
    mission = load(tmp_path, packed(files))
    assert cells(mission.keep_out.blocked) == {(0, 1), (16, 8)}
    assert mission.zones.warnings == ["z.kmz: skipped archives inside it: 'inner.kmz'"]


def test_an_archive_is_refused_before_it_unpacks_past_a_limit(tmp_path, packed, monkeypatch):
    monkeypatch.setattr(kml, "MAX_BYTES", 1000)
    monkeypatch.setattr(xml_file, "MAX_TAGS", 100)
    with pytest.raises(MissionError, match="holds 1,200 bytes; allowed: up to 1,000"):
        load(tmp_path, packed({"a.kml": " " * 600, "b.kml": " " * 600}))
    with pytest.raises(MissionError, match="limit of 100 tags"):
        load(tmp_path, packed({"a.kml": "<a/>" * 60, "b.kml": "<a/>" * 60}))
    with pytest.raises(MissionError, match="unusual method"):
        load(tmp_path, packed({"a.kml": ""}, zipfile.ZIP_BZIP2))


def test_an_archive_that_lies_about_its_size_is_not_unpacked(tmp_path, packed):
    size = 20_000_000
    raw = (tmp_path / packed({"a.kml": " " * size})).read_bytes()
    raw = raw.replace(struct.pack("<I", size), struct.pack("<I", 100))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="is damaged"):
            kml.read_kmz(raw, None)
        assert tracemalloc.get_traced_memory()[1] < size / 10
    finally:
        tracemalloc.stop()
