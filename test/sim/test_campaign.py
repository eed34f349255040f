import math
from dataclasses import replace

import numpy as np
import pytest
from support.pilots import Beeline, beelines

from minimax_nav import InputError
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.scenario import Scenario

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
