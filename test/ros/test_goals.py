"""Paths, the services, other frames and progress, on one node that has no `nav2_msgs`."""

import math
import re

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_srvs.srv import Trigger
from support.pilots import strip
from support.ros import STAND_INS, Network
from support.ros_vehicle import Reports, Vehicle, header, nearest, path, places, write_mission
from visualization_msgs.msg import MarkerArray

from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.replay import replay
from minimax_nav.ros.messages import LATCHED, to_pose

CORNERS = (325, 525), (325, 825), (725, 825)
ENDURANCE = 400


def zone(x, y):
    return float(math.hypot(x - 525, y - 525) < 120)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("goals")
    with Network(folder) as network:
        network.install(STAND_INS)
        mission, record = write_mission(folder), folder / "flight.mcap"
        node = network.start("navigator", mission=mission, record=record, endurance=ENDURANCE)
        vehicle = Vehicle(network)
        vehicle.node, vehicle.paths = node, network.publisher(Path, "goal_path")
        vehicle.waypoints = network.listen(Path, "waypoints", LATCHED)
        yield vehicle
        assert node.stop() == 0
        assert "Traceback" not in node.output
        comparison = replay(read_journal(record)).comparison
        assert comparison.compared and not comparison.differences


@pytest.fixture
def vehicle(shared):
    assert shared.network.call(Trigger, "navigator/reset").success
    shared.start_flight()
    assert shared.hover().status == "flying"
    return shared


def send(vehicle, *corners, frame="map"):
    """Returns the waypoints and the goal that are then in force."""
    vehicle.stamp += 1
    request, answers = path(*corners, frame=frame), (vehicle.waypoints, vehicle.goals)
    stamp = request.header.stamp = header(vehicle.stamp).stamp
    vehicle.paths.publish(request)
    vehicle.network.until(lambda: all(a and a[-1].header.stamp == stamp for a in answers))
    return places([*vehicle.waypoints[-1].poses, vehicle.goals[-1]])


def ask(vehicle, service):
    assert vehicle.network.call(Trigger, f"navigator/{service}").success


def test_a_path_is_flown_through_to_its_last_pose(vehicle):
    assert send(vehicle, *CORNERS) == list(CORNERS)
    track, command = vehicle.fly()
    assert (command.status, command.waypoint) == ("arrived", 2)
    assert all(nearest(track, corner) <= 40 for corner in CORNERS)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (path(), "it has no poses"),
        (path((300, 300), (-5, 300), (500, 500)), "waypoint 2 (-5, 300) is off the map"),
        (path((300, 300), frame="moon"), "tf2 says: moon is not in the tree"),
    ],
)
def test_a_bad_path_is_refused_with_its_cause_and_the_old_goal_stands(vehicle, message, words):
    vehicle.paths.publish(message)
    vehicle.network.until(lambda: words in vehicle.reports["problem"])
    assert vehicle.step(145, 525).heading == pytest.approx(0, abs=0.1)


def test_a_cancelled_path_holds_and_is_resumed_when_it_is_sent_again(vehicle):
    send(vehicle, *CORNERS)
    assert vehicle.fly(samples=15)[1].waypoint == 1
    ask(vehicle, "cancel")
    assert vehicle.hover().hold == "cancelled"
    vehicle.until_stopped()
    vehicle.network.until(lambda: vehicle.reports["reason"].startswith("cancelled"))
    assert vehicle.reports["level"] == DiagnosticStatus.OK
    send(vehicle, *CORNERS)
    command = vehicle.hover()
    assert (command.status, command.waypoint) == ("flying", 1)


def test_the_return_home_goes_round_a_zone_that_was_met_on_the_way_out(vehicle):
    assert vehicle.fly(zone)[1].status == "arrived"
    ask(vehicle, "return_home")
    track, command = vehicle.fly(zone)
    assert (command.hold, command.returning) == ("home", "it was asked to")
    assert math.dist(track[-1], (125, 525)) <= 40
    assert nearest(track, (525, 525)) > 100
    vehicle.network.until(lambda: "turned home: it was asked to" in vehicle.node.output)


