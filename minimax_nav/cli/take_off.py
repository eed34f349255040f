"""The check of a scenario's goal before it is flown."""

import sys
import time
from pathlib import Path

from minimax_nav.errors import GoalError, InputError
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.sim.scenario import Scenario

NIMBLE = Vehicle(acceleration=1e9, delay=0.0)


def check_goal(scenario: Scenario, memory_file: Path | None = None) -> None:
    """Raise `GoalError` if this vehicle cannot stop at the goal, or reach it where another could.

    A goal that no vehicle can reach is only warned of, so that the hold can be flown.
    """
    from minimax_nav.guidance.memory_file import load_if_present
    from minimax_nav.guidance.navigator import Navigator

    # Whether there is a way is no matter of the learner, and this one needs no training.
    mission = scenario.mission.changed(learner="flight", grid=scenario.mission.exemplars.shape)
    memory = load_if_present(memory_file.expanduser(), mission) if memory_file else None
    navigator = Navigator(mission, memory, epoch=time.time())
    start = scenario.world.start_in(mission)
    try:
        navigator.plan(*start)
    except InputError as refusal:
        try:
            Navigator(mission.changed(vehicle=NIMBLE)).plan(*start)
        except InputError:
            print(f"minimax-nav: warning: {refusal}", file=sys.stderr)
        else:
            raise GoalError(str(refusal)) from None
