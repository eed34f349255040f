import math
import random
from itertools import pairwise

import pytest
from support.autopilot import IN_AIR, ON_GROUND, TAKING_OFF, Copter, Plane, Px4, fence_circle
from support.link_bench import Bench
from support.tables import assert_documented

from minimax_nav import Hold, Status
from minimax_nav.guidance.feed import Stepped
from minimax_nav.mavlink.channel import mav
from minimax_nav.mavlink.firmware import UnsupportedVehicle
from minimax_nav.mavlink.settings import LinkSettings

EVERY = pytest.mark.parametrize("kind", [Copter, Px4, Plane])


def start(kind, **options):
    scale = 10 if kind is Plane else 1
    return kind(-70 * scale, -40 * scale, **options)


@EVERY
@pytest.mark.parametrize("loss", [0, 0.2])
def test_it_arrives_round_a_radar_and_leaves_the_vehicle_safe(kind, loss):
    scale = 10 if kind is Plane else 1
    autopilot = start(kind, radars=[(0, 0, 18 * scale)])
    bench = Bench(autopilot, loss=loss).engage().arrive()
    assert bench.to_goal < 9 * scale
    assert 0 < autopilot.exposure < 20 * scale / bench.mission.speed * 3
    bench.run(60)
    assert bench.to_goal < (260 if kind is Plane else 10)
    assert autopilot.mode == (Plane.LOITER if kind is Plane else kind.GUIDED)
    assert kind is Plane or autopilot.speed < 0.01
    assert autopilot.violations == []


@EVERY
def test_it_never_arms_takes_off_or_changes_the_mode(kind):
    autopilot = start(kind)
    autopilot.armed, autopilot.landed = False, ON_GROUND
    bench = Bench(autopilot)
    stages = [
        ({}, "the mode is not"),
        ({"mode": kind.GUIDED}, "not armed"),
        ({"armed": True}, "taking off"),
        ({"landed": TAKING_OFF}, "taking off"),
    ]
    for changes, cause in stages:
        vars(autopilot).update(changes)
        bench.run(5)
        assert bench.command.hold is Hold.NOT_ENGAGED
        assert cause in bench.command.reason
    assert {message.command for message in autopilot.messages("COMMAND_LONG")} == {511}
    assert autopilot.messages("COMMAND_INT") == autopilot.violations == []
    setpoints = autopilot.messages("SET_POSITION_TARGET_LOCAL_NED")
    assert {(m.vx, m.vy, m.vz) for m in setpoints} == ({(0, 0, 0)} if kind is Px4 else set())
    autopilot.landed = IN_AIR
    assert bench.run(1, lambda: bench.command.status is Status.FLYING)


@EVERY
@pytest.mark.parametrize("seconds", [2, 20])
def test_after_a_cut_link_it_holds_and_then_flies_on(kind, seconds):
    bench = Bench(start(kind)).engage()
    bench.run(5)
    bench.uplink = bench.downlink = False
    bench.run(seconds)
    assert bench.command.hold is Hold.STALE_POSE
    if kind is not Plane and seconds > 5:
        assert bench.autopilot.speed == 0
    bench.uplink = bench.downlink = True
    bench.engage().arrive()


@EVERY
def test_it_asks_again_for_its_streams_after_the_autopilot_restarts(kind):
    bench = Bench(start(kind)).engage()
    bench.autopilot.reboot(origin=(30, 30))
    bench.autopilot.take_over()
    assert bench.run(2, lambda: bench.command.hold is Hold.NOT_ENGAGED)
    assert bench.run(3, lambda: bench.runtime.feed.ages(bench.autopilot.time).pose < 0.1)
    bench.engage().arrive()


