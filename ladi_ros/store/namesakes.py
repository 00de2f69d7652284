"""Captures that share a hide id. The cutter is offered only the latest map, and never a second one unasked."""

import time
from dataclasses import replace

from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.database import Database
from ladi_ros.store.outlines import same_shape
from ladi_ros.store.recall import INSPECTED_AGAIN
from ladi_ros.store.record import HELD, PENDING, SENDING, Record

ID_FREE_AFTER_S = 24 * 3600
ALREADY_SENT = Reason(
    "already_sent", "The cutter has had a hide with this id, or may have. Check the id, and remove that job there."
)
DUPLICATE_ID = Reason("duplicate_id", "A hide of another shape with this id was waiting to be cut. Check both ids.")
EDITED_BEFORE = Reason("edited_before", "An operator gave up more leather at the last inspection. Draw that again.")


def earlier(database: Database, record: Record, hide_map: HideMap | None = None) -> list[Record]:
    """Its namesakes. Once the map is known, also that same hide if it has lately had the id in another lot."""

    def is_same_hide(other: Record) -> bool:
        old = database.hide_map(other.capture_id) if time.time() - other.time < ID_FREE_AFTER_S else None
        return bool(hide_map and hide_map.outline and old and old.outline and same_shape(old.outline, hide_map.outline))

    before = [other for other in database.with_id_of(record) if other.number < record.number]
    return [other for other in before if other.is_namesake(record) or (hide_map and is_same_hide(other))]


def withdraw(database: Database, record: Record) -> Record | None:
    """Hold it if it is pending, and return it. If it is in the hot folder, note that its file is to go."""
    with database.undisturbed():
        now = database.get(record.capture_id)
        if now.state == PENDING and (hide_map := database.hide_map(now.capture_id)):
            return database.change(now, HELD, INSPECTED_AGAIN.text, replace(hide_map, reasons=(INSPECTED_AGAIN,)))
        if now.file:
            database.annotate(now.capture_id, recall=INSPECTED_AGAIN.code)
    return None


def weigh(database: Database, others: list[Record], hide_map: HideMap) -> tuple[list[Reason], list[Record]]:
    """Why these earlier captures hold a new map, and which of them it supersedes."""
    reasons, superseded = [], []
    for other in (database.get(other.capture_id) for other in others):
        events = database.events(other.capture_id)
        maps = [event.hide_map for event in events if event.hide_map]
        if not (hide_map.outline and maps and maps[-1].outline):
            continue
        same = same_shape(maps[-1].outline, hide_map.outline)
        sent = max((event.time for event in events if event.state == SENDING), default=other.time)
        counts = same or time.time() - sent < ID_FREE_AFTER_S
        if counts and (other.jobs_out or other.state == SENDING):
            reasons.append(ALREADY_SENT)
        if counts and (maps[0].usable - maps[-1].usable).area > 1:
            reasons.append(EDITED_BEFORE)
        if other.state == HELD and any(reason.code == INSPECTED_AGAIN.code for reason in maps[-1].reasons):
            if same:
                superseded.append(other)
            else:
                reasons.append(DUPLICATE_ID)
    return list(dict.fromkeys(reasons)), superseded
