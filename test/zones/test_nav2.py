import math

import numpy as np
import pytest
from PIL import Image
from support.zones import cells, load, write_map

from minimax_nav import InputError, MissionError
from minimax_nav.zones.nav2 import read_map

GREYS = [[0, 51, 100, 153, 204, 205, 255]]
THRESHOLDS = {"occupied_thresh": 0.8, "free_thresh": 0.2}


@pytest.fixture
def values(tmp_path):
    def values(pixels, **changes):
        return read_map(tmp_path / write_map(tmp_path, pixels, **changes))[0].values.tolist()

    return values


@pytest.mark.parametrize("image", ["map.pgm", "map.png", "MAP.PNG"])
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [100, 100, -1, -1, 0, 0, 0]),
        ({"negate": 1}, [0, 0, -1, -1, 100, 100, 100]),
        ({"mode": "scale"}, [100, 100, 68, 33, 0, 0, 0]),
        ({"mode": "Scale", "negate": True}, [0, 0, 32, 67, 100, 100, 100]),
        ({"mode": "raw", "negate": 1}, [0, 51, 100, -1, -1, -1, -1]),
    ],
)
def test_each_mode_gives_nav2s_values(values, image, changes, expected):
    assert values(GREYS, image=image, **THRESHOLDS, **changes) == [expected]


def test_grey_205_is_unknown_or_free_by_the_threshold(values):
    assert values([[205]], free_thresh=0.196) == [[-1]]
    assert values([[205]], free_thresh=0.25) == [[0]]


@pytest.mark.parametrize("mode", ["1", "P", "RGB", "RGBA", "LA"])
def test_every_kind_of_png_reads_alike(values, mode):
    assert values(Image.fromarray(np.uint8([[0, 255]])).convert(mode), image="m.png") == [[100, 0]]


@pytest.mark.parametrize(
    "raw", [b"P2\n# text\n3 1\n15\n0 8 15\n", b"P5 3 1 65535\n\x00\x00\x80\x00\xff\xff"]
)
def test_text_and_sixteen_bit_images_are_scaled_by_their_own_white(tmp_path, raw):
    name = write_map(tmp_path, [[0]])
    (tmp_path / "map.pgm").write_bytes(raw)
    assert read_map(tmp_path / name)[0].values.tolist() == [[100, -1, 0]]


def test_transparent_pixels_are_unknown_except_in_raw_mode(values):
    image = Image.fromarray(np.uint8([[[40, 40, 40, 255], [40, 40, 40, 254]]]))
    assert values(image, image="m.png") == [[100, -1]]
    assert values(image, image="m.png", mode="scale") == [[100, -1]]
    assert values(image, image="m.png", mode="raw") == [[40, 40]]


@pytest.mark.parametrize(
    ("pixel", "changes"),
    [
        ((0, 255, 0), {}),  # dark only as Humble's mean
        ((255, 0, 255), {"occupied_thresh": 0.5}),  # dark only as Jazzy's luma
        ((0, 255, 45), {"mode": "raw"}),
        ((0, 0, 0, 254), {}),
        ((0, 0, 0, 0), {}),
        ((140, 140, 140, 255), {"negate": 1}),  # light only with Humble's alpha in the mean
        ((40, 254), {"mode": "scale"}),  # Humble does not see a grey image's alpha
        ((255, 0, 118), {}),  # a luma of 89.7, which Jazzy rounds down
        ((89,), {"occupied_thresh": 0.6509804}),  # equal in single precision
    ],
)
def test_a_hard_limit_of_either_version_of_nav2_is_one(values, pixel, changes):
    image = Image.fromarray(np.uint8([[pixel if pixel[1:] else pixel[0]]]))
    assert values(image, image="m.png", **changes) == [[100]]


def test_a_colour_costs_the_more_of_its_two_readings(values):
    image = Image.fromarray(np.uint8([[[255, 0, 0], [0, 255, 0]]]))
    linear = {"mode": "scale", "occupied_thresh": 1, "free_thresh": 0}
    assert values(image, image="m.png", **linear) == [[70, 67]]


