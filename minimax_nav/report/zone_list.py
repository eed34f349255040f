"""The learned zones that the page lists: those that `minimax-nav memory` would."""

import json
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.report.story import Story

MAX_ZONES = 200
MAX_VERTICES = 8000


class Listed(NamedTuple):
    facts: dict[str, Any]  # as `zone_export.facts` gives them
    ring: np.ndarray


class ZoneList(NamedTuple):
    zones: list[Listed]
    total: int | None  # of which the largest are listed; None without the packages to find them
    geojson: bytes  # empty if the mission has no origin


def learned_zones(story: Story) -> ZoneList:
    try:
        from minimax_nav.mapping.learned import Survey
        from minimax_nav.report.zone_export import as_geojson, facts
    except ModuleNotFoundError as missing:
        if missing.name not in ("shapely", "pyproj"):
            raise
        return ZoneList([], None, b"")
    mission, now = story.navigator.mission, story.now
    found = Survey(story.navigator.memory(), mission, now).zones
    rings = [np.array(zone.outline.exterior.coords) for zone in found]
    largest = np.argsort([-zone.outline.area for zone in found], kind="stable")[:MAX_ZONES]
    fitting = np.sort(largest[np.cumsum([len(rings[n]) for n in largest]) <= MAX_VERTICES])
    zones = [
        Listed(facts(number, found[n], mission.origin, now), rings[n])
        for number, n in enumerate(fitting, 1)
    ]
    if not (zones and mission.origin):
        return ZoneList(zones, len(found), b"")
    spaced = as_geojson([found[n] for n in fitting], mission.origin, now)
    return ZoneList(
        zones, len(found), json.dumps(json.loads(spaced), separators=(",", ":")).encode()
    )
