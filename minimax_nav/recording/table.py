"""Named columns of numbers from a CSV file, as loggers and spreadsheets write it."""

import re
import reprlib
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.recording import numerals
from minimax_nav.recording.blocks import Body, rows_of, text_of

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 50
MAX_LISTED = 80  # headings in a message

_DELIMITERS = (",", ";", "\t", "|", " ")
_HEADING = re.compile(r"#?\s*(.*?)\s*(?:[(\[/]\s*(.*?)\s*[)\]]?)?")


@dataclass(frozen=True)
class Column:
    names: tuple[str, ...]  # the headings that mean it
    units: tuple[str, ...] = ()  # the spellings of its one unit; none if it has none
    required: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    values: dict[str, np.ndarray]  # NaN where a cell is empty
    headings: dict[str, str]
    names: frozenset[str]  # all the headings, in lower case; none if it has no headings
    lines: np.ndarray  # of each row
    torn_line: int | None  # a last line that was left out because it breaks off


Layout = Mapping[str, Column]


def read_table(path: Path, *layouts: Layout) -> Table:
    """In the layout whose required columns it has: that with the most, and then the first.

    A file with no headings must have just those of the first layout, in order.
    """
    data = _read_bytes(path)
    columns, delimiter, skipped, header = _find_header(data, layouts)
    places = _places(header, columns)
    body = Body(data, delimiter, header, places, skipped)
    for line, row in body.rows_without_digits():
        for key, place in places.items():
            _check_unit(header[place], row[place].strip(" -()[]").lower(), columns[key])
        body = replace(body, skipped=line)
    lines, values, torn_line = _read_body(body)
    return Table(
        values,
        {key: header[place].strip() for key, place in places.items()},
        frozenset(_name_and_unit(heading)[0] for heading in header if skipped),
        lines,
        torn_line,
    )


def _read_body(body: Body) -> tuple[np.ndarray, dict[str, np.ndarray], int | None]:
    """Each row's line, the columns, and a last line that breaks off."""
    marks = _decimal_marks(body)
    # Arrays that grow in place, so that no column is ever held twice.
    lines, columns, short = array("i"), {key: array("d") for key in body.places}, None
    for block in body.blocks():
        if not short and (numbers := body.plain_numbers(block, marks)):
            numbered = block.first + np.arange(len(block.lines))
        else:
            found, cells, short = body.cells(block, short)
            numbered = np.array(found)
            numbers = {key: numerals.numbers(key, cells[key], found, marks[key]) for key in cells}
        lines.frombytes(numbered.astype(np.intc).tobytes())
        for key, column in columns.items():
            column.frombytes(numbers[key].tobytes())
    if not lines:
        raise InputError(short.problem if short else "has headings, but no rows")
    values = {key: np.asarray(column) for key, column in columns.items()}
    return np.asarray(lines), values, short.line if short else None


def _read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        size = path.stat().st_size  # a pipe has none
        if size > MAX_BYTES or len(data := file.read(size or MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
    data = data.rstrip(b"\0\x1a")  # what a power cut leaves, and the end mark of DOS
    if b"\0" in data:
        raise InputError('is neither a known kind of log nor UTF-8 text; save it as "CSV UTF-8"')
    return data


def _name_and_unit(heading: str) -> tuple[str, str]:
    parts = _HEADING.fullmatch(" ".join(heading.lower().split()))
    return (re.sub("[ -]", "_", parts[1]), parts[2] or "") if parts else ("", "")


def _meaning(heading: str, columns: Layout) -> tuple[str | None, str]:
    """The column that a heading such as `Time (s)` or `x_m` stands for, and its unit."""
    name, unit = _name_and_unit(heading)
    for key, column in columns.items():
        if name in column.names or heading.strip().lower() in column.names:
            return key, unit
        stem, _, suffix = name.rpartition("_")
        if stem in column.names and suffix in column.units:
            return key, suffix
    return None, ""


def _find_header(data: bytes, layouts: Sequence[Layout]) -> tuple[Layout, str, int, list[str]]:
    """The layout, the delimiter, the last line before the data, and the headings."""
    rows = [
        (delimiter, line, row)
        for delimiter in _DELIMITERS
        for line, row in islice(rows_of(text_of(data[:100_000]), delimiter), MAX_TITLE_LINES)
        if "".join(row).strip()
    ]
    if not rows:
        raise InputError("is empty")

    def missing(layout: Layout, row: list[str]) -> list[str]:
        found = {_meaning(heading, layout)[0] for heading in row}
        return [key for key, column in layout.items() if column.required and key not in found]

    layout, delimiter, line, header = min(
        ((layout, *entry) for layout in layouts for entry in rows),
        key=lambda entry: (len(missing(entry[0], entry[3])), -len(missing(entry[0], []))),
    )
    if not missing(layout, header):
        return layout, delimiter, line, header
    required = missing(layouts[0], [])
    for other, first, row in rows:
        numeric = all(re.fullmatch(r"\s*[+-]?[\d.,]+(e[+-]?\d+)?\s*", cell, re.I) for cell in row)
        if first == rows[0][1] and len(row) == len(required) and numeric:
            return layouts[0], other, 0, required
    raise InputError(
        f"has no column for {', '.join(missing(layout, header))}; line {line} has "
        f"{', '.join(map(reprlib.repr, header[:MAX_LISTED]))}; "
        f"needed: headings {', '.join(missing(layout, []))}"
    )


def _places(header: list[str], columns: Layout) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, heading in enumerate(header):
        key, unit = _meaning(heading, columns)
        if key is None:
            continue
        if key in places:
            raise InputError(f"has two columns for {key}: {header[places[key]]!r} and {heading!r}")
        _check_unit(heading, unit, columns[key])
        places[key] = place
    return places


def _check_unit(heading: str, unit: str, column: Column) -> None:
    if unit and column.units and unit not in column.units:
        raise InputError(f"the column {heading!r} is in {unit}; allowed: {column.units[0]}")


def _decimal_marks(body: Body) -> dict[str, str]:
    """A column that does not show its mark, as 1,234 alone does not, has that of the others."""
    shown: dict[str, str] = {}
    possible = body.possible_marks()
    for block in body.blocks():
        if len(shown) == len(body.places) or (len(possible) < 2 and possible == {*shown.values()}):
            break
        if any(mark in block.text for mark in possible):
            cells = body.cells(block)[1].items()
            shown = {key: mark for key, own in cells if (mark := numerals.mark_of(own))} | shown
    usual = set(shown.values())
    if len(usual) == 1:
        return dict.fromkeys(body.places, usual.pop())
    doubtful = possible & set(",." if usual or body.delimiter == ";" else ",")
    if doubtful and (unknown := [key for key in body.places if key not in shown]):
        for block in body.blocks():
            lines, columns, _ = body.cells(block)
            for key in unknown:
                numerals.check_unmarked(key, columns[key], lines, doubtful)
    return dict.fromkeys(body.places, ".") | shown
