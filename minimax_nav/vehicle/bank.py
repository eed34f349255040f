"""A bank of simple vehicles that follow the same commands as the real one.

Each has a small Kalman filter, with which it explains what it cannot predict by an error in its
own velocity and by a wind of its own. What is left is its misfit. The bank is `[field, row]`.
"""

import math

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
    can_stop,
    mean_velocity,
    respond,
    settled,
    unit,
    wind_felt,
)
from minimax_nav.vehicle.state import State

RATE, DELAY, LAG, MISFIT = range(4)  # the misfit is twice a log-likelihood, less the least
VX, VY, WIND_X, WIND_Y = range(4, 8)
_ERROR, _BOTH, WIND_VARIANCE = range(8, 11)  # the covariance of the velocity's error and the wind
_DRIFT_X, _DRIFT_Y, GUST = range(11, 14)  # unexplained velocity, summed over the last few windows
MOVED_X, MOVED_Y, _FELT, _LEFT, _CHANGE = range(14, 19)  # over this window
_EAST, _NORTH, _FOLLOW, _OFF_X, _OFF_Y = range(19, 24)  # working space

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
LONGEST_EXTRA_DELAY = 1.2

SUBSTEP = 0.34  # s, at most
UNKNOWN_WIND = 0.25**2
REFUTED = 60.0  # misfit is capped here, so that a vehicle that has changed is soon believed
_COARSENESS = 0.1  # of a change of velocity; no row has just the right rate
_MEMORY = 60  # windows over which the wind and the scatter are averaged
_LEAST_SCATTER = 0.02**2
_KEPT = 0.7  # of the drift, each window
_GUST_DECAY = 0.997  # a window; so even the worst gust fades


def new_bank(rate: float, delay: float) -> np.ndarray:
    """Round a nominal rate and delay, which are those of row `SHARES.index(1)` of each kind."""
    bank = np.zeros((_OFF_Y + 1, KINDS, len(_ANSWERS), _RATES))
    shares, extras, lags = np.transpose(_ANSWERS)[..., None]
    bank[RATE], bank[DELAY], bank[LAG] = np.multiply(SHARES, rate), shares * delay + extras, lags
    bank[WIND_VARIANCE] = UNKNOWN_WIND
    return bank.reshape(len(bank), -1)


@kernel(inline="always")
def rows(s: State) -> range:
    return range(s.first_kind * OF_A_KIND, (s.last_kind + 1) * OF_A_KIND)


@kernel(inline="always")
def _begin_window(bank: np.ndarray, k: int) -> None:
    bank[MOVED_X, k] = bank[MOVED_Y, k] = bank[_FELT, k] = bank[_CHANGE, k] = 0.0
    bank[_LEFT, k] = 1.0


