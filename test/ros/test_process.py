import re
import sys
from itertools import pairwise

import pytest
from std_srvs.srv import Trigger
from support.ros import WITHOUT_EVENTS, ros_arguments
from support.ros_vehicle import Vehicle, header, velocity, write_mission

from minimax_nav.ros.messages import to_pose

HANGING = """
import sys, time
from minimax_nav import Navigator
from minimax_nav.ros.main import navigator
Navigator.set_goal = lambda *_: time.sleep(1000)
sys.exit(navigator())
"""
POLLS = 400
IDLING = f"""
import ctypes, gc, itertools, sys
if "wait-set" in sys.argv:
    sys.modules["rclpy.experimental"] = None
from rclpy.node import Node
from minimax_nav.ros import process

class Heap(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]

mallinfo, polls = ctypes.CDLL(None).mallinfo2, itertools.count()
mallinfo.restype = Heap

def finished():
    if (count := next(polls)) % {POLLS} == 0:
        sys._clear_type_cache()  # which slowly fills with the names that C++ looks up
        gc.collect()
        print("heap", mallinfo().counts[7])  # uordblks, the bytes in use
    return count >= 6 * {POLLS}

process.POLL, process.finished = 1e-4, finished
sys.exit(process.run(lambda: Node("idle"), []))
"""


@pytest.mark.parametrize("executor", ["events", "wait-set"])
def test_spinning_leaks_no_memory(network, executor):
    """A leak shows in every stretch, and DDS's discovery only in some."""
    one_exact_heap = {"PYTHONMALLOC": "malloc", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    node = network.run([sys.executable, "-c", IDLING, executor], **one_exact_heap)
    assert node.wait() == 0
    heaps = [int(text) for text in re.findall(r"heap (\d+)", node.output)]
    assert len(heaps) == 7
    assert min(after - before for before, after in pairwise(heaps)) < POLLS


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
