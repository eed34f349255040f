"""One node, shared by the tests, which is reset before each."""

import json
import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger
from support.memories import alarms_of
from support.ros import Network
from support.ros_vehicle import Vehicle, header, mask, picture, velocity, write_mission
from visualization_msgs.msg import MarkerArray

from minimax_nav import Mission
from minimax_nav.guidance.memory_file import load
from minimax_nav.ros.messages import LATCHED, to_pose


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    with Network(folder) as network:
        mission = write_mission(folder, speed=7)
        node = network.start("navigator", mission=mission, memory=folder / "site.mem", speed=20)
        vehicle = Vehicle(network)
        vehicle.masks = network.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
        vehicle.engaged = network.publisher(Bool, "engaged")
        yield vehicle
        assert node.stop() == 0
        assert "Traceback" not in node.output


@pytest.fixture
def vehicle(shared):
    assert shared.network.call(Trigger, "navigator/reset").success
    shared.start_flight()
    return shared


@pytest.fixture
def apply_mask(vehicle):
    def apply(message):
        before = vehicle.network.until(lambda: vehicle.reports["keep-out masks"])
        vehicle.masks.publish(message)
        vehicle.network.until(lambda: vehicle.reports["keep-out masks"] != before)

    yield apply
    apply(mask(np.zeros((1, 1))))


def radar(x, y):
    return float(math.hypot(x - 500, y - 525) < 100)


def saved(vehicle):
    assert vehicle.network.call(Trigger, "navigator/save").success
    return load(vehicle.network.folder / "site.mem")


def detections(vehicle):
    return alarms_of(saved(vehicle))


def test_heading_and_velocity_are_enu_at_the_overridden_speed(vehicle):
    vehicle.start_flight(goal=(125, 925))
    command = vehicle.step(125, 125)
    network = vehicle.network
    network.until(lambda: vehicle.headings and vehicle.headings[-1].data == command.heading)
    network.until(lambda: velocity(vehicle.velocities[-1]) == command.velocity)
    assert command.heading == pytest.approx(math.pi / 2, abs=0.05)
    assert command.velocity == pytest.approx((0, 20), abs=1)
    assert vehicle.velocities[-1].header.frame_id == "map"


def test_arrival_stops_the_vehicle_and_the_headings_until_a_new_goal(vehicle):
    assert vehicle.fly()[1].status == "arrived"
    vehicle.until_stopped()
    vehicle.network.until(lambda: vehicle.reports["state"] == "arrived")
    vehicle.headings.clear()
    assert vehicle.step(*vehicle.position).status == "arrived"
    assert not vehicle.headings

    vehicle.goal_poses.publish(to_pose(header(), 900, 100))
    vehicle.network.until(lambda: vehicle.goals[-1].pose.position.y == 100)
    track, command = vehicle.fly()
    assert command.status == "arrived"
    assert math.dist(track[-1], (900, 100)) <= 40


