import math

import numpy as np
import pytest
import shapely

from minimax_nav.zones.contours import outlines

AXIS = np.linspace(-10, 10, 201)


def signed_area(ring):
    x, y = ring.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_a_ring_shaped_zone_has_an_outline_and_a_hole():
    levels = 2 - abs(np.hypot(AXIS[:, None] - 1, AXIS) - 5)
    hole, outer = sorted(outlines(AXIS, AXIS, levels), key=len)
    assert signed_area(outer) == pytest.approx(49 * math.pi, rel=1e-3)
    assert signed_area(hole) == pytest.approx(-9 * math.pi, rel=1e-3)
    assert outer.mean(0) == pytest.approx([1, 0], abs=0.05)


@pytest.mark.parametrize(("level", "areas"), [(1.0, [400]), (0.0, []), (math.nan, [])])
def test_an_outline_closes_along_the_edges(level, areas):
    rings = outlines(AXIS, AXIS, np.full((201, 201), level))
    assert list(map(signed_area, rings)) == pytest.approx(areas)


def test_the_rings_of_noise_hold_just_the_samples_above_zero():
    axis, levels = np.arange(20.0), np.random.default_rng(0).normal(size=(20, 20))
    rings = [shapely.Polygon(ring) for ring in outlines(axis, axis, levels)]
    depth = sum(shapely.contains_xy(ring, axis[:, None], axis).astype(int) for ring in rings)
    assert np.array_equal(depth[1:-1, 1:-1] % 2, levels[1:-1, 1:-1] > 0)
