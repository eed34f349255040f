import numpy as np
import pytest
import shapely
from shapely import affinity
from support.zones import cells, overlapped, square

from minimax_nav.zones.grid import Grid
from minimax_nav.zones.shapes import Shapes, Zone, disc, polygon

TEN = Grid(0, 0, 10, 10, 10, 10)


def blocked(zones, grid=TEN, margin=0.0):
    return Shapes(zones).keep_out(grid, margin).blocked


def random_zone(rng):
    centre = rng.uniform(-20, 120, 2)
    if rng.random() < 0.3:
        return disc("disc", centre, rng.uniform(0.1, 30))
    corners = rng.choice([4, 7, 40])
    angles = (np.arange(corners) + rng.uniform(0, 0.9, corners)) * 2 * np.pi / corners
    spokes = rng.uniform(0.3, 1, corners) * rng.uniform(0.2, 50)
    star = shapely.Polygon(centre + (spokes * [np.cos(angles), np.sin(angles)]).T)
    hole = affinity.scale(star, 0.6, 0.6, origin=tuple(centre))
    return Zone("star", star.difference(hole) if rng.random() < 0.5 else star)


@pytest.mark.parametrize("seed", range(30))
def test_blocked_cells_are_those_that_a_cell_by_cell_check_finds(seed):
    rng = np.random.default_rng(seed)
    grid = Grid(-3, 5, 97, 85, *rng.integers(2, 45, 2))
    zones, margin = [random_zone(rng) for _ in range(4)], rng.choice([0, rng.uniform(0, 15)])
    expected = [overlapped(grid, zone.shape, zone.radius + margin) for zone in zones]
    assert np.array_equal(blocked(zones, grid, margin), np.any(expected, axis=0))


def test_sharing_only_an_edge_or_a_corner_is_not_overlap():
    assert cells(blocked([polygon("p", [square(2, 3, 4, 4)])])) == {(2, 3), (3, 3)}
    triangle = polygon("t", [[(2, 2), (4, 2), (2, 4)]])
    assert cells(blocked([triangle])) == {(2, 2), (3, 2), (2, 3)}


@pytest.mark.parametrize("offset", [0, -15.1, 5e6])
def test_a_shared_edge_survives_rounding(offset):
    grid = Grid(offset, offset, offset + 1, offset + 1, 10, 10)
    zone = polygon("p", [np.add(square(0.3, 0.6, 0.1 + 0.2 + 0.1, 0.7), offset)])
    assert cells(blocked([zone], grid)) == {(3, 6)}


def test_a_margin_that_just_reaches_a_cell_leaves_it_free():
    zone = polygon("p", [square(4, 4, 5, 5)])
    assert blocked([zone], margin=1).sum() == 9
    assert blocked([zone], margin=1.000001).sum() == 21


def test_a_disc_that_is_tangent_to_a_cell_leaves_it_free():
    assert cells(blocked([disc("d", (5, 5), 1)])) == {(4, 4), (4, 5), (5, 4), (5, 5)}


def test_a_hairline_blocks_every_cell_that_it_crosses():
    inside, on_an_edge = square(2.5, 0, 2.5 + 1e-7, 10), square(7 - 1e-7, 0, 7 + 1e-7, 10)
    found = blocked([polygon("a", [inside]), polygon("b", [on_an_edge])])
    assert np.flatnonzero(found.all(axis=1)).tolist() == [2, 6, 7]
    assert found.sum() == 30


def test_an_inclusion_fence_blocks_every_cell_not_wholly_inside_it_by_the_margin():
    fence = polygon("f", [square(1, 1, 8.5, 9)], inclusion=True)
    assert cells(~blocked([fence])) == {(i, j) for i in range(1, 8) for j in range(1, 9)}
    assert cells(~blocked([fence], margin=1)) == {(i, j) for i in range(2, 7) for j in range(2, 8)}


def test_an_inclusion_circle_frees_the_cells_whose_corners_are_all_inside():
    free = ~blocked([disc("f", (5, 5), 2.3, inclusion=True)])
    assert free.sum() == 12
    assert not free[3, 3]


def test_covers_is_exact_within_a_blocked_cell_and_beyond_the_grid():
    zones = [disc("d", (5.5, 5.5), 0.1), polygon("p", [square(-3, 0, -1, 2)])]
    keep_out = Shapes(zones).keep_out(TEN, 0.2)
    assert keep_out.covers(5.79, 5.5)
    assert not keep_out.covers(5.81, 5.5)
    assert keep_out.covers(-0.9, 1)
    assert not keep_out.covers(-0.7, 1)
