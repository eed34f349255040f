import signal
import sys
from functools import partial

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from support.ros import ros_arguments
from support.ros_vehicle import MISSION, Vehicle, header, mask, velocity, write_mission

from minimax_nav import Mission
from minimax_nav.ros.messages import LATCHED, to_pose
from minimax_nav.ros.storage import Flag, memory_path

FAILING = """
import sys
from minimax_nav import Navigator
from minimax_nav.ros.main import navigator
Navigator.reset = lambda _: 1 / 0
sys.exit(navigator())
"""


def test_a_node_that_was_disengaged_restarts_in_shadow_and_sees_a_walled_in_goal(network, tmp_path):
    mission = write_mission(tmp_path)
    node, vehicle = network.start("navigator", mission=mission), Vehicle(network)
    engaged = network.publisher(Bool, "engaged")
    engaged.publish(Bool(data=False))
    network.until(lambda: list((tmp_path / "ros_home").glob("*/*.disengaged")))
    node.stop(signal.SIGKILL)

    node = network.start("navigator", mission=mission)
    network.until(lambda: "was not engaged when it last ran" in node.output)
    vehicle.start_flight()
    assert vehicle.step(125, 525).hold == "not engaged"
    wall = np.zeros((20, 20))
    wall[:, 10] = 100
    masks = network.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
    masks.publish(mask(wall))
    network.until(lambda: "is walled in" in vehicle.reports["problem"])
    assert not any(any(velocity(message)) for message in vehicle.velocities)

    masks.publish(mask(0 * wall))
    network.until(lambda: not vehicle.reports["problem"])
    network.until(
        lambda: vehicle.reports["engaged"] == "True", lambda: engaged.publish(Bool(data=True))
    )
    assert vehicle.step(125, 525).status == "flying"
    assert node.stop() == 0
    assert not list((tmp_path / "ros_home").glob("minimax_nav/*"))


def test_after_a_crash_a_node_that_had_another_goal_does_not_fly_the_mission_s(network, tmp_path):
    mission, home = write_mission(tmp_path), tmp_path / "ros_home"
    node = network.run([sys.executable, "-c", FAILING, *ros_arguments(mission=mission)])
    vehicle = Vehicle(network, goal=(125, 925))
    reset = network.node.create_client(Trigger, "navigator/reset")
    while node.popen.poll() is None:
        reset.call_async(Trigger.Request())
        network.spin(0.2)
    assert "ZeroDivisionError" in node.output
    network.processes.remove(node)

    node = network.start("navigator", mission=mission)
    network.until(lambda: "holding" in node.output)
    vehicle.answers.clear()
    network.until(lambda: vehicle.answers, lambda: vehicle.send(125, 525), 0.2)
    command = vehicle.hover()
    assert (command.hold, "so send a goal" in command.reason) == ("waiting", True)

    vehicle.start_flight()
    assert vehicle.step(125, 525).status == "flying"
    for service in ("navigator/cancel", "navigator/return_home"):
        vehicle.goal_poses.publish(to_pose(header(), 925, 525))
        network.until(lambda: not list(home.glob("*/*.diverted")))
        assert network.call(Trigger, service).success
        network.until(lambda: list(home.glob("*/*.diverted")))
    assert node.stop() == 0
    assert not list(home.glob("*/*.diverted"))


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_being_disengaged_is_kept_for_one_node_in_one_domain(
    tmp_path, monkeypatch, home_is_writable
):
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    monkeypatch.setenv("ROS_HOME", str(home))
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    flag = partial(Flag, fact="disengaged")
    assert flag("/uav1/navigator").record()
    kept = flag("/uav1/navigator")
    assert (kept.stands, flag("/uav2/navigator").stands) == (True, False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "8")
    assert not flag("/uav1/navigator").stands
    kept.lift()
    assert not kept.stands


def test_only_an_origin_or_the_user_ties_a_memory_to_the_ground(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    loose, placed = (
        Mission.from_dict(MISSION | more) for more in ({}, {"origin": {"lat": 1, "lon": 2}})
    )
    assert memory_path("", "/navigator", loose) is None
    assert memory_path("", "/navigator", placed).parent == tmp_path / "minimax_nav"
    # The upgrade step: the folder leads to the file that release 0.1.0 kept by default.
    folder = f"{tmp_path}/minimax_nav/"
    assert memory_path(folder, "/navigator", loose).name == "navigator-b05f0f3a.mem"
