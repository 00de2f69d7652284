"""What the operator can do to a recorded hide. Each takes the record as it was seen, and fails if that is stale."""

from dataclasses import replace

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store import transitions
from ladi_ros.store.database import Database
from ladi_ros.store.edit_limits import check_edit
from ladi_ros.store.recall import DECIDED, EDITED, UNCONFIRMED
from ladi_ros.store.record import INSPECTING, LOCATED, Kind, Record, Search, clipped
from ladi_ros.store.reinspection import shows_the_hide
from ladi_ros.store.schema import DAMAGED


def edit(database: Database, seen: Record, edited: HideMap, note: str = "") -> Record:
    """Keep new shapes beside the earlier ones. A held hide stays held, and any file of it is to be recalled."""
    current = _map(database, seen, Kind.EDITED)
    if current.outline is None:
        raise LadiError(f"hide {seen.name!r} has no outline to edit; inspect it again")
    first = database.first_map(seen.capture_id)
    check_edit(first if first and first.outline else current, edited)
    # A suspect that the edit leaves out stays, as its sender may not have seen it. A score of 0 dismisses it.
    named = {suspect.shape: suspect for suspect in (*current.suspects, *edited.suspects)}
    suspects = tuple(sorted((one for one in named.values() if one.score > 0), key=lambda one: -one.score))
    edited = replace(current, outline=edited.outline, holes=edited.holes, zones=edited.zones, suspects=suspects)
    return _decide(database, seen, Kind.EDITED, _noted("edited", note), edited)


def release(database: Database, seen: Record, note: str = "") -> Record:
    """To the cutter or, if its goal only stored it, to wait until it is located."""
    hide_map = _map(database, seen, Kind.RELEASED)
    if hide_map.outline_in_doubt:
        fault = "has no outline to cut" if hide_map.outline is None else "has an outline that is in doubt"
        raise LadiError(f"hide {seen.name!r} {fault}; lay it flat on the table, and inspect it again")
    if not shows_the_hide(seen, hide_map):
        raise LadiError(f"hide {seen.name!r} was not found, so this map lacks its stored zones; locate it again")
    kind = Kind.STORED if seen.store_only else Kind.RELEASED
    return _decide(database, seen, kind, _noted("released", note), replace(hide_map, reasons=()), counted=True)


def reject(database: Database, seen: Record, note: str = "") -> Record:
    hide_map = _map(database, seen, Kind.REJECTED)
    later = (other for other in database.with_id_of(seen) if other.number > seen.number and other.is_same_id(seen))
    if seen.state == LOCATED and (seen.sent_shapes or any(other.shapes for other in later)):
        raise LadiError(f"hide {seen.name!r} is located; reject the capture that located it")
    # A goal that is still open may hold its map, and need not have named it.
    if seen.state == LOCATED and any(other.locate for other in database.search(Search(states=(INSPECTING,)))):
        raise LadiError(f"hide {seen.name!r} is located, and a goal is under way; try again when that has ended")
    reasons = (*hide_map.reasons, Reason("rejected", _noted("Rejected", note)))
    return _decide(database, seen, Kind.REJECTED, _noted("rejected", note), replace(hide_map, reasons=reasons))


def redeliver(database: Database, seen: Record, note: str = "") -> Record:
    if DAMAGED in _map(database, seen, Kind.REDELIVERY).reasons:
        raise LadiError(f"hide {seen.name!r}: {DAMAGED.text}")
    return _decide(database, seen, Kind.REDELIVERY, _noted("redelivery asked for", note))


def confirm(database: Database, seen: Record, note: str = "") -> Record:
    """The operator has seen on the cutter that a job whose fate was unknown did arrive."""
    hide_map = _map(database, seen, Kind.CONFIRMED)
    if [reason.code for reason in hide_map.reasons] != [UNCONFIRMED]:
        raise LadiError(f"hide {seen.name!r} was never sent, so there is nothing to confirm")
    return database.apply(seen, Kind.CONFIRMED, _noted("arrival confirmed", note), replace(hide_map, reasons=()))


def _decide(
    database: Database, seen: Record, kind: Kind, note: str, hide_map: HideMap | None = None, **fields: object
) -> Record:
    """Any file that the hide has in the hot folder is no longer to be cut, unless an edit has left it right."""
    with database.transaction():
        now = database.get(seen.capture_id)
        if kind != Kind.REJECTED and database.is_outdated(now):
            raise LadiError(f"hide {seen.name!r} has been inspected again since; use that result, or inspect anew")
        why = DECIDED
        if hide_map and kind == Kind.EDITED:
            why = EDITED.code * (transitions.shapes_digest(hide_map) != now.shapes)
        return database.apply(seen, kind, note, hide_map, recall=(now.recall or why) if now.file else "", **fields)


def _map(database: Database, seen: Record, kind: Kind) -> HideMap:
    transitions.check(seen, kind)
    return database.hide_map(seen.capture_id) or HideMap(None, reasons=(DAMAGED,))


def _noted(what: str, note: str) -> str:
    return f"{what}: {clipped(note)}" if note else what
