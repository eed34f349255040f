import math

import numpy as np
from support.ground import square_km

from minimax_nav.mapping.mapper import Mapper
from minimax_nav.tuning import DEFAULT, Tuning

MISSION = square_km(sensor={"threshold": 0}, forget_after=1000)
TUNING = Tuning(levels_a_step=10)


def fly(mapper, y, clock, peak):
    """East along a line, a second a step, past levels that are highest at x = 500."""
    for k, x in enumerate(range(100, 900, 10)):
        mapper.passes.read(x, y, peak - abs(x - 500) / 40)
        mapper.step(clock + k, 1.0, x, y, True)
        mapper.risk.refresh()


def lapsed(spared_from):
    """An old flight met a zone at (500, 300), and a later one met none."""
    mapper = Mapper(MISSION, None, 0.0, TUNING)
    fly(mapper, 300, 0.0, 3)
    mapper.start_flight()
    fly(mapper, 700, 900.0, -4)
    mapper.start_flight()
    assert mapper.risk.chance(500, 300) > 0.5
    mapper.forget(1100.0, spared_from)
    return mapper


def test_in_flight_the_levels_are_relearned_over_several_steps_to_the_same_field():
    at_once, flying = lapsed(math.inf), lapsed(1099.0)
    assert at_once.risk.chance(500, 300) < 0.2
    assert flying.risk.relearning and flying.risk.chance(500, 300) > 0.5
    for mapper in (at_once, flying):
        fly(mapper, 800, 1100.0, -4)
    assert not flying.risk.relearning
    for mapper in (at_once, flying):
        mapper.start_flight()
    assert np.array_equal(flying.risk.cost, at_once.risk.cost)


def test_a_new_flight_does_not_wait_for_those_steps():
    mapper = lapsed(1099.0)
    mapper.start_flight()
    assert np.array_equal(mapper.risk.cost, lapsed(math.inf).risk.cost)


def test_a_flight_rebuilds_the_map_only_if_there_have_been_passes_since_the_last_rebuild():
    mapper = Mapper(square_km(), None, 0.0, DEFAULT)
    built = mapper.risk.layers
    mapper.start_flight()
    assert mapper.risk.layers is built
    mapper.passes.read(500, 500, 0.0)
    mapper.start_flight()
    assert mapper.risk.layers is not built
