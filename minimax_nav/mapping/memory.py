"""What has been learned, as a value that can be saved, sent and merged."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib.util import find_spec

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mapping.erasure import Erasure
from minimax_nav.mapping.share import Header, Share
from minimax_nav.mission.mission import Mission, Origin


class MemoryMismatch(InputError):
    """A memory's passes cannot be placed on the ground in question."""


@dataclass(frozen=True, eq=False)
class Memory:
    shares: tuple[Share, ...] = ()  # none empty, in the order of `in_order`
    # One vehicle's own learning, such as its motion model, as named arrays of finite float64.
    # A learner checks the shapes of those it knows, and ignores the rest.
    vehicle: dict[str, np.ndarray] = field(default_factory=dict)
    vehicle_id: int | None = None  # of that vehicle's shares; None before its first pass
    erasures: frozenset[Erasure] = frozenset()

    @property
    def origins(self) -> set[Origin | None]:
        return {s.header.origin for s in self.shares} | {each.origin for each in self.erasures}

    @property
    def pass_count(self) -> int:
        return sum(len(share.rows) for share in self.shares)

    @property
    def alarm_count(self) -> int:
        """How many of the passes had an alarm."""
        return sum(int(np.count_nonzero(share.rows["alarms"])) for share in self.shares)

    def check_place(self, place: "Mission | Memory") -> None:
        """Raise `MemoryMismatch` unless the passes can be put in a mission's or memory's frame."""
        ours = self.origins
        if isinstance(place, Memory):
            other, theirs = "the other memory", place.origins
        else:
            other, theirs = "the mission", {place.origin}
        if None in ours and any(theirs):
            raise MemoryMismatch(
                f"the memory has no origin and {other} has one, so their metres cannot be matched"
            )
        if None in theirs and (origin := next(filter(None, ours), None)):
            raise MemoryMismatch(
                f"the memory has an origin, {{lat: {origin.lat}, lon: {origin.lon}}}, and {other} "
                "has none, so their metres cannot be matched"
            )
        if isinstance(place, Mission) and ours - theirs and not find_spec("pyproj"):
            raise MemoryMismatch(
                "the memory has another origin, and moving it needs pyproj: "
                "from the checkout, pip install '.[zones]'"
            )

    def merged(self, *others: "Memory") -> "Memory":
        """The passes of all the memories, with this one's vehicle."""
        whole = self
        for other in others:
            other.check_place(whole)
            shares = {share.header: share for share in whole.shares}
            for share in other.shares:
                join_into(shares, share)
            erasures = whole.erasures | other.erasures
            whole = replace(self, shares=in_order(shares.values()), erasures=erasures)
        return whole

    def since(self, earlier: "Memory") -> "Memory":
        """Only the passes that would add to an earlier memory, with no vehicle."""
        held = {share.header: share for share in earlier.shares}
        news = (Share(share.header, join_into(held, share)) for share in self.shares)
        gained = tuple(share for share in news if len(share.rows))
        return Memory(gained, erasures=self.erasures - earlier.erasures)


def join_into(shares: dict[Header, Share], share: Share) -> np.ndarray:
    """Add a share's rows to those under its header. Returns the rows gained."""
    if held := shares.get(share.header):
        shares[share.header], gained = held.joined(share)
        return gained
    if len(share.rows):
        shares[share.header] = share
    return share.rows


def in_order(shares: Iterable[Share]) -> tuple[Share, ...]:
    return tuple(sorted(shares, key=lambda share: share.header.sort_key()))
