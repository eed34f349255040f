"""What the navigator learns of zones and of its vehicle, and what it keeps."""

import math

import numpy as np
import pytest
from support.flying import (
    FIELD,
    FINE,
    GOAL,
    PAPER,
    START,
    assert_safe_arrivals,
    at_sites,
)

DISCS = (0.35, 0.47, 0.1), (0.65, 0.62, 0.12), (0.6, 0.25, 0.08)
# The radars, and the corners of the shortest way round them.
LAYOUTS = {
    "discs": (lambda s: [s.disc(*disc) for disc in DISCS], [(0.35, 0.365)]),
    "wall": (lambda s: [s.box(0.46, 0.15, 0.54, 0.85)], [(0.46, 0.85), (0.54, 0.85)]),
    "wall from an edge": (lambda s: [s.box(0.46, 0.0, 0.54, 0.8)], [(0.46, 0.8), (0.54, 0.8)]),
    "trap": (lambda s: [s.trap()], [(0.35, 0.75), (0.65, 0.75)]),
}


@at_sites()
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_first_flight_arrives_and_later_ones_are_clean(site, layout):
    radars, corners = LAYOUTS[layout]
    flights = site.fly(site.navigator(), 10, radars=radars(site))
    assert_safe_arrivals(flights)
    assert flights[0].detected
    # A late flight may still try a corner, and can clip one between two samples.
    assert sum(flight.detected for flight in flights[5:]) <= 1
    assert np.mean([flight.exposure for flight in flights[5:]]) < 0.4 * site.sample_time
    way_round = np.diff([site.at(*corner) for corner in (START, *corners, GOAL)], axis=0)
    assert flights[-1].length < 1.5 * np.hypot(*way_round.T).sum()


@at_sites(PAPER, FIELD, FINE)
@pytest.mark.parametrize("detection", [0.3, 0.6])
def test_a_radar_that_detects_only_sometimes_is_learned(site, detection):
    radars, crossing = (
        [site.disc(0.5, 0.5, 0.15, detection=detection)],
        0.3 * site.side / site.speed,
    )
    late = []
    for seed in range(3):
        flights = site.fly(site.navigator(), 10, radars=radars, seed=seed)
        assert_safe_arrivals(flights)
        late += [flight.exposure for flight in flights[6:]]
    assert np.mean(late) < 0.1 * crossing


@at_sites(PAPER, FIELD, FINE)
@pytest.mark.parametrize("cheap_side", [0, 1])
@pytest.mark.parametrize("penalties", [(0.2, 1.0), (1.0, 20.0)], ids=str)
def test_a_barrier_with_no_gap_is_crossed_where_the_penalty_is_lower(site, cheap_side, penalties):
    cheap, dear = [(0.65, 1.0), (0.0, 0.65)] if cheap_side else [(0.0, 0.35), (0.35, 1.0)]
    radars = [
        site.box(0.45, low, 0.55, high, penalty=penalty)
        for (low, high), penalty in zip((cheap, dear), penalties, strict=True)
    ]
    flights = site.fly(site.navigator(), 10, radars=radars)
    assert_safe_arrivals(flights)
    assert [flight.penalties.max() for flight in flights[-2:]] == [penalties[0]] * 2


@at_sites(PAPER, FIELD)
def test_a_trifling_penalty_is_not_worth_a_long_detour(site):
    flights = site.fly(site.navigator(), 5, radars=[site.box(0.48, 0.1, 0.54, 0.9, penalty=0.002)])
    assert flights[-1].detected and flights[-1].length < 1.1 * site.direct


@at_sites()
@pytest.mark.parametrize("seed", range(2))
def test_it_picks_one_side_of_a_symmetric_zone_and_keeps_to_it(site, seed):
    world = {"radars": [site.disc(0.5, 0.5, 0.12)], "position_noise": 0.05 * site.stride}
    flights = site.fly(site.navigator(), 6, seed=seed, **world)
    assert_safe_arrivals(flights)
    for flight in flights:
        u, v = site.unit(flight.track)
        sides = np.sign(v - 0.5)[(abs(v - 0.5) > 0.03) & (u < 0.6)]
        assert flight.detected or len(set(sides)) == 1
        assert np.count_nonzero(np.diff(sides)) <= 2


@at_sites()
@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_it_never_dithers_in_front_of_a_symmetric_known_zone(site, noise):
    navigator = site.navigator(known_zones=[site.box(0.4, 0.35, 0.6, 0.65)])
    flights = site.fly(
        navigator, 3, position_noise=noise * min(site.stride, 5.0) * site.side / 1000
    )
    assert_safe_arrivals(flights)
    for flight in flights:
        _, v = site.unit(flight.track)
        assert len(set(np.sign(v - 0.5)[abs(v - 0.5) > 0.03])) == 1


@at_sites()
@pytest.mark.parametrize("degrees", [90, 250])
def test_it_stays_in_the_area_when_the_only_gap_is_at_a_downwind_edge(site, degrees):
    wall = site.box(0.45, 0.0, 0.55, 0.88) if degrees == 90 else site.box(0.45, 0.12, 0.55, 1.0)
    weather = {"wind": site.wind(0.3, degrees), "gust": 0.15 * site.speed}
    assert_safe_arrivals(site.fly(site.navigator(), 4, radars=[wall], **weather))


def test_a_detection_makes_its_surroundings_suspect_but_not_the_way_it_came():
    navigator, grid = FIELD.navigator(), FIELD.mission().exemplars
    for k in range(41):
        navigator.step(k, *FIELD.at(0.12 + 0.01 * k, 0.52), float(k == 40))
    presumed = navigator.presumed()
    ahead, behind, far = (presumed[grid.cell(*FIELD.at(u, 0.52))] for u in (0.58, 0.42, 0.12))
    assert 1 >= ahead > 3 * behind and math.isclose(far, 0, abs_tol=1e-3)
    assert np.count_nonzero(navigator.sensed()) == 1
