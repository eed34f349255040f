"""How well each of the bank's vehicles fits the real one.

Each has a small Kalman filter, with which it explains what it cannot predict by an error in its
own velocity and by a wind of its own. What is left is its misfit.
"""

import math
from typing import Any

import numpy as np

from minimax_nav.jit import kernel
from minimax_nav.vehicle.bank import OF_A_KIND, REFUTED, Bank, begin_window, rows
from minimax_nav.vehicle.dynamics import COURSE, DRIFTS, HOVERS, KINDS, NOSE, STEERS, unit
from minimax_nav.vehicle.state import SUCCESSIVE, WINDOW, State

_COARSENESS = 0.1  # of a change of velocity
_MEMORY = 60  # windows over which the wind and the scatter are averaged
_LEAST_SCATTER = 0.02**2
_LEAST_VEERING = 0.0015
_MOST_LASTING = 0.85  # of a gust, from one window to the next
_SURPRISE = 4.0  # deviations
_KEPT = 0.7  # of the drift, each window
_GUST_DECAY = 0.99  # a window; so even the worst gust fades


@kernel(inline="always")
def _doubt(x: float) -> float:
    """The price of doubt: about log x from 2 to 100, in a form that runs on several rows at once.

    The little that steady flight leaves is free, or over the hours it would add up to evidence.
    """
    root = math.sqrt(math.sqrt(x))
    return max(2 * (root - 1 / root) - 0.4, 0.0)


@kernel(inline="always")
def _renewal(scatter: float) -> float:
    """The variance of the wind's change in a window."""
    return max(scatter / _MEMORY**2, _LEAST_VEERING**2)


@kernel(inline="always")
def _error(bank: Bank, k: Any) -> float:
    return bank.error[k] * bank.left[k] ** 2 + (_COARSENESS * bank.change[k]) ** 2


@kernel(_nrt=False)
def _correct_accelerating(s: State, bank: Bank, scatter: float, weight: float) -> None:
    """The Kalman step. It leaves in the offsets what it could not explain."""
    to_mean = 1 / s.elapsed
    for row in range((DRIFTS if s.described else STEERS) * OF_A_KIND):
        k = np.uint64(row)
        off_x, off_y, felt = bank.off_x[k], bank.off_y[k], bank.felt[k] * to_mean
        error, both = _error(bank, k), bank.both_x[k] * bank.left[k]
        wind = bank.wind_xx[k] + _renewal(scatter)
        with_error, with_wind = error + felt * both, both + felt * wind
        total = with_error + felt * with_wind + scatter
        scale = 1 / total
        misfit = (off_x * off_x + off_y * off_y) * scale + _doubt(total * total / scatter**2)
        bank.misfit[k] += weight * misfit
        bank.vx[k] += with_error * scale * off_x
        bank.vy[k] += with_error * scale * off_y
        bank.wind_x[k] += with_wind * scale * off_x
        bank.wind_y[k] += with_wind * scale * off_y
        bank.error[k] = error - with_error * with_error * scale
        bank.both_x[k] = both - with_error * with_wind * scale
        bank.wind_xx[k] = bank.wind_yy[k] = wind - with_wind * with_wind * scale
        bank.off_x[k], bank.off_y[k] = scatter * scale * off_x, scatter * scale * off_y


