"""Stores of formats 1 and 2, as the releases 0.1.0 and 0.2.0 wrote them."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from export.samples import OTHER_HIDE
from store.test_database import run_sql

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import from_json
from ladi_ros.store import migration, review
from ladi_ros.store.database import FILE_NAME, Database
from ladi_ros.store.record import Search
from ladi_ros.store.report import lot_table


def old_store(tmp_path, name="store_v1_every_state.sql"):
    run_sql(folder := tmp_path / "store", Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return folder


def table(folder, query):
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        sql.row_factory = sqlite3.Row
        return [dict(row) for row in sql.execute(query)]


def test_a_held_hide_can_be_released(open_store, tmp_path):
    old_store(tmp_path, "store_v1.sql")
    store = open_store()
    (held,) = store.database.search(Search(states=("held",)))
    assert (held.hide_id, held.lot) == ("A", "L")
    assert store.database.hide_map(held.capture_id).outline == OTHER_HIDE.outline
    assert store.send(review.release(store.database, held)).state == "delivered"
    assert store.inspect("B").state == "delivered"


def test_every_row_and_map_is_kept_in_its_order(tmp_path):
    folder = old_store(tmp_path)
    queries = "SELECT * FROM hides ORDER BY number", "SELECT * FROM events ORDER BY rowid"
    before = [table(folder, query) for query in queries]
    with closing(Database(folder, create=True)) as database:
        maps = [event.hide_map for event in database.events_after(0, 1000, with_maps=True)]
    assert maps == [event["hide_map"] and from_json(event["hide_map"]) for event in before[1]]
    for old_rows, query in zip(before, queries, strict=True):
        for old, new in zip(old_rows, table(folder, query), strict=True):
            assert {name for name in old if old[name] != new.get(name, ...)} <= {"deadline", "jobs_out", "replaces"}


def test_the_new_facts_are_worked_out(tmp_path):
    with closing(Database(old_store(tmp_path), create=True)) as database:
        records = database.search(Search())[::-1]
        kinds = {record.name: " ".join(one.kind for one in database.events(record.capture_id)) for record in records}
        assert len(lot_table(database, "L-17").content.splitlines()) == 3
    assert [(one.hide_id, one.standing, one.cutter, one.counted) for one in records] == [
        ("plain", "delivered", "this_map", True),
        ("corrected", "correction not sent", "earlier_map", True),
        ("released", "delivered", "this_map", True),
        ("twice", "rejected", "maybe_this_map", False),
        ("twice", "delivered", "this_map", True),
        ("cut", "outdated", "this_map", False),
        ("cut", "held", "earlier_map", True),
        ("retried", "failed", "nothing", False),
        ("retried", "delivered", "this_map", True),
        ("rejected", "rejected", "nothing", True),
        ("", "filed", "nothing", True),
        ("", "failed", "nothing", True),
        ("confirmed", "delivered", "this_map", True),
        ("unconfirmed", "held", "maybe_this_map", True),
        ("Ha\u0308ute", "outdated", "nothing", False),
        ("H\u00e4ute", "pending", "nothing", True),
        ("interrupted", "inspecting", "nothing", True),
    ]
    assert kinds["released"] == "opened held edited released sending delivered redelivery sending delivered"
    assert kinds["confirmed"] == "opened ready sending unconfirmed confirmed"


def test_only_the_latest_of_two_spellings_is_sent(open_store, tmp_path):
    old_store(tmp_path)
    (store := open_store()).retry()
    assert store.visible() == ["H\u00e4ute.dxf"] and b"DEFECT_1" in (store.hot / "H\u00e4ute.dxf").read_bytes()


def test_a_reader_and_a_failed_migration_leave_the_store_as_it_was(tmp_path, monkeypatch):
    folder = old_store(tmp_path)
    before = table(folder, "SELECT * FROM hides")
    with closing(Database(folder)) as database:
        assert database.count(Search(counted=True)) == 13
    monkeypatch.setattr(migration, "same_shape", lambda *_: folder.read_text())
    with pytest.raises(LadiError, match="directory"):
        Database(folder, create=True)
    assert (
        table(folder, "SELECT * FROM hides") == before and table(folder, "PRAGMA user_version")[0]["user_version"] == 1
    )


def test_format_2_keeps_every_row_and_goes_on_working(open_store, tmp_path):
    folder = old_store(tmp_path, "store_v2.sql")
    queries = "SELECT * FROM hides ORDER BY number", "SELECT * FROM events ORDER BY sequence", "SELECT * FROM store"
    hides, events, history = (table(folder, query) for query in queries)
    with closing(Database(folder)) as reader:
        standings = [one.standing for one in reader.search(Search())]
    assert standings == ["pending", "failed", "rejected", "held", "correction not sent"]
    assert table(folder, "PRAGMA user_version") == [{"user_version": 2}]
    store = open_store()
    new = {"store_only": 0, "locate": 0, "located_by": ""}
    assert [table(folder, query) for query in queries] == [[row | new for row in hides], events, history]
    assert store.database.hide_map(hides[0]["capture_id"]).suspects[0].score == 1.5
    store.retry()
    assert store.visible() == ["pending.dxf"]
    assert store.inspect("new", store_only=True).state == "stored"
