import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.autopilot import Copter, Plane, Px4, degrees_e7, fence_circle, fence_polygon
from support.link_bench import Bench

from minimax_nav import Hold, Status

WALL = fence_polygon(5002, [(-10, -95), (10, -95), (10, 50), (-10, 50)])
BOUNDARY = fence_polygon(5001, [(-95, -90), (95, -90), (95, 95), (-95, 95)])
RETURN_POINT = [(5000, math.nan, math.nan, *degrees_e7(0, 80))]


def fenced(fence, kind=Copter, **options):
    autopilot = kind(-70, -40)
    autopilot.fence = fence
    return Bench(autopilot, **options)


def in_wall(bench):
    return [(x, y) for x, y in bench.autopilot.track if abs(x) < 10 and y < 50]


@pytest.mark.parametrize("kind", [Copter, Px4])
@pytest.mark.parametrize("options", [{}, {"loss": 0.25}, {"origin": None}], ids=str)
def test_the_autopilots_fence_is_downloaded_and_flown_round(kind, options):
    fence = BOUNDARY + WALL + RETURN_POINT + fence_circle(5004, 45, 75, 12)
    bench = fenced(fence, kind, **options).engage().arrive()
    assert in_wall(bench) == []
    assert min(math.dist(place, (45, 75)) for place in bench.autopilot.track) > 12
    assert bench.autopilot.messages("MISSION_ACK")


def test_a_fence_that_is_changed_or_cleared_in_flight_takes_effect(caplog):
    caplog.set_level("INFO")
    bench = fenced(RETURN_POINT, speed=1).engage()
    bench.run(30)
    assert caplog.text.count("fence has 1 items") == 1
    bench.autopilot.fence = fence_circle(5004, -50, 70, 15)
    assert bench.run(15, lambda: bench.navigator.keep_out.covers(-50, 70))
    bench.autopilot.fence = []
    assert bench.run(15, lambda: not bench.navigator.keep_out.covers(-50, 70))


@pytest.mark.parametrize(
    ("kind", "parameters", "bounded"),
    [
        (Copter, {"FENCE_ENABLE": 1, "FENCE_RADIUS": 90}, True),
        (Copter, {"FENCE_AUTOENABLE": 1, "FENCE_RADIUS": 90}, True),
        (Copter, {"FENCE_ENABLE": 0, "FENCE_RADIUS": 90}, False),
        (Copter, {"FENCE_ENABLE": 1, "FENCE_RADIUS": 90, "FENCE_TYPE": 5}, False),
        (Px4, {"GF_MAX_HOR_DIST": 90}, True),
    ],
)
def test_the_circle_round_home_counts_when_the_autopilot_enforces_it(kind, parameters, bounded):
    bench = fenced([], kind)
    bench.autopilot.origin = (0, -20)
    bench.autopilot.parameters |= parameters
    bench.run(5)
    assert bench.navigator.keep_out.covers(0, 75) == bounded
    assert not bench.navigator.keep_out.covers(0, -95)


@pytest.mark.parametrize("in_flight", [False, True])
def test_the_circle_round_home_counts_while_a_switch_or_a_command_enables_it(in_flight):
    bench = fenced([])
    bench.autopilot.parameters["FENCE_RADIUS"] = 90
    if in_flight:
        bench.engage().run(3)
    for switch in (True, False):
        bench.autopilot.fence_switch = switch
        bench.run(2.5)
        assert bench.navigator.keep_out.covers(0, 97) == switch


def test_an_item_that_is_a_circle_round_home_moves_with_home():
    bench = fenced([(5005, 110, 0, 0, 0), *WALL])
    bench.autopilot.origin = (0, -40)
    keep_out = bench.engage().navigator.keep_out
    assert [keep_out.covers(0, y) for y in (0, 62, 80)] == [True, False, True]
    bench.autopilot.origin = (0, 0)
    assert bench.run(12, lambda: not bench.navigator.keep_out.covers(0, 80))


