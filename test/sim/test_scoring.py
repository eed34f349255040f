import numpy as np
import pytest
import shapely
from support.pilots import strip
from support.zones import square

from minimax_nav.mission import clearance
from minimax_nav.sim.scoring import score_limits

DISC = {"x": 30, "y": 0, "radius": 9}
FENCE = {"polygon": square(50, -40, 108, 40), "inclusion": True}


def scored(track, *zones, **mission):
    return score_limits(strip({"known_zones": list(zones), **mission}).mission, np.array(track))


def eastwards(start, end, y=0):
    return [(x, y) for x in np.arange(start, end + 1, 5)]


def test_the_least_clearance_is_to_the_true_outline_between_samples_too():
    assert scored([(10, 12), (60, 12)], DISC, margin=5) == (False, False, pytest.approx(3))


def test_the_areas_edge_counts_and_belongs_to_the_area():
    assert scored([(20, 0), (20, 50), (20, 0)]) == (False, False, 0)
    assert scored([(20, 0), (20, 57), (20, 0)]) == (True, False, -7)


def test_a_start_outside_the_fence_does_not_excuse_a_pass_through_a_zone():
    assert scored(eastwards(0, 90), DISC, FENCE) == (False, True, pytest.approx(-9))


@pytest.mark.parametrize(
    ("start", "zones", "least"), [(-40, [], 20), (0, [FENCE], 10), (30, [DISC], 20)]
)
def test_the_way_in_is_no_breach_and_is_not_in_the_least_clearance(start, zones, least):
    assert scored(eastwards(start, 90), *zones) == (False, False, least)


def test_one_sample_inside_is_enough_to_leave_again():
    assert scored([(-20, 0), (-9, 0), (-13, 0)]) == (True, False, -3)
    assert scored([(40, 0), (51, 0), (48, 0)], FENCE) == (False, True, -2)


def test_a_start_in_one_zone_does_not_excuse_the_next():
    assert scored(eastwards(30, 90), DISC, DISC | {"x": 70}).entered_known_zone


def test_a_track_that_never_gets_in_has_the_clearance_of_its_end():
    assert scored([(-40, 0), (-15, 0)]) == (False, False, -5)
    assert scored([(-40, 0)]) == (False, False, -30)


@pytest.mark.parametrize("seed", range(20))
def test_random_tracks_score_as_shapely_measures_them(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform((20, -30), (60, 30), (3, 2))
    track = np.vstack([(0, 0), rng.uniform((0, -45), (100, 45), (3, 2))])
    line, zone = shapely.LineString(track), shapely.Polygon(corners)
    score = scored(track, {"polygon": corners.tolist()})
    assert score.entered_known_zone == line.intersects(zone)
    edge = line.distance(shapely.box(-10, -50, 110, 50).exterior)
    assert max(score.clearance, 0) == pytest.approx(min(line.distance(zone), edge))


def test_the_outlines_are_indexed_once_for_many_flights(monkeypatch):
    built, build = [], clearance.bounds_of
    monkeypatch.setattr(clearance, "bounds_of", lambda *given: built.append(1) or build(*given))
    mission = strip({"known_zones": [DISC]}).mission
    for _ in range(3):
        score_limits(mission, np.zeros((2, 2)))
    assert len(built) == 1
