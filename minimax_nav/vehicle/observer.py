"""One sample's work: follow the command, take the position, and predict through the delay."""

import math

import numpy as np

from minimax_nav.jit import kernel, like
from minimax_nav.vehicle import bank as vehicles
from minimax_nav.vehicle.bank import BANKS, LONGEST_EXTRA_DELAY, SUBSTEP, Bank
from minimax_nav.vehicle.commands import fill, mean_command, record
from minimax_nav.vehicle.dynamics import (
    bounded,
    can_stop,
    mean_velocity,
    respond,
    settled,
    unit,
    wind_felt,
)
from minimax_nav.vehicle.envelope import choose
from minimax_nav.vehicle.misfit import score
from minimax_nav.vehicle.state import STATE, State
from minimax_nav.vehicle.tracker import locate, track

# Shares of the speed. A launch shows a weak or late vehicle. Later, a headwind can bring its top
# speed over the ground far lower.
_LAUNCHED, _UNDER_WAY = 0.42, 0.2
_FULL, _SHORT = 0.9, 0.05


@kernel(_nrt=False)
def fly_ahead(s: State, seconds: float, east: float, north: float) -> None:
    """Move `ahead` on under a command, as the likely vehicle would."""
    at, likely, count = s.ahead, s.likely, min(math.ceil(seconds / SUBSTEP), 64)
    for _ in range(count):
        step = seconds / count
        follow, most = settled(step, likely.lag), likely.rate * step
        vx, vy, _left = respond(s.kind, at.vx, at.vy, east, north, s.wind_x, s.wind_y, follow, most)
        mean_x, mean_y = mean_velocity(at.vx, vx, likely.lag), mean_velocity(at.vy, vy, likely.lag)
        felt = wind_felt(s.kind, mean_x, mean_y)
        at.x += s.speed * step * (mean_x + felt * s.wind_x)
        at.y += s.speed * step * (mean_y + felt * s.wind_y)
        at.vx, at.vy = vx, vy


@kernel(inline="always")
def _air_velocity(s: State) -> tuple[float, float]:
    felt = min(wind_felt(s.kind, s.now.vx, s.now.vy), 1.0)
    felt = min(wind_felt(s.kind, s.now.vx - felt * s.wind_x, s.now.vy - felt * s.wind_y), 1.0)
    vx, vy = s.now.vx - felt * s.wind_x, s.now.vy - felt * s.wind_y
    return (vx, vy) if can_stop(s.kind) else unit(vx, vy)


@kernel(_nrt=False)
def _finish_turn(s: State, seconds: float, east: float, north: float) -> None:
    """Two positions give the heading half-way between them, and it has turned on since."""
    s.ahead.vx, s.ahead.vy = _air_velocity(s)
    fly_ahead(s, seconds, east, north)
    s.now.vx, s.now.vy = s.ahead.vx + s.wind_x, s.ahead.vy + s.wind_y


@kernel(inline="always")
def _is_steady(s: State, commands: np.ndarray, span: float) -> bool:
    """Whether the command has barely changed for as long as any vehicle takes to answer one."""
    east, north = mean_command(commands, s.elapsed, s.elapsed)
    before_x, before_y = mean_command(commands, span + s.elapsed, span)
    return math.hypot(east - before_x, north - before_y) < 0.1


@kernel(inline="always")
def _strain(s: State, commands: np.ndarray, vx: float, vy: float) -> tuple[bool, bool]:
    """Whether a multirotor that is under way is told to fly on at full speed, and falls short.

    Near its top speed it is slow to gain more or to turn, which says nothing of how it brakes.
    """
    speed = math.hypot(vx, vy)
    s.launched |= s.windows > 0 and speed > _LAUNCHED
    if s.widened or not (s.described and can_stop(s.kind) and s.launched and speed > _UNDER_WAY):
        return False, False
    east, north = mean_command(commands, s.nominal.delay + s.elapsed, s.elapsed)
    onward = (east * vx + north * vy) / speed
    return onward > 0 and math.hypot(east, north) > _FULL, onward > speed + _SHORT


@kernel(inline="always")
def _follow(s: State, bank: Bank, commands: np.ndarray, seconds: float, x: float, y: float) -> None:
    """Track the vehicle, helped by the likely one's response to the commands."""
    k, (east, north) = s.row, mean_command(commands, seconds, seconds)
    vx, vy, moved_x, moved_y = bank.vx[k], bank.vy[k], bank.moved_x[k], bank.moved_y[k]
    vehicles.advance(s, bank, commands, seconds)
    mean_x, mean_y = (bank.moved_x[k] - moved_x) / seconds, (bank.moved_y[k] - moved_y) / seconds
    change = mean_x - vx, mean_y - vy, bank.vx[k] - vx, bank.vy[k] - vy
    track(s, seconds, x, y, (mean_x, mean_y, east, north), change, True, False)


@kernel(like(STATE, BANKS, np.zeros((2, 2)), 0.0, True, *[0.0] * 4), _nrt=False, direct=True)
def observe(
    state: np.ndarray,
    banks: np.ndarray,
    commands: np.ndarray,
    seconds: float,
    obeyed: bool,
    east: float,
    north: float,
    x: float,
    y: float,
) -> bool:
    """The vehicle is at (x, y), `seconds` after its last position, or 0 if that is not known.

    Returns whether a window has ended, so that what is known of the vehicle has changed.
    """
    s, bank = state[0], banks[0]
    span = s.nominal.delay + LONGEST_EXTRA_DELAY
    obeyed &= seconds > 0
    if obeyed:
        record(commands, span + 2 * s.window, seconds, east, north)
    if seconds == 0:
        locate(s, x, y)
    elif obeyed and s.windows:
        _follow(s, bank, commands, seconds, x, y)
    else:
        command = (east, north) if obeyed else (0.0, 0.0)
        track(s, seconds, x, y, (0.0, 0.0, *command), (0.0, 0.0, 0.0, 0.0), obeyed, True)
        if obeyed and s.samples == 1 and not can_stop(s.kind):
            _finish_turn(s, max(seconds - s.likely.delay, 0.0) / 2, east, north)

    s.elapsed += seconds
    ended = obeyed and s.elapsed >= 0.99 * s.window
    metres = s.speed * s.elapsed + 1e-300
    vx, vy = (x - s.window_from.x) / metres, (y - s.window_from.y) / metres
    flat_out, short = _strain(s, commands, vx, vy) if ended else (False, False)
    if ended and s.windows and s.learns and not short:
        steady = _is_steady(s, commands, span)
        score(s, bank, bounded(vx), bounded(vy), steady, not flat_out)
        choose(s, bank)
    elif ended:  # it shows only how the vehicle is moving
        vehicles.seed(s, bank)
        s.blamed = False
    if ended or not obeyed:
        s.windows = s.windows + 1 if obeyed else 0
        s.elapsed, s.window_from.x, s.window_from.y = 0.0, x, y

    s.ahead.x, s.ahead.y = s.now.x, s.now.y
    s.ahead.vx, s.ahead.vy = _air_velocity(s)
    if not obeyed:
        fill(commands, span + 2 * s.window, s.now.vx, s.now.vy)
    count = min(math.ceil(s.likely.delay / min(s.interval, SUBSTEP)), 16)
    for done in range(count):
        step = s.likely.delay / count
        east, north = mean_command(commands, s.likely.delay - done * step, step)
        fly_ahead(s, step, east, north)
    return ended
