"""The room left to hard limits, against brute force."""

import math

import numpy as np
import pytest

from minimax_nav.jit import kernel
from minimax_nav.mission.limits import Limits, zone_room
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut


@kernel()
def rooms(nearest, dx, dy, points):
    found = np.empty(len(points))
    for k in range(len(points)):
        found[k] = zone_room(nearest, dx, dy, points[k, 0], points[k, 1])
    return found


def scattered(seed, aspect):
    random = np.random.default_rng(seed)
    nx, ny = random.integers(3, 40, 2).tolist()
    keep_out = KeepOut.empty(Grid(0.0, 0.0, nx * aspect, float(ny), nx, ny))
    keep_out.blocked[:] = random.random((nx, ny)) < random.choice([0.005, 0.05, 0.3])
    keep_out.blocked[tuple(random.integers((nx, ny)))] = True
    return keep_out, random.random((500, 2)) * (nx * aspect, ny)


def brute_force(keep_out, points):
    size = np.array([keep_out.grid.dx, keep_out.grid.dy])
    centres = (np.argwhere(keep_out.blocked) + 0.5) * size
    gaps = np.maximum(np.abs(points[:, None] - centres) - size / 2, 0)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1)


@pytest.mark.parametrize("aspect", [1.0, 0.6, 3.0, 1 / 8])
def test_room_is_exact_within_a_cell_of_a_zone_and_close_further_off(aspect):
    for seed in range(15):
        keep_out, points = scattered(seed, aspect)
        true = brute_force(keep_out, points)
        found = rooms(Limits(keep_out).nearest, aspect, 1.0, points)
        near = true <= min(aspect, 1.0)
        np.testing.assert_allclose(found[near], true[near], atol=1e-9)
        assert (found >= true - 1e-9).all()
        assert (found <= 1.1 * true + 1e-9).all()


@pytest.mark.parametrize("aspect", [1.0, 0.6, 3.0])
def test_each_exemplars_room_is_to_the_nearer_of_a_zone_and_an_edge(aspect):
    for seed in range(10):
        keep_out, _ = scattered(seed, aspect)
        grid = keep_out.grid
        points = np.array([grid.exemplar(*cell) for cell in np.ndindex(grid.shape)])
        to_edge = np.minimum(points, (grid.x1, grid.y1) - points).min(axis=1)
        true = np.minimum(brute_force(keep_out, points), to_edge).reshape(grid.shape)
        np.testing.assert_allclose(Limits(keep_out).room, true, rtol=0.05)


def test_with_no_zones_the_room_is_unlimited():
    limits = Limits(KeepOut.empty(Grid(0.0, 0.0, 4.0, 4.0, 4, 4)))
    assert rooms(limits.nearest, 1.0, 1.0, np.array([[2.0, 2.0]])).tolist() == [math.inf]


def test_goal_cells_are_the_free_ones_well_inside_the_radius_or_holding_the_goal():
    keep_out = KeepOut.empty(Grid(0.0, 0.0, 10.0, 10.0, 10, 10))
    keep_out.blocked[4, 5] = True
    limits = Limits(keep_out)

    def cells(*goal):
        return sorted(np.transpose(limits.goal_cells(*goal)).tolist())

    assert cells(5.5, 5.5, 1.3) == [[5, 4], [5, 5], [5, 6], [6, 5]]
    assert cells(10.0, 10.0, 0.01) == [[9, 9]]
    assert cells(4.5, 5.5, 0.2) == []