@kernel(_nrt=False)
def _correct_turning(s: State, bank: Bank, scatter: float, weight: float) -> None:
    """The same, for vehicles whose error lies along the normal n of their heading."""
    for row in range((NOSE if s.described else STEERS) * OF_A_KIND, KINDS * OF_A_KIND):
        k = np.uint64(row)
        nx, ny = unit(-bank.moved_y[k], bank.moved_x[k])
        error, left, fresh = _error(bank, k), bank.left[k], _renewal(scatter)
        both_x, both_y = bank.both_x[k] * left, bank.both_y[k] * left
        xx, xy, yy = bank.wind_xx[k] + fresh, bank.wind_xy[k], bank.wind_yy[k] + fresh
        # An autopilot that holds a course crabs a crosswind away, so that it cannot be seen.
        crab = (left - 1) * (row >= COURSE * OF_A_KIND)
        across_x, across_y = crab * (xx * nx + xy * ny), crab * (xy * nx + yy * ny)
        error += crab * ((2 * both_x + across_x) * nx + (2 * both_y + across_y) * ny)
        both_x, both_y = both_x + across_x, both_y + across_y
        # The covariances of the error and of each wind with the offset, and the offset's own.
        ex, ey = error * nx + both_x, error * ny + both_y
        ax, ay, bx, by = both_x * nx + xx, both_x * ny + xy, both_y * nx + xy, both_y * ny + yy
        sxx, sxy, syy = nx * ex + ax + scatter, nx * ey + ay, ny * ey + by + scatter
        total = sxx * syy - sxy * sxy
        scale = 1 / total
        ixx, ixy, iyy = syy * scale, -sxy * scale, sxx * scale
        off_x, off_y = bank.off_x[k], bank.off_y[k]
        px, py = ixx * off_x + ixy * off_y, ixy * off_x + iyy * off_y
        bank.misfit[k] += weight * (off_x * px + off_y * py + _doubt(total / scatter**2))
        turned, vx, vy = ex * px + ey * py, bank.vx[k], bank.vy[k]
        bank.vx[k], bank.vy[k] = vx - turned * vy, vy + turned * vx
        bank.wind_x[k] += ax * px + ay * py
        bank.wind_y[k] += bx * px + by * py
        gx, gy = ixx * ex + ixy * ey, ixy * ex + iyy * ey
        bank.error[k] = error - ex * gx - ey * gy
        bank.both_x[k], bank.both_y[k] = both_x - ax * gx - ay * gy, both_y - bx * gx - by * gy
        gx, gy = ixx * ax + ixy * ay, ixy * ax + iyy * ay
        bank.wind_xx[k], bank.wind_xy[k] = xx - ax * gx - ay * gy, xy - bx * gx - by * gy
        bank.wind_yy[k] = yy - bx * (ixx * bx + ixy * by) - by * (ixy * bx + iyy * by)
        bank.off_x[k], bank.off_y[k] = scatter * px, scatter * py


@kernel(inline="always")
def _note_gusts(s: State, bank: Bank, lasting: float) -> None:
    noise = 3 * math.sqrt(s.noise) / (s.speed * s.elapsed)
    for row in rows(s):
        k = np.uint64(row)
        gust_x = bank.gust_x[k] = lasting * bank.gust_x[k] + bank.off_x[k]
        gust_y = bank.gust_y[k] = lasting * bank.gust_y[k] + bank.off_y[k]
        drift_x = bank.drift_x[k] = _KEPT * bank.drift_x[k] + gust_x
        drift_y = bank.drift_y[k] = _KEPT * bank.drift_y[k] + gust_y
        thrown = (math.sqrt(drift_x * drift_x + drift_y * drift_y) - noise) * (1 - _KEPT)
        bank.gust[k] = max(bank.gust[k] * _GUST_DECAY, thrown)
        begin_window(bank, k)


@kernel(inline="always")
def _resample(s: State, bank: Bank) -> int:
    """A vehicle that is refuted starts again from the best, which is returned."""
    best, least = s.row, bank.misfit[s.row]
    for row in rows(s):
        if bank.misfit[np.uint64(row)] < least:
            best, least = row, bank.misfit[np.uint64(row)]
    wind = (bank.wind_xx[best] + bank.wind_yy[best]) / 2
    vx, vy, wind_x, wind_y = bank.vx[best], bank.vy[best], bank.wind_x[best], bank.wind_y[best]
    drift_x, drift_y, gust = bank.drift_x[best], bank.drift_y[best], bank.gust[best]
    error, gust_x, gust_y = bank.error[best], bank.gust_x[best], bank.gust_y[best]
    for row in rows(s):
        k = np.uint64(row)
        bank.misfit[k] = min(bank.misfit[k] - least, REFUTED)
        if bank.misfit[k] == REFUTED:
            bank.vx[k], bank.vy[k], bank.wind_x[k], bank.wind_y[k] = vx, vy, wind_x, wind_y
            bank.drift_x[k], bank.drift_y[k], bank.gust[k] = drift_x, drift_y, gust
            bank.error[k], bank.wind_xx[k], bank.wind_yy[k] = error, wind, wind
            bank.gust_x[k], bank.gust_y[k] = gust_x, gust_y
            bank.both_x[k] = bank.both_y[k] = bank.wind_xy[k] = 0.0
    return best


