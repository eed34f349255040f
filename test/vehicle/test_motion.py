"""The tracker and the bank, on vehicles whose motion is known exactly."""

import cmath
import math

import numpy as np
import pytest

from minimax_nav import Mission
from minimax_nav.vehicle.commands import fill, mean_command, new_commands, record
from minimax_nav.vehicle.motion import Motion

SPEED = 20.0


def motion_of(sample_time=0.1, **vehicle):
    area, goal = {"x": [0, 5000], "y": [0, 5000]}, {"x": 1, "y": 1, "radius": 1}
    data = {"area": area, "goal": goal, "speed": SPEED, "sample_time": sample_time}
    return Motion(Mission.from_dict(data | {"vehicle": vehicle or None}))


def weave(motion, respond, seconds=90, wind=0j, noise=0.0, delay=0.0, velocity=complex(SPEED)):
    """Steer 100 degrees each way in turn. Returns the true place and velocity at the end."""
    random, place = np.random.default_rng(0), 2500 + 2500j
    queue = [0.0] * round(delay / 0.1)
    motion.observe(0.0, None, place.real, place.imag)
    for step in range(10 * seconds):
        heading = math.radians(50) * (-1) ** (step // 150)
        queue.append(heading)
        before, velocity = velocity, respond(velocity, cmath.rect(SPEED, queue.pop(0)))
        place += 0.1 * ((before + velocity) / 2 + wind)
        seen = place + complex(*random.normal(0, noise, 2))
        motion.observe(0.1, (heading, 1.0), seen.real, seen.imag)
    return place, velocity + wind


def turning(degrees):
    most = 0.1 * math.radians(degrees)
    return lambda now, told: now * cmath.rect(1, np.clip(cmath.phase(told / now) / 3, -most, most))


def accelerating(most):
    return lambda now, told: now + (told - now) * min(1 / 3, 0.1 * most / (abs(told - now) or 1))


@pytest.mark.parametrize("degrees", [10, 15, 28])
def test_a_plane_its_turn_rate_and_the_wind_are_found_from_noisy_positions(degrees):
    motion = motion_of()
    place, velocity = weave(motion, turning(degrees), wind=3 - 4j, noise=1.0, delay=0.5)
    s = motion.state[0]
    assert not motion.stops
    assert math.degrees(s["likely"]["rate"]) == pytest.approx(degrees, rel=0.2)
    assert 0.6 * degrees < math.degrees(s["allowed"]["rate"]) <= degrees
    assert abs(SPEED * complex(*motion.wind) - (3 - 4j)) < 0.5
    assert math.sqrt(s["noise"]) == pytest.approx(1.0, rel=0.25)
    assert abs(complex(s["now"]["x"], s["now"]["y"]) - place) < 1.2
    assert abs(SPEED * complex(s["now"]["vx"], s["now"]["vy"]) - velocity) < 1.5


@pytest.mark.parametrize("most", [1.0, 3.0, 6.0])
def test_a_multirotor_is_never_allowed_more_than_it_can_do(most):
    motion = motion_of()
    weave(motion, accelerating(most), noise=0.5, delay=0.4, velocity=0j)
    allowed = motion.state[0]["allowed"]
    assert motion.stops and motion.widened == (most < 2)
    assert 0.6 * min(most, 4) < SPEED * allowed["rate"] <= most


def test_straight_flight_is_no_evidence_and_a_description_is_never_bettered():
    straight, described = motion_of(), motion_of(acceleration=2, delay=0.5)
    cautious = straight.state[0]["allowed"].item()
    for step in range(600):
        straight.observe(0.1 * (step > 0), (0.0, 1.0), 2.0 * step, 100.0)
    assert straight.state[0]["allowed"].item()[:2] == cautious[:2]
    told = described.state[0]["allowed"].item()
    weave(described, accelerating(9), velocity=0j)
    assert described.state[0]["allowed"].item()[:2] == told[:2] and not described.warning


def test_a_command_that_has_yet_to_act_is_flown_ahead():
    motion = motion_of(turn_rate=15, delay=1)
    for step in range(31):
        heading = math.pi / 2 * (step > 20)
        motion.observe(0.1 * (step > 0), (heading, 1.0), 100 + 2.0 * step, 100.0)
    ahead, turned = motion.state[0]["ahead"], math.radians(15)
    assert math.atan2(ahead["vy"], ahead["vx"]) == pytest.approx(turned, abs=0.01)
    arc = SPEED / turned * complex(math.sin(turned), 1 - math.cos(turned))
    assert abs(complex(ahead["x"], ahead["y"]) - (160 + 100j) - arc) < 0.2


@pytest.mark.parametrize("seconds", [0.004, 0.1, 0.7])
def test_the_mean_of_past_commands_reaches_back_over_the_whole_span(seconds):
    commands = new_commands()
    fill(commands, 3.0, 0.0, 0.0)
    steps = round(7 / seconds)
    for step in range(steps):
        record(commands, 3.0, seconds, (steps - step - 0.5) * seconds, 1.0)  # east is its age
    assert mean_command(commands, 2.8, 1.4) == pytest.approx((2.1, 1.0), abs=0.01)


def test_the_wind_of_a_memory_with_the_first_bank_is_kept():
    rows = np.tile([0.5, 0.5, 9.0, 0.1], (168, 1))
    rows[40] = 0.2, -0.1, 0.3, 0.1
    motion = motion_of()
    motion.restore({"motion": np.append(rows, 100)})
    assert motion.wind == (0.2, -0.1)


def test_hours_of_flight_at_one_speed_do_not_make_an_ideal_vehicle_a_fixed_wing():
    motion, place, heading = motion_of(1.0), 2500 + 2500j, 0.0
    motion.observe(0.0, None, place.real, place.imag)
    for step in range(5000):
        heading += 2.0 * (step % 40 == 39)
        place += cmath.rect(SPEED, heading)
        motion.observe(1.0, (heading, 1.0), place.real, place.imag)
    assert motion.stops and not motion.warning
