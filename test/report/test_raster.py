import numpy as np

from minimax_nav.report.raster import colour_limit, shrink
from minimax_nav.zones.grid import Grid

GRID = Grid(0, 0, 30, 40, 3, 4)


def test_a_wall_one_cell_thick_survives_shrinking_in_its_place():
    cells = np.zeros((2000, 30), bool)
    cells[1234, :7] = True
    small = shrink(cells, 128)
    assert small.shape == (128, 30)
    assert np.argwhere(small).tolist() == [[79, y] for y in range(7)]


def test_the_colour_scale_is_not_swamped_by_the_cost_inside_zones():
    assert colour_limit(GRID, np.array([0, 3, 6, 9, 5000, np.inf]), speed=5) == 9


def test_a_map_with_no_route_still_has_a_scale():
    assert colour_limit(GRID, np.full(4, np.inf), speed=5) == 10
