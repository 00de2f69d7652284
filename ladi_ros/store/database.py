"""Hides, their maps and every change of state, in SQLite. A change is on disk, whole, before its call returns."""

import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import check_shapes, to_json
from ladi_ros.hide import HideMap
from ladi_ros.store import schema, seal, transitions
from ladi_ros.store.migration import migrate_format_1
from ladi_ros.store.record import (
    DELIVERED,
    EARLIER_MAP,
    HELD,
    INSPECTING,
    PASSED,
    PENDING,
    SENDING,
    STATES,
    STORED,
    Event,
    Kind,
    Record,
    Search,
    Total,
    clipped,
    folded,
)

FILE_NAME = "hides.sqlite3"
LONGEST_NOTE = 2000
QUARTER_S = 900
NEEDS_REVIEW = (
    f"(state = '{HELD}' AND (counted OR NOT outdated) "
    f"OR state = '{DELIVERED}' AND cutter = '{EARLIER_MAP}' AND NOT outdated)"
)
# Nobody will look at these again: those that are done with, and nameless frames that no goal or operator asked for.
CLOSED = (
    f"(state NOT IN ('{INSPECTING}', '{PENDING}', '{SENDING}', '{STORED}') AND NOT {NEEDS_REVIEW} "
    f"OR state = '{HELD}' AND NOT has_goal AND hide_id = '' AND revision <= 2)"
)


class Conflict(LadiError):
    """The hide has changed since the caller read it."""


