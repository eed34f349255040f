import heapq
import math
import re

import numpy as np
import pytest
import shapely
from support.zones import load, square, write_map

from benchmarks.zones import nimble_vehicle
from minimax_nav import GoalError, Navigator
from minimax_nav.guidance import preflight
from minimax_nav.guidance.preflight import Preflight
from minimax_nav.zones.grid import COMPASS

START = (25.0, 25.0)


@pytest.fixture(autouse=True)
def small_finest_grid(monkeypatch):
    monkeypatch.setattr(preflight, "MAX_CELLS_A_SIDE", 250)


def wall(*edges):
    return {"polygon": square(*edges)}


def touches(plan, *walls):
    return any(
        shapely.LineString(plan.route).intersects(shapely.Polygon(w["polygon"])) for w in walls
    )


def advised(message):
    return list(map(int, re.search(r"grid: \[(\d+), (\d+)]", message).groups()))


def maze(rng, rooms, pitch):
    """Walls one pixel thick, `[ix, iy]`: a random spanning tree of rooms, with a few more doors."""
    solid = np.ones((rooms * pitch + 1,) * 2, bool)

    def join(a, b):
        (i0, j0), (i1, j1) = np.minimum(a, b) * pitch + 1, (np.maximum(a, b) + 1) * pitch
        solid[i0:i1, j0:j1] = False

    path, seen = [(0, 0)], {(0, 0)}
    while path:
        i, j = path[-1]
        sides = [(i + a, j + b) for a, b in COMPASS[::2] if 0 <= i + a < rooms > j + b >= 0]
        options = [room for room in sides if room not in seen or rng.random() < 0.03]
        if options:
            path.append(options[rng.integers(len(options))])
            seen.add(path[-1])
            join(path[-2], path[-1])
        else:
            path.pop()
    return solid


def dijkstra(solid, goal):
    """Eight-connected lengths, with no corner cut. The map's border is solid."""
    lengths, queue = {}, [(0.0, goal)]
    while queue:
        length, (i, j) = heapq.heappop(queue)
        if (i, j) not in lengths:
            lengths[i, j] = length
            for a, b in COMPASS:
                if not (solid[i + a, j + b] or solid[i + a, j] or solid[i, j + b]):
                    heapq.heappush(queue, (length + math.hypot(a, b), (i + a, j + b)))
    return lengths


@pytest.mark.parametrize(("rooms", "pitch", "clutter"), [(14, 2, 0), (9, 5, 0), (5, 10, 0.12)])
def test_routes_through_a_maze_touch_no_wall_and_are_as_short_as_dijkstras(
    tmp_path, rooms, pitch, clutter
):
    rng = np.random.default_rng(rooms)
    solid = maze(rng, rooms, pitch)
    solid |= rng.random(solid.shape) < clutter
    side, (i, j) = len(solid), np.nonzero(solid)
    walls = shapely.STRtree(shapely.box(i, j, i + 1, j + 1))
    name = write_map(tmp_path, np.where(solid.T[::-1], 0, 255))
    for goal in rng.choice(np.argwhere(~solid), 3).tolist():
        mission = load(
            tmp_path,
            name,
            area={"x": [0, side], "y": [0, side]},
            grid=[side, side],
            goal={"x": goal[0] + 0.5, "y": goal[1] + 0.5, "radius": 0.25},
            speed=1,
            zone_size=side / 50,
        )
        navigator, lengths = (
            Navigator(mission, nimble_vehicle(mission)),
            dijkstra(solid, tuple(goal)),
        )
        for cell in rng.choice(list(lengths), 10):
            plan = navigator.plan(*(cell + 0.5))
            line = shapely.LineString(plan.route)
            assert np.allclose(plan.route[[0, -1]], np.add([cell, goal], 0.5))
            assert not len(walls.query(line, "intersects"))
            assert plan.length == pytest.approx(line.length)
            assert plan.length <= lengths[tuple(cell)] + 1e-6


def test_a_zone_far_thinner_than_a_cell_is_gone_round(tmp_path):
    thin = wall(-10, 520, 900, 520.001)
    plan = Preflight(load(tmp_path, thin, goal={"x": 25, "y": 975, "radius": 5}), START).plan()
    assert not touches(plan, thin)


