"""Known zones are hard limits, judged on the whole track."""

import numpy as np
import pytest
from support.flying import (
    COPTER,
    FIELD,
    FINE,
    GOAL,
    PLANE,
    START,
    Site,
    Tampered,
    assert_safe_arrivals,
    at_sites,
    holds,
    sample_at,
    touches,
)

from minimax_nav import GoalError, Hold, InputError

HAIR = 1e-4


@at_sites()
@pytest.mark.parametrize("slant", [0.0, 0.25], ids=["square", "slanting"])
def test_a_zone_far_thinner_than_a_step_is_never_crossed(site, slant):
    low, high = 0.513 - slant, 0.513 + slant
    wall = site.polygon((low, 0), (low + HAIR, 0), (high + HAIR, 0.78), (high, 0.78))
    flights = site.fly(site.navigator(known_zones=[wall]), 3, gust=0.1 * site.speed)
    assert_safe_arrivals(flights)
    assert all(site.unit(flight.track)[1].max() > 0.78 for flight in flights)


@at_sites()
@pytest.mark.parametrize("corner", [0.5, 0.512], ids=["on the grid", "within a cell"])
def test_two_zones_that_touch_at_a_corner_are_not_slipped_between(site, corner):
    zones = [site.box(0.2, corner, corner, 0.8), site.box(corner, 0.2, 0.8, corner)]
    navigator = site.navigator(goal=(0.7, 0.7), known_zones=zones)
    flights = site.fly(navigator, 3, start=(0.3, 0.3))
    assert_safe_arrivals(flights)
    for flight in flights:
        assert np.abs(np.subtract(site.unit(flight.track), 0.5)).max() > 0.3


@at_sites(FIELD, COPTER, PLANE)
@pytest.mark.parametrize("place", [0.01, 0.3, 0.7])
def test_a_start_that_shares_its_cell_with_a_thin_zone_leaves_by_its_own_side(site, place):
    cell = 1 / site.grid[site.turns % 2]
    wall = 0.5 + (place + 0.2) * cell
    navigator = site.navigator(known_zones=[site.box(wall, 0.2, wall + HAIR, 0.8)])
    assert_safe_arrivals(site.fly(navigator, start=(0.5 + (place + 0.1) * cell, 0.51)))


def test_a_start_fenced_in_within_its_cell_holds():
    sides = [(0.11, 0.51, 0.14, 0.511), (0.11, 0.54, 0.14, 0.541), (0.11, 0.51, 0.111, 0.54)]
    zones = [FIELD.box(*box) for box in (*sides, (0.139, 0.51, 0.14, 0.541))]
    (flight,) = FIELD.fly(FIELD.navigator(known_zones=zones), start=(0.125, 0.525), time_limit=20)
    assert not flight.entered_known_zone and Hold.NO_ROUTE in holds(flight)


@at_sites()
def test_a_goal_just_behind_a_thin_zone_is_not_reached_through_it(site):
    wall = site.box(0.845, 0.3, 0.845 + HAIR, 0.7)
    assert_safe_arrivals(site.fly(site.navigator(known_zones=[wall]), 2))


@at_sites()
@pytest.mark.parametrize("start", [(0.3, 0.5), (0.42, 0.45), (0.25, 0.62)])
def test_a_start_inside_a_known_zone_leaves_by_a_short_way(site, start):
    centre, radius = np.array(site.at(0.32, 0.5)), 0.15 * site.side
    (flight,) = site.fly(site.navigator(known_zones=[site.disc(0.32, 0.5, 0.15)]), start=start)
    assert_safe_arrivals([flight])
    depths = radius - np.hypot(*(flight.track - centre).T)
    assert ((depths > 0).sum() - 1) * site.stride <= 1.5 * max(depths[0], 0) + 0.05 * site.side


VEHICLES = {
    "multirotor": (COPTER, {"preset": "multirotor"}),
    "fast multirotor": (FIELD, {"preset": "multirotor"}),
    "fixed wing": (PLANE, {"preset": "fixed_wing"}),
    "fixed wing in a small area": (FIELD.but(speed=18.0, grid=(50, 50)), {"preset": "fixed_wing"}),
    "slow turns": (FIELD, {"turn_rate": 20, "delay": 0.5}),
    "fine grid": (FINE, {"turn_rate": 40, "lag": 0.5}),
    "long cells": (Site("strip", (0, 5000), (0, 600), 15.0, 1.0, (20, 20)), {"turn_rate": 30}),
}


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("seed", range(4))
def test_no_track_enters_a_known_zone_in_wind_with_turn_lag(vehicle, seed):
    (site, dynamics), random = VEHICLES[vehicle], np.random.default_rng(seed)
    site = site if vehicle == "long cells" else site.but(turns=seed)
    low, high, spot = random.uniform((0.55, 0.35, 0.2), (0.65, 0.45, 0.8)).tolist()
    zones = [site.box(0.33, 0, 0.36, low), site.box(0.66, high, 0.68, 1)]
    world = {
        "radars": [site.disc(0.5, spot, 0.07)],
        "wind": site.wind(0.3, random.uniform(0, 360)),
        "gust": 0.1 * site.speed,
        "vehicle": dynamics,
    }
    assert_safe_arrivals(site.fly(site.navigator(known_zones=zones), 3, seed=seed, **world))