def test_a_refused_stream_is_named_once_and_the_vehicle_stays_put(caplog):
    bench = Bench(start(Copter))
    bench.autopilot.refused_streams = {33}
    bench.autopilot.hand_over()
    bench.run(25)
    assert caplog.text.count("refused to stream GLOBAL_POSITION_INT: MAV_RESULT_DENIED") == 1
    assert (bench.command.reason, bench.autopilot.speed) == ("waiting: no pose yet", 0)


def test_while_the_pilot_flies_zones_are_learned_and_nothing_is_sent():
    copter = start(Copter, radars=[(-70, 0, 10)])
    bench = Bench(copter).engage()
    bench.run(1)
    copter.take_over()
    copter.stick = (5, 0, -0.5)
    bench.run(0.5)
    sent = len(copter.messages("SET_POSITION_TARGET_LOCAL_NED"))
    bench.run(14)
    copter.stick = (0, 0, 0)
    assert len(copter.messages("SET_POSITION_TARGET_LOCAL_NED")) == sent
    assert bench.navigator.sensed().max() == 1
    bench.engage().arrive()
    assert copter.altitude == pytest.approx(37.3, abs=0.5)


def test_choosing_guided_again_after_arrival_starts_a_new_flight():
    bench = Bench(start(Copter)).engage().arrive()
    bench.autopilot.take_over()
    bench.autopilot.stick = (0, -8, 0)
    bench.run(10)
    bench.autopilot.stick = (0, 0, 0)
    assert bench.to_goal > 40
    assert bench.engage().arrive().to_goal < 9


def test_other_vehicles_sensors_and_noise_on_the_wire_are_ignored(caplog):
    ours, other = start(Copter, system=7), Plane(system=1, radars=[(0, 0, 1e6)])
    other.intervals |= {33: 0.1, 245: 0.1}
    other.hand_over()
    bench, noise = Bench(ours, settings={"system": 7}), random.Random(0)

    def crosstalk():
        packets = other.advance(0.05)
        ours.sensor.named_value_float_send(0, b"BATTERY", 1.0)
        if noise.random() < 0.02:
            packets.append(noise.randbytes(40))
        for packet in packets:
            bench.link.receive(ours.time, packet)
        return bench.command.status is Status.ARRIVED

    crosstalk()
    ours.hand_over()
    assert bench.run(100, crosstalk)
    assert bench.to_goal < 9
    assert bench.navigator.sensed().max() == 0
    assert "ignoring system 1: `system` is 7" in caplog.text
    assert {(m.get_srcSystem(), m.get_srcComponent()) for _, m in ours.heard} == {(7, 191)}


@pytest.mark.parametrize(
    ("kind", "frame", "firmware", "name"),
    [
        (Copter, 10, 3, "MAV_TYPE_GROUND_ROVER on MAV_AUTOPILOT_ARDUPILOTMEGA"),
        (Px4, 1, 12, "MAV_TYPE_FIXED_WING on MAV_AUTOPILOT_PX4"),
        (Copter, 2, 9, "MAV_TYPE_QUADROTOR on MAV_AUTOPILOT_PPZ"),
        (Copter, 200, 3, "MAV_TYPE 200"),
    ],
)
def test_an_unsupported_vehicle_is_refused_by_name(kind, frame, firmware, name):
    autopilot = kind()
    autopilot.frame, autopilot.FIRMWARE = frame, firmware
    with pytest.raises(UnsupportedVehicle, match=name):
        Bench(autopilot).run(2)
    assert autopilot.heard == []


def test_dbm_reach_the_navigator_as_they_are_if_the_mission_has_a_threshold():
    copter = start(Copter)
    copter.penalty = lambda: -85.25
    bench = Bench(copter, sensor={"threshold": -70})
    bench.run(3)
    assert {call.penalty for call in bench.calls} - {None} == {-85.25}


