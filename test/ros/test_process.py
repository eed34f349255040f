import sys

from std_srvs.srv import Trigger
from support.ros import ros_arguments
from support.ros_vehicle import Vehicle, header, velocity, write_mission

from minimax_nav.ros.messages import to_pose

WITHOUT_EVENTS = """
import sys
sys.modules["rclpy.experimental"] = None
from minimax_nav.ros.main import navigator
sys.exit(navigator())
"""
HANGING = """
import sys, time
from minimax_nav import Navigator
from minimax_nav.ros.main import navigator
Navigator.set_goal = lambda *_: time.sleep(1000)
sys.exit(navigator())
"""


def test_it_flies_and_saves_on_the_executor_that_humble_has(network, tmp_path):
    words = ros_arguments(mission=write_mission(tmp_path), memory=tmp_path)
    node = network.run([sys.executable, "-c", WITHOUT_EVENTS, *words])
    assert Vehicle(network).fly()[1].status == "arrived"
    assert network.call(Trigger, "navigator/save").success
    assert node.stop() == 0


def test_when_a_callback_hangs_the_stream_goes_on_with_stops(network, tmp_path):
    words = ros_arguments(mission=write_mission(tmp_path))
    node = network.run([sys.executable, "-c", HANGING, *words])
    network.callback(node.popen.kill)
    vehicle = Vehicle(network)
    vehicle.step(125, 525)
    vehicle.until_moving()
    vehicle.goal_poses.publish(to_pose(header(), 500, 500))
    vehicle.until_stopped()
    vehicle.velocities.clear()
    network.until(lambda: len(vehicle.velocities) > 3)
    assert not any(any(velocity(message)) for message in vehicle.velocities)
