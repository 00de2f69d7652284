"""What the operator can do to a recorded hide. Each takes the record as it was seen, and fails if that is stale."""

from dataclasses import replace

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.database import Database
from ladi_ros.store.recall import DECIDED, EDITED, UNCONFIRMED
from ladi_ros.store.record import DELIVERED, FILED, HELD, PENDING, REJECTED, Record

CUTTER_IS_BEHIND = "edited; the cutter has the earlier map"


def edit(database: Database, seen: Record, edited: HideMap, note: str = "") -> Record:
    """Keep new shapes beside the earlier ones. A held hide stays held, and any file of it is to be recalled."""
    current = _map(database, seen, "edited", HELD, PENDING, FILED, DELIVERED)
    if edited.outline is None and current.outline is not None:
        raise LadiError("the edited map has no outline")
    _refuse_if_outdated(database, seen)
    edited = replace(edited, reasons=current.reasons, species=current.species)
    what = CUTTER_IS_BEHIND if seen.state == DELIVERED else "edited"
    return _recalling(database, seen, EDITED.code, seen.state, _noted(what, note), edited)


def release(database: Database, seen: Record, note: str = "") -> Record:
    hide_map = _map(database, seen, "released", HELD, FILED)
    if hide_map.outline is None:
        raise LadiError(f"hide {seen.name!r} has no outline to cut; inspect it again")
    _refuse_if_outdated(database, seen)
    return _recalling(database, seen, DECIDED, PENDING, _noted("released", note), replace(hide_map, reasons=()))


def reject(database: Database, seen: Record, note: str = "") -> Record:
    hide_map = _map(database, seen, "rejected", HELD, PENDING, FILED)
    reasons = (*hide_map.reasons, Reason("rejected", _noted("Rejected", note)))
    return _recalling(database, seen, DECIDED, REJECTED, _noted("rejected", note), replace(hide_map, reasons=reasons))


def redeliver(database: Database, seen: Record, note: str = "") -> Record:
    _map(database, seen, "redelivered", DELIVERED)
    _refuse_if_outdated(database, seen)
    return _recalling(database, seen, DECIDED, PENDING, _noted("redelivery asked for", note))


def confirm(database: Database, seen: Record, note: str = "") -> Record:
    """The operator has seen on the cutter that a job whose fate was unknown did arrive."""
    hide_map = _map(database, seen, "confirmed", HELD)
    if [reason.code for reason in hide_map.reasons] != [UNCONFIRMED]:
        raise LadiError(f"hide {seen.name!r} was never sent, so there is nothing to confirm")
    what = f"{CUTTER_IS_BEHIND}; arrival confirmed" if seen.note.startswith("edited") else "arrival confirmed"
    return database.change(seen, DELIVERED, _noted(what, note), replace(hide_map, reasons=()))


def _refuse_if_outdated(database: Database, seen: Record) -> None:
    if database.is_outdated(seen):
        raise LadiError(f"hide {seen.name!r} has been inspected again since; use that result, or inspect anew")


def _recalling(
    database: Database, seen: Record, why: str, state: str, note: str, hide_map: HideMap | None = None
) -> Record:
    with database.undisturbed():
        now = database.get(seen.capture_id)
        return database.change(seen, state, note, hide_map, recall=(now.recall or why) if now.file else "")


def _map(database: Database, seen: Record, verb: str, *states: str) -> HideMap:
    hide_map = database.hide_map(seen.capture_id)
    if seen.state not in states or hide_map is None:
        raise LadiError(f"hide {seen.name!r} is {seen.state}; only one that is {' or '.join(states)} can be {verb}")
    return hide_map


def _noted(what: str, note: str) -> str:
    return f"{what}: {note}" if note else what
