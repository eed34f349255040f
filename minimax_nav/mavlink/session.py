"""The link on a real connection and a real clock."""

import logging
import select
import time
from os import PathLike

from minimax_nav.errors import InputError
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink.firmware import UnsupportedVehicle
from minimax_nav.mavlink.link import Link
from minimax_nav.mavlink.port import Port
from minimax_nav.mavlink.sensor import Sensor
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission

log = logging.getLogger(__name__)

LONGEST_WAIT = 0.05  # seconds; time-outs are noticed this promptly
STOP_WAIT = 8.0  # seconds; a service manager may kill after 10, and the memory is still to be saved


def check_memory_is_placed(mission: Mission, path: str | PathLike[str] | None) -> None:
    if path and mission.origin is None:
        raise InputError(
            f"{path}: a memory file needs `origin: {{lat, lon}}` in the mission. The autopilot's "
            "own origin differs at every boot, which would move the learned zones"
        )


class Session:
    def __init__(self, runtime: Runtime, settings: LinkSettings, senses: bool = True) -> None:
        """Unless it `senses`, the runtime gets its readings from elsewhere."""
        sensor = Sensor(settings, runtime.mission) if senses else None
        self._port = Port(settings.connect, settings.baud, time.monotonic())
        self.link = Link(runtime, settings, sensor, self._port.write)

    def wait(self) -> None:
        """Sleep until something arrives or is due. It does not touch the navigator."""
        timeout = min(max(self.link.due - time.monotonic(), 0), LONGEST_WAIT)
        descriptor = self._port.fileno()
        select.select([] if descriptor is None else [descriptor], [], [], timeout)

    def poll(self) -> float:
        """Handle all that has arrived or is due, and return the time."""
        now = time.monotonic()
        for data in self._port.read(now):
            if self.link.receive(now, data):
                self._port.answer_sender()
        self.link.tick(now)
        return now

    def close(self) -> None:
        """Stop the vehicle, if the link is steering it, and then hang up."""
        self.link.stop()
        deadline = time.monotonic() + STOP_WAIT
        try:
            while not self.link.is_safe(now := self.poll()):
                if now > deadline:
                    log.error("the plane has not confirmed a circle, and may fly on: take it over")
                    break
                self.wait()
        except UnsupportedVehicle:
            pass  # it was never steered, so there is nothing to stop
        finally:
            self._port.close()
