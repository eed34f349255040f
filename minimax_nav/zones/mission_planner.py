"""Mission Planner's text files. Their positions are latitude and longitude, in that order."""

import math
import re
from collections.abc import Iterable, Iterator

from minimax_nav.errors import InputError
from minimax_nav.settings import brief
from minimax_nav.zones.fence import RETURN_POINT, Item, zones_of
from minimax_nav.zones.reading import Reading, decoded
from minimax_nav.zones.shapes import Zone, check_vertices, flipped, polygon

HEADER = ["QGC", "WPL", "110"]
FENCE_COMMANDS = range(5000, 5100)  # with those that are not known yet, to refuse them
_BETWEEN_CELLS = str.maketrans('";', "  ")  # besides spaces, as a spreadsheet saves a table
# A spreadsheet's #N/A or #REF! is no comment: to skip its row would lose a corner.
_COMMENT = re.compile(r"#(?!N/?[AVD]\b|[^\s#,]{2,12}[!?]).*")
_PARTED_BY_SPACE = re.compile(r"\d\s[\s,]*[-+\d]")
_INNER_COMMA = re.compile(r"(?<=\d),(?=\d)")

Line = tuple[int, list[str]]  # its number and its words


def read_poly(raw: bytes, reading: Reading) -> None:
    reading.does_not_say_in_or_out()
    reading.zones += flipped([polygon("the polygon", [_points(raw)], bool(reading.inclusion))])


def read_fen(raw: bytes, reading: Reading) -> None:
    """The first point is where to return to, and the rest are the fence to stay in."""
    reading.add_fence(flipped([polygon("the fence", [_points(raw)[1:]], inclusion=True)]))
    reading.notes.append("its first point is the return point, and not a corner")


def read_waypoints(raw: bytes, reading: Reading) -> None:
    rows = item_rows(raw)
    zones = fence_zones(rows)
    if not zones:
        raise InputError("has no fence: no item's command is 5001 to 5004")
    reading.add_fence(zones)
    reading.mission_items = sum(not _is_of_fence(row[3]) for row in rows[1:])  # the first is home


def item_rows(raw: bytes) -> list[list[float]]:
    """Each has its number, current, frame, command, four parameters, lat, lon, height, continue."""
    lines = _lines(raw)
    if next(lines, (0, []))[1] != HEADER:
        raise InputError(f"does not begin with the line {' '.join(HEADER)}")
    return _numbers(lines, 12, "the 12 numbers of a mission item")


def fence_zones(rows: Iterable[list[float]]) -> list[Zone]:
    # What is not of the fence keeps its place, so that messages have the file's numbers.
    items: list[Item] = [
        (int(command) if _is_of_fence(command) else RETURN_POINT, size, group, lat, lon)
        for _, _, _, command, size, group, _, _, lat, lon, _, _ in rows
    ]
    return list(zones_of(items))


def _is_of_fence(command: float) -> bool:
    return math.isfinite(command) and int(command) in FENCE_COMMANDS


def _points(raw: bytes) -> list[list[float]]:
    return _numbers(_lines(raw), 2, "a latitude and a longitude, in degrees")


def _lines(raw: bytes) -> Iterator[Line]:
    """Commas part the numbers, unless something else does and there are no decimal points."""
    check_vertices(max(raw.count(b"\n"), raw.count(b"\r")))
    texts = [_COMMENT.sub("", line.translate(_BETWEEN_CELLS)) for line in decoded(raw).splitlines()]
    rows = "|".join(text for text in texts if "WPL" not in text)
    decimal_commas = "." not in rows and _PARTED_BY_SPACE.search(rows)
    for number, text in enumerate(texts, 1):
        text = _INNER_COMMA.sub(".", text) if decimal_commas else text
        if words := text.replace(",", " ").split():
            yield number, words


def _numbers(lines: Iterable[Line], count: int, allowed: str) -> list[list[float]]:
    rows = []
    for number, words in lines:
        try:
            row = [float(word) for word in words]
        except ValueError:
            row = []
        if len(row) != count:
            raise InputError(f"line {number} is {brief(' '.join(words))}; allowed: {allowed}")
        rows.append(row)
    return rows
