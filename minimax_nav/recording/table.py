"""Named columns of numbers from a CSV file, as loggers and spreadsheets write it."""

import csv
import io
import math
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 50
MAX_LISTED = 80  # headings in a message

_DELIMITERS = (",", ";", "\t", "|", " ")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0} | dict.fromkeys(
    ("", "-", "na", "n/a", "#n/a", "null", "none"), math.nan
)
_HEADING = re.compile(r"#?\s*(.*?)\s*(?:[(\[/]\s*(.*?)\s*[)\]]?)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_MILLIONS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})+")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,\s'’]\d{3})+(?:\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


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
    lines: list[int]  # of each row
    torn_line: int | None  # a last line that was left out because it breaks off


Layout = Mapping[str, Column]


def read_table(path: Path, *layouts: Layout) -> Table:
    """In the layout whose required columns it has: that with the most, and then the first.

    A file with no headings must have just those of the first layout, in order.
    """
    data = _read_bytes(path)
    columns, delimiter, skipped, header = _find_header(data, layouts)
    places = _places(header, columns)
    last = max(places.values())
    cells: dict[str, list[str]] = {key: [] for key in places}
    lines: list[int] = []
    short = None
    for line, row in _rows(data, delimiter):
        if line <= skipped or row == header or _is_remark(row, len(header)):
            continue
        if short:
            raise InputError(short[1])
        if len(row) <= last or "".join(row[len(header) :]).strip():
            problem = f"line {line} has {len(row)} values, and there are {len(header)} columns"
            if len(row) > last:
                raise InputError(f"{problem}; is a decimal comma outside quotes?")
            short = line, problem
        elif lines or any(re.search(r"\d", row[place]) for place in places.values()):
            lines.append(line)
            for key, place in places.items():
                cells[key].append(row[place])
        else:
            for key, place in places.items():
                _check_unit(header[place], row[place].strip(" -()[]").lower(), columns[key])
    if not lines:
        raise InputError(short[1] if short else "has headings, but no rows")
    marks = _decimal_marks(cells, lines, delimiter)
    return Table(
        {key: _numbers(key, column, lines, marks[key]) for key, column in cells.items()},
        {key: header[place].strip() for key, place in places.items()},
        frozenset(_name_and_unit(heading)[0] for heading in header if skipped),
        lines,
        short[0] if short else None,
    )


def _is_remark(row: list[str], width: int) -> bool:
    """An empty line or a comment, which a spreadsheet's `#REF!` in a whole row is not."""
    text = "".join(row).strip()
    return not text or text.startswith("# ") or (text.startswith("#") and len(row) < width)


def _read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        large = path.stat().st_size > MAX_BYTES
        if large or len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
    data = data.rstrip(b"\0\x1a")  # what a power cut leaves, and the end mark of DOS
    if b"\0" in data:
        raise InputError('is neither a known kind of log nor UTF-8 text; save it as "CSV UTF-8"')
    return data


def _rows(data: bytes, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Numbers are the same in a Windows code page, and what else it spells does not count.
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace", newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as cause:
        raise InputError(f"line {reader.line_num} is not CSV: {cause}") from None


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
        for line, row in islice(_rows(data[:100_000], delimiter), MAX_TITLE_LINES)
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


def _decimal_marks(
    cells: Mapping[str, list[str]], lines: list[int], delimiter: str
) -> dict[str, str]:
    """A column that does not show its mark, as 1,234 alone does not, has that of the others."""
    shown = {key: mark for key, column in cells.items() if (mark := _plain_mark(column))}
    usual = set(shown.values())
    if len(usual) == 1:
        return dict.fromkeys(cells, usual.pop())
    doubtful = ",." if usual or delimiter == ";" else ","
    for key in (key for key in cells if key not in shown):
        for line, cell in zip(lines, cells[key], strict=True):
            if any(mark in cell for mark in doubtful):
                raise InputError(
                    f"line {line}: {key} is {reprlib.repr(cell)}, where the mark could be decimal "
                    "or for thousands; save it with decimal points, and commas between columns"
                )
    return dict.fromkeys(cells, ".") | shown


def _plain_mark(column: list[str]) -> str | None:
    for cell in column:
        marks = re.findall("[.,]", cell)
        once = marks and marks.count(marks[-1]) == 1
        if once and not _COULD_BE_THOUSANDS.fullmatch(cell.strip()):
            return str(marks[-1])
        if _MILLIONS.fullmatch(cell.strip()):
            return str(marks[-1].translate(_SWAP_MARKS))
    return None


def _numbers(key: str, cells: Sequence[str], lines: list[int], mark: str) -> np.ndarray:
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        text = cell.translate(_SWAP_MARKS) if mark == "," else cell
        try:
            values[index] = float(text)
        except ValueError:
            number = _spelled(text.strip().lower().replace("−", "-"))
            if number is None:
                raise InputError(
                    f"line {lines[index]}: {key} is {reprlib.repr(cell)}; "
                    f"allowed: a plain number such as 12{mark}5"
                ) from None
            values[index] = number
    return values


def _spelled(text: str) -> float | None:
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^\d.+-]", "", text)
    try:
        return float(text)
    except ValueError:
        return _WORDS.get(text)
