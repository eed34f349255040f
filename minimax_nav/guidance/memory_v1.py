"""Format version 1, which summed up the readings of each spot of a lattice, as passes."""

import numpy as np

from minimax_nav.mapping.share import KEPT_UNATTRIBUTED, ROW, UNATTRIBUTED, Header, Share
from minimax_nav.mission.mission import Origin

SPOT = np.dtype(
    [
        ("x", "<f8"),
        ("y", "<f8"),
        ("worst", "<f8"),  # the worst penalty sensed there
        ("sensed_at", "<f8"),  # when a penalty was last sensed there; 0 if `worst` is
        ("clear_at", "<f8"),  # when it last read clear; 0 if `clears` is
        ("clears", "<u1"),  # on how many passes it read clear
    ]
)
_MOST_CLEARS = KEPT_UNATTRIBUTED - 1  # where its writer stopped counting
_CELL = 1e-4  # metres: finer than any lattice that it could have, so no spot crowds out another


def migrated(spots: np.ndarray, origin: Origin | None) -> Share:
    """A pass for each clear reading of a spot, and one for its detection.

    A spot's nth clear pass has the serial n in every file, so two files merge to the larger count
    and the later stamp, as they did in version 1. The detection has the highest serial, so it is
    the last word among equal stamps.
    """
    rows = np.zeros((len(spots), _MOST_CLEARS + 1), ROW)
    rows["x"], rows["y"] = spots["x"][:, None], spots["y"][:, None]
    rows["time"], rows["serial"] = spots["clear_at"][:, None], np.arange(1, _MOST_CLEARS + 2)
    detections = rows[:, -1]
    detections["time"], detections["alarms"] = spots["sensed_at"], 1
    detections["level"] = detections["penalty"] = spots["worst"]
    made = rows["serial"] <= spots["clears"][:, None]
    made[:, -1] = spots["worst"] > 0
    return Share.of(Header(UNATTRIBUTED, origin, _CELL, None, "above"), rows[made])
