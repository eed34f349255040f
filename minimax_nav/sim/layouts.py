"""Random radar layouts that get in a mission's way but always leave a way through."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.sim.radar import Radar
from minimax_nav.zones.grid import Point

ATTEMPTS = 300
LEAST_RASTER = 60  # cells a side
MAX_DISCS = 100
CLEARANCE = 0.6  # of a zone's radius: half the width of the way through
LEAST_WIDTH = 8  # zone radii: in a narrower area, the shapes shrink to leave a way round


class _Shape(NamedTuple):
    """A radar, and the same as a thick line, whose distance from a raster is cheap."""

    radar: Radar
    spine: list[Point]
    half_width: float


class Layouts:
    """Draws layouts for one mission and start. Sizes follow the mission's `zone_size`."""

    def __init__(self, mission: Mission, start: Point) -> None:
        self.mission, self.start = mission, start
        places = [(each.x, each.y) for each in mission.waypoints]
        self.legs = list(
            pairwise([start, *places, (mission.goal.x, mission.goal.y)])
        )  # the way as drawn
        self.size = min(mission.zone_radius, min(mission.area.size) / LEAST_WIDTH)
        across, up = (math.ceil(LEAST_RASTER / cells) for cells in mission.exemplars.shape)
        blocked = mission.keep_out.blocked.repeat(across, 0).repeat(up, 1)
        self._raster = raster = mission.area.grid(*blocked.shape)
        self._x, self._y = np.meshgrid(*raster.axes(), indexing="ij", sparse=True)
        self._open = ~blocked
        room = ndimage.distance_transform_edt(np.pad(self._open, 1), (raster.dx, raster.dy))
        self._room = room[1:-1, 1:-1] - min(raster.dx, raster.dy) / 2  # to an edge or known zone
        goal = mission.goal
        self._goal = np.hypot(self._x - goal.x, self._y - goal.y) <= goal.radius
        self._goal[raster.cell(goal.x, goal.y)] = True
        if not self._open.any():
            raise InputError("the known zones cover the whole area")
        distance = np.where(blocked, np.inf, np.hypot(self._x - start[0], self._y - start[1]))
        self._start = np.unravel_index(distance.argmin(), distance.shape)
        if not self._leaves_a_way([]):
            raise InputError(f"the known zones leave no way from the start {start} to the goal")

    def draw(self, kind: str, rng: np.random.Generator) -> tuple[Radar, ...]:
        """A layout of one of `KINDS`."""
        for _ in range(ATTEMPTS):
            shapes = KINDS[kind](self, rng)
            if self._leaves_a_way(shapes):
                return tuple(shape.radar for shape in shapes)
        raise InputError(
            f"no layout of {kind} in {ATTEMPTS} left a way from the start to the goal; "
            "move them apart, give the mission a smaller zone_size, or choose other shapes"
        )

    def _leaves_a_way(self, shapes: list[_Shape]) -> bool:
        gap = np.full(self._raster.shape, np.inf)
        for shape in shapes:
            for a, b in pairwise(shape.spine):
                np.minimum(gap, self._distance(a, b) - shape.half_width, out=gap)
        return self._has_a_way(gap)

    def leaves_a_way_round(self, levels: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> bool:
        """For the zones where `levels`, of an x axis and a y axis, is above zero."""
        raster = self._raster
        gap = ndimage.distance_transform_edt(levels(*raster.axes()) <= 0, (raster.dx, raster.dy))
        return self._has_a_way(gap - min(raster.dx, raster.dy) / 2)

    def _has_a_way(self, gap: np.ndarray) -> bool:
        """`gap` is each cell's distance from the nearest zone."""
        clearance = CLEARANCE * self.size
        if gap[self._goal].min() < clearance:
            return False
        regions, _ = ndimage.label(
            self._open & (gap > clearance) & (gap + self._room > 2 * clearance)
        )
        return bool(regions[self._start]) and regions[self._start] in regions[self._goal]

    def _distance(self, a: Point, b: Point) -> np.ndarray:
        x, y, dx, dy = self._x - a[0], self._y - a[1], b[0] - a[0], b[1] - a[1]
        if dx or dy:
            share = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
            x, y = x - share * dx, y - share * dy
        return np.sqrt(x * x + y * y)

    def anywhere(self, rng: np.random.Generator) -> Point:
        area, (width, height) = self.mission.area, self.mission.area.size
        return area.x[0] + width * rng.uniform(0.1, 0.9), area.y[0] + height * rng.uniform(0.1, 0.9)

    def in_the_way(self, rng: np.random.Generator) -> tuple[Point, float]:
        """A point near one leg of the way, and a heading roughly along that leg."""
        lengths = np.array([math.dist(*leg) for leg in self.legs])
        leg = rng.choice(len(lengths), p=lengths / lengths.sum()) if lengths[:-1].any() else -1
        ((x, y), (to_x, to_y)), share = self.legs[leg], rng.uniform(0.3, 0.7)
        east, north = (self.size * rng.uniform(-0.5, 0.5) for _ in range(2))
        point = x + share * (to_x - x) + east, y + share * (to_y - y) + north
        return point, math.atan2(to_y - y, to_x - x) + rng.uniform(-0.6, 0.6)

    def discs(self, rng: np.random.Generator) -> list[_Shape]:
        """One disc in the way, and others anywhere, until their areas add up to the drawn share."""
        left = rng.uniform(0.08, 0.18) * math.prod(self.mission.area.size)
        shapes: list[_Shape] = []
        while left > 0 and len(shapes) < MAX_DISCS:
            x, y = self.anywhere(rng) if shapes else self.in_the_way(rng)[0]
            radius = self.size * rng.uniform(0.55, 1.55)
            shapes.append(_Shape(Radar(x, y, radius), [(x, y), (x, y)], radius))
            left -= math.pi * radius**2
        return shapes

    def walls(self, rng: np.random.Generator) -> list[_Shape]:
        """A wall across the way, and up to two more anywhere."""
        places = [self.in_the_way(rng)]
        places += [(self.anywhere(rng), rng.uniform(0, math.pi)) for _ in range(rng.integers(3))]
        shapes = []
        for centre, facing in places:
            half, reach = self.size * rng.uniform(0.3, 0.65), self.size * rng.uniform(1.5, 3.2)
            corners = [(-half, -reach), (half, -reach), (half, reach), (-half, reach)]
            shapes.append(_placed(centre, facing, corners, [(0, -reach), (0, reach)], half))
        return shapes

    def traps(self, rng: np.random.Generator) -> list[_Shape]:
        """A U in the way, open towards the start."""
        half = self.size * rng.uniform(0.3, 0.65)
        wide, deep = self.size * rng.uniform(1.4, 2.4), self.size * rng.uniform(0.8, 1.5)
        inner, outer = wide - half, wide + half
        side = [(deep - half, inner), (-deep, inner), (-deep, outer), (deep + half, outer)]
        corners = side + [(ahead, -left) for ahead, left in reversed(side)]
        spine = [(-deep, wide), (deep, wide), (deep, -wide), (-deep, -wide)]
        return [_placed(*self.in_the_way(rng), corners, spine, half)]


def _placed(
    centre: Point, facing: float, corners: list[Point], spine: list[Point], half_width: float
) -> _Shape:
    """A polygon given as (ahead, left) of `centre`."""
    cos, sin = math.cos(facing), math.sin(facing)
    corners, spine = (
        [(centre[0] + cos * a - sin * b, centre[1] + sin * a + cos * b) for a, b in points]
        for points in (corners, spine)
    )
    return _Shape(Radar(polygon=tuple(corners)), spine, half_width)


KINDS: dict[str, Callable[[Layouts, np.random.Generator], list[_Shape]]] = {
    "discs": Layouts.discs,
    "walls": Layouts.walls,
    "traps": Layouts.traps,
}
