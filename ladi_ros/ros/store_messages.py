"""Between the store's records and messages."""

from builtin_interfaces.msg import Time

from ladi_ros import msg
from ladi_ros.ros import messages
from ladi_ros.store.record import PENDING, Event, Kind, Record, Total

SHARED = (
    *("hide_id", "lot", "recipe", "recipe_digest", "calibration", "calibration_digest", "expected_species"),
    *("store_only", "locate"),
)
EVENT_FIELDS = ("sequence", "revision", "state", "cutter", "note")
RECORD_FIELDS = (
    *("state", "revision", "sequence", "note", "was_held", "why_held"),
    *("has_image", "species", "cutter", "outdated", "counted"),
)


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
        needs_ready=link_needs_operator and record.state == PENDING,
        gross_area=record.gross_mm2 / 1e6,
        usable_area=record.usable_mm2 / 1e6,
        **{name: getattr(record, name) for name in RECORD_FIELDS},
    )


def event_to_message(event: Event, capture: msg.Capture) -> msg.HideEvent:
    maps = [messages.hide_map_to_message(event.hide_map, capture)] if event.hide_map else []
    fields = {name: getattr(event, name) for name in EVENT_FIELDS}
    when = _time(round(event.time * 1e9))
    return msg.HideEvent(capture=capture, time=when, kind=event.kind.value, hide_map=maps, **fields)


def event_without_map(message: msg.HideEvent) -> Event:
    fields = {name: getattr(message, name) for name in EVENT_FIELDS}
    when = messages.nanoseconds(message.time) / 1e9
    return Event(capture_id=message.capture.id, time=when, kind=Kind(message.kind), **fields)


def totals_to_message(totals: list[Total]) -> msg.Totals:
    return msg.Totals(
        starts=[total.start for total in totals],
        hides=[total.hides for total in totals],
        holds=[total.holds for total in totals],
        passed_areas=[total.passed_mm2 / 1e6 for total in totals],
    )


def totals_of(message: msg.Totals) -> list[Total]:
    return list(map(Total, message.starts, message.hides, message.holds, (area * 1e6 for area in message.passed_areas)))


def _time(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)
