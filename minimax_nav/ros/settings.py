"""The nodes' own parameters."""

from dataclasses import dataclass

from minimax_nav.settings import MAX_SEED, setting

NO_MEMORY = "none"


@dataclass(frozen=True)
class NavigatorSettings:
    mission: str = setting("The mission file", "")
    memory: str = setting(
        "The memory file, or a folder in which each node and area has its own file, or none. "
        "By default the folder minimax_nav in ROS_HOME",
        "",
    )
    autostart: bool = setting("Configure and activate without a lifecycle manager", True)
    engaged: bool = setting("Whether to steer before any message comes on `engaged`", True)
    rate: float = setting("The rate of `cmd_vel`", 20.0, unit="Hz", low=0.1, high=500)
    frame: str = setting("The poses' true frame, whatever their label; by default the label", "")
    share: bool = setting("Exchange sensed zones with other vehicles on /sensed_zones", False)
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
