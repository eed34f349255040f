"""The zones that have been met. A contact is a place with an alarm, and the shapes that fit it.

Each of a fixed sample of shapes through the contact is weighed by Bayes's rule: down for the clear
passes that it covers, and up for the alarms. "No zone at all" competes with them, so a false alarm
fades by itself. Positions are in evidence cells.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.jit import kernel, like, quick_exp
from minimax_nav.mapping.cells import ALARM, CLEAR, COUNT, X, Y
from minimax_nav.mapping.shapes import PRIOR, paint, reaches, tally

REACH = 36  # cells from a contact within which its shapes are weighed and drawn
MOST = 512  # contacts; then the least real gives way
LINK = 2  # a shape covers CLEAR passes, ALARM passes, and other contacts
# A contact's row: its worst penalty, X, Y, the chance that it is real, how much chance has moved
# between its shapes since they were drawn, its alarms, and the clear passes expected in its zone.
PENALTY, REAL, MOVED, ALARMS, MISSES = 0, 3, 4, 5, 6
_MUST_DRAW = 1e3

Window = tuple[int, int, int, int]  # west, east, south and north, as slices take them


class Weights(NamedTuple):
    """The first four are log-odds."""

    clear: float  # for a shape, of a clear pass that it covers
    alarm: float
    link: float
    no_zone: float
    misfit: float  # these are as in `Tuning`
    least_misfit: float


class Contacts(NamedTuple):
    shapes: np.ndarray
    reaching: np.ndarray  # [distance]: how many of the first shapes may go so far
    used: np.ndarray  # how many rows are
    rows: np.ndarray
    covered: np.ndarray  # [contact, CLEAR, ALARM or LINK, shape]
    chances: np.ndarray  # [contact, shape]
    pictures: np.ndarray  # [contact]: the chance that each cell round it is in its zone
    terms: np.ndarray  # [2, shape]: working space
    spacing: float  # alarms this near to a contact are its own

    @classmethod
    def none(cls, shapes: np.ndarray, spacing: float, room: int = MOST) -> "Contacts":
        count, side = shapes.shape[1], 2 * REACH + 1
        return cls(
            shapes,
            (reaches(shapes) >= np.arange(REACH + 1)[:, None]).sum(axis=1),
            np.zeros(1, np.int64),
            np.zeros((room, 7)),
            np.empty((room, 3, count), np.float32),
            np.empty((room, count), np.float32),
            np.empty((room, side, side), np.float32),
            np.empty((2, count), np.float32),
            spacing,
        )


CONTACTS = Contacts.none(np.ones((6, 2), np.float32), 0.0, 2)
_WEIGHTS = Weights(*[0.0] * 6)


@kernel(_nrt=False)
def _weigh(c: Contacts, k: int, kind: int, x: float, y: float, amount: float) -> None:
    """Tell contact `k` of `amount` more of one kind of evidence at a place."""
    dx, dy = x - c.rows[k, X], y - c.rows[k, Y]
    reach = c.spacing if kind == ALARM else REACH
    if dx * dx + dy * dy < reach * reach:
        count = c.reaching[min(int(math.sqrt(dx * dx + dy * dy)), REACH)]
        chance = tally(c.shapes, c.covered[k, kind, :count], c.chances[k], dx, dy, amount)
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
def meet(c: Contacts, cells: np.ndarray, x: float, y: float, alarms: float, penalty: float) -> None:
    """Give an alarm, already counted in `cells`, to the contact beside it or to a new one."""
    k = c.used[0] - 1  # the one to give way
    for other in range(c.used[0]):
        if (x - c.rows[other, X]) ** 2 + (y - c.rows[other, Y]) ** 2 < c.spacing**2:
            rises = penalty > 1.1 * c.rows[other, PENALTY]  # so how bad it gets is not known
            c.rows[other, PENALTY] = max(c.rows[other, PENALTY], penalty, 1.0 * rises)
            c.rows[other, ALARMS] += alarms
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
    c.rows[k, ALARMS] = alarms
    for i in range(max(int(x) - REACH, 0), min(int(x) + REACH + 1, cells.shape[0])):
        for j in range(max(int(y) - REACH, 0), min(int(y) + REACH + 1, cells.shape[1])):
            if cells[i, j, CLEAR, COUNT] + cells[i, j, ALARM, COUNT] > 0:
                weigh_cell(c, k, cells, i, j, 1.0)
    _link(c, k, 1.0)
    c.rows[k, MOVED] += 2 * _MUST_DRAW


@kernel(inline="always")
def _tempered(passes: Any, misfit: float) -> Any:
    return passes / math.sqrt(np.float32(1) + np.float32(misfit) * passes)


@kernel(inline="always")
def _sum(values: np.ndarray) -> Any:
    """Kept apart from the terms, since a loop that adds them up cannot work on several at once."""
    total = np.float32(1e-30)
    for s in range(len(values)):
        total += values[s]
    return total


@kernel(_nrt=False)
def _infer(c: Contacts, k: int, w: Weights) -> None:
    """Weigh a contact's shapes against each other, and then all of them against no zone."""
    chances, covered, best = c.chances[k], c.covered[k], np.float32(w.no_zone)
    clear, zero = np.float32(w.clear), np.float32(0)
    for s in range(len(chances)):
        odds = clear * _tempered(max(covered[CLEAR, s], zero), w.misfit)
        odds += np.float32(w.link) * math.sqrt(max(covered[LINK, s], zero))
        chances[s] = c.shapes[PRIOR, s] + odds + np.float32(w.alarm) * covered[ALARM, s]
    for s in range(len(chances)):
        best = max(best, chances[s])
    for s in range(len(chances)):
        chances[s] = quick_exp(chances[s] - best)
    zones, missed = c.terms[0], c.terms[1]
    for s in range(len(chances)):
        passes, links = max(covered[CLEAR, s], zero), max(covered[LINK, s], zero)
        # Whether there is a zone at all does not hang on its outline, so there both the clear
        # passes and the other contacts count nearly in full.
        rest = clear * (_tempered(passes, w.least_misfit) - _tempered(passes, w.misfit))
        rest += np.float32(w.link) * (links - math.sqrt(links))
        zones[s] = chances[s] * quick_exp(rest)
        missed[s] = chances[s] * passes / (np.float32(1) + links)  # one zone's contacts share them
    total, zone, misses = _sum(chances), _sum(zones), _sum(missed)
    real = zone / (zone + math.exp(w.no_zone - best))
    scale = np.float32(real / total)
    for s in range(len(chances)):
        chances[s] *= scale
    c.rows[k, REAL], c.rows[k, MISSES] = real, misses * scale


