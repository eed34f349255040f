"""What the navigator has learned, as RViz and Foxglove draw it."""

import array
import math
from collections.abc import Callable
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from minimax_nav.guidance.navigator import Navigator
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.ros.display import Display, to_lines, to_path
from minimax_nav.ros.progress import Picture
from minimax_nav.ros.wiring import Wiring
from minimax_nav.zones.grid import COMPASS, Grid

MAX_PIXELS = 500  # along the longer side
MAX_ARROWS = 20  # along each side
ARROW_COLOUR = (0.15, 0.15, 0.15)
# RViz's costmap colours: 0 is clear, 1 to 98 run from blue to red, 99 is cyan and 100 is magenta.
TOP_OF_RAMP, FULL, UNKNOWN = 98, 100, -1
# An arrow of unit length along +x, as three segments of complex numbers.
_ARROW = np.array([[-0.5, 0.5], [0.5, 0.2 + 0.18j], [0.5, 0.2 - 0.18j]])


def show_navigator(wiring: Wiring, runtime: Runtime) -> None:
    navigator, grid, progress = runtime.navigator, runtime.mission.exemplars, Picture(runtime)

    def layer(topic: str, read: Callable[[], np.ndarray], scale: Callable) -> tuple:
        return OccupancyGrid, topic, lambda: scale(_pixels(grid, read())), partial(_to_grid, grid)

    Display(
        wiring,
        [
            (PoseStamped, "vehicle", partial(_first_leg, navigator), _to_vehicle),
            (Path, "route", navigator.route, to_path),
            (MarkerArray, "progress", progress.read, progress.draw),
            layer("cost_to_go", navigator.cost_to_go, _ramp),
            layer("sensed", navigator.sensed, _sensed),
            layer("presumed", navigator.presumed, _presumed),
            (
                MarkerArray,
                "policy",
                lambda: _arrows(grid, navigator.policy()),
                partial(_draw, grid),
            ),
        ],
    )


def _first_leg(navigator: Navigator) -> np.ndarray:
    here = navigator.position
    return np.array([here, *navigator.route()[1:2]] if here else [])


def _to_vehicle(header: Header, leg: np.ndarray) -> PoseStamped | None:
    """RViz cannot draw the input itself, whose topic, type and frame label all vary."""
    return to_path(header, leg).poses[0] if len(leg) else None


def _resolution(grid: Grid) -> float:
    """An OccupancyGrid's pixels are square. Oblong cells get several, so that edges fall near."""
    cell = grid.dx if math.isclose(grid.dx, grid.dy) else min(grid.dx, grid.dy) / 4
    return max(cell, max(grid.x1 - grid.x0, grid.y1 - grid.y0) / MAX_PIXELS)


def _pixels(grid: Grid, values: np.ndarray) -> np.ndarray:
    """As `[row, column]`. A pixel over several cells shows the worst, so no small zone is lost."""
    size = _resolution(grid)
    for axis, (cell, count) in enumerate(((grid.dx, grid.nx), (grid.dy, grid.ny))):
        pixels = np.arange(math.ceil(cell * count / size - 1e-9))
        first = ((pixels + (0.5 if size <= cell else 0)) * size / cell).astype(np.intp)
        values = np.maximum.reduceat(values, first.clip(0, count - 1), axis)
    return values.T


def _ramp(seconds: np.ndarray) -> np.ndarray:
    """By rank, since the cost inside a zone would squeeze all the rest into one colour."""
    finite = np.isfinite(seconds)
    levels = np.full(seconds.shape, UNKNOWN, np.int8)
    if finite.any():
        edges = np.quantile(seconds[finite], np.linspace(0, 1, TOP_OF_RAMP))
        levels[finite] = 1 + np.searchsorted(edges, seconds[finite]).clip(0, TOP_OF_RAMP - 1)
    return levels


def _sensed(penalties: np.ndarray) -> np.ndarray:
    return np.ceil(penalties.clip(0, 1) * FULL).astype(np.int8)


def _presumed(shares: np.ndarray) -> np.ndarray:
    return np.rint(shares * TOP_OF_RAMP).astype(np.int8)


def _to_grid(grid: Grid, header: Header, levels: np.ndarray) -> OccupancyGrid:
    message = OccupancyGrid(header=header, data=array.array("b", levels.tobytes()))
    info = message.info
    info.resolution, (info.height, info.width) = _resolution(grid), levels.shape
    info.origin.position.x, info.origin.position.y = float(grid.x0), float(grid.y0)
    return message


def _arrows(grid: Grid, policy: np.ndarray) -> np.ndarray:
    strides = math.ceil(grid.nx / MAX_ARROWS), math.ceil(grid.ny / MAX_ARROWS)
    xs, ys = (axis[n // 2 :: n] for axis, n in zip(grid.axes(), strides, strict=True))
    actions = policy[strides[0] // 2 :: strides[0], strides[1] // 2 :: strides[1]]
    ix, iy = np.nonzero(actions >= 0)
    steps = (np.array(COMPASS) @ [grid.dx, grid.dy * 1j])[actions[ix, iy]]
    length = 0.7 * min(strides[0] * grid.dx, strides[1] * grid.dy)
    ends = (xs[ix] + 1j * ys[iy])[:, None] + np.outer(steps / abs(steps) * length, _ARROW)
    return np.stack([ends.real, ends.imag], axis=-1)


def _draw(grid: Grid, header: Header, arrows: np.ndarray) -> MarkerArray:
    width = grid.diagonal / 700
    return MarkerArray(markers=[to_lines(header, "policy", arrows, width, ARROW_COLOUR)])
