"""From an autopilot's position to the link's setpoint, over UDP on loopback.

The peer is pymavlink's own connection, answering each position with a fixed setpoint.
"""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from types import SimpleNamespace

import numpy as np
from pymavlink import mavutil

from benchmarks.measure import Row
from minimax_nav import Mission, Navigator, Status
from minimax_nav.guidance.feed import Feed
from minimax_nav.mavlink.channel import DEGREE, Message, mav
from minimax_nav.mavlink.session import Session
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.recording.live import live_runtime
from minimax_nav.zones.geo import to_lat_lon

SAMPLES = 1500
INTERVAL = 0.1
ORIGIN = SimpleNamespace(lat=47.39, lon=8.54)
PARAMETERS = {b"WPNAV_ACCEL": 250, b"PSC_JERK_XY": 5, b"ANGLE_MAX": 3000, b"PSC_ANGLE_MAX": 0}


def _mission(side: int) -> Mission:
    return Mission.from_dict(
        {
            "area": {"x": [0, 1000], "y": [0, 1000]},
            "goal": {"x": 950, "y": 950, "radius": 10},
            "speed": 5,
            "sample_time": INTERVAL,
            "grid": [side, side],
            "origin": vars(ORIGIN),
        }
    )


class _Copter:
    """Flies each setpoint for one interval, in GUIDED."""

    def __init__(self) -> None:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            place = probe.getsockname()
        self.address = "udpin:{}:{}".format(*place)
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.connect(place)
        self.socket.setblocking(False)
        self.out = mav.MAVLink(SimpleNamespace(write=self.socket.send), 1, 1)
        self.x = self.y = 50.0
        self.stamp = 0

    def report(self) -> None:
        self.out.heartbeat_send(mav.MAV_TYPE_QUADROTOR, mav.MAV_AUTOPILOT_ARDUPILOTMEGA, 129, 4, 4)
        if not self.stamp:
            for name, value in PARAMETERS.items():
                self.out.param_value_send(name, value, mav.MAV_PARAM_TYPE_REAL32, 1, 0)
        self.stamp += round(INTERVAL * 1000)
        self.out.extended_sys_state_send(0, mav.MAV_LANDED_STATE_IN_AIR)
        self.out.named_value_float_send(self.stamp, b"PENALTY", 0.0)

    def position(self) -> bytes:
        lat, lon = (round(angle * DEGREE) for angle in to_lat_lon(ORIGIN, self.x, self.y))
        message = self.out.global_position_int_encode(self.stamp, lat, lon, 0, 0, 0, 0, 0, 0)
        return bytes(message.pack(self.out))

    def setpoints(self) -> list[Message]:
        heard: list[Message] = []
        try:
            while True:
                heard += self.out.parse_buffer(self.socket.recv(1024)) or []
        except BlockingIOError:
            return [m for m in heard if m.get_type() == "SET_POSITION_TARGET_LOCAL_NED"]

    def latencies(self, serve: Callable[[], object]) -> np.ndarray:
        times = []
        for _ in range(SAMPLES):
            self.report()
            serve()
            self.setpoints()
            packet, start = self.position(), time.perf_counter()
            self.socket.send(packet)
            serve()
            times.append(time.perf_counter() - start)
            setpoint = self.setpoints()[-1]
            self.x, self.y = self.x + setpoint.vy * INTERVAL, self.y + setpoint.vx * INTERVAL
        self.socket.close()
        assert min(self.x, self.y) > 400, "it did not fly towards the goal"
        return np.array(times)


def _echo() -> np.ndarray:
    copter = _Copter()
    with closing(mavutil.mavlink_connection(copter.address)) as link:

        def serve() -> None:
            while message := link.recv_msg():
                if message.get_type() == "GLOBAL_POSITION_INT":
                    link.mav.set_position_target_local_ned_send(
                        0, 1, 1, 1, 2503, 0, 0, 0, 3.5, 3.5, 0, 0, 0, 0, 0, 0
                    )

        return copter.latencies(serve)


def _link(side: int) -> np.ndarray:
    copter = _Copter()
    settings = LinkSettings(copter.address, fence=False)
    with live_runtime(_mission(side)) as runtime, closing(Session(runtime, settings)) as session:
        return copter.latencies(session.poll)


def _feed_overhead() -> float:
    """What pairing a pose with its reading adds to the navigator's step."""
    fed, direct = Feed(Navigator(_mission(20))), Navigator(_mission(20))
    x, y, extra = 50.0, 50.0, []
    for count in range(1, SAMPLES):
        now, start = count * INTERVAL, time.perf_counter()
        fed.pose(now, now, x, y)
        answer = fed.penalty(now, now, 0.0)
        middle = time.perf_counter()
        command = direct.step(now, x, y, 0.0)
        extra.append(2 * middle - start - time.perf_counter())
        assert answer == command and command.status is Status.FLYING
        x, y = x + command.velocity[0] * INTERVAL, y + command.velocity[1] * INTERVAL
    return float(np.median(extra))


def run() -> Iterator[Row]:
    echo = _echo()
    for side in (20, 200):
        ours = _link(side)
        for name, share in (("median", 50), ("p99", 99)):
            yield Row(
                f"MAVLink position to setpoint, {side}x{side}, {name}",
                float(np.percentile(ours, share)),
                peer_name="pymavlink echo",
                peer=float(np.percentile(echo, share)),
            )
    yield Row("The feed's own share of a step, median", _feed_overhead())
