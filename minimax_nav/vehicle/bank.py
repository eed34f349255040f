"""A bank of simple vehicles that follow the same commands as the real one. `misfit` scores them."""

import math
from typing import Any

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.vehicle.commands import mean_command
from minimax_nav.vehicle.dynamics import (
    COURSE,
    DRIFTS,
    HOVERS,
    KINDS,
    NOSE,
    STEERS,
    mean_velocity,
    respond,
    settled,
    unit,
    wind_felt,
)
from minimax_nav.vehicle.state import State

SHARES = (0.12, 0.2, 0.3, 0.42, 0.55, 0.7, 0.85, 1.0, 1.2, 1.5, 1.9, 2.5, 3.4, 4.8, 8.0, 1e4)
USUAL_LAG = 0.25  # s
# Each way of answering: a share of the nominal delay, further seconds of delay, and the lag.
_ANSWERS = (
    (1.0, 0.0, USUAL_LAG),
    (0.0, 0.0, 0.0),
    (0.0, 0.0, USUAL_LAG),
    (0.5, 0.0, USUAL_LAG),
    (1.0, 0.45, USUAL_LAG),
    (1.0, 1.2, USUAL_LAG),
    (1.0, 0.0, 0.55),
    (0.5, 0.0, 1.1),
    (0.3, 0.0, 2.0),
    (0.2, 0.0, 3.5),
)
_RATES = len(SHARES)
OF_A_KIND = len(_ANSWERS) * _RATES
_ROWS = KINDS * OF_A_KIND
LONGEST_EXTRA_DELAY = 1.2

SUBSTEP = 0.34  # s, at most
UNKNOWN_WIND, FIRST_SCATTER = 0.25**2, 0.1**2
REFUTED = 60.0  # misfit is capped here, so that a vehicle that has changed is soon believed

_FIELDS = (
    "rate delay lag",
    "misfit",  # twice a log-likelihood, less the least
    "vx vy wind_x wind_y",
    "gust_x gust_y",  # the velocity that it left unexplained in the last window
    "drift_x drift_y gust",  # that, summed over the last few; and its peak
    # The covariance of the wind and the error in the velocity. That error lies across the heading
    # of a vehicle that turns. One that accelerates is alike along both axes, and uses only x.
    "error both_x both_y wind_xx wind_xy wind_yy",
    "moved_x moved_y felt left change",  # over this window
    "off_x off_y",  # working space
)
# One record of arrays, whose fixed layout lets a loop run on several rows at once.
_BANK = np.dtype([(name, "f8", (_ROWS,)) for name in " ".join(_FIELDS).split()], align=True)
_CACHE_LINE = 64  # bytes; those loops are slower where their rows straddle two

Bank = Any  # the record
Command = tuple[float, float, float]  # east, north, and the share of it that a step covers


def new_bank(rate: float, delay: float, described: bool) -> np.ndarray:
    """Round a nominal rate and delay, which are those of row `SHARES.index(1)` of each kind."""
    space = np.zeros(_BANK.itemsize + _CACHE_LINE, np.uint8)
    banks = np.ndarray(1, (np.record, _BANK), space, -space.ctypes.data % _CACHE_LINE)
    shares, extras, lags = np.tile(np.repeat(_ANSWERS, _RATES, axis=0), (KINDS, 1)).T
    if described:  # a lag is no part of a description, and comes on top of its delay
        shares[lags > USUAL_LAG] = 1.0
    banks["rate"] = rate * np.resize(SHARES, _ROWS)
    banks["delay"], banks["lag"] = shares * delay + extras, lags
    banks["wind_xx"] = banks["wind_yy"] = UNKNOWN_WIND
    return banks


BANKS = new_bank(1.0, 0.0, False)


@kernel(inline="always")
def rows(s: State) -> range:
    return range(s.first_kind * OF_A_KIND, (s.last_kind + 1) * OF_A_KIND)


@kernel(inline="always")
def begin_window(bank: Bank, k: Any) -> None:
    bank.moved_x[k] = bank.moved_y[k] = bank.felt[k] = bank.change[k] = 0.0
    bank.left[k] = 1.0


@kernel(_nrt=False)
def seed(s: State, bank: Bank) -> None:
    """Give every vehicle the velocity that the tracker has seen."""
    for k in rows(s):
        felt = wind_felt(k // OF_A_KIND, s.now.vx, s.now.vy)
        bank.vx[k] = s.now.vx - felt * bank.wind_x[k]
        bank.vy[k] = s.now.vy - felt * bank.wind_y[k]
        nx, ny = unit(-bank.vy[k], bank.vx[k]) if k >= STEERS * OF_A_KIND else (1.0, 0.0)
        bank.both_x[k] = -felt * (bank.wind_xx[k] * nx + bank.wind_xy[k] * ny)
        bank.both_y[k] = -felt * (bank.wind_xy[k] * nx + bank.wind_yy[k] * ny)
        bank.error[k] = s.variance[2] / s.speed**2
        bank.error[k] -= felt * (bank.both_x[k] * nx + bank.both_y[k] * ny)
        bank.drift_x[k] = bank.drift_y[k] = bank.gust_x[k] = bank.gust_y[k] = 0.0
        begin_window(bank, k)


@kernel(inline="always")
def _advance(bank: Bank, kind: int, first: int, command: Command, seconds: float) -> None:
    """The vehicles of one kind that have one way of answering, and so differ only in their rate."""
    (east, north, follow), lag = command, bank.lag[first]
    # No row has just the right rate, delay and lag, and a change of velocity shows that up.
    sloppy = 0.8 * min(lag + 0.5 * bank.delay[first], 4.0)
    for row in range(_RATES):
        k = np.uint64(kind * OF_A_KIND + first + row)
        vx, vy = bank.vx[k], bank.vy[k]
        wind_x, wind_y, most = bank.wind_x[k], bank.wind_y[k], bank.rate[k] * seconds
        ax, ay, left = respond(kind, vx, vy, east, north, wind_x, wind_y, follow, most)
        mean_x, mean_y = mean_velocity(vx, ax, lag), mean_velocity(vy, ay, lag)
        bank.vx[k], bank.vy[k] = ax, ay
        bank.moved_x[k] += mean_x * seconds
        bank.moved_y[k] += mean_y * seconds
        bank.felt[k] += wind_felt(kind, mean_x, mean_y) * seconds
        bank.left[k] *= left
        bank.change[k] += (0.8 if left == 1 else sloppy) * (abs(ax - vx) + abs(ay - vy))


@kernel(_nrt=False)
def advance(s: State, bank: Bank, commands: np.ndarray, seconds: float) -> None:
    """Fly every vehicle through the last `seconds` of the commands."""
    count = min(math.ceil(seconds / SUBSTEP), 6)
    step = seconds / count
    for first in range(0, OF_A_KIND, _RATES):
        follow = settled(step, bank.lag[first])
        for done in range(count):
            east, north = mean_command(commands, bank.delay[first] + seconds - done * step, step)
            command = east, north, follow
            # Each kind by name, so that its loop has no branch and runs on several rows at once.
            if s.first_kind == HOVERS:
                _advance(bank, HOVERS, first, command, step)
            if not s.described:
                _advance(bank, DRIFTS, first, command, step)
                _advance(bank, STEERS, first, command, step)
            if s.last_kind == COURSE:
                _advance(bank, NOSE, first, command, step)
                _advance(bank, COURSE, first, command, step)
