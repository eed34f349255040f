"""The rows of a CSV file, a block at a time, so that only one block is ever Python objects."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, TextIO

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.recording.numerals import SWAP_MARKS

BLOCK = 100_000  # characters, and then the rest of the row


class Block(NamedTuple):
    first: int  # the number of its first line
    text: str
    lines: list[str]  # without their ends


class Short(NamedTuple):
    """A row with too few values, as only the last may be."""

    line: int
    problem: str


def text_of(data: bytes) -> TextIO:
    # Numbers are the same in a Windows code page, and what else it spells does not count.
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace")


def rows_of(
    lines: Iterable[str], delimiter: str, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield first - 1 + reader.line_num, row
    except csv.Error as cause:
        raise InputError(f"line {first - 1 + reader.line_num} is not CSV: {cause}") from None


@dataclass(frozen=True, eq=False)
class Body:
    data: bytes  # of the whole file
    delimiter: str
    header: list[str]
    places: Mapping[str, int]  # of the columns that are wanted
    skipped: int  # lines before the rows

    def blocks(self) -> Iterator[Block]:
        stream, first = self._stream(), self.skipped + 1
        while text := stream.read(BLOCK) + stream.readline():
            if '"' in text:
                text += self._rest_of_row(text, stream, first)
            lines = text.removesuffix("\n").split("\n")
            yield Block(first, text, lines)
            first += len(lines)

    def rows_without_digits(self) -> Iterator[tuple[int, list[str]]]:
        """Those that come first, as one of units does."""
        for line, row in rows_of(self._stream(), self.delimiter, self.skipped + 1):
            if self._is_remark(row):
                continue
            wanted = (row[place] for place in self.places.values())
            if self._misfit(line, row) or re.search(r"\d", "".join(wanted)):
                return
            yield line, row

    def possible_marks(self) -> set[str]:
        """The decimal marks that any cell could hold. Between commas, one needs quotes."""
        head = re.match(rb"(?:[^\r\n]*(?:\r\n?|\n)){0,%d}" % self.skipped, self.data)
        start = head.end() if head else 0
        comma = re.compile(rb'"[^",\r\n]+,' if self.delimiter == "," else rb",")
        found = {".": self.data.find(b".", start) >= 0, ",": comma.search(self.data, start)}
        return {mark for mark, there in found.items() if there}

    def cells(
        self, block: Block, short: Short | None = None
    ) -> tuple[list[int], dict[str, list[str]], Short | None]:
        """The line of each row, the wanted columns, and a `short` row if the last so far is."""
        lines, rows, width = [], [], len(self.header)
        for line, row in rows_of(io.StringIO(block.text), self.delimiter, block.first):
            if self._is_remark(row):
                continue
            if short:
                raise InputError(short.problem)
            if len(row) == width or not (short := self._misfit(line, row)):
                lines.append(line)
                rows.append(row)
        return lines, {key: [row[n] for row in rows] for key, n in self.places.items()}, short

    def plain_numbers(self, block: Block, marks: Mapping[str, str]) -> dict[str, np.ndarray] | None:
        """The wanted columns at NumPy's speed, if each line is a row of plain or empty cells."""
        text, lines, delimiter = block.text, block.lines, self.delimiter
        if len(set(marks.values())) > 1 or "# " in text or text.isspace():
            return None
        if "," in marks.values():
            text, delimiter = text.translate(SWAP_MARKS), delimiter.translate(SWAP_MARKS)
            lines = text.split("\n")
        spaces = delimiter == " " and "\t" not in text
        # Asked for all the columns, NumPy refuses a row of any other width. It is quicker to ask
        # for the last, if the delimiters are too few for any row to have more.
        width, wanted = len(self.header), self.places.values()
        counted = not spaces and text.count(delimiter) == len(block.lines) * (width - 1)
        used = sorted({*wanted, width - 1} if counted else range(width))
        for given in chain([lines], _with_nans(text, delimiter)):
            with suppress(ValueError):
                rows = np.loadtxt(
                    given,
                    [(str(place), "f8" if place in wanted else "U1") for place in used],
                    comments=None,
                    delimiter=None if spaces else delimiter,
                    quotechar='"',
                    usecols=used if counted else None,
                    ndmin=1,
                )
                columns = {key: rows[str(place)] for key, place in self.places.items()}
                empty = np.isnan(list(columns.values())).all(axis=0)
                return columns if len(rows) == len(block.lines) and not empty.any() else None
        return None

    def _stream(self) -> TextIO:
        stream = text_of(self.data)
        for _ in islice(stream, self.skipped):
            pass
        return stream

    def _rest_of_row(self, text: str, stream: TextIO, first: int) -> str:
        """A cell in quotes may go on over several lines."""
        more: list[str] = []

        def lines() -> Iterator[str]:
            yield from io.StringIO(text)
            for line in stream:
                more.append(line)
                yield line

        last = first + text.count("\n") - 1
        any(line >= last for line, _ in rows_of(lines(), self.delimiter, first))
        return "".join(more)

    def _is_remark(self, row: list[str]) -> bool:
        """An empty line, the headings again, or a comment, which a row of `#REF!` is not."""
        text = "".join(row).strip()
        if text[:1] == "#" and (text.startswith("# ") or len(row) < len(self.header)):
            return True
        return not text or row == self.header

    def _misfit(self, line: int, row: list[str]) -> Short | None:
        """A row may lack columns that are not wanted, and have more if they are empty."""
        problem = f"line {line} has {len(row)} values, and there are {len(self.header)} columns"
        if "".join(row[len(self.header) :]).strip():
            raise InputError(f"{problem}; is a decimal comma outside quotes?")
        return Short(line, problem) if len(row) <= max(self.places.values()) else None


def _with_nans(text: str, delimiter: str) -> Iterator[list[str]]:
    """The lines with `nan` in their empty cells, if they have any."""
    filled = f"\n{text}\n"
    for pair in (delimiter * 2, delimiter * 2, f"\n{delimiter}", f"{delimiter}\n"):
        filled = filled.replace(pair, "nan".join(pair))
    if delimiter != " " and len(filled) > len(text) + 2:
        yield filled.split("\n")
