"""The passes that this vehicle has made or been told of."""

import hashlib
import math
import struct
from array import array

import numpy as np

from minimax_nav.mapping import placing
from minimax_nav.mapping.cells import cell_size
from minimax_nav.mapping.erasure import Erasure
from minimax_nav.mapping.memory import Memory, in_order, join_into
from minimax_nav.mapping.passes import PASS, Pass
from minimax_nav.mapping.share import ROW, UNATTRIBUTED, Header, Share
from minimax_nav.mission.mission import Mission

_BATCH = 512 * len(ROW.descr)  # numbers that wait before they are sorted into our share
# Ids are even. Vehicles that began from copies of one file have the same id, and the odd one
# after it takes a twin's passes when its clock is ahead, so that they count as a peer's.
_TWIN = 1


class Evidence:
    """`revision` grows whenever the passes of `memory` would differ."""

    def __init__(self, mission: Mission, memory: Memory | None, clock: float) -> None:
        memory = memory or Memory()
        memory.check_place(mission)
        self.revision = 0
        self._mission, self._id = mission, memory.vehicle_id
        self._shares = {share.header: share for share in memory.shares}
        self._waiting = array("d")
        self._epoch = self._now = clock
        self._serial, self._last_stamp = 0.0, -math.inf
        for share in memory.shares:
            self._follow(share)
        self.erasures: frozenset[Erasure] = frozenset()
        self._heed(memory.erasures)
        # The stamp that the epoch stands for, while our clock is behind our own earlier passes.
        self._resumed = self._last_stamp if self._last_stamp > clock else None

    def add(self, made: Pass) -> None:
        """Keep a pass of our own."""
        x, y, time, level, alarms, penalty = made
        if self._id is None:
            self._id = self._new_id(made)
        if time > self._last_stamp:
            self._resumed = None
        self._now = max(self._now, time)
        self._last_stamp = max(self._last_stamp, self._stamp(time))
        self._serial += 1
        self._waiting.extend((x, y, self._last_stamp, level, alarms, penalty, self._serial))
        self.revision += 1
        if len(self._waiting) >= _BATCH:
            self._sort_in()

    def absorb(self, memory: Memory, clock: float) -> np.ndarray:
        """Keep another's passes. Returns those that are new, as `passes` would give them."""
        memory.check_place(self._mission)
        self._now = max(self._now, clock)
        self._sort_in()
        if memory.erasures - self.erasures:
            self._heed(memory.erasures)
            self.revision += 1
        news: dict[Header, np.ndarray] = {}
        for share in map(self._attributed, memory.shares):
            gained = join_into(self._shares, share)
            if len(gained):
                self._follow(share)
                self.revision += 1
                earlier = news.get(share.header, gained[:0])
                news[share.header] = np.concatenate([earlier, self._once(share.header, gained)])
        return self._read(news) if news else np.empty(0, PASS)

    def passes(self) -> np.ndarray:
        """All of them as `PASS`, in the mission's frame and on our clock, oldest first.

        Those of a peer whose clock is far ahead go before the rest, so that they supersede none.
        """
        self._sort_in()
        return self._read(
            {
                header: self._once(header, share.rows) if header.vehicle_id & _TWIN else share.rows
                for header, share in self._shares.items()
            }
        )

    def memory(self, vehicle: dict[str, np.ndarray]) -> Memory:
        """A snapshot, which nothing learned later changes."""
        self._sort_in()
        arrays = {name: np.array(values) for name, values in vehicle.items()}
        return Memory(in_order(self._shares.values()), arrays, self._id, self.erasures)

    def _stamp(self, time: float) -> float:
        return time if self._resumed is None else self._resumed + (time - self._epoch)

    def _new_id(self, first: Pass) -> int:
        """With no random number and no clock, so that a replay derives the same one."""
        taken = {UNATTRIBUTED, *(header.vehicle_id & ~_TWIN for header in self._shares)}
        digest = struct.pack("<7d", self._epoch, *first)
        while True:
            digest = hashlib.sha256(digest).digest()
            # 48 bits, so that any reader of JSON keeps it exact.
            if (vehicle_id := int.from_bytes(digest[:6], "little") & ~_TWIN) not in taken:
                return vehicle_id

    def _follow(self, share: Share) -> None:
        """See that our next pass comes after every one under our id."""
        if share.header.vehicle_id == self._id:
            self._serial = max(self._serial, float(share.rows["serial"].max()))
            self._last_stamp = max(self._last_stamp, share.latest)

    def _heed(self, erasures: frozenset[Erasure]) -> None:
        """Our next pass comes after every deletion that we know of, whatever our clock says."""
        self.erasures |= erasures
        for erasure in erasures:
            if erasure.concerns(self._id):
                self._last_stamp = max(self._last_stamp, math.nextafter(erasure.time, math.inf))

    def _sort_in(self) -> None:
        if self._waiting and self._id is not None:
            mission, sensor = self._mission, self._mission.sensor
            cell = cell_size(mission)
            header = Header(self._id, mission.origin, cell, sensor.threshold, sensor.danger)
            join_into(self._shares, Share.of(header, np.frombuffer(self._waiting).view(ROW)))
            self._waiting = array("d")

    def _attributed(self, share: Share) -> Share:
        """The share, or its news as a twin's if it has our id and a stamp that we never gave."""
        reached = max(self._last_stamp, self._stamp(self._now))
        if share.header.vehicle_id != self._id or share.latest <= reached:
            return share
        twin = _counterpart(share.header)
        return Share(twin, self._once(twin, share.rows))

    def _once(self, header: Header, rows: np.ndarray) -> np.ndarray:
        """The rows that are not also held under the other id of a pair of twins."""
        other = self._shares.get(_counterpart(header))
        return other.lacking(rows) if other else rows

    def _read(self, parts: dict[Header, np.ndarray]) -> np.ndarray:
        latest: dict[int, float] = {}
        for header, share in self._shares.items():
            latest[header.vehicle_id] = max(latest.get(header.vehicle_id, -math.inf), share.latest)
        return placing.read(parts, self._mission, self._now, self._id, latest, self.erasures)


def _counterpart(header: Header) -> Header:
    return header._replace(vehicle_id=header.vehicle_id ^ _TWIN)
