"""Memories for tests. Run as a script, it saves to a file from forked processes."""

import itertools
import json
import os
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

from minimax_nav.guidance.memory_file import save
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.share import ROW, Header, Share

FIXTURES = Path(__file__).parents[1] / "fixtures"
HEADER = Header(2, None, 0.001, None, "above")


def memory_of(*passes, origin=None, vehicle_id=2, **vehicle):
    """From (x, y, penalty). A pass is the same one wherever it is given."""
    rows = np.array([(x, y, 100.0, cost, cost > 0, cost, 1) for x, y, cost in passes], ROW)
    share = Share.of(HEADER._replace(vehicle_id=vehicle_id, origin=origin), rows)
    arrays = {name: np.array(values, float) for name, values in vehicle.items()}
    return Memory((share,) if passes else (), arrays, vehicle_id)


def lattice_memory(side, origin=None):
    random = np.random.default_rng(0)
    passes = [(x, y, random.random()) for x in range(side) for y in range(side)]
    return memory_of(*passes, origin=origin, drift=random.normal(size=(8, 3, 2)))


def rows_of(memory):
    """Every pass as it is stored, in its own share's frame."""
    return np.concatenate([np.empty(0, ROW), *(share.rows for share in memory.shares)])


def alarms_of(memory):
    rows = rows_of(memory)
    return rows[rows["alarms"] > 0]


def zones_of(memory):
    return sorted(rows_of(memory)[["x", "y", "penalty"]].tolist())


def sealed(header, payload=b"", version=2):
    """A file with a right checksum, built from the documented layout."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    body = b"MMXNAV\r\n" + struct.pack("<II", version, len(text)) + text + payload
    return body + struct.pack("<I", zlib.crc32(body))


def version_1(*spots, **changes):
    """A file from (x, y, worst, sensed_at, clear_at, clears)."""
    header = {
        "area": {"x": [0, 9], "y": [0, 9]},
        "origin": None,
        "spots": len(spots),
        "vehicle": {},
    }
    return sealed(header | changes, b"".join(struct.pack("<5dB", *spot) for spot in spots), 1)


def _save_until_killed(path, first):
    """Prints its id, and then the number of each pass once that has been saved."""
    print(os.getpid(), flush=True)
    for number in itertools.count(first):
        save(path, memory_of((999.0, number, 1.0)))
        os.write(1, b"%d\n" % number)


def _fork_savers(path):
    """One saver for each line of input. Forking spares each of them the imports."""
    for line in sys.stdin:
        if os.fork() == 0:
            try:
                _save_until_killed(path, int(line))
            finally:
                os._exit(1)
        os.wait()
        print("dead", flush=True)


if __name__ == "__main__":
    _fork_savers(sys.argv[1])
