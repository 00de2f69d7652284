"""A file is to be taken back from the hot folder, and something is in the way."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from export.samples import OTHER_HIDE, READY, fetch_table
from store.test_namesakes import ONE_MORE_MARK, take, why

from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.errors import LadiError
from ladi_ros.store import review


def test_a_busy_file_is_named_and_keeps_back_its_successor_but_no_other_hide(office, monkeypatch):
    office.inspect("A")
    rename = Path.rename

    def busy(path, target):
        if path.name == "A.dxf":
            raise OSError(16, "Device or resource busy")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", busy)
        second = review.release(office.database, office.inspect("A", ONE_MORE_MARK))
        away = office.hot.rename(office.hot.with_name("away"))
        office.inspect("B", OTHER_HIDE)
        away.rename(office.hot)
        office.dispatch.courier.retry()
        assert office.visible() == ["A.dxf", "B.dxf"] and office.now(second).state == "pending"
        assert "A.dxf cannot be taken back (Device or resource busy)" in office.dispatch.courier.fault
    office.dispatch.courier.retry()
    assert office.visible() == ["A.dxf", "B.dxf"] and b"DEFECT_3" in (office.hot / "A.dxf").read_bytes()
    assert not office.dispatch.courier.fault


def test_a_hot_folder_that_was_given_up_is_in_nobodys_way(office):
    first = office.inspect("A")
    take(office)
    office.hot = office.hot.rename(office.hot.with_name("new"))
    office.link = HotFolder(office.hot, "test")
    review.redeliver(office.database, first)
    office.restart()
    assert office.visible() == ["A.dxf"] and not office.dispatch.courier.fault


def test_a_crash_after_the_file_has_gone_does_not_leave_the_hide_as_delivered(office, monkeypatch):
    first = review.edit(office.database, office.inspect("A"), ONE_MORE_MARK)
    monkeypatch.setattr(office.database, "change", Mock(side_effect=LadiError("crash")))
    with pytest.raises(LadiError, match="crash"):
        office.dispatch.courier.recall()
    assert not office.visible()
    office.restart()
    assert why(office, first) == ["edited"] and not office.now(first).jobs_out and not list(office.hot.iterdir())


def test_someone_elses_file_of_the_same_name_is_left_alone(office):
    office.inspect("A")
    (office.hot / "A.dxf").write_text("another cell's hide")
    assert why(office, office.inspect("A")) == ["already_sent"]
    assert (office.hot / "A.dxf").read_text() == "another cell's hide"


def test_an_edit_takes_back_a_file_whose_arrival_was_unknown(office, monkeypatch):
    monkeypatch.setattr(office.dispatch.courier, "_settle", Mock())  # as if the node died first
    hide, _ = office.dispatch.deliver(office.open("A"), READY, fetch_table)
    away = office.hot.rename(office.hot.with_name("away"))
    office.restart()
    away.rename(office.hot)
    assert why(office, hide) == ["unconfirmed"] and office.visible() == ["A.dxf"]
    review.edit(office.database, office.now(hide), ONE_MORE_MARK)
    office.dispatch.courier.recall()
    assert why(office, hide) == ["edited"] and not office.visible()