def test_a_palette_keeps_its_transparency(tmp_path):
    name, image = write_map(tmp_path, [[0]], image="m.png"), Image.new("P", (2, 1))
    image.putpalette([100] * 6)
    image.putpixel((1, 0), 1)
    image.save(tmp_path / "m.png", transparency=bytes([10, 250]))
    assert read_map(tmp_path / name)[0].values.tolist() == [[100, -1]]


def test_sixteen_bit_colour_is_a_hard_limit_if_the_lost_bits_might_make_it_one(tmp_path):
    name = write_map(tmp_path, [[0]])
    (tmp_path / "map.pgm").write_bytes(b"P6 1 1 65535\n" + (90 * 257 - 1).to_bytes(2, "big") * 3)
    assert read_map(tmp_path / name)[0].values.tolist() == [[100]]


def test_a_coloured_image_of_many_bands_keeps_its_rows(tmp_path):
    grey = np.random.default_rng(0).integers(0, 256, (700, 500), np.uint8)
    name = write_map(tmp_path, Image.fromarray(grey).convert("RGB"), image="m.png")
    assert np.array_equal(read_map(tmp_path / name)[0].values[::-1] == 100, grey <= 89)


def test_the_top_row_is_north_and_grey_is_a_cost(tmp_path):
    pixels, place = [[0, 255], [255, 102]], {"resolution": 50, "origin": [100, 300, 0]}
    name = write_map(tmp_path, pixels, mode="scale", occupied_thresh=1, free_thresh=0, **place)
    keep_out = load(tmp_path, name).keep_out
    assert cells(keep_out.blocked) == {(2, 7)}
    assert cells(keep_out.cost) == {(3, 6)}
    assert keep_out.cost[3, 6] == pytest.approx(0.6)


def test_the_origins_yaw_turns_the_map_and_is_reported(tmp_path):
    name = write_map(tmp_path, [[205, 0]], resolution=50, origin=[100, 300, math.pi / 2])
    mission = load(tmp_path, name)
    assert cells(mission.keep_out.blocked) == {(1, 7)}
    [line] = mission.zones.summary(mission.exemplars, 0)
    assert "1 occupied, 1 unknown and so free; turned by 1.5708 rad" in line


def test_other_tools_keys_are_skipped(values):
    assert values([[0]], frame_id="map", height=2) == [[100]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mod": "scale"}, "did you mean mode"),
        ({"mode": "binary"}, "allowed: one of trinary, scale, raw"),
        ({"resolution": 0}, "resolution is '0'"),
        ({"origin": [0, 0]}, "allowed: a list of 3 values"),
        ({"free_thresh": 0.9}, "free_thresh is 0.9; allowed: up to occupied_thresh"),
        ({"origin": [5e5, 5e6, 0]}, "far from the area"),
    ],
)
def test_a_wrong_map_file_is_refused(tmp_path, changes, message):
    with pytest.raises(MissionError, match=rf"map\.yaml: .*{message}"):
        load(tmp_path, write_map(tmp_path, [[0]], **changes))


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (None, "No such file"),
        (b"hello", "not a PGM, PNG"),
        (b"P5 40 40 255\n\x00\x00", ""),
        (b"P5 10000 10000 255\n", "64,000,000 pixels"),
        (b"P5 90000 90000 255\n", "64,000,000 pixels"),
    ],
)
def test_a_missing_damaged_or_huge_image_is_named(tmp_path, raw, message):
    name, image = write_map(tmp_path, [[0]]), tmp_path / "map.pgm"
    image.write_bytes(raw) if raw else image.unlink()
    with pytest.raises(InputError, match=rf"map\.yaml: .*map\.pgm cannot be read: .*{message}"):
        read_map(tmp_path / name)


def test_a_png_with_a_header_and_no_pixels_is_named(tmp_path):
    name, image = write_map(tmp_path, [[0]], image="m.png"), tmp_path / "m.png"
    whole = image.read_bytes()
    image.write_bytes(whole[:33] + whole[-12:])
    with pytest.raises(InputError, match=r"m\.png cannot be read: it ends before its pixels"):
        read_map(tmp_path / name)
