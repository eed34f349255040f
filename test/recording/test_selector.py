import math

import numpy as np
import pytest
from support.recordings import messages, usual_run, write_bag

from minimax_nav import InputError
from minimax_nav.cli import main
from minimax_nav.recording.selector import Selector
from minimax_nav.recording.writer import header, new

FIELD = new(
    "sensor_msgs/msg/MagneticField",
    header(1.0),
    new("geometry_msgs/msg/Vector3", 2.0, -3.0, 6.0),
    np.arange(9, dtype=np.float32),
)


@pytest.mark.parametrize(
    ("text", "message", "value"),
    [
        ("/mag.magnetic_field", FIELD, 7),
        (" ~/mag.magnetic_field.y ", FIELD, -3),
        ("mag.magnetic_field_covariance[4]", FIELD, 4),
        ("mag.magnetic_field_covariance[9]", FIELD, math.nan),
        ("jammed", new("std_msgs/msg/Bool", True), 1),
    ],
)
def test_a_field_gives_a_number(text, message, value):
    assert Selector.parse(text).value(message) == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mag", "no field data; allowed: header, magnetic_field, magnetic_field_covariance$"),
        ("mag.header", "no number; allowed: stamp, frame_id"),
        ("mag.header.frame_id", "no number"),
        ("mag.magnetic_field_covariance", r"a list; add \[0\]"),
        ("mag.magnetic_field[0]", "no list"),
        ("mag.__class__", "no field __class__"),
        ("mag..x", "allowed: NAME.field"),
    ],
)
def test_anything_else_is_refused_with_what_there_is(text, words):
    with pytest.raises(InputError, match=words):
        Selector.parse(text).value(FIELD)


def test_a_bag_replays_with_another_topic_as_its_sensor(tmp_path, capsys):
    entries = [
        ("/rf/level", time, new("std_msgs/msg/Float32", 20 * message.vector.x - 80))
        if topic == "/penalty"
        else (topic, time, message)
        for topic, time, message in messages(only="mission pose penalty goal")
    ]
    bag = str(write_bag(tmp_path / "bag", entries))
    assert main(["replay", bag]) == 2
    assert "--reading TOPIC.field" in capsys.readouterr().err
    assert main(["replay", bag, "--reading", "/rf/level.data", "--above", "-70"]) == 0
    assert usual_run().flights[0].detected
    assert " 0 with an alarm" not in capsys.readouterr().out
