"""The database's tables, and how records and maps are written into them."""

import hashlib
import sqlite3
import uuid
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import from_json
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store.record import Record, folded

APPLICATION_ID, VERSION = int.from_bytes(b"LADI", "big"), 3
FORMAT_2 = """
CREATE TABLE hides (
    number INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT NOT NULL UNIQUE, hide_id TEXT, lot TEXT, time REAL,
    stamp_ns INTEGER, recipe TEXT, recipe_digest TEXT, calibration TEXT, calibration_digest TEXT, expected_species TEXT,
    has_goal INTEGER, state TEXT, revision INTEGER, sequence INTEGER, note TEXT, outdated INTEGER, counted INTEGER,
    species TEXT, gross_mm2 REAL, usable_mm2 REAL, why_held TEXT, was_held INTEGER,
    cutter TEXT, shapes TEXT, sent_shapes TEXT, has_image INTEGER, mm_per_px REAL, origin_x_mm REAL, origin_y_mm REAL,
    stem TEXT, has_results INTEGER, has_overlay INTEGER, file TEXT, file_digest TEXT, recall TEXT, receipt TEXT,
    folded_id TEXT, folded_lot TEXT
);
CREATE INDEX by_state ON hides (state);
CREATE INDEX by_id ON hides (folded_id);
CREATE INDEX by_lot ON hides (folded_lot);
CREATE INDEX by_time ON hides (time);
CREATE INDEX by_stem ON hides (stem);
CREATE INDEX by_file ON hides (file);
CREATE INDEX with_goal ON hides (number) WHERE has_goal;
CREATE INDEX with_image ON hides (number) WHERE has_image;
CREATE INDEX with_results ON hides (number) WHERE has_results;
CREATE INDEX with_overlay ON hides (number) WHERE has_overlay;
CREATE INDEX to_recall ON hides (number) WHERE recall != '';
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT, revision INTEGER, time REAL, kind TEXT, state TEXT,
    cutter TEXT, note TEXT, map_digest TEXT, hide_map TEXT
);
CREATE INDEX by_capture ON events (capture_id);
CREATE TABLE store (history TEXT, seal TEXT)
"""
FROM_2_TO_3 = """
ALTER TABLE hides ADD store_only INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hides ADD locate INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hides ADD located_by TEXT NOT NULL DEFAULT '';
CREATE TABLE signatures (number INTEGER PRIMARY KEY, signature BLOB NOT NULL);
DROP INDEX with_image;
DROP INDEX with_results;
DROP INDEX with_overlay;
CREATE INDEX with_image ON hides (sequence) WHERE has_image;
CREATE INDEX with_results ON hides (sequence) WHERE has_results;
CREATE INDEX with_overlay ON hides (sequence) WHERE has_overlay;
CREATE INDEX by_cutter ON hides (cutter, state);
CREATE INDEX with_store_only ON hides (sequence) WHERE store_only
"""
DAMAGED = Reason("damaged", "Its map in the store is damaged, and cannot be cut. Inspect the hide again.")


def create_tables(sql: sqlite3.Connection) -> None:
    _execute(sql, FORMAT_2)
    insert(sql, "store", {"history": uuid.uuid4().hex, "seal": ""})
    sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    migrate_format_2(sql)


def migrate_format_2(sql: sqlite3.Connection) -> None:
    _execute(sql, FROM_2_TO_3)
    sql.execute(f"PRAGMA user_version = {VERSION}")


def _execute(sql: sqlite3.Connection, statements: str) -> None:
    for statement in statements.split(";"):  # one by one, as a script would end the transaction
        sql.execute(statement)


def insert(sql: sqlite3.Connection, table: str, columns: dict[str, Any]) -> int:
    """Returns the new row's number."""
    marks = ", ".join("?" * len(columns))
    return (
        sql.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", [*columns.values()]).lastrowid or 0
    )


def columns_of(record: Record) -> dict[str, Any]:
    return asdict(record) | {"folded_id": folded(record.hide_id), "folded_lot": folded(record.lot)}


def record_of(row: dict[str, Any]) -> Record:
    known = (field for field in fields(Record) if field.name in row)
    values: dict = {field.name: bool(row[field.name]) if field.type is bool else row[field.name] for field in known}
    return Record(**values)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def map_of(content: bytes | None, its_digest: str | None) -> HideMap | None:
    """One that is not as it was written reads as a map with no outline, so that nothing can be cut from it."""
    if content is None and not its_digest:
        return None
    if content and digest(content) == its_digest:
        with suppress(LadiError):
            return from_json(content)
    return HideMap(None, reasons=(DAMAGED,))