@kernel(_nrt=False)
def seed(s: State, bank: np.ndarray) -> None:
    """Give every vehicle the velocity that the tracker has seen."""
    for k in rows(s):
        felt = wind_felt(k // OF_A_KIND, s.now.vx, s.now.vy)
        bank[VX, k] = s.now.vx - felt * bank[WIND_X, k]
        bank[VY, k] = s.now.vy - felt * bank[WIND_Y, k]
        bank[_BOTH, k] = -felt * bank[WIND_VARIANCE, k]
        bank[_ERROR, k] = s.variance[2] / s.speed**2 - felt * bank[_BOTH, k]
        bank[_DRIFT_X, k] = bank[_DRIFT_Y, k] = 0.0
        _begin_window(bank, k)


@kernel(inline="always")
def _advance(bank: np.ndarray, kind: int, seconds: float) -> None:
    for row in range(OF_A_KIND):
        k = np.uint64(kind * OF_A_KIND + row)
        vx, vy, lag = bank[VX, k], bank[VY, k], bank[LAG, k]
        east, north, follow = bank[_EAST, row], bank[_NORTH, row], bank[_FOLLOW, row]
        wind_x, wind_y, most = bank[WIND_X, k], bank[WIND_Y, k], bank[RATE, k] * seconds
        ax, ay, left = respond(kind, vx, vy, east, north, wind_x, wind_y, follow, most)
        mean_x, mean_y = mean_velocity(vx, ax, lag), mean_velocity(vy, ay, lag)
        bank[VX, k], bank[VY, k] = ax, ay
        bank[MOVED_X, k] += mean_x * seconds
        bank[MOVED_Y, k] += mean_y * seconds
        bank[_FELT, k] += wind_felt(kind, mean_x, mean_y) * seconds
        bank[_LEFT, k] *= left
        bank[_CHANGE, k] += (left == 1) * min(most, 1.0)


@kernel(_nrt=False)
def advance(s: State, bank: np.ndarray, commands: np.ndarray, seconds: float) -> None:
    """Fly every vehicle through the last `seconds` of the commands."""
    count = min(math.ceil(seconds / SUBSTEP), 6)
    step = seconds / count
    for done in range(count):
        for first in range(0, OF_A_KIND, _RATES):
            east, north = mean_command(commands, bank[DELAY, first] + seconds - done * step, step)
            follow = settled(step, bank[LAG, first])
            for k in range(first, first + _RATES):
                bank[_EAST, k], bank[_NORTH, k], bank[_FOLLOW, k] = east, north, follow
        # Each kind by name, so that its loop has no branch and runs on several rows at once.
        if s.first_kind == HOVERS:
            _advance(bank, HOVERS, step)
            _advance(bank, DRIFTS, step)
        if not s.described:
            _advance(bank, STEERS, step)
        if s.last_kind == COURSE:
            _advance(bank, NOSE, step)
            _advance(bank, COURSE, step)


@kernel(inline="always")
def _log(x: float) -> float:
    """Near enough from 1 to 100, and it runs on several rows at once."""
    root = math.sqrt(math.sqrt(x))
    return 2 * (root - 1 / root)


@kernel(_nrt=False)
def _correct(s: State, bank: np.ndarray, kind: int, scatter: float) -> None:
    """The Kalman step. A vehicle that keeps its speed has no error along its heading."""
    turns, weight = not can_stop(kind), scatter / max(scatter, s.scatter[1])
    noise = 3 * math.sqrt(s.noise) / (s.speed * s.elapsed)
    for row in range(OF_A_KIND):
        k = np.uint64(kind * OF_A_KIND + row)
        off_x, off_y, left = bank[_OFF_X, k], bank[_OFF_Y, k], bank[_LEFT, k]
        felt, wind = bank[_FELT, k] / s.elapsed, bank[WIND_VARIANCE, k] + scatter / _MEMORY**2
        error = bank[_ERROR, k] * left * left + (_COARSENESS * bank[_CHANGE, k]) ** 2
        both = bank[_BOTH, k] * left
        with_error, with_wind = error + felt * both, both + felt * wind
        total, plain = with_error + felt * with_wind + scatter, wind + scatter
        to_total, to_plain = 1 / total, 1 / plain

        hx, hy = unit(bank[VX, k], bank[VY, k])
        along = (off_x * hx + off_y * hy) * turns
        rest_x, rest_y = off_x - along * hx, off_y - along * hy
        misfit = (rest_x * rest_x + rest_y * rest_y) * to_total + along * along * to_plain
        bank[MISFIT, k] += weight * (
            misfit + _log(total * (plain if turns else total) / scatter**2)
        )
        bank[VX, k] += with_error * to_total * rest_x
        bank[VY, k] += with_error * to_total * rest_y
        bank[WIND_X, k] += with_wind * to_total * rest_x + wind * to_plain * along * hx
        bank[WIND_Y, k] += with_wind * to_total * rest_y + wind * to_plain * along * hy
        bank[_ERROR, k] = error - with_error * with_error * to_total
        bank[_BOTH, k] = both - with_error * with_wind * to_total
        bank[WIND_VARIANCE, k] = wind - with_wind * with_wind * to_total

        unexplained, unexplained_along = scatter * to_total, scatter * to_plain * along
        off_x = bank[_OFF_X, k] = unexplained * rest_x + unexplained_along * hx
        off_y = bank[_OFF_Y, k] = unexplained * rest_y + unexplained_along * hy
        drift_x = bank[_DRIFT_X, k] = _KEPT * bank[_DRIFT_X, k] + off_x
        drift_y = bank[_DRIFT_Y, k] = _KEPT * bank[_DRIFT_Y, k] + off_y
        thrown = (math.sqrt(drift_x * drift_x + drift_y * drift_y) - noise) * (1 - _KEPT)
        bank[GUST, k] = max(bank[GUST, k] * _GUST_DECAY, thrown)
        _begin_window(bank, k)


@kernel(_nrt=False)
def score(s: State, bank: np.ndarray, vx: float, vy: float) -> None:
    """Weigh every vehicle by the real one's mean velocity over the window that has ended."""
    scatter = max(s.scatter[0], 2 * s.noise / (s.speed * s.elapsed) ** 2, _LEAST_SCATTER)
    least, scale = math.inf, 1 / s.elapsed
    for k in rows(s):
        bank[_OFF_X, k] = vx - (bank[MOVED_X, k] + bank[_FELT, k] * bank[WIND_X, k]) * scale
        bank[_OFF_Y, k] = vy - (bank[MOVED_Y, k] + bank[_FELT, k] * bank[WIND_Y, k]) * scale
    if s.windows == 1:  # the weather may have changed since it last flew
        for k in rows(s):
            if bank[MISFIT, k] < 1:
                least = min(least, bank[_OFF_X, k] ** 2 + bank[_OFF_Y, k] ** 2)
        for k in rows(s):
            bank[WIND_VARIANCE, k] += least * (25 * scatter < least < math.inf)
    for kind in range(s.first_kind, s.last_kind + 1):
        _correct(s, bank, kind, scatter)

    best = s.row
    for k in rows(s):
        if bank[MISFIT, k] < bank[MISFIT, best]:
            best = k
    least = bank[MISFIT, best]
    for k in rows(s):
        bank[MISFIT, k] = min(bank[MISFIT, k] - least, REFUTED)
    for field in range(VX, GUST + 1):  # one that is lost starts again from the best
        value = bank[field, best]
        for k in rows(s):
            bank[field, k] = value if bank[MISFIT, k] == REFUTED else bank[field, k]

    s.seen += 1
    gain = 1 / min(s.seen + 1, _MEMORY)
    drift = (bank[_DRIFT_X, best] ** 2 + bank[_DRIFT_Y, best] ** 2) * (1 - _KEPT**2)
    s.scatter[0] += gain * ((bank[_OFF_X, best] ** 2 + bank[_OFF_Y, best] ** 2) / 2 - s.scatter[0])
    s.scatter[1] += gain * (drift / 2 - s.scatter[1])
