import numpy as np
import pytest
from support.ground import square_km

from minimax_nav.mapping.cells import CELLS_A_RADIUS
from minimax_nav.mapping.levels import LEVELS, ONES, VARIANCE, Field, add_level, exceedance
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.tuning import DEFAULT, Tuning

TUNING = Tuning(fine=0.5, broad=1.0, fine_share=0.4, roughness=0.3, spread=0.75, spread_weight=20)
MIDDLE = np.s_[24:56, 24:56]  # out of reach of the edges, where the bumps end


def covariance(one, other):
    """Bumps of width w, w apart, add up to the squared-exponential kernel of length w √2."""
    squares = ((one[:, None] - other) ** 2).sum(axis=-1) / CELLS_A_RADIUS**2
    layers = (TUNING.fine_share, TUNING.fine), (1 - TUNING.fine_share, TUNING.broad)
    return sum(share * np.exp(-squares / (4 * width**2)) for share, width in layers)


@pytest.mark.parametrize("seed", range(3))
def test_the_kalman_filter_gives_the_posterior_of_an_exact_gaussian_process(seed):
    cells = np.random.default_rng(seed).integers(26, 54, (40, 2))
    levels = -10 + 3 * np.sin(cells[:, 0] / 5) * np.cos(cells[:, 1] / 7)
    field, noises = Field.untried((80, 80), TUNING), []
    for (i, j), level in zip(cells, levels, strict=True):
        before = float(field.cells[VARIANCE, i, j])
        add_level(field, i + 0.5, j + 0.5, level)
        # The filter estimates each pass's noise as it goes, and precisions add.
        noises.append(1 / (1 / field.cells[VARIANCE, i, j] - 1 / before))
    assert min(noises) > 0.95 * TUNING.roughness**2
    cross = covariance(np.mgrid[MIDDLE].reshape(2, -1).T, cells)
    weights = np.linalg.solve(covariance(cells, cells) + np.diag(noises), cross.T).T
    found = field.cells[:, MIDDLE[0], MIDDLE[1]].reshape(3, -1)
    np.testing.assert_allclose(found[LEVELS], weights @ levels, atol=0.1)
    np.testing.assert_allclose(found[ONES], weights.sum(axis=1), atol=0.01)
    np.testing.assert_allclose(found[VARIANCE], 1 - (weights * cross).sum(axis=1), atol=0.01)


def test_a_sensor_with_no_noise_is_trusted_to_the_roughness_of_the_field():
    field = Field.untried((80, 80), TUNING)
    for _ in range(11):
        add_level(field, 40.5, 40.5, -10.0)
    # The first pass has nothing to be compared with, so its noise is taken as the field's spread.
    precision = 1 + 1 / (1 + TUNING.roughness**2) + 10 / TUNING.roughness**2
    assert field.cells[VARIANCE, 40, 40] == pytest.approx(1 / precision, rel=0.03)


def test_before_any_level_no_zone_is_expected():
    out = np.ones((2, 80, 80), np.float32)
    exceedance(Field.untried((80, 80), DEFAULT), *out)
    assert not out.any()


def approach(scale=1.0, offset=0.0, danger="above", **mission):
    """The chance of a zone, after flying east to 15 m short of an emitter's -70 dBm."""
    sensor = {"threshold": -70 * scale + offset, "danger": danger}
    mapper = Mapper(square_km(sensor=sensor, **mission), None, 0.0, DEFAULT)
    noise = np.random.default_rng(0).normal(0, 0.3, 100)
    for k, x in enumerate(range(55, 590, 10)):
        power = -70 - 20 * np.log10((700 - x) / 100) + noise[k]
        mapper.passes.read(x, 506.0, power * scale + offset)
        mapper.step(k, 1.0, x, 506.0, k > 0)
        mapper.risk.refresh()
    assert not mapper.sensed().any()
    return mapper.risk


@pytest.mark.parametrize("zone_size", [100, 40])
def test_a_rising_level_shows_a_zone_before_it_is_entered(zone_size):
    risk = approach(zone_size=zone_size)
    assert risk.chance(610, 506) > 0.2
    assert risk.chance(200, 506) < 0.01


def test_each_level_changes_the_costs_at_once():
    mapper = Mapper(square_km(sensor={"threshold": -70}), None, 0.0, DEFAULT)
    for k in range(6):
        before = mapper.risk.cost.copy()
        mapper.passes.read(100.0 + 10 * k, 500.0, -80.0 + k)
        assert len(mapper.step(k, 1.0, 100.0 + 10 * k, 500.0, k > 0)) == 1
        mapper.risk.refresh()
        assert not np.array_equal(mapper.risk.cost, before)


@pytest.mark.parametrize(
    ("scale", "offset", "danger"),
    [
        (1e-9, 0, "above"),
        (1e9, 0, "above"),
        (3, 48_000, "above"),
        (-1, 0, "below"),
        (-7, 5, "below"),
    ],
)
def test_the_map_is_the_same_in_any_unit_and_for_either_side_of_danger(scale, offset, danger):
    ours, usual = approach(scale, offset, danger), approach()
    np.testing.assert_allclose(ours.layers.chance, usual.layers.chance, atol=1e-4)
    np.testing.assert_allclose(ours.cost, usual.cost, rtol=1e-3, atol=1e-4)
