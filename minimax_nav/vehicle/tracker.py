"""Where the vehicle is and how it moves: a Kalman filter on its positions, and their noise."""

import math

from minimax_nav.jit import kernel
from minimax_nav.vehicle.dynamics import bounded
from minimax_nav.vehicle.state import State

_MODEL_ERROR = 0.3  # of the acceleration that the likely vehicle predicts
_NOISE_MEMORY = 50  # samples
_SURPRISE = 5.0  # deviations; beyond this the prediction was wrong, and not the position


@kernel(_nrt=False)
def locate(s: State, x: float, y: float) -> None:
    """Take a position that cannot be joined to the last."""
    s.now.x = s.measured.x = x
    s.now.y = s.measured.y = y
    s.variance[0], s.variance[1], s.variance[2] = s.noise, 0.0, s.speed**2
    s.samples = 0


@kernel(inline="always")
def _learn_noise(
    s: State, seconds: float, vx: float, vy: float, modelled: tuple[float, float, float, float]
) -> None:
    """From how the measured velocity changes, less what a manoeuvre may explain."""
    change_x, change_y, before = vx - s.measured.vx, vy - s.measured.vy, s.measured_over
    least = change_x**2 + change_y**2
    for k in (0, 2):
        off_x = change_x - (modelled[k] - s.modelled[k])
        least = min(least, off_x**2 + (change_y - (modelled[k + 1] - s.modelled[k + 1])) ** 2)
    weights = 1 / seconds**2 + (1 / seconds + 1 / before) ** 2 + 1 / before**2
    sample = least * s.speed**2 / (2 * weights)
    s.noise_samples = min(s.noise_samples + 1, _NOISE_MEMORY)
    s.noise = max(s.noise + (sample - s.noise) / s.noise_samples, sample / 8)


@kernel(_nrt=False)
def track(
    s: State,
    seconds: float,
    x: float,
    y: float,
    modelled: tuple[float, float, float, float],
    change: tuple[float, float, float, float],
    obeyed: bool,
    free: bool,
) -> None:
    """Take the next position.

    `modelled` is the likely vehicle's mean velocity since the last, and the command. `change` is
    how much its mean and its present velocity have gained on its velocity then. A `free` vehicle
    may have made any manoeuvre.
    """
    now, metres = s.now, s.speed * seconds
    vx, vy = (x - s.measured.x) / metres, (y - s.measured.y) / metres
    if s.samples > 0 and obeyed:  # a pilot's manoeuvres would pass for noise
        _learn_noise(s, seconds, vx, vy, modelled)
    s.measured.x, s.measured.y, s.measured.vx, s.measured.vy = x, y, vx, vy
    s.measured_over, s.samples = seconds, s.samples + 1
    for k in range(4):
        s.modelled[k] = modelled[k]

    # The velocity wanders by this variance, of which errors last for about a second.
    wander = (s.gust * s.gust) * min(seconds, 1.0)
    wander += _MODEL_ERROR**2 * (change[2] ** 2 + change[3] ** 2) / min(seconds, 1.0)
    wander += free * min(s.likely.rate, 0.7) ** 2 * min(seconds, 1.0)
    wander *= s.speed**2
    place, both, velocity = s.variance[0], s.variance[1], s.variance[2]
    place += seconds * (2 * both + seconds * (velocity + wander / 2))
    both += seconds * (velocity + wander / 2)
    velocity += wander

    off_x = x - now.x - metres * (now.vx + change[0])
    off_y = y - now.y - metres * (now.vy + change[1])
    missed = off_x * off_x + off_y * off_y
    if missed > _SURPRISE**2 * (place + s.noise):
        span = max(seconds, math.sqrt(s.noise / missed))
        place, both, velocity = place + missed, both + missed / span, velocity + missed / span**2
    total = place + s.noise + 1e-300
    now.x, now.y = x - off_x * s.noise / total, y - off_y * s.noise / total
    now.vx = bounded(now.vx + change[2] + off_x * both / total / s.speed)
    now.vy = bounded(now.vy + change[3] + off_y * both / total / s.speed)
    s.variance[0], s.variance[1] = place * s.noise / total, both * s.noise / total
    s.variance[2] = max(velocity - both * both / total, 0.0)
    if s.variance[2] > s.speed**2:
        s.variance[1], s.variance[2] = 0.0, s.speed**2
