"""The hide on the table as the store has it now, latched for robots, projectors and RViz."""

from rclpy.callback_groups import CallbackGroup
from visualization_msgs.msg import MarkerArray

from ladi_ros import msg
from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.ros import messages, qos
from ladi_ros.ros.base import LadiNode
from ladi_ros.ros.markers import to_markers
from ladi_ros.ros.store_messages import capture_of
from ladi_ros.store.database import Database
from ladi_ros.store.record import Record, Search

NO_MAP = HideMap(None, reasons=(Reason("not_inspected", "This hide has no map: it is being inspected, or failed."),))


class CurrentHide:
    """That of the latest goal or, in a store that has had no goal, the latest capture."""

    def __init__(self, node: LadiNode, database: Database, group: CallbackGroup) -> None:
        self._node, self._database = node, database
        self._shown: object = None
        self._maps = node.create_publisher(msg.HideMap, "final_map", qos.LATCHED)
        self._markers = node.create_publisher(MarkerArray, "final_markers", qos.LATCHED)
        self._news = node.create_guard_condition(self._publish, group)
        self.refresh()

    def refresh(self) -> None:
        """From any thread. The work is done in another, off the cutter's path."""
        self._news.trigger()

    def _publish(self) -> None:
        try:
            for record in self._database.with_goals(1) or self._database.search(Search(limit=1)):
                self._show(record)
        except LadiError as error:
            self._node.explain(error)

    def _show(self, record: Record) -> None:
        hide_map = self._database.hide_map(record.capture_id) or NO_MAP
        if (shown := (record.capture_id, hide_map)) != self._shown:
            self._maps.publish(message := messages.hide_map_to_message(hide_map, capture_of(record)))
            self._markers.publish(to_markers(message))
            self._shown = shown
