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
    mean_velocity,
    respond,
    settled,
    unit,
    wind_felt,
)
from minimax_nav.vehicle.state import State

RATE, DELAY, LAG, MISFIT = range(4)  # the misfit is twice a log-likelihood, less the least
VX, VY, WIND_X, WIND_Y = range(4, 8)
_DRIFT_X, _DRIFT_Y, GUST = range(8, 11)  # unexplained velocity, summed over the last few windows
# The covariance of the wind and the error in the velocity. That error lies across the heading of a
# vehicle that turns. One that accelerates is alike along both axes, and uses only the first three.
_ERROR, _BOTH_X, WIND_XX, _BOTH_Y, _WIND_XY, WIND_YY = range(11, 17)
MOVED_X, MOVED_Y, _FELT, _LEFT, _CHANGE = range(17, 22)  # over this window
_EAST, _NORTH, _FOLLOW, _OFF_X, _OFF_Y = range(22, 27)  # working space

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
    bank[WIND_XX] = bank[WIND_YY] = UNKNOWN_WIND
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
        nx, ny = unit(-bank[VY, k], bank[VX, k]) if k >= STEERS * OF_A_KIND else (1.0, 0.0)
        bank[_BOTH_X, k] = -felt * (bank[WIND_XX, k] * nx + bank[_WIND_XY, k] * ny)
        bank[_BOTH_Y, k] = -felt * (bank[_WIND_XY, k] * nx + bank[WIND_YY, k] * ny)
        bank[_ERROR, k] = s.variance[2] / s.speed**2
        bank[_ERROR, k] -= felt * (bank[_BOTH_X, k] * nx + bank[_BOTH_Y, k] * ny)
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


@kernel(inline="always")
def _error(bank: np.ndarray, k: int) -> float:
    return bank[_ERROR, k] * bank[_LEFT, k] ** 2 + (_COARSENESS * bank[_CHANGE, k]) ** 2


@kernel(_nrt=False)
def _correct_accelerating(s: State, bank: np.ndarray, scatter: float, weight: float) -> None:
    """The Kalman step. It leaves in the offsets what it could not explain."""
    for row in range(STEERS * OF_A_KIND):
        k = np.uint64(row)
        off_x, off_y, felt = bank[_OFF_X, k], bank[_OFF_Y, k], bank[_FELT, k] / s.elapsed
        error, both = _error(bank, k), bank[_BOTH_X, k] * bank[_LEFT, k]
        wind = bank[WIND_XX, k] + scatter / _MEMORY**2
        with_error, with_wind = error + felt * both, both + felt * wind
        total = with_error + felt * with_wind + scatter
        scale = 1 / total
        misfit = (off_x * off_x + off_y * off_y) * scale + _log(total * total / scatter**2)
        bank[MISFIT, k] += weight * misfit
        bank[VX, k] += with_error * scale * off_x
        bank[VY, k] += with_error * scale * off_y
        bank[WIND_X, k] += with_wind * scale * off_x
        bank[WIND_Y, k] += with_wind * scale * off_y
        bank[_ERROR, k] = error - with_error * with_error * scale
        bank[_BOTH_X, k] = both - with_error * with_wind * scale
        bank[WIND_XX, k] = bank[WIND_YY, k] = wind - with_wind * with_wind * scale
        bank[_OFF_X, k], bank[_OFF_Y, k] = scatter * scale * off_x, scatter * scale * off_y


@kernel(_nrt=False)
def _correct_turning(s: State, bank: np.ndarray, scatter: float, weight: float) -> None:
    """The same, for vehicles whose error lies along the normal n of their heading."""
    for row in range((NOSE if s.described else STEERS) * OF_A_KIND, KINDS * OF_A_KIND):
        k = np.uint64(row)
        nx, ny = unit(-bank[MOVED_Y, k], bank[MOVED_X, k])
        error, left, fresh = _error(bank, k), bank[_LEFT, k], scatter / _MEMORY**2
        both_x, both_y = bank[_BOTH_X, k] * left, bank[_BOTH_Y, k] * left
        xx, xy, yy = bank[WIND_XX, k] + fresh, bank[_WIND_XY, k], bank[WIND_YY, k] + fresh
        # The covariances of the error and of each wind with the offset, and the offset's own.
        ex, ey = error * nx + both_x, error * ny + both_y
        ax, ay, bx, by = both_x * nx + xx, both_x * ny + xy, both_y * nx + xy, both_y * ny + yy
        sxx, sxy, syy = nx * ex + ax + scatter, nx * ey + ay, ny * ey + by + scatter
        total = sxx * syy - sxy * sxy
        scale = 1 / total
        ixx, ixy, iyy = syy * scale, -sxy * scale, sxx * scale
        off_x, off_y = bank[_OFF_X, k], bank[_OFF_Y, k]
        px, py = ixx * off_x + ixy * off_y, ixy * off_x + iyy * off_y
        bank[MISFIT, k] += weight * (off_x * px + off_y * py + _log(total / scatter**2))
        turned, vx, vy = ex * px + ey * py, bank[VX, k], bank[VY, k]
        bank[VX, k], bank[VY, k] = vx - turned * vy, vy + turned * vx
        bank[WIND_X, k] += ax * px + ay * py
        bank[WIND_Y, k] += bx * px + by * py
        gx, gy = ixx * ex + ixy * ey, ixy * ex + iyy * ey
        bank[_ERROR, k] = error - ex * gx - ey * gy
        bank[_BOTH_X, k], bank[_BOTH_Y, k] = both_x - ax * gx - ay * gy, both_y - bx * gx - by * gy
        gx, gy = ixx * ax + ixy * ay, ixy * ax + iyy * ay
        bank[WIND_XX, k], bank[_WIND_XY, k] = xx - ax * gx - ay * gy, xy - bx * gx - by * gy
        bank[WIND_YY, k] = yy - bx * (ixx * bx + ixy * by) - by * (ixy * bx + iyy * by)
        bank[_OFF_X, k], bank[_OFF_Y, k] = scatter * px, scatter * py


