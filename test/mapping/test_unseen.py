import numpy as np
import pytest

from minimax_nav.mapping.unseen import RADII, rule_out, share_left


def brute_force(possible):
    """The mean over the sizes, of the mean over the discs that cover each cell."""
    (nx, ny), shares = possible.shape[1:], []
    for odds, radius in zip(possible, RADII, strict=True):
        wide = np.pad(odds.astype(float), radius, "edge")
        discs = [
            wide[a : a + nx, b : b + ny]
            for a, b in np.ndindex(2 * radius + 1, 2 * radius + 1)
            if np.hypot(a - radius, b - radius) <= radius - 0.5
        ]
        shares.append(np.mean(discs, axis=0))
    return np.mean(shares, axis=0)


@pytest.mark.parametrize(
    ("shape", "window"),
    [
        ((50, 37), (0, 50, 0, 37)),
        ((50, 37), (17, 30, 14, 20)),
        ((50, 37), (49, 50, 0, 1)),
        ((2, 3), (0, 2, 0, 3)),
    ],
)
def test_the_share_left_in_a_window_is_that_of_a_count_of_every_disc(shape, window):
    possible = np.random.default_rng(0).random((len(RADII), *shape), np.float32)
    out, expected = np.full(shape, -1, np.float32), np.full(shape, -1.0)
    share_left(possible, out, window)
    part = slice(*window[:2]), slice(*window[2:])
    expected[part] = brute_force(possible)[part]
    np.testing.assert_allclose(out, expected, atol=1e-5)


@pytest.mark.parametrize("place", [(20.3, 17.8), (0.1, 0.2), (39.9, 34.7)])
def test_a_pass_lowers_the_odds_of_just_the_discs_that_cover_it(place):
    possible = np.ones((len(RADII), 40, 35), np.float32)
    for _ in range(2):
        rule_out(possible, *place, 0.5)
    x, y = np.mgrid[:40, :35] + 0.5
    covers = np.hypot(x - place[0], y - place[1]) < np.reshape(RADII, (-1, 1, 1))
    assert np.array_equal(possible, np.where(covers, 0.25, 1))


def test_a_sure_pass_leaves_no_disc_over_its_own_cell_and_all_of_those_far_off():
    possible, out = np.ones((len(RADII), 60, 60), np.float32), np.empty((60, 60), np.float32)
    rule_out(possible, 20.5, 20.5, 0.0)
    share_left(possible, out, (0, 60, 0, 60))
    assert (out[20, 20], out[20, 20 + 2 * RADII[-1]]) == pytest.approx((0, 1), abs=1e-5)
    assert (np.diff(out[20, 20:]) > -1e-5).all()
