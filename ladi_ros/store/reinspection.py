"""Hides that are inspected again. The cutter is offered only the latest map, and never a second one unasked."""

import time
from dataclasses import dataclass, replace

import shapely

from ladi_ros.hide import HideMap, Reason
from ladi_ros.locating.rim import Move
from ladi_ros.store.database import Database
from ladi_ros.store.outlines import same_shape
from ladi_ros.store.recall import INSPECTED_AGAIN, hold
from ladi_ros.store.record import HELD, NOTHING, PENDING, REJECTED, SENDING, STORED, Event, Kind, Record, folded
from ladi_ros.store.transitions import HANDOVERS

ID_FREE_AFTER_S = 24 * 3600
GOALS_LOOKED_BACK = 20
ALREADY_SENT = Reason(
    "already_sent", "The cutter has had a hide with this id, or may have. Check the id, and remove that job there."
)
DUPLICATE_ID = Reason("duplicate_id", "A hide of another shape with this id was waiting to be cut. Check both ids.")
EDITED_BEFORE = Reason("edited_before", "An operator added to the last inspection's zones. Do that again.")
REJECTED_BEFORE = Reason(
    "rejected_before", "This hide was rejected after it was stored. Find out why, before it is cut."
)
HELD_BEFORE = Reason(
    "held_before",
    "When this hide was last laid here, it showed a mark or a doubt that it does not now. Check that capture.",
)
OF_THE_HIDE = ("species_mismatch", "species_unknown", "species_unchecked", "suspect")  # laying it again mends none


@dataclass(frozen=True)
class Earlier:
    """An earlier capture of an id, beside a new map."""

    record: Record
    same_shape: bool
    is_another_hide: bool  # it had another shape, and was good enough to be on its way to the cutter
    reasons: list[Reason]  # for which it holds the new map
    superseded: bool  # it was withdrawn only to make way for the new map


def of_same_id(database: Database, record: Record) -> list[Record]:
    """The earlier captures of its id and lot."""
    return [other for other in database.with_id_of(record) if record.follows(other) and other.is_same_id(record)]


def withdraw(database: Database, record: Record) -> Record | None:
    """Hold it if it is pending or stored, and return it. If it is in the hot folder, note that its file is to go."""
    with database.transaction():
        now = database.get(record.capture_id)
        if now.file:
            database.annotate(now.capture_id, recall=INSPECTED_AGAIN.code)
        return hold(database, now, INSPECTED_AGAIN) if now.state in (PENDING, STORED) else None


def shows_the_hide(record: Record, hide_map: HideMap) -> bool:
    """Otherwise the table was bare, or what lay there was not found to be the stored hide."""
    return hide_map.outline is not None and not (record.locate and hide_map.location is None)


def compare(database: Database, record: Record, hide_map: HideMap) -> list[Earlier]:
    """With the earlier captures of its id and lot, and with that same hide under its id in a recent lot."""
    if not shows_the_hide(record, hide_map):
        return []
    # What came before a hide was stored here was weighed then.
    stored = hide_map.location and database.find(hide_map.location.stored_capture_id)
    found = []
    for other in database.with_id_of(record):
        is_weighed = stored and other.number < stored.number
        if record.follows(other) and not is_weighed and (other.is_same_id(record) or _is_recent(other.time)):
            earlier = _compare(database, other, hide_map)
            found += [earlier] * (earlier.same_shape or other.is_same_id(record))
    return found


def outdate(database: Database, earlier: Earlier, record: Record) -> None:
    """Note for good that a new map has taken an earlier one's place."""
    other = database.get(earlier.record.capture_id)
    counted = other.counted and earlier.is_another_hide
    if other.outdated:
        database.annotate(other.capture_id, counted=counted)
    else:
        other = database.apply(other, Kind.OUTDATED, "its id was inspected again", counted=counted)
    if earlier.superseded and other.state == HELD and (hide_map := database.hide_map(other.capture_id)):
        reason = Reason("rejected", "Rejected: superseded by a later inspection")
        rejected = replace(hide_map, reasons=(*hide_map.reasons, reason))
        database.apply(other, Kind.REJECTED, "rejected: superseded by a later inspection", rejected)
        database.annotate(record.capture_id, stem=other.stem)  # the new result files take the place of its own


