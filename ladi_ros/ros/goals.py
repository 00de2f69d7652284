"""An inspect goal as its sender follows it: for scripts, the console and the PLC."""

import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from ladi_ros.action import Inspect
from ladi_ros.errors import LadiError

ASK_AGAIN_S = 3.0
BUSY = "The cell is busy with another hide."
LOST = "The cell went away during the inspection. Look the hide up in History before you inspect it again."


class Goal:
    """Sent once, when it is made. No method blocks, so poll them while something else spins the node."""

    def __init__(self, action: ActionClient, on_stage: Callable[[str], object], **fields: Any) -> None:
        self._sent = action.send_goal_async(Inspect.Goal(**fields), lambda news: on_stage(news.feedback.stage))
        self._answers: list[Any] = []
        self._asked = -ASK_AGAIN_S

    def accepted(self) -> Any:
        """rclpy's handle of the goal, or None until the cell has answered. A refusal is raised."""
        if self._sent.done() and not self._sent.result().accepted:
            raise LadiError(BUSY)
        return self._sent.result()

    def result(self) -> Inspect.Result | None:
        """None until the goal has ended. A cell that has restarted says so only if it is asked again."""
        for answer in self._answers:
            if answer.done() and answer.result().status == GoalStatus.STATUS_UNKNOWN:
                raise LadiError(LOST)
            if answer.done():
                return answer.result().result
        if (handle := self.accepted()) and time.monotonic() - self._asked > ASK_AGAIN_S:
            self._asked = time.monotonic()
            self._answers.append(handle.get_result_async())
        return None
