"""Captures that share a hide id. The cutter is offered only the latest map, and never a second one unasked."""

import itertools
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.database import Conflict, Database
from ladi_ros.store.outlines import same_shape
from ladi_ros.store.record import HELD, PENDING, SENDING, Record

ID_FREE_AFTER_S = 24 * 3600
WITHDRAWN = "withdrawn from the hot folder; "  # starts the note of each change that took a file back
INSPECTED_AGAIN = Reason("inspected_again", "Taken back from the cutter's queue, as this id was inspected again.")
ALREADY_SENT = Reason(
    "already_sent", "The cutter has had a hide with this id, or may have. Check the id, and remove that job there."
)
DUPLICATE_ID = Reason("duplicate_id", "A hide of another shape with this id was waiting to be cut. Check both ids.")


def withdraw_earlier(database: Database, record: Record) -> list[Record]:
    """Hold each earlier namesake that the cutter has not taken yet. Returns those."""
    withdrawn = []
    for other in earlier(database, record):
        # The file goes first: after a crash in between, the hide passes for taken, which holds the next one.
        prefix = "" if other.state == SENDING else withdraw_file(other)
        while (prefix or other.state == PENDING) and (hide_map := database.hide_map(other.capture_id)):
            with suppress(Conflict):
                held = replace(hide_map, reasons=(INSPECTED_AGAIN,))
                withdrawn.append(database.change(other, HELD, prefix + INSPECTED_AGAIN.text, held, file=""))
                break
            other = database.get(other.capture_id)
    return withdrawn


def withdraw_file(record: Record) -> str:
    """The start of a note that says so, or nothing if there was no file to take back."""
    if record.file:
        with suppress(FileNotFoundError):
            Path(record.file).unlink()
            return WITHDRAWN
    return ""


def weigh(database: Database, record: Record, hide_map: HideMap) -> tuple[list[Reason], list[Record]]:
    """Why its earlier namesakes hold a new map, and which of them it supersedes."""
    reasons, superseded = [], []
    for other in earlier(database, record):
        if not (hide_map.outline and (old := database.hide_map(other.capture_id)) and old.outline):
            continue
        taken = _taken_at(database, other)
        if taken and (time.time() - taken < ID_FREE_AFTER_S or same_shape(old.outline, hide_map.outline)):
            reasons.append(ALREADY_SENT)
        if other.state == HELD and any(reason.code == INSPECTED_AGAIN.code for reason in old.reasons):
            if same_shape(old.outline, hide_map.outline):
                superseded.append(other)
            else:
                reasons.append(DUPLICATE_ID)
    return list(dict.fromkeys(reasons)), superseded


def earlier(database: Database, record: Record) -> list[Record]:
    return [other for other in database.namesakes(record) if other.number < record.number]


def _taken_at(database: Database, record: Record) -> float:
    """When it was last sent, if the cutter has or may have any map of it. Otherwise 0."""
    events = database.events(record.capture_id)
    steps = itertools.zip_longest(events, [event.state for event in events[1:]])
    sent = [event.time for event, then in steps if event.state == SENDING and then != PENDING]
    return sent[-1] if len(sent) > sum(event.note.startswith(WITHDRAWN) for event in events) else 0.0
