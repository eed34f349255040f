"""Which of many flights go on one map."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.recording.autopilot.sorties import Sortie
from minimax_nav.zones.geo import to_local

SITES_APART = 5000.0  # m between the bounds of two sites' tracks
SAME_PLACE = 5.0  # m; two vehicles do not fly together more closely
MAX_LISTED = 10


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - MAX_LISTED:,} more" * (len(distinct) > MAX_LISTED)
    return ", ".join(distinct[:MAX_LISTED]) + more


def at_one_site(sorties: Sequence[Sortie]) -> tuple[list[Sortie], list[str]]:
    """Those of the site with the most flying, and a note on each other site."""
    low, high = (np.array([end(each.places, 0) for each in sorties]) for end in (np.min, np.max))
    sites = np.arange(len(sorties))
    for number in range(len(sorties)):
        gaps = np.maximum(low - high[number], low[number] - high).clip(0)
        sites[np.isin(sites, sites[np.linalg.norm(gaps, axis=1) <= SITES_APART])] = sites[number]
    groups = [list(compress(sorties, sites == site)) for site in np.unique(sites)]
    busiest, *others = sorted(groups, key=lambda group: -sum(map(_seconds, group)))
    return busiest, [
        f"Left out, as flown at another site, {_place(group[0])}: "
        f"{listed(each.name for each in group)}. Replay them apart; one memory can hold both."
        for group in others
    ]


def in_area(
    sorties: Sequence[Sortie], mission: Mission, origin: Origin
) -> tuple[list[Sortie], list[str]]:
    """Those that enter the mission's area, and a note on the others."""
    (west, east), (south, north) = mission.area.x, mission.area.y
    inside: list[Sortie] = []
    outside: list[Sortie] = []
    for sortie in sorties:
        x, y = to_local(origin, *sortie.fixes.values.T)
        enters = ((west <= x) & (x <= east) & (south <= y) & (y <= north)).any()
        (inside if enters else outside).append(sortie)
    names = listed(f"{sortie.name} ({_place(sortie)})" for sortie in outside)
    return inside, [f"Left out, as flown outside the mission's area: {names}."] * bool(outside)


def once_each(sorties: Sequence[Sortie]) -> tuple[list[Sortie], list[str]]:
    """By their start. Of one flight's several logs, as on board and on the ground, the fullest."""
    kept: list[Sortie] = []
    repeats = []
    for sortie in sorted(sorties, key=lambda each: -len(each.fixes.times)):
        if twin := next((other for other in kept if _is_part_of(sortie, other)), None):
            repeats.append(f"{sortie.name} (as {twin.name})")
        else:
            kept.append(sortie)
    kept.sort(key=lambda each: each.fixes.times[0])
    return kept, [f"Left out, as the same flight again: {listed(repeats)}."] * bool(repeats)


def _is_part_of(sortie: Sortie, other: Sortie) -> bool:
    times, others = sortie.fixes.times, other.fixes.times
    if not others[0] <= times[len(times) // 2] <= others[-1]:
        return False
    there = np.column_stack([np.interp(times, others, axis) for axis in other.places.T])
    return bool(np.median(np.linalg.norm(there - sortie.places, axis=1)) < SAME_PLACE)


def _seconds(sortie: Sortie) -> float:
    return float(np.ptp(sortie.fixes.times))


def _place(sortie: Sortie) -> str:
    return "lat {:.4f}, lon {:.4f}".format(*sortie.fixes.values[0])
