"""The nodes' own parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from minimax_nav.errors import InputError
from minimax_nav.settings import MAX_SEED, setting

if TYPE_CHECKING:
    from minimax_nav.mission.mission import Mission

NO_MEMORY = "none"


@dataclass(frozen=True)
class HostSettings:
    """Of both nodes that fly."""

    mission: str = setting("The mission file", "")
    memory: str = setting(
        "The memory file, or a folder in which each node and area has its own file, or none. "
        "By default the folder minimax_nav in ROS_HOME if the mission has an origin, or else none",
        "",
    )
    record: str = setting("An .mcap file or a folder, in which to record the flight for replay", "")
    share: bool = setting("Exchange sensed zones with other vehicles on /sensed_zones", False)
    wait_for_goal: bool = setting("Hold until a goal is sent, and do not fly the mission's", False)
    action_patience: float = setting(
        "An action fails once a fault has held the vehicle for this long", 10.0, unit="s", low=0
    )

    def load_mission(self, overrides: Mapping[str, Any]) -> "Mission":
        from minimax_nav.mission.mission import Mission

        if not self.mission:
            raise InputError("the parameter mission is not set; allowed: a mission file's path")
        return Mission.load(self.mission, overrides)


@dataclass(frozen=True)
class NavigatorSettings(HostSettings):
    reading: str = setting("The sensor, as TOPIC.field, in place of the topic `penalty`", "")
    autostart: bool = setting("Configure and activate without a lifecycle manager", True)
    engaged: bool = setting("Whether to steer before any message has ever come on `engaged`", True)
    rate: float = setting("The rate of `cmd_vel`", 20.0, unit="Hz", low=0.1, high=500)
    frame: str = setting("The poses' true frame, whatever their label; by default the label", "")
    wait_for_mask: bool = setting("Hold until a keep-out mask has come", False)


@dataclass(frozen=True)
class SimulatorSettings:
    scenario: str = setting("A shipped scenario's name, or a mission file", "paper")
    world: str = setting("The world file; by default the one named to match the mission", "")
    seed: int | None = setting("Replaces the world's seed", None, low=0, high=MAX_SEED)
    flights: int = setting("Exit after this many flights; 0 for never", 0, low=0)
    speed_up: float = setting("Simulated seconds in each real one", 1.0, low=1e-3, high=1e4)
    lockstep: bool = setting("Take each step as soon as the last pose is answered", False)
    delay: float = setting("Real time to wait before the first flight", 0.0, unit="s", low=0)
