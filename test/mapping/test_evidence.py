import itertools
import math
import tracemalloc

import numpy as np
import pytest

from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.mapping import memory as memory_module
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.memory import MemoryMismatch
from minimax_nav.mapping.passes import Pass
from minimax_nav.mapping.share import KEPT
from minimax_nav.mission.mission import Area, Goal, Mission, Origin
from minimax_nav.mission.sensor import Sensor

NOON, HOUR = 1.8e9, 3600.0
MISSION = Mission(Area((0, 1000), (0, 1000)), Goal(90, 90, 5), 20)  # cells of 12.5 m
PLACED = MISSION.changed(origin=Origin(0, 0))


def alarm(time, x=500.0, y=500.0):
    return Pass(x, y, time, 1.0, 1.0, 1.0)


def clear(time, x=500.0, y=500.0):
    return Pass(x, y, time, 0.0, 0.0, 0.0)


def flown(*passes, mission=MISSION, memory=None, epoch=None):
    evidence = Evidence(mission, memory, passes[0].time if epoch is None else epoch)
    for made in passes:
        evidence.add(made)
    return evidence


def sent(evidence):
    return decode(encode(evidence.memory({})), "the message")


def heeded(evidence):
    return evidence.passes().tolist()


def test_passes_with_equal_stamps_all_survive_in_their_order():
    passes = [clear(NOON, 900), alarm(NOON), clear(NOON), clear(NOON), alarm(NOON, 10)]
    assert heeded(flown(*passes)) == passes
    assert heeded(Evidence(MISSION, sent(flown(*passes)), NOON)) == passes


def test_a_cell_keeps_its_latest_passes_on_a_lattice_that_ignores_the_area():
    shifted = MISSION.changed(area=Area((5, 1005), (5, 1005)))
    beside, inside = alarm(0.0, 12.4), [clear(1.0 + n, 12.6 + n) for n in range(12)]
    assert heeded(flown(beside, *inside, mission=shifted)) == [beside, *inside[-KEPT:]]


def test_what_it_holds_does_not_grow_with_the_time_flown():
    evidence, held = Evidence(MISSION, None, 0.0), []
    tracemalloc.start()
    try:
        for lap in range(6):
            for n in range(4096):
                evidence.add(clear(lap * 4096.0 + n, n % 64 * 12.5))
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[-1] - held[1] < 50_000  # one lap's passes are 229 kB
    assert evidence.memory({}).pass_count == 64 * KEPT


def test_a_snapshot_never_changes():
    evidence, drift = flown(alarm(NOON)), np.zeros(2)
    snapshot = evidence.memory({"drift": drift})
    before, drift[:] = encode(snapshot), 1
    evidence.add(clear(NOON + 1))
    evidence.passes()["x"] = 0
    assert encode(snapshot) == before
    assert not snapshot.shares[0].rows.flags.writeable


def test_the_id_repeats_in_a_replay_is_inherited_and_is_never_a_known_peers():
    first = sent(flown(alarm(NOON)))
    assert encode(sent(flown(alarm(NOON)))) == encode(first)
    assert sent(flown(alarm(NOON, 1))).vehicle_id != first.vehicle_id
    assert sent(flown(clear(NOON + 9), memory=first)).vehicle_id == first.vehicle_id
    second = Evidence(MISSION, None, NOON)
    second.absorb(first, NOON)
    second.add(alarm(NOON))
    assert heeded(second) == [alarm(NOON)] * 2


def test_an_echo_of_our_passes_is_no_news_even_after_they_are_pushed_out():
    ours, peer = flown(alarm(NOON)), flown(clear(NOON, 1))
    peer.absorb(sent(ours), NOON)
    assert ours.absorb(sent(peer), NOON).tolist() == [clear(NOON, 1)]
    for n in range(1, KEPT + 1):
        ours.add(clear(NOON + n))
        revision, before = ours.revision, encode(sent(ours))
        assert len(ours.absorb(sent(peer), NOON + n)) == 0
        assert (ours.revision, encode(sent(ours))) == (revision, before)


