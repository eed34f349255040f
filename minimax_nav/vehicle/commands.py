"""The commands of the last few seconds, some of which a vehicle has yet to act on.

Row 0 is the newest. A row is an age, and the integral of the commands since then, so the mean over
any interval is exact, whatever the delay and the sample times.
"""

import numpy as np

from minimax_nav.jit import kernel

_ROWS = 48
_AGE, _EAST, _NORTH = range(3)


def new_commands() -> np.ndarray:
    return np.zeros((_ROWS, 3))


@kernel(_nrt=False)
def fill(commands: np.ndarray, span: float, east: float, north: float) -> None:
    """As if one command had stood for the last `span` seconds."""
    for k in range(_ROWS):
        age = span * k / (_ROWS - 1)
        commands[k, _AGE], commands[k, _EAST], commands[k, _NORTH] = age, age * east, age * north


@kernel(_nrt=False)
def record(commands: np.ndarray, span: float, seconds: float, east: float, north: float) -> None:
    """A command has stood for `seconds`. Short ones are merged, so that `span` is always kept."""
    shift = int(commands[1, _AGE] >= span / (_ROWS - 3))
    for k in range(_ROWS - 1, 0, -1):
        commands[k, _AGE] = commands[k - shift, _AGE] + seconds
        commands[k, _EAST] = commands[k - shift, _EAST] + seconds * east
        commands[k, _NORTH] = commands[k - shift, _NORTH] + seconds * north


@kernel(inline="always")
def _since(commands: np.ndarray, age: float) -> tuple[float, float]:
    k = 1
    while k < _ROWS - 1 and commands[k, _AGE] < age:
        k += 1
    share = (commands[k, _AGE] - age) / (commands[k, _AGE] - commands[k - 1, _AGE])
    return (
        commands[k, _EAST] + share * (commands[k - 1, _EAST] - commands[k, _EAST]),
        commands[k, _NORTH] + share * (commands[k - 1, _NORTH] - commands[k, _NORTH]),
    )


@kernel(_nrt=False)
def mean_command(commands: np.ndarray, age: float, seconds: float) -> tuple[float, float]:
    """Over the `seconds` that began `age` seconds ago."""
    older, newer = _since(commands, age), _since(commands, age - seconds)
    return (older[0] - newer[0]) / seconds, (older[1] - newer[1]) / seconds
