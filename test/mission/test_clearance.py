"""The signed distance, against shapely's."""

import math

import numpy as np
import pytest
import shapely

from minimax_nav.mission.clearance import AREA, FENCES, ZONES, along_track, bounds_of, clearance
from minimax_nav.zones import grid_mask
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import Mask
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline
from minimax_nav.zones.shapes import Shapes, disc, polygon

GRID = Grid(100.0, -50.0, 200.0, 50.0, 10, 5)
CORNER = np.array([GRID.x0, GRID.y0])


def star(random, centre, size, points):
    angles = np.linspace(0, math.tau, points, endpoint=False)[:: random.choice([1, -1])]
    radii = size * random.uniform(0.6, 1, points)
    return (centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]).tolist()


def assert_same(outline, kind, forbidden, random, tolerance=1e-9):
    bounds, track = bounds_of(GRID, outline), random.uniform(-20, 120, (300, 2))
    track[1::2] = track[::2] + random.normal(0, 4, (150, 2))
    points = shapely.points(track + CORNER)
    found = np.array([clearance(bounds, kind, *point) for point in track])
    inside = shapely.contains(forbidden, points)
    assert inside.any() and not inside.all()
    assert np.array_equal(found < 0, inside)
    true = shapely.distance(forbidden, points)
    np.testing.assert_allclose(found[~inside], true[~inside], atol=tolerance)
    lines = shapely.linestrings(np.stack([track[:-1], track[1:]], axis=1) + CORNER)
    flown = along_track(bounds, track)[:, kind]
    assert flown[0] == found[0]
    np.testing.assert_allclose(
        flown[1:].clip(0), shapely.distance(forbidden, lines), atol=tolerance
    )


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_discs_and_polygons_with_holes(seed):
    random = np.random.default_rng(seed)
    places = random.uniform(0, 100, (2 + seed, 2)) + CORNER
    zones = [disc("", place.tolist(), random.uniform(3, 15)) for place in places[::2]]
    for place in places[1::2]:
        rings = [star(random, place, size, random.integers(6, 40)) for size in (25, 10)]
        zones.append(polygon("", rings))
    forbidden = shapely.union_all([zone.region for zone in zones])
    assert_same(Shapes(zones).outline(), ZONES, forbidden, random, tolerance=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_vehicle_must_be_inside_every_fence(seed):
    random = np.random.default_rng(seed)
    fences = [polygon("", [star(random, (x, 0), 50, 9 + seed)], inclusion=True) for x in (140, 160)]
    outline = Outline.joined(Shapes([fence]).outline() for fence in fences)
    allowed = fences[0].shape & fences[1].shape
    assert_same(outline, FENCES, shapely.box(-1e4, -1e4, 1e4, 1e4) - allowed, random)


def pixels(marked, corner, step_i, step_j):
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    squares = [
        [(z := corner + (i + a) * step_i + (j + b) * step_j).real, z.imag]
        for i, j in np.argwhere(marked)
        for a, b in corners
    ]
    return shapely.union_all(shapely.polygons(np.reshape(squares, (-1, 4, 2))))


@pytest.mark.parametrize("yaw", [0.0, 0.4, -2.0])
def test_a_masks_outline_is_that_of_its_lethal_pixels(yaw):
    random = np.random.default_rng(1)
    values = random.choice([0, 50, 100], (12, 17)).astype(np.int8)
    step = 5 * complex(math.cos(yaw), math.sin(yaw))
    forbidden = pixels(values.T == 100, 130 + 10j, step, step * 1j)
    assert_same(Mask(values, 5.0, 130.0, 10.0, yaw).outline(), ZONES, forbidden, random)


def test_bare_cells_are_their_own_outline():
    random, keep_out = np.random.default_rng(2), KeepOut.empty(GRID)
    keep_out.blocked[:] = random.random(GRID.shape) < 0.3
    assert_same(keep_out.outline(), ZONES, pixels(keep_out.blocked, 100 - 50j, 10, 20j), random)


def test_a_mask_too_busy_to_trace_only_grows(monkeypatch):
    random = np.random.default_rng(3)
    mask = Mask((random.random((41, 37)) < 0.05).astype(np.int8) * 100, 2.0, 100.0, -50.0)
    exact = mask.outline()
    monkeypatch.setattr(grid_mask, "MAX_EDGES", len(exact.zones) - 50)
    coarse, track = mask.outline(), random.uniform(0, 80, (200, 2))
    assert len(coarse.zones) < len(exact.zones)
    bounds = [bounds_of(GRID, outline) for outline in (exact, coarse)]
    for point in track:
        true, traced = (max(clearance(each, ZONES, *point), 0) for each in bounds)
        assert traced <= true + 1e-9


def test_with_no_zones_only_the_area_is_a_limit():
    found = along_track(bounds_of(GRID, Outline()), np.array([[30.0, 40.0], [-2.0, 40.0]]))
    assert found[:, AREA].tolist() == [30, -2]
    assert np.isposinf(found[:, FENCES:]).all()
