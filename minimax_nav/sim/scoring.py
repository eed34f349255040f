"""Hard limits, judged on the whole true track and not only at the samples."""

import numpy as np

from minimax_nav.mission.mission import Mission


def left_area(mission: Mission, path: np.ndarray) -> bool:
    """Whether the path goes outside after it has been inside."""
    (west, east), (south, north), (x, y) = mission.area.x, mission.area.y, path.T
    inside = (west <= x) & (x <= east) & (south <= y) & (y <= north)
    return bool((inside[:-1] > inside[1:]).any())


def entered_known_zone(mission: Mission, path: np.ndarray) -> bool:
    """Whether the path goes into a hard limit. Leaving one that it began in does not count."""
    if mission.zones is None:
        return False
    touched = mission.zones.entered(np.vstack([path[:1], path]))  # the start, then each segment
    return bool((touched[:-1] < touched[1:]).any())
