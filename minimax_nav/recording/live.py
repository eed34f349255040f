"""A `Runtime` for a real flight: on the wall clock's date, with a worker and perhaps a recorder."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from os import PathLike

from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.recorder import Recorder


@contextmanager
def live_runtime(
    mission: Mission,
    memory: str | PathLike[str] | None = None,
    record: str = "",
    shares: bool = False,
) -> Iterator[Runtime]:
    """On leaving, it saves and finishes the recording. A failed save is the keeper's `problem`."""
    with ExitStack() as ending:
        worker = ThreadPoolExecutor(1, "zones")
        ending.callback(worker.shutdown, wait=False, cancel_futures=True)
        journal = Recorder(record) if record else None
        if journal:
            ending.callback(journal.close)
        runtime = Runtime(
            mission, memory, epoch=time.time(), shares=shares, worker=worker, journal=journal
        )
        ending.callback(runtime.close)
        yield runtime
