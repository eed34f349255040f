"""Learn how the vehicle answers a command: its turn rate and lag, the steady wind, and the gusts.

A bank of simple vehicles follows the same commands as the real one. Each explains what it cannot
predict by a wind of its own. The navigator plans for the most sluggish vehicle that still fits, so
it is cautious until a turn has shown what the real one can do.
"""

import math

import numpy as np

from minimax_nav.jit import kernel

# A row of the bank. Velocities are shares of the mission's speed.
RATE, LAG, TURNS, VX, VY, AIM_X, AIM_Y, MOVED_X, MOVED_Y, WIND_X, WIND_Y, ERROR, GUST = range(13)
_SEEN, _ELAPSED, _FROM_X, _FROM_Y, _TRACKING = range(5)
_RATES = (*np.radians(2.0 * 1.5 ** np.arange(13)), 1e3)
_LAGS = (0.0, 0.3, 0.7, 1.5, 3.0, 5.0)
_WIND_MEMORY = 60  # windows
_GUST_DECAY = 0.997  # a window; so even the worst gust fades
_DOUBT = 8.0  # variances by which a vehicle may fit worse than the best, and still count


@kernel(inline="always")
def respond(vehicle: np.ndarray, east: float, north: float, seconds: float) -> None:
    """Advance one vehicle's air velocity. It either turns at constant speed, or accelerates."""
    follow = seconds / (seconds + vehicle[LAG])
    aim_x = vehicle[AIM_X] = vehicle[AIM_X] + follow * (east - vehicle[AIM_X])
    aim_y = vehicle[AIM_Y] = vehicle[AIM_Y] + follow * (north - vehicle[AIM_Y])
    vx, vy, most = vehicle[VX], vehicle[VY], vehicle[RATE] * seconds
    if vehicle[TURNS]:
        size = math.sqrt(aim_x * aim_x + aim_y * aim_y) + 1e-12
        tangent = 0.5 * most * (1 + most * most / 12)  # of half the turn, near enough
        scale = 1 / (1 + tangent * tangent)
        cos, sin = (1 - tangent * tangent) * scale, 2 * tangent * scale
        if vx * aim_x + vy * aim_y >= cos * size:
            vehicle[VX], vehicle[VY] = aim_x / size, aim_y / size
        else:
            sin = sin if vx * aim_y - vy * aim_x >= 0 else -sin
            vehicle[VX], vehicle[VY] = vx * cos - vy * sin, vx * sin + vy * cos
    else:
        share = min(most / (math.sqrt((aim_x - vx) ** 2 + (aim_y - vy) ** 2) + 1e-12), 1.0)
        vehicle[VX], vehicle[VY] = vx + share * (aim_x - vx), vy + share * (aim_y - vy)


@kernel(inline="always")
def _sluggishness(vehicle: np.ndarray) -> float:
    return 1 / vehicle[RATE] + vehicle[LAG]


@kernel("UniTuple(i8, 2)(f8[:, ::1], f8[::1], f8)", _nrt=False)
def _choose(bank: np.ndarray, state: np.ndarray, slowest: float) -> tuple[int, int]:
    """The vehicle that fits best; and the most sluggish that fits, up to `slowest` if any does."""
    best = 0
    for k in range(len(bank)):
        if bank[k, ERROR] < bank[best, ERROR] - 1e-9:
            best = k
    allowed = bank[best, ERROR] + _DOUBT * (bank[best, ERROR] / max(state[_SEEN], 1) + 4e-4)
    chosen = best
    for k in range(len(bank)):
        fits = bank[k, ERROR] <= allowed and bank[k, TURNS] == bank[best, TURNS]
        ours, theirs = _sluggishness(bank[chosen]), _sluggishness(bank[k])
        if fits and (ours < theirs <= slowest or (slowest < ours and theirs < ours)):
            chosen = k
    return best, chosen


@kernel("b1(f8[:, ::1], f8[::1], f8, f8, f8, f8, f8, f8)", _nrt=False)
def _observe(
    bank: np.ndarray,
    state: np.ndarray,
    window: float,
    seconds: float,
    east: float,
    north: float,
    x: float,
    y: float,
) -> bool:
    """Follow a command for `seconds`, to (x, y) in seconds of flight. True if a window ended."""
    for k in range(len(bank)):
        vehicle = bank[k]
        respond(vehicle, east, north, seconds)
        vehicle[MOVED_X] += vehicle[VX] * seconds
        vehicle[MOVED_Y] += vehicle[VY] * seconds
    elapsed = state[_ELAPSED] = state[_ELAPSED] + seconds
    if elapsed < 0.99 * window:
        return False
    vx, vy = (x - state[_FROM_X]) / elapsed, (y - state[_FROM_Y]) / elapsed
    state[_SEEN] += state[_TRACKING]
    gain = 1 / min(state[_SEEN] + 0.2, _WIND_MEMORY)
    for k in range(len(bank)):
        vehicle = bank[k]
        air_x, air_y = vx - vehicle[WIND_X], vy - vehicle[WIND_Y]
        if state[_TRACKING]:
            off_x, off_y = air_x - vehicle[MOVED_X] / elapsed, air_y - vehicle[MOVED_Y] / elapsed
            error = (off_x * off_x + off_y * off_y) * (1 - gain)
            vehicle[ERROR] += error
            vehicle[GUST] = max(vehicle[GUST] * _GUST_DECAY, math.sqrt(error))
            vehicle[WIND_X] += gain * off_x
            vehicle[WIND_Y] += gain * off_y
        else:  # the first window shows which way the vehicle is going
            size = math.sqrt(air_x * air_x + air_y * air_y)
            size = size if vehicle[TURNS] else max(size, 1.0)
            if size > 1e-9 and vehicle[RATE] * elapsed < 2:
                vehicle[VX], vehicle[VY] = air_x / size, air_y / size
        vehicle[MOVED_X] = vehicle[MOVED_Y] = 0.0
    state[_ELAPSED], state[_FROM_X], state[_FROM_Y], state[_TRACKING] = 0.0, x, y, 1.0
    return True


