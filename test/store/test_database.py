import sqlite3
from contextlib import closing

import pytest

from ladi_ros.errors import LadiError
from ladi_ros.store.database import FILE_NAME, Database
from ladi_ros.store.record import Kind, Record, Search


def run_sql(folder, script):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        sql.executescript(script)


def test_search(tmp_path):
    database = Database(tmp_path, create=True)
    hides = [("Straße 1", "L1", "held"), ("100%", "l1", "filed"), ("1000", "", "failed")]
    records = [database.open(Record(name, name, lot), "") for name, lot, _ in hides]
    for record, (*_, kind) in zip(records, hides, strict=True):
        database.apply(record, Kind(kind), "")

    def found(**search):
        return [record.hide_id for record in database.search(Search(**search))]

    assert found() == ["1000", "100%", "Straße 1"]
    assert found(text="STRASSE") == found(lot="L1", states=("held", "failed")) == ["Straße 1"]
    assert (
        found(text="0%") == found(limit=1, offset=1) == found(since=records[1].time, until=records[2].time) == ["100%"]
    )
    assert found(lot="") == ["1000"] and found(hide_id="100") == [] and found(text="' OR 1 --") == []
    assert database.count(Search(lot="L1", limit=1)) == 2
    with pytest.raises(LadiError, match="'ready' is not a state"):
        found(states=("ready",))
    database.close()


def test_another_program_that_reads_does_not_hold_up_the_cell(store):
    store.inspect("A")
    with closing(sqlite3.connect(store.store / FILE_NAME)) as sql:
        sql.execute("BEGIN")
        sql.execute("SELECT * FROM hides").fetchone()
        assert store.inspect("B").state == "delivered"


def test_what_is_not_a_store_of_ours_is_refused_and_left_alone(tmp_path):
    with pytest.raises(LadiError, match="not a hide store"):
        Database(tmp_path)
    run_sql(tmp_path / "other", "CREATE TABLE t (x)")
    with pytest.raises(LadiError, match="not a hide store"):
        Database(tmp_path / "other", create=True)
    Database(tmp_path / "newer", create=True).close()
    run_sql(tmp_path / "newer", "PRAGMA user_version = 4")
    with pytest.raises(LadiError, match="format version 4"):
        Database(tmp_path / "newer", create=True)
    (tmp_path / FILE_NAME).write_text("some text, long enough for a header" * 9)
    with pytest.raises(LadiError, match="not a database"):
        Database(tmp_path, create=True)
