"""The zones that have been met. A contact is a place with an alarm, and the shapes that fit it.

Each of a fixed sample of shapes through the contact is weighed by Bayes's rule: down for the clear
passes that it covers, and up for the alarms. "No zone at all" competes with them, so a false alarm
fades by itself. Positions are in evidence cells.
"""

import math
from typing import NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like, quick_exp
from minimax_nav.mapping.cells import ALARM, CLEAR, COUNT, X, Y
from minimax_nav.mapping.shapes import PRIOR, paint, tally

REACH = 36  # cells from a contact within which its shapes are weighed and drawn
MOST = 512  # contacts; then the least real gives way
LINK = 2  # a shape covers CLEAR passes, ALARM passes, and other contacts
# A contact's row: its worst penalty, X, Y, the chance that it is real, and how much chance has
# moved between its shapes since they were drawn.
PENALTY, REAL, MOVED = 0, 3, 4
_MUST_DRAW = 1e3

Window = tuple[int, int, int, int]  # west, east, south and north, as slices take them


class Contacts(NamedTuple):
    shapes: np.ndarray
    used: np.ndarray  # how many rows are
    rows: np.ndarray
    covered: np.ndarray  # [contact, CLEAR, ALARM or LINK, shape]
    chances: np.ndarray  # [contact, shape]
    pictures: np.ndarray  # [contact]: the chance that each cell round it is in its zone
    spacing: float  # alarms this near to a contact are its own

    @classmethod
    def none(cls, shapes: np.ndarray, spacing: float, room: int = MOST) -> "Contacts":
        count, side = shapes.shape[1], 2 * REACH + 1
        return cls(
            shapes,
            np.zeros(1, np.int64),
            np.zeros((room, 5)),
            np.empty((room, 3, count), np.float32),
            np.empty((room, count), np.float32),
            np.empty((room, side, side), np.float32),
            spacing,
        )


CONTACTS = Contacts.none(np.zeros((6, 2), np.float32), 0.0, 2)


@kernel(_nrt=False)
def _weigh(c: Contacts, k: int, kind: int, x: float, y: float, amount: float) -> None:
    """Tell contact `k` of `amount` more of one kind of evidence at a place."""
    dx, dy = x - c.rows[k, X], y - c.rows[k, Y]
    reach = c.spacing if kind == ALARM else REACH
    if dx * dx + dy * dy < reach * reach:
        chance = tally(c.shapes, c.covered[k, kind], c.chances[k], dx, dy, amount)
        if kind == CLEAR:
            c.rows[k, MOVED] += chance * amount
        elif kind == LINK:
            c.rows[k, MOVED] += 10 * chance
        else:
            c.rows[k, MOVED] += _MUST_DRAW * (amount > 0)


@kernel(_nrt=False)
def weigh_cell(c: Contacts, k: int, cells: np.ndarray, i: int, j: int, sign: float) -> None:
    """Add a cell's passes to contact `k`, or with a `sign` of -1 take them back."""
    for kind in (CLEAR, ALARM):
        if cells[i, j, kind, COUNT] > 0:
            x, y = i + cells[i, j, kind, X], j + cells[i, j, kind, Y]
            _weigh(c, k, kind, x, y, sign * cells[i, j, kind, COUNT])


@kernel(_nrt=False)
def _link(c: Contacts, k: int, sign: float) -> None:
    for other in range(c.used[0]):
        if other != k:
            _weigh(c, other, LINK, c.rows[k, X], c.rows[k, Y], sign)
            _weigh(c, k, LINK, c.rows[other, X], c.rows[other, Y], sign)


@kernel(_nrt=False)
def meet(c: Contacts, cells: np.ndarray, x: float, y: float, penalty: float) -> None:
    """Give an alarm, already counted in `cells`, to the contact beside it or to a new one."""
    k = c.used[0] - 1  # the one to give way
    for other in range(c.used[0]):
        if (x - c.rows[other, X]) ** 2 + (y - c.rows[other, Y]) ** 2 < c.spacing**2:
            rises = penalty > 1.1 * c.rows[other, PENALTY]  # so how bad it gets is not known
            c.rows[other, PENALTY] = max(c.rows[other, PENALTY], penalty, 1.0 * rises)
            return
        if c.rows[other, REAL] < c.rows[k, REAL]:
            k = other
    if c.used[0] < len(c.rows):
        k = c.used[0]
        c.used[0] += 1
    else:
        _link(c, k, -1.0)
    c.covered[k], c.chances[k], c.rows[k] = 0, 0, 0
    c.rows[k, PENALTY], c.rows[k, X], c.rows[k, Y] = penalty, x, y
    for i in range(max(int(x) - REACH, 0), min(int(x) + REACH + 1, cells.shape[0])):
        for j in range(max(int(y) - REACH, 0), min(int(y) + REACH + 1, cells.shape[1])):
            if cells[i, j, CLEAR, COUNT] + cells[i, j, ALARM, COUNT] > 0:
                weigh_cell(c, k, cells, i, j, 1.0)
    _link(c, k, 1.0)
    c.rows[k, MOVED] += 2 * _MUST_DRAW


