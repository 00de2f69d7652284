"""Takes back from the hot folder the files that must no longer be cut.

The store first notes that a file is to go, in `recall`. So a crash, or a share that is away, only puts it off.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ladi_ros.hide import Reason
from ladi_ros.store.database import Database
from ladi_ros.store.record import DELIVERED, HELD, SENDING, Record

INSPECTED_AGAIN = Reason("inspected_again", "Taken back from the cutter's queue, as this id was inspected again.")
EDITED = Reason("edited", "Taken back from the cutter's queue, as its zones were changed. Release it when done.")
UNCONFIRMED = "unconfirmed"  # the reason of a hide that the cutter may or may not have
DECIDED = "decided"  # the operator has sent the hide anew, or rejected it
REASONS = {reason.code: reason for reason in (INSPECTED_AGAIN, EDITED)}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def take_back(database: Database, record: Record) -> Record:
    """Do a recall that is owed, or raise an OSError. A hide that passed for sent is held if its file was still there.

    The file is hidden before it is deleted, so that after a crash it does not pass for one that the cutter took.
    """
    if not record.file:  # a later job has its name
        return forget_file(database, record)
    jobs = sum(event.state == SENDING for event in database.events(record.capture_id))
    file = Path(record.file)
    hidden = file.with_name(f".{digest(f'{record.capture_id} {jobs}'.encode())[:32]}.recalled")
    with suppress(FileNotFoundError):
        if not hidden.exists() and digest(file.read_bytes()) == record.file_digest:
            file.rename(hidden)
    if not hidden.exists():
        file.parent.stat()  # raises if it is the folder that is missing
        return forget_file(database, record)
    with database.undisturbed():
        now, hide_map = database.get(record.capture_id), database.hide_map(record.capture_id)
        fields: dict[str, Any] = {"file": "", "recall": "", "jobs_out": now.jobs_out - 1}
        if hide_map and (now.state == DELIVERED or [why.code for why in hide_map.reasons] == [UNCONFIRMED]):
            reason = REASONS[now.recall]
            database.change(now, HELD, reason.text, replace(hide_map, reasons=(reason,)), **fields)
        else:
            database.annotate(now.capture_id, **fields)
    with suppress(OSError):
        hidden.unlink()
    return database.get(record.capture_id)


def forget_file(database: Database, record: Record) -> Record:
    """The job counts as taken by the cutter."""
    database.annotate(record.capture_id, file="", recall="")
    return database.get(record.capture_id)
