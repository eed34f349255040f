"""Serial, UDP and TCP connections that never block, and that open again when they break.

pymavlink's own connections sleep while they reconnect, which would stall the setpoints.
"""

import errno
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from minimax_nav.errors import InputError

log = logging.getLogger(__name__)

RETRY = 1.0  # seconds between tries to open
SILENCE = 5.0  # seconds after which a stream counts as broken: a pulled cable raises no error
MAX_READS = 256  # a flood must not hold up the setpoints
_ALLOWED = "the path of a serial device, udpin:HOST:PORT, udpout:HOST:PORT or tcp:HOST:PORT"


class Port:
    """`udpin` (or `udp`) listens and `udpout` calls, as in pymavlink and MAVProxy."""

    def __init__(self, address: str, baud: int, now: float) -> None:
        self.address, self._baud = address, baud
        self._scheme, self._family, self._place = _resolve(address)
        self._handle: Any = None
        self._sender: Any = None
        self._peer: Any = None
        self._problem = ""
        self._tried = self._heard = now
        try:
            self._open()
        except (OSError, ValueError) as cause:
            # A device may be plugged in later, but a taken port or a wrong file will stay so.
            if getattr(cause, "errno", None) not in (errno.ENOENT, errno.ENETUNREACH):
                raise InputError(f"connect: cannot open {address}: {_why(cause)}") from None
            self._broke(cause)

    def fileno(self) -> int | None:
        return None if self._handle is None else int(self._handle.fileno())

    def read(self, now: float) -> Iterator[bytes]:
        """What has arrived. Call it often, since it also reopens the connection."""
        try:
            if self._handle is None and now - self._tried >= RETRY:
                self._tried = self._heard = now
                self._open()
            for _ in range(MAX_READS):
                if self._handle is None or not (data := self._receive()):
                    break
                self._heard, self._problem = now, ""
                yield data
            if self._scheme == "tcp" and self._handle and now - self._heard > SILENCE:
                raise TimeoutError("it has gone silent")
        except OSError as cause:
            self._broke(cause)

    def answer_sender(self) -> None:
        """Send to whoever sent the last datagram. Others may be sending to the same port."""
        self._peer = self._sender

    def write(self, data: bytes) -> None:
        """Send now or never: a queued setpoint is a stale one. `read` reports what is broken."""
        if self._handle is None:
            return
        with suppress(OSError):
            if self._scheme == "serial":
                os.write(self._handle.fileno(), data)
            elif self._scheme != "udpin":
                self._handle.send(data)
            elif self._peer:
                self._handle.sendto(data, self._peer)

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle is not None:
            handle.close()

    def _open(self) -> None:
        if self._scheme == "serial":
            from serial import Serial

            self._handle = Serial(self.address, self._baud, timeout=0, exclusive=True)
            return
        kind = socket.SOCK_STREAM if self._scheme == "tcp" else socket.SOCK_DGRAM
        handle = socket.socket(self._family, kind)
        try:
            handle.setblocking(False)
            if self._scheme == "tcp":
                handle.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(BlockingIOError, ConnectionRefusedError):
                (handle.bind if self._scheme == "udpin" else handle.connect)(self._place)
        except OSError:
            handle.close()
            raise
        self._handle = handle

    def _receive(self) -> bytes:
        if self._scheme == "serial":
            return bytes(self._handle.read(4096))
        try:
            data, self._sender = self._handle.recvfrom(65536)
        except BlockingIOError:
            return b""
        if not data and self._scheme == "tcp":
            raise ConnectionError("it is closed")
        return bytes(data)

    def _broke(self, cause: Exception) -> None:
        self.close()
        if not self._problem:
            self._problem = _why(cause)
            log.warning("%s: %s; trying again every second", self.address, self._problem)


def _why(cause: Exception) -> str:
    number = getattr(cause, "errno", None)
    if number == errno.EAGAIN:
        return "another program has it open"
    return os.strerror(number) if number else str(cause)


def _resolve(address: str) -> tuple[str, int, Any]:
    """The scheme, socket family and socket address. A host name is looked up once, here."""
    if address.startswith(("/", "./")):
        return "serial", 0, None
    scheme, _, rest = address.partition(":")
    scheme = "udpin" if scheme.lower() == "udp" else scheme.lower()
    try:
        parts = urlsplit("//" + rest)
        if scheme not in ("udpin", "udpout", "tcp") or not (parts.hostname and parts.port):
            raise ValueError
        found = socket.getaddrinfo(parts.hostname, parts.port, type=socket.SOCK_DGRAM)
    except ValueError:
        raise InputError(f"connect is {address!r}; allowed: {_ALLOWED}") from None
    except socket.gaierror as cause:
        raise InputError(f"connect is {address!r}, whose host is unknown: {cause}") from None
    # Autopilots speak IPv4, so `localhost` must not turn into ::1.
    family, _, _, _, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return scheme, family, place
