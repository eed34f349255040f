"""Sensors and positions of other types than `penalty` and `pose`."""

import math

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import MagneticField, NavSatFix, NavSatStatus
from std_msgs.msg import Bool, Float32
from support.autopilot import LAT, LON, degrees_e7
from support.ros_vehicle import Reports, header, write_mission

from minimax_nav.guidance.events import Pose, Reading
from minimax_nav.recording.journal import read_journal
from minimax_nav.ros.messages import to_pose

THRESHOLD = {"sensor.threshold": 1.0}


def field(stamp):
    message = MagneticField(header=header(stamp))
    message.magnetic_field.x, message.magnetic_field.z = 0.3, -0.4
    return message


def with_covariance(stamp):
    message = PoseWithCovarianceStamped(header=header(stamp))
    message.pose.pose.position.x, message.pose.pose.position.y = 125.0, 525.0
    message.pose.covariance[0], message.pose.covariance[7] = 1.0, 4.0
    return message


def fix(stamp):
    lat, lon = (value / 1e7 for value in degrees_e7(125, 525))
    message = NavSatFix(header=header(stamp, "gps"), latitude=lat, longitude=lon)
    message.status.status, message.position_covariance_type = NavSatStatus.STATUS_FIX, 1
    message.position_covariance[0] = message.position_covariance[4] = 9.0
    return message


def pose(stamp):
    return to_pose(header(stamp), 125, 525)


@pytest.mark.parametrize(
    ("topic", "place", "deviation", "reading", "sense", "value"),
    [
        ("pose", pose, 0, "level", lambda _: Float32(data=0.25), 0.25),
        ("pose_with_covariance", with_covariance, 2, "/jam.data", lambda _: Bool(data=True), 1),
        ("navsat", fix, 3, "imu/mag.magnetic_field", field, 0.5),
    ],
    ids=["Float32", "Bool", "MagneticField"],
)
def test_it_flies_on(network, tmp_path, topic, place, deviation, reading, sense, value):
    mission, name = write_mission(tmp_path, origin={"lat": LAT, "lon": LON}), reading.split(".")[0]
    record, remap = tmp_path / "flight.mcap", {name: "/driver/out"}
    node = network.start(
        "navigator", mission=mission, reading=reading, record=record, remap=remap, **THRESHOLD
    )
    answers = network.listen(DiagnosticArray, "command")
    sensor = network.publisher(type(sense(0)), "/driver/out")
    poses, stamps = network.publisher(type(place(0)), topic), iter(range(1, 10**6))
    reports = Reports(network)

    def send():
        stamp = next(stamps) / 100
        sensor.publish(sense(stamp))
        poses.publish(place(stamp))

    network.until(lambda: answers and reports["state"] == "flying", send)
    assert node.stop() == 0
    events = read_journal(record).events
    last = [event for event in events if isinstance(event, Pose)][-1]
    assert last[2:] == pytest.approx((125, 525, deviation), abs=0.1)
    taken = [event for event in events if isinstance(event, Reading)]
    assert [event.value for event in taken] == pytest.approx([value] * len(taken))
    assert {event.stamp > 0 for event in taken} == {sense is field}


def test_a_wrong_field_and_a_fix_with_no_origin_hold_with_their_causes(network, tmp_path):
    network.start("navigator", mission=write_mission(tmp_path), reading="mag.magnetic")
    reports, sensor = Reports(network), network.publisher(MagneticField, "mag")
    fixes = network.publisher(NavSatFix, "navsat")
    causes = "no field magnetic (did you mean magnetic_field?); allowed: header", "needs `origin"
    network.until(
        lambda: all(cause in reports["problem"] for cause in causes),
        lambda: (sensor.publish(field(1)), fixes.publish(fix(1))),
    )
    poses = network.publisher(PoseStamped, "pose")
    network.until(lambda: "no penalty reading" in reports["reason"], lambda: poses.publish(pose(0)))
    assert math.isinf(float(reports["penalty age (s)"]))
