import math

import numpy as np
import pytest

from minimax_nav.mapping.cells import CELLS_A_RADIUS
from minimax_nav.mapping.shapes import PRIOR, XX, XY, YY, paint, shapes_through_a_point, tally
from minimax_nav.tuning import Tuning

# The centre, the two half axes, and the angle of the first.
ELLIPSES = [(0, 0, 9, 9, 0), (3, -2, 14, 5, 0.6), (-6, 4, 4, 17, 2.0), (1, 7, 12, 6, -1.0)]


def as_shapes(*ellipses):
    rows = []
    for x, y, a, b, angle in ellipses:
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        form = turn.T @ np.diag([a**-2.0, b**-2.0]) @ turn
        rows.append((x, y, form[0, 0], 2 * form[0, 1], form[1, 1], 0))
    return np.ascontiguousarray(np.transpose(rows), np.float32)


def depth(ellipse, x, y):
    """Under 1 inside."""
    cx, cy, a, b, angle = ellipse
    point = (x - cx + 1j * (y - cy)) * np.exp(-1j * angle)
    return np.hypot(point.real / a, point.imag / b)


def painted(ellipses, chances, at=(30.3, 29.6)):
    picture = np.full((61, 61), 9, np.float32)
    paint(as_shapes(*ellipses), np.array(chances, np.float32), *at, picture)
    return picture, *(np.mgrid[:61, :61] + 0.5 - np.reshape(at, (2, 1, 1)))


def test_a_tally_goes_to_the_ellipses_whose_equation_holds():
    shapes, chances = as_shapes(*ELLIPSES), np.array([0.1, 0.2, 0.3, 0.15], np.float32)
    for x, y in np.random.default_rng(0).uniform(-16, 16, (300, 2)):
        inside, totals = np.array([depth(each, x, y) < 1 for each in ELLIPSES]), np.ones(4, "f4")
        assert tally(shapes, totals, chances, x, y, 2.5) == pytest.approx(chances @ inside)
        assert np.array_equal(totals, 1 + 2.5 * inside)


@pytest.mark.parametrize("ellipse", ELLIPSES)
def test_a_painted_ellipse_has_its_area_and_its_outline(ellipse):
    picture, x, y = painted([ellipse], [0.6])
    assert picture.sum() == pytest.approx(0.6 * math.pi * ellipse[2] * ellipse[3], rel=0.015)
    assert picture[depth(ellipse, x, y) < 0.85] == pytest.approx(0.6, abs=1e-5)
    assert picture[depth(ellipse, x, y) > 1.15] == pytest.approx(0, abs=1e-5)


def test_a_cell_has_the_joint_chance_of_the_shapes_that_cover_it():
    chances = np.array([0.1, 0.2, 0.3, 0.15])
    picture, x, y = painted(ELLIPSES, chances)
    depths = np.array([depth(each, x, y) for each in ELLIPSES])
    off_edges = (abs(depths - 1) > 0.15).all(axis=0)
    expected = np.tensordot(chances, depths < 1, 1)
    assert picture[off_edges] == pytest.approx(expected[off_edges], abs=0.02)


@pytest.mark.parametrize("at", [(0.0, 0.0), (0.0, 61.0), (61.0, 0.0), (61.0, 61.0)])
def test_a_shape_over_the_pictures_corner_is_cut_off_there(at):
    ellipse = (0, 0, 20, 20, 0)
    picture, x, y = painted([ellipse], [1.0], at)
    assert picture[:-1][depth(ellipse, x, y)[:-1] < 0.95] == pytest.approx(1, abs=2e-3)
    assert picture[depth(ellipse, x, y) > 1.05] == pytest.approx(0, abs=1e-5)


def test_no_chance_paints_nothing():
    assert not painted(ELLIPSES, [0, 0, 0, 0])[0].any()


def test_every_sampled_shape_covers_the_point_and_they_have_the_sizes_asked_for():
    shapes = shapes_through_a_point(Tuning(zone_radius=0.5, zone_spread=0.3, long_zones=0.25))
    totals = np.zeros(shapes.shape[1], np.float32)
    assert tally(shapes, totals, np.exp(shapes[PRIOR]), 0.0, 0.0, 1.0) == pytest.approx(1, 1e-4)
    assert totals.all()
    radii = (shapes[XX] * shapes[YY] - shapes[XY] ** 2 / 4) ** -0.25
    assert np.median(radii) == pytest.approx(0.5 * CELLS_A_RADIUS, rel=0.01)
    assert np.log(radii).std() == pytest.approx(0.3, rel=0.02)
    discs = np.isclose(shapes[XX], shapes[YY]) & np.isclose(shapes[XY], 0)
    assert discs.mean() == pytest.approx(0.75, abs=0.01)
