import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from support.pilots import Beeline, beelines, strip

from minimax_nav import InputError
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.truth import truth_of

FIELD = Campaign(Scenario.load("field"), worlds=6, flights=2)


def test_a_world_depends_only_on_the_seed_and_its_number():
    fourth = FIELD.scenarios(range(6))[3].world
    other = replace(FIELD, worlds=99, base=FIELD.base.with_learner("paper"))
    assert other.scenarios([3])[0].world == fourth
    assert replace(FIELD, seed=1).scenarios([3])[0].world.radars != fourth.radars


def test_worlds_keep_the_vehicle_and_turn_the_wind_unless_told_not_to():
    base, worlds = FIELD.base.world, [scenario.world for scenario in FIELD.scenarios(range(6))]
    assert {world.vehicle for world in worlds} == {base.vehicle}
    assert len({world.wind for world in worlds}) == len({world.seed for world in worlds}) == 6
    assert math.hypot(*worlds[0].wind) == pytest.approx(math.hypot(*base.wind))
    assert replace(FIELD, turn_wind=False).scenarios([0])[0].world == replace(
        worlds[0], wind=base.wind
    )


def test_each_score_is_that_of_its_own_world_and_flight():
    counts = []
    scores = FIELD.fly(Beeline, jobs=1, progress=counts.append)
    alone = [[flight.exposure for flight in beelines(s, 2)] for s in FIELD.scenarios(range(6))]
    assert np.array_equal(scores["exposure"], alone)
    assert sum(counts) == 6


@pytest.mark.parametrize("wrong", [{"shapes": ("blobs",)}, {"worlds": 0}, {"worlds": 10**9}])
def test_an_absurd_campaign_is_refused(wrong):
    with pytest.raises(InputError, match="allowed"):
        replace(FIELD, **wrong)


def assert_in_the_way_with_a_way_round(scenario):
    mission, (flight,) = scenario.mission, beelines(scenario)
    grid = mission.area.grid(150, 150)
    regions, _ = ndimage.label(truth_of(mission, scenario.world).levels(*grid.axes()) <= 0)
    start, goal = scenario.world.start, (mission.goal.x, mission.goal.y)
    assert regions[grid.cell(*start)] == regions[grid.cell(*goal)] != 0
    assert flight.exposure > 0


def test_a_base_with_emitters_gives_new_emitters_and_keeps_its_sensor():
    base = Scenario.load("emitters")
    base = replace(base, world=replace(base.world, wind=(0, 0), gust=0, position_noise=0))
    scenarios = Campaign(base).scenarios(range(8))
    assert len({s.world.emitters for s in scenarios}) == 8
    assert len({s.world.shadowing.seed for s in scenarios}) == 8
    for scenario in scenarios:
        assert scenario.world.sensor == base.world.sensor
        assert_in_the_way_with_a_way_round(scenario)


def test_radar_shapes_replace_a_bases_emitters_and_read_in_its_unit():
    (scenario,) = Campaign(Scenario.load("emitters"), shapes=("walls",)).scenarios([0])
    (flight,) = beelines(scenario)
    assert (bool(scenario.world.radars), scenario.world.emitters) == (True, ())
    assert np.median(flight.penalties[flight.detections]) == pytest.approx(-63, abs=1.5)


def hills(tmp_path, threshold=0.7, side=60):
    waves = np.sin(np.arange(side) / 1.5)
    values = np.outer(waves, waves)
    values[40:, 40:] = np.nan
    np.save(tmp_path / "hills.npy", values)
    field = {"file": str(tmp_path / "hills.npy"), "cell_size": 10, "corner": [-10, -50]}
    return strip({"sensor": {"threshold": threshold}}, field=field)


def test_a_field_is_moved_about_and_travels_to_the_workers_without_its_file(tmp_path):
    sent = pickle.dumps(Campaign(hills(tmp_path)))
    (tmp_path / "hills.npy").unlink()
    scenarios = pickle.loads(sent).scenarios(range(8))
    assert len({scenario.world.field.corner for scenario in scenarios}) == 8
    for scenario in scenarios:
        assert_in_the_way_with_a_way_round(scenario)


def test_a_field_that_never_gets_in_the_way_or_cannot_be_moved_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no layout of field .*sensor\.threshold"):
        Campaign(hills(tmp_path, threshold=2)).scenarios([0])
    with pytest.raises(InputError, match=r"the field is 50 by 50 m; allowed.* 120 by 100 m"):
        Campaign(hills(tmp_path, side=5))


@pytest.mark.parametrize(
    ("base", "options", "message"),
    [
        ("field", {"shapes": ("emitters",)}, "needs a mission with a sensor.threshold"),
        ("emitters", {"shapes": ("field",)}, "needs a world file with a field"),
        ("emitters", {"detection": 0.5}, "Set the world's sensor.misses"),
    ],
)
def test_shapes_that_do_not_fit_the_base_are_refused(base, options, message):
    with pytest.raises(InputError, match=message):
        Campaign(Scenario.load(base), **options)
