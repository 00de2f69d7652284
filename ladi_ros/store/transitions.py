"""The one table of what may happen to a capture in each state. Every change in the store is checked against it."""

import hashlib
from dataclasses import dataclass, replace

import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap
from ladi_ros.store.record import (
    DELIVERED,
    EARLIER_MAP,
    FAILED,
    FILED,
    HELD,
    INSPECTING,
    LOCATED,
    MAYBE_THIS_MAP,
    NOTHING,
    PENDING,
    REJECTED,
    SENDING,
    STATES,
    STORED,
    THIS_MAP,
    Kind,
    Record,
)


@dataclass(frozen=True)
class Transition:
    before: tuple[str, ...]
    after: str | None  # None keeps the state
    verb: str  # for a refusal
    hands_over: bool = False  # from now on, the cutter has the latest map or may have
    raises_revision: bool = True


TRANSITIONS = {
    Kind.OPENED: Transition(("",), INSPECTING, "opened"),
    Kind.READY: Transition((INSPECTING,), PENDING, "ended"),
    Kind.HELD: Transition((INSPECTING,), HELD, "ended"),
    Kind.FILED: Transition((INSPECTING,), FILED, "ended"),
    Kind.FAILED: Transition((INSPECTING,), FAILED, "ended"),
    # A stored map is where the hide once lay, so no event leads from here to the cutter.
    Kind.STORED: Transition((INSPECTING, HELD), STORED, "stored"),
    Kind.LOCATED: Transition((STORED, LOCATED), LOCATED, "located"),
    # Suspects come a moment after the map, and must not make a request that is on its way stale.
    Kind.SUSPECTED: Transition(STATES, None, "searched", raises_revision=False),
    # The operator's
    Kind.EDITED: Transition((HELD, PENDING, STORED, FILED, DELIVERED), None, "edited"),
    Kind.RELEASED: Transition((HELD, FILED), PENDING, "released"),
    Kind.REJECTED: Transition((HELD, PENDING, STORED, LOCATED, FILED), REJECTED, "rejected"),
    Kind.REDELIVERY: Transition((DELIVERED,), PENDING, "redelivered"),
    Kind.CONFIRMED: Transition((HELD,), DELIVERED, "confirmed"),
    # The way to the cutter, and back
    Kind.SENDING: Transition((PENDING,), SENDING, "sent"),
    Kind.DELIVERED: Transition((SENDING,), DELIVERED, "delivered", hands_over=True),
    Kind.NOT_SENT: Transition((SENDING,), PENDING, "put back"),
    Kind.UNCONFIRMED: Transition((SENDING, PENDING), HELD, "held", hands_over=True),
    Kind.WITHDRAWN: Transition((PENDING, STORED, LOCATED, DELIVERED, HELD), HELD, "withdrawn"),
    Kind.OUTDATED: Transition(STATES, None, "outdated"),
}
HANDOVERS = tuple(kind for kind, transition in TRANSITIONS.items() if transition.hands_over)


def check(record: Record, kind: Kind) -> None:
    if record.state not in (allowed := TRANSITIONS[kind]).before:
        states = " or ".join(allowed.before)
        raise LadiError(f"hide {record.name!r} is {record.state}; only one that is {states} can be {allowed.verb}")


def after(record: Record, kind: Kind, hide_map: HideMap | None) -> Record:
    """The record once this has happened, with a new map if it made one."""
    check(record, kind)
    transition = TRANSITIONS[kind]
    record = replace(
        record, state=transition.after or record.state, revision=record.revision + transition.raises_revision
    )
    return with_facts(record, kind, hide_map)


def with_facts(record: Record, kind: Kind, hide_map: HideMap | None) -> Record:
    """Work out the fields that follow from the others."""
    if hide_map is not None:
        record = replace(
            record,
            species=hide_map.species or "",
            gross_mm2=hide_map.areas.gross,
            usable_mm2=hide_map.areas.usable,
            why_held=" ".join(dict.fromkeys(reason.text for reason in hide_map.reasons)),
            shapes=shapes_digest(hide_map),
        )
    record = replace(
        record,
        was_held=record.was_held or record.state == HELD,
        outdated=record.outdated or kind == Kind.OUTDATED,
        sent_shapes=record.shapes if kind in HANDOVERS else record.sent_shapes,
    )
    return replace(record, cutter=_cutters_map(record))


def _cutters_map(record: Record) -> str:
    if record.state == SENDING:
        return MAYBE_THIS_MAP
    if not record.sent_shapes:
        return NOTHING
    if record.sent_shapes != record.shapes:
        return EARLIER_MAP
    return THIS_MAP if record.state == DELIVERED else MAYBE_THIS_MAP


def shapes_digest(hide_map: HideMap) -> str:
    """Equal for maps that give the cutter the same file."""
    shapes = [hide_map.outline or shapely.Polygon(), *hide_map.holes, *(zone.shape for zone in hide_map.zones)]
    grades = bytes(str([int(zone.grade) for zone in hide_map.zones]), "ascii")
    return hashlib.sha256(b"".join(shapely.to_wkb(shapes, byte_order=1)) + grades).hexdigest()[:32]
