import math

import pytest
from support.zones import cells, lat_lon, load, square

from minimax_nav import InputError
from minimax_nav.zones.fence import keep_out_from_fence


def ring(command, corners, group=0):
    return [(command, len(corners), group, *corner) for corner in lat_lon(corners)]


def circle(command, centre, radius, group=0):
    return [(command, radius, group, *lat_lon(centre))]


def test_consecutive_polygons_are_split_by_their_vertex_count(tmp_path):
    items = circle(5000, (700, 700), 0) + ring(5002, square(110, 210, 140, 240))
    items += ring(5002, [(310, 10), (340, 10), (320, 40)]) + circle(5004, (825, 425), 20)
    assert cells(keep_out_from_fence(load(tmp_path), items).blocked) == {(2, 4), (6, 0), (16, 8)}


def test_the_missions_margin_applies(tmp_path):
    keep_out = keep_out_from_fence(load(tmp_path, margin=10), circle(5004, (825, 425), 20))
    assert keep_out.blocked.sum() == 5


@pytest.mark.parametrize(("group", "columns"), [(0, {2}), (1, {0, 1, 2, 3, 4})])
def test_inclusions_intersect_within_a_group_and_unite_across_groups(tmp_path, group, columns):
    items = ring(5001, square(-10, -10, 160, 60)) + ring(5001, square(90, -10, 260, 60), group)
    free = ~keep_out_from_fence(load(tmp_path), items).blocked
    assert cells(free) == {(column, 0) for column in columns}


def test_no_fence_blocks_nothing_and_needs_no_origin(tmp_path):
    assert not keep_out_from_fence(load(tmp_path, origin=None), []).blocked.any()


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (ring(5002, square(0, 0, 9, 9))[:3], "item 0: a polygon of 4 vertices has 3"),
        ([(5002, math.nan, 0, 47, 8)], "item 0: a polygon of nan vertices"),
        (ring(5002, [(0, 0), (9, 9), (9, 0), (0, 9)]), "item 0: is not a valid polygon"),
        (circle(5004, (0, 0), -1), "item 0: the radius is -1"),
        (circle(16, (0, 0), 0), "item 0: the command is 16"),
    ],
)
def test_a_malformed_fence_is_refused_whole(tmp_path, items, message):
    with pytest.raises(InputError, match=f"the autopilot's fence: {message}"):
        keep_out_from_fence(load(tmp_path), items)
