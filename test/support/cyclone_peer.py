"""A vehicle on Cyclone DDS, with no rclpy: sends one pose until a heading comes, and prints it."""

import os
import sys
import time
from dataclasses import dataclass

from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct
from cyclonedds.idl.types import float64, int32, uint32
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

LOOPBACK = """<CycloneDDS><Domain>
  <General>
    <Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
    <AllowMulticast>false</AllowMulticast>
  </General>
  <Discovery>
    <ParticipantIndex>auto</ParticipantIndex><Peers><Peer address="127.0.0.1"/></Peers>
  </Discovery>
</Domain></CycloneDDS>"""


@dataclass
class Time(IdlStruct, typename="builtin_interfaces::msg::dds_::Time_"):
    sec: int32
    nanosec: uint32


@dataclass
class Header(IdlStruct, typename="std_msgs::msg::dds_::Header_"):
    stamp: Time
    frame_id: str


@dataclass
class Point(IdlStruct, typename="geometry_msgs::msg::dds_::Point_"):
    x: float64
    y: float64
    z: float64


@dataclass
class Quaternion(IdlStruct, typename="geometry_msgs::msg::dds_::Quaternion_"):
    x: float64
    y: float64
    z: float64
    w: float64


@dataclass
class Pose(IdlStruct, typename="geometry_msgs::msg::dds_::Pose_"):
    position: Point
    orientation: Quaternion


@dataclass
class PoseStamped(IdlStruct, typename="geometry_msgs::msg::dds_::PoseStamped_"):
    header: Header
    pose: Pose


@dataclass
class Float64(IdlStruct, typename="std_msgs::msg::dds_::Float64_"):
    data: float64


def main():
    number = int(os.environ["ROS_DOMAIN_ID"])
    domain = Domain(number, LOOPBACK)  # noqa: F841 (the configuration lasts as long as this does)
    participant = DomainParticipant(number)
    poses = DataWriter(participant, Topic(participant, "rt/pose", PoseStamped))
    headings = DataReader(participant, Topic(participant, "rt/heading", Float64))
    pose = Pose(Point(*map(float, sys.argv[1:3]), 0.0), Quaternion(0.0, 0.0, 0.0, 1.0))
    while not (heard := [sample for sample in headings.take() if isinstance(sample, Float64)]):
        poses.write(PoseStamped(Header(Time(0, 0), "map"), pose))
        time.sleep(0.05)
    assert "rclpy" not in sys.modules
    print("heading", heard[0].data)


if __name__ == "__main__":
    main()
