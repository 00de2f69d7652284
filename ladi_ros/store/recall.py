"""Takes back from the hot folder the files that must no longer be cut.

The store first notes that a file is to go, in `recall`. So a crash, or a share that is away, only puts it off.
Nothing can show that the cutter had not read the file by then, so the job still counts as one that it may have.
"""

from dataclasses import replace
from pathlib import Path

from ladi_ros.devices.cutters import hot_folder
from ladi_ros.hide import Reason
from ladi_ros.store.database import Database
from ladi_ros.store.record import DELIVERED, HELD, Kind, Record
from ladi_ros.store.schema import digest

INSPECTED_AGAIN = Reason("inspected_again", "Taken back from the cutter's queue, as this id was inspected again.")
EDITED = Reason("edited", "Taken back from the cutter's queue, as its zones were changed. Release it when done.")
UNCONFIRMED = "unconfirmed"  # the reason of a hide that the cutter may or may not have
DECIDED = "decided"  # the operator has sent the hide anew, or rejected it
REASONS = {reason.code: reason for reason in (INSPECTED_AGAIN, EDITED)}


def take_back(database: Database, record: Record) -> Record:
    """Do a recall that is owed, or raise an OSError. A delivered hide is held if its file was still there."""
    # With no file, a later job has its name.
    if record.file and hot_folder.take_back(Path(record.file), lambda job: digest(job) == record.file_digest):
        with database.transaction():
            now, hide_map = database.get(record.capture_id), database.hide_map(record.capture_id)
            unconfirmed = hide_map and now.state == HELD and [why.code for why in hide_map.reasons] == [UNCONFIRMED]
            if hide_map and (now.state == DELIVERED or unconfirmed):
                hold(database, now, REASONS.get(now.recall, INSPECTED_AGAIN))
            return forget_file(database, record)
    return forget_file(database, record)


def hold(database: Database, seen: Record, reason: Reason, kind: Kind = Kind.WITHDRAWN, **fields: str) -> Record:
    """Hold a hide that was ready, for this reason alone."""
    hide_map = database.hide_map(seen.capture_id)
    return database.apply(seen, kind, reason.text, hide_map and replace(hide_map, reasons=(reason,)), **fields)


def forget_file(database: Database, record: Record) -> Record:
    database.annotate(record.capture_id, file="", recall="")
    return database.get(record.capture_id)
