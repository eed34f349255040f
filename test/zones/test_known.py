import numpy as np
import pytest
from support.zones import (
    cells,
    collection,
    feature,
    load,
    lon_lat,
    qgc_plan,
    square,
    summary,
    write_json,
)

from minimax_nav import GoalError, MissionError
from minimax_nav.cli import main
from minimax_nav.mission.mission import Area

NEAR = feature("Polygon", [lon_lat(square(10, 60, 40, 90))])
WEST, EAST = square(0, 0, 600, 1000), square(500, 800, 1100, 1100)


@pytest.fixture
def write(tmp_path):
    return lambda *features: write_json(tmp_path / "z.json", collection(*features))


def bow_tie(lon, lat, size=0.1):
    corners = np.add((lon, lat), size * np.array([[0, 0], [1, 1], [1, 0], [0, 1]]))
    return feature("Polygon", [corners.tolist()], "Bad")


def circle(centre, radius):
    return feature("Point", centre, "Bad", extent={"subType": "Circle", "radius": radius})


@pytest.mark.parametrize(
    "bad",
    [
        bow_tie(8.2, 47),
        circle([12, 43], None),
        feature("LineString", [[8.2, 47], [8.3, 47]], "Bad"),
        feature("Polygon", [square(179, 10, -179, 11)], "Bad"),
        feature("Polygon", [square(-175, -50, -170, -45)], "Bad"),
    ],
    ids=["crossed", "no radius", "line", "180th meridian", "antipode"],
)
def test_a_far_invalid_feature_is_skipped_with_a_warning(tmp_path, write, bad):
    mission = load(tmp_path, write(bad, NEAR))
    assert cells(mission.keep_out.blocked) == {(0, 1)}
    [warning] = mission.zones.warnings
    assert warning.startswith("z.json: skipped, as it is far from the area: feature 1 'Bad': ")


@pytest.mark.parametrize(
    "bad",
    [
        bow_tie(8.03, 47),
        bow_tie(5, 44, size=6),
        circle([8.5, 47], "wide"),
        feature("Polygon", [square(170, 40, -170, 50)], "Bad"),
        feature("Polygon", [square(2.6e6, 1.2e6, 2.7e6, 1.3e6)], "Bad"),
    ],
    ids=["beside", "all round", "no radius", "either way round", "metres"],
)
def test_an_invalid_feature_that_may_reach_the_area_is_refused(tmp_path, write, bad):
    with pytest.raises(MissionError, match=r"z\.json: feature 1 'Bad'"):
        load(tmp_path, write(bad, NEAR))


def test_far_is_judged_across_the_180th_meridian_and_the_pole_and_again_for_a_new_area(
    tmp_path, write
):
    island = feature("Polygon", [square(179.995, 0.001, 179.996, 0.002)])
    with pytest.raises(MissionError, match="'Bad'"):
        load(tmp_path, write(bow_tie(-179.999, 0), island), origin={"lat": 0, "lon": 179.99})
    pole = write(bow_tie(100, 89.998, size=0.001), circle([0, 89.99], 5))
    with pytest.raises(MissionError, match="feature 1 'Bad'"):
        load(tmp_path, pole, origin={"lat": 89.99, "lon": 0})
    mission = load(tmp_path, write(bow_tie(8.2, 47), NEAR))
    with pytest.raises(ValueError, match="'Bad'"):
        _ = mission.changed(area=Area((0, 20_000), (0, 1000))).keep_out


def test_no_part_of_a_fence_to_stay_in_is_skipped(tmp_path, write):
    with pytest.raises(MissionError, match="'Bad'"):
        load(tmp_path, {"file": write(bow_tie(12, 43), NEAR), "inclusion": True})


def test_plan_prints_the_warnings(tmp_path, write, capsys):
    load(tmp_path, write(bow_tie(12, 43), NEAR))
    assert main(["plan", str(tmp_path / "mission.yaml"), "--from", "500", "500"]) == 0
    assert "warning: z.json: skipped" in capsys.readouterr().err


def world(*holes):
    return feature("Polygon", [square(-180, -90, 180, 90), *map(lon_lat, holes)])


def test_the_holes_of_a_world_wide_zone_are_the_ground_to_stay_in(tmp_path, write):
    mission = load(tmp_path, write(world(square(0, 0, 400, 400), EAST)), area=None)
    assert mission.area.x == pytest.approx((0, 1100), abs=0.3)
    assert [mission.keep_out.covers(x, x) for x in (200, 600, 900)] == [False, True, False]


def test_a_union_of_fences_does_not_open_a_world_wide_zone(tmp_path, write):
    wide = {"polygon": square(0, 0, 1000, 1000), "inclusion": True}
    assert load(tmp_path, write(world(EAST)), wide, fences="union").keep_out.covers(200, 200)


def test_fences_are_united_across_sources_if_the_mission_says_so(tmp_path):
    plan = write_json(tmp_path / "f.plan", qgc_plan([(True, WEST)]))
    east = {"polygon": EAST, "inclusion": True}
    keep_out = load(tmp_path, plan, east, fences="union").keep_out
    assert [keep_out.covers(*at) for at in ((100, 100), (900, 900), (900, 100))] == [0, 0, 1]
    for changes in ({}, {"area": None}):
        with pytest.raises(GoalError, match="`fences: union`"):
            load(tmp_path, plan, east, **changes)
    with pytest.raises(MissionError, match=r"no ground in common.*`fences: union`"):
        load(tmp_path, plan, {"x": 975, "y": 975, "radius": 50, "inclusion": True})


def star(count, inner):
    angles, reach = np.arange(count) * 2 * np.pi / count, np.resize([inner, 250], count)
    return 500 + (reach * [np.cos(angles), np.sin(angles)]).T


def comb(teeth):
    heights = np.tile([300, 700, 700, 300], teeth)
    heights[[0, -1]] = 290
    return np.column_stack([np.linspace(300, 700, 2 * teeth).repeat(2), heights])


@pytest.mark.parametrize("outline", [star(10_000, 80), comb(20_000)], ids=["star", "comb"])
def test_a_tangled_zone_blocks_its_hull_and_a_tangled_fence_is_refused(tmp_path, outline):
    (tmp_path / "z.poly").write_text("\n".join(f"{y} {x}" for x, y in lon_lat(outline)))
    mission = load(tmp_path, "z.poly")
    assert "convex hull blocks" in summary(mission)
    assert all(mission.keep_out.covers(*at) for at in 0.99 * outline[::999] + 5)
    with pytest.raises(MissionError, match="too close together"):
        load(tmp_path, {"file": "z.poly", "inclusion": True})


def test_a_long_ragged_outline_is_kept_as_it_is(tmp_path, write):
    assert "hull" not in summary(
        load(tmp_path, write(feature("Polygon", [lon_lat(star(5000, 240))])))
    )
