"""All that the kernels know of the vehicle at one moment, as one record.

Places are metres from the area's south-west corner, and velocities shares of the mission's speed.
"""

from typing import Any

import numpy as np

from minimax_nav.jit import kernel, like

LONGEST_PATH = 600  # points
# The scatter of the unexplained velocity: its variance over a window and over a long run, and its
# covariance between successive windows.
WINDOW, LONG_RUN, SUCCESSIVE = range(3)

_RESPONSE = np.dtype([("rate", "f8"), ("delay", "f8"), ("lag", "f8")])  # 1/s or rad/s; s; s
_POSE = np.dtype([("x", "f8"), ("y", "f8"), ("vx", "f8"), ("vy", "f8")])

_STATE = np.dtype(
    [
        ("speed", "f8"),  # m/s
        ("interval", "f8"),  # seconds for which a command may stand
        ("window", "f8"),  # seconds over which the bank's vehicles are compared with the real one
        # The description: the kinds that it may be, and how it is said to answer.
        ("first_kind", "i8"),
        ("last_kind", "i8"),
        ("nominal", _RESPONSE),
        ("nominal_row", "i8"),
        ("described", "?"),
        ("learns", "?"),
        # The tracker.
        ("now", _POSE),  # the velocity is over the ground
        ("variance", "f8", (3,)),  # of the place, of both, and of the velocity; m and m/s
        ("measured", _POSE),  # the last position, and the mean velocity that led to it
        ("measured_over", "f8"),  # seconds
        ("modelled", "f8", (4,)),  # over that time: the likely vehicle's velocity, and the command
        ("noise", "f8"),  # m²: the variance of a position along each axis
        ("noise_samples", "f8"),
        ("reported", "f8"),  # m²: the variance that the position's source gives it
        ("samples", "i8"),  # since it lost track
        # The bank.
        ("windows", "i8"),  # that have ended since it began to follow commands
        ("elapsed", "f8"),  # seconds of this one
        ("window_from", _POSE),
        ("scatter", "f8", (3,)),
        ("seen", "f8"),  # windows that have been scored
        ("launched", "?"),  # whether this flight has shown it getting under way
        ("blamed", "?"),  # whether the last window was put down to a change of wind
        ("row", "i8"),
        # What they show.
        ("kind", "i8"),
        ("likely", _RESPONSE),
        ("allowed", _RESPONSE),  # the worst that the filter allows for
        ("nimblest", _RESPONSE),
        ("widened", "?"),  # whether the description has been shown to be too good
        ("wind_x", "f8"),
        ("wind_y", "f8"),
        ("wind_doubt", "f8"),
        ("gust", "f8"),  # the fastest that it has been thrown off its course, for seconds on end
        ("ahead", _POSE),  # when a command given now takes effect; the velocity is through the air
        # The backups of a vehicle that cannot stop: the last that was safe, and one being tried.
        ("backup", "f8"),  # the side to which that one turns, or 0
        ("kept", "i8"),  # which of the two it is
        ("passed", "i8"),  # its points that are behind the vehicle
        ("lengths", "i8", (2,)),
        ("paths", "f8", (2, LONGEST_PATH, 4)),  # places, and the courses there
        ("circles", "f8", (2, 4)),  # on which they end: x, y, radius and side
        # The circle that it holds.
        ("centre_x", "f8"),
        ("centre_y", "f8"),
        ("radius", "f8"),
        ("side", "f8"),  # 1 counter-clockwise, -1 clockwise, and 0 while there is none
    ],
    align=True,
)

State = Any  # the record


def new_state() -> np.ndarray:
    """Python passes the record as an array of one, which numba takes ten times as quickly."""
    return np.zeros(1, (np.record, _STATE))


STATE = new_state()


@kernel(like(STATE, STATE), _nrt=False, direct=True)
def _copy(state: np.ndarray, into: np.ndarray) -> None:
    into[0] = state[0]


def copied(state: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
    """NumPy copies a record one item at a time, which takes as long as the rest of a step."""
    into = new_state() if into is None else into
    _copy(state, into)
    return into
