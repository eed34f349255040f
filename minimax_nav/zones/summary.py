"""What came of a source of zones, in words."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from minimax_nav.zones.grid import Grid
from minimax_nav.zones.grid_mask import LETHAL, Mask
from minimax_nav.zones.scope import Flight
from minimax_nav.zones.shapes import distances, listed
from minimax_nav.zones.sources import Source


def source_lines(source: Source, flight: Flight, grid: Grid, margin: float) -> Iterator[str]:
    """Its counts, and then the zones in the area that are left out or that block in doubt."""
    beyond = distances(source.footprints, grid.bounds) > margin
    facts = _mask_facts(source.mask) if source.mask else _zone_facts(source)
    if beyond.any():
        count = "it lies" if len(beyond) == 1 else f"{beyond.sum()} of them"
        facts.append(f"{count} outside the area")
    left_out = list(compress(source.left_out, distances(source.left_out, grid.bounds) <= margin))
    if elsewhere := len(source.left_out) - len(left_out):
        facts.append(f"{elsewhere:,} outside the area left out by type, height or date")
    yield "; ".join([*facts, *source.notes])
    yield from _by_reason("left out", ((flight.exemption(z.scope), z.name) for z in left_out))
    doubts = (
        (reason, zone.name)
        for zone in compress(source.zones, ~beyond)
        if zone.fence or not zone.inclusion
        for reason in (zone.note, *flight.doubts(zone.scope))
    )
    yield from _by_reason("kept", doubts)


def _by_reason(verdict: str, reasons: Iterable[tuple[str, str]]) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for reason, name in reasons:
        if reason:
            names.setdefault(reason, []).append(name)
    return (f"{verdict} {listed(each)}: {reason}" for reason, each in names.items())


def _zone_facts(source: Source) -> list[str]:
    inside = sum(zone.inclusion for zone in source.zones)
    counts = (len(source.zones) - inside, "to stay out of"), (inside, "to stay in")
    return [", ".join(f"{count:,} {role}" for count, role in counts if count) or "none applies"]


def _mask_facts(mask: Mask) -> list[str]:
    values = mask.values
    lethal, unknown = np.count_nonzero(values == LETHAL), np.count_nonzero(values < 0)
    graded = np.count_nonzero(values) - lethal - unknown
    counts = (graded, "graded"), (unknown, "unknown and so free")
    facts = [
        f"{values.shape[1]} by {values.shape[0]} pixels of {mask.resolution:g} m",
        ", ".join([f"{lethal:,} occupied", *(f"{n:,} {kind}" for n, kind in counts if n)]),
    ]
    if mask.yaw:
        facts.append(f"turned by {mask.yaw:g} rad, which Nav2's own keep-out filter ignores")
    return facts
