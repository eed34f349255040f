"""The arguments that `fly` and `campaign` share."""

import argparse
import math
from collections.abc import Callable

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import MAX_SEED, describe
from minimax_nav.sim.scenario import DEFAULT, WORLD, Scenario

LEARNERS = next(entry.rule.choices for entry in describe(Mission) if entry.name == "learner")


def number(kind: type, low: float, high: float) -> Callable[[str], float]:
    """An argparse type for `int` or `float` that names the range."""

    def convert(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            noun = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(
                f"is {text!r}; allowed: {noun} from {low:,} to {high:,}"
            )
        return value

    return convert


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scenario",
        nargs="?",
        default=DEFAULT,
        metavar="SCENARIO",
        help="your mission file, or paper (the default), paper2, field, emitters, gnss, deadspot, "
        "survey",
    )
    add(
        "world",
        nargs="?",
        metavar="WORLD",
        help="a world file; by default the [NAME.]world.yaml beside [NAME.]mission.yaml",
    )
    add("--flights", type=number(int, 1, 100_000), default=10, metavar="N", help="default 10")
    add("--seed", type=number(int, 0, MAX_SEED), metavar="N", help="default: the world's")
    add("--json", action="store_true", help="print JSON in place of the table")


def chosen_scenario(args: argparse.Namespace) -> tuple[Scenario, int]:
    """The scenario and the seed."""
    if args.world and args.scenario.endswith(WORLD):
        raise InputError(
            f"{args.scenario}: is a world file; give the mission first, then the world"
        )
    scenario = Scenario.load(args.scenario, args.world)
    return scenario, scenario.world.seed if args.seed is None else args.seed
