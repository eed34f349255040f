import numpy as np
import pytest
from support.zones import cells, lat_lon, load, square

from minimax_nav import Navigator
from minimax_nav.zones.fence import POLYGON_EXCLUSION, keep_out_from_fence
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import keep_out_from_occupancy
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.shapes import Shapes, disc

TEN = Grid(0, 0, 10, 10, 10, 10)


def test_a_union_takes_every_limit_and_the_higher_cost():
    exact, coarse = Shapes([disc("d", (5.5, 5.5), 0.1)]).keep_out(TEN, 0), KeepOut.empty(TEN)
    coarse.blocked[0, 0], coarse.cost[2, 2], exact.cost[2, 2] = True, 0.25, 0.5
    both = exact | coarse
    assert cells(both.blocked) == {(0, 0), (5, 5)}
    assert both.cost[2, 2] == 0.5
    points = (0.9, 0.9), (5.5, 5.5), (5.9, 5.9), (-1, -1)
    assert [both.covers(*point) for point in points] == [True, True, False, False]


def fence_wall(mission):
    corners = lat_lon(square(512, 200, 513, 800))
    return keep_out_from_fence(mission, [(POLYGON_EXCLUSION, 4, 0, *at) for at in corners])


def mask_wall(mission):
    return keep_out_from_occupancy(mission.exemplars, np.full((600, 1), 100), 1, 512, 200, 0, 0)


@pytest.mark.parametrize("wall", [fence_wall, mask_wall])
@pytest.mark.parametrize("own_zones", [[], [{"x": 100, "y": 900, "radius": 20}]])
def test_a_start_that_shares_its_cell_with_a_live_wall_leaves_by_its_own_side(
    tmp_path, wall, own_zones
):
    navigator = Navigator(load(tmp_path, *own_zones))
    navigator.set_keep_out(wall(navigator.mission))
    assert navigator.plan(516, 525).route[:, 0].min() > 513
