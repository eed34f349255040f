"""Inputs that are missing, late or of another kind, and the stream that goes out meanwhile."""

import itertools
import math
import re

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Float64
from support.ros_vehicle import Reports, Vehicle, header, mask, reading, velocity, write_mission

from minimax_nav.recording.fields import to_seconds
from minimax_nav.ros.messages import LATCHED, to_pose


def test_silence_is_warned_of_by_topic_and_then_best_effort_odometry_is_flown(network, tmp_path):
    mission = write_mission(tmp_path, penalty_timeout=0, goal={"x": 525, "y": 325, "radius": 40})
    node = network.start("navigator", namespace="a", mission=mission, remap={"pose": "ekf/pose"})
    velocities = network.listen(TwistStamped, "a/cmd_vel")
    network.until(lambda: velocities and "no pose has come on /a/ekf/pose" in node.output)
    assert not any(any(velocity(message)) for message in velocities)

    headings = network.listen(Float64, "a/heading")
    publisher = network.publisher(Odometry, "a/odometry", qos_profile_sensor_data)
    odometry = Odometry(header=header(frame="odom"))
    odometry.pose.pose.position.x, odometry.pose.pose.position.y = 525.0, 725.0
    network.until(lambda: headings, doing=lambda: publisher.publish(odometry))
    assert headings[0].data == pytest.approx(-math.pi / 2, abs=0.1)
    network.until(lambda: velocities[-1].header.frame_id == "odom")


def test_an_input_that_stops_is_named_with_its_age_and_the_vehicle_is_stopped(network, tmp_path):
    mission = write_mission(tmp_path, pose_timeout=0.5, penalty_timeout=0.5, sample_time=0.02)
    network.start("navigator", mission=mission)
    vehicle = Vehicle(network)
    reports, clock = vehicle.reports, itertools.count(10, 0.02)

    def send(penalty):
        stamp = next(clock)
        vehicle.send(125 + 20 * (stamp - 10) % 600, 525, penalty, stamp)

    for name, going_on in [
        ("pose", lambda: vehicle.penalties.publish(reading(0, 0))),
        ("penalty", lambda: send(None)),
    ]:
        network.until(lambda: any(velocity(vehicle.velocities[-1])), doing=lambda: send(0))
        network.until(lambda name=name: f"stale {name}" in reports["reason"], doing=going_on)
        assert float(re.search(r"for (\d+\.\d) s", reports["reason"])[1]) >= 0.5
        assert reports["level"] == DiagnosticStatus.ERROR
        vehicle.until_stopped()


def test_dbm_with_no_threshold_are_named_in_the_log_and_the_diagnostics(network, tmp_path):
    node = network.start("navigator", mission=write_mission(tmp_path))
    vehicle, words = Vehicle(network), "the reading is -85; allowed: 0 to 1000"
    network.until(
        lambda: f"on /penalty, {words}" in node.output and words in vehicle.reports["reason"],
        doing=lambda: vehicle.send(125, 525, -85.0),
    )
    assert not any(any(velocity(message)) for message in vehicle.velocities)


def test_a_goal_sent_before_the_first_pose_is_not_flown_in_another_frame(network, tmp_path):
    network.start("navigator", mission=write_mission(tmp_path, penalty_timeout=0))
    vehicle = Vehicle(network)
    vehicle.send(125, 525, None, frame="odom")
    network.until(lambda: re.search("'map'.*'odom'", vehicle.reports["reason"]))
    assert not vehicle.headings
    vehicle.goal_poses.publish(to_pose(header(frame="odom"), 900, 500))
    network.until(
        lambda: vehicle.headings, doing=lambda: vehicle.send(125, 525, None, frame="odom")
    )


def test_setpoints_stream_on_while_a_large_grid_takes_a_new_mask_and_goal(network, tmp_path):
    mission = write_mission(tmp_path, grid=[1500, 1500], penalty_timeout=0)
    network.start("navigator", mission=mission, wait_for_mask=True)
    reports, velocities = Reports(network), network.listen(TwistStamped, "cmd_vel")
    poses, goals = (network.publisher(PoseStamped, name) for name in ("pose", "goal_pose"))
    masks = network.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)

    def hover():
        poses.publish(to_pose(header(), 125, 525))

    network.until(lambda: "no keep-out mask on /keepout_filter_mask" in reports["reason"], hover)
    velocities.clear()
    wall = np.zeros((2000, 2000))
    wall[:1500, 1000] = 100
    masks.publish(mask(wall, 0.5))
    network.until(lambda: velocities and velocity(velocities[-1])[1] > 5, hover)
    goals.publish(to_pose(header(), 125, 25))
    network.until(lambda: velocity(velocities[-1])[1] < -15, hover)

    # The machine may stall any one setpoint, so this counts them. benchmarks/ros.py times gaps.
    stamps = [to_seconds(message.header.stamp) for message in velocities]
    assert len(stamps) >= 0.75 * 20 * (stamps[-1] - stamps[0])


def test_a_plane_is_given_headings_while_it_circles_but_only_with_a_pose_and_engaged(
    network, tmp_path
):
    mission = write_mission(tmp_path, vehicle={"turn_rate": 30}, pose_timeout=0.5)
    network.start("navigator", mission=mission)
    vehicle, engaged = Vehicle(network), network.publisher(Bool, "engaged")

    def headings_in_a_while():
        before, setpoints = len(vehicle.headings), len(vehicle.velocities)
        network.until(lambda: len(vehicle.velocities) > setpoints + 10)
        return {message.data for message in vehicle.headings[before:]}

    headings_in_a_while()
    assert not vehicle.headings
    vehicle.step(125, 525)
    network.until(lambda: "stale pose" in vehicle.reports["reason"])
    network.until(lambda: len({message.data for message in vehicle.headings}) > 2)

    vehicle.start_flight(goal=(525, 525))
    _, arrived = vehicle.fly()
    assert arrived.status == "arrived"
    network.until(lambda: arrived.heading in [message.data for message in vehicle.headings])
    assert headings_in_a_while() or headings_in_a_while()

    network.until(
        lambda: vehicle.reports["engaged"] == "False", doing=lambda: engaged.publish(Bool())
    )
    headings_in_a_while()
    assert not headings_in_a_while()


def test_a_multirotor_is_given_no_heading_while_it_holds(network, tmp_path):
    network.start("navigator", mission=write_mission(tmp_path, pose_timeout=0.5))
    vehicle = Vehicle(network)
    vehicle.step(125, 525)
    network.until(lambda: "stale pose" in vehicle.reports["reason"])
    setpoints = len(vehicle.velocities)
    network.until(lambda: len(vehicle.velocities) > setpoints + 10)
    assert len(vehicle.headings) == 1


def test_a_goal_with_no_room_for_a_plane_is_refused_with_the_reason(network, tmp_path):
    network.start("navigator", mission=write_mission(tmp_path, vehicle={"turn_rate": 15}))
    vehicle = Vehicle(network)
    network.until(
        lambda: "no room to come to it" in vehicle.reports["problem"],
        doing=lambda: vehicle.goal_poses.publish(to_pose(header(), 999, 999)),
    )
    assert vehicle.reports["goal"] == "925, 525"
