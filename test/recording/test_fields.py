from minimax_nav import Command, Status
from minimax_nav.recording.fields import to_command
from minimax_nav.ros.messages import to_answer

PLAIN = Command(0.1, 2.0, Status.FLYING)
FILTERED = PLAIN._replace(filtered=True, warning="it brakes less hard")


def test_a_command_survives_its_topic():
    assert [to_command(to_answer(1.0, each)) for each in (PLAIN, FILTERED)] == [PLAIN, FILTERED]


def test_a_command_of_an_earlier_release_is_read_as_unfiltered():
    answer = to_answer(1.0, FILTERED)
    (status,) = answer.status
    status.values = [pair for pair in status.values if pair.key not in ("filtered", "warning")]
    assert to_command(answer) == PLAIN
