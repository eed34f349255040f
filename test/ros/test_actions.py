"""Nav2's actions, through a real client. Most tests share one node, which is reset before each."""

import math
import signal
import sys

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from nav_msgs.msg import OccupancyGrid
from std_srvs.srv import Trigger
from support.autopilot import Copter
from support.link_bench import short_hop
from support.nav2 import DISTRIBUTION, Client, nav2_msgs
from support.ros import ROOT, WITHOUT_EVENTS, Network, ros_arguments
from support.ros_vehicle import Reports, Vehicle, header, mask, nearest, write_mission
from support.wires import Live, UdpCaller

from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.replay import replay
from minimax_nav.ros.endings import Code
from minimax_nav.ros.messages import LATCHED, to_pose

SUCCEEDED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED
CANCELED = GoalStatus.STATUS_CANCELED
PENDING, COMPLETED, SKIPPED, FAILED = range(4)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("actions")
    with Network(folder) as network:
        network.install(nav2_msgs())
        mission, record = write_mission(folder), folder / "flight.mcap"
        node = network.start("navigator", mission=mission, record=record, action_patience=0)
        vehicle = Vehicle(network)
        vehicle.client = Client(network)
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


def assert_statuses(message, *expected):
    if DISTRIBUTION == "kilted":
        assert [status.waypoint_status for status in message.waypoint_statuses] == list(expected)


def next_feedback(vehicle, goal):
    """One that was sent with the vehicle where it is now."""

    def here():
        place = goal.feedback and goal.feedback[-1].current_pose.pose.position
        return place and (place.x, place.y) == vehicle.position

    vehicle.hover()
    vehicle.network.until(here)
    return goal.feedback[-1]


def test_a_goal_gives_feedback_and_succeeds_on_arrival(vehicle):
    goal = vehicle.client.to(525, 825)
    feedback = next_feedback(vehicle, goal)
    assert feedback.distance_remaining == pytest.approx(500, abs=50)
    assert feedback.estimated_time_remaining.sec >= (500 - 40) / 20
    assert feedback.current_pose.header.frame_id == "map"
    vehicle.network.until(lambda: goal.handle.status == GoalStatus.STATUS_EXECUTING)
    track, _ = vehicle.fly()
    goal.ends(SUCCEEDED)
    assert math.dist(track[-1], (525, 825)) <= 40


def test_the_last_goals_arrival_is_not_taken_for_the_next_ones(vehicle):
    assert vehicle.fly()[1].status == "arrived"
    goal = vehicle.client.to(725, 525)
    vehicle.network.until(lambda: vehicle.reports["goal"] == "725, 525")
    assert next_feedback(vehicle, goal).distance_remaining > 100
    vehicle.fly()
    goal.ends(SUCCEEDED)


def test_poses_are_flown_through_in_order_and_counted_down(vehicle):
    goal = vehicle.client.through((325, 525), (325, 825), (725, 825))
    feedback = next_feedback(vehicle, goal)
    assert feedback.number_of_poses_remaining == 3
    assert feedback.distance_remaining == pytest.approx(200 + 300 + 400)
    first, _ = vehicle.fly(samples=15)
    feedback = next_feedback(vehicle, goal)
    assert feedback.number_of_poses_remaining == 2
    assert_statuses(feedback, COMPLETED, PENDING, PENDING)
    rest, _ = vehicle.fly()
    assert_statuses(goal.ends(SUCCEEDED), COMPLETED, COMPLETED, COMPLETED)
    assert max(nearest(first, (325, 525)), nearest(rest, (325, 825))) <= 40


def test_a_pose_in_a_sensed_zone_is_skipped_and_named(vehicle):
    goal = vehicle.client.through((225, 525), (525, 525), (825, 525), (825, 825))
    vehicle.fly(lambda x, y: float(math.hypot(x - 525, y - 525) < 120))
    result = goal.ends(SUCCEEDED, Code.WAYPOINTS_SKIPPED, "without waypoint 2")
    assert_statuses(result, COMPLETED, SKIPPED, COMPLETED, COMPLETED)


def test_a_cancelled_goal_stops_the_vehicle_until_the_next(vehicle):
    goal = vehicle.client.to(525, 825)
    vehicle.fly(samples=3)
    assert goal.cancel()
    goal.ends(CANCELED, Code.CANCELLED)
    assert vehicle.hover().hold == "cancelled"
    vehicle.until_stopped()
    again = vehicle.client.to(525, 825)
    vehicle.fly()
    again.ends(SUCCEEDED)


def test_a_new_goal_from_anywhere_preempts_the_last(vehicle):
    first = vehicle.client.through((325, 525), (325, 825))
    vehicle.fly(samples=2)
    second = vehicle.client.to(125, 125)
    assert_statuses(first.ends(ABORTED, Code.PREEMPTED), FAILED, PENDING)
    assert not first.cancel()
    vehicle.goal_poses.publish(to_pose(header(), 325, 325))
    second.ends(ABORTED, Code.PREEMPTED)
    assert math.dist(vehicle.fly()[0][-1], (325, 325)) <= 40


