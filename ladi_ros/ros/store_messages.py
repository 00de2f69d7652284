"""Between the store's records and messages."""

from builtin_interfaces.msg import Time

from ladi_ros import msg
from ladi_ros.ros import messages
from ladi_ros.store.record import PENDING, Event, Record

SHARED = ("hide_id", "lot", "recipe", "recipe_digest", "calibration", "calibration_digest", "expected_species")


def record_of(capture: msg.Capture) -> Record:
    texts = {name: getattr(capture, name) for name in SHARED}
    return Record(capture.id, stamp_ns=messages.nanoseconds(capture.stamp), **texts)


def capture_of(record: Record) -> msg.Capture:
    texts = {name: getattr(record, name) for name in SHARED}
    return msg.Capture(id=record.capture_id, stamp=_time(record.stamp_ns), **texts)


def record_to_message(record: Record, link_needs_operator: bool) -> msg.HideRecord:
    return msg.HideRecord(
        capture=capture_of(record),
        time=_time(round(record.time * 1e9)),
        state=record.state,
        revision=record.revision,
        note=record.note,
        was_held=record.was_held,
        needs_ready=link_needs_operator and record.state == PENDING,
        has_image=record.has_image,
        species=record.species,
        gross_area=record.gross_mm2 / 1e6,
        usable_area=record.usable_mm2 / 1e6,
    )


def event_to_message(event: Event, capture: msg.Capture) -> msg.HideEvent:
    maps = [messages.hide_map_to_message(event.hide_map, capture)] if event.hide_map else []
    when = _time(round(event.time * 1e9))
    return msg.HideEvent(revision=event.revision, time=when, state=event.state, note=event.note, hide_map=maps)


def _time(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)
