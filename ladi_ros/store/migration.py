"""From a store of format 1, whose events had only a state and a note, to today's."""

import sqlite3
from collections import defaultdict
from dataclasses import replace
from typing import Any

import shapely

from ladi_ros.store import schema
from ladi_ros.store.outlines import same_shape
from ladi_ros.store.record import FAILED, HELD, INSPECTING, NOTHING, PENDING, Kind, Record, folded
from ladi_ros.store.transitions import TRANSITIONS, with_facts

OLD_EVENTS = "SELECT rowid AS sequence, capture_id, revision, time, state, note, CAST(hide_map AS BLOB) AS content"


def migrate_format_1(sql: sqlite3.Connection) -> None:
    """Within the caller's transaction, so that a crash leaves the old store as it was."""
    for (index,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL").fetchall():
        sql.execute(f'DROP INDEX "{index}"')
    for table in ("hides", "events"):
        sql.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    schema.create_tables(sql)
    by_id = defaultdict(list)
    for row in map(dict, sql.execute("SELECT * FROM old_hides ORDER BY number").fetchall()):
        by_id[folded(row["hide_id"]) or row["number"]].append(row)
    for rows in by_id.values():
        for record in _migrate_id(sql, rows):
            schema.insert(sql, "hides", schema.columns_of(record))
    for table in ("hides", "events"):
        sql.execute(f"DROP TABLE old_{table}")


def _migrate_id(sql: sqlite3.Connection, rows: list[dict[str, Any]]) -> list[Record]:
    """The captures of one id, oldest first, with the facts that reinspection.py now notes as they arise."""
    records: list[Record] = []
    outlines: dict[int, shapely.Polygon | None] = {}
    for row in rows:
        record = replace(schema.record_of(row), has_goal=row["deadline"] > 0, has_overlay=bool(row["stem"]))
        replaced = row["replaces"].split()
        earlier = [one for one in records if one.is_same_id(record) or str(one.number) in replaced]
        record, outline = _migrate_events(sql, record)
        outlines[record.number] = outline
        if not outline:
            record = replace(record, counted=not any(one.counted for one in earlier))
        for one in earlier if outline else ():
            its_outline, was_sent = outlines[one.number], one.cutter != NOTHING
            is_another = bool(was_sent and its_outline and not same_shape(its_outline, outline))
            records[records.index(one)] = replace(one, outdated=True, counted=one.counted and is_another)
            if was_sent and not is_another and record.cutter == NOTHING:
                record = with_facts(replace(record, sent_shapes=one.capture_id), Kind.OPENED, None)
        records.append(record)
    return records


def _migrate_events(sql: sqlite3.Connection, record: Record) -> tuple[Record, shapely.Polygon | None]:
    """Gives the record with what follows from its events, and the outline that was photographed."""
    before, outline = "", None
    query = f"{OLD_EVENTS} FROM old_events WHERE capture_id = ? ORDER BY revision"
    for event in map(dict, sql.execute(query, [record.capture_id]).fetchall()):
        content, kind = event.pop("content"), _kind(before, event["state"], event["note"])
        its_digest = content and schema.digest(content)
        hide_map, before = schema.map_of(content, its_digest), event["state"]
        outline = outline or (hide_map and hide_map.outline)
        record = with_facts(replace(record, state=before, sequence=event["sequence"]), kind, hide_map)
        event |= {"kind": kind, "cutter": record.cutter, "map_digest": its_digest}
        schema.insert(sql, "events", event | {"hide_map": content and content.decode(errors="replace")})
    return record, outline


def _kind(before: str, state: str, note: str) -> Kind:
    if state == before and note.startswith("edited"):
        return Kind.EDITED
    if state == INSPECTING or not before:
        return Kind.FAILED if state == FAILED else Kind.OPENED
    if (before, state) == (PENDING, HELD):
        return Kind.WITHDRAWN
    return next(kind for kind, one in TRANSITIONS.items() if before in one.before and one.after == state)