@kernel(like(CONTACTS, _WEIGHTS), _nrt=False)
def infer_all(c: Contacts, weights: Weights) -> None:
    """As `redraw` does, without the pictures."""
    for k in range(c.used[0]):
        _infer(c, k, weights)


@kernel(like(CONTACTS), _nrt=False, direct=True)
def in_zones(c: Contacts) -> tuple[float, float]:
    """How many alarms, and how many clear passes, are expected to have been in the zones met."""
    hits = misses = 0.0
    for k in range(c.used[0]):
        hits += c.rows[k, REAL] * c.rows[k, ALARMS]
        misses += c.rows[k, MISSES]
    return hits, misses


@kernel(like(CONTACTS, 0, 0.0, _WEIGHTS), _nrt=False, direct=True)
def redraw(c: Contacts, most: int, tolerance: float, weights: Weights) -> Window:
    """Bring up to date the `most` contacts that have moved furthest, beyond `tolerance`.

    A negative tolerance takes every contact.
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
        _infer(c, k, weights)
        x, y, c.rows[k, MOVED] = c.rows[k, X], c.rows[k, Y], 0.0
        paint(c.shapes, c.chances[k], REACH + x % 1, REACH + y % 1, c.pictures[k])
        i, j = int(x), int(y)
        west, east = min(west, i - REACH), max(east, i + REACH + 1)
        south, north = min(south, j - REACH), max(north, j + REACH + 1)
    return west, east, south, north


@kernel(like(CONTACTS, 0.0, 0.0), _nrt=False, direct=True)
def chance_at(c: Contacts, x: float, y: float) -> float:
    """The chance that a place is in a zone of the contacts beside it, as last drawn."""
    chance = 0.0
    for k in range(c.used[0]):
        dx, dy = x - c.rows[k, X], y - c.rows[k, Y]
        if dx * dx + dy * dy < (4 * c.spacing) ** 2:
            chance = max(chance, tally(c.shapes, c.covered[k, LINK], c.chances[k], dx, dy, 0.0))
    return chance


@kernel(like(CONTACTS, *np.zeros((2, 2, 2), np.float32), (0,) * 4), _nrt=False, direct=True)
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
