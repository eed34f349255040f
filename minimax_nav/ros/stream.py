"""The steady stream of velocity setpoints on `cmd_vel`."""

import threading
from time import monotonic, sleep

from geometry_msgs.msg import TwistStamped

from minimax_nav.guidance.command import Command
from minimax_nav.ros.messages import RELIABLE
from minimax_nav.ros.wiring import Wiring

PATIENCE = 0.5  # seconds that a command stays good without being offered again
LAST_STOPS = 3  # an autopilot's subscription is best effort, so one could be lost
LAST_STOP_GAP = 0.02  # seconds


class Stream:
    """Publishes from a thread of its own, so that no slow callback leaves a gap.

    If the callbacks hang, it sends stops: a stream that outlived them would defeat the
    autopilot's own timeout.
    """

    def __init__(self, wiring: Wiring, rate: float) -> None:
        self._wiring, self._period = wiring, 1 / rate
        self._publisher = wiring.publisher(TwistStamped, "cmd_vel", RELIABLE)
        self._message = TwistStamped()
        self._offer: tuple[Command | None, float] = None, 0.0
        self._moving = self._running = False
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None

    def offer(self, now: float, command: Command) -> None:
        """Setting off and stopping go out at once; a turn goes with the next setpoint."""
        self._offer = command, now + PATIENCE
        if self._moving != (command.speed > 0):
            self._moving = not self._moving
            self._wake.set()

    def start(self) -> None:
        self._offer, self._running = (None, 0.0), True
        self._thread = threading.Thread(target=self._run, name="cmd_vel", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if self._thread is None:
            return
        self._running = False
        self._wake.set()
        self._thread.join()
        self._thread = None
        for _ in range(LAST_STOPS):
            self._publish(0.0, 0.0)
            sleep(LAST_STOP_GAP)

    def _run(self) -> None:
        due = monotonic()
        while self._running:
            (command, good_until), now = self._offer, monotonic()
            moving = command is not None and command.speed > 0 and now <= good_until
            self._publish(*(command.velocity if command and moving else (0.0, 0.0)))
            if now >= due:
                due = max(due, now - self._period / 2) + self._period
            if self._wake.wait(due - monotonic()):
                self._wake.clear()

    def _publish(self, east: float, north: float) -> None:
        message = self._message
        message.header = self._wiring.header()
        message.twist.linear.x, message.twist.linear.y = east, north
        self._publisher.publish(message)
