"""What PX4 gives of the streams that the link asks for."""

import pytest
from support.autopilot import Px4
from support.link_bench import STEP, Bench

from minimax_nav import Status

# Bytes a second: the port's limit at 57600 baud, and what its mode streams unasked.
TELEMETRY, ONBOARD = (1200, 3500), (2880, 24_000)


def rationed(port):
    px4 = Px4(-70, -40)
    px4.data_rate, px4.other_streams = port
    return px4


@pytest.mark.parametrize("loss", [0, 0.1])
@pytest.mark.parametrize("port", [TELEMETRY, ONBOARD], ids=["telemetry", "onboard"])
def test_on_a_slow_port_the_link_wins_back_its_rate_of_positions(port, loss, caplog):
    px4 = rationed(port)
    bench = Bench(px4, loss=loss)
    bench.run(15)
    assert 0.07 < px4.granted(33, px4.intervals[33]) < 0.13
    assert not bench.engage().run(15, lambda: bench.command.status is not Status.FLYING)
    assert caplog.text.count("raise the baud rate or MAV_n_RATE") == 1


def test_it_does_so_even_when_positions_are_slowed_as_far_as_they_go():
    px4 = rationed((1200, 24_000))
    Bench(px4).run(20)
    assert px4.granted(33, px4.intervals[33]) == pytest.approx(0.1)


def test_the_link_takes_no_more_than_it_needs_once_the_port_has_room():
    px4 = rationed(ONBOARD)
    bench = Bench(px4)
    bench.run(15)
    assert px4.intervals[33] < 0.01
    px4.data_rate = 1e6
    bench.run(15)
    assert STEP < px4.intervals[33] <= 0.1  # the bench can tell no finer


def test_px4_is_asked_for_nothing_that_it_refuses(caplog):
    Bench(Px4(-70, -40)).engage()
    assert [record for record in caplog.records if record.levelname == "WARNING"] == []


def test_a_sensor_on_another_of_px4s_ports_is_heard_without_forwarding():
    px4 = Px4(-70, -40, radars=[(0, 0, 18)])
    px4.sensor_elsewhere = True
    assert Bench(px4).engage().arrive().navigator.sensed().max() == 1
