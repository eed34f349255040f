import pytest
from support.ground import square_km

from minimax_nav import Mission
from minimax_nav.mission.mission import MAX_CELLS_A_SIDE, MOST_CHOSEN_CELLS
from minimax_nav.sim.scenario import Scenario

ZONES = [{"x": 500, "y": 800, "radius": 50}]


@pytest.mark.parametrize(
    ("changes", "shape"),
    [
        ({}, (40, 40)),
        ({"area": {"x": [0, 4000], "y": [0, 1000]}}, (80, 20)),
        ({"zone_size": 40}, (100, 100)),
        ({"zone_size": 900}, (20, 20)),
        ({"known_zones": ZONES, "speed": 30}, (160, 160)),
        ({"known_zones": ZONES}, (200, 200)),
        ({"known_zones": ZONES, "sample_time": 0.1}, (200, 200)),
        ({"known_zones": ZONES, "speed": 4, "sample_time": 2}, (250, 250)),
    ],
)
def test_with_no_grid_cells_suit_the_unknown_zones_and_the_gaps_that_can_be_flown(changes, shape):
    mission = square_km(**changes)
    assert (mission.grid, mission.exemplars.shape) == (None, shape)
    assert mission.keep_out.blocked.shape == shape


def test_a_chosen_grid_is_never_larger_than_one_step_can_solve():
    nx, ny = square_km(known_zones=ZONES, speed=0.1).exemplars.shape
    assert nx * ny == pytest.approx(MOST_CHOSEN_CELLS, rel=0.01)


def test_a_long_strip_keeps_within_the_least_and_the_most_cells_a_side():
    strip = square_km(area={"x": [0, 100_000], "y": [400, 600]}, known_zones=ZONES)
    assert strip.exemplars.shape == (MAX_CELLS_A_SIDE, 20)


@pytest.mark.parametrize("learner", ["flight", "paper"])
def test_a_given_grid_stands(learner):
    assert square_km(grid=[7, 9], known_zones=ZONES, learner=learner).exemplars.shape == (7, 9)


def test_the_papers_scenarios_and_learner_keep_20_by_20():
    missions = [Scenario.load(name).mission for name in ("paper", "paper2")]
    missions += [square_km(learner="paper"), square_km(learner="paper", known_zones=ZONES)]
    assert [mission.exemplars.shape for mission in missions] == [(20, 20)] * 4


def test_a_mission_that_is_written_out_or_changed_chooses_again():
    mission = square_km(known_zones=ZONES)
    again = Mission.from_dict(mission.to_dict())
    assert (again.grid, again.exemplars) == (None, mission.exemplars)
    assert mission.changed(speed=30.0).keep_out.blocked.shape == (160, 160)
