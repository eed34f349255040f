import pytest
from support.zones import cells, lat_lon, load, qgc_plan, square, write_json

from minimax_nav import MissionError


@pytest.fixture
def read(tmp_path):
    return lambda plan, **changes: load(tmp_path, write_json(tmp_path / "f.plan", plan), **changes)


@pytest.mark.parametrize("winding", [1, -1])
def test_exclusions_are_read_latitude_first_in_either_winding(read, winding):
    plan = qgc_plan([(False, square(110, 210, 190, 240)[::winding])], [(False, (825, 425), 20)])
    assert cells(read(plan).keep_out.blocked) == {(2, 4), (3, 4), (16, 8)}


def test_the_vehicle_must_stay_inside_every_inclusion(read):
    plan = qgc_plan([(True, square(890, 0, 1100, 1100))], [(True, (950, 950), 200)])
    keep_out = read(plan).keep_out
    assert not keep_out.covers(900, 800)
    assert keep_out.covers(880, 950)
    assert keep_out.covers(950, 740)


def test_a_home_centred_circle_is_an_inclusion_round_the_planned_home(read):
    plan = qgc_plan(circles=[(False, (0, 0), 100)])
    plan["geoFence"]["circles"][0] |= {"homeCentered": True, "version": 2}
    with pytest.raises(MissionError, match="mission is missing"):
        read(plan)
    mission = read(plan | {"mission": {"plannedHomePosition": [*lat_lon((950, 950)), 400]}})
    assert [mission.keep_out.covers(x, 950) for x in (845, 855)] == [True, False]
    assert "planned home" in next(mission.zones.summary(mission.exemplars, 0))


@pytest.mark.parametrize(
    ("fence", "message"),
    [
        (None, "the plan has no fence"),
        ({"polygons": [], "circles": []}, "the plan has no fence"),
        ({"polygon": lat_lon(square(0, 0, 9, 9)), "version": 1}, "old version 1"),
        ({"polygons": [{"polygon": lat_lon(square(0, 0, 9, 9))}]}, "1: inclusion is missing"),
        ({"polygons": [{"inclusion": "false", "polygon": []}]}, "allowed: true or false"),
        ({"polygons": [7]}, "polygon 1 is 7; allowed: an object"),
        ({"circles": [{"inclusion": False, "circle": {"center": [47, 8]}}]}, "radius is None"),
        (qgc_plan(circles=[(True, (0, 0), 9), (True, (99, 0), 9)])["geoFence"], "no ground in"),
    ],
)
def test_a_plan_without_a_usable_fence_is_refused(read, fence, message):
    with pytest.raises(MissionError, match=r"f\.plan") as caught:
        read({"fileType": "Plan", "geoFence": fence})
    assert message in str(caught.value)


def test_a_plans_waypoints_are_not_ignored_in_silence(read):
    plan = qgc_plan(circles=[(False, (0, 0), 9)])
    assert read(plan | {"mission": {"items": []}}).left_out == ()
    [warning] = read(plan | {"mission": {"items": [{}, {}]}}).left_out
    assert warning.startswith("f.plan: only the fence is read") and "(2); to fly them" in warning


def test_a_fence_does_not_give_the_area_to_a_swapped_origin(read):
    with pytest.raises(MissionError, match=r"far from the origin.*swapped"):
        read(qgc_plan(circles=[(True, (0, 0), 2000)]), area=None, origin={"lat": 8, "lon": 47})
