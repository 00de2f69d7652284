"""What the operator can do to a recorded hide. Each takes the record as it was seen, and fails if that is stale."""

import math
from dataclasses import replace
from pathlib import Path

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.courier import UNCONFIRMED
from ladi_ros.store.database import Database
from ladi_ros.store.record import DELIVERED, FILED, HELD, PENDING, REJECTED, SENDING, Record, Search

SAME_OUTLINE = 0.02  # two looks at one hide differ by less than this in area and perimeter, however it lies


def edit(database: Database, seen: Record, edited: HideMap, note: str = "") -> Record:
    """Keep new shapes beside the earlier ones. A held hide stays held, and a delivered one is not sent again."""
    current = _map(database, seen, "edited", HELD, PENDING, FILED, DELIVERED)
    if edited.outline is None and current.outline is not None:
        raise LadiError("the edited map has no outline")
    what = "edited; the cutter has the earlier map" if seen.state == DELIVERED else "edited"
    edited = replace(edited, reasons=current.reasons, species=current.species)
    return database.change(seen, seen.state, _noted(what, note), edited)


def release(database: Database, seen: Record, note: str = "") -> Record:
    hide_map = _map(database, seen, "released", HELD, FILED)
    if hide_map.outline is None:
        raise LadiError(f"hide {seen.name!r} has no outline to cut; inspect it again")
    _refuse_if_outdated(database, seen, hide_map)
    _withdraw_file(database, seen)
    return database.change(seen, PENDING, _noted("released", note), replace(hide_map, reasons=()))


def reject(database: Database, seen: Record, note: str = "") -> Record:
    hide_map = _map(database, seen, "rejected", HELD, PENDING, FILED)
    reasons = (*hide_map.reasons, Reason("rejected", _noted("Rejected", note)))
    _withdraw_file(database, seen)
    return database.change(seen, REJECTED, _noted("rejected", note), replace(hide_map, reasons=reasons))


def redeliver(database: Database, seen: Record, note: str = "") -> Record:
    _refuse_if_outdated(database, seen, _map(database, seen, "redelivered", DELIVERED))
    _withdraw_file(database, seen)
    return database.change(seen, PENDING, _noted("redelivery asked for", note))


def confirm(database: Database, seen: Record, note: str = "") -> Record:
    """The operator has seen on the cutter that a job whose fate was unknown did arrive."""
    hide_map = _map(database, seen, "confirmed", HELD)
    if [reason.code for reason in hide_map.reasons] != [UNCONFIRMED]:
        raise LadiError(f"hide {seen.name!r} was never sent, so there is nothing to confirm")
    return database.change(seen, DELIVERED, _noted("arrival confirmed", note), replace(hide_map, reasons=()))


def supersede(database: Database, earlier: Record) -> None:
    """The hide has been inspected again, so the cutter must not take the earlier map."""
    if earlier.state == PENDING:
        reject(database, earlier, "inspected again")
    else:
        _withdraw_file(database, earlier)


def same_hide(one: HideMap | None, other: HideMap) -> bool:
    if one is None or one.outline is None or other.outline is None:
        return False
    sizes = ((one.outline.area, other.outline.area), (one.outline.length, other.outline.length))
    return all(math.isclose(*pair, rel_tol=SAME_OUTLINE) for pair in sizes)


def _refuse_if_outdated(database: Database, seen: Record, hide_map: HideMap) -> None:
    """A later inspection of the same hide may have a mark that this one lacks."""
    namesakes = Search(hide_id=seen.hide_id, lot=seen.lot, states=(PENDING, SENDING, DELIVERED, HELD))
    for other in database.search(namesakes) if seen.hide_id else ():
        if other.number > seen.number and other.deadline and same_hide(database.hide_map(other.capture_id), hide_map):
            raise LadiError(f"hide {seen.name!r} has been inspected again since; use that result ({other.state})")


def _withdraw_file(database: Database, seen: Record) -> None:
    if file := database.get(seen.capture_id, seen.revision).file:
        Path(file).unlink(missing_ok=True)
        database.annotate(seen.capture_id, file="")


def _map(database: Database, seen: Record, verb: str, *states: str) -> HideMap:
    hide_map = database.hide_map(seen.capture_id)
    if seen.state not in states or hide_map is None:
        raise LadiError(f"hide {seen.name!r} is {seen.state}; only one that is {' or '.join(states)} can be {verb}")
    return hide_map


def _noted(what: str, note: str) -> str:
    return f"{what}: {note}" if note else what
