"""A flight's phases, and the one table of how it passes between them."""

from enum import Enum, auto


class Phase(Enum):
    ROUTING = auto()  # it has no route yet
    WALLED_IN = auto()  # there is none
    FOLLOWING = auto()
    RETREATING = auto()  # backing out of a zone that the route did not count on
    CROSSING = auto()  # following a route through a zone, on purpose


class Event(Enum):
    ROUTE_FOUND = auto()
    NO_ROUTE = auto()
    ROUTE_LOST = auto()  # a new flight, goal or limit, or the vehicle is far from its route
    SURPRISE = auto()  # an alarm to back out of
    EXPECTED_ALARM = auto()
    OUT = auto()  # the zone is left behind, or was never there


_NEXT = {
    (Phase.ROUTING, Event.ROUTE_FOUND): Phase.FOLLOWING,
    (Phase.WALLED_IN, Event.ROUTE_FOUND): Phase.FOLLOWING,
    (Phase.FOLLOWING, Event.SURPRISE): Phase.RETREATING,
    (Phase.FOLLOWING, Event.EXPECTED_ALARM): Phase.CROSSING,
    (Phase.RETREATING, Event.OUT): Phase.ROUTING,
    (Phase.CROSSING, Event.OUT): Phase.FOLLOWING,
    **{(phase, Event.ROUTE_LOST): Phase.ROUTING for phase in Phase},
    **{(phase, Event.NO_ROUTE): Phase.WALLED_IN for phase in Phase},
}


def after(phase: Phase, event: Event) -> Phase:
    """An event that means nothing in a phase leaves it as it is."""
    return _NEXT.get((phase, event), phase)
