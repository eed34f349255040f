import math

import pytest

from minimax_nav.guidance.command import WAITING, Command, Status
from minimax_nav.recording.comparison import Replayed, compare
from minimax_nav.recording.recording import Sent


def flying(headings, period=1.0):
    return [
        Replayed(n * period, 100.0 + n, Command(heading, 5.0, Status.FLYING))
        for n, heading in enumerate(headings)
    ]


def differing(sent, replayed):
    return [pair.sent for pair in compare(sent, replayed).differences]


@pytest.mark.parametrize(
    "sent", [Sent(0, 0.001, 5), Sent(0, 0.0, 5.1), Sent(0, None, 0), Sent(0, math.inf, 5)]
)
def test_another_heading_or_speed_or_a_stop_differs(sent):
    assert differing([sent], flying([0.0])) == [sent]


def test_headings_a_whole_turn_apart_are_the_same():
    assert not differing([Sent(0, -math.pi)], flying([math.pi]))


def test_a_stamped_command_must_answer_its_own_pose_however_late_it_is_logged():
    right, wrong = Sent(60, 0.2, 5, stamp=101), Sent(1, 0.2, 5, stamp=102)
    assert differing([right, wrong], flying([0.1, 0.2, 0.3])) == [wrong]


def test_a_command_for_a_pose_that_was_not_recorded_is_not_compared():
    assert compare([Sent(0, 0.7, 5, stamp=99)], flying([0.1])).compared == 0


def test_a_heading_that_was_right_a_second_before_differs():
    assert differing([Sent(2.0, 0.1)], flying([0.1, 0.2, 0.3])) == [Sent(2.0, 0.1)]


def test_headings_may_be_missing_but_not_out_of_order():
    replayed = flying([0.1, 0.2, 0.3, 0.4], period=0.001)
    assert not differing([Sent(0.01, 0.1), Sent(0.01, 0.4)], replayed)
    assert differing([Sent(0.01, 0.4), Sent(0.01, 0.1)], replayed) == [Sent(0.01, 0.1)]


def test_the_first_difference_is_described():
    text = str(compare([Sent(1.5, math.pi / 2), Sent(2, 0.0)], [Replayed(0, 1, WAITING)]))
    assert "2 of 2" in text
    assert "1.50 s into the recording: heading 90.000° was recorded" in text
    assert "a stop (waiting: no pose yet)" in text


def test_a_heading_during_a_hold_differs_only_for_a_vehicle_that_can_stop():
    held = Replayed(0, 1, WAITING)
    assert differing([Sent(0, 0.3)], [held])
    assert not differing([Sent(0, 0.3)], [held._replace(can_stop=False)])
    assert differing([Sent(0, 0.3, 5)], [held._replace(can_stop=False)])
