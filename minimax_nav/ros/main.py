"""The nodes' entry points. Each imports its node only once signals are being caught."""

from collections.abc import Sequence
from importlib import import_module

from minimax_nav.ros.process import run


def navigator(arguments: Sequence[str] | None = None) -> int:
    return run(lambda: import_module("minimax_nav.ros.navigator_node").NavigatorNode(), arguments)


def simulator() -> int:
    return run(lambda: import_module("minimax_nav.ros.simulator_node").SimulatorNode())


def mavlink() -> int:
    return run(lambda: import_module("minimax_nav.ros.mavlink_node").MavlinkNode())


def mavros_poses() -> int:
    return run(lambda: import_module("minimax_nav.ros.mavros_poses").MavrosPoses())
