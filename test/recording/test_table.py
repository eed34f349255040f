import tracemalloc

import numpy as np
import pytest

from minimax_nav.errors import InputError
from minimax_nav.recording import blocks, table
from minimax_nav.recording.csv_log import COLUMNS

CLEAN = "time,x,y,penalty\n0,1234.5,-2,0\n0.5,1240,-2.25,1\n"
VALUES = {"time": [0, 0.5], "x": [1234.5, 1240], "y": [-2, -2.25], "penalty": [0, 1]}


@pytest.fixture(params=[1, blocks.BLOCK], ids=["a line a block", "one block"])
def read(tmp_path, monkeypatch, request):
    monkeypatch.setattr(blocks, "BLOCK", request.param)

    def run(text):
        path = tmp_path / "log.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return table.read_table(path, COLUMNS)

    return run


SAVED = {
    "clean": CLEAN,
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a Windows code page": ("Zürich, 3 °C\n" + CLEAN).encode("cp1252"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "no headings": CLEAN.partition("\n")[2],
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "a mark for each column": "time;x;y;penalty\n0;1234,5;-2;0\n0.5;1240;-2,25;1\n",
    "quoted commas": 'time,x,y,penalty\n0,"1234,5",-2,0\n"0,5",1240,"-2,25",1\n',
    "thousands": 'time,x,y,penalty\n0,"1,234.5",-2,0\n0.5,"1,240",−2.25,1\n',
    "German thousands": "time;x;y;penalty\n0;1.234,5;-2;0\n0,5;1.240;-2,25;1\n",
    "title and empty rows": "Flight 3,,,\n,,,\n" + CLEAN.replace("\n", "\n\n") + ",,,\n# end\n",
    "units": CLEAN.replace("time,x,y,penalty", "# Time (s), X [m] ,north_m,PENALTY"),
    "a row of units": CLEAN.replace("penalty\n", "penalty\ns,m,m,-\n"),
    "a long note": 't,x,y,penalty,note\n0,1234.5,-2,0,"a\n9,9,9,9,b"\n.5,1240,-2.25,1,\n',
    "a wide comment": "n,t,x,y,penalty\n1,0,1234.5,-2,0\n# n,9,9,9,9\n2,.5,1240,-2.25,1\n",
    "other columns": ",penalty,note,y,x,t\n1,FALSE,a,-2,1234.5,0\n2,TRUE,b,-2.25,1.24E3,.5\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_a_spreadsheet_saves_it_reads_as_the_clean_one(read, text):
    assert {key: values.tolist() for key, values in read(text).values.items()} == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("time,x,y,penalty\n", "no rows"),
        ("time,lat,lon,penalty\n0,1,2,0\n", "no column for x, y; line 1 has 'time', 'lat'"),
        ("time,x,y,penalty,east\n0,1,2,0,1\n", "two columns for x: 'x' and 'east'"),
        (CLEAN.replace("time", "time (ms)"), r"'time \(ms\)' is in ms; allowed: s"),
        (CLEAN.replace("penalty\n", "penalty\ns,ft,ft,\n"), "'x' is in ft; allowed: m"),
        (CLEAN.replace("0.5,", "#REF!,"), "line 3: time is '#REF!'"),
        (CLEAN.replace("0.5,", "12:00:01,"), "line 3: time is '12:00:01'"),
        (CLEAN.replace(".", ","), "line 2 has 5 values.*decimal comma"),
        (CLEAN.replace(",-2,0", ""), "line 2 has 2 values, and there are 4 columns"),
        ("time;x;y;penalty\n0;1.234;2;0\n", "line 2: x is '1.234'.*decimal or for thousands"),
        ("time\tx\ty\tpenalty\n0\t1,234\t2\t0\n", "line 2: x is '1,234'.*or for thousands"),
        (CLEAN.replace("1240", '"12,40"'), "line 3: x is '12,40'"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN + '"' + "9" * 200_000, "line 4 is not CSV"),
    ],
    ids=range(15),
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("cell", ["250,000,000", "250.000.000"])
def test_a_mark_that_is_repeated_is_for_thousands(read, cell):
    assert read(f"time;x;y;penalty\n{cell};1;2;0\n").values["time"].tolist() == [250e6]


def test_a_last_line_that_breaks_off_is_left_out_and_named(read):
    result = read(CLEAN + "1,12\0\0\0")
    assert (result.lines.tolist(), result.torn_line) == ([2, 3], 4)


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", 20)
    with pytest.raises(InputError, match="limit of 20 bytes"):
        read(CLEAN)


def test_a_mark_that_only_a_late_row_shows_explains_the_early_ones(read):
    values = read("time;x;y;penalty\n0;1.234;2;0\n1;1.240;2,5;0\n").values
    assert values["x"].tolist() == [1234, 1240]


@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
def test_plain_and_empty_cells_are_never_parsed_one_by_one(read, monkeypatch, marks):
    monkeypatch.delattr(table.numerals, "numbers")
    text = "time,x,y,note,penalty\n0.5,1,2,é,\n1,,,,3\n"
    result = read(text.translate(str.maketrans(",.", marks)))
    expected = [[0.5, 1], [1, np.nan], [2, np.nan], [np.nan, 3]]
    np.testing.assert_array_equal(list(result.values.values()), expected)
    assert result.lines.tolist() == [2, 3]


def test_a_table_takes_little_more_memory_than_its_text_and_its_numbers(tmp_path):
    text = "time,x,y,penalty\n" + "1000.25,1234.5,-20.25,0.5\n" * 50_000
    (path := tmp_path / "log.csv").write_text(text)
    tracemalloc.start()
    rows = len(table.read_table(path, COLUMNS).lines)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rows == 50_000
    assert peak < 5 * len(text)


def test_columns_with_different_marks_may_show_them_in_any_row(read):
    values = read("time;x;y;penalty\n0.5;1,5;2;0\n1;2;2,5;0\n").values
    assert values["y"].tolist() == [2, 2.5]
