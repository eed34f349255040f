"""One layout, drawn on the unit square, flown at very different scales and in each direction."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest

from minimax_nav import Mission, Navigator
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World
from minimax_nav.zones.keepout import KeepOut

START, GOAL = (0.1, 0.5), (0.9, 0.5)


@dataclass(frozen=True)
class Site:
    name: str
    x: tuple
    y: tuple
    speed: float
    sample_time: float
    grid: tuple
    turns: int = 0  # quarter turns of the layout

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def side(self):
        return min(self.x[1] - self.x[0], self.y[1] - self.y[0])

    @property
    def stride(self):
        return self.speed * self.sample_time

    @property
    def direct(self):
        """Metres from the usual start to the usual goal."""
        return math.dist(self.at(*START), self.at(*GOAL))

    def at(self, u, v):
        for _ in range(self.turns):
            u, v = 1 - v, u
        return self.x[0] + u * (self.x[1] - self.x[0]), self.y[0] + v * (self.y[1] - self.y[0])

    def unit(self, points):
        """The inverse of `at`, as the arrays u and v."""
        x, y = np.asarray(points).T
        u, v = (x - self.x[0]) / np.ptp(self.x), (y - self.y[0]) / np.ptp(self.y)
        for _ in range(self.turns):
            u, v = v, 1 - u
        return u, v

    def vector(self, size, degrees):
        """Counter-clockwise from the direction of travel."""
        angle = math.radians(degrees + 90 * self.turns)
        return [size * math.cos(angle), size * math.sin(angle)]

    def wind(self, share, degrees):
        return self.vector(share * self.speed, degrees)

    def disc(self, u, v, radius, **more):
        x, y = self.at(u, v)
        return {"x": x, "y": y, "radius": radius * self.side, **more}

    def polygon(self, *corners, **more):
        return {"polygon": [list(self.at(*corner)) for corner in corners], **more}

    def box(self, u0, v0, u1, v1, **more):
        return self.polygon((u0, v0), (u1, v0), (u1, v1), (u0, v1), **more)

    def trap(self, **more):
        """A U that opens towards the start."""
        outside = (0.35, 0.25), (0.65, 0.25), (0.65, 0.75), (0.35, 0.75)
        inside = (0.35, 0.67), (0.57, 0.67), (0.57, 0.33), (0.35, 0.33)
        return self.polygon(*outside, *inside, **more)

    def mission(self, goal=GOAL, radius=0.03, **more):
        data = {
            "area": {"x": list(self.x), "y": list(self.y)},
            "goal": self.disc(*goal, radius),
            "speed": self.speed,
            "sample_time": self.sample_time,
            "grid": list(self.grid),
        }
        return Mission.from_dict(data | more)

    def navigator(self, **more):
        return Navigator(self.mission(**more))

    def world(self, start=START, **more):
        return World.from_dict({"start": list(self.at(*start)), **more})

    def fly(self, pilot, flights=1, **world):
        scenario = Scenario(self.name, pilot.mission, self.world(**world))
        return list(each_flight(pilot, scenario, flights))

    def mask(self, *boxes, grid=None):
        """A live keep-out of the cells whose exemplars lie in any (u0, v0, u1, v1)."""
        grid = grid or self.mission().exemplars
        keep_out = KeepOut.empty(grid)
        xs, ys = grid.axes()
        for u0, v0, u1, v1 in boxes:
            (west, east), (south, north) = np.sort([self.at(u0, v0), self.at(u1, v1)], axis=0).T
            keep_out.blocked[np.ix_((west < xs) & (xs < east), (south < ys) & (ys < north))] = True
        return keep_out


PAPER = Site("paper", (0, 1), (0, 1), 0.05, 1.0, (20, 20))
FIELD = Site("field", (0, 1000), (0, 1000), 10.0, 1.0, (20, 20), 1)
COPTER = Site("copter", (-150, 150), (-150, 150), 5.0, 0.2, (30, 30), 2)
PLANE = Site("plane", (500_000, 504_000), (5_400_000, 5_403_000), 22.0, 0.5, (40, 60), 3)
FINE = Site("fine", (-1000, 0), (0, 1000), 20.0, 1.0, (160, 160))
SITES = PAPER, FIELD, COPTER, PLANE, FINE


def at_sites(*sites):
    return pytest.mark.parametrize("site", sites or SITES, ids=lambda site: site.name)


class Tampered:
    """A navigator whose readings pass through `fault(sample number, reading)`, which may also
    act on the navigator. It returns the reading to give, or None to leave it as it is."""

    def __init__(self, navigator, fault):
        self.navigator, self.mission, self._fault = navigator, navigator.mission, fault

    def start_flight(self):
        self._count = -1
        self.navigator.start_flight()

    def step(self, *reading):
        self._count += 1
        return self.navigator.step(*(self._fault(self._count, reading) or reading))


def sample_at(site, share):
    """The sample at which a direct flight has gone this share of the way."""
    return round(share * site.direct / site.stride)


def holds(flight):
    return [command.hold for command in flight.commands if command.hold]


def assert_safe_arrivals(flights):
    faults = [
        (number, flight.summary())
        for number, flight in enumerate(flights, 1)
        if not flight.arrived or flight.left_area or flight.entered_known_zone
    ]
    assert not faults, faults


def touches(keep_out, track):
    """Whether the track, between its samples too, is ever in a blocked cell."""
    grid, track = keep_out.grid, np.asarray(track)
    pieces = int(20 * np.abs(np.diff(track, axis=0)).max() / min(grid.dx, grid.dy)) + 2
    x, y = np.linspace(track[:-1], track[1:], pieces).reshape(-1, 2).T
    return bool(keep_out.blocked[grid.cells(x, y)].any())


def survey(navigator, site, v, reading, clock=0.0):
    """A pilot flies along the line `v`. `reading` is given u."""
    navigator.start_flight()
    navigator.engaged = False
    for k, u in enumerate(np.arange(START[0], 0.85, site.stride / site.side).tolist()):
        navigator.step(clock + (k + 1) * site.sample_time, *site.at(u, v), reading(u))
    navigator.engaged = True
