"""`minimax-nav mavlink` as a process, in real time, over real connections."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.autopilot import Copter, Plane, Px4, fence_circle
from support.link_bench import short_hop
from support.wires import DEADLINE, Live, Serial, Tcp, UdpCaller, wait_until

from minimax_nav.cli import main
from minimax_nav.guidance.memory_file import load


@contextmanager
def started(mission, *words, **environment):
    command = [sys.executable, "-m", "minimax_nav", "mavlink", mission, *words]
    log = mission.with_name("log")
    with (
        log.open("w") as stream,
        subprocess.Popen(command, stderr=stream, env=os.environ | environment) as process,
    ):
        process.log = log.read_text
        try:
            yield process
        finally:
            process.kill()
            print(process.log())


def exit_code(process, *signals):
    for number in signals:
        process.send_signal(number)
    process.wait(DEADLINE)
    assert "Traceback" not in process.log()
    return process.returncode


@pytest.mark.parametrize(("kind", "wire"), [(Copter, Serial), (Px4, UdpCaller), (Plane, Tcp)])
def test_it_arrives_despite_lost_packets_and_a_pulled_cable_and_saves(kind, wire, tmp_path, capsys):
    autopilot, mission = short_hop(kind, tmp_path)
    autopilot.fence = fence_circle(5004, 60, -60, 10)
    wire, memory, record = wire(tmp_path), tmp_path / "field.mem", tmp_path / "flight.mcap"
    with (
        Live(autopilot, wire, loss=0.05) as live,
        started(
            mission, "--connect", wire.address, "--memory", memory, "--record", record
        ) as process,
    ):
        wait_until(lambda: "the autopilot's fence has 1 items" in process.log())
        live.pull_cable(0.2)
        heard = len(autopilot.heard)
        wait_until(lambda: len(autopilot.heard) > heard and 33 in autopilot.intervals)
        live.hand_over()
        wait_until(lambda: "arrived" in process.log() and memory.exists())
        assert exit_code(process, signal.SIGTERM) == 0
    assert autopilot.north > (40 if kind is Plane else 4)
    assert autopilot.violations == []
    assert load(memory).alarm_count
    assert main(["replay", str(record)]) == 0
    assert "recorded commands are the same" in capsys.readouterr().out


@pytest.mark.parametrize("kind", [Copter, Plane])
def test_two_sigints_in_flight_stop_the_vehicle_save_and_exit_0(kind, tmp_path):
    autopilot, mission = short_hop(kind, tmp_path, goal={"x": 0, "y": 99, "radius": 0.01})
    wire, memory = UdpCaller(tmp_path), tmp_path / "field.mem"
    with (
        Live(autopilot, wire) as live,
        started(mission, "--connect", wire.address, "--memory", memory, "--no-fence") as process,
    ):
        live.hand_over()
        wait_until(lambda: "flying" in process.log() and autopilot.north > 0.1)
        assert exit_code(process, signal.SIGINT, signal.SIGINT) == 0
    if kind is Plane:
        assert autopilot.mode == Plane.LOITER
    else:
        assert autopilot.wanted == (0, 0, 0)
    assert load(memory).alarm_count


def catches_sigterm(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("SigCgt:")[2].split()[0], 16) >> (signal.SIGTERM - 1) & 1


def test_a_signal_while_compiling_exits_0(tmp_path):
    _, mission = short_hop(Copter, tmp_path)
    cold = {"NUMBA_CACHE_DIR": str(tmp_path / "cold"), "NUMBA_CPU_NAME": "generic"}
    address = UdpCaller(tmp_path).address
    with started(mission, "--connect", address, **cold) as process:
        wait_until(lambda: catches_sigterm(process))
        assert exit_code(process, signal.SIGTERM, signal.SIGINT) == 0


def test_an_unsupported_vehicle_ends_it_with_the_name(tmp_path):
    rover, mission = short_hop(Copter, tmp_path)
    rover.frame, wire = 10, UdpCaller(tmp_path)
    with Live(rover, wire), started(mission, "--connect", wire.address) as process:
        assert exit_code(process) == 2
    assert "system 1 is a MAV_TYPE_GROUND_ROVER" in process.log()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "required: --connect"),
        (["--connect", "/none", "--system", "0"], "system is '0'; allowed: a whole number from 1"),
        (["--connect", "/none", "--penalty-name", "RADAR_WARNING"], "1 to 10 ASCII characters"),
        (["--connect", "/none", "--memory", "field.mem"], "field.mem: a memory file needs `origin"),
    ],
)
def test_wrong_options_are_named(words, message, tmp_path):
    _, mission = short_hop(Copter, tmp_path, origin=None)
    with started(mission, *words) as process:
        assert exit_code(process) == 2
    assert message in process.log()
