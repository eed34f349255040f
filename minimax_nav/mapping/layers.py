"""The map's layers over the evidence cells, and how a pass changes them."""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like, quick_exp
from minimax_nav.mapping.cells import ALARM, CLEAR, COUNT, X, Y, add_odds, count_pass
from minimax_nav.mapping.contacts import CONTACTS, REAL, Contacts, meet, weigh_cell
from minimax_nav.mapping.shapes import WHOLE
from minimax_nav.mapping.unseen import RADII, rule_out
from minimax_nav.tuning import Tuning

_BEFORE_ALARMS = 0.01  # the odds of a zone in a cell, before its own alarms
_LEAST_SHARE = 0.1  # of alarms, for a contact; a fast sensor has a false one in most passes


class Layers(NamedTuple):
    cells: np.ndarray  # as `count_pass` keeps them
    possible: np.ndarray  # as `rule_out` keeps them
    odds: np.ndarray  # log-odds for a zone, from the passes in and beside the cell
    met: np.ndarray  # the chance of a zone that has been met
    penalty: np.ndarray  # and its expected penalty
    untried: np.ndarray  # the share of other zones that no pass rules out
    coming: np.ndarray  # the chance of a level beyond the threshold
    doubtful: np.ndarray  # the part of that chance which flying nearer would settle
    evident: np.ndarray  # the chance of a zone, on the cell's own alarms
    chance: np.ndarray  # of a zone that has been met or seen coming

    @classmethod
    def blank(cls, shape: tuple[int, int]) -> "Layers":
        possible = np.ones((len(RADII), *shape), np.float32)
        return cls(
            np.zeros((*shape, 2, 4), np.float32), possible, *np.zeros((8, *shape), np.float32)
        )


class Rules(NamedTuple):
    most_passes: float
    superseded: float
    alarm: float  # the log-odds that a cell gets for an alarm
    clear: float  # and for a clear pass
    missed: float  # the odds that a pass missed a zone

    @classmethod
    def of(cls, t: Tuning) -> "Rules":
        """A cell's few passes are weighed by the first guess at the sensor, whatever is learned."""
        missed = (1 - t.detection) / (1 - t.false_alarms)
        alarm = t.alarm_trust * math.log(t.detection / t.false_alarms)
        clear = t.clear_trust * math.log(missed)
        return cls(float(t.most_passes), float(t.superseded), alarm, clear, missed)


LAYERS, _RULES = Layers.blank((2, 2)), Rules(*[0.0] * 5)


@kernel(_nrt=False)
def _count(m: Layers, x: float, y: float, alarms: float, penalty: float, rules: Rules) -> None:
    count_pass(m.cells, x, y, alarms, penalty, (rules.most_passes, rules.superseded))
    add_odds(m.odds, x, y, alarms * rules.alarm + (1 - alarms) * rules.clear)


@kernel(like(LAYERS, CONTACTS, 0.0, 0.0, 0.0, 0.0, _RULES), _nrt=False, direct=True)
def add_pass(
    m: Layers, c: Contacts, x: float, y: float, alarms: float, penalty: float, rules: Rules
) -> None:
    for k in range(c.used[0]):
        weigh_cell(c, k, m.cells, int(x), int(y), -1.0)
    _count(m, x, y, alarms, penalty, rules)
    for k in range(c.used[0]):
        weigh_cell(c, k, m.cells, int(x), int(y), 1.0)
    if alarms < 0.5:
        rule_out(m.possible, x, y, rules.missed)


@kernel(like(LAYERS, CONTACTS, 0.0, 0.0, 0.0, 0.0), _nrt=False, direct=True)
def add_contact(m: Layers, c: Contacts, x: float, y: float, alarms: float, penalty: float) -> None:
    if alarms >= _LEAST_SHARE and m.cells[int(x), int(y), ALARM, COUNT] > 0:
        meet(c, m.cells, x, y, alarms, penalty)


@kernel(like(LAYERS, np.zeros((4, 2)), _RULES), _nrt=False)
def add_all(m: Layers, passes: np.ndarray, rules: Rules) -> None:
    """Fill blank layers from the rows x, y, alarms and penalty, before there is any contact."""
    for k in range(passes.shape[1]):
        _count(m, passes[0, k], passes[1, k], passes[2, k], passes[3, k], rules)
    for i in range(m.cells.shape[0]):
        for j in range(m.cells.shape[1]):
            cell = m.cells[i, j, CLEAR]
            if cell[COUNT] > 0.5:
                factor = rules.missed ** cell[COUNT]
                rule_out(m.possible, i + np.float64(cell[X]), j + np.float64(cell[Y]), factor)


@kernel(like(LAYERS), _nrt=False, direct=True)
def combine(m: Layers) -> None:
    """A cell's own passes correct what is presumed of it."""
    one = np.float32(1)
    evident, chance = m.evident.reshape(-1), m.chance.reshape(-1)
    odds, met, coming = m.odds.reshape(-1), m.met.reshape(-1), m.coming.reshape(-1)
    for k in range(len(chance)):
        ratio = quick_exp(odds[k])
        own = np.float32(_BEFORE_ALARMS) * max(ratio - one, np.float32(0))
        evident[k] = own / (one + own)
        chance[k] = max(met[k] * min(ratio, one), own / (one + own), coming[k])


@kernel(like(LAYERS, CONTACTS), _nrt=False, direct=True)
def totals(m: Layers, c: Contacts) -> tuple[float, float, float]:
    """The cells in zones that were met, the cells searched, and the best contact's chance."""
    chances, possible = m.met.reshape(-1), m.possible[1].reshape(-1)
    met = searched = 0
    for k in range(len(chances)):
        met += int(np.int32(chances[k] * np.float32(WHOLE)))
        searched += WHOLE - int(np.int32(possible[k] * np.float32(WHOLE)))
    real = 0.0
    for k in range(c.used[0]):
        real = max(real, c.rows[k, REAL])
    return met / WHOLE, searched / WHOLE, real