@kernel(_nrt=False)
def _redraw(c: Contacts, k: int, rules: tuple[float, float, float, float, float]) -> None:
    clear, alarm, link, no_zone, misfit = rules
    chances, covered, best = c.chances[k], c.covered[k], np.float32(no_zone)
    for s in range(len(chances)):
        passes = max(covered[CLEAR, s], np.float32(0))
        odds = np.float32(clear) * passes / math.sqrt(np.float32(1) + np.float32(misfit) * passes)
        odds += np.float32(link) * math.sqrt(max(covered[LINK, s], np.float32(0)))
        chances[s] = c.shapes[PRIOR, s] + odds + np.float32(alarm) * covered[ALARM, s]
    for s in range(len(chances)):
        best = max(best, chances[s])
    total = np.float32(0)
    for s in range(len(chances)):
        chances[s] = quick_exp(chances[s] - best)
        total += chances[s]
    scale = np.float32(1 / (total + math.exp(no_zone - best)))
    for s in range(len(chances)):
        chances[s] *= scale
    c.rows[k, REAL], c.rows[k, MOVED] = total * scale, 0.0
    paint(c.shapes, chances, REACH + c.rows[k, X] % 1, REACH + c.rows[k, Y] % 1, c.pictures[k])


@kernel(like(CONTACTS, 0, 0.0, (0.0,) * 5), _nrt=False)
def redraw(
    c: Contacts, most: int, tolerance: float, rules: tuple[float, float, float, float, float]
) -> Window:
    """Bring up to date the `most` contacts that have moved furthest, beyond `tolerance`.

    A negative tolerance takes every contact.
    `rules`: the log-odds of a clear pass, an alarm, a link and no zone; and `Tuning.misfit`.
    Returns the window that changed, which is empty if none did and may pass the edges.
    """
    west, east, south, north = 10**6, 0, 10**6, 0
    if tolerance < 0:
        c.rows[:, MOVED], tolerance = _MUST_DRAW, 0.0
    for _ in range(min(most, c.used[0])):
        k = c.used[0] - 1
        for other in range(c.used[0]):
            if c.rows[other, MOVED] > c.rows[k, MOVED]:
                k = other
        if c.rows[k, MOVED] <= tolerance:
            break
        _redraw(c, k, rules)
        i, j = int(c.rows[k, X]), int(c.rows[k, Y])
        west, east = min(west, i - REACH), max(east, i + REACH + 1)
        south, north = min(south, j - REACH), max(north, j + REACH + 1)
    return west, east, south, north


@kernel(like(CONTACTS, 0.0, 0.0), _nrt=False)
def chance_at(c: Contacts, x: float, y: float) -> float:
    """The chance that a place is in a zone of the contacts beside it, as last drawn."""
    chance = 0.0
    for k in range(c.used[0]):
        dx, dy = x - c.rows[k, X], y - c.rows[k, Y]
        if dx * dx + dy * dy < (4 * c.spacing) ** 2:
            chance = max(chance, tally(c.shapes, c.covered[k, LINK], c.chances[k], dx, dy, 0.0))
    return chance


@kernel(like(CONTACTS, *np.zeros((2, 2, 2), np.float32), (0,) * 4), _nrt=False)
def overlay(c: Contacts, chance: np.ndarray, penalty: np.ndarray, window: Window) -> None:
    """Over a window, the greatest chance and expected penalty that any contact gives a cell."""
    i0, i1, j0, j1 = window
    chance[i0:i1, j0:j1] = 0
    penalty[i0:i1, j0:j1] = 0
    for k in range(c.used[0]):
        if c.rows[k, REAL] < 2e-3:
            continue
        # A zone is met at its edge, so a mild one may well be worse further in. Above 1 a penalty
        # counts by its logarithm, so that no reading dwarfs the rest.
        met = c.rows[k, PENALTY]
        worst = np.float32(math.sqrt(met) if met < 1 else 1 + math.log(met))
        west, south = int(c.rows[k, X]) - REACH, int(c.rows[k, Y]) - REACH
        low, high = max(south, j0), min(south + 2 * REACH + 1, j1)
        for i in range(max(west, i0), min(west + 2 * REACH + 1, i1) if low < high else 0):
            drawn = c.pictures[k, i - west, low - south :]
            chances, penalties = chance[i, low:], penalty[i, low:]
            for j in range(high - low):
                chances[j] = max(chances[j], drawn[j])
                penalties[j] = max(penalties[j], drawn[j] * worst)
