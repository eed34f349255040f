"""mavros.launch.xml beside a MAVROS whose autopilot streams nothing until it is asked."""

import sys

import pytest
from diagnostic_msgs.srv import AddDiagnostics
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from support.launch import nodes_of, start
from support.ros import STAND_INS

WITHOUT_MAVROS = """
import sys
sys.modules["mavros_msgs"] = None
from minimax_nav.ros.main import mavros_poses
sys.exit(mavros_poses())
"""


class Mavros:
    def __init__(self, network, namespace):
        self.requests, self.streaming = [], False
        self._poses = network.node.create_publisher(
            PoseStamped, f"{namespace}/local_position/pose", qos_profile_sensor_data
        )
        network.node.create_service(AddDiagnostics, f"{namespace}/set_message_interval", self._ask)

    def _ask(self, request, response):
        self.requests.append(request.load_namespace)
        self.streaming = response.success = True
        return response

    def tick(self):
        if self.streaming:
            self._poses.publish(PoseStamped())


@pytest.fixture
def asker(network):
    network.install(STAND_INS)
    nodes = nodes_of("mavros.launch.xml", mission="m.yaml", namespace="uav", pose_rate=4)
    (node,) = (node for node in nodes if node.executable == "mavros_poses")
    return start(network, node)


def test_it_asks_until_poses_come_and_again_after_the_autopilot_restarts(network, asker):
    mavros = Mavros(network, "/uav/mavros")
    network.until(lambda: "poses are coming" in asker.output, mavros.tick)
    assert set(mavros.requests) == {"32 4.0"}
    mavros.streaming = False
    network.until(lambda: mavros.streaming)
    assert asker.stop() == 0


def test_a_mavros_elsewhere_is_named_and_not_asked(network, asker):
    mavros = Mavros(network, "/other")
    hint = "waiting for MAVROS's /uav/mavros/set_message_interval; there is /other/set_message"
    network.until(lambda: hint in asker.output)
    assert not mavros.requests


def test_without_mavros_msgs_it_says_what_to_install(network):
    node = network.run([sys.executable, "-c", WITHOUT_MAVROS])
    assert node.wait() == 2
    assert "install ros-$ROS_DISTRO-mavros-msgs" in node.output
