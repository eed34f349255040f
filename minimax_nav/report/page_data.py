"""The data behind the page's maps and charts, cut down to a size that does not grow with a run.

Positions are metres from the area's south-west corner. `assets/model.js` reads it.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.recording.exposure import stretches
from minimax_nav.report.account import Account, verdict
from minimax_nav.report.limit_data import outline_data
from minimax_nav.report.map_data import costly_data, explored_data, learned_data
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.story import FRAME_SIDE, History, Maps, Story, spread
from minimax_nav.report.track_data import Points
from minimax_nav.report.zone_list import ZoneList
from minimax_nav.sim.radar import Radar

MAX_RADAR_POINTS = 12_000  # of outlines, and again of motion
MAX_ZONE_OUTLINES = 1000
MAX_LIMIT_POINTS = 16_000
MAX_LIMIT_CHANGES = 16
MAX_WAYPOINTS = 10_000
MAX_SKIPS = 200  # runs of skipped waypoints in one flight
STEPS_A_SIDE = 50_000  # at least, of a position
SURROUNDS = 3.0  # longer sides of the view, which a wide map may show round it


def page_data(
    story: Story,
    history: History,
    accounts: Sequence[Account],
    learned: ZoneList,
    explored: np.ndarray,
) -> dict[str, Any]:
    """`explored` is as `first_explored` gives it."""
    mission, points = story.navigator.mission, Points(accounts)
    corner, size = np.array(mission.exemplars.bounds[:2]), np.array(mission.area.size)
    decimals = -math.floor(math.log10(size.max() / STEPS_A_SIDE))
    view = np.array([np.minimum(points.places.min(0), corner), points.places.max(0)])
    view[1] = np.maximum(view[1], corner + size)
    start, end = story.flights[0].times[0], story.flights[-1].times[-1]
    last = {int(points.steps[-1]): Maps.of(story.navigator, FRAME_SIDE)}
    routes, route_of = _routes(story, history, accounts)
    sensor, origin = mission.sensor, mission.origin
    data = {
        "colours": COLOURS,
        "ramp": RAMP,
        "costUnit": story.cost_unit,
        "task": story.has_task,
        "decimals": story.decimals,
        "origin": origin and [origin.lat, origin.lon],
        "sensor": {"threshold": sensor.threshold, "danger": sensor.danger},
        "corner": corner.tolist(),
        "size": size.tolist(),
        "view": (view - corner).ravel().tolist(),
        "duration": round(end - start, 3),
        "flights": [_flight(story, each, points) | route_of[each.index] for each in accounts],
        "points": points.data(corner, 10.0**-decimals),
        "maps": learned_data(history.frames | last, points.steps, mission),
        "explored": explored_data(explored, points.steps),
        "costly": costly_data(story.navigator.keep_out.cost),
        "limits": _limits(story, history, points, view, decimals),
        "routes": [(route - corner).round(decimals).tolist() for route in routes],
        "learned": [
            {
                "centre": np.subtract((facts["x"], facts["y"]), corner).round(decimals).tolist(),
                "ring": (ring - corner).round(decimals).tolist(),
            }
            for facts, ring in learned.zones
        ],
        "radars": _radars(story.radars or (), start, end, corner, decimals - 1),
        "zones": _zones(story.zones, corner, decimals - 1),
    }
    return data | {"present": _present(story, accounts, data)}


def _present(story: Story, accounts: Sequence[Account], data: dict[str, Any]) -> list[str]:
    """The things that this page shows, and so has keys for."""
    limits, flights = data["limits"], story.flights
    present = {
        **{name: data[name] for name in ("radars", "zones", "learned", "routes", "task")},
        "known": any(each["discs"] or each["zones"] or each["fenceCount"] for each in limits),
        "coarse": any("coarse" in each for each in limits),
        "costly": story.navigator.keep_out.cost.any(),
        "breach": any(flight.breaches for flight in flights),
        "earlier": len(flights) > 1,
        "unfinished": any(account.cause for account in accounts),
        "unmeasured": any(flight.unmeasured for flight in flights),
        "promised": any(math.isfinite(flight.bound) for flight in flights),
        "margin": data["points"]["margin"],
    }
    kinds = {event.kind for account in accounts for event in account.events}
    shown = {name for name, there in present.items() if there}
    return sorted(shown | kinds | set(map(verdict, flights)))


def _flight(story: Story, account: Account, points: Points) -> dict[str, Any]:
    flight, goal, area = account.flight, story.goals[account.index], story.navigator.mission.area
    scores = {name: getattr(flight, name) for name in ("time", "exposure", "bound", "clearance")}
    rare = {
        "unmeasured": bool(flight.unmeasured),
        "omitted": account.omitted,
        "cause": account.cause and [account.events.index(account.cause)],
    }
    return {
        "first": points.at(account.offset),
        "start": round(flight.times[0] - story.flights[0].times[0], 3),
        "goal": [goal.x - area.x[0], goal.y - area.y[0], goal.radius],
        "arrived": flight.arrived,
        "verdict": verdict(flight),
        "events": [[points.at(account.offset + step), *rest] for step, *rest in account.events],
        **{name: value for name, value in rare.items() if value},
        **{key: float(f"{n:.5g}") if math.isfinite(n) else None for key, n in scores.items()},
    }


def _routes(
    story: Story, history: History, accounts: Sequence[Account]
) -> tuple[list[np.ndarray], list[dict[str, Any]]]:
    """The lists of waypoints, and for each flight which one it had and what it skipped."""
    changes = history.waypoints or {0: story.navigator.waypoints}
    routes: list[tuple[Waypoint, ...]] = []
    flights: list[dict[str, Any]] = []
    for account in accounts:
        waypoints = changes[max((step for step in changes if step <= account.offset), default=0)]
        fits = 0 < len(waypoints) <= MAX_WAYPOINTS - sum(map(len, routes))
        if fits and waypoints not in routes:
            routes.append(waypoints)
        flights.append({})
        if waypoints in routes:
            skipped = np.isin(np.arange(len(waypoints)) + 1, account.flight.skipped)
            flights[-1] = {
                "route": routes.index(waypoints),
                "skipped": stretches(skipped)[:MAX_SKIPS],
            }
    return [np.array([(each.x, each.y) for each in route]) for route in routes], flights


def _limits(
    story: Story, history: History, points: Points, view: np.ndarray, decimals: int
) -> list[dict[str, Any]]:
    """The fences and known zones, each set with the point from which it is in force."""
    mission, changes = story.navigator.mission, {0: None} | history.limits
    steps = spread(np.array(list(changes)), MAX_LIMIT_CHANGES).tolist()
    frame = view + SURROUNDS * np.ptp(view, axis=0).max() * np.array([[-1], [1]])
    most = MAX_LIMIT_POINTS // len(steps)
    outlines = (changes[step] or mission.keep_out.outline() for step in steps)
    return [
        outline_data(outline, mission.exemplars, frame, most, decimals) | {"from": points.at(step)}
        for step, outline in zip(steps, outlines, strict=True)
    ]


def _zones(rings: Sequence[np.ndarray], corner: np.ndarray, decimals: int) -> list[Any]:
    """The longest outlines, all thinned alike."""
    rings = sorted(rings, key=len, reverse=True)[:MAX_ZONE_OUTLINES]
    share = MAX_RADAR_POINTS / max(sum(map(len, rings)), 1)
    thinned = (spread(ring, max(int(share * len(ring)), 4)) for ring in rings)
    return [(ring - corner).round(decimals).tolist() for ring in thinned]


def _radars(
    radars: Sequence[Radar], start: float, end: float, corner: np.ndarray, decimals: int
) -> list[dict[str, Any]]:
    share = max(MAX_RADAR_POINTS // max(len(radars), 1), 12)
    moments = np.linspace(start, end, min(share, 2000))
    return [
        {
            "outline": (spread(np.array(radar.outline()), share) - corner).round(decimals).tolist(),
            "offsets": np.round(
                [radar.offset(time) for time in (moments if any(radar.velocity) else [start])],
                decimals,
            ).tolist(),
            "on": radar.on_at - start,
            "off": None if radar.off_at is None else radar.off_at - start,
        }
        for radar in radars
    ]
