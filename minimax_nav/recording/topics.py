"""The navigator node's topics, and finding them in a bag under a namespace or other names."""

from collections.abc import Collection, Mapping

from minimax_nav.errors import InputError
from minimax_nav.recording.fields import POSITIONS
from minimax_nav.recording.salvage import Topic

POSE, _BYTES = POSITIONS["pose"], "std_msgs/msg/UInt8MultiArray"
TYPES = {
    **POSITIONS,
    "penalty": "geometry_msgs/msg/Vector3Stamped",
    "goal_pose": POSE,
    "goal": POSE,
    "waypoints": "nav_msgs/msg/Path",
    "engaged": "std_msgs/msg/Bool",
    "keepout_filter_mask": "nav_msgs/msg/OccupancyGrid",
    "sensed_zones": _BYTES,
    "mission": "std_msgs/msg/String",
    "start_memory": _BYTES,
    "command": "diagnostic_msgs/msg/DiagnosticArray",
    "heading": "std_msgs/msg/Float64",
    "cmd_vel": "geometry_msgs/msg/TwistStamped",
}


def absolute(name: str) -> str:
    """A topic with its leading slash. The root namespace is empty."""
    return f"/{name.strip('/')}".rstrip("/")


def role_of(topic: Topic) -> str | None:
    """Which of the node's topics this is, going by its last name and its type."""
    name = topic.name.rpartition("/")[2]
    name = "odometry" if name == "odom" else name
    return name if TYPES.get(name) == topic.type else None


def namespace_of(name: str) -> str:
    return absolute(name.rpartition("/")[0])


def listing(topics: Collection[Topic]) -> str:
    lines = "".join(f"\n  {topic.name}  ({topic.type})" for topic in sorted(topics))
    return f"It has these topics:{lines}" if topics else "It has no messages at all."


def find(
    topics: Collection[Topic], namespace: str | None, renamed: Mapping[str, str]
) -> tuple[str, dict[str, Topic]]:
    """One vehicle's namespace, and its topic for each role in `TYPES` that the bag has."""
    named = dict(_named(topics, role, name) for role, name in renamed.items())
    if namespace is None:
        namespace = _only_namespace(topics, named)
    namespace = absolute(namespace)
    found = {
        role: topic
        for topic in sorted(topics)
        if (role := role_of(topic))
        and namespace_of(topic.name) == ("" if role == "sensed_zones" else namespace)
    }
    if any(role in named for role in POSITIONS):
        found = {role: topic for role, topic in found.items() if role not in POSITIONS}
    found |= named
    if not any(role in found for role in POSITIONS):
        raise InputError(
            f"has no poses on {namespace}/pose or {namespace}/odometry; name their topic with "
            f"--topic pose=NAME. {listing(topics)}"
        )
    return namespace, found


def _named(topics: Collection[Topic], role: str, name: str) -> tuple[str, Topic]:
    if role not in TYPES:
        raise InputError(f"--topic names the role {role!r}; allowed: {', '.join(TYPES)}")
    roles = tuple(POSITIONS) if role in POSITIONS else (role,)
    for topic in topics:
        for fitting in roles:
            if (absolute(topic.name), topic.type) == (absolute(name), TYPES[fitting]):
                return fitting, topic
    kinds = " or ".join(TYPES[fitting] for fitting in roles)
    raise InputError(f"has no messages of type {kinds} on {absolute(name)}. {listing(topics)}")


def _only_namespace(topics: Collection[Topic], named: Mapping[str, Topic]) -> str:
    """The first kind of topic that the bag has decides: a pose alone need not be a navigator's."""
    for roles in (("mission", "command"), ("penalty",), tuple(POSITIONS)):
        chosen = [named[role] for role in roles if role in named]
        telling = chosen or [topic for topic in topics if role_of(topic) in roles]
        spaces = sorted({namespace_of(topic.name) for topic in telling})
        if len(spaces) > 1:
            names = ", ".join(space or "/" for space in spaces)
            raise InputError(
                f"has topics in the namespaces {names}; choose one with --namespace. "
                f"{listing(topics)}"
            )
        if spaces:
            return spaces[0]
    return ""
