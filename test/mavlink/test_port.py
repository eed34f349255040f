import itertools
import socket
import time
from contextlib import closing, suppress

import pytest
from support.wires import DEADLINE, Serial, Tcp, UdpCaller, UdpListener

from minimax_nav import InputError
from minimax_nav.mavlink.port import Port


def talk(port, wire, clock, word):
    """Until `word` has crossed in both directions."""
    up, down, end = b"", b"", time.monotonic() + DEADLINE
    while word not in up or word not in down:
        assert time.monotonic() < end
        for data in port.read(next(clock)):
            down += data
            port.answer_sender()
        port.write(word)
        with suppress(OSError):
            wire.send(word)
        with suppress(OSError):
            up += wire.receive()
        time.sleep(0.001)


@pytest.mark.parametrize("kind", [UdpCaller, UdpListener, Tcp, Serial])
def test_a_port_waits_for_the_autopilot_and_reconnects_after_a_cut(kind, tmp_path):
    wire, clock = kind(tmp_path), itertools.count(0, 0.1)
    with closing(Port(wire.address, 57600, 0)) as port:
        for word in (b"\xfd\r\n\x11\x13first", b"second"):
            for _ in range(30):
                port.write(b"lost")
                list(port.read(next(clock)))
            wire.plug()
            talk(port, wire, clock, word)
            wire.unplug()


def test_a_tcp_stream_that_has_gone_silent_is_dialled_again(tmp_path, caplog):
    wire, clock = Tcp(tmp_path), itertools.count(0, 0.001)
    wire.plug()
    with closing(Port(wire.address, 57600, 0)) as port:
        talk(port, wire, clock, b"first")
        first = wire.client
        for now in (1000, 1010):
            list(port.read(now))
        talk(port, wire, itertools.count(1011, 0.001), b"second")
        assert wire.client is not first
    wire.unplug()
    assert "gone silent" in caplog.text


def test_a_listening_port_goes_on_answering_the_autopilot_when_others_send(tmp_path):
    wire = UdpCaller(tmp_path)
    wire.plug()
    with closing(Port(wire.address, 0, 0)) as port, socket.socket(type=socket.SOCK_DGRAM) as sensor:
        talk(port, wire, itertools.count(), b"first")
        sensor.sendto(b"reading", wire.place)
        assert b"reading" in list(port.read(0))
        port.write(b"setpoint")
        wire.socket.settimeout(DEADLINE)
        assert b"setpoint" in iter(wire.receive, None)
    wire.unplug()


@pytest.mark.parametrize(
    "address", ["", "14550", "udpin:14550", "tcp:127.0.0.1", "udp::14550", "tcp:127.0.0.1:99999"]
)
def test_a_wrong_address_is_refused_with_the_forms_allowed(address):
    with pytest.raises(InputError, match="allowed: the path of a serial device, udpin:HOST:PORT"):
        Port(address, 57600, 0)


@pytest.mark.parametrize(("kind", "cause"), [(UdpCaller, "in use"), (Serial, "another program")])
def test_a_second_link_on_one_port_is_refused(kind, cause, tmp_path):
    wire = kind(tmp_path)
    wire.plug()
    with closing(Port(wire.address, 57600, 0)), pytest.raises(InputError, match=cause):
        Port(wire.address, 57600, 0)
    wire.unplug()


def test_an_ordinary_file_is_refused_and_left_alone(tmp_path):
    log = tmp_path / "flight.tlog"
    log.write_bytes(b"log")
    with pytest.raises(InputError, match=r"cannot open .*flight\.tlog"):
        Port(str(log), 57600, 0)
    assert log.read_bytes() == b"log"
