"""A scenario is a mission and a world, kept as the pair NAME.mission.yaml and NAME.world.yaml."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import yaml

from minimax_nav import shipped
from minimax_nav.errors import InputError
from minimax_nav.files import write_whole
from minimax_nav.mission.mission import Mission
from minimax_nav.sim.truth import truth_of
from minimax_nav.sim.world import World, WorldError

DEFAULT = "paper"
MISSION, WORLD = "mission.yaml", "world.yaml"


def shipped_names() -> list[str]:
    files = shipped.folder("config").glob(f"*.{WORLD}")
    return sorted(file.name.removesuffix(f".{WORLD}") for file in files)


def find(name: str | PathLike[str]) -> tuple[Path, Path | None]:
    """The mission file that `name` stands for, and the world file that is named to match it.

    `name` is either file of a pair, their common stem, a folder, or a shipped scenario.
    """
    path = Path(name)
    if path.is_file() and path.name.endswith(WORLD):
        return path.with_name(path.name.removesuffix(WORLD) + MISSION), path
    for mission in (path, Path(f"{path}.{MISSION}"), path / MISSION):
        if mission.exists() and not mission.is_dir():
            world = mission.with_name(mission.name.removesuffix(MISSION) + WORLD)
            return mission, world if mission.name.endswith(MISSION) and world.exists() else None
    if str(name) in shipped_names():
        return find(shipped.folder("config") / f"{name}.{MISSION}")
    raise InputError(
        f"{name}: no such scenario; allowed: a mission file, a folder with a {MISSION}, "
        f"or one of {', '.join(shipped_names())}"
    )


@dataclass(frozen=True)
class Scenario:
    name: str
    mission: Mission
    world: World

    @classmethod
    def load(
        cls, name: str | PathLike[str] = DEFAULT, world: str | PathLike[str] | None = None
    ) -> "Scenario":
        """Read what `find` finds, or another `world`. With no world file, it is empty and calm."""
        mission, matching = find(name)
        title = mission.resolve().parent.name if mission.name == MISSION else mission.stem
        source = world or matching
        scenario = cls(
            title.removesuffix(".mission"),
            Mission.load(mission),
            World.load(source) if source else World(),
        )
        try:
            truth_of(scenario.mission, scenario.world)
        except WorldError as cause:
            raise WorldError(f"{source} does not fit {mission}: {cause}") from None
        return scenario

    def save(self, folder: str | PathLike[str]) -> tuple[Path, Path]:
        """Write the mission file and the world file, and return their paths."""
        paths = Path(folder, f"{self.name}.{MISSION}"), Path(folder, f"{self.name}.{WORLD}")
        for path, data in zip(paths, (self.mission.to_dict(), self.world.to_dict()), strict=True):
            text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None)
            write_whole(path, text.encode())
        return paths

    def with_learner(self, learner: str) -> "Scenario":
        return replace(self, mission=self.mission.changed(learner=learner))