def test_a_start_that_faces_a_near_edge_turns_the_way_that_stays_inside():
    navigator = FIELD.navigator(known_zones=[FIELD.box(0.7, 0.35, 0.75, 0.65)])
    world = {
        "radars": [FIELD.disc(0.4, 0.5, 0.2, detection=0.7)],
        "wind": FIELD.wind(0.2, 70),
        "vehicle": {"turn_rate": 25},
    }
    assert_safe_arrivals(FIELD.fly(navigator, 3, start=(0.03, 0.5), heading=250, **world))


@at_sites(FIELD, COPTER)
def test_the_missions_margin_is_kept(site):
    navigator = site.navigator(known_zones=[site.disc(0.5, 0.5, 0.1)], margin=0.08 * site.side)
    for flight in site.fly(navigator, 4, wind=site.wind(0.2, 90)):
        assert np.hypot(*(flight.track - site.at(0.5, 0.5)).T).min() >= 0.18 * site.side


def with_masks(navigator, masks):
    def fault(count, reading):
        if count in masks:
            navigator.set_keep_out(masks[count])

    return Tampered(navigator, fault)


@at_sites()
def test_a_live_zone_ahead_is_flown_round_and_the_short_way_returns_without_it(site):
    navigator, mask = site.navigator(), site.mask((0.5, 0.2, 0.6, 0.8))
    (flight,) = site.fly(with_masks(navigator, {sample_at(site, 0.3): mask}))
    assert_safe_arrivals([flight])
    assert not touches(mask, flight.track)
    assert flight.setback or flight.time <= flight.bound
    navigator.set_keep_out(None)
    assert navigator.plan(*site.at(*START)).length < 1.3 * site.direct
    assert not navigator.keep_out.blocked.any()


@at_sites()
def test_a_live_zone_that_appears_over_the_vehicle_is_left_promptly(site):
    navigator, mask = site.navigator(), site.mask((0.4, 0.3, 0.7, 0.7))
    middle = sample_at(site, 0.45)
    (flight,) = site.fly(with_masks(navigator, {middle: mask}))
    assert_safe_arrivals([flight])
    inside = [mask.covers(*place) for place in flight.track[middle:]]
    left = inside.index(False)
    assert 0 < left * site.stride < 0.15 * site.side + site.stride
    assert not touches(mask, flight.track[middle + left :])


@at_sites(FIELD, COPTER)
@pytest.mark.parametrize("box", [(0.8, 0.4, 1, 0.6), (0.6, 0, 0.7, 1), (0, 0, 1, 1)], ids=str)
def test_a_live_zone_that_cuts_off_the_goal_is_a_stop_until_it_is_lifted(site, box):
    navigator = site.navigator()
    (flight,) = site.fly(with_masks(navigator, {5: site.mask(box), 15: None}))
    assert [command.hold for command in flight.commands[5:16]] == [Hold.NO_ROUTE] * 10 + [None]
    assert flight.arrived and (navigator.goal.x, navigator.goal.y) == site.at(*GOAL)


def test_live_zones_add_to_the_missions_and_refuse_a_goal_inside_them():
    navigator = FIELD.navigator(known_zones=[FIELD.disc(0.5, 0.2, 0.1)])
    navigator.set_keep_out(FIELD.mask((0.4, 0.7, 0.6, 0.9)))
    for place in ((0.5, 0.2), (0.5, 0.8)):
        with pytest.raises(GoalError, match=r"known.zone"):
            navigator.set_goal(*FIELD.at(*place))
    with pytest.raises(InputError, match="grid"):
        navigator.set_keep_out(COPTER.mask())


@at_sites(FIELD, FINE)
def test_a_graded_mask_is_a_cost_and_is_crossed_only_when_there_is_no_way_round(site):
    for top, crossed in ((0.7, False), (1.0, True)):
        navigator, patch, mask = site.navigator(), site.mask((0.4, 0, 0.6, top)), site.mask()
        mask.cost[patch.blocked] = 0.5
        navigator.set_keep_out(mask)
        (flight,) = site.fly(navigator)
        inside = sum(patch.covers(*place) for place in flight.track) * site.stride
        assert flight.arrived and (inside > 0.05 * site.side) == crossed
