"""What a vehicle does once it is told to stop, and how that is scored."""

import math

import numpy as np
import pytest
from support.pilots import Beeline, beelines, strip
from support.zones import square

from minimax_nav import Command, Hold, Status
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.simulator import Simulator

PLANE = {"stops": False, "turn_rate": 45}
RADIUS = 10 / math.radians(45)
ROOMY = {"area": {"x": [-100, 300], "y": [-100, 100]}, "sample_time": 0.1}


class Arriving(Beeline):
    """At the goal's edge it says that it has arrived, and steers a circle to the left."""

    def start_flight(self):
        self.arrived_at = None

    def step(self, time, x, y, penalty):
        if self.arrived_at is None and x < 95:
            return super().step(time, x, y, penalty)
        self.arrived_at = self.arrived_at or time
        return Command(math.radians(30) * (time - self.arrived_at), 0.0, Status.ARRIVED)


def flown(zones=(), **world):
    scenario = strip(ROOMY | {"known_zones": list(zones)}, **world)
    (flight,) = each_flight(Arriving(scenario.mission), scenario, 1)
    return flight


def test_braking_after_arrival_counts_for_hard_limits_and_for_nothing_else():
    zone, radar = {"polygon": square(110, -50, 200, 50)}, {"x": 120, "y": 0, "radius": 15}
    flight = flown([zone], vehicle={"acceleration": 2}, radars=[radar])
    assert flight.track[-1, 0] == pytest.approx(95 + 25, abs=1.1)
    assert flight.entered_known_zone and flight.clearance == pytest.approx(
        110 - flight.track[-1, 0]
    )
    assert (flight.time, flight.length, flight.exposure) == pytest.approx((12, 95, 0))
    assert len(flight.commands) == len(flight.track)


def test_the_sensor_is_silent_in_the_run_out():
    flight = flown(vehicle={"acceleration": 2}, radars=[{"x": 120, "y": 0, "radius": 15}])
    arrival = [command.status for command in flight.commands].index(Status.ARRIVED)
    assert not flight.penalties[: arrival + 1].any()
    assert len(after := flight.penalties[arrival + 1 :]) == 50 and np.isnan(after).all()


def test_an_ideal_vehicle_has_no_run_out():
    assert flown().track[-1, 0] < 96.01


def test_a_delayed_vehicle_is_not_at_rest_while_a_command_has_yet_to_act():
    assert flown(vehicle={"delay": 2}).track[-1, 0] == pytest.approx(115, abs=1.01)


def test_a_plane_follows_the_heading_after_arrival_until_it_has_circled_twice():
    flight = flown([{"x": 96, "y": 45, "radius": 10}], vehicle=PLANE)
    assert flight.times[-1] - flight.times[0] - flight.time == pytest.approx(24, abs=0.4)
    assert flight.track[:, 1].max() == pytest.approx(2 * 10 / math.radians(30), rel=0.01)
    assert flight.entered_known_zone


def test_a_pilot_that_never_stops_does_not_fly_for_ever():
    (flight,) = beelines(strip(vehicle={"acceleration": 5}))
    assert flight.arrived and len(flight.times) < 200


@pytest.mark.parametrize(
    ("hold", "north"), [(Hold.NO_ROUTE, RADIUS + 20), (Hold.NOT_ENGAGED, -2 * RADIUS)]
)
def test_a_plane_follows_the_heading_of_a_hold_unless_it_is_not_engaged(hold, north):
    scenario = strip(ROOMY, vehicle=PLANE)
    simulator = Simulator(scenario.mission, scenario.world)
    simulator.start_flight()
    for _ in range(40):
        simulator.follow(Command(math.pi / 2, 10, Status.FLYING).held(hold))
    assert simulator.position[1] == pytest.approx(north, rel=0.01)
