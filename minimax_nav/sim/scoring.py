"""Hard limits, judged on the whole true track and not only at the samples."""

import numpy as np

from minimax_nav.guidance.mission import Mission


def left_area(mission: Mission, path: np.ndarray) -> bool:
    """Whether the path goes outside after it has been inside."""
    (west, east), (south, north), (x, y) = mission.area.x, mission.area.y, path.T
    inside = (west <= x) & (x <= east) & (south <= y) & (y <= north)
    return bool((inside[:-1] > inside[1:]).any())


def entered_known_zone(mission: Mission, path: np.ndarray) -> bool:
    """Whether the path goes into a hard limit. Leaving one that it began in does not count."""
    if not mission.known_zones:
        return False
    shares = np.linspace(0, 1, 50)[:, None]
    fine = (path[:-1, None] + shares * np.diff(path, axis=0)[:, None]).reshape(-1, 2)
    inside = mission.keep_out.blocked[mission.exemplars.cells(*fine.T)]
    inside[inside] = [mission.keep_out.covers(x, y) for x, y in fine[inside]]
    return bool((inside[:-1] < inside[1:]).any())
