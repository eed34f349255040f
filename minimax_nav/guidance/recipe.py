"""The UAV task of Chakravorty and Hyland (2003), §4. A state is a cell of the flattened grid."""

import math

import numpy as np

from minimax_nav.mission.mission import Goal
from minimax_nav.zones.grid import COMPASS, Grid

DISCOUNT = 0.9
TRAJECTORIES = 15_000  # to evaluate one policy
# The paper prints neither of these.
EXPLORATION = 0.5  # so 7 updates in 16 are the actor's; with fewer, the corners go unexplored
HIGH_COST = 100.0  # five times the most that distance can cost over an endless flight

DIRECTIONS = np.array(COMPASS) / np.hypot(*np.transpose(COMPASS))[:, None]


def state_at(grid: Grid, x: float, y: float) -> int:
    ix, iy = grid.cell(x, y)
    return ix * grid.ny + iy


def _to_goal(grid: Grid, goal: Goal) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.meshgrid(*grid.axes(), indexing="ij")
    return goal.x - x.ravel(), goal.y - y.ravel()


def straight_line_policy(grid: Grid, goal: Goal) -> np.ndarray:
    """For each exemplar, the index into `COMPASS` that points most nearly at the goal."""
    east, north = _to_goal(grid, goal)
    return np.rint(np.arctan2(north, east) / (math.pi / 4)).astype(np.int64) % len(COMPASS)


def distance_costs(grid: Grid, goal: Goal) -> np.ndarray:
    """Each exemplar's squared distance to the goal, with the area's longer side as the unit."""
    side = max(grid.x1 - grid.x0, grid.y1 - grid.y0)
    return (np.hypot(*_to_goal(grid, goal)) / side) ** 2
