"""The table images that wait in the cutter interface for their maps."""

import threading
from collections.abc import Callable

from ladi_ros import msg
from ladi_ros.ros import images, messages
from ladi_ros.store.dispatch import Table

KEPT = 3
WAIT_S = 5.0  # that a map waits for its picture, which set out long before it


class Tables:
    """A map waits only for a picture that can still come. Otherwise one late map would make every later one late."""

    def __init__(self, has_goal: Callable[[str], bool]) -> None:
        self._has_goal = has_goal
        self._tables: dict[str, msg.TableImage] = {}
        self._newest_ns = -1  # the stamp of the last one that came
        self._in_vain = False  # a map has waited its whole time, and no picture has come since
        self._came = threading.Condition()

    def add(self, table: msg.TableImage) -> None:
        with self._came:
            self._tables[table.capture.id] = table
            self._newest_ns, self._in_vain = messages.nanoseconds(table.capture.stamp), False
            for surplus in sorted(self._tables, key=self._has_goal)[:-KEPT]:  # the oldest, and a goal's last
                del self._tables[surplus]
            self._came.notify_all()

    def drop(self, capture: msg.Capture) -> None:
        with self._came:
            self._tables.pop(capture.id, None)

    def take(self, capture: msg.Capture, has_goal: bool) -> Table | None:
        def is_settled() -> bool:
            overtaken = self._in_vain or self._newest_ns > messages.nanoseconds(capture.stamp)
            return capture.id in self._tables or (overtaken and not has_goal)

        with self._came:
            if not self._came.wait_for(is_settled, WAIT_S):
                self._in_vain = True
            table = self._tables.pop(capture.id, None)
        return table and (images.to_bgr(table.image), messages.placement_from_message(table.placement))
