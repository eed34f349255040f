"""`fly --ros`: the two nodes as processes of their own, in lockstep, on loopback."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from minimax_nav.errors import InputError
from minimax_nav.ros import main, process
from minimax_nav.ros.loopback import private_domain
from minimax_nav.ros.settings import NO_MEMORY
from minimax_nav.signals import finish

if TYPE_CHECKING:
    from minimax_nav.sim.record import Flight, Run
    from minimax_nav.sim.scenario import Scenario

POLL = 0.1  # seconds
EXIT_WAIT = 60.0  # seconds for a node to save and exit


def fly(
    scenario: "Scenario",
    flights: int,
    seed: int,
    memory: Path | None = None,
    on_flight: Callable[["Flight"], object] | None = None,
) -> "Run":
    """The same run as `sim.flights.fly` gives."""
    from minimax_nav.guidance.memory_file import load_if_present
    from minimax_nav.sim.record import Run

    process.check_ros()
    memory = memory and memory.expanduser().absolute()
    known, epoch = load_if_present(memory, scenario.mission) if memory else None, time.time()
    flown: list[Flight] = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="minimax_nav.")))
        mission, _ = replace(scenario, name="scenario").save(folder)
        environment = stack.enter_context(private_domain())
        ours, theirs = (stack.enter_context(end) for end in Pipe(duplex=False))

        def start(name: str, **parameters: object) -> "subprocess.Popen[bytes]":
            return stack.enter_context(_node(name, parameters, folder, environment, theirs))

        nodes = [
            start("navigator", mission=str(mission), memory=str(memory or NO_MEMORY)),
            start("simulator", scenario=str(mission), seed=seed, flights=flights, lockstep=True),
        ]
        while len(flown) < flights:
            running = all(node.poll() is None for node in nodes)
            if ours.poll(POLL):
                flown.append(ours.recv())
                if on_flight:
                    on_flight(flown[-1])
            elif not running:
                break
    if len(flown) < flights:
        raise InputError(f"a node was stopped after {len(flown)} of {flights} flights")
    return Run(scenario, seed, tuple(flown), known, epoch)


@contextmanager
def _node(
    name: str, parameters: dict[str, object], folder: Path, domain: dict[str, str], pipe: Connection
) -> Iterator["subprocess.Popen[bytes]"]:
    words = [sys.executable, "-m", __name__, name, str(pipe.fileno()), "--ros-args"]
    for key, value in parameters.items():
        words += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    paths = filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[2])])
    own = {"ROS_LOG_DIR": str(folder), "PYTHONPATH": os.pathsep.join(paths)}
    log = folder / f"{name}.txt"
    with log.open("wb") as output:
        node = subprocess.Popen(
            words,
            cwd=folder,
            env={**os.environ, **domain, **own},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[pipe.fileno()],
            start_new_session=True,  # Ctrl-C reaches only this process, which then ends the nodes
        )
    try:
        yield node
    finally:
        node.terminate()
        try:
            node.communicate(timeout=EXIT_WAIT)
        finally:
            node.kill()
    if node.returncode:
        last_words = "\n".join(log.read_text(errors="replace").splitlines()[-12:])
        raise InputError(f"the {name} node ended with code {node.returncode}:\n{last_words}")


def _serve(name: str, pipe: str) -> int:
    """Be one of the nodes, for no longer than the launcher lives."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        finish()

    threading.Thread(target=watch, daemon=True).start()
    if name == "navigator":
        return main.navigator()
    send = Connection(int(pipe), readable=False).send
    return process.run(lambda: import_module("minimax_nav.ros.simulator_node").SimulatorNode(send))


if __name__ == "__main__":
    sys.exit(_serve(*sys.argv[1:3]))
