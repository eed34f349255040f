"""All that can happen to a `Runtime`. `now` is seconds on the caller's steady clock."""

from typing import NamedTuple

import numpy as np

from minimax_nav.guidance.command import ASKED, Hold
from minimax_nav.mission.mission import Origin
from minimax_nav.mission.vehicle import Vehicle


class Pose(NamedTuple):
    now: float
    stamp: float
    x: float
    y: float
    deviation: float = 0.0  # metres, as its source reports; 0 if it does not


class Reading(NamedTuple):
    """Of the sensor, raw. NaN is none."""

    now: float
    stamp: float
    value: float


class Tick(NamedTuple):
    """Time has passed, so inputs may have gone stale, and work may be due."""

    now: float


class Activated(NamedTuple):
    """Inputs begin again after a pause, with a new flight."""

    now: float


class Engaged(NamedTuple):
    """Whether the vehicle follows the commands."""

    now: float
    engaged: bool


class HandOver(NamedTuple):
    """A flight begins from where a pilot has left the vehicle."""

    now: float


class Imposed(NamedTuple):
    """The transport's own reason not to fly, which stands until one with no `hold`."""

    now: float
    hold: Hold | None = None
    details: str = ""


class NewFlight(NamedTuple):
    """To a new goal from here, or else to the same goal from anywhere."""

    now: float
    goal: tuple[float, float] | None = None


class Waypoints(NamedTuple):
    """A flight from here through these places to a goal. Each is x, y and a radius, or 0."""

    now: float
    waypoints: tuple[tuple[float, float, float], ...]
    goal: tuple[float, float, float]
    resume: bool = False  # go on from where these same waypoints were left, if they were


class ReturnHome(NamedTuple):
    now: float
    reason: str = ASKED


class Home(NamedTuple):
    """Where an autopilot says that the flight began."""

    now: float
    x: float
    y: float


class Battery(NamedTuple):
    """An autopilot's estimate of the seconds of flight that are left, after the reserve."""

    now: float
    seconds: float


class Described(NamedTuple):
    """What an autopilot says of its vehicle."""

    now: float
    vehicle: Vehicle


class Mask(NamedTuple):
    """Live known zones, with the fields of an occupancy grid."""

    now: float
    values: np.ndarray
    resolution: float
    x: float
    y: float
    yaw: float


class Fence(NamedTuple):
    """Live known zones, as lists of `zones.fence.Item`. The vehicle keeps to every list."""

    now: float
    parts: tuple[tuple[tuple[int, float, float, float, float], ...], ...]
    origin: Origin | None


class Shared(NamedTuple):
    """The zones that another vehicle sensed, in the format of a memory file."""

    now: float
    data: bytes
    sender: str = "another vehicle"


class Reset(NamedTuple):
    """Forget all that was learned, in the memory file too."""

    now: float


Zones = Mask | Fence
Event = (
    Pose
    | Reading
    | Tick
    | Activated
    | Engaged
    | HandOver
    | Imposed
    | NewFlight
    | Waypoints
    | ReturnHome
    | Home
    | Battery
    | Described
    | Zones
    | Shared
    | Reset
)
