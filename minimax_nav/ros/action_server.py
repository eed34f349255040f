"""An action server whose goals are ended by a plain call."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle

from minimax_nav.ros.wiring import Wiring

Handle = ServerGoalHandle


class Server(ActionServer):
    """rclpy runs a task for each goal, and sends what it returns at a later spin.

    The events executor would wake that task for every message, and no spin comes between the
    last result and a shutdown. So there is no task here, and `end` sends the result itself.
    """

    def __init__(
        self,
        wiring: Wiring,
        kind: Any,
        name: str,
        *,
        accepts: Callable[[], bool],
        begin: Callable[["Server", Handle], None],
        cancel: Callable[[Handle], bool],
    ) -> None:
        def on_accepted(handle: Handle) -> None:
            handle.execute()
            begin(self, handle)

        super().__init__(
            wiring.node,
            kind,
            name,
            lambda _: None,
            goal_callback=lambda _: GoalResponse.ACCEPT if accepts() else GoalResponse.REJECT,
            handle_accepted_callback=on_accepted,
            cancel_callback=lambda goal: (
                CancelResponse.ACCEPT if cancel(goal) else CancelResponse.REJECT
            ),
        )
        wiring.callback(self.destroy)

    def notify_execute(self, goal_handle: Handle, execute_callback: Any) -> None:
        """Start no task."""

    def end(self, handle: Handle, succeeded: bool, result: Any) -> None:
        if handle.is_cancel_requested:
            handle.canceled()
        elif succeeded:
            handle.succeed()
        else:
            handle.abort()
        kind: Any = self.action_type
        future = self._result_futures[bytes(handle.goal_id.uuid)]
        future._set_executor(None)  # so that those who wait are answered within this call
        future.set_result(kind.Impl.GetResultService.Response(status=handle.status, result=result))
