import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from support.recordings import flown

from minimax_nav.errors import InputError
from minimax_nav.report import drawing
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.picture import write_picture
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut


def pixels(path, colour):
    """The rows and columns that have the colour."""
    return np.nonzero(np.abs(imread(path)[..., :3] - to_rgb(colour)).max(axis=2) < 0.02)


def test_the_picture_has_tracks_radars_and_the_cost_to_go_whatever_its_name(tmp_path):
    write_picture(tmp_path / "run.png", flown(name=r"$\bad{$")[0])
    middle = imread(tmp_path / "run.png").shape[1] / 2
    for name in ("track", "radar"):
        columns = pixels(tmp_path / "run.png", COLOURS[name])[1]
        assert (columns < middle).sum() > 300 < (columns > middle).sum()
    assert (pixels(tmp_path / "run.png", RAMP[0])[1] > middle).sum() > 300


def test_one_flight_of_the_papers_learner_down_a_corridor_can_be_drawn(tmp_path):
    run, _ = flown(1, area={"x": [0, 900], "y": [0, 200]}, learner="paper")
    write_picture(tmp_path / "run.svg", run)
    assert "<svg" in (tmp_path / "run.svg").read_text()


def test_east_is_to_the_right_and_north_is_up(tmp_path):
    grid = Grid(0, 0, 4, 4, 4, 4)
    keep_out, shares = KeepOut.empty(grid), np.zeros(grid.shape)
    keep_out.blocked[0, 3], shares[3, 0] = True, 1
    figure, (axes,) = drawing.new_figure()
    drawing.frame_map(axes, grid, "")
    drawing.draw_keep_out(axes, keep_out)
    drawing.draw_shade(axes, grid, shares, COLOURS["sensed"], "sensed")
    drawing.save(figure, tmp_path / "map.png")
    north_west, south_east = (
        np.median(pixels(tmp_path / "map.png", COLOURS[name]), axis=1)
        for name in ("rule", "sensed")
    )
    assert (south_east - north_west > 200).all()


def test_a_name_that_is_no_pictures_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.png"):
        drawing.save(drawing.new_figure()[0], tmp_path / "mission.yaml")


def test_the_picture_has_the_true_zone_of_an_emitter(tmp_path):
    world = {"radars": [], "emitters": [{"x": 50, "y": 150, "power": -40}], "time_limit": 3}
    run, _ = flown(1, world=world, sensor={"threshold": -70})
    write_picture(tmp_path / "run.png", run)
    assert len(pixels(tmp_path / "run.png", COLOURS["radar"])[0]) > 600
