import numpy as np
import pytest

from minimax_nav.mission.mission import Origin
from minimax_nav.zones.geo import to_lat_lon, to_local, track_to_local


# A thousandth of a degree on the WGS 84 ellipsoid, from its two radii of curvature.
@pytest.mark.parametrize(
    ("origin", "point", "metres"),
    [
        ((0, 0), (0, 0.001), (111.319, 0)),
        ((0, 0), (0.001, 0), (0, 110.574)),
        ((60, 10), (60, 9.999), (-55.800, 0)),
        ((-45, 170), (-45.001, 170), (0, -111.132)),
        ((0, 179.9995), (0, -179.9995), (111.319, 0)),
    ],
)
def test_east_is_x_and_north_is_y_in_true_metres(origin, point, metres):
    assert to_local(Origin(*origin), *point) == pytest.approx(metres, abs=2e-3)
    assert to_lat_lon(Origin(*origin), *metres) == pytest.approx(point, abs=3e-8)


@pytest.mark.parametrize("place", [(0, 0), (47, 8), (-78, 179.99), (89.99, 0)])
def test_a_dense_track_is_placed_to_two_millimetres(place):
    origin, turn = Origin(*place), np.linspace(0, 7, 20_000)
    metres = 300 * turn * [np.cos(turn), np.sin(turn)]
    degrees = np.column_stack(to_lat_lon(origin, *metres))
    assert np.abs(track_to_local(origin, degrees) - metres.T).max() < 0.002
