import math
import subprocess
import sys

import numpy as np
import pytest
import shapely
from shapely import affinity
from support.zones import cells, overlapped

from minimax_nav import InputError
from minimax_nav.mission.clearance import ZONES, along_track, bounds_of
from minimax_nav.zones import grid_mask
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import keep_out_from_occupancy

TEN = Grid(0, 0, 10, 10, 10, 10)


def pixels(chosen, size, x, y, yaw):
    row, column = np.nonzero(chosen)
    shape = shapely.union_all(shapely.box(column, row, column + 1, row + 1))
    shape = affinity.scale(shape, size, size, origin=(0, 0))
    return affinity.translate(affinity.rotate(shape, yaw, (0, 0), use_radians=True), x, y)


@pytest.mark.parametrize("seed", range(24))
def test_limits_and_costs_are_those_that_a_cell_by_cell_check_finds(seed, monkeypatch):
    monkeypatch.setattr(grid_mask, "BAND", 100)
    rng = np.random.default_rng(seed)
    grid = Grid(-1, 2, 19, 17, *rng.integers(2, 30, 2))
    values = rng.choice([-1, 0, 30, 70, 100], rng.integers(8, 25, 2), p=[0.1, 0.7, 0.1, 0.05, 0.05])
    yaw, margin = rng.uniform(-1, 1) * (seed % 2), rng.uniform(0, 2) * (seed % 4 > 1)
    place = rng.choice([0.25, 0.75, 1.5]), *rng.uniform(-3, 6, 2), yaw
    keep_out = keep_out_from_occupancy(grid, values, *place, margin)

    lethal = pixels(values == 100, *place)
    assert np.array_equal(keep_out.blocked, overlapped(grid, lethal, margin))
    costs = [overlapped(grid, pixels(values == v, *place), 0) * v / 100 for v in (30, 70)]
    assert np.allclose(keep_out.cost, np.maximum(*costs))
    assert keep_out.cost.dtype == np.float32
    points = rng.uniform(-3, 20, (100, 2))
    expected = shapely.distance(lethal, shapely.points(points)) <= margin
    assert [keep_out.covers(*point) for point in points] == expected.tolist()


def test_a_cell_per_pixel_is_the_mask_itself_despite_a_float32_resolution():
    values = np.random.default_rng(0).choice([0, 100], (30, 2000))
    grid = Grid(-15.1, -25, -15.1 + 2000 * 0.05, -25 + 30 * 0.05, 2000, 30)
    keep_out = keep_out_from_occupancy(grid, values, float(np.float32(0.05)), -15.1, -25, 0, 0)
    assert np.array_equal(keep_out.blocked, values.T == 100)


def test_a_quarter_turn_puts_the_columns_northwards_and_the_rows_westwards():
    values = np.array([[0, 0, 100], [100, 0, 0]])
    keep_out = keep_out_from_occupancy(TEN, values, 1, 5, 5, math.pi / 2, 0)
    assert cells(keep_out.blocked) == {(4, 7), (3, 5)}


def test_a_margin_that_just_reaches_a_cell_leaves_it_free():
    one = np.array([[100]])
    assert keep_out_from_occupancy(TEN, one, 1, 4, 4, 0, 1).blocked.sum() == 9
    assert keep_out_from_occupancy(TEN, one, 1, 4, 4, 0, 1.000001).blocked.sum() == 21


def test_the_seam_of_two_lethal_pixels_is_covered_and_their_outer_edge_is_not():
    keep_out = keep_out_from_occupancy(TEN, np.array([[0, 100, 100, 0]]), 1, 0, 0, 0, 0)
    assert [keep_out.covers(x, 0.5) for x in (1, 2, 3)] == [False, True, False]


@pytest.mark.parametrize(
    ("shape", "resolution", "x", "named"),
    [
        ((0, 0), 1, 0, "0 by 0"),
        ((2, 2), 0, 0, "resolution is 0"),
        ((2, 2), math.nan, 0, "resolution is nan"),
        ((2, 2), 1, math.inf, r"origin is \[inf"),
    ],
)
def test_a_malformed_mask_is_refused(shape, resolution, x, named):
    with pytest.raises(InputError, match=named):
        keep_out_from_occupancy(TEN, np.zeros(shape), resolution, x, 0, 0, 0)


def test_a_live_mask_and_a_mission_without_zones_need_no_extra():
    script = """
import sys
sys.modules.update(shapely=None, pyproj=None, PIL=None)
from minimax_nav import Mission
from minimax_nav.zones.grid_mask import keep_out_from_occupancy
mission = Mission.from_dict({"area": {"x": [0, 20], "y": [0, 20]}, "speed": 1, "grid": [20, 20],
    "goal": {"x": 1, "y": 1, "radius": 1}, "origin": {"lat": 1, "lon": 2}})
live = keep_out_from_occupancy(mission.exemplars, [[100, 50]], 1, 4, 4, 0, 1)
print((mission.keep_out | live).blocked.sum())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "9\n"


@pytest.mark.parametrize("seed", range(8))
def test_the_segments_that_touch_a_lethal_pixel_are_those_that_shapely_finds(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 50, 100], (300, 200), p=[0.9, 0.095, 0.005])
    place = 0.25, *rng.uniform(-3, 6, 2), rng.uniform(-1, 1) * (seed % 2)
    track = rng.uniform(-20, 80, (200, 2))
    segments = shapely.linestrings(np.stack([track[:-1], track[1:]], axis=1))
    expected = shapely.intersects(pixels(values == 100, *place), segments)
    assert 0 < expected.sum() < len(expected)
    bounds = bounds_of(Grid(0, 0, 1, 1, 2, 2), grid_mask.Mask(values, *place).outline())
    assert np.array_equal(along_track(bounds, track)[1:, ZONES] <= 0, expected)
