"""What was read in each evidence cell: newer passes supersede older. Positions are in cells."""

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.mission.mission import Mission

CELLS_A_RADIUS = 8
CLEAR, ALARM = range(2)  # a cell keeps the two kinds apart, since a zone's edge may cross it
COUNT, X, Y, PENALTY = range(4)  # passes; their mean place within the cell; their worst penalty
STANDING = 0.25  # passes; an alarm that has been superseded down to less no longer shows

_SPREAD = 1.5, 2.1  # cells round it for which a clear pass speaks, and an alarm
_INSIDE = 0.9999  # of a cell, which single precision does not round up
_SUREST = 7.0  # log-odds; no certainty outlasts a few contrary passes


def cell_size(mission: Mission) -> float:
    """Metres a side. It ignores the area, so that a memory's cells outlast a moved fence."""
    return mission.zone_radius / CELLS_A_RADIUS


@kernel(_nrt=False)
def count_pass(
    cells: np.ndarray, x: float, y: float, alarms: float, penalty: float, rules: tuple[float, float]
) -> None:
    """A pass adds to its own kind, up to a limit, and supersedes some of the other kind."""
    most, superseded = rules
    for kind, share in ((CLEAR, 1 - alarms), (ALARM, alarms)):
        cell = cells[int(x), int(y), kind]
        kept = cell[COUNT] * superseded ** (1 - share)
        if share > 0:
            cell[X] += (min(x % 1, _INSIDE) - cell[X]) * share / (kept + share)
            cell[Y] += (min(y % 1, _INSIDE) - cell[Y]) * share / (kept + share)
            cell[PENALTY] = max(cell[PENALTY] * (kept >= STANDING), penalty)
        cell[COUNT] = min(kept + share, most) if kept + share > 0.01 else 0.0


@kernel(_nrt=False)
def add_odds(odds: np.ndarray, x: float, y: float, amount: float) -> None:
    """Spread a pass's log-odds for a zone over the cells round it."""
    reach = _SPREAD[ALARM] if amount > 0 else _SPREAD[CLEAR]
    for i in range(max(int(x - reach + 0.5), 0), min(int(x + reach + 0.5), odds.shape[0])):
        for j in range(max(int(y - reach + 0.5), 0), min(int(y + reach + 0.5), odds.shape[1])):
            share = max(1 - ((i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2) / reach**2, 0.0) ** 2
            odds[i, j] = min(max(odds[i, j] + share * amount, -_SUREST), _SUREST)


def sensed(cells: np.ndarray) -> np.ndarray:
    """The worst penalty in each of `cells` whose alarms still stand."""
    return cells[..., ALARM, PENALTY] * (cells[..., ALARM, COUNT] >= STANDING)
