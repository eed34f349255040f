import io
import pickle
import re
import zipfile

import numpy as np
import pytest
from support.fields import write_ramp
from support.pilots import beelines, strip

from minimax_nav.sim import raster_file
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World, WorldError

GRID = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n1 2 3\n4 5 9\n"
ROWS = np.array([[1, 2, 3], [4, 5, 9]])
PLACED = {"cell_size": 10, "corner": [100, 200]}
# Two centres, the middle of four, a quarter of the way along a row, and beyond a corner.
X, Y = np.array([[105, 215], [125, 205], [120, 210], [117.5, 205], [0, 0]]).T
EXPECTED = pytest.approx([1, 9, 4.75, 6, 4])


@pytest.fixture
def load(tmp_path):
    def load(content, **settings):
        with (tmp_path / "raster").open("wb") as file:
            if isinstance(content, dict):
                np.savez_compressed(file, **content)
            elif isinstance(content, np.ndarray):
                np.save(file, content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
        return World.from_dict({"field": {"file": "raster"} | settings}, tmp_path / "w.yaml").field

    return load


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        GRID.upper(),
        "\ufeff" + GRID.replace("\n", "\r\n"),
        "\n" + GRID.replace(" ", " \t ").replace("\n", " \n\n  "),
        GRID.replace("corner 100", "center 105").replace("corner 200", "centre 205"),
        GRID.replace("cellsize 10", "dx 10\ndy 1e1\nNODATA_value nan"),
        GRID.replace("3\n4 5", "3 4\n5").rstrip(),
    ],
)
def test_an_esri_grid_is_bilinear_between_its_centres_however_it_is_written(load, text):
    assert load(text)(X, Y) == EXPECTED


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        (ROWS, {}),
        ({"only": ROWS.astype(np.uint8)}, {}),
        ({"x": X, "nT": ROWS[::-1]}, {"array": "nT", "layout": "rows_from_south"}),
        (ROWS[::-1].T, {"layout": "x_then_y"}),
        (GRID.replace("cellsize 10", "cellsize 0.001").replace("100", "-105.5"), {}),
    ],
)
def test_the_world_file_says_how_a_raster_lies(load, content, settings):
    assert load(content, **PLACED, **settings)(X, Y) == EXPECTED


@pytest.mark.parametrize(
    ("header", "mark"),
    [("", "-9999"), ("NODATA_value 0", "0"), ("", "nan"), ("NODATA_value -3.4e38", "-3.40282e38")],
)
def test_fill_stands_for_no_data_and_for_all_beyond_the_raster(load, header, mark):
    text = GRID.replace("1 2 3", f"{header}\n{mark} 2 3")
    assert load(text, fill=-7)(X, Y) == pytest.approx([-7, 9, 4.75, 6, -7])
    assert np.isnan(load(text)(X, Y)[0])


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "its header has no ncols"),
        ("x,y,value\n1,2,3", {}, "line 1: 'x,y,value' is not in an ESRI ASCII grid's header"),
        (GRID.replace("cellsize 10\n", ""), {}, "its header has no cellsize"),
        ("xllcenter 1\n" + GRID, {}, "its header has xllcorner and xllcenter"),
        ("ncols 3\n" + GRID, {}, "line 2: ncols must be given once"),
        (GRID.replace("size 10", "size 0"), {}, "cellsize is 0; allowed: a positive"),
        (GRID.replace("100", "inf"), {}, "xllcorner is inf"),
        (GRID.replace("ncols 3", "ncols 3.5"), {}, "allowed: whole numbers"),
        (GRID.replace("ncols 3", "ncols 1e9"), {}, "up to 16,000,000 cells"),
        (GRID[:-2], {}, "has 5 values; its header promises 2 rows of 3"),
        (GRID.replace("5", "5,5"), {}, "line 7: could not convert string to float: '5,5'"),
        (GRID, {"array": "a"}, "is no .npz file"),
        (GRID, {"layout": "x_then_y"}, "an ESRI ASCII grid is rows_from_north"),
        (b"II*\0\xff\xfe", {}, "is neither UTF-8 text nor a NumPy file"),
        (b"PK\3\4 cut short", PLACED, "is damaged"),
        (b"\x93NUMPY\1", PLACED, "is damaged"),
        ({"a": ROWS.astype(object)}, PLACED, "is not an array of numbers"),
        ({"a": ROWS, "b": ROWS}, PLACED, "holds several arrays; allowed as array: a, b"),
        ({"a": ROWS}, PLACED | {"array": "b"}, "has no array 'b'; allowed as array: a"),
        (X, PLACED, "has the shape (5,)"),
        (ROWS * 1j, PLACED, "of type complex128; allowed: real numbers"),
        (ROWS, {"corner": [0, 0]}, "cell_size is missing"),
        (ROWS, {"cell_size": 1}, "corner is missing"),
    ],
)
def test_a_wrong_raster_is_refused_with_the_cause(load, content, settings, message):
    with pytest.raises(WorldError, match=f"w.yaml: field: .*{re.escape(message)}"):
        load(content, **settings)


def test_an_archive_is_measured_before_it_is_unpacked(load, monkeypatch):
    monkeypatch.setattr(raster_file, "MAX_BYTES", 50_000)
    with pytest.raises(WorldError, match=r"holds 80,\d+ bytes; allowed: up to 50,000"):
        load({"a": np.zeros((100, 100))}, **PLACED)


def test_an_archive_whose_unpacking_has_no_bound_is_refused(load):
    packed, array = io.BytesIO(), io.BytesIO()
    np.save(array, ROWS)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.npy", array.getvalue())
    with pytest.raises(WorldError, match="packed by an unusual method"):
        load(packed.getvalue(), **PLACED)


def test_a_grid_saved_as_utf_16_is_read_alike(tmp_path):
    (tmp_path / "g.asc").write_text(GRID, "utf-16", newline="\r\n")
    assert raster_file.read_raster(tmp_path / "g.asc").values.shape == (2, 3)


def test_a_scenario_with_a_field_can_be_saved_elsewhere_and_pickled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    field = write_ramp(tmp_path) | {"file": "ramp.npy"}
    scenario = strip({"sensor": {"threshold": 45}}, field=field, sensor={"delay": 0.5})
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    copies = Scenario.load(scenario.save(".")[0]), pickle.loads(pickle.dumps(scenario))
    (tmp_path / "ramp.npy").unlink()
    for copy in copies:
        assert copy == scenario
        assert beelines(copy)[0].exposure == pytest.approx(5)