def test_a_bad_goal_is_aborted_with_its_cause_and_the_last_one_goes_on(vehicle):
    client = vehicle.client
    good = client.to(325, 525)
    client.to(2000, 100).ends(ABORTED, Code.GOAL_REFUSED, "off the map")
    client.to(100, 100, "odom").ends(ABORTED, Code.NO_TRANSFORM, "'odom'")
    client.through().ends(ABORTED, Code.GOAL_REFUSED, "no poses")
    client.through((math.nan, 5), (500, 500)).ends(ABORTED, Code.GOAL_REFUSED, "waypoint 1")
    vehicle.fly()
    good.ends(SUCCEEDED)


@pytest.mark.parametrize(
    ("service", "code"), [("cancel", Code.CANCELLED), ("return_home", Code.TURNED_HOME)]
)
def test_the_services_abort_a_goal(vehicle, service, code):
    goal = vehicle.client.to(525, 825)
    vehicle.fly(samples=10)
    assert vehicle.network.call(Trigger, f"navigator/{service}").success
    goal.ends(ABORTED, code, "asked to", doing=vehicle.hover)


def test_a_goal_that_is_walled_in_fails_and_is_not_flown_once_the_wall_is_gone(vehicle):
    masks = vehicle.network.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
    goal, wall = vehicle.client.to(925, 825), np.zeros((20, 20))
    wall[:, 10] = 100
    masks.publish(mask(wall))
    goal.ends(ABORTED, Code.NO_ROUTE, "no route", doing=lambda: vehicle.step(125, 525))
    masks.publish(mask(0 * wall))
    vehicle.network.until(lambda: vehicle.reports["keep-out masks"] == "2")
    assert vehicle.hover().reason.startswith("cancelled: the action ended with NO_ROUTE")


def test_a_goal_fails_without_a_position(vehicle):
    goal = vehicle.client.to(525, 825)
    vehicle.step(math.nan, 525)
    goal.ends(ABORTED, Code.NO_POSITION, "bad pose")


@pytest.mark.parametrize(
    "program", [[ROOT / "scripts/navigator"], ["-c", WITHOUT_EVENTS]], ids=["events", "wait-set"]
)
def test_no_goal_is_left_unanswered_through_the_lifecycle(network, tmp_path, program):
    network.install(nav2_msgs())
    node = network.run([sys.executable, *program, *ros_arguments(mission=write_mission(tmp_path))])
    vehicle, client = Vehicle(network), Client(network)
    goal = client.to(525, 825)
    assert vehicle.hover().status == "flying"
    assert network.transition("deactivate")
    goal.ends(ABORTED, Code.DEACTIVATED)
    assert not client.to(525, 825).handle.accepted
    assert network.transition("activate")
    assert "DEACTIVATED" in vehicle.hover().reason

    assert network.transition("deactivate") and network.transition("cleanup")
    network.until(lambda: not network.node.count_publishers("navigate_to_pose/_action/status"))
    assert network.transition("configure") and network.transition("activate")
    vehicle, client = Vehicle(network), Client(network)
    goal = client.through((225, 525), (325, 525))
    vehicle.fly()
    goal.ends(SUCCEEDED)

    goal = client.to(525, 825)
    next_feedback(vehicle, goal)
    network.until_known_to("navigator")  # so the request for the result has come
    assert node.stop(signal.SIGTERM) == 0
    goal.ends(ABORTED, Code.DEACTIVATED)
    assert "Traceback" not in node.output


def test_the_mavlink_node_waits_for_a_goal_cancels_it_and_flies_the_next(network, tmp_path):
    network.install(nav2_msgs())
    (copter, mission), wire = short_hop(Copter, tmp_path), UdpCaller(tmp_path)
    copter.radars, reports = [], Reports(network, node="mavlink")
    with Live(copter, wire) as live:
        node = network.start("mavlink", mission=mission, connect=wire.address, wait_for_goal=True)
        client = Client(network, "mavlink")
        live.hand_over()
        network.until(lambda: "no goal has been sent" in reports["reason"])
        goal = client.through((-60, 0), (-60, 60))
        network.until(lambda: goal.feedback and reports["waypoints"] == "1")
        assert goal.cancel()
        goal.ends(CANCELED, Code.CANCELLED)
        network.until(lambda: reports["reason"].startswith("cancelled"))
        client.to(copter.east, 13).ends(SUCCEEDED)
        assert node.stop() == 0
    assert copter.north > 0.5
    assert copter.violations == []


def test_the_docs_list_every_code():
    text = (ROOT / "docs/ros.md").read_text()
    assert all(f"| {code.value} | `{code.name}` |" in text for code in Code)
