"""Random emitters, and random placements of a field, that get in a mission's way."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import MAX_SEED
from minimax_nav.sim.emitters import Emitter
from minimax_nav.sim.layouts import Layouts
from minimax_nav.sim.truth import LevelTruth, truth_of
from minimax_nav.sim.world import World

ATTEMPTS = 2000
REFERENCE = 0.01  # an emitter's reference distance, as a share of its zone's radius


def check_kind(kind: str, mission: Mission, base: World) -> None:
    """Raise `InputError` unless that one of `LEVEL_KINDS` can be made from this base."""
    sensor = mission.sensor
    if kind == "emitters" and (sensor.threshold is None or sensor.danger != "above"):
        raise InputError("the shape emitters needs a mission with a sensor.threshold, danger above")
    if kind == "field":
        if base.field is None:
            raise InputError("the shape field needs a world file with a field")
        grid, (width, height) = base.field.grid, mission.area.size
        spare = grid.x1 - grid.x0 - width, grid.y1 - grid.y0 - height
        if min(spare) < 0 or max(spare) <= 0:
            raise InputError(
                f"the field is {grid.x1 - grid.x0:g} by {grid.y1 - grid.y0:g} m; allowed in a "
                f"campaign, which moves it about: larger than the area, {width:g} by {height:g} m"
            )


def draw(kind: str, layouts: Layouts, base: World, rng: np.random.Generator) -> World:
    """`base` with zones that cross the straight line to the goal, but leave a way through."""
    mission = layouts.mission
    for _ in range(ATTEMPTS):
        world = LEVEL_KINDS[kind](layouts, base, rng)
        if world.field and world.field.gap_in(mission.area):
            continue
        truth = truth_of(mission, world)
        assert isinstance(truth, LevelTruth)
        drawn = [(0.0, 1.0, *leg) for leg in layouts.legs]
        if 0 < truth.exposure(drawn) < len(drawn) and layouts.leaves_a_way_round(truth.levels):
            return world
    raise InputError(
        f"no layout of {kind} in {ATTEMPTS} put a zone across the straight line and left a way "
        "from the start to the goal; change the mission's sensor.threshold, or give it a smaller "
        "zone_size"
    )


def _emitters(layouts: Layouts, base: World, rng: np.random.Generator) -> World:
    """One in the way and two to four anywhere, each with the power for a zone of a drawn size."""
    exponent = base.emitters[0].exponent if base.emitters else Emitter.exponent
    power = (layouts.mission.sensor.threshold or 0.0) - 10 * exponent * math.log10(REFERENCE)
    places = [layouts.in_the_way(rng)[0]]
    places += [layouts.anywhere(rng) for _ in range(rng.integers(2, 5))]
    emitters = tuple(
        Emitter(x, y, power, REFERENCE * layouts.size * rng.uniform(0.4, 1.3), exponent)
        for x, y in places
    )
    shadowing = base.shadowing and replace(base.shadowing, seed=int(rng.integers(MAX_SEED)))
    return replace(base.emptied(), emitters=emitters, shadowing=shadowing)


def _field(layouts: Layouts, base: World, rng: np.random.Generator) -> World:
    """The base's field, moved so that the area lies anywhere in it."""
    assert base.field is not None
    grid, area = base.field.grid, layouts.mission.area
    west = area.x[0] - rng.uniform(0, grid.x1 - grid.x0 - area.size[0])
    south = area.y[0] - rng.uniform(0, grid.y1 - grid.y0 - area.size[1])
    return replace(base, field=base.field.moved_to((west, south)))


LEVEL_KINDS: dict[str, Callable[[Layouts, World, np.random.Generator], World]] = {
    "emitters": _emitters,
    "field": _field,
}