@kernel(_nrt=False)
def _explain(s: State, bank: Bank, scatter: float, steady: bool, blamed: bool) -> bool:
    """Where no vehicle that fits foresaw a window, doubt what they all assume. True for the wind.

    After a steady command, or since the last flight, the weather has changed. In a manoeuvre that
    not even a refuted vehicle foresaw, the real one has turned the other way.
    """
    least = fitting = math.inf
    for k in rows(s):
        missed = bank.off_x[k] ** 2 + bank.off_y[k] ** 2
        least, fitting = min(least, missed), min(fitting, missed) if bank.misfit[k] < 3 else fitting
    gate, fresh = _SURPRISE**2 * scatter, s.windows <= 2
    weather = gate < fitting < math.inf and (steady or fresh) and bank.left[s.row] < 0.5
    weather &= not blamed
    for k in rows(s):
        if weather:
            bank.wind_xx[k] += min(fitting, 1.0)
            bank.wind_yy[k] += min(fitting, 1.0)
            bank.gust[k] = max(bank.gust[k], (1 - _KEPT) * math.sqrt(fitting) * (not fresh))
        elif least > gate:
            bank.error[k] += min(least, 1.0)
    return weather


@kernel(_nrt=False)
def score(s: State, bank: Bank, vx: float, vy: float, steady: bool, telling: bool) -> None:
    """Weigh every vehicle by the real one's mean velocity over the window that has ended.

    Each expects some of the last window's gust to last. Otherwise one that answers no command,
    and so can drift with the gusts, would fit best in a storm. A window that is not `telling`
    shows only the weather.
    """
    least = max(2 * s.noise / (s.speed * s.elapsed) ** 2, _LEAST_SCATTER)
    whole, scale = max(s.scatter[WINDOW], least), 1 / s.elapsed
    lasting = min(max(s.scatter[SUCCESSIVE] / whole, 0.0), _MOST_LASTING)
    scatter = max(whole * (1 - lasting * lasting), least)
    for row in rows(s):
        k = np.uint64(row)
        bank.off_x[k] = vx - (bank.moved_x[k] + bank.felt[k] * bank.wind_x[k]) * scale
        bank.off_y[k] = vy - (bank.moved_y[k] + bank.felt[k] * bank.wind_y[k]) * scale
        bank.off_x[k] -= lasting * bank.gust_x[k]
        bank.off_y[k] -= lasting * bank.gust_y[k]
    surprised = bank.off_x[s.row] ** 2 + bank.off_y[s.row] ** 2 > _SURPRISE**2 * whole
    # The weather gets the blame once. If the next window is a surprise too, it is the vehicle.
    s.blamed = surprised and _explain(s, bank, whole, steady, s.blamed)
    weight = 0.0 if s.blamed or not telling else 1 - lasting
    if s.first_kind == HOVERS:
        _correct_accelerating(s, bank, scatter, weight)
    if s.last_kind == COURSE:
        _correct_turning(s, bank, scatter, weight)
    before_x, before_y = bank.gust_x[s.row], bank.gust_y[s.row]
    _note_gusts(s, bank, lasting)
    if s.blamed:
        return
    best = _resample(s, bank)

    s.seen += 1
    gain, gust_x, gust_y = 1 / min(s.seen + 1, _MEMORY), bank.gust_x[best], bank.gust_y[best]
    drift = (bank.drift_x[best] ** 2 + bank.drift_y[best] ** 2) * (1 - _KEPT**2)
    seen = gust_x * gust_x + gust_y * gust_y, drift, gust_x * before_x + gust_y * before_y
    for item in range(3):
        s.scatter[item] += gain * (seen[item] / 2 - s.scatter[item])
