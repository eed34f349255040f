"""Flying the mission that is on the autopilot."""

import math

import numpy as np
import pytest
from support.autopilot import Copter, Plane, Px4, action, fence_circle, waypoint
from support.link_bench import Bench, told

from minimax_nav import Hold, InputError, Status
from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.recorder import Recorder
from minimax_nav.recording.replay import replay

OPTION = {"autopilot_mission": True}
CORNERS = [(-60, -40), (0, -40), (0, 0), (-60, 0), (-60, 40), (0, 40)]
SURVEY = [action(22), *(waypoint(*corner) for corner in CORNERS), action(206)]
HOME = -20, -85


def surveying(kind=Copter, items=SURVEY, radars=(), **options):
    autopilot = kind(*HOME, origin=HOME, radars=radars)
    autopilot.items = list(items)
    return Bench(autopilot, settings=OPTION, speed=8, **options)


def passes(autopilot, places):
    """The index in the track at which it came nearest to each place, and the worst miss."""
    gaps = np.linalg.norm(np.array(autopilot.track)[:, None] - places, axis=2)
    return gaps.argmin(axis=0).tolist(), gaps.min(axis=0).max()


def drawn(bench):
    return np.array([(each.x, each.y) for each in bench.navigator.waypoints])


def test_it_flies_the_waypoints_in_order_and_returns_home_and_that_replays(tmp_path):
    recorder = Recorder(tmp_path / "f.mcap")
    bench = surveying(items=[*SURVEY, action(20)], journal=recorder)
    bench.run(8)
    assert drawn(bench) == pytest.approx(np.array(CORNERS), abs=0.05)
    assert "left out: camera commands (item 8)" in told(bench.autopilot)
    bench.engage().arrive()
    order, miss = passes(bench.autopilot, CORNERS)
    assert order == sorted(order) and miss < 8
    assert math.dist(bench.autopilot.track[-1], HOME) < 8
    bench.run(2)
    assert any(line.startswith("flew 6 of 6 waypoints") for line in told(bench.autopilot))
    recorder.close()
    comparison = replay(read_journal(tmp_path / "f.mcap")).comparison
    assert comparison.compared > 500 and not comparison.differences


def test_a_waypoint_in_a_sensed_zone_is_skipped_and_the_pilot_is_told():
    bench = surveying(radars=[(0, 0, 15)]).engage().arrive()
    assert bench.navigator.progress.skipped == (2,)
    assert told(bench.autopilot).count("skipped waypoint 3") == 1


def test_it_resumes_after_a_pilot_and_after_a_restart_of_the_link(tmp_path):
    bench = surveying(memory=tmp_path / "f.mem").engage()
    copter = bench.autopilot
    assert bench.run(100, lambda: bench.command.waypoint == 2)
    copter.take_over()
    copter.stick = 0, -3, 0
    bench.run(5)
    bench.engage()
    assert bench.run(100, lambda: bench.command.waypoint == 4)
    assert bench.runtime.close() == ""
    copter.track.clear()
    again = Bench(copter, settings=OPTION, speed=8, memory=tmp_path / "f.mem").arrive()
    again.runtime.close()
    assert passes(copter, CORNERS[4:])[1] < 8 and min(north for _, north in copter.track) > -10
    resumed = [line for line in told(copter) if line.startswith("resuming")]
    assert resumed == ["resuming at waypoint 3 of 6", "resuming at waypoint 5 of 6"]


def test_a_new_upload_begins_at_its_first_waypoint_and_a_repeated_one_changes_nothing():
    bench = surveying().engage()
    copter = bench.autopilot
    assert bench.run(100, lambda: bench.command.waypoint == 2)
    copter.uploading = True
    bench.run(11)
    copter.items, copter.uploading = [*SURVEY, action(178)], False
    bench.run(4)
    assert bench.command.status is Status.FLYING and bench.command.waypoint >= 2
    copter.items = [waypoint(0, -70), waypoint(30, -70, radius=4)]
    assert bench.run(11, lambda: len(bench.navigator.waypoints) == 2)
    bench.arrive()
    assert passes(copter, [(0, -70)])[1] < 8 and bench.navigator.goal.radius == 4
    assert sum(line.startswith("took the mission") for line in told(copter)) == 2


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        ([], "has no waypoints"),
        (
            [waypoint(0, 0), waypoint(500, 0), waypoint(9, 0)],
            "waypoint 2 (499.996, 0.021) is off the map",
        ),
        ([waypoint(0, 0), action(20)], "the autopilot has no home"),
    ],
)
def test_it_holds_and_says_why_until_there_is_a_mission_to_fly(items, reason):
    bench = surveying(items=items, goal={"x": HOME[0], "y": HOME[1], "radius": 8})
    copter = bench.autopilot
    copter.home_is_set = False
    copter.hand_over()
    bench.run(6)
    assert bench.command.hold is Hold.WAITING and reason in bench.command.reason
    assert copter.speed == 0 and any(reason in line for line in told(copter))
    copter.items = SURVEY
    assert bench.run(12, lambda: bench.command.status is Status.FLYING)


def test_a_home_that_moves_after_the_arrival_does_not_send_it_off_again():
    bench = surveying(items=[waypoint(10, -80), action(20)]).engage().arrive()
    bench.autopilot.origin = 0, 0
    assert not bench.run(5, lambda: bench.command.status is not Status.ARRIVED)


def test_a_plane_flies_it_and_is_then_left_to_loiter():
    plane = Plane(-700, -600)
    plane.items = [waypoint(-500, -200), waypoint(300, -200), waypoint(300, 300)]
    bench = Bench(plane, settings=OPTION).engage().arrive()
    assert passes(plane, [(-100, -200), (300, 50)])[1] < 30
    assert bench.run(5, lambda: plane.mode == plane.LOITER)


@pytest.mark.parametrize(("kind", "loss", "count"), [(Copter, 0.1, 1000), (Px4, 0.0, 200)])
def test_a_long_mission_arrives_whole_beside_the_fence(kind, loss, count):
    places = [(n % 50 * 3 - 75, n // 50 * 6 - 60) for n in range(count)]
    bench = surveying(kind, [waypoint(*place) for place in places], loss=loss)
    bench.autopilot.fence = fence_circle(5004, 90, 90, 5)
    bench.autopilot.estimator_flags = 0  # no positions, for a quicker test
    assert bench.run(300, lambda: bench.navigator.waypoints)
    assert drawn(bench) == pytest.approx(np.array(places), abs=0.05)
    asked = len(bench.autopilot.messages("MISSION_REQUEST_INT"))
    bench.run(15)  # only the fence is polled so soon
    assert 0 < len(bench.autopilot.messages("MISSION_REQUEST_INT")) - asked < 15
    assert bench.autopilot.violations == []


def test_without_the_option_the_autopilots_mission_is_not_asked_for():
    copter = Copter()
    copter.items = SURVEY
    Bench(copter).run(12)
    assert {message.mission_type for message in copter.messages("MISSION_REQUEST_LIST")} == {1}


def test_the_papers_learner_is_refused():
    with pytest.raises(InputError, match="autopilot_mission is given"):
        surveying(learner="paper")
