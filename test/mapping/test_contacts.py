import math

import numpy as np
import pytest
from support.ground import square_km

from minimax_nav.mapping import contacts, layers, shapes
from minimax_nav.mapping.cells import ALARM, CLEAR, X, Y
from minimax_nav.mapping.contacts import LINK, PENALTY, REAL, Contacts
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.passes import Pass
from minimax_nav.tuning import DEFAULT

SHAPES = shapes.shapes_through_a_point(DEFAULT)
RULES = layers.Rules(3.0, 0.7, 2.0, -1.0, 0.15)
CLEAR_ODDS, ALARM_ODDS, NO_ZONE = -1.5, 4.0, 1.5
WEIGHTS = contacts.Weights(CLEAR_ODDS, ALARM_ODDS, 2.0, NO_ZONE, 0.0, 0.0)


def learned(passes, room=64):
    """One by one, from rows of x, y, alarms and penalty."""
    m, c = layers.Layers.blank((80, 80)), Contacts.none(SHAPES, 1.6, room)
    for x, y, alarms, penalty in np.array(passes, float).tolist():
        layers.add_pass(m, c, x, y, alarms, penalty, RULES)
        if alarms:
            layers.add_contact(m, c, x, y, alarms, penalty)
        contacts.redraw(c, room, 0.0, WEIGHTS)
    contacts.redraw(c, room, -1.0, WEIGHTS)
    return c


def covering(x, y):
    dx, dy = x - SHAPES[shapes.X], y - SHAPES[shapes.Y]
    return SHAPES[shapes.XX] * dx**2 + SHAPES[shapes.XY] * dx * dy + SHAPES[shapes.YY] * dy**2 < 1


@pytest.mark.parametrize("seed", range(5))
def test_weights_kept_up_pass_by_pass_equal_those_of_a_rebuild(seed):
    random = np.random.default_rng(seed)
    x, y = random.uniform(30, 50, (2, 600))
    alarms = (np.hypot(x - 40, y - 40) < 4) * random.choice([0, 0.5, 1, 1], 600)
    passes = np.array([x, y, alarms, (alarms > 0) * random.uniform(0.5, 2, 600)])
    stepwise = learned(passes.T)
    m, rebuilt = layers.Layers.blank((80, 80)), Contacts.none(SHAPES, 1.6, 64)
    layers.add_all(m, passes, RULES)
    for row in passes.T[alarms > 0]:
        layers.add_contact(m, rebuilt, *row)
    count = rebuilt.used[0]
    assert stepwise.used[0] == count > 5
    columns = [X, Y, PENALTY, contacts.ALARMS]
    assert np.array_equal(stepwise.rows[:count, columns], rebuilt.rows[:count, columns])
    np.testing.assert_allclose(stepwise.covered[:count], rebuilt.covered[:count], 1e-4, 1e-3)


def test_shapes_are_weighed_by_bayess_rule_against_there_being_no_zone():
    clears = [(36.5, 40.5), (38.5, 40.5), (40.5, 45.5)]
    c = learned([(40.5, 40.5, 1, 1), *[(*place, 0, 0) for place in clears]])
    covered = sum(covering(x - 40.5, y - 40.5) * 1 for x, y in clears)
    assert np.array_equal(c.covered[0, CLEAR], covered)
    assert (c.covered[0, ALARM] == 1).all()
    odds = np.exp(SHAPES[shapes.PRIOR] + ALARM_ODDS + CLEAR_ODDS * covered)
    expected = odds / (odds.sum() + math.exp(NO_ZONE))
    # The tolerances are those of `quick_exp`.
    assert c.chances[0] == pytest.approx(expected, rel=0.1, abs=5e-5)
    assert c.rows[0, REAL] == pytest.approx(expected.sum(), abs=0.02)
    assert contacts.chance_at(c, 43.5, 40.5) == pytest.approx(expected @ covering(3, 0), abs=0.02)
    assert contacts.in_zones(c) == pytest.approx((expected.sum(), expected @ covered), abs=0.02)


def test_a_pass_at_any_distance_goes_to_every_shape_that_covers_it():
    clears = [(40.5 + far * math.cos(far), 40.5 + far * math.sin(far)) for far in range(2, 36, 2)]
    c = learned([(40.5, 40.5, 1, 1), *[(*place, 0, 0) for place in clears]])
    assert np.array_equal(c.covered[0, CLEAR], sum(covering(x - 40.5, y - 40.5) for x, y in clears))


def test_alarms_close_together_are_one_contact_with_the_worst_penalty():
    c = learned([(40.5, 40.5, 1, 0.5), (41.5, 40.5, 1, 3), (44.5, 40.5, 1, 1)])
    assert c.rows[: c.used[0], [X, PENALTY]].tolist() == [[40.5, 3], [44.5, 1]]
    assert np.array_equal(c.covered[0, LINK], covering(4, 0))
    assert np.array_equal(c.covered[1, LINK], covering(-4, 0))


def test_with_no_room_left_the_least_real_contact_gives_way_and_leaves_no_link():
    doubted = [(44.5, 40.5, 1, 1), *[(44.5, 40.5, 0, 0)] * 5]
    c = learned([(40.5, 40.5, 1, 1), *doubted, (40.5, 35.5, 1, 1)], room=2)
    assert c.rows[:, [X, Y]].tolist() == [[40.5, 40.5], [40.5, 35.5]]
    assert np.array_equal(c.covered[0, LINK], covering(0, -5))


def fly(risk, east, alarms):
    """Along y = 506, from x = 300, with a pass in every half cell."""
    for x in np.arange(300, east, 6.25).tolist():
        alarm = float(alarms(x))
        risk.add(Pass(x, 506.0, 0.0, alarm, alarm, alarm))
        risk.refresh()


def test_a_zone_is_presumed_beyond_a_contact_and_not_on_the_track_before_it():
    risk = Mapper(square_km(), None, 0.0, DEFAULT).risk
    fly(risk, 515, lambda x: x >= 500)
    assert risk.chance(540, 506) > 0.5
    assert risk.chance(450, 506) < 0.05
    assert risk.chance(530, 480) == pytest.approx(risk.chance(530, 532), abs=0.2)


def test_a_false_alarm_fades_as_clear_passes_follow_it():
    risk = Mapper(square_km(), None, 0.0, DEFAULT).risk
    fly(risk, 501, lambda x: x == 500)
    chance, cost = risk.layers.chance.max(), risk.cost.sum()
    assert chance > 0.2
    for _ in range(3):
        fly(risk, 700, lambda x: False)
    assert risk.layers.chance.max() < chance / 10
    assert risk.cost[35:45, 40].sum() < 0.001 * cost
