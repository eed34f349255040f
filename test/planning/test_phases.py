import pytest

from minimax_nav.guidance.phases import Event, Phase, after


def through(*events):
    phases = [Phase.ROUTING]
    for event in events:
        phases.append(after(phases[-1], event))
    return phases[1:]


def test_a_retreat_ends_in_a_new_route():
    phases = through(Event.ROUTE_FOUND, Event.SURPRISE, Event.OUT, Event.ROUTE_FOUND)
    assert phases == [Phase.FOLLOWING, Phase.RETREATING, Phase.ROUTING, Phase.FOLLOWING]


def test_a_crossing_is_not_backed_out_of_and_keeps_its_route():
    phases = through(Event.ROUTE_FOUND, Event.EXPECTED_ALARM, Event.SURPRISE, Event.OUT)
    assert phases == [Phase.FOLLOWING, Phase.CROSSING, Phase.CROSSING, Phase.FOLLOWING]


@pytest.mark.parametrize("event", [Event.SURPRISE, Event.EXPECTED_ALARM, Event.ROUTE_FOUND])
def test_neither_more_alarms_nor_a_route_end_a_retreat(event):
    assert after(Phase.RETREATING, event) is Phase.RETREATING


@pytest.mark.parametrize("phase", [Phase.ROUTING, Phase.WALLED_IN])
def test_only_a_route_sets_off_a_vehicle_that_has_none(phase):
    moving = {
        event for event in Event if after(phase, event) not in (Phase.ROUTING, Phase.WALLED_IN)
    }
    assert moving == {Event.ROUTE_FOUND}


@pytest.mark.parametrize("phase", Phase)
def test_a_route_can_be_lost_or_walled_off_in_any_phase(phase):
    assert after(phase, Event.ROUTE_LOST) is Phase.ROUTING
    assert after(phase, Event.NO_ROUTE) is Phase.WALLED_IN
