"""Each part of the learner earns its place: without it, the flights are worse."""

import pytest
from support.flying import FIELD, PAPER

from benchmarks.ablations import ABLATIONS, MEASURES, SETTLED, Ablation, fly_both
from minimax_nav import InputError, Navigator
from minimax_nav.guidance.navigator import PARTS

# Worlds, and flights in each. Where a part tells in the first flights, more would only add noise.
SAMPLES = {
    "shapes": (6, 10),
    "unseen": (90, 3),
    "levels": (8, 2),
    "reliability": (45, 10),
    "repeats": (120, 3),
    "retreat": (24, 2),
    "any_angle": (30, 10),
    "motion": (12, 10),
}


@pytest.mark.parametrize("part", SAMPLES)
def test_the_flights_are_worse_without_a_part(part):
    worlds, flights = SAMPLES[part]
    ablation = ABLATIONS[part]._replace(worlds=worlds, flights=flights)
    whole, reduced = map(MEASURES[ablation.measure], fly_both(part, ablation, jobs=1))
    assert reduced.sum() > 1.002 * whole.sum()


def test_with_nominal_successors_a_slow_turner_in_strong_gusts_has_over_twice_the_exposure():
    both = fly_both("worst_case", Ablation("gusts", 12), jobs=1)
    ours, nominal = (scores[:, SETTLED] for scores in both)
    assert nominal["exposure"].sum() > 2 * ours["exposure"].sum()
    assert ours["time"].sum() < 1.1 * nominal["time"].sum()


def test_without_the_guard_a_multirotor_brakes_into_the_zone_behind_its_goal():
    mission = FIELD.mission(radius=0.005, known_zones=[FIELD.box(0.912, 0.3, 0.99, 0.7)], grid=None)
    pilots = (Navigator(mission, without=without) for without in ([], ["guard"]))
    flights = (FIELD.fly(pilot, vehicle={"preset": "multirotor"})[0] for pilot in pilots)
    assert [(each.arrived, each.entered_known_zone) for each in flights] == [(1, 0), (1, 1)]


def test_every_part_is_tested_here():
    assert set(PARTS) == {*SAMPLES, "worst_case", "guard"}


def test_an_unknown_part_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=f"wings.*{PARTS[0]}"):
        Navigator(PAPER.mission(), without=["wings"])