def test_a_cancelled_vehicle_does_not_wait_until_it_cannot_get_home(vehicle):
    vehicle.fly(samples=20)
    ask(vehicle, "cancel")
    held = vehicle.hover()
    assert held.hold == "cancelled"
    assert 0 < held.margin < ENDURANCE - 20
    while (held := vehicle.hover()).margin > 0 and not held.returning:
        vehicle.stamp += 9
    assert held.returning
    vehicle.network.until(lambda: " left" in vehicle.reports["returning"])
    assert vehicle.fly()[1].hold == "home"


def test_progress_is_in_the_diagnostics_and_drawn(vehicle):
    pictures = vehicle.network.listen(MarkerArray, "progress", LATCHED)
    send(vehicle, (225, 525), (525, 525), (825, 525), (825, 825), (925, 825))
    vehicle.network.until(lambda: vehicle.fly(zone, samples=1)[1].waypoint == 3)
    reports = vehicle.reports
    vehicle.network.until(lambda: reports["waypoints done"] == "3")
    assert (reports["waypoints"], reports["waypoints skipped"]) == ("4", "2")
    assert reports["home"] == "125, 525"
    assert 0 < float(reports["lines flown (%)"]) < 100
    assert 0 < float(reports["endurance margin (s)"]) < ENDURANCE

    vehicle.network.until(lambda: pictures and "3/4 waypoints" in pictures[-1].markers[-1].text)
    drawn = {marker.ns: [(p.x, p.y) for p in marker.points] for marker in pictures[-1].markers}
    assert drawn["passed"] == [(225, 525), (825, 525)]
    assert (drawn["skipped"], drawn["ahead"]) == ([(525, 525)], [(825, 825)])
    assert drawn["home"] == [(125, 525)]
    assert len(drawn["lines"]) == 2 * 4
    assert "skipped waypoint 2\nmargin" in pictures[-1].markers[-1].text


def test_a_path_in_another_frame_is_transformed(vehicle):
    first, goal = send(vehicle, (100, 0), (200, 300), frame="site")
    assert (*first, *goal) == pytest.approx((500, 100, 200, 200))


def test_a_goal_in_a_moving_frame_takes_the_latest_transform_only_if_it_is_recent(vehicle):
    late, recent = (to_pose(header(stamp, "camera"), 50, 20) for stamp in (102, 100.5))
    recent.pose.position.z = 70.0
    vehicle.goal_poses.publish(late)
    vehicle.network.until(lambda: "needs extrapolation" in vehicle.reports["problem"])
    vehicle.goal_poses.publish(recent)
    vehicle.network.until(lambda: vehicle.goals[-1].header.stamp == recent.header.stamp)
    assert places(vehicle.goals)[-1] == pytest.approx((370, 420))


def test_a_node_can_wait_for_a_goal_which_is_transformed_at_the_first_pose(network, tmp_path):
    network.install(STAND_INS)
    network.start("navigator", mission=write_mission(tmp_path), wait_for_goal=True)
    reports, goals = Reports(network), network.listen(PoseStamped, "goal", LATCHED)
    network.until(lambda: "no goal has been sent" in reports["reason"])
    assert "no home yet" in network.call(Trigger, "navigator/return_home").message
    requests, poses = (network.publisher(PoseStamped, name) for name in ("goal_pose", "pose"))
    goal, pose = to_pose(header(7, "site"), 200, 300), to_pose(header(), 125, 525)
    network.until(lambda: (200, 300) in places(goals), lambda: requests.publish(goal), 0.2)
    network.until(lambda: places(goals)[-1] != (200, 300), lambda: poses.publish(pose))
    assert places(goals)[-1] == pytest.approx((200, 200))


def test_the_simulator_takes_its_waypoints_from_the_navigator(network, tmp_path):
    """The first line crosses the goal's disc, which the simulator's own mission would end at."""
    mission, _ = strip({"area": {"x": [-100, 300], "y": [-150, 150]}}, time_limit=99).save(tmp_path)
    network.start("navigator", mission=mission, waypoints=[50, 0, 200, 0])
    simulator = network.start("simulator", scenario=mission, flights=1, lockstep=True)
    assert simulator.wait() == 0
    assert float(re.search(r"arrived in (\S+) s", simulator.output)[1]) > 25
