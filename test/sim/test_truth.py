import numpy as np
import pytest
from support.fields import write_ramp
from support.pilots import beelines, strip

from minimax_nav.sim.truth import truth_of
from minimax_nav.sim.world import WorldError

DBM = {"sensor": {"threshold": -70}}
# -70 dBm at 13 m, so the strip's line has a chord of 24 m in the zone.
EMITTER = {
    "emitters": [{"x": 50, "y": 5, "power": -50, "distance": 1.3}],
    "noise_floor": -200,
}


@pytest.mark.parametrize("speed", [10, 70])
@pytest.mark.parametrize(("danger", "metres"), [("above", 24), ("below", 95 - 24)])
def test_exposure_is_the_time_beyond_the_threshold_between_samples_too(speed, danger, metres):
    mission = {"speed": speed, "sensor": {"threshold": -70, "danger": danger}}
    (flight,) = beelines(strip(mission, **EMITTER))
    assert flight.exposure == pytest.approx(metres / speed, rel=1e-4)


def test_readings_are_dbm_and_only_those_beyond_the_threshold_are_detections():
    (flight,) = beelines(strip(DBM, **EMITTER))
    assert flight.penalties[5] == pytest.approx(-50 - 20 * np.log10(5 / 1.3))
    assert list(np.flatnonzero(flight.detections)) == [4, 5, 6]
    assert not beelines(strip({"sensor": {"threshold": -55}}, **EMITTER))[0].detected


def test_exposure_in_a_field_ends_at_the_goal(tmp_path):
    (flight,) = beelines(strip({"sensor": {"threshold": 61.5}}, field=write_ramp(tmp_path)))
    assert flight.exposure == pytest.approx(3.35)


def test_an_emitters_outline_is_its_circle():
    scenario = strip(DBM, **EMITTER)
    (ring,) = truth_of(scenario.mission, scenario.world).outlines()
    assert np.hypot(*(ring - [50, 5]).T) == pytest.approx(13, abs=0.01)


def test_under_a_threshold_radars_read_the_worlds_alarm_and_clear():
    world = {"radars": [{"x": 50, "y": 0, "radius": 7}], "sensor": {"clear": -85, "alarm": -50}}
    (flight,) = beelines(strip(DBM, **world))
    assert list(flight.penalties) == [-85] * 5 + [-50] + [-85] * 5
    assert flight.exposure == pytest.approx(1.4)


@pytest.mark.parametrize(
    ("mission", "world", "message"),
    [
        ({}, EMITTER, r"has emitters, so the mission must say .*threshold"),
        (DBM, EMITTER | {"noise_floor": -60}, "noise_floor is -60 dBm.*allowed: below -70"),
        (DBM, {"radars": [{"x": 0, "y": 0, "radius": 1, "penalty": 2}]}, r"radars\[0\] has a pen"),
    ],
)
def test_a_world_that_does_not_fit_the_mission_is_refused(mission, world, message):
    with pytest.raises(WorldError, match=message):
        beelines(strip(mission, **world))


def test_a_field_needs_a_threshold_and_must_cover_the_area(tmp_path):
    field = write_ramp(tmp_path)
    with pytest.raises(WorldError, match="has a field, so the mission must say"):
        beelines(strip(field=field))
    with pytest.raises(WorldError, match=r"covers x \[0, 400\], y \[-60, 340\], and not all"):
        beelines(strip(DBM, field=field | {"corner": [0, -60]}))
    with pytest.raises(WorldError, match=r"no data in 12 cells .* \(45, -55\).*field\.fill"):
        beelines(strip(DBM, field=field | {"nodata": 45}))