@pytest.mark.parametrize(
    ("kind", "release", "options", "covered"),
    [
        (Copter, (4, 6), 0, True),
        (Copter, (4, 6), 2, False),
        (Px4, (1, 14), 0, False),
        (Px4, (1, 15), 0, True),
        (Px4, (0, 0), 0, True),
    ],
)
def test_inclusion_zones_intersect_unless_the_autopilot_unites_them(
    kind, release, options, covered
):
    west = fence_polygon(5001, [(-95, -90), (30, -90), (30, 95), (-95, 95)])
    bench = fenced(west + fence_circle(5003, 40, 0, 70), kind)
    bench.autopilot.release = release
    bench.autopilot.parameters["FENCE_OPTIONS"] = options
    bench.run(5)
    assert [bench.navigator.keep_out.covers(x, 0) for x in (-70, 0, 70)] == [
        covered,
        False,
        covered,
    ]


@pytest.mark.parametrize(
    ("fence", "refusal", "cause"),
    [
        (WALL, "silence", "the autopilot does not answer"),
        (WALL, 14, "MAV_MISSION_DENIED"),
        (WALL[:3], None, "a polygon of 4 vertices"),
    ],
)
def test_without_a_usable_fence_the_vehicle_waits_and_the_cause_is_given(fence, refusal, cause):
    bench = fenced(fence)
    bench.autopilot.fence_refusal = refusal
    bench.autopilot.hand_over()
    bench.run(15)
    assert (bench.command.hold, bench.autopilot.speed) == (Hold.WAITING, 0)
    assert cause in bench.command.reason
    bench.autopilot.fence, bench.autopilot.fence_refusal = WALL, None
    assert bench.run(15, lambda: bench.command.status is Status.FLYING)


def test_a_fence_that_forbids_the_goal_is_reported_before_the_flight_and_never_entered(caplog):
    bench = fenced(fence_circle(5004, 70, 40, 25))
    bench.run(3)
    assert "goal (70, 40) is in a known zone" in caplog.text
    bench.autopilot.hand_over()
    bench.run(10)
    assert (bench.command.hold, bench.autopilot.speed) == (Hold.NO_ROUTE, 0)


def test_a_plane_whose_fence_action_is_guided_is_never_steered():
    bench = fenced([], Plane)
    bench.autopilot.parameters["FENCE_ACTION"] = 6
    bench.run(3)
    bench.autopilot.hand_over()
    bench.run(20)
    assert "FENCE_ACTION enters GUIDED" in bench.command.reason
    assert bench.autopilot.messages("COMMAND_INT") == []


def test_a_failed_poll_leaves_the_last_fence_in_force():
    bench = fenced(WALL).engage()
    bench.autopilot.fence_refusal = "silence"
    assert in_wall(bench.arrive()) == []


def test_an_autopilot_without_fences_is_flown_with_a_warning(caplog):
    bench = fenced([])
    bench.autopilot.fence_refusal = 3
    bench.engage()
    assert "does not support fence download" in caplog.text


def test_the_download_can_be_switched_off():
    bench = fenced(WALL, settings={"fence": False}).engage().arrive()
    assert in_wall(bench)
    assert bench.autopilot.messages("MISSION_REQUEST_LIST") == []


def test_setpoints_go_on_while_a_fence_is_being_put_on_the_grid():
    gate = threading.Event()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(gate.wait, 60)
        bench = fenced(WALL, Px4, worker=worker)
        bench.run(2)
        bench.autopilot.hand_over()
        bench.run(10)
        gate.set()
        worker.submit(int).result()
        assert bench.command.reason == "waiting: no fence yet: placing it on the grid"
        assert (bench.autopilot.mode, bench.autopilot.failsafes) == (Px4.GUIDED, 0)
        assert bench.run(1, lambda: bench.command.status is Status.FLYING)