def test_no_route_slips_between_two_zones_that_touch_at_a_corner(tmp_path):
    mission = load(tmp_path, wall(-10, 500, 500, 1010), wall(500, -10, 1010, 500))
    with pytest.raises(GoalError, match=r"goal \(975, 975\) is walled in"):
        Preflight(mission, START).plan()


def test_a_start_that_shares_its_cell_with_a_wall_is_not_led_across_it(tmp_path):
    mission = load(tmp_path, wall(30, -10, 30.001, 1010))
    with pytest.raises(GoalError, match="walled in"):
        Preflight(mission, START).plan()


def test_a_gap_that_the_grid_closes_is_answered_with_a_grid_that_works(tmp_path):
    walls = wall(-10, 500, 510, 550), wall(535, 500, 1010, 550)
    with pytest.raises(GoalError, match=r"grid \[20, 20] is too coarse") as caught:
        Preflight(load(tmp_path, *walls, margin=2), START).plan()
    grid = advised(str(caught.value))
    assert grid[0] <= 100
    assert not touches(Preflight(load(tmp_path, *walls, margin=2, grid=None), START).plan(), *walls)
    assert not touches(Navigator(load(tmp_path, *walls, margin=2, grid=grid)).plan(*START), *walls)
    with pytest.raises(GoalError, match=r"walled in.*margin of 13 m"):
        Preflight(load(tmp_path, *walls, margin=13), START).plan()


def test_a_gap_of_one_pixel_is_answered_with_a_cell_per_pixel(tmp_path):
    pixels = np.full((125, 125), 255)
    pixels[60], pixels[60, 37] = 0, 255
    with pytest.raises(GoalError, match=r"grid: \[125, 125] would do"):
        Preflight(load(tmp_path, write_map(tmp_path, pixels, resolution=8)), START).plan()


def test_a_free_goal_in_a_blocked_cell_is_answered_with_a_grid_and_not_moved(tmp_path):
    beside = {"x": 955, "y": 955, "radius": 3}
    with pytest.raises(GoalError, match="too coarse") as caught:
        Preflight(load(tmp_path, beside), START).plan()
    plan = Preflight(load(tmp_path, beside, grid=advised(str(caught.value))), START).plan()
    assert plan.route[-1].tolist() == [975, 975]


def test_a_closed_gap_that_forces_a_detour_is_a_warning(tmp_path):
    goal = {"x": 25, "y": 975, "radius": 5}
    small = {"zone_size": 20, "speed": 4}  # so that an unknown vehicle's margin fits the gap
    check = Preflight(load(tmp_path, wall(40, 500, 900, 550), goal=goal, **small), START)
    [warning] = check.warnings(check.plan())
    shorter = Preflight(check.mission.changed(grid=advised(warning)), START).plan()
    assert shapely.LineString(shorter.route).intersects(shapely.box(0, 500, 40, 550))
    assert shorter.length < 1.1 * 950  # it keeps off the area's edge where it can

    needed = Preflight(load(tmp_path, wall(-10, 500, 900, 550), goal=goal), START)
    assert not list(needed.warnings(needed.plan()))


@pytest.mark.parametrize(
    ("start", "warning"),
    [
        ((300, 300), "the start is in a known zone: known_zones[0]"),
        ((-40, 800), "the start is outside the area"),
    ],
)
def test_a_start_in_a_zone_or_outside_the_area_gets_a_route_and_a_warning(tmp_path, start, warning):
    check = Preflight(load(tmp_path, {"x": 300, "y": 300, "radius": 40}), start)
    plan = check.plan()
    assert plan.route[[0, -1]].tolist() == [list(start), [975, 975]]
    assert list(check.warnings(plan)) == [warning]


@pytest.mark.parametrize(("grey", "crossed"), [(250, True), (30, False)])
def test_a_graded_patch_is_crossed_only_if_that_is_cheaper(tmp_path, grey, crossed):
    scale = {"mode": "scale", "occupied_thresh": 1, "free_thresh": 0}
    name = write_map(tmp_path, [[grey] * 18], resolution=50, origin=[0, 500, 0], **scale)
    plan = Preflight(
        load(tmp_path, name, goal={"x": 725, "y": 625, "radius": 5}), (725, 425)
    ).plan()
    assert touches(plan, wall(0, 500, 900, 550)) == crossed
