"""ISO 8601 dates and times, as all the instants that they could mean."""

import re
from typing import Any

import numpy as np

HOUR = 3600
EARLIEST_OFFSET, LATEST_OFFSET = 14 * HOUR, -12 * HOUR  # of the world's time zones
_ISO = re.compile(
    r"(?P<date>\d{4}(-\d\d){0,2})"
    r"([T ](?P<time>\d\d:\d\d(:\d\d)?)([.,]\d+)?)?"
    r" ?(?P<zone>Z|UTC|(?P<sign>[+-])(?P<hours>[01]\d)(:?(?P<minutes>[0-5]\d))?)?",
    re.ASCII,
)

Span = tuple[float, float]  # the first and the last instant, in seconds since 1970


def span(text: Any) -> Span | None:
    """A date lasts all day, and what has no time zone is in any. None if it is no date."""
    found = _ISO.fullmatch(text.strip().upper()) if isinstance(text, str) else None
    # With no time, the end of 2027-03-0100 or of 2027-0301 would pass for an offset.
    if not found or (found["sign"] and not found["time"]):
        return None
    try:
        first = np.datetime64("T".join(filter(None, found.group("date", "time"))))
    except ValueError:
        return None
    last = first if found["time"] else first + 1  # a day, a month or a year
    begin, end = np.array([first, last], "datetime64[s]").astype(np.int64).tolist()
    if not found["zone"]:
        return begin - EARLIEST_OFFSET, end - LATEST_OFFSET
    offset = int(found["hours"] or 0) * HOUR + int(found["minutes"] or 0) * 60
    offset = -offset if found["sign"] == "-" else offset
    return begin - offset, end - offset


def shown(instant: float) -> str:
    return f"{np.datetime64(int(instant), 's')}Z"
