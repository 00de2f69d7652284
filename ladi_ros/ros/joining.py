"""Brings each capture's table image and classes together, and notices the captures that never get both."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# The tables that can wait in segmentation's queue. While it is busy, it loses any that are older.
QUEUED = 2
TOO_FAST = "frames came faster than they could be inspected"


@dataclass
class Parts:
    capture: Any
    table: Any = None
    classes: Any = None
    since: float = field(default_factory=time.monotonic)


class Joining:
    """Calls `on_whole` or `on_lost` once for every capture that it hears of, unless told to forget it."""

    def __init__(
        self, wait_s: float, on_whole: Callable[[Any, Any], None], on_lost: Callable[[Any, str], None]
    ) -> None:
        self._wait_s, self._on_whole, self._on_lost = wait_s, on_whole, on_lost
        self._waiting: dict[str, Parts] = {}
        self._ended: deque[str] = deque(maxlen=1000)

    def add(self, capture: Any, table: Any = None, classes: Any = None) -> None:
        if capture.id in self._ended:
            return
        parts = self._waiting.setdefault(capture.id, Parts(capture))
        parts.table, parts.classes = table or parts.table, classes or parts.classes
        if parts.table and parts.classes:
            self._finish(parts)
        elif len(tables := self._with_tables()) > 2 * QUEUED:
            # Segmentation is working on one of the oldest, and will go on with the newest.
            self._lose(tables[-QUEUED - 1], TOO_FAST)

    def forget(self, capture: Any) -> None:
        self._waiting.pop(capture.id, None)
        self._ended.append(capture.id)

    def expire(self) -> None:
        for parts in list(self._waiting.values()):
            if time.monotonic() - parts.since > self._wait_s:
                self._lose(parts, f"its {_missing(parts)} did not come within {self._wait_s:g} s")

    def _finish(self, whole: Parts) -> None:
        # Each topic keeps its order, so what is missing from earlier captures will not come now.
        while (earlier := next(iter(self._waiting.values()))) is not whole:
            self._lose(earlier, f"its {_missing(earlier)} never came: a node restarted, or {TOO_FAST}")
        self.forget(whole.capture)
        for parts in self._with_tables()[:-QUEUED]:
            self._lose(parts, TOO_FAST)
        self._on_whole(whole.table, whole.classes)

    def _with_tables(self) -> list[Parts]:
        return [parts for parts in self._waiting.values() if parts.table]

    def _lose(self, parts: Parts, why: str) -> None:
        self.forget(parts.capture)
        self._on_lost(parts.capture, f"the capture was dropped: {why}")


def _missing(parts: Parts) -> str:
    return "class mask" if parts.table else "table image"
