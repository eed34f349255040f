"""The data behind the page's maps and charts, cut down to a size that does not grow with a run.

Positions are metres from the area's south-west corner, and times seconds from the first sample.
Grids are bytes, row by row from the north; `assets/layers.js` reads them.
"""

import base64
import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.raster import colour_limit, shrink
from minimax_nav.report.story import FRAME_SIDE, Maps, Story, spread
from minimax_nav.sim.radar import Radar
from minimax_nav.sim.record import Flight
from minimax_nav.zones.grid import Grid

MAX_POINTS = 40_000
MAX_HITS = 2000
MAX_MAP_BYTES = 1_500_000
MAX_RADAR_POINTS = 12_000  # of outlines, and again of motion
MAX_ZONE_OUTLINES = 1000
KNOWN_SIDE = 400
STEPS_A_SIDE = 4000
OVERHANG = 0.5  # how far outside the area a track is followed, as a share of its longer side
LEVELS, NO_ROUTE = 127, 255


def verdict(flight: Flight) -> str:
    """How a flight stands to its bound: kept, voided by a setback, broken, or still open."""
    if flight.time > flight.bound:
        return "broken" if flight.broke_bound else "voided"
    return "kept" if flight.arrived and math.isfinite(flight.bound) else "open"


def page_data(story: Story, frames: Mapping[int, Maps]) -> dict[str, Any]:
    grid, keep_out = story.navigator.mission.exemplars, story.navigator.keep_out
    corner, size = np.array([grid.x0, grid.y0]), np.array([grid.x1 - grid.x0, grid.y1 - grid.y0])
    unit = size.max() / STEPS_A_SIDE
    times, track, detections = (
        np.concatenate([getattr(flight, name) for flight in story.flights])
        for name in ("times", "track", "detections")
    )
    hits = spread(np.flatnonzero(detections), MAX_HITS)
    kept, firsts = _thin([len(flight.times) for flight in story.flights], hits)
    reach = OVERHANG * size.max()
    track = np.clip(track[kept] - corner, -reach, size + reach)
    x, y = np.rint(track / unit).astype(int).T.tolist()
    flights = [
        _flight(flight, first, [goal.x - grid.x0, goal.y - grid.y0, goal.radius])
        for flight, first, goal in zip(story.flights, firsts, story.goals, strict=True)
    ]
    present = {
        "radars": story.radars,
        "zones": story.zones,
        "blocked": keep_out.blocked.any(),
        "costly": keep_out.cost.any(),
        "task": story.has_task,
        "unfinished": story.has_task and not all(flight.arrived for flight in story.flights),
        "unmeasured": any(flight.unmeasured for flight in story.flights),
    }
    known = _shades(shrink(keep_out.cost, KNOWN_SIDE), shrink(keep_out.blocked, KNOWN_SIDE))
    last = {len(times) - 1: Maps.of(story.navigator, FRAME_SIDE)}
    return {
        "colours": COLOURS,
        "ramp": RAMP,
        "costUnit": story.cost_unit,
        "corner": corner.tolist(),
        "size": size.tolist(),
        "view": [*np.minimum(track.min(0), 0).tolist(), *np.maximum(track.max(0), size).tolist()],
        "duration": round(times[-1] - times[0], 3),
        "flights": flights,
        "points": {
            "unit": unit,
            "x": x,
            "y": y,
            "time": (times[kept] - times[0]).round(3).tolist(),
            "hits": np.searchsorted(kept, hits).tolist(),
        },
        "maps": _maps({**frames, **last}, kept, grid, story.navigator.mission.speed),
        "known": {"shape": known.shape, "cells": _pack(known)},
        "radars": _radars(story.radars or (), times[0], times[-1], corner, unit),
        "zones": _zones(story.zones, corner, unit),
        "present": [name for name, there in present.items() if there]
        + sorted({flight["verdict"] for flight in flights}),
    }


def _thin(lengths: Sequence[int], hits: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The samples to show, `hits` among them, and where each flight begins.

    Each flight has an equal share, so that one which never ends does not thin the others.
    """
    share = max(MAX_POINTS // len(lengths), 2)
    starts = np.cumsum([0, *lengths[:-1]])
    parts = [spread(start + np.arange(n), share) for start, n in zip(starts, lengths, strict=True)]
    kept = np.union1d(np.concatenate(parts), hits)
    return kept, np.searchsorted(kept, starts).tolist()


def _flight(flight: Flight, first: int, goal: list[float]) -> dict[str, Any]:
    scores = {name: getattr(flight, name) for name in ("time", "exposure", "bound")}
    return {
        "first": first,
        "goal": goal,
        "arrived": flight.arrived,
        "verdict": verdict(flight),
        **({"unmeasured": True} if flight.unmeasured else {}),
        **{key: float(f"{n:.5g}") if math.isfinite(n) else None for key, n in scores.items()},
    }


def _shades(weak: np.ndarray, strong: np.ndarray) -> np.ndarray:
    """Two maps of shares from 0 to 1 in a byte, where the strong one covers the weak."""
    weak, strong = (np.ceil(np.clip(shares, 0, 1) * float(LEVELS)) for shares in (weak, strong))
    return np.where(strong > 0, LEVELS + strong, weak).astype(np.uint8)


def _maps(frames: Mapping[int, Maps], kept: np.ndarray, grid: Grid, speed: float) -> dict[str, Any]:
    # A frame is shown from the first kept sample that is not before it.
    by_point = {int(np.searchsorted(kept, step)): maps for step, maps in sorted(frames.items())}
    points = np.array(list(by_point))
    sensed, presumed, cost = map(np.array, zip(*by_point.values(), strict=True))
    top = max(colour_limit(grid, cost[index], speed) for index in (0, -1))
    levels = np.where(np.isfinite(cost), np.clip(cost / top, 0, 1) * (NO_ROUTE - 1), NO_ROUTE)
    zones = _shades(presumed, sensed / (sensed.max() or 1))
    cells = np.stack([zones, levels.round().astype(np.uint8)], axis=1)
    count = len(points)
    while True:
        chosen = spread(np.arange(len(points)), count)
        packed = _pack(np.diff(cells[chosen], axis=0, prepend=np.uint8(0)))
        if len(packed) <= MAX_MAP_BYTES:
            shown = points[chosen].tolist()
            return {"shape": cells.shape[2:], "top": top, "points": shown, "cells": packed}
        count //= 2


def _pack(cells: np.ndarray) -> str:
    rows = np.flip(cells.swapaxes(-1, -2), -2)
    return base64.b64encode(zlib.compress(rows.tobytes())).decode()


def _decimals(unit: float) -> int:
    return max(1 - math.floor(math.log10(unit)), 0)


def _zones(rings: Sequence[np.ndarray], corner: np.ndarray, unit: float) -> list[Any]:
    """The longest outlines, all thinned alike."""
    rings = sorted(rings, key=len, reverse=True)[:MAX_ZONE_OUTLINES]
    share = MAX_RADAR_POINTS / max(sum(map(len, rings)), 1)
    thinned = (spread(ring, max(int(share * len(ring)), 4)) for ring in rings)
    return [(ring - corner).round(_decimals(unit)).tolist() for ring in thinned]


def _radars(
    radars: Sequence[Radar], start: float, end: float, corner: np.ndarray, unit: float
) -> list[dict[str, Any]]:
    share = max(MAX_RADAR_POINTS // max(len(radars), 1), 12)
    decimals = _decimals(unit)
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