@kernel("void(f8[:, ::1], f8[::1], f8, f8, f8, f8)", _nrt=False)
def _restart(
    bank: np.ndarray, state: np.ndarray, east: float, north: float, x: float, y: float
) -> None:
    for k in range(len(bank)):
        bank[k, VX] = bank[k, AIM_X] = east
        bank[k, VY] = bank[k, AIM_Y] = north
        bank[k, MOVED_X] = bank[k, MOVED_Y] = 0.0
    state[_ELAPSED], state[_FROM_X], state[_FROM_Y], state[_TRACKING] = 0.0, x, y, 0.0


class Motion:
    def __init__(self, speed: float, sample_time: float, scale: float) -> None:
        """`scale` is a length that matters to routes, in metres."""
        self._speed = speed
        self.window = max(sample_time, min(1.0, scale / speed))
        # Unseen, a vehicle is taken to turn within 1.5 scales, or at 4 m/s2 if that is wider.
        self._slowest = max(1.5 * scale / speed, speed / 4)
        kinds = [(rate, lag, turns) for turns in (0, 1) for rate in _RATES[::-1] for lag in _LAGS]
        self.bank = np.zeros((len(kinds), GUST + 1))
        self.bank[:, : TURNS + 1] = kinds
        self._state = np.zeros(5)
        self._choose()

    def restart(self, x: float, y: float, heading: float) -> None:
        """Begin to follow commands here, not knowing how the vehicle is moving."""
        east, north = math.cos(heading), math.sin(heading)
        _restart(self.bank, self._state, east, north, x / self._speed, y / self._speed)

    def observe(self, seconds: float, heading: float, throttle: float, x: float, y: float) -> None:
        east, north, speed = throttle * math.cos(heading), throttle * math.sin(heading), self._speed
        if _observe(
            self.bank, self._state, self.window, seconds, east, north, x / speed, y / speed
        ):
            self._choose()

    def _choose(self) -> None:
        best, cautious = _choose(self.bank, self._state, self._slowest)
        self.vehicle = self.bank[cautious]
        # Steering for the best fit asks for sharper turns, which show what the vehicle can do.
        self.lead = 1.2 / self.bank.item(best, RATE) + 2 * self.bank.item(best, LAG)
        row, seen = self.vehicle.tolist(), self._state.item(_SEEN)
        self.turn_time, self.lag = 1 / row[RATE], row[LAG]  # seconds a radian; seconds
        # Seconds lost in turning right round; a U-turn also has its width to make up.
        self.reversal = (2 + math.pi * row[TURNS]) * self.turn_time + 2 * self.lag
        self.wind = row[WIND_X], row[WIND_Y]
        # Metres that the vehicle may be thrown before the next command can answer.
        self.scatter = max(1.2 * row[GUST], 0.5 / (1 + 0.5 * seen)) * self._speed * self.window
        # Metres that the vehicle carries on for when it is told to turn.
        self.reach = (
            (self.turn_time + self.lag) * self._speed * (1 + min(math.hypot(*self.wind), 1))
        )
        self.patience = 2 * (self.turn_time + self.lag + self.window)  # to answer a new route
        self.margin = self.reach + 3 * self.scatter  # the room to leave to a hard limit

    def saved(self) -> np.ndarray:
        return np.append(self.bank[:, WIND_X:], self._state[_SEEN])

    def restore(self, saved: np.ndarray) -> None:
        self.bank[:, WIND_X:] = saved[:-1].reshape(len(self.bank), -1)
        self._state[_SEEN] = max(saved[-1], 0)
        self._choose()


@kernel("f8(f8, f8, f8, f8)")
def ground_speed(ux: float, uy: float, wind_x: float, wind_y: float) -> float:
    """Along a unit vector, crabbing into the wind, as a share of the airspeed; 0.1 to 3."""
    across = ux * wind_y - uy * wind_x
    speed = ux * wind_x + uy * wind_y + math.sqrt(max(1 - across * across, 0.0))
    return min(max(speed, 0.1), 3.0)
