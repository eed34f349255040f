"""Waypoints, written in the mission or read from a plan."""

import json
import pickle

import numpy as np
import pytest
from support.plans import item, pattern, plan, waypoints_text
from support.tables import assert_documented
from support.zones import ORIGIN, lat_lon, square

from minimax_nav import GoalError, InputError, Mission, MissionError
from minimax_nav.mission.waypoints import MAX_WAYPOINTS, Waypoint

A, B, C = (100, 0), (100, 200), (300, 200)
LINE = [{"x": 0, "y": 0}, {"x": 400, "y": 0}]
THROUGH = item(16, A), item(16, B, radius=7), item(16, C)


@pytest.fixture
def read(tmp_path):
    def read(content, **changes):
        name = "m.waypoints" if isinstance(content, str) else "m.plan"
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return Mission.from_dict({"waypoints": name, "speed": 10} | changes, tmp_path / "m.yaml")

    return read


def written(waypoints=LINE, **changes):
    return Mission.from_dict({"waypoints": waypoints, "speed": 10} | changes)


def near(*points):
    return pytest.approx(np.array(points), abs=0.1)


def places(mission):
    return np.array([(each.x, each.y) for each in (*mission.waypoints, mission.goal)])


def test_waypoints_are_written_in_metres_or_degrees_and_the_last_is_the_goal():
    lat, lon = lat_lon(B)
    mission = written([LINE[0], {"lat": lat, "lon": lon, "radius": 4}], origin=ORIGIN)
    assert places(mission) == near((0, 0), B, B)
    assert [each.radius for each in (*mission.waypoints, mission.goal)] == [None, 4, 4]


@pytest.mark.parametrize(
    ("changes", "radius", "border"),
    [
        ({"speed": 1}, 2, 100),  # a quarter of the line
        ({}, 10, 140),  # four times 25 m of braking and 10 m of delay
        ({"sample_time": 3, "goal": {"radius": 6}}, 6, 140),
        ({"speed": 20, "vehicle": {"turn_rate": 11.459, "delay": 0}}, 40, 400),  # of 100 m turns
    ],
)
def test_the_goals_radius_and_the_area_suit_the_vehicle(changes, radius, border):
    mission = written(**changes)
    assert (mission.goal.x, mission.goal.radius) == (400, radius)
    assert (mission.area.x, mission.area.y) == ((-border, 400 + border), (-border, border))


def test_a_goal_of_its_own_comes_after_the_waypoints_and_is_in_the_area():
    mission = written(goal={"x": 0, "y": 1000})
    assert (len(mission.waypoints), mission.goal.radius, mission.area.y) == (2, 10, (-250, 1250))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"area": {"x": [0, 300], "y": [0, 9]}}, "waypoint 2 (400, 0) is off the map"),
        (
            {"known_zones": [{"x": 0, "y": 9, "radius": 20, "name": "the mast"}]},
            "waypoint 1 (0, 0) is in a known zone: the mast",
        ),
        (
            {"known_zones": [{"x": 400, "y": 30, "radius": 20}], "margin": 15},
            "waypoint 2 (400, 0) is in a known zone's margin",
        ),
    ],
)
def test_a_waypoint_that_cannot_be_flown_to_is_named(changes, message):
    with pytest.raises(GoalError) as caught:
        written(**changes)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"waypoints": [{"lat": 47, "lon": 8}]}, "waypoints[0] has lat and lon, so the mission"),
        ({"waypoints": [{"lat": 47}]}, "allowed: lat and lon together"),
        ({"waypoints": [{"lat": 147, "lon": 8}]}, "waypoints[0].lat is 147"),
        ({"waypoints": [{"x": 1, "lat": 47, "lon": 8}]}, "has both metres and degrees"),
        ({"waypoints": [[1, 2]]}, "allowed: a mapping with the keys x, y, radius"),
        ({"waypoints": 5}, "allowed: a list, or the name of a file"),
        ({"waypoints": "a\0b"}, "allowed: a list, or the name of a file"),
        ({"waypoints": "absent.plan"}, "absent.plan: cannot be read"),
        ({"waypoints": "route.kml"}, "allowed: a QGroundControl .plan"),
        ({"waypoints": ""}, "area is missing"),
        ({"waypoints": LINE[:1] * (MAX_WAYPOINTS + 1)}, "10,001 waypoints; allowed: up to 10,000"),
        ({"learner": "paper"}, "has waypoints, and the paper's learner"),
        ({"goal": {"x": 5}}, "goal.y is missing"),
    ],
)
def test_wrong_waypoints_are_refused_with_the_cause(changes, message):
    with pytest.raises(MissionError) as caught:
        written(**changes)
    assert message in str(caught.value)


