import pytest
from support.zones import cells, lat_lon, load, square, summary

from minimax_nav import MissionError

SITE, QUARRY = lat_lon(square(-10, -10, 1010, 1010)), lat_lon(square(110, 210, 190, 240))
HOME = [0, 1, 0, 16, 0, 0, 0, 0, 47, 8, 400, 1]


def item(command, size, place, group=0):
    return [1, 0, 3, command, size, group, 0, 0, *place, 0, 1]


FENCE = [
    HOME,
    item(5000, 0, (47, 8)),
    *(item(5001, 4, corner) for corner in SITE),
    *(item(5002, 4, corner) for corner in QUARRY),
    item(5004, 20, lat_lon((825, 425))),
]


@pytest.fixture
def write(tmp_path):
    def write(name, rows, between="\t", form="{}", point=".", encoding="utf-8", end=""):
        head = "QGC WPL 110" if name.endswith("waypoints") else "#saved by Zoë's Planner 1.3.80"
        lines = [between.join(form.format(n).replace(".", point) for n in row) for row in rows]
        text = "".join(f"{line}{end}\n" for line in [form.format(head), *lines, ""])
        (tmp_path / name).write_text(text, encoding, newline="\r\n")
        return name

    return write


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"between": " ", "encoding": "utf-8-sig"},
        {"encoding": "utf-16", "end": "\t\t"},
        {"between": ",", "encoding": "cp1252", "end": ",,"},
        {"between": ", "},
        {"between": ";", "point": ","},
        {"between": " ", "point": ","},
        {"between": ",", "point": ",", "form": '"{}"'},
    ],
    ids=str,
)
def test_fences_and_polygons_are_read_however_they_were_saved(tmp_path, write, saved):
    mission = load(tmp_path, write("f.waypoints", FENCE, **saved))
    assert cells(mission.keep_out.blocked) == {(2, 4), (3, 4), (16, 8)}
    assert summary(mission) == "f.waypoints: 2 to stay out of, 1 to stay in"
    assert mission.left_out == ()
    mission = load(tmp_path, write("q.poly", [*QUARRY, QUARRY[0]], **saved))
    assert cells(mission.keep_out.blocked) == {(2, 4), (3, 4)}


def test_a_fen_begins_with_its_return_point_and_gives_the_area(tmp_path, write):
    mission = load(tmp_path, write("f.fen", [lat_lon((500, 500)), *SITE, SITE[0]]), area=None)
    assert mission.area.x + mission.area.y == pytest.approx((-10, 1010) * 2, abs=0.3)
    assert not mission.keep_out.covers(500, 400)


def test_the_mission_says_whether_a_poly_is_in_or_out(tmp_path, write):
    name = write("q.poly", lat_lon(square(800, 800, 1100, 1100)))
    goal = {"x": 5, "y": 5, "radius": 5}
    assert "taken as out" in summary(load(tmp_path, name, goal=goal))
    assert "taken" not in summary(load(tmp_path, {"file": name, "inclusion": False}, goal=goal))
    inside = load(tmp_path, {"file": name, "inclusion": True}).keep_out
    assert [inside.covers(x, 900) for x in (790, 810)] == [True, False]
    with pytest.raises(MissionError, match="says by itself where to fly"):
        load(tmp_path, {"file": write("f.waypoints", FENCE), "inclusion": True})


def test_waypoints_beside_a_fence_are_not_ignored_in_silence(tmp_path, write):
    mission = load(tmp_path, write("f.waypoints", [*FENCE, item(16, 0, (47, 8))]))
    assert "only the fence is read" in mission.left_out[0]


def test_a_files_groups_are_no_way_out_of_another_fence(tmp_path, write):
    groups = [item(5003, 300, lat_lon((x, 900)), group) for group, x in enumerate((900, 300))]
    east = {"polygon": square(400, 0, 1100, 1100), "inclusion": True}
    keep_out = load(tmp_path, write("f.waypoints", [HOME, *groups]), east).keep_out
    assert [keep_out.covers(x, 900) for x in (300, 500, 900)] == [True, False, False]


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("f.waypoints", [HOME, item(16, 0, (47, 8))], "has no fence"),
        ("f.waypoints", FENCE[:-2], "item 6: a polygon of 4 vertices has 3"),
        ("f.waypoints", [*FENCE, item(5009, 0, (47, 8))], "the command is 5009"),
        ("f.waypoints", [HOME[:-1]], "line 2 is .* allowed: the 12 numbers"),
        ("f.poly", [*QUARRY, ["#N/A", 8]], "line 6 is '#N/A 8'"),
        ("f.poly", [*QUARRY, ["#REF!", "#REF!"]], "line 6"),
        ("f.poly", [[47, 8, 0]] * 3, "allowed: a latitude and a longitude"),
        ("f.fen", QUARRY[:3], "3 or more pairs"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, write, name, rows, message):
    with pytest.raises(MissionError, match=f"{name}: .*{message}"):
        load(tmp_path, write(name, rows))
