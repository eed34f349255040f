"""A position whose source says how far off it may be."""

import math
from types import SimpleNamespace

import pytest
from support.memories import alarms_of

from minimax_nav import Mission, Navigator
from minimax_nav.recording.fields import to_position
from minimax_nav.sim.flights import fly_once
from minimax_nav.sim.simulator import Simulator
from minimax_nav.sim.world import World

MISSION = {
    "area": {"x": [0, 400], "y": [0, 400]},
    "goal": {"x": 360, "y": 200, "radius": 15},
    "speed": 5,
    "sample_time": 0.2,
    "vehicle": {"acceleration": 2.4, "delay": 0.6},
    "known_zones": [{"x": 200, "y": 190, "radius": 50}],
}
WORLD = World.from_dict({"start": [40, 200], "vehicle": {"preset": "multirotor"}})


@pytest.mark.parametrize("heeded", [True, False])
def test_a_steady_error_that_is_reported_causes_no_breach(heeded):
    """The error shows as no noise at all, so only the covariance tells of it."""
    mission = Mission.from_dict(MISSION | {"use_covariance": heeded})
    navigator = Navigator(mission)
    pilot = SimpleNamespace(
        start_flight=navigator.start_flight,
        step=lambda time, x, y, reading: navigator.step(time, x, y + 12, reading, 5.0),
    )
    mission = mission.changed(goal=type(mission.goal)(360, 188, 20))
    flight = fly_once(pilot, Simulator(mission, WORLD))
    assert flight.arrived
    assert flight.entered_known_zone != heeded


@pytest.mark.parametrize("deviation", [20.1, math.inf])
def test_a_position_too_vague_to_place_a_reading_holds_and_teaches_nothing(deviation):
    navigator = Navigator(Mission.from_dict(MISSION))
    for n in range(1, 30):
        command = navigator.step(n / 5, 40.0 + n, 200.0, 1.0, deviation)
    assert command.hold == "bad pose"
    assert "allowed: 20 m, or any with use_covariance false" in command.reason
    assert not len(alarms_of(navigator.memory()))
    assert navigator.step(6.0, 70.0, 200.0, 0.0, 1.0).status == "flying"


@pytest.mark.parametrize(
    ("xx", "xy", "yy", "deviation"),
    [(0, 0, 0, 0), (-1, 0, 0, 0), (math.nan, 0, 1, 0), (1, 0, 4, 2), (5, 4, 5, 3)],
)
def test_the_deviation_is_along_the_worst_direction_and_0_if_unknown(xx, xy, yy, deviation):
    place = SimpleNamespace(position=SimpleNamespace(x=1.0, y=2.0))
    pose = SimpleNamespace(pose=place, covariance=[xx, xy, 0, 0, 0, 0, xy, yy])
    assert to_position("odometry", SimpleNamespace(pose=pose), None) == (1, 2, deviation)