@pytest.mark.parametrize("seed", range(5))
def test_neither_the_order_of_absorbing_nor_a_restart_changes_the_passes(seed):
    random = np.random.default_rng(seed)

    def survey(epoch, mission=PLACED):
        places = random.uniform(0, 30, (60, 2)).tolist()
        passes = [random.choice([alarm, clear])(epoch + n // 3, *xy) for n, xy in enumerate(places)]
        return sent(flown(*passes[:20], mission=mission)), sent(flown(*passes, mission=mission))

    own, now, results = survey(NOON)[1], NOON + 30, set()
    elsewhere = MISSION.changed(origin=Origin(0, 0.001), sensor=Sensor(-70.0))
    peers = [*survey(NOON), survey(NOON + 30, elsewhere)[1], survey(NOON + HOUR)[1]]
    for order in itertools.permutations(peers):
        evidence = Evidence(PLACED, own, now)
        for memory in (*order, order[0]):
            evidence.absorb(memory, now)
        restarted = Evidence(PLACED, sent(evidence), now)
        results |= {evidence.passes().tobytes(), restarted.passes().tobytes()}
    assert len(results) == 1


def test_newer_clear_passes_come_after_an_older_detection_whoever_made_them():
    clears = [clear(NOON + 600 + 90 * n) for n in range(5)]
    older, newer = sent(flown(alarm(NOON))), sent(flown(*clears))
    for memory in (older.merged(newer), newer.merged(older)):
        assert heeded(Evidence(MISSION, memory, NOON + 1100)) == [alarm(NOON), *clears]


def test_passes_outside_a_moved_area_are_kept():
    small = MISSION.changed(area=Area((11, 100), (0, 100)))
    memory = sent(flown(clear(NOON + 1, 50, 50), mission=small, memory=sent(flown(alarm(NOON)))))
    for mission in (small, MISSION):
        assert heeded(Evidence(mission, memory, NOON + 1)) == [alarm(NOON), clear(NOON + 1, 50, 50)]


def test_under_another_origin_a_pass_stays_on_its_ground_and_is_stored_as_it_was():
    memory = sent(flown(alarm(NOON, 500, 20), mission=PLACED))
    moved = Evidence(MISSION.changed(origin=Origin(0, 0.01)), memory, NOON)
    east = 6_378_137 * math.radians(0.01)  # along the equator
    assert heeded(moved)[0][:2] == pytest.approx((500 - east, 20), abs=1e-3)
    assert sent(moved).shares == memory.shares


def test_another_origin_without_pyproj_says_what_to_install(monkeypatch):
    monkeypatch.setattr(memory_module, "find_spec", lambda _: None)
    memory = sent(flown(alarm(NOON), mission=PLACED))
    assert heeded(Evidence(PLACED, memory, NOON)) == [alarm(NOON)]
    with pytest.raises(MemoryMismatch, match="pip install"):
        Evidence(MISSION.changed(origin=Origin(1, 1)), memory, NOON)


@pytest.mark.parametrize(("ours", "theirs"), [(MISSION, PLACED), (PLACED, MISSION)])
def test_an_origin_on_one_side_only_is_refused_and_nothing_is_taken(ours, theirs):
    memory, evidence = sent(flown(alarm(NOON), mission=theirs)), Evidence(ours, None, NOON)
    for attempt in (lambda: Evidence(ours, memory, NOON), lambda: evidence.absorb(memory, NOON)):
        with pytest.raises(MemoryMismatch, match="metres cannot be matched"):
            attempt()
    assert (heeded(evidence), evidence.revision) == ([], 0)


@pytest.mark.parametrize(
    ("sensor", "level"),
    [(Sensor(-70.0, delay=2), 1), (Sensor(-60.0), math.nan), (Sensor(-70.0, "below"), math.nan)],
)
def test_a_level_holds_only_under_its_own_threshold_and_an_alarm_always(sensor, level):
    memory = sent(flown(alarm(NOON), mission=MISSION.changed(sensor=Sensor(-70.0))))
    (read,) = heeded(Evidence(MISSION.changed(sensor=sensor), memory, NOON))
    np.testing.assert_array_equal(read, alarm(NOON)._replace(level=level))


def test_a_peer_an_hour_ahead_ends_now_and_goes_before_everything_of_ours():
    ours, peer = flown(alarm(NOON)), sent(flown(clear(NOON + HOUR), clear(NOON + HOUR + 10)))
    news = [clear(NOON + 170), clear(NOON + 180)]
    assert ours.absorb(peer, NOON + 180).tolist() == news
    assert heeded(ours) == [*news, alarm(NOON)]
    ours.add(alarm(NOON + 200))
    assert heeded(ours)[2:] == [alarm(NOON), alarm(NOON + 200)]
    assert peer.shares[0] in sent(ours).shares


def test_a_peer_slightly_ahead_keeps_its_turn():
    ours = flown(alarm(NOON))
    ours.absorb(sent(flown(clear(NOON + 100))), NOON + 90)
    assert heeded(ours) == [alarm(NOON), clear(NOON + 90)]


def test_after_a_boot_with_an_unset_clock_our_passes_carry_on_after_the_old():
    evidence = flown(clear(30.0), memory=sent(flown(alarm(NOON - 5), alarm(NOON))), epoch=20.0)
    assert heeded(evidence) == [alarm(15), alarm(20), clear(30)]
    assert heeded(Evidence(MISSION, sent(evidence), 30.0)) == heeded(evidence)
    assert len(evidence.absorb(sent(evidence), 30.0)) == 0
    evidence.add(clear(NOON + HOUR))  # the clock has been set
    assert evidence.passes()["time"].tolist() == [NOON - 5, NOON, NOON + 10, NOON + HOUR]


@pytest.mark.parametrize("ahead", [-HOUR, 0.0, 5.0, HOUR])
def test_twins_from_one_file_lose_nothing_count_nothing_twice_and_age_nothing(ahead):
    start = sent(flown(clear(NOON - 2 * HOUR, 1)))
    ours, twin = flown(alarm(NOON), memory=start), flown(clear(NOON + ahead, 2), memory=start)
    news = []
    for later in (0, 10, 2 * HOUR):
        news += ours.absorb(sent(twin), NOON + later)["x"].tolist()
        twin.absorb(sent(ours), NOON + ahead + later)
        assert alarm(NOON) in heeded(ours)
        assert sorted(ours.passes()["x"]) == sorted(twin.passes()["x"]) == [1, 2, 500]
    assert news == [2]
