"""How far a mission has come, in words for the diagnostics and as markers for RViz."""

import math

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from minimax_nav.guidance.command import Command
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.ros.display import to_lines, to_marker, to_points

MOST_NAMED = 10  # skipped waypoints in one sentence
AHEAD, PASSED, SKIPPED, GOAL, HOME = range(5)
DOTS = {
    AHEAD: ("ahead", (0.34, 0.71, 0.91)),
    PASSED: ("passed", (0.0, 0.62, 0.45)),
    SKIPPED: ("skipped", (0.84, 0.37, 0.0)),
    HOME: ("home", (0.8, 0.47, 0.65)),
}
LINE_COLOUR, TEXT_COLOUR = (0.55, 0.55, 0.55), (0.0, 0.0, 0.0)


def details(navigator: Navigator, command: Command) -> dict[str, object]:
    progress, home = navigator.progress, navigator.home
    return {
        "waypoints": progress.total,
        "waypoints done": progress.next,
        "waypoints skipped": _numbers(navigator),
        "lines flown (%)": 100.0 * progress.flown,
        "lines left (m)": float(progress.left),
        "endurance margin (s)": command.margin,
        "home": "{:.10g}, {:.10g}".format(*home) if home else "",
        "returning": command.returning,
    }


def skipped(navigator: Navigator) -> str:
    """As "waypoints 2, 3", counting from 1. Empty if there are none."""
    numbers = _numbers(navigator)
    return numbers and f"waypoint{'s' * (len(navigator.progress.skipped) > 1)} {numbers}"


def _numbers(navigator: Navigator) -> str:
    indices = sorted(navigator.progress.skipped)
    more = f" and {len(indices) - MOST_NAMED} more" if len(indices) > MOST_NAMED else ""
    return ", ".join(str(index + 1) for index in indices[:MOST_NAMED]) + more


def distance_left(navigator: Navigator) -> float:
    """Metres to the goal: along the route, or while there are waypoints, by straight lines."""
    places = [(p.x, p.y) for p in navigator.waypoints[navigator.progress.next :]]
    route = [] if places else navigator.route().tolist()
    line = route or [navigator.position, *places, (navigator.goal.x, navigator.goal.y)]
    return sum(map(math.dist, line, line[1:]), 0.0)


class Picture:
    """A layer for `Display`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def read(self) -> np.ndarray:
        """One record, so that `Display` can tell when it has changed."""
        navigator, command = self._runtime.navigator, self._runtime.command
        progress, goal = navigator.progress, navigator.goal
        left_out = set(progress.skipped)
        dots = [
            (point.x, point.y, SKIPPED if n in left_out else PASSED if n < progress.next else AHEAD)
            for n, point in enumerate(navigator.waypoints)
        ]
        dots.append((goal.x, goal.y, GOAL))
        if home := navigator.home:
            dots.append((*home, HOME))
        lines = {
            f"{progress.next}/{progress.total} waypoints": progress.total,
            f"skipped {skipped(navigator)}": left_out,
            f"margin {command.margin:.0f} s": math.isfinite(command.margin),
            f"returning: {command.returning}": command.returning,
        }
        caption = "\n".join(line for line, applies in lines.items() if applies)
        kind = [("dots", float, (len(dots), 3)), ("caption", f"U{len(caption) + 1}")]
        return np.array((dots, caption), kind)

    def draw(self, header: Header, record: np.ndarray) -> MarkerArray:
        dots, grid = record["dots"], self._runtime.mission.exemplars
        size = grid.diagonal / 100
        dot, line = Vector3(x=size, y=size, z=size), dots[dots[:, 2] != HOME, :2]
        segments = np.stack([line[:-1], line[1:]], axis=1)
        markers = [to_lines(header, "lines", segments, size / 7, LINE_COLOUR)]
        for state, (name, colour) in DOTS.items():
            points = to_points(dots[dots[:, 2] == state, :2])
            markers.append(
                to_marker(header, name, colour, type=Marker.SPHERE_LIST, points=points, scale=dot)
            )
        caption = to_marker(header, "caption", TEXT_COLOUR, text=str(record["caption"]))
        caption.type, caption.scale.z = Marker.TEXT_VIEW_FACING, 2 * size
        caption.pose.position.x, caption.pose.position.y = (grid.x0 + grid.x1) / 2, float(grid.y1)
        return MarkerArray(markers=[*markers, caption])
