"""Whole missions over the link, with sensors and brakes like real ones."""

import math
import random

import numpy as np
import pytest
from support.autopilot import Copter
from support.link_bench import Bench

from minimax_nav import Navigator, Status

BASE = {
    "area": {"x": [0, 600], "y": [0, 400]},
    "goal": {"x": 520, "y": 200, "radius": 10},
    "speed": 10,
}


class PromptCopter(Copter):
    """A reading follows each position, so that a pose is answered before its reading comes."""

    def emit(self, kind):
        if kind != "sensor":
            super().emit(kind)
        if kind in (32, 33):
            super().emit("sensor")


class Receiver(Copter):
    """It reports noisy dBm, which pass -70 at 50 m from an emitter."""

    EMITTER = 280, 210

    def __init__(self, *place):
        super().__init__(*place, radars=[(*self.EMITTER, 50)])
        self._random = random.Random(0)

    def emit(self, kind):
        if kind != "sensor":
            return super().emit(kind)
        power = -70 - 20 * math.log10(math.dist((self.east, self.north), self.EMITTER) / 50)
        reading = power + self._random.gauss(0, 1)
        return self.sensor.named_value_float_send(self.boot_ms, b"PENALTY", reading)


def flown_light():
    """The memory of a circuit on which the copter turned at once, so that its brakes surprise."""
    navigator, place, time = Navigator(Bench(Copter(), **BASE).mission), 50 + 50j, 0.0
    for corner in (170 + 50j, 150 + 150j, 30 + 130j, 50 + 30j):
        navigator.set_goal(corner.real, corner.imag)
        while abs(corner - place) > 20:
            command = navigator.step(time, place.real, place.imag, 0.0)
            place, time = place + 0.1 * complex(*command.velocity), time + 0.1
    return navigator.memory()


@pytest.mark.parametrize("wind", [(0, 0), (3.54, 3.54)], ids=["calm", "wind"])
@pytest.mark.parametrize("radar", [(280, 210), (287, 190)])
@pytest.mark.parametrize(
    ("kind", "misjudged"),
    [(Copter, False), (Copter, True), (PromptCopter, False)],
    ids=["unknown", "taken for nimble", "readings after poses"],
)
def test_a_copter_that_brakes_slowly_completes_its_retreat(kind, misjudged, radar, wind):
    copter = kind(50, 200, radars=[(*radar, 50)])
    copter.wind = wind
    Bench(copter, memory=flown_light() if misjudged else None, **BASE).engage().arrive()
    track = np.array(copter.track) @ (1, 1j) - complex(*radar)
    crossings = np.flatnonzero(np.diff(abs(track) < 50))
    entries, exits = track[crossings].reshape(-1, 2).T
    assert abs(exits[0] - entries[0]) < 25, "it did not come back out the way that it went in"
    assert abs(track).min() > 50 - 30, "it went deeper than it takes to brake"


def test_a_flight_with_readings_in_dbm_arrives_round_the_emitter():
    copter = Receiver(50, 200)
    bench = Bench(copter, **BASE, sensor={"threshold": -70}).engage()
    assert not bench.run(150, lambda: bench.command.status is Status.HOLDING), bench.command
    assert bench.command.status is Status.ARRIVED
    assert copter.violations == []
    nearest = min(math.dist(place, Receiver.EMITTER) for place in copter.track)
    assert nearest > 50 - 23, "it went deeper than one that brakes at the edge"
