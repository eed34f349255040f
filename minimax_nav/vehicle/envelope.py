"""From the bank to the worst that the safety filter allows for.

It starts from the description. It widens as soon as no vehicle that good fits any more. With no
description it also narrows, to the worst of the vehicles that still fit.
"""

import math

from minimax_nav.jit import kernel
from minimax_nav.vehicle.bank import OF_A_KIND, REFUTED, Bank
from minimax_nav.vehicle.dynamics import KINDS, NOSE, STEERS, can_stop, stopping
from minimax_nav.vehicle.state import LONG_RUN, State

RESERVE = 0.85  # of its rate that a backup counts on; the delay is stretched alike
_DOUBT = 12.0  # misfit up to which a vehicle still fits
_BELIEF = 3.0  # misfit that the nominal vehicle is let off; and the first of two like kinds
# For a vehicle that stops, and for one that does not:
_UNSEEN_LAG = 0.55, 3.5  # seconds allowed for, until a manoeuvre shows less
_LEAST_GUST = 0.03, 0.04
_MOST_NARROWED = 2.0  # times the cautious rate
_PLAINLY_WORSE = 1.4  # times the distance to stop that was allowed for
_UNSEEN_WIND = 0.35  # allowed for until it has been measured


@kernel(inline="always")
def _reach(stops: bool, rate: float, delay: float, lag: float) -> float:
    """Seconds of flight that it carries on for, when it is told to stop or to turn away."""
    return delay + (stopping(1.0, rate, lag) if stops else 1 / rate)


@kernel(inline="always")
def _fitting_kinds(s: State, bank: Bank) -> tuple[int, int]:
    """It is taken to stop until no ordinary multirotor fits and a fixed wing does.

    It is then taken not to, for as long as any fixed wing might be it.
    """
    if s.described:
        return s.first_kind, s.last_kind
    ordinary = turning = REFUTED
    for k in range(STEERS * OF_A_KIND):
        # One that barely answers its commands would fit a fixed wing too.
        if bank.rate[k] > 0.5 * s.nominal.rate and bank.lag[k] < 1.5:
            ordinary = min(ordinary, bank.misfit[k])
    for k in range(STEERS * OF_A_KIND, KINDS * OF_A_KIND):
        turning = min(turning, bank.misfit[k])
    turns = turning + 2 * _DOUBT < ordinary if can_stop(s.kind) else turning < REFUTED
    return (STEERS, s.last_kind) if turns else (s.first_kind, STEERS - 1)


@kernel(_nrt=False)
def choose(s: State, bank: Bank) -> None:
    first, last = _fitting_kinds(s, bank)
    stops, usual = can_stop(first), first if first != STEERS else NOSE
    row, least, floor = 0, math.inf, math.inf
    for kind in range(first, last + 1):
        for k in range(OF_A_KIND):
            misfit = bank.misfit[kind * OF_A_KIND + k]
            floor = min(floor, misfit)
            misfit += _BELIEF * ((k != s.nominal_row) + (kind != usual))
            if misfit < least:
                row, least = kind * OF_A_KIND + k, misfit
    s.row, s.kind = row, row // OF_A_KIND
    s.likely.rate, s.likely.delay, s.likely.lag = bank.rate[row], bank.delay[row], bank.lag[row]
    s.wind_x, s.wind_y = bank.wind_x[row], bank.wind_y[row]
    doubt = 2 * math.sqrt(max(bank.wind_xx[row], bank.wind_yy[row], 0.0))
    s.wind_doubt = 0.0 if stops else min(doubt, _UNSEEN_WIND)
    typical = 2 * math.sqrt(max(s.scatter[LONG_RUN] - s.noise / (s.speed * s.window) ** 2, 0.0))
    s.gust = max(
        bank.gust[row],
        min(typical, 1.5 * bank.gust[row] + 0.04),
        _LEAST_GUST[0] if stops else _LEAST_GUST[1],
    )

    rate, delay, lag, nimblest, shortest = math.inf, 0.0, 0.0, row, math.inf
    for k in range(first * OF_A_KIND, (last + 1) * OF_A_KIND):
        if bank.misfit[k] < floor + _DOUBT:
            rate, delay = min(rate, bank.rate[k]), max(delay, bank.delay[k])
            lag = max(lag, bank.lag[k])
            reach = _reach(stops, bank.rate[k], bank.delay[k], bank.lag[k])
            if reach < shortest or (reach == shortest and bank.lag[k] < bank.lag[nimblest]):
                nimblest, shortest = k, reach
    told, likely = s.nominal, s.likely
    planned = _reach(stops, RESERVE * told.rate, told.delay / RESERVE, told.lag)
    excess = _reach(stops, likely.rate, likely.delay, likely.lag) / planned
    refuted = shortest > _reach(stops, told.rate, told.delay, told.lag)
    s.widened = excess > (1.0 if refuted else _PLAINLY_WORSE if stops else math.inf)
    if s.described:
        rate, delay, nimblest = told.rate, told.delay, row
    elif stops and likely.lag:  # in noise, gentle manoeuvres can flatter a real multirotor
        rate = min(rate, _MOST_NARROWED * told.rate)
    rate, delay = max(rate, told.rate), min(delay, told.delay)
    lag = min(lag, _UNSEEN_LAG[0] if stops else _UNSEEN_LAG[1])
    # Caution costs little where the vehicle can slow down, but a wider circle may close a route.
    if s.widened or (stops and excess > 1):
        rate, delay = min(rate, likely.rate), max(delay, likely.delay)
    s.allowed.rate, s.allowed.delay = RESERVE * rate, delay / RESERVE
    s.allowed.lag = max(lag, likely.lag)
    s.nimblest.rate, s.nimblest.delay = bank.rate[nimblest], bank.delay[nimblest]
    s.nimblest.lag = bank.lag[nimblest]
