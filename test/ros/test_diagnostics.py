from unittest.mock import Mock

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus

from minimax_nav import Command, Status
from minimax_nav.ros.diagnostics import Diagnostics


def test_the_filters_warning_is_reported_at_once_and_logged_once():
    node = Mock(get_fully_qualified_name=lambda: "/navigator")
    node.get_clock().now().to_msg.return_value = Time()
    diagnostics, command = Diagnostics(node), Command(0.0, 5.0, Status.FLYING)
    diagnostics.report(0.0, command, {})
    warned = command._replace(warning="it brakes less hard")
    assert diagnostics.due(0.1, warned) and not diagnostics.due(0.1, command)
    for now in (0.1, 1.1):
        diagnostics.report(now, warned, {})
    sent = [call.args[0].status[0] for call in node.create_publisher().publish.call_args_list]
    assert [status.level for status in sent] == [DiagnosticStatus.OK, *[DiagnosticStatus.WARN] * 2]
    assert sent[-1].message == "flying; it brakes less hard"
    node.get_logger().warning.assert_called_once_with("it brakes less hard")