def test_dbm_with_no_threshold_are_named_to_the_pilot_with_no_number_cut_short():
    copter, sent = start(Copter), []
    copter.penalty = lambda: -85.25
    receive, copter.receive = copter.receive, lambda data: (sent.append(data), receive(data))
    bench = Bench(copter)
    bench.run(3)
    copter.hand_over()
    bench.run(3)
    assert bench.command.reason.endswith("set the mission's sensor.threshold")
    messages = mav.MAVLink(None).parse_buffer(b"".join(sent))
    texts = [message.text for message in messages if message.get_type() == "STATUSTEXT"]
    assert texts[-1] == "nav: stale penalty: the reading is -85.25"


def test_a_penalty_of_another_name_and_from_the_autopilot_itself_is_paired_by_stamp():
    copter = start(Copter)
    copter.sensor_on = False
    bench = Bench(copter, settings={"penalty_name": "RWR"})
    bench.run(3)
    copter.out.named_value_float_send(copter.boot_ms - 1000, b"RWR", 0.5)
    copter.east += 0.5
    bench.run(0.1)
    (reading,) = [call for call in bench.calls if not isinstance(call, Stepped)]
    assert reading == pytest.approx((-70, -40, 0.5), abs=0.02)


@pytest.mark.parametrize("kind", [Copter, Px4])
def test_setpoints_stream_at_20_hz_with_slow_positions_and_in_every_hold(kind):
    bench = Bench(start(kind), sample_time=1).engage()
    begun = bench.autopilot.time
    bench.autopilot.refused_streams = {33}
    bench.autopilot.intervals[33] = 1.0
    bench.run(5)
    assert bench.command.status is Status.FLYING
    bench.downlink = False
    bench.run(10)
    times = [t for t, m in bench.autopilot.heard if m.get_msgId() == 84 and t > begun]
    assert max(later - earlier for earlier, later in pairwise(times)) < 0.051
    assert math.isclose(times[-1], begun + 15)


def test_the_ground_station_is_told_of_each_change():
    bench = Bench(start(Copter)).engage().arrive()
    bench.run(2)
    lines = [message.text for message in bench.autopilot.messages("STATUSTEXT")]
    assert lines == ["nav: not engaged: the mode is not GUIDED", "nav: flying", "nav: arrived"]


def scramble(packet, autopilot, chance):
    """The same message with a right checksum, and one field at an extreme."""
    (message,) = autopilot.sensor.parse_buffer(packet)
    name, kind = chance.choice(list(zip(message.fieldnames, message.fieldtypes, strict=True)))
    if isinstance(getattr(message, name), list):
        return packet
    if kind == "float":
        setattr(message, name, chance.choice([math.nan, math.inf, -math.inf, 3e38, -1.0, 0.0]))
    elif "int" in kind and message.get_type() not in ("HEARTBEAT", "COMMAND_ACK"):
        bits = int(kind.strip("uint_")) - (kind[0] != "u")
        setattr(message, name, chance.choice([0, 1, 2**bits - 1]))
    return message.pack(autopilot.out)


@EVERY
@pytest.mark.parametrize("origin", [{}, {"origin": None}], ids=str)
def test_wild_values_from_the_autopilot_give_no_crash_and_no_wild_setpoint(kind, origin):
    autopilot, chance = start(kind), random.Random(0)
    autopilot.fence = fence_circle(5004, 0, 60, 10)
    autopilot.parameters |= {"FENCE_ENABLE": 1, "FENCE_RADIUS": 5000, "GF_MAX_HOR_DIST": 5000}
    bench, drain = Bench(autopilot, **origin).engage(), autopilot.drain
    autopilot.drain = lambda: [
        scramble(packet, autopilot, chance) if chance.random() < 0.2 else packet
        for packet in drain()
    ]
    bench.run(120)
    assert autopilot.violations == []
    assert abs(autopilot.altitude - 30) < 3
    autopilot.drain = drain
    autopilot.take_over()
    vars(autopilot).update(east=start(kind).east, north=start(kind).north)
    bench.engage().arrive()


def test_the_manual_lists_the_settings_as_they_are():
    assert_documented("mavlink.md", LinkSettings)
