"""Takes back from the hot folder the files that must no longer be cut.

The store first notes that a file is to go, in `recall`. So a crash, or a share that is away, only puts it off.
"""

from dataclasses import replace
from pathlib import Path

from ladi_ros.hide import Reason
from ladi_ros.store.database import Database
from ladi_ros.store.record import DELIVERED, HELD, Record

INSPECTED_AGAIN = Reason("inspected_again", "Taken back from the cutter's queue, as this id was inspected again.")
EDITED = Reason("edited", "Taken back from the cutter's queue, as its zones were changed. Release it when done.")
DECIDED = "decided"  # the operator has sent the hide anew, or rejected it
REASONS = {reason.code: reason for reason in (INSPECTED_AGAIN, EDITED)}


def take_back(database: Database, record: Record) -> Record:
    """Do a recall that is owed, if the folder can be reached. A delivered hide whose file was still there is held."""
    try:
        removed = _remove(record.file)
    except OSError:
        return record
    # After a crash just here the job passes for taken, which holds the next one of its id.
    fields = {"file": "", "recall": "", "jobs_out": record.jobs_out - removed}
    with database.undisturbed():
        now = database.get(record.capture_id)
        if removed and now.state == DELIVERED and (hide_map := database.hide_map(now.capture_id)):
            reason = REASONS[now.recall]
            return database.change(now, HELD, reason.text, replace(hide_map, reasons=(reason,)), **fields)
        database.annotate(now.capture_id, **fields)
        return database.get(now.capture_id)


def _remove(file: str) -> bool:
    """False if the cutter has taken it."""
    if not file:  # a later job has its name
        return False
    try:
        Path(file).unlink()
    except FileNotFoundError:
        Path(file).parent.stat()  # raises if it is the folder that is missing
        return False
    return True
