"""The sensor, from a log that holds each kind of message as columns of numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from minimax_nav.recording.autopilot.log import Series, one_instance, spelt
from minimax_nav.recording.selector import Selector


class Columns(NamedTuple):
    times: np.ndarray  # seconds
    fields: Mapping[str, np.ndarray]  # by flat names, such as `esc[0].esc_rpm`


def readings_of(
    reading: Selector, instances: Mapping[str, Columns]
) -> tuple[Series, tuple[str, ...]]:
    """With the note of `one_instance`. A vector of three is its length."""
    (times, fields), notes = one_instance(reading, instances)
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in reading.path)
    given = "".join(steps)[1:]
    if name := spelt(given, fields):
        return Series(times, fields[name].astype(float)), notes
    for axes in (("X", "Y", "Z"), ("[0]", "[1]", "[2]")):
        parts = [fields[name] for axis in axes if (name := spelt(given + axis, fields))]
        if given and len(parts) == 3 and not spelt(f"{given}[3]", fields):
            return Series(times, np.linalg.norm(np.array(parts, float), axis=0)), notes
    fault = f"{reading.source} has no number {given}" if given else "that names no field"
    raise reading.refusal(fault, fields, given)
