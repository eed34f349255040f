import math

import numpy as np
import pytest
import shapely
from support.pilots import beelines, strip

from minimax_nav.sim.radar import Radar, exposure


def exposure_to(*radars):
    return beelines(strip(radars=radars))[0].exposure


def band(west, east, **more):
    return {"polygon": [[west, -20], [east, -20], [east, 20], [west, 20]], **more}


def test_exposure_to_a_disc_is_the_time_on_its_chord():
    assert exposure_to({"x": 47, "y": 12, "radius": 13}) == pytest.approx(1.0)


def test_a_zone_between_two_samples_is_scored_though_never_sensed():
    (flight,) = beelines(strip(radars=[band(42, 43)]))
    assert flight.exposure == pytest.approx(0.1)
    assert not flight.penalties.any()


def test_where_radars_overlap_the_worst_counts():
    (flight,) = beelines(strip(radars=[band(15, 55, penalty=0.5), band(35, 45, penalty=3)]))
    assert flight.exposure == pytest.approx(3 * 0.5 + 1 * 3)
    assert list(flight.penalties[1:7]) == [0, 0.5, 0.5, 3, 0.5, 0]


def test_a_graded_disc_falls_from_its_centre_to_its_edge():
    cone = {"x": 50, "y": 0, "radius": 25, "penalty": 2, "edge_penalty": 0}
    (flight,) = beelines(strip(radars=[cone]))
    assert flight.penalties[2:7] == pytest.approx([0, 0.4, 1.2, 2, 1.2])
    assert flight.exposure == pytest.approx(5.0)


def test_flicker_hides_detections_but_not_exposure():
    flights = beelines(strip(radars=[band(5, 85, detection=0.3)]), 200)
    assert np.mean([flight.penalties[1:9] for flight in flights]) == pytest.approx(0.3, abs=0.04)
    assert [flight.exposure for flight in flights] == pytest.approx([8.0] * 200)


def test_a_radar_appears_and_switches_off_on_the_clock_of_the_whole_run():
    flights = beelines(strip(radars=[band(-5, 105, on_at=14.5, off_at=17.25)]), 3)
    assert [flight.times[0] for flight in flights] == [1, 12, 23]
    assert [flight.exposure for flight in flights] == pytest.approx([0, 2.75, 0])
    assert list(flights[1].times[flights[1].penalties > 0]) == [15, 16, 17]


def test_a_radar_that_moves_with_the_vehicle_covers_it_for_longer():
    assert exposure_to(band(10, 20, velocity=[5, 0])) == pytest.approx(2.0)


def test_a_patrol_turns_back_and_is_drawn_where_it_is():
    radar = Radar(0, 0, 1, velocity=(2, 0), reverse_every=10, on_at=5)
    assert [radar.offset(time)[0] for time in (0, 10, 15, 20, 25, 30)] == [0, 10, 20, 10, 0, 10]
    assert radar.outline(15)[0] == (21, 0)
    assert radar.penalty_at(15, 20, 0) == 1


@pytest.mark.parametrize("seed", range(5))
def test_exposure_to_any_polygon_agrees_with_shapely(seed):
    rng = np.random.default_rng(seed)
    angles, radii = np.linspace(0, math.tau, 12, endpoint=False), rng.uniform(0.2, 1, 12)
    corners = tuple(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True))
    for a, b in rng.uniform(-1, 1, (40, 2, 2)):
        line = shapely.LineString([a, b])
        share = line.intersection(shapely.Polygon(corners)).length / line.length
        assert exposure([Radar(polygon=corners)], 0, 2, tuple(a), tuple(b)) == pytest.approx(
            2 * share
        )
