"""A hot folder with a slow cutter, with other cells, and on a share that hangs."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
from export.samples import HELD, OTHER_HIDE
from store.test_reinspection import ONE_MORE_MARK, why

from ladi_ros.devices.cutters import hot_folder
from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.store import result_writer, review


def send(link, job, begin=lambda *_: None):
    return link.send("H1", ".dxf", lambda: job, begin)


@pytest.fixture(params=["local", "nfs"])
def any_share(request, monkeypatch):
    if request.param == "nfs":
        monkeypatch.setattr(hot_folder, "_rename_without_replacing", Mock(side_effect=OSError(errno.EINVAL, "")))


def test_a_cutter_that_has_the_old_file_open_does_not_delete_its_replacement(store):
    store.inspect("H1")
    with (store.hot / "H1.dxf").open("rb") as job:
        again = store.inspect("H1", ONE_MORE_MARK)
        assert why(store, again) == ["already_sent"] and again.cutter == "earlier_map"
        store.send(review.release(store.database, again))
        send(HotFolder(store.hot, "another cell"), b"another hide")
        assert b"DEFECT_3" not in job.read()
    (store.hot / "H1.dxf").unlink(missing_ok=True)
    assert store.visible() == ["H1~2.dxf", "H1~3.dxf"] and b"DEFECT_3" in (store.hot / "H1~2.dxf").read_bytes()


def test_cells_that_share_a_folder_never_overwrite_each_other(tmp_path, any_share):
    def cell(name):
        for number in range(30):
            send(HotFolder(tmp_path, name), f"{name}{number}".encode())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(cell, "abcd"))
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 120


def test_the_store_has_the_name_that_the_job_got_in_the_end(store, any_share, monkeypatch):
    store.database.on_change = lambda record: record.state == "sending" and (store.hot / "A.dxf").write_text("theirs")
    record = store.inspect("A")
    assert (record.state, Path(record.file).name) == ("delivered", "A~2.dxf")
    assert (store.hot / "A.dxf").read_text() == "theirs"


def test_a_crash_between_link_and_unlink_leaves_the_job_in_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(hot_folder, "_rename_without_replacing", Mock(side_effect=OSError(errno.EINVAL, "")))
    monkeypatch.setattr(os, "link", Mock(side_effect=SystemExit))
    with pytest.raises(SystemExit):
        send(link := HotFolder(tmp_path, "cell"), b"job", begin := Mock())
    assert link.arrived(begin.call_args.args[0]) is None


def test_a_recall_is_on_disk_before_the_store_counts_it_done(store, monkeypatch):
    first, synced = store.inspect("A"), []
    monkeypatch.setattr(
        hot_folder, "sync_folder", lambda at: synced.append((at, store.visible(), store.now(first).recall))
    )
    store.open("A")
    assert synced == [(store.hot, [], "inspected_again")]


def test_a_share_that_hangs_is_named_and_keeps_nobody_waiting(store, monkeypatch):
    first, held, answers = store.inspect("A"), store.inspect("B", HELD), threading.Event()
    for owner, name in ((hot_folder, "take_back"), (store.link, "send")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, real=real: answers.wait(120) and real(*args))
    store.dispatch.delivery.worker.patience_s = 0.1
    again, other = store.inspect("A", ONE_MORE_MARK), store.inspect("C", OTHER_HIDE)
    assert (again.state, other.state, review.reject(store.database, held).state) == ("held", "pending", "rejected")
    store.dispatch.delivery.recall()
    assert f"the hot folder {store.hot} does not answer" in store.dispatch.delivery.fault
    answers.set()
    store.retry()
    assert store.visible() == ["C.dxf"] and why(store, first) == ["inspected_again"]


def test_an_output_folder_that_hangs_does_not_stop_the_line(open_store, monkeypatch):
    answers, write = threading.Event(), result_writer.write_result
    monkeypatch.setattr(result_writer, "PATIENCE_S", 0.1)
    monkeypatch.setattr(result_writer, "write_result", lambda *args, **more: answers.wait(120) and write(*args, **more))
    store = open_store()
    assert [store.inspect(name).state for name in "AB"] == ["delivered"] * 2
    assert "does not answer" in store.dispatch.result_writer.stuck
    answers.set()
    store.dispatch.result_writer._filer.submit(lambda: None).result(60)
    assert sorted(path.name for path in store.output.glob("*.dxf")) == ["A.dxf", "B.dxf"]
