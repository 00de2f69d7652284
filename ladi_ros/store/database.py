"""Hides, their maps and every change of state, in SQLite. A change is on disk, whole, before its call returns."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import check_shapes, from_json, to_json
from ladi_ros.hide import HideMap
from ladi_ros.store.record import HELD, STATES, Event, Record, Search, folded

FILE_NAME = "hides.sqlite3"
APPLICATION_ID, VERSION = int.from_bytes(b"LADI", "big"), 1
SCHEMA = f"""
BEGIN;
CREATE TABLE hides (
    number INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT NOT NULL UNIQUE, hide_id TEXT, lot TEXT, time REAL,
    stamp_ns INTEGER, recipe TEXT, recipe_digest TEXT, calibration TEXT, calibration_digest TEXT, expected_species TEXT,
    state TEXT, revision INTEGER, note TEXT, deadline REAL, species TEXT, gross_mm2 REAL, usable_mm2 REAL,
    was_held INTEGER, has_image INTEGER, mm_per_px REAL, origin_x_mm REAL, origin_y_mm REAL,
    stem TEXT, file TEXT, file_digest TEXT, recall TEXT, jobs_out INTEGER, receipt TEXT, replaces TEXT
);
CREATE INDEX by_state ON hides (state);
CREATE INDEX by_id ON hides (hide_id);
CREATE INDEX by_lot ON hides (lot);
CREATE INDEX by_time ON hides (time);
CREATE INDEX by_stem ON hides (stem);
CREATE INDEX by_file ON hides (file);
CREATE INDEX with_image ON hides (number) WHERE has_image;
CREATE INDEX to_recall ON hides (number) WHERE recall != '';
CREATE TABLE events (
    capture_id TEXT, revision INTEGER, time REAL, state TEXT, note TEXT, hide_map TEXT,
    PRIMARY KEY (capture_id, revision)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Conflict(LadiError):
    """The hide has changed since the caller read it."""


class Database:
    """Safe to share between threads."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self.on_change: Callable[[Record], None] = lambda record: None
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not (folder / FILE_NAME).is_file():
            raise LadiError(f"{folder} is not a hide store: it has no {FILE_NAME}")
        with self._naming_errors():
            self._sql = sqlite3.connect(folder / FILE_NAME, timeout=30, check_same_thread=False)
            self._sql.row_factory = sqlite3.Row
            self._sql.create_function("folded", 1, folded, deterministic=True)
            if create and not self._rows("SELECT 1 FROM sqlite_master"):
                self._sql.executescript(SCHEMA)
        if self._rows("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise LadiError(f"{folder / FILE_NAME} is not a hide store")
        if (version := self._rows("PRAGMA user_version")[0][0]) > VERSION:
            raise LadiError(f"the store {folder} has format version {version}; this release reads up to {VERSION}")
        if create:  # so that another program that reads never keeps the cell from writing
            self._rows("PRAGMA journal_mode = WAL")
        self._rows("PRAGMA synchronous = FULL")

    def close(self) -> None:
        with self._lock:
            self._sql.close()

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        """No other thread changes the store between the calls in this block."""
        with self._lock:
            yield

    def add(self, record: Record, note: str, hide_map: HideMap | None = None) -> Record:
        record = _summed_up(replace(record, time=time.time(), revision=1, note=note), hide_map)
        columns = asdict(record) | {"number": None}
        with self._transaction():
            if self.find(record.capture_id):
                raise Conflict(f"capture {record.capture_id} is recorded already")
            marks = ", ".join("?" * len(columns))
            added = self._sql.execute(f"INSERT INTO hides ({', '.join(columns)}) VALUES ({marks})", [*columns.values()])
            self._log(record := replace(record, number=added.lastrowid or 0), hide_map)
        self.on_change(record)
        return record

    def change(self, seen: Record, state: str, note: str, hide_map: HideMap | None = None, **fields: Any) -> Record:
        """Change a hide, unless someone else has since it was seen."""
        with self._transaction():
            now = self.get(seen.capture_id, seen.revision)
            record = _summed_up(replace(now, state=state, note=note, revision=now.revision + 1, **fields), hide_map)
            self._update(record.capture_id, asdict(record))
            self._log(record, hide_map)
        self.on_change(record)
        return record

    def annotate(self, capture_id: str, **fields: Any) -> None:
        """Note such things as where a hide's files are. That is no change of the hide, and keeps its revision."""
        with self._transaction():
            self._update(capture_id, fields)

    def find(self, capture_id: str) -> Record | None:
        return next(iter(self._records("WHERE capture_id = ?", capture_id)), None)

    def get(self, capture_id: str, revision: int | None = None) -> Record:
        if (record := self.find(capture_id)) is None:
            raise LadiError(f"the store has no capture {capture_id!r}")
        if revision not in (None, record.revision):
            raise Conflict(f"hide {record.name!r} has changed meanwhile ({record.state}: {record.note}); look again")
        return record

    def search(self, search: Search) -> list[Record]:
        """The newest first."""
        where, values = _conditions(search)
        return self._records(
            f"{where} ORDER BY number DESC LIMIT ? OFFSET ?", *values, search.limit or -1, search.offset
        )

    def count(self, search: Search) -> int:
        where, values = _conditions(search)
        return self._rows(f"SELECT count(*) FROM hides {where}", *values)[0][0]

    def with_id_of(self, record: Record) -> list[Record]:
        """The newest first."""
        same_id = "SELECT number FROM hides WHERE folded(hide_id) = ?"  # on its own, this reads only the index
        return self._records(f"WHERE number IN ({same_id}) ORDER BY number DESC", folded(record.hide_id) or None)

    def is_outdated(self, record: Record) -> bool:
        return any(other.outdates(record) for other in self.with_id_of(record))

    def to_recall(self) -> list[Record]:
        return self._records("WHERE recall != ''")

    def with_images(self) -> list[Record]:
        """The newest first."""
        return self._records("WHERE has_image ORDER BY number DESC")

    def hide_map(self, capture_id: str) -> HideMap | None:
        """The latest."""
        query = "SELECT hide_map FROM events WHERE capture_id = ? AND hide_map NOT NULL ORDER BY revision DESC LIMIT 1"
        return next((from_json(text) for (text,) in self._rows(query, capture_id)), None)

    def events(self, capture_id: str) -> list[Event]:
        query = "SELECT revision, time, state, note, hide_map FROM events WHERE capture_id = ? ORDER BY revision"
        return [
            Event(revision, when, state, note, text and from_json(text))
            for revision, when, state, note, text in self._rows(query, capture_id)
        ]

    def _update(self, capture_id: str, columns: dict[str, Any]) -> None:
        for name in ("file", "stem"):  # a name that is used again no longer belongs to the earlier hide
            if columns.get(name):
                self._sql.execute(f"UPDATE hides SET {name} = '' WHERE {name} = ?", [columns[name]])
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._sql.execute(f"UPDATE hides SET {assignments} WHERE capture_id = ?", [*columns.values(), capture_id])

    def _log(self, record: Record, hide_map: HideMap | None) -> None:
        row = (
            record.capture_id,
            record.revision,
            time.time(),
            record.state,
            record.note,
            hide_map and to_json(hide_map),
        )
        self._sql.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)

    def _records(self, clauses: str, *values: Any) -> list[Record]:
        records = [Record(**row) for row in map(dict, self._rows(f"SELECT * FROM hides {clauses}", *values))]
        return [replace(record, was_held=bool(record.was_held), has_image=bool(record.has_image)) for record in records]

    def _rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock, self._naming_errors():
            return self._sql.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._naming_errors(), self._sql:
            yield

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise LadiError(f"the store {self.folder}: {error}") from error


def _summed_up(record: Record, hide_map: HideMap | None) -> Record:
    record = replace(record, was_held=record.was_held or record.state == HELD)
    if hide_map is None:
        return record
    check_shapes(hide_map)
    areas = hide_map.areas
    return replace(record, species=hide_map.species or "", gross_mm2=areas.gross, usable_mm2=areas.usable)


def _conditions(search: Search) -> tuple[str, list[Any]]:
    if unknown := set(search.states) - set(STATES):
        raise LadiError(f"{unknown.pop()!r} is not a state; known are {', '.join(STATES)}")
    tests = {
        "instr(folded(hide_id), ?)": folded(search.text) or None,
        "hide_id = ?": search.hide_id or None,
        "lot = ?": search.lot,
        "time >= ?": search.since or None,
        "time < ?": search.until or None,
    }
    given = {test: value for test, value in tests.items() if value is not None}
    states = [f"state IN ({', '.join('?' * len(search.states))})"] if search.states else []
    return "WHERE " + " AND ".join(["1", *given, *states]), [*given.values(), *search.states]