def test_the_papers_learner_takes_no_endurance():
    with pytest.raises(InputError, match="has an endurance"):
        written(endurance=60).changed(waypoints=(), learner="paper")


@pytest.mark.parametrize("form", [plan, waypoints_text])
def test_a_plan_and_a_speed_are_a_mission_measured_from_the_planned_home(read, form):
    mission = read(form(item(22), *THROUGH, item(20), home=A))
    assert (mission.origin.lat, mission.origin.lon) == tuple(lat_lon(A))
    assert places(mission) == near((0, 0), (0, 200), (200, 200), (0, 0))
    assert [each.radius for each in mission.waypoints] == [None, 7, None]
    assert places(read(form(*THROUGH), origin=ORIGIN)) == near(A, B, C, C)


@pytest.mark.parametrize("form", [plan, waypoints_text])
def test_with_no_home_it_is_measured_from_its_first_waypoint_and_cannot_return(read, form):
    assert places(read(form(*THROUGH, home=None)))[0] == pytest.approx((0, 0))
    with pytest.raises(MissionError, match=r"goal is missing: .* does not say where home is"):
        read(form(*THROUGH, item(20), home=None))


@pytest.mark.parametrize("kind", ["survey", "CorridorScan"])
def test_a_survey_is_flown_as_the_items_that_it_holds(read, kind):
    survey = pattern(kind, item(16, B), item(206), item(16, C), item(206))
    mission = read(plan(item(16, A), survey, item(16, A)))
    assert places(mission) == near(A, B, C, A, A)
    assert mission.left_out[1] == "m.plan: left out: camera commands (items 3, 5)"


def test_an_older_plan_keeps_its_coordinates_apart(read):
    old = item(16) | {"params": [0, 0, 0, 0], "coordinate": [*lat_lon(B), 50]}
    assert places(read(plan(old))) == near(B, B)


def test_all_that_is_not_flown_is_named_by_kind(read):
    items = [
        item(22),
        item(16, A, first=5, yaw=90, height=30),
        *[item(2000)] * 5,
        item(178),
        item(19, B, first=10),
        item(177),
        pattern("StructureScan"),
        item(31_010),
        item(16),
        item(21, C, height=0),
        item(16, A),
    ]
    mission = read(plan(*items))
    assert places(mission) == near(A, B, C, C)
    assert [sentence.removeprefix("m.plan: left out: ") for sentence in mission.left_out] == [
        "heights (30 to 50 m above home); it stays at the height of the hand-over",
        "take-off, which is left to the pilot (item 1)",
        "waits (item 2)",
        "headings (item 2)",
        "camera commands (items 3, 4, 5 and 2 more)",
        "changes of speed (item 8)",
        "loitering, whose place is flown through (item 9)",
        "jumps, so each item is flown once (item 10)",
        "structure scans (item 11)",
        "command 31010 (item 12)",
        "waypoints with no place (item 13)",
        "landing, which is left to the pilot (item 14)",
        "all that follows its end at item 14 (item 15)",
    ]


@pytest.mark.parametrize(
    ("middle", "flown"),
    [
        ([item(21, B), item(22)], [A, B, C, C]),
        ([item(17, B)], [A, B, B]),
        ([item(20)], [A, (0, 0)]),
        ([pattern("fwLandingPattern")], [A, A]),
    ],
)
def test_it_ends_where_an_autopilot_would(read, middle, flown):
    assert places(read(plan(item(16, A), *middle, item(16, C)))) == near(*flown)


def test_a_goal_that_replaces_the_return_to_launch_is_pointed_out(read):
    returning = plan(*THROUGH, item(20))
    assert len(read(returning).left_out) == 1
    assert "the return to launch" in read(returning, goal={"x": 9, "y": 9}).left_out[-1]


