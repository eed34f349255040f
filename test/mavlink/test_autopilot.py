"""The test autopilot against what was measured on SITL, as `docs/mavlink.md` lists it."""

import math

import numpy as np
import pytest
from support.autopilot import Copter, Plane, braking


@pytest.mark.parametrize(
    ("asked", "tailwind", "speed", "metres"),
    [
        (5, 0, 5.0, 7.1),
        (10, 0, 10.0, 23.9),
        (12, 5, 12.0, 32.8),
        (15, 5, 15.0, 49.9),
        (12, 0, 10.2, 34.4),
        (15, 0, 10.2, 34.3),
        (10, -5, 5.2, 12.4),
    ],
)
def test_the_copter_reaches_arducopters_speed_and_brakes_as_it_does(asked, tailwind, speed, metres):
    flown = braking(Copter(), asked, tailwind)
    assert flown.speed == pytest.approx(speed, abs=0.05)
    assert flown.metres == pytest.approx(metres, abs=1 if asked <= speed else 3)


def test_the_copter_begins_to_brake_with_arducopters_jerk():
    assert braking(Copter(), 10).jerk == pytest.approx(5.3, rel=0.15)


def on_course(degrees, wind):
    """A plane in a wind from the east."""
    plane = Plane()
    plane.hand_over()
    plane.wind, plane.acceleration = (0, -wind), 9.8
    plane.nose = plane.wanted = math.radians(degrees)
    courses(plane, 30)
    return plane


def courses(plane, seconds):
    """In degrees, every 0.05 s."""
    flown = []
    for _ in range(seconds * 20):
        flown.append(math.atan2(plane.velocity[1], plane.velocity[0]))
        plane.advance(0.05)
    return np.degrees(np.unwrap(flown))


@pytest.mark.parametrize(
    ("course", "wind", "degrees"),
    [(0, 0, [32, 134, 164]), (0, 5, [34, 147, 167]), (180, 5, [29, 118, 160])],
)
def test_the_plane_turns_as_arduplane_does(course, wind, degrees):
    plane = on_course(course, wind)
    plane.wanted += math.radians(170)
    flown = courses(plane, 15)
    assert flown[[2 * 20, 8 * 20, 14 * 20]] - flown[0] == pytest.approx(degrees, abs=5)


@pytest.mark.parametrize(
    ("course", "wind", "metres"), [(0, 0, [128, 94, 95]), (180, 5, [145, 90, 101])]
)
def test_the_plane_overshoots_and_settles_in_loiter_as_arduplane_does(course, wind, metres):
    plane = on_course(course, wind)
    plane.set_mode(Plane.LOITER)
    centre = plane.track[-1]
    courses(plane, 90)
    radii = np.hypot(*(np.array(plane.track[-1800:]) - centre).T)
    assert [radii.max(), radii[-600:].min(), radii[-600:].max()] == pytest.approx(metres, abs=4)