@kernel(inline="always")
def _note_gusts(s: State, bank: np.ndarray) -> None:
    noise = 3 * math.sqrt(s.noise) / (s.speed * s.elapsed)
    for row in rows(s):
        k = np.uint64(row)
        drift_x = bank[_DRIFT_X, k] = _KEPT * bank[_DRIFT_X, k] + bank[_OFF_X, k]
        drift_y = bank[_DRIFT_Y, k] = _KEPT * bank[_DRIFT_Y, k] + bank[_OFF_Y, k]
        thrown = (math.sqrt(drift_x * drift_x + drift_y * drift_y) - noise) * (1 - _KEPT)
        bank[GUST, k] = max(bank[GUST, k] * _GUST_DECAY, thrown)
        _begin_window(bank, k)


@kernel(inline="always")
def _resample(s: State, bank: np.ndarray) -> int:
    """A vehicle that is refuted starts again from the best, which is returned."""
    best = s.row
    for k in rows(s):
        if bank[MISFIT, k] < bank[MISFIT, best]:
            best = k
    least, wind = bank[MISFIT, best], (bank[WIND_XX, best] + bank[WIND_YY, best]) / 2
    for k in rows(s):
        bank[MISFIT, k] = min(bank[MISFIT, k] - least, REFUTED)
    for field in range(VX, WIND_YY + 1):
        value = bank[field, best] if field <= _ERROR else wind * (field in (WIND_XX, WIND_YY))
        for row in rows(s):
            k = np.uint64(row)
            bank[field, k] = value if bank[MISFIT, k] == REFUTED else bank[field, k]
    return best


@kernel(_nrt=False)
def score(s: State, bank: np.ndarray, vx: float, vy: float) -> None:
    """Weigh every vehicle by the real one's mean velocity over the window that has ended."""
    scatter = max(s.scatter[0], 2 * s.noise / (s.speed * s.elapsed) ** 2, _LEAST_SCATTER)
    least, scale = math.inf, 1 / s.elapsed
    for k in rows(s):
        bank[_OFF_X, k] = vx - (bank[MOVED_X, k] + bank[_FELT, k] * bank[WIND_X, k]) * scale
        bank[_OFF_Y, k] = vy - (bank[MOVED_Y, k] + bank[_FELT, k] * bank[WIND_Y, k]) * scale
        least = min(least, bank[_OFF_X, k] ** 2 + bank[_OFF_Y, k] ** 2)
    if least > 16 * scatter:
        # None foresaw it. In a manoeuvre, it has turned the other way. At the start of steady
        # flight, the weather has changed since it last flew.
        weather = min(least, 4 * UNKNOWN_WIND) * (s.windows <= 2 and bank[_LEFT, s.row] < 0.5)
        for k in rows(s):
            bank[_ERROR, k] += least
            bank[WIND_XX, k] += weather
            bank[WIND_YY, k] += weather
    weight = scatter / max(scatter, s.scatter[1])  # gusts that last are fewer pieces of evidence
    if s.first_kind == HOVERS:
        _correct_accelerating(s, bank, scatter, weight)
    if s.last_kind == COURSE:
        _correct_turning(s, bank, scatter, weight)
    _note_gusts(s, bank)
    best = _resample(s, bank)

    s.seen += 1
    gain = 1 / min(s.seen + 1, _MEMORY)
    drift = (bank[_DRIFT_X, best] ** 2 + bank[_DRIFT_Y, best] ** 2) * (1 - _KEPT**2)
    s.scatter[0] += gain * ((bank[_OFF_X, best] ** 2 + bank[_OFF_Y, best] ** 2) / 2 - s.scatter[0])
    s.scatter[1] += gain * (drift / 2 - s.scatter[1])
