"""The room left to hard limits, against brute force."""

import numpy as np
import pytest

from minimax_nav import Mission
from minimax_nav.mission.limits import Limits
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut


def scattered(seed, aspect):
    random = np.random.default_rng(seed)
    nx, ny = random.integers(3, 40, 2).tolist()
    keep_out = KeepOut.empty(Grid(0.0, 0.0, nx * aspect, float(ny), nx, ny))
    keep_out.blocked[:] = random.random((nx, ny)) < random.choice([0.005, 0.05, 0.3])
    keep_out.blocked[tuple(random.integers((nx, ny)))] = True
    return keep_out


def brute_force(keep_out, points):
    size = np.array([keep_out.grid.dx, keep_out.grid.dy])
    centres = (np.argwhere(keep_out.blocked) + 0.5) * size
    gaps = np.maximum(np.abs(points[:, None] - centres) - size / 2, 0)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1)


@pytest.mark.parametrize("aspect", [1.0, 0.6, 3.0, 1 / 8])
def test_each_exemplars_room_is_to_the_nearer_of_a_zone_and_an_edge(aspect):
    for seed in range(10):
        keep_out = scattered(seed, aspect)
        grid = keep_out.grid
        points = np.array([grid.exemplar(*cell) for cell in np.ndindex(grid.shape)])
        to_edge = np.minimum(points, (grid.x1, grid.y1) - points).min(axis=1)
        true = np.minimum(brute_force(keep_out, points), to_edge).reshape(grid.shape)
        np.testing.assert_allclose(Limits(keep_out).room, true, rtol=0.125, atol=1e-6)


def test_clearance_is_to_the_margin_of_a_zone_and_to_the_very_edge_of_the_area():
    zone = {"x": 150, "y": 50, "radius": 10}
    area, goal = {"x": [100, 200], "y": [0, 100]}, {"x": 190, "y": 90, "radius": 5}
    data = {"area": area, "goal": goal, "speed": 1, "known_zones": [zone], "margin": 4}
    limits = Limits(Mission.from_dict(data).keep_out)
    found = [limits.clearance(x, 50) for x in (97, 103, 130, 138, 149)]
    assert found == pytest.approx([-3, 3, 6, -2, -13])


def test_goal_cells_are_the_free_ones_well_inside_the_radius_or_holding_the_goal():
    keep_out = KeepOut.empty(Grid(0.0, 0.0, 10.0, 10.0, 10, 10))
    keep_out.blocked[4, 5] = True
    limits = Limits(keep_out)

    def cells(*goal):
        return sorted(np.transpose(limits.goal_cells(*goal)).tolist())

    assert cells(5.5, 5.5, 1.3) == [[5, 4], [5, 5], [5, 6], [6, 5]]
    assert cells(10.0, 10.0, 0.01) == [[9, 9]]
    assert cells(4.5, 5.5, 0.2) == []
