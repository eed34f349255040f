"""What the navigator answers."""

import math
from enum import Enum
from typing import NamedTuple

ASKED = "it was asked to"  # why it is returning, if nobody says more


class _Text(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class Status(_Text):
    FLYING = "flying"
    ARRIVED = "arrived"
    HOLDING = "holding"


FLYING = Status.FLYING  # for every step; reading a member off its class is slow before Python 3.12


class Hold(_Text):
    """Why the navigator is holding."""

    WAITING = "waiting"
    STALE_POSE = "stale pose"
    BAD_POSE = "bad pose"
    STALE_PENALTY = "stale penalty"
    POSITION_JUMP = "position jump"
    NO_PROGRESS = "no progress"
    NO_ROUTE = "no route"
    PLANNING = "planning"
    NOT_ENGAGED = "not engaged"
    CANCELLED = "cancelled"
    SHUTDOWN = "shutdown"
    HOME = "home"


class Command(NamedTuple):
    heading: float  # radians, counter-clockwise from east; always finite
    speed: float  # m/s; 0 unless flying
    status: Status
    reason: str = ""  # why it is holding: the text of `hold`, then any details
    bound: float = math.inf  # worst-case seconds to the goal, on what is known
    hold: Hold | None = None
    setback: str = ""  # what has voided the bound given at the start of this flight
    filtered: bool = False  # whether the safety filter changed it
    warning: str = ""  # how the vehicle has done worse than the filter allowed for
    waypoint: int = 0  # how many waypoints have been passed or skipped
    skipped: int = 0  # and how many of those were skipped
    flown: float = 0.0  # the share of the lines between all the waypoints that it has flown along
    margin: float = math.inf  # seconds of endurance beyond the worst-case way home
    returning: str = ""  # why it has turned home, if it has

    @property
    def ended(self) -> bool:
        """Whether the flight is over, at the goal or back at home."""
        return self.status is Status.ARRIVED or self.hold is Hold.HOME

    @property
    def velocity(self) -> tuple[float, float]:
        """East and north, in m/s."""
        return self.speed * math.cos(self.heading), self.speed * math.sin(self.heading)

    def held(self, hold: Hold, details: str = "") -> "Command":
        """An explicit stop that keeps this command's heading and bound."""
        reason = f"{hold}: {details}" if details else str(hold)
        return self._replace(speed=0.0, status=Status.HOLDING, reason=reason, hold=hold)


WAITING = Command(0.0, 0.0, Status.HOLDING).held(Hold.WAITING, "no pose yet")
