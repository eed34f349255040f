from std_msgs.msg import UInt8MultiArray
from support.memories import memory_of
from support.ros_vehicle import Reports, write_mission

from minimax_nav.guidance.memory_file import decode, encode
from minimax_nav.mission.mission import Origin
from minimax_nav.ros.messages import LATCHED
from minimax_nav.ros.sharing import FROM_MANY, TOPIC, to_bytes_message


def test_order_repeats_losses_and_bad_messages_make_no_difference(network, tmp_path):
    early, late = memory_of((300, 300, 1)), memory_of((300, 300, 1), (500, 500, 1), (700, 300, 1))
    other = memory_of((100, 900, 1), vehicle_id=4)
    foreign = memory_of((600, 600, 1), origin=Origin(1, 2))
    before_it_started = network.node.create_publisher(UInt8MultiArray, TOPIC, LATCHED)
    before_it_started.publish(to_bytes_message(encode(other), "/other"))
    network.start("navigator", mission=write_mission(tmp_path), share=True)
    reports, publisher = Reports(network), network.publisher(UInt8MultiArray, TOPIC, FROM_MANY)
    for memory in (late, early, late, early):
        publisher.publish(to_bytes_message(encode(memory), "/peer"))
    publisher.publish(to_bytes_message(encode(foreign), "/foreign"))
    publisher.publish(to_bytes_message(encode(late)[:-9], "/cut"))
    network.until(lambda: "/cut" in reports["problem"] and "/other" in reports["sharing with"])
    assert "/foreign are refused: the memory has an origin" in reports["problem"]
    assert reports["sharing with"] == "/other, /peer"

    heard = network.listen(UInt8MultiArray, TOPIC, FROM_MANY)

    def passed_on():
        ours = [m for m in heard if m.layout.dim[0].label.startswith("/navigator")]
        memories = [decode(bytes(message.data), "topic") for message in ours]
        return next((memory for memory in memories if memory.pass_count >= 4), None)

    memory = network.until(passed_on)
    assert memory.shares == late.merged(other).shares
    assert not memory.vehicle
