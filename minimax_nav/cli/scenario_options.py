"""The arguments that `fly` and `campaign` share."""

import argparse
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from minimax_nav.sim.scenario import Scenario

LEARNERS = ("flight", "paper")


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
        default="paper",
        metavar="SCENARIO",
        help="paper (the default), paper2, field, or your own mission file",
    )
    add(
        "world",
        nargs="?",
        metavar="WORLD",
        help="a world file; by default NAME.world.yaml beside NAME.mission.yaml",
    )
    add("--flights", type=number(int, 1, 100_000), default=10, metavar="N", help="default 10")
    add("--seed", type=number(int, 0, 2**32 - 1), metavar="N", help="default: the world's")
    add("--json", action="store_true", help="print JSON in place of the table")


def chosen_scenario(args: argparse.Namespace) -> tuple["Scenario", int]:
    """The scenario and the seed."""
    from minimax_nav.sim.scenario import Scenario

    scenario = Scenario.load(args.scenario, args.world)
    return scenario, scenario.world.seed if args.seed is None else args.seed
