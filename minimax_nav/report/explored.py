"""The ground that readings speak for, which tells clear ground from unexplored."""

import math
from collections.abc import Sequence

import numpy as np

from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission
from minimax_nav.report.account import Account, trusted
from minimax_nav.report.story import Story

MOST_CELLS_A_SIDE = 256
_CELLS_A_REACH = 5


def reach_of(mission: Mission) -> float:
    """Metres round a reading: two evidence cells, about as far as the map lets one pass count."""
    return min(mission.zone_radius / 4, max(mission.area.size) / 8)


def first_explored(story: Story, accounts: Sequence[Account]) -> np.ndarray:
    """For cells `[ix, iy]` over the area, the run's first step with a reading near; else inf."""
    mission = story.navigator.mission
    reach = reach_of(mission)
    cell = max(reach / _CELLS_A_REACH, max(mission.area.size) / MOST_CELLS_A_SIDE)
    grid = mission.area.grid(*(max(round(side / cell), 1) for side in mission.area.size))
    steps = np.full(grid.shape, np.inf)

    def mark(x: np.ndarray, y: np.ndarray, when: np.ndarray) -> None:
        inside = (grid.x0 <= x) & (x <= grid.x1) & (grid.y0 <= y) & (y <= grid.y1)
        np.minimum.at(steps, grid.cells(x[inside], y[inside]), when[inside])

    def mark_memory(memory: Memory, step: int) -> None:
        passes = Evidence(mission, memory, story.now).passes()
        mark(passes["x"], passes["y"], np.full(len(passes), step))

    if story.memory:
        mark_memory(story.memory, 0)
    for account in accounts:
        flight = account.flight
        read = np.flatnonzero(np.isfinite(flight.penalties) & trusted(flight))
        passed = flight.times[read] - mission.sensor.delay
        x, y = (np.interp(passed, flight.times, axis) for axis in account.track.T)
        mark(x, y, account.offset + read)
    # This adds what other vehicles shared on the way.
    mark_memory(story.navigator.memory(), accounts[-1].offset + len(accounts[-1].track) - 1)
    return _widened(steps, reach / cell)


def _widened(steps: np.ndarray, radius: float) -> np.ndarray:
    """The least value within `radius` cells of each."""
    far, (nx, ny) = math.floor(radius), steps.shape
    padded, least = np.pad(steps, far, constant_values=np.inf), steps.copy()
    for i, j in np.ndindex(2 * far + 1, 2 * far + 1):
        if math.hypot(i - far, j - far) <= radius:
            np.minimum(least, padded[i : i + nx, j : j + ny], out=least)
    return least
