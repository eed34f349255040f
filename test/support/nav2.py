"""A package `nav2_msgs` with only the two actions, and a client of them.

They have the shape of the distribution that NAV2 names, by default that of the installed rclpy.
"""

import os
import sys
from functools import cache

import nav_msgs.msg
from rclpy.action import ActionClient
from support.interfaces import build
from support.ros_vehicle import header

from minimax_nav.ros.messages import to_pose

DISTRIBUTION = os.environ.get("NAV2") or ("kilted" if hasattr(nav_msgs.msg, "Goals") else "jazzy")
POSE, TIME = "geometry_msgs/PoseStamped", "builtin_interfaces/Duration"


def definitions(distribution):
    error = ["uint16 error_code", "string error_msg"]
    result = ["std_msgs/Empty result"] if distribution == "humble" else error
    feedback = [f"{POSE} current_pose", f"{TIME} navigation_time"]
    feedback += [f"{TIME} estimated_time_remaining", "int16 number_of_recoveries"]
    feedback += ["float32 distance_remaining"]
    poses, statuses, files = f"{POSE}[] poses", [], {}
    if distribution == "kilted":
        poses, statuses = "nav_msgs/Goals poses", ["WaypointStatus[] waypoint_statuses"]
        states = ["PENDING", "COMPLETED", "SKIPPED", "FAILED"]
        fields = ["uint8 waypoint_status", "uint32 waypoint_index", f"{POSE} waypoint_pose", *error]
        constants = [f"uint8 {state}={number}" for number, state in enumerate(states)]
        files["msg/WaypointStatus.msg"] = constants + fields

    def action(goal, result, feedback):
        return [goal, "string behavior_tree", "---", *result, "---", *feedback]

    files["action/NavigateToPose.action"] = action(f"{POSE} pose", result, feedback)
    files["action/NavigateThroughPoses.action"] = action(
        poses, result + statuses, [*feedback, "int16 number_of_poses_remaining", *statuses]
    )
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


@cache
def nav2_msgs():
    """Its folder. From now on this process can import it too."""
    folder = build("nav2_msgs", definitions(DISTRIBUTION))
    sys.path.append(str(folder))
    return folder


class Sent:
    """One goal."""

    def __init__(self, network, client, request):
        self._network, self.feedback = network, []
        sent = client.send_goal_async(request, lambda heard: self.feedback.append(heard.feedback))
        network.until(sent.done)
        self.handle = sent.result()
        if self.handle.accepted:
            self.outcome = self.handle.get_result_async()

    def cancel(self):
        """Whether the server agrees."""
        reply = self.handle.cancel_goal_async()
        self._network.until(reply.done)
        return bool(reply.result().goals_canceling)

    def ends(self, status, code=0, words="", doing=None):
        """Wait for the result, check it, and return it."""
        self._network.until(self.outcome.done, doing)
        result = self.outcome.result().result
        assert self.outcome.result().status == status, result
        if DISTRIBUTION != "humble":
            assert result.error_code == code, result
            assert words in result.error_msg
        return result


class Client:
    def __init__(self, network, node="navigator"):
        from nav2_msgs.action import NavigateThroughPoses, NavigateToPose

        self._network, self._goals = network, (NavigateToPose.Goal, NavigateThroughPoses.Goal)
        self._to = ActionClient(network.node, NavigateToPose, "navigate_to_pose")
        self._through = ActionClient(network.node, NavigateThroughPoses, "navigate_through_poses")
        network.until(lambda: self._to.server_is_ready() and self._through.server_is_ready())
        network.until_known_to(node)

    def to(self, x, y, frame="map"):
        request = self._goals[0](pose=to_pose(header(frame=frame), x, y))
        return Sent(self._network, self._to, request)

    def through(self, *places):
        poses = [to_pose(header(), *place) for place in places]
        poses = nav_msgs.msg.Goals(goals=poses) if DISTRIBUTION == "kilted" else poses
        return Sent(self._network, self._through, self._goals[1](poses=poses))