class Database:
    """Safe to share between threads. Only the store's one writer may `create`, which also migrates an older store."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self.on_change: Callable[[Record], None] = lambda record: None
        self._changed: list[Record] | None = None  # in the transaction that is under way
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        if not (path := folder / FILE_NAME).is_file():
            self._refuse_a_lost_database()
            if not create:
                raise LadiError(f"{folder} is not a hide store: it has no {FILE_NAME}")
        with self._naming_errors():
            self._sql = _connect(path)
            self._prepare(create)

    def close(self) -> None:
        with self._lock:
            self._sql.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the changes in this block are made, or none, and no other thread comes between them."""
        with self._lock, self._naming_errors():
            if self._changed is not None:
                yield
                return
            self._changed = changed = list[Record]()
            try:
                with self._sql:
                    self._sql.execute("BEGIN IMMEDIATE")
                    yield
                    sealed = self._seal() if changed else ""
            finally:
                self._changed = None
            if sealed:
                with suppress(OSError):  # the change is made, and the next one tidies up
                    seal.remove_other_seals(self.folder, sealed)
            for record in changed:
                self.on_change(record)

    def open(self, capture: Record, note: str) -> Record:
        with self.transaction():
            if self.find(capture.capture_id):
                raise Conflict(f"capture {capture.capture_id} is recorded already")
            columns = schema.columns_of(replace(capture, time=time.time())) | {"number": None}
            schema.insert(self._sql, "hides", columns)
            return self.apply(self.get(capture.capture_id), Kind.OPENED, note)

    def apply(self, seen: Record, kind: Kind, note: str, hide_map: HideMap | None = None, **fields: Any) -> Record:
        """Record an event, unless the table of transitions forbids it, or the hide has changed since it was seen."""
        if hide_map:
            check_shapes(hide_map)
        text = hide_map and to_json(hide_map)
        with self.transaction():
            now = replace(self.get(seen.capture_id, seen.revision), note=clipped(note, LONGEST_NOTE), **fields)
            record = transitions.after(now, kind, hide_map)
            event = {name: getattr(record, name) for name in ("capture_id", "revision", "state", "cutter", "note")}
            event |= {"time": time.time(), "kind": kind, "hide_map": text}
            event["map_digest"] = text and schema.digest(text.encode())
            record = replace(record, sequence=schema.insert(self._sql, "events", event))
            self._update(record.capture_id, schema.columns_of(record))
            assert self._changed is not None
            self._changed.append(record)
        return record

    def annotate(self, capture_id: str, **fields: Any) -> None:
        """Note such things as where a hide's files are. That is no change of the hide, and keeps its revision."""
        with self.transaction():
            self._update(capture_id, fields)

    @property
    def history(self) -> str:
        """Names this line of events. A restored backup begins another, in which sequences come round again."""
        return self._rows("SELECT history FROM store")[0][0]

    def is_restored(self) -> bool:
        """The database is a copy, and may know nothing of what was sent after it was made."""
        with self._lock:
            expected, found = self._rows("SELECT seal FROM store")[0][0], seal.seals(self.folder)
        return expected not in found if expected else bool(found)

    def begin_history(self) -> None:
        """Go on from a restored backup, without giving the number of a picture that is newer to another hide."""
        pictures = [int(path.stem) for path in self.folder.glob("images/*") if path.stem.isdecimal()]
        with self.transaction():
            self._sql.execute("UPDATE store SET history = ?", [uuid.uuid4().hex])
            highest = max(pictures, default=0)
            self._sql.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'hides'", [highest])
            self._seal()

    def find(self, capture_id: str) -> Record | None:
        return next(iter(self._records("WHERE capture_id = ?", clipped(capture_id))), None)

    def get(self, capture_id: str, revision: int | None = None) -> Record:
        if (record := self.find(capture_id)) is None:
            raise LadiError(f"the store has no capture {clipped(capture_id)!r}")
        if revision not in (None, record.revision):
            raise Conflict(f"hide {record.name!r} has changed meanwhile ({record.state}: {record.note}); look again")
        return record

    def search(self, search: Search) -> list[Record]:
        """The newest first, as in every list of records."""
        where, values = _conditions(search)
        return self._records(where, *values, limit=search.limit or -1, offset=search.offset)

    def count(self, search: Search) -> int:
        where, values = _conditions(search)
        return self._rows(f"SELECT count(*) FROM hides {where}", *values)[0][0]

    def totals(self, search: Search) -> list[Total]:
        """The oldest first."""
        where, values = _conditions(replace(search, counted=True))
        start = f"CAST(time / {QUARTER_S} AS INTEGER) * {QUARTER_S}.0"
        sums = f"count(*), sum(was_held), total(usable_mm2 * (state IN {PASSED}))"
        query = f"SELECT {start}, {sums} FROM hides {where} GROUP BY 1 ORDER BY 1"
        return [Total(*row) for row in self._rows(query, *values)]

    def keep_signature(self, record: Record, signature: bytes) -> None:
        with self.transaction():
            schema.insert(self._sql, "signatures", {"number": record.number, "signature": signature})

    def signatures(self, finished: int) -> dict[str, bytes]:
        """By capture id: of every hide that waits to be located, and of so many that were located or rejected last."""
        query = "SELECT capture_id, signature FROM hides JOIN signatures USING (number) WHERE store_only"
        waits = f"state IN ('{STORED}', '{HELD}')"
        rows = self._rows(f"{query} AND NOT outdated AND {waits}")
        rows += self._rows(f"{query} AND NOT outdated AND NOT {waits} ORDER BY sequence DESC LIMIT ?", finished)
        return {row[0]: row[1] for row in rows}

    def with_id_of(self, record: Record) -> list[Record]:
        return self._records("WHERE folded_id = ?", folded(record.hide_id) or None)

    def is_outdated(self, record: Record) -> bool:
        """For good, or for as long as its id is being inspected again."""
        later = (other for other in self.with_id_of(record) if other.follows(record))
        return record.outdated or any(other.state == INSPECTING and other.is_same_id(record) for other in later)

    def with_goals(self, limit: int) -> list[Record]:
        return self._records("WHERE has_goal", limit=limit)

    def to_recall(self) -> list[Record]:
        return self._records("WHERE recall != ''")

    def closed_with(self, flag: str, beyond: int) -> list[Record]:
        """Those that nobody will look at again and that have this flag, but for those that changed last."""
        return self._records(f"WHERE {flag} AND {CLOSED}", offset=beyond, order="sequence")

    def hide_map(self, capture_id: str) -> HideMap | None:
        """The latest."""
        return self._one_map(capture_id, "DESC")

    def first_map(self, capture_id: str) -> HideMap | None:
        """As it was photographed."""
        return self._one_map(capture_id, "ASC")

    def hide_maps(self, capture_id: str) -> list[HideMap]:
        """The oldest first."""
        return [event.hide_map for event in self.events(capture_id) if event.hide_map]

    def events(self, capture_id: str) -> list[Event]:
        """The oldest first."""
        return self._events("WHERE capture_id = ? ORDER BY sequence", capture_id)

    def events_after(self, sequence: int, limit: int, with_maps: bool = False) -> list[Event]:
        """Of all hides, the oldest first."""
        return self._events("WHERE sequence > ? ORDER BY sequence LIMIT ?", sequence, limit, with_maps=with_maps)

    def latest_sequence(self) -> int:
        return self._rows("SELECT max(sequence) FROM events")[0][0] or 0

    def _prepare(self, create: bool) -> None:
        if not self._rows("SELECT 1 FROM sqlite_master"):
            self._refuse_a_lost_database()
            if create:
                with self.transaction():
                    schema.create_tables(self._sql)
        if self._rows("PRAGMA application_id")[0][0] != schema.APPLICATION_ID:
            raise LadiError(f"{self.folder / FILE_NAME} is not a hide store")
        if (version := self._rows("PRAGMA user_version")[0][0]) > schema.VERSION:
            newest = schema.VERSION
            raise LadiError(f"the store {self.folder} has format version {version}; this release reads up to {newest}")
        if create:  # so that another program that reads never keeps the cell from writing
            self._rows("PRAGMA journal_mode = WAL")
        self._rows("PRAGMA synchronous = FULL")
        if version < schema.VERSION:
            if not create:  # its cell may still be running, so a reader migrates a temporary copy
                with closing(self._sql) as original:
                    self._sql = _connect("")
                    original.backup(self._sql)
            with self.transaction():
                (migrate_format_1 if version == 1 else schema.migrate_format_2)(self._sql)

    def _refuse_a_lost_database(self) -> None:
        if has_held_hides(self.folder):
            raise LadiError(
                f"the store {self.folder} has held hides, but its {FILE_NAME} is empty or missing; "
                "restore that file from a backup, or move the whole folder away to start a new store"
            )

    def _seal(self) -> str:
        self._sql.execute("UPDATE store SET seal = ?", [sealed := seal.new_seal(self.folder)])
        return sealed

    def _update(self, capture_id: str, columns: dict[str, Any]) -> None:
        for name in ("file", "stem"):  # a name that is used again no longer belongs to the earlier hide
            if columns.get(name):
                self._sql.execute(f"UPDATE hides SET {name} = '' WHERE {name} = ?", [columns[name]])
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._sql.execute(f"UPDATE hides SET {assignments} WHERE capture_id = ?", [*columns.values(), capture_id])

    def _one_map(self, capture_id: str, order: str) -> HideMap | None:
        one = f"WHERE capture_id = ? AND coalesce(map_digest, hide_map) NOT NULL ORDER BY sequence {order} LIMIT 1"
        return next((event.hide_map for event in self._events(one, capture_id)), None)

    def _events(self, clauses: str, *values: Any, with_maps: bool = True) -> list[Event]:
        maps = "CAST(hide_map AS BLOB), map_digest" if with_maps else "NULL, NULL"
        query = f"SELECT sequence, capture_id, revision, time, kind, state, cutter, note, {maps} FROM events {clauses}"
        return [
            Event(row[0], row[1], row[2], row[3], Kind(row[4]), row[5], row[6], row[7], schema.map_of(row[8], row[9]))
            for row in self._rows(query, *values)
        ]

    def _records(
        self, where: str, *values: Any, limit: int = -1, offset: int = 0, order: str = "number"
    ) -> list[Record]:
        query = f"SELECT * FROM hides {where} ORDER BY {order} DESC LIMIT ? OFFSET ?"
        return [schema.record_of(dict(row)) for row in self._rows(query, *values, limit, offset)]

    def _rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock, self._naming_errors():
            return self._sql.execute(query, values).fetchall()

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LadiError(f"the store {self.folder}: {error}") from error


def has_held_hides(folder: Path) -> bool:
    """By the files beside the database."""
    return any(folder.glob("images/*.png")) or any(folder.glob(seal.PATTERN))


def _connect(path: Path | str) -> sqlite3.Connection:
    sql = sqlite3.connect(path, timeout=30, check_same_thread=False, isolation_level=None)
    sql.row_factory = sqlite3.Row
    return sql


def _conditions(search: Search) -> tuple[str, list[Any]]:
    if unknown := set(search.states) - set(STATES):
        raise LadiError(f"{unknown.pop()!r} is not a state; known are {', '.join(STATES)}")
    tests = {
        "instr(folded_id, ?)": folded(search.text) or None,
        "folded_id = ?": folded(search.hide_id) or None,
        "folded_lot = ?": search.lot and folded(search.lot),
        "time >= ?": search.since or None,
        "time < ?": search.until or None,
    }
    given = {test: value for test, value in tests.items() if value is not None}
    states = [f"state IN ({', '.join('?' * len(search.states))})"] if search.states else []
    flags = ["counted"] * search.counted + [NEEDS_REVIEW] * search.needs_review
    return "WHERE " + " AND ".join(["1", *given, *states, *flags]), [*given.values(), *search.states]
