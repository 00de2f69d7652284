"""Captures that share a hide id. The cutter is offered only the latest map, and never a second one unasked."""

import time
from dataclasses import replace

import shapely

from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.database import Database
from ladi_ros.store.outlines import same_shape
from ladi_ros.store.recall import INSPECTED_AGAIN
from ladi_ros.store.record import HELD, PENDING, SENDING, Event, Record

ID_FREE_AFTER_S = 24 * 3600
ALREADY_SENT = Reason(
    "already_sent", "The cutter has had a hide with this id, or may have. Check the id, and remove that job there."
)
DUPLICATE_ID = Reason("duplicate_id", "A hide of another shape with this id was waiting to be cut. Check both ids.")
EDITED_BEFORE = Reason("edited_before", "An operator added to the last inspection's zones. Do that again.")


def earlier(database: Database, record: Record, hide_map: HideMap | None = None) -> list[Record]:
    """The captures of its id and lot. Once the map is known, also that same hide under its id in a recent lot."""

    def is_same_hide(other: Record) -> bool:
        recent = time.time() - other.time < ID_FREE_AFTER_S
        return bool(hide_map and recent and _shows_same_hide(database.events(other.capture_id), hide_map))

    before = [other for other in database.with_id_of(record) if other.number < record.number]
    return [other for other in before if other.is_same_id(record) or is_same_hide(other)]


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
        same = _shows_same_hide(events, hide_map)
        sent = max((event.time for event in events if event.state == SENDING), default=other.time)
        counts = same or time.time() - sent < ID_FREE_AFTER_S
        if counts and (other.jobs_out or other.state == SENDING):
            reasons.append(ALREADY_SENT)
        if counts and _was_made_worse(maps[0], maps[-1]):
            reasons.append(EDITED_BEFORE)
        if other.state == HELD and any(reason.code == INSPECTED_AGAIN.code for reason in maps[-1].reasons):
            if same:
                superseded.append(other)
            else:
                reasons.append(DUPLICATE_ID)
    return list(dict.fromkeys(reasons)), superseded


def _shows_same_hide(events: list[Event], hide_map: HideMap) -> bool:
    """By the outline that was photographed, which an edit may have trimmed since."""
    seen = next((event.hide_map.outline for event in events if event.hide_map and event.hide_map.outline), None)
    return bool(seen and hide_map.outline and same_shape(seen, hide_map.outline))


def _was_made_worse(first: HideMap, last: HideMap) -> bool:
    """Good leather was given up, or a zone got a worse grade."""

    def as_bad(hide_map: HideMap, grade: int) -> shapely.Geometry:
        return shapely.union_all([zone.shape for zone in hide_map.zones if zone.grade <= grade])

    worse = [as_bad(last, grade) - as_bad(first, grade) for grade in {zone.grade for zone in last.zones}]
    return any(part.area > 1 for part in (first.usable - last.usable, *worse))