def left_on_the_table(database: Database, record: Record, hide_map: HideMap) -> Reason | None:
    """Whether the goals just before it, under another id, saw this same hide, and may still make a job of it."""
    for other in database.with_goals(GOALS_LOOKED_BACK):
        if other.number >= record.number or not other.shapes:  # a failed look shows nothing
            continue
        seen = _photographed(database.hide_maps(other.capture_id))
        if not (seen and hide_map.outline and same_shape(seen, hide_map.outline)):
            break
        is_dropped = other.cutter == NOTHING and (other.state == REJECTED or other.outdated)
        if other.counted and not is_dropped and folded(other.hide_id) != folded(record.hide_id):
            text = f"This looks like the hide before it, {other.name}. If it was not changed, reject this one."
            return Reason("same_hide", text)
    return None


def _compare(database: Database, other: Record, hide_map: HideMap) -> Earlier:
    events = database.events(other.capture_id)
    maps = [event.hide_map for event in events if event.hide_map]
    seen = _photographed(maps)
    sources = [one.location.stored_capture_id for one in (*maps[:1], hide_map) if one.location]
    # Stretch can make two layings of one stored hide differ by more than two looks at a hide do.
    same = len(sources) > len(set(sources)) or bool(seen and same_shape(seen, hide_map.outline))
    sent = [event.time for event in events if _hands_over(event)] + [time.time()] * (other.state == SENDING)
    matters = same or _is_recent(max(sent, default=other.time))
    withdrawn = other.state == HELD and any(reason.code == INSPECTED_AGAIN.code for reason in maps[-1].reasons)
    causes = {
        ALREADY_SENT: matters and sent,
        EDITED_BEFORE: matters and seen and maps[-1].outline and _was_made_worse(maps[0], maps[-1]),
        DUPLICATE_ID: withdrawn and not same,
        REJECTED_BEFORE: matters and hide_map.location and _was_rejected(other, events, maps),
        HELD_BEFORE: other.state == HELD and _showed_more(maps[0], hide_map),
    }
    reasons = [reason for reason, holds in causes.items() if holds]
    return Earlier(other, same, bool(sent or withdrawn) and not same, reasons, withdrawn and same)


def _hands_over(event: Event) -> bool:
    """To this cell's cutter, or to another cell, which does not say what it then does."""
    return event.kind in HANDOVERS or (event.kind == Kind.LOCATED and event.cutter != NOTHING)


def _was_rejected(record: Record, events: list[Event], maps: list[HideMap]) -> bool:
    """By an operator who saw the hide: not because a later capture had taken its place."""
    ends = (event.kind for event in events if event.kind in (Kind.REJECTED, Kind.OUTDATED))
    return next(ends, None) == Kind.REJECTED and shows_the_hide(record, maps[0])


def _showed_more(before: HideMap, now: HideMap) -> bool:
    """Of two layings of a stored hide: whether the first had a doubt about the leather, or a zone now gone."""
    old, new = before.location, now.location
    if not (old and new and old.stored_capture_id == new.stored_capture_id):
        return False
    if any(reason.code in OF_THE_HIDE for reason in before.reasons):
        return True
    turn = Move(new.turn_deg - old.turn_deg, new.shift_mm)
    places = shapely.get_coordinates(shapely.point_on_surface([zone.shape for zone in before.zones])) - old.shift_mm
    return bool(shapely.contains_xy(now.usable.buffer(-old.stretch_mm - new.stretch_mm), turn(places)).any())


def _is_recent(when: float) -> bool:
    return time.time() - when < ID_FREE_AFTER_S


def _photographed(maps: list[HideMap]) -> shapely.Polygon | None:
    """The first outline, which an edit may have trimmed since."""
    return next((hide_map.outline for hide_map in maps if hide_map.outline), None)


def _was_made_worse(first: HideMap, last: HideMap) -> bool:
    """Good leather was given up, or a zone got a worse grade."""

    def as_bad(hide_map: HideMap, grade: int) -> shapely.Geometry:
        return shapely.union_all([zone.shape for zone in hide_map.zones if zone.grade <= grade])

    worse = [as_bad(last, grade) - as_bad(first, grade) for grade in {zone.grade for zone in last.zones}]
    return any(part.area > 1 for part in (first.usable - last.usable, *worse))
