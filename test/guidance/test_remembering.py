"""What a navigator keeps, takes from others, and flies on after a restart."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from support.flying import FIELD, START, survey
from support.memories import rows_of

from minimax_nav import Navigator
from minimax_nav.mapping.memory import MemoryMismatch
from minimax_nav.zones.geo import to_lat_lon, to_local

NOON = 1.8e9


def learned(site=FIELD, flights=6, **world):
    navigator = site.navigator()
    site.fly(navigator, flights, **{"radars": [site.disc(0.5, 0.5, 0.12)]} | world)
    return navigator


@pytest.mark.parametrize(
    "change",
    [{}, {"speed": 25.0}, {"sample_time": 0.3}, {"grid": (70, 33)}, {"grid": (9, 9)}],
    ids=str,
)
def test_memory_serves_another_speed_sample_time_or_grid(change):
    memory, site = learned().memory(), FIELD.but(**change)
    navigator = Navigator(site.mission(), memory)
    assert navigator.memory().shares == memory.shares
    (flight,) = site.fly(navigator, radars=[site.disc(0.5, 0.5, 0.12)])
    assert flight.arrived and not flight.detected


def test_memory_serves_another_goal():
    navigator, radars = learned(), [FIELD.disc(0.5, 0.5, 0.12)]
    shares = navigator.memory().shares
    navigator.set_goal(*FIELD.at(0.85, 0.52))
    assert navigator.memory().shares == shares
    (flight,) = FIELD.fly(Navigator(FIELD.mission((0.85, 0.52)), navigator.memory()), radars=radars)
    assert flight.arrived and not flight.detected


def test_a_restart_from_memory_flies_as_if_there_had_been_none():
    world = {"radars": [FIELD.trap()], "wind": FIELD.wind(0.2, 60), "gust": 1}
    navigator = learned(flights=3, **world)
    restarted = Navigator(navigator.mission, navigator.memory())
    ours, theirs = (FIELD.fly(pilot, **world)[0] for pilot in (navigator, restarted))
    np.testing.assert_allclose(ours.track, theirs.track, atol=1e-6)


@pytest.mark.parametrize("forget_after", [None, 150])
def test_absorbing_is_indifferent_to_order_and_repeats(forget_after):
    memories = [learned(flights=n, start=(0.1, 0.4 + 0.05 * n)).memory() for n in (1, 2, 3)]
    results = []
    for order in [*itertools.permutations(memories), memories * 2 + memories[::-1]]:
        navigator = Navigator(FIELD.mission(forget_after=forget_after), epoch=200.0)
        for memory in order:
            navigator.absorb(memory)
        revision = navigator.revision
        navigator.absorb(order[0])
        assert navigator.revision == revision > 0
        shares = navigator.memory().shares
        results.append((shares, navigator.sensed().tolist(), FIELD.fly(navigator)[0].commands))
    assert all(result == results[0] for result in results)
    assert results[0][0] == memories[0].merged(*memories).shares


def test_absorbing_takes_the_zones_and_leaves_the_motion():
    other, navigator = learned(wind=FIELD.wind(0.3, 90)), FIELD.navigator()
    own = navigator.memory().vehicle
    navigator.absorb(other.memory())
    assert np.array_equal(navigator.sensed(), other.sensed())
    assert all(np.array_equal(own[name], now) for name, now in navigator.memory().vehicle.items())
    assert navigator.plan(*FIELD.at(*START)).length > 1.03 * FIELD.direct


def test_a_memory_with_no_origin_cannot_be_placed_on_the_earth_and_is_refused_whole():
    navigator, memory = FIELD.navigator(origin={"lat": 47, "lon": 8}), learned(flights=1).memory()
    for attempt in (navigator.absorb, lambda memory: Navigator(navigator.mission, memory)):
        with pytest.raises(MemoryMismatch, match="origin"):
            attempt(memory)
    assert navigator.memory().pass_count == 0


def test_a_snapshot_does_not_change_as_learning_goes_on():
    navigator = learned(flights=1)
    memory, revision = navigator.memory(), navigator.revision
    rows, vehicle = rows_of(memory), {k: v.copy() for k, v in memory.vehicle.items()}
    FIELD.fly(navigator, radars=[FIELD.trap()], gust=2)
    assert navigator.revision > revision and np.array_equal(rows_of(memory), rows)
    assert all(np.array_equal(memory.vehicle[name], vehicle[name]) for name in vehicle)


def test_a_memory_steers_in_a_wider_area_and_keeps_what_a_narrower_one_leaves_out():
    memory, radars = learned().memory(), [FIELD.disc(0.5, 0.5, 0.12)]
    wider = Navigator(FIELD.mission(area={"x": [-311, 1200], "y": [-90, 1111]}), memory)
    assert not FIELD.fly(wider, radars=radars)[0].detected
    corner = Navigator(FIELD.mission((0.1, 0.9), area={"x": [0, 200], "y": [0, 200]}), memory)
    assert not corner.sensed().any() and corner.memory().shares == memory.shares


def test_a_memory_marks_the_same_ground_under_another_origin():
    here = FIELD.mission(origin={"lat": 47, "lon": 8}, grid=[100, 100])
    there = here.changed(origin=replace(here.origin, lat=47.002, lon=7.999))
    navigator = Navigator(here)
    navigator.step(1.0, 405, 605, 1.0)
    moved = to_local(there.origin, *to_lat_lon(here.origin, 405, 605))
    (cell,) = np.argwhere(Navigator(there, navigator.memory()).sensed() == 1)[:1]
    assert there.exemplars.exemplar(*cell) == pytest.approx(moved, abs=15)


def surveyed(began, v, radar, passes=1):
    navigator = Navigator(FIELD.mission(forget_after=1800), epoch=began)
    for number in range(passes):
        survey(navigator, FIELD, v, lambda u: float(radar and 0.45 < u < 0.55), 200 * number)
    return navigator.memory()


def detour(memory, epoch, absorbed=()):
    navigator = Navigator(FIELD.mission(forget_after=1800), memory, epoch=epoch)
    for other in absorbed:
        navigator.absorb(other)
    return navigator.plan(*FIELD.at(*START)).length / FIELD.direct


def test_newer_clear_passes_beat_an_older_detection_however_they_meet():
    older, newer = surveyed(NOON, 0.5, True), surveyed(NOON + 300, 0.5, False, 5)
    assert detour(older, NOON + 1500) > 1.05
    for first, second in ((older, newer), (newer, older)):
        assert detour(first.merged(second), NOON + 1500) < 1.005
        assert detour(first, NOON + 1500, [second]) < 1.005


def test_a_newer_detection_beats_older_clear_passes():
    older, newer = surveyed(NOON, 0.5, False, 5), surveyed(NOON + 1200, 0.5, True)
    assert detour(older, NOON + 1500, [newer]) > 1.03


@pytest.mark.parametrize("v", [0.9, 0.5], ids=["elsewhere", "over our detection"])
def test_a_peer_whose_clock_is_ahead_neither_ages_nor_supersedes_our_detection(v):
    own, peer = surveyed(NOON, 0.5, True), surveyed(NOON + 3600, v, False)
    assert detour(own.merged(peer), NOON + 180) > 1.05
    assert detour(own, NOON + 180, [peer]) > 1.05


def test_a_peers_passes_elsewhere_give_the_same_route_whatever_its_clock():
    own = surveyed(NOON, 0.5, True)
    peers = (surveyed(NOON + ahead, 0.9, False) for ahead in (50, 3600))
    right, wrong = (detour(own.merged(peer), NOON + 180) for peer in peers)
    assert wrong == pytest.approx(right, rel=0.005)
