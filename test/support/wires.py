"""The autopilot's end of a real UDP, TCP or serial connection, all on this machine."""

import os
import random
import socket
import threading
import time
import tty
from contextlib import AbstractContextManager, suppress

DEADLINE = 120  # seconds; enough for a cold compile on a busy machine


def wait_until(condition):
    end = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < end, "the wait timed out"
        time.sleep(0.01)


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class UdpCaller:
    """Sends to a link that listens."""

    def __init__(self, folder):
        self.place = "127.0.0.1", free_port(socket.SOCK_DGRAM)
        self.address = f"udpin:127.0.0.1:{self.place[1]}"

    def plug(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)

    def unplug(self):
        self.socket.close()

    def send(self, data):
        self.socket.sendto(data, self.place)

    def receive(self):
        return self.socket.recv(65536)


class UdpListener(UdpCaller):
    def __init__(self, folder):
        self.place, self.home = None, ("127.0.0.1", free_port(socket.SOCK_DGRAM))
        self.address = f"udpout:127.0.0.1:{self.home[1]}"

    def plug(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(self.home)
        self.socket.setblocking(False)

    def send(self, data):
        if self.place:
            super().send(data)

    def receive(self):
        data, self.place = self.socket.recvfrom(65536)
        return data


class Tcp:
    def __init__(self, folder):
        self.home = "127.0.0.1", free_port(socket.SOCK_STREAM)
        self.address = f"tcp:127.0.0.1:{self.home[1]}"

    def plug(self):
        self.server, self.client = socket.create_server(self.home), None
        self.server.setblocking(False)

    def unplug(self):
        self.server.close()
        if self.client:
            self.client.close()

    def send(self, data):
        if self.client:
            self.client.send(data)

    def receive(self):
        with suppress(BlockingIOError):
            client, _ = self.server.accept()
            client.setblocking(False)
            if self.client:
                self.client.close()
            self.client = client
        return self.client.recv(65536) if self.client else b""


class Serial:
    """A pseudo-terminal behind a name that comes and goes, as udev's do."""

    def __init__(self, folder):
        self.device = folder / "ttyAutopilot"
        self.address = str(self.device)

    def plug(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        os.set_blocking(self.master, False)
        self.device.symlink_to(os.ttyname(self.slave))

    def unplug(self):
        self.device.unlink()
        os.close(self.master)
        os.close(self.slave)

    def send(self, data):
        os.write(self.master, data)

    def receive(self):
        return os.read(self.master, 4096)


class Live(AbstractContextManager):
    """Flies a test autopilot on a wire in real time, on a thread of its own."""

    def __init__(self, autopilot, wire, loss=0.0):
        self.autopilot, self.wire, self.loss = autopilot, wire, loss
        self.plugged, self._running = True, True
        self._thread = threading.Thread(target=self._fly)
        wire.plug()
        self._thread.start()

    def __exit__(self, *_):
        self._running = False
        self._thread.join()

    def pull_cable(self, seconds):
        self.plugged, back = False, self.autopilot.time + seconds
        wait_until(lambda: self.autopilot.time > back)
        self.plugged = True

    def hand_over(self):
        """The pilot tries until the autopilot agrees."""
        wait_until(
            lambda: self.autopilot.hand_over() or self.autopilot.mode == self.autopilot.GUIDED
        )

    def _fly(self):
        chance, plugged = random.Random(0), True
        while self._running:
            # Its clock stops with the thread, so that a busy machine trips none of its time-outs.
            time.sleep(0.02)
            if plugged != self.plugged:
                plugged = not plugged
                self.wire.plug() if plugged else self.wire.unplug()
            with suppress(OSError):
                while plugged and (data := self.wire.receive()):
                    if chance.random() >= self.loss:
                        self.autopilot.receive(data)
            for packet in self.autopilot.advance(0.02):
                with suppress(OSError):
                    if plugged and chance.random() >= self.loss:
                        self.wire.send(packet)
        if plugged:
            self.wire.unplug()
