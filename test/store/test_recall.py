"""A file is to be taken back from the hot folder, and something is in the way."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from export.samples import OTHER_HIDE, READY, fetch_table
from store.test_reinspection import ONE_MORE_MARK, take, why

from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.errors import LadiError
from ladi_ros.store import review


def test_a_busy_file_is_named_and_keeps_back_its_successor_but_no_other_hide(store, monkeypatch):
    store.inspect("A")
    rename = Path.rename

    def busy(path, target):
        if path.name == "A.dxf":
            raise OSError(16, "Device or resource busy")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", busy)
        second = review.release(store.database, store.inspect("A", ONE_MORE_MARK))
        away = store.hot.rename(store.hot.with_name("away"))
        store.inspect("B", OTHER_HIDE)
        away.rename(store.hot)
        store.retry()
        assert store.visible() == ["A.dxf", "B.dxf"] and store.now(second).state == "pending"
        assert "A.dxf cannot be taken back (Device or resource busy)" in store.dispatch.delivery.fault
    store.retry()
    assert store.visible() == ["A~2.dxf", "B.dxf"] and b"DEFECT_3" in (store.hot / "A~2.dxf").read_bytes()
    assert not store.dispatch.delivery.fault


def test_a_hot_folder_that_was_given_up_is_in_nobodys_way(store):
    first = store.inspect("A")
    take(store)
    store.hot = store.hot.rename(store.hot.with_name("new"))
    store.link = HotFolder(store.hot, "test")
    review.redeliver(store.database, first)
    store.restart()
    assert store.visible() == ["A.dxf"] and not store.dispatch.delivery.fault


def test_a_crash_after_the_file_has_gone_does_not_leave_the_hide_as_delivered(store, monkeypatch):
    first = review.edit(store.database, store.inspect("A"), ONE_MORE_MARK)
    monkeypatch.setattr(store.database, "apply", Mock(side_effect=LadiError("crash")))
    with pytest.raises(LadiError, match="crash"):
        store.dispatch.delivery.recall()
    assert not store.visible()
    store.restart()
    assert why(store, first) == ["edited"] and store.now(first).cutter == "earlier_map" and not store.visible()


def test_someone_elses_file_of_the_same_name_is_left_alone(store):
    store.inspect("A")
    (store.hot / "A.dxf").write_text("another cell's hide")
    assert why(store, store.inspect("A")) == ["already_sent"]
    assert (store.hot / "A.dxf").read_text() == "another cell's hide"


def test_an_edit_takes_back_a_file_whose_arrival_was_unknown(store, monkeypatch):
    monkeypatch.setattr(store.dispatch.delivery, "_settle", Mock())  # as if the node died first
    hide, _ = store.dispatch.deliver(store.open("A"), READY, fetch_table)
    away = store.hot.rename(store.hot.with_name("away"))
    store.restart()
    away.rename(store.hot)
    assert why(store, hide) == ["unconfirmed"] and store.visible() == ["A.dxf"]
    review.edit(store.database, store.now(hide), ONE_MORE_MARK)
    store.dispatch.delivery.recall()
    assert why(store, hide) == ["edited"] and not store.visible()
