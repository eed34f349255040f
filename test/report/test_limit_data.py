import numpy as np
import pytest
import shapely

from minimax_nav.report.limit_data import outline_data
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.outline import round_cells
from minimax_nav.zones.shapes import Shapes, disc, polygon

GRID, FRAME = Grid(100, 0, 200, 100, 10, 10), np.array([[90, -10], [210, 110]])


def drawn(outline, most=1000):
    return outline_data(outline, GRID, FRAME, most, 3)


def area(rings):
    """Holes wind the other way, and count against it."""
    return sum(
        shapely.Polygon(ring).area * (1 if shapely.LinearRing(ring).is_ccw else -1)
        for ring in rings
    )


def test_a_masks_loose_edges_are_joined_into_rings_with_holes():
    marked = np.random.default_rng(0).random((12, 12)) < 0.6
    step = 2 * np.exp(0.3j)
    data = drawn(round_cells(marked, 130 + 20j, step, step * 1j))
    assert area(data["zones"]) == pytest.approx(4 * marked.sum(), abs=0.1)
    assert "coarse" not in data


def test_what_lies_far_outside_the_view_costs_nothing_and_changes_nothing():
    great = shapely.Point(150, 5050).buffer(5000, 5000)
    far = [disc("far", [900, 0], 50), polygon("far", [[[0, 0], [9, 0], [0, 9]]])]
    zones = [polygon("great", [great.exterior.coords[:]]), disc("near", [80, 20], 30), *far]
    data = drawn(Shapes(zones).outline(), most=200)
    (ring,), view = data["zones"], shapely.box(*FRAME.ravel())
    shown = shapely.Polygon(np.add(ring, (100, 0)))
    assert (shown ^ great).intersection(view).area < 0.1
    assert data["discs"] == [[-20, 20, 30]]


def test_outlines_with_too_many_vertices_become_blocks_that_cover_them():
    wheel = shapely.Point(150, 50).buffer(20, 500)
    data = drawn(Shapes([polygon("wheel", [wheel.exterior.coords[:]])]).outline(), most=100)
    (ring,) = data["zones"]
    assert data["coarse"] and len(ring) <= 100
    blocks = shapely.Polygon(np.add(ring, (100, 0)))
    assert blocks.covers(wheel) and blocks.area < 1.3 * wheel.area