@pytest.mark.parametrize(
    ("goal", "frame", "words"),
    [
        ((100, 100), "odom", ["'odom'", "'map'"]),
        ((2000, 100), "map", ["off the map"]),
        ((math.nan, 100), "map", ["nan"]),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause_and_the_old_one_stands(vehicle, goal, frame, words):
    vehicle.step(125, 525)
    vehicle.goal_poses.publish(to_pose(header(frame=frame), *goal))
    vehicle.network.until(lambda: all(word in vehicle.reports["problem"] for word in words))
    assert vehicle.reports["level"] == DiagnosticStatus.WARN
    assert vehicle.step(145, 525).heading == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(
    "stamps",
    [[100.0, 100.1, 0.0, 0.1, 0.2], [7.0, 7.0, 8.0, 8.0, 9.0], [0.0] * 5, [50.0] * 5],
    ids=["going back", "duplicates", "all zero", "paused"],
)
def test_guidance_goes_on_with_its_memory_whatever_the_stamps_do(vehicle, stamps):
    vehicle.stamp += 1000
    vehicle.fly(radar)
    known = len(detections(vehicle))
    vehicle.start_flight()
    commands = [vehicle.step(125 + n / 100, 525, stamp=stamp) for n, stamp in enumerate(stamps)]
    assert [command.reason for command in commands[-2:]] == ["", ""]
    assert len(detections(vehicle)) == known > 0


@pytest.mark.parametrize("offset", [-3600, 3600])
def test_stamps_an_hour_off_the_local_clock_are_fresh(vehicle, offset):
    vehicle.stamp = float(vehicle.network.node.get_clock().now().nanoseconds // 10**9 + offset)
    vehicle.fly(samples=3)
    vehicle.until_moving()
    assert vehicle.fly()[1].status == "arrived"


def test_nothing_is_learned_from_values_that_are_not_finite(vehicle):
    vehicle.step(125, 525)
    assert vehicle.step(math.nan, 525, 1.0).hold == "bad pose"
    vehicle.until_stopped()
    assert vehicle.step(145, 525, math.inf).status == "flying"
    assert len(detections(vehicle)) == 0


def test_in_shadow_it_learns_zones_but_never_steers_and_resumes_from_the_new_pose(vehicle):
    network = vehicle.network
    vehicle.step(125, 525)
    vehicle.engaged.publish(Bool(data=False))
    network.until(lambda: vehicle.reports["reason"].startswith("not engaged"))
    vehicle.until_stopped()
    vehicle.headings.clear()
    for north in range(20, 401, 20):
        assert vehicle.step(125, 525 + north, float(north == 100)).hold == "not engaged"
    assert not vehicle.headings
    assert len(detections(vehicle)) == 1

    vehicle.engaged.publish(Bool(data=True))
    network.until(lambda: vehicle.reports["engaged"] == "True")
    command = vehicle.step(125, 925)
    assert command.status == "flying"
    routes = network.listen(Path, "route")
    network.until(lambda: routes and routes[-1].poses and routes[-1].poses[0].pose.position.y > 900)
    assert vehicle.fly()[1].status == "arrived"


def test_poses_in_a_second_frame_are_ignored_by_name(vehicle):
    vehicle.send(925, 525, None, frame="odom")
    vehicle.network.until(
        lambda: "ignoring poses on /pose in the frame 'odom'" in vehicle.reports["problem"]
    )
    assert vehicle.step(125, 525).status == "flying"


def test_at_200_hz_every_pose_is_answered_and_no_reading_is_lost(vehicle):
    first, stamp = len(vehicle.answers), vehicle.stamp
    hot = range(150, 600, 200)
    for n in range(600):
        vehicle.send(125 + 0.1 * n, 525, n / 1000 * (n in hot), stamp=stamp + 1 + n / 200)
        vehicle.network.spin(0.005)
    vehicle.network.until(lambda: len(vehicle.answers) == first + 600)
    assert sorted(detections(vehicle)["penalty"]) == pytest.approx([n / 1000 for n in hot])


def test_diagnostics_give_the_state_ages_bound_and_tick_time(vehicle):
    reports = vehicle.reports
    vehicle.network.until(
        lambda: reports["state"] == "flying" and float(reports["tick time (ms)"]) > 0,
        doing=lambda: vehicle.send(125, 525, stamp=vehicle.stamp + 0.001),
    )
    assert 38 <= float(reports["bound (s)"]) < math.inf
    assert 0 <= float(reports["pose age (s)"]) < 60
    assert 0 <= float(reports["penalty age (s)"]) < 60


def test_reset_forgets_on_disk_too(vehicle):
    vehicle.fly(radar)
    assert len(detections(vehicle))
    assert vehicle.network.call(Trigger, "navigator/reset").success
    assert load(vehicle.network.folder / "site.mem").pass_count == 0


def test_a_live_mask_is_flown_round(vehicle, apply_mask):
    wall = np.zeros((20, 20))
    wall[:16, 10] = 100
    apply_mask(mask(wall))
    track, command = vehicle.fly()
    assert command.status == "arrived"
    assert track[(track[:, 0] >= 500) & (track[:, 0] <= 550), 1].min() > 800


@pytest.mark.parametrize(
    ("message", "cause"),
    [(mask(np.ones((2, 2)), frame="odom"), "'odom'"), (mask(np.ones((2, 2)), 0.0), "resolution")],
)
def test_a_mask_that_cannot_be_used_stops_the_flight(vehicle, apply_mask, message, cause):
    vehicle.step(125, 525)
    vehicle.masks.publish(message)
    vehicle.network.until(lambda: cause in vehicle.reports["reason"])
    assert vehicle.step(145, 525).speed == 0
    vehicle.until_stopped()


def test_views_show_the_route_zones_and_policy_where_they_are(vehicle):
    network = vehicle.network
    vehicle.fly(radar)
    vehicle.start_flight()
    vehicle.step(125, 525)
    routes, arrows = network.listen(Path, "route"), network.listen(MarkerArray, "policy")
    grids = {n: network.listen(OccupancyGrid, n) for n in ("cost_to_go", "sensed", "presumed")}
    network.until(lambda: routes and arrows and all(grids.values()))

    ends = [(p.pose.position.x, p.pose.position.y) for p in routes[-1].poses]
    assert math.dist(ends[0], (125, 525)) < 1
    assert math.dist(ends[-1], (925, 525)) <= 40
    cost, sensed, presumed = (picture(heard[-1]) for heard in grids.values())
    assert grids["sensed"][-1].info.resolution == 25
    rows, columns = np.nonzero(sensed == 100)
    assert len(rows)
    assert (np.hypot(25 * columns + 12.5 - 500, 25 * rows + 12.5 - 525) < 160).all()
    assert np.count_nonzero(presumed) > len(rows)
    assert cost[20, 36] < cost[20, 28] < cost[20, 4]
    shafts = arrows[-1].markers[0].points
    assert sum(tip.x - tail.x for tail, tip in zip(shafts[::6], shafts[1::6], strict=True)) > 0


def test_the_mission_in_force_is_published_for_recordings(vehicle):
    missions = vehicle.network.listen(String, "mission", LATCHED)
    vehicle.network.until(lambda: missions)
    assert Mission.from_dict(json.loads(missions[0].data)).speed == 20


def test_parameters_are_described_and_cannot_change_in_flight(vehicle):
    call = vehicle.network.call
    speed, rate = call(
        DescribeParameters, "navigator/describe_parameters", names=["speed", "rate"]
    ).descriptors
    assert "m/s" in speed.additional_constraints
    assert "cmd_vel" in rate.description
    change = Parameter("speed", value=3.0).to_parameter_msg()
    (result,) = call(SetParameters, "navigator/set_parameters", parameters=[change]).results
    assert not result.successful
    assert "unconfigured" in result.reason
