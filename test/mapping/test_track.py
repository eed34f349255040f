import pytest

from minimax_nav.mapping.track import Track


def straight(delay, seconds, rate=1):
    """At (3, -4) m/s from the origin."""
    track = Track(delay, longest_wait=2.0)
    for k in range(seconds * rate + 1):
        track.extend(k / rate, 3 * k / rate, -4 * k / rate, joined=k > 0)
    return track


@pytest.mark.parametrize("rate", [1, 50])
@pytest.mark.parametrize("delay", [0.25, 1.0, 2.7, 20.0])
def test_a_reading_is_put_where_the_vehicle_was_one_delay_ago(delay, rate):
    then = 20 - delay
    assert straight(delay, 20, rate).source(60, -80) == pytest.approx((3 * then, -4 * then))


def test_a_reading_for_an_earlier_pose_counts_its_delay_from_that_pose():
    assert straight(1.5, 20).source(54, -72) == pytest.approx((49.5, -66))


def test_the_delay_is_followed_back_round_a_corner_and_through_a_hover():
    track, places = Track(2.5, 2.0), []
    for time, place in enumerate(
        [(0, 0), (10, 0), (20, 0), (20, 10), (20, 10), (20, 10), (20, 10)]
    ):
        track.extend(time, *place, joined=True)
        places.append(track.source(*place))
    assert places == [None, None, None, (5, 0), (15, 0), (20, 5), (20, 10)]


def test_no_reading_is_put_on_the_line_of_a_jump():
    track = straight(1.5, 20)
    places = []
    for time, x in ((21, 500), (22, 510), (23, 520)):
        track.extend(time, x, 0, joined=time > 21)
        places.append(track.source(x, 0))
    assert places == [None, None, (505, 0)]
