"""The store's files are lost, damaged or put back from a backup."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from export.samples import OTHER_HIDE
from store.test_database import run_sql
from store.test_reinspection import why

from ladi_ros.errors import LadiError
from ladi_ros.store import review
from ladi_ros.store.cutter_settings import CutterSettings, check_store
from ladi_ros.store.database import FILE_NAME, Database
from ladi_ros.store.report import hide_sheet, lot_table


def pending(store, hide_id, *hide_map):
    store.hot.rmdir()
    record = store.inspect(hide_id, *hide_map)
    store.hot.mkdir()
    return record


@pytest.mark.parametrize("keep_images", [0, 5])
@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_store_that_has_lost_its_database_does_not_start_anew(open_store, keep_images, lose):
    (store := open_store(keep_images=keep_images)).inspect("A")
    store.dispatch.close()
    lose(store.store / FILE_NAME)
    for create in (True, False):
        with pytest.raises(LadiError, match="empty or missing; restore"):
            Database(store.store, create)
    with pytest.raises(LadiError, match="empty or missing; restore"):
        check_store(CutterSettings(store_folder=store.store, output_folder=store.output, min_free_mb=0))


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_restored_backup_sends_nothing_unasked(store, whole_folder, tmp_path):
    waiting, history = pending(store, "A"), store.database.history
    shutil.copytree(store.store, backup := tmp_path / "backup", ignore=shutil.ignore_patterns(f"{FILE_NAME}*"))
    with closing(sqlite3.connect(store.store / FILE_NAME)) as sql, closing(sqlite3.connect(backup / FILE_NAME)) as copy:
        sql.backup(copy)
    store.restart()
    later = store.inspect("B", OTHER_HIDE)
    assert store.take() == ["A.dxf", "B.dxf"] and store.database.history == history
    store.dispatch.close()
    if whole_folder:
        shutil.copytree(backup, store.store, dirs_exist_ok=True)
    else:
        shutil.copy2(backup / FILE_NAME, store.store)
    store.restart()
    assert why(store, waiting) == ["unconfirmed"] and not store.visible() and store.database.history != history
    assert review.confirm(store.database, store.now(waiting)).cutter == "this_map"
    assert pending(store, "C").number > later.number, "or it would take the place of that hide's picture"
    store.restart()
    assert store.visible() == ["C.dxf"]


@pytest.mark.parametrize("damage", ["replace(hide_map, '130.0', '930.0')", "substr(hide_map, 1, 99)", "x'ff'", "NULL"])
def test_a_damaged_map_is_held_by_name_and_stops_no_other_hide(store, damage):
    damaged, _ = pending(store, "A"), pending(store, "B", OTHER_HIDE)
    run_sql(
        store.store, f"UPDATE events SET hide_map = {damage} WHERE capture_id = '{damaged.capture_id}' AND revision = 2"
    )
    store.retry()
    assert why(store, damaged) == ["damaged"] and store.visible() == ["B.dxf"]
    with pytest.raises(LadiError, match="hide 'A' has no outline"):
        review.release(store.database, store.now(damaged))
    assert b"damaged" in lot_table(store.database, "").content
    assert b"damaged" in hide_sheet(store.database, damaged.capture_id).content
    assert store.inspect("A").state == "delivered"