FENCED = plan(
    *THROUGH, polygons=[(True, square(-50, -50, 400, 300))], circles=[(False, (0, 99), 20)]
)


@pytest.mark.parametrize("known_zones", [[], ["m.plan"]])
def test_a_plans_fence_is_kept_to_once_and_gives_the_area(read, known_zones):
    mission = read(FENCED, known_zones=known_zones)
    assert np.array([mission.area.x, mission.area.y]) == near((-50, 400), (-50, 300))
    assert [zone.name for zone in mission.zones.shapes.zones] == [
        "polygon 1 of m.plan",
        "circle 1 of m.plan",
    ]
    assert mission.keep_out.covers(0, 85) and len(mission.left_out) == 1


def test_fence_items_among_waypoints_are_a_fence_with_its_groups(read):
    discs = [item(5003, at, first=150, radius=group, frame=0) for group, at in enumerate((A, C))]
    mission = read(waypoints_text(item(16, A), item(16, C), *discs))
    assert places(mission) == near(A, C, C) and len(mission.left_out) == 1
    assert mission.keep_out.covers(0, 300)


def test_a_plan_that_gives_only_the_fence_says_so_beside_other_waypoints(read):
    [sentence] = read(FENCED, waypoints=LINE[:1], known_zones=["m.plan"], origin=ORIGIN).left_out
    assert sentence.endswith("other items (3); the mission has its own `waypoints`")


def test_a_copy_is_equal_and_has_no_need_of_the_file(read, tmp_path):
    mission = read(FENCED, endurance=600)
    assert mission.files == [tmp_path / "m.plan"]
    (tmp_path / "m.plan").unlink()
    copy = Mission.from_dict(json.loads(json.dumps(mission.to_dict())))
    assert copy == mission and (copy.keep_out.blocked == mission.keep_out.blocked).all()
    for same in (mission.changed(speed=5.0), pickle.loads(pickle.dumps(mission))):
        assert (same.waypoints, same.left_out) == (mission.waypoints, mission.left_out)
    assert mission.changed(waypoints=(Waypoint(1, 1),)).left_out == ()


def test_overrides_reach_a_goal_that_the_waypoints_give(read, tmp_path):
    read(plan(*THROUGH))
    (tmp_path / "m.yaml").write_text("speed: 10")
    mission = Mission.load(tmp_path / "m.yaml", {"waypoints": "m.plan", "goal.radius": 3})
    assert (places(mission)[-1], mission.goal.radius) == (pytest.approx(C, abs=0.1), 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"fileType": "Plan"}, "the plan: mission is missing"),
        (plan(), "has no waypoints"),
        (plan(pattern("StructureScan")), "has no waypoints, but only: structure scans (item 1)"),
        (plan(item(22), pattern("survey")), "item 2: the pattern 'survey' holds no waypoints"),
        (plan(7), "item 1 is 7; allowed: an object"),
        (plan(item(16, A, frame=1)), "item 1: the frame is 1; allowed: one in latitude"),
        (plan(item(None, A)), "item 1: command is None"),
        (plan(item(16, A, first="soon")), "allowed: 7 numbers or nulls"),
        (plan(item(16) | {"params": [0, 0, 0, 0, 149, -35, 9]}), "the place is 149, -35"),
        (plan(item(16) | {"params": [0, 0, 0, 0, 47, None, 9]}), "the place is 47, nan"),
        (plan(item(16, A), home=(0, 9e6)), "plannedHomePosition is"),
        (plan(item(16, A), home=(0, 99_000)), "99 km from the origin"),
        ("QGC WPL 110\n", "has no waypoints"),
        (waypoints_text(*THROUGH).replace("\n2\t", "\n3\t"), "item 3 stands where item 2 belongs"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_plan_that_cannot_be_flown_is_refused_with_the_cause(read, content, message):
    with pytest.raises(MissionError, match=r"m\.(plan|waypoints): ") as caught:
        read(content)
    assert message in str(caught.value)


def test_the_docs_list_every_setting_of_a_waypoint():
    assert_documented("mission.md", Waypoint)
