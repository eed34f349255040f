"""Keeps an old flight from counting twice, when its log is replayed again among others.

Another set of logs gives another origin, area and vehicle id, so a merge cannot tell.
"""

from dataclasses import replace

import numpy as np

from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.placing import moved
from minimax_nav.mapping.share import Share

NEAR = 2.0  # cells; two replays of one track agree to this
COVERS = 30.0  # seconds round a pass that is held already; a hover crowds most of its own out


def without_repeats(learned: Memory, held: Memory) -> Memory:
    """Less the stretches in which `held` has a vehicle at the same place at the same time."""
    shares = (_new_part(share, held) for share in learned.shares)
    return replace(learned, shares=tuple(share for share in shares if len(share.rows)))


def without_copies(learned: Memory, held: Memory) -> Memory:
    """Less the shares that `held` has under another date, as of a file that carries none."""
    known = set(map(_undated, held.shares))
    return replace(learned, shares=tuple(s for s in learned.shares if _undated(s) not in known))


def _undated(share: Share) -> tuple[object, ...]:
    return share.header[1:], *(share.rows[name].tobytes() for name in ("x", "y", "alarms"))


def _new_part(share: Share, held: Memory) -> Share:
    header, rows = share.header, share.rows
    track, times = rows[np.argsort(rows["time"])], [np.array([-np.inf, np.inf])]
    for other in held.shares:
        if other.header[3:] != header[3:]:  # another threshold has other things to say
            continue
        theirs = other.rows
        x, y = moved(theirs["x"], theirs["y"], other.header.origin, header.origin)
        east, north = (np.interp(theirs["time"], track["time"], track[axis]) for axis in "xy")
        apart = np.hypot(x - east, y - north)
        times.append(theirs["time"][apart <= NEAR * max(header.cell, other.header.cell)])
    known = np.sort(np.concatenate(times))
    after = known.searchsorted(rows["time"])
    nearest = np.minimum(known[after] - rows["time"], rows["time"] - known[after - 1])
    return Share(header, rows[nearest > COVERS])
