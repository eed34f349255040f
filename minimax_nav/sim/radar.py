"""The true radars: their shapes, when they are on, and the exposure along a piece of track."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from minimax_nav.errors import InputError
from minimax_nav.mission.sensor import MAX_PENALTY
from minimax_nav.settings import setting
from minimax_nav.sim.geometry import circle_crossings, in_polygon, polygon_crossings
from minimax_nav.zones.grid import Point

MAX_CORNERS = 1000
GRADED_PIECES = 16


@dataclass(frozen=True)
class Radar:
    """A disc, given by `x`, `y` and `radius`, or a `polygon`."""

    x: float | None = setting("East position of a disc's centre", None, unit="m")
    y: float | None = setting("North position of a disc's centre", None, unit="m")
    radius: float | None = setting("Radius of a disc", None, unit="m", low=1e-9)
    polygon: tuple[tuple[float, float], ...] = setting("Corners, as [x, y]", (), unit="m")
    penalty: float = setting("What is sensed inside", 1.0, low=1e-6, high=MAX_PENALTY)
    edge_penalty: float | None = setting(
        "Grades a disc, from `penalty` at the centre to this", None, low=0, high=MAX_PENALTY
    )
    detection: float = setting("Chance that a sample inside senses it", 1.0, low=0, high=1)
    velocity: tuple[float, float] = setting("Its motion, east and north", (0.0, 0.0), unit="m/s")
    reverse_every: float | None = setting(
        "It patrols, turning back this often", None, unit="s", low=1e-3
    )
    on_at: float = setting("When it appears, on the run's clock", 0.0, unit="s", low=0)
    off_at: float | None = setting("When it switches off for good", None, unit="s", low=0)

    def __post_init__(self) -> None:
        disc = {"x": self.x, "y": self.y, "radius": self.radius}
        if self.polygon:
            self._check_polygon(disc | {"edge_penalty": self.edge_penalty})
        elif missing := [name for name, value in disc.items() if value is None]:
            raise InputError(f"{missing[0]} is missing; allowed: x, y and radius, or a polygon")
        if self.off_at is not None and self.off_at <= self.on_at:
            raise InputError(f"off_at is {self.off_at:g}; allowed: after on_at, {self.on_at:g}")

    def _check_polygon(self, disc: dict[str, float | None]) -> None:
        for name, value in disc.items():
            if value is not None:
                raise InputError(f"{name} is {value:g}; allowed: on a disc, not with a polygon")
        if not 3 <= len(self.polygon) <= MAX_CORNERS:
            raise InputError(
                f"polygon has {len(self.polygon)} corners; allowed: 3 to {MAX_CORNERS}"
            )
        x0, y0 = self.polygon[0]
        if not any(
            (ax - x0) * (by - y0) != (bx - x0) * (ay - y0)
            for (ax, ay), (bx, by) in pairwise(self.polygon)
        ):
            raise InputError("polygon has all its corners on one line; allowed: one with an inside")

    @cached_property
    def _disc(self) -> tuple[float, float, float]:
        return self.x or 0.0, self.y or 0.0, self.radius or 0.0

    @cached_property
    def reach(self) -> tuple[float, float, float, float]:
        """West, east, south and north limits of all that it ever covers."""
        if self.velocity != (0, 0):
            return -math.inf, math.inf, -math.inf, math.inf
        x, y, radius = self._disc
        xs, ys = zip(
            *self.polygon or ((x - radius, y - radius), (x + radius, y + radius)), strict=True
        )
        return min(xs), max(xs), min(ys), max(ys)

    def is_on(self, time: float) -> bool:
        return self.on_at <= time and (self.off_at is None or time < self.off_at)

    def offset(self, time: float) -> Point:
        """How far it has moved from where the world file puts it."""
        moving = max(time - self.on_at, 0.0)
        if self.reverse_every:
            moving = abs(math.remainder(moving, 2 * self.reverse_every))
        return self.velocity[0] * moving, self.velocity[1] * moving

    def outline(self, time: float = 0.0, sides: int = 48) -> list[Point]:
        """Its corners at that time, for drawing."""
        (x, y, radius), (east, north) = self._disc, self.offset(time)
        angles = (math.tau * side / sides for side in range(sides))
        corners = self.polygon or [
            (x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles
        ]
        return [(cx + east, cy + north) for cx, cy in corners]

    def penalty_at(self, time: float, x: float, y: float) -> float:
        if not self.is_on(time):
            return 0.0
        x, y = self._relative(time, (x, y))
        if self.polygon:
            return self.penalty if in_polygon(self.polygon, x, y) else 0.0
        cx, cy, radius = self._disc
        share = math.hypot(x - cx, y - cy) / radius
        if share >= 1:
            return 0.0
        if self.edge_penalty is None:
            return self.penalty
        return self.penalty + (self.edge_penalty - self.penalty) * share

    def changes(self, time: float, duration: float, a: Point, b: Point) -> list[float]:
        """The shares of a straight move between which the penalty is as good as constant."""
        a, b = self._relative(time, a), self._relative(time + duration, b)
        if self.polygon:
            shares = polygon_crossings(self.polygon, a, b)
        else:
            shares = circle_crossings(*self._disc, a, b)
            if shares and self.edge_penalty is not None:
                first, last = max(shares[0], 0.0), min(shares[1], 1.0)
                piece = max(last - first, 0.0) / GRADED_PIECES
                shares += [first + piece * index for index in range(1, GRADED_PIECES)]
        shares += [(at - time) / duration for at in (self.on_at, self.off_at) if at]
        return [share for share in shares if 0 < share < 1]

    def _relative(self, time: float, point: Point) -> Point:
        if self.velocity == (0, 0):
            return point
        east, north = self.offset(time)
        return point[0] - east, point[1] - north


def within_reach(radars: Sequence[Radar], a: Point, b: Point) -> list[Radar]:
    """The radars that a straight move may touch."""
    west, east = (a[0], b[0]) if a[0] < b[0] else (b[0], a[0])
    south, north = (a[1], b[1]) if a[1] < b[1] else (b[1], a[1])
    return [
        radar
        for radar in radars
        if (box := radar.reach)[0] <= east
        and west <= box[1]
        and box[2] <= north
        and south <= box[3]
    ]


def exposure(radars: Sequence[Radar], time: float, duration: float, a: Point, b: Point) -> float:
    """The worst true penalty, integrated over the time of a straight move, sensed or not."""
    shares = [share for radar in radars for share in radar.changes(time, duration, a, b)]
    total = 0.0
    for first, last in pairwise([0.0, *sorted(shares), 1.0]):
        mid = (first + last) / 2
        at = time + mid * duration, a[0] + mid * (b[0] - a[0]), a[1] + mid * (b[1] - a[1])
        total += (last - first) * max([radar.penalty_at(*at) for radar in radars])
    return total * duration
