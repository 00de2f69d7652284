"""Each hide reaches the cutter once, wherever the way there is broken."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from export.samples import OTHER_HIDE

from ladi_ros.devices.cutters.live import LiveLink
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError
from ladi_ros.store import delivery, review


def crash_at(state, after, store, monkeypatch):
    """From this change of state on, the store takes no more: as when the process dies, or the disk fills."""
    apply, dead = store.database.apply, []

    def dying(seen, kind, *args, **fields):
        if kind == state and not dead:
            dead.append(True)
            monkeypatch.setattr(Path, "unlink", lambda *_, **__: None)  # nor does anything get tidied up
            if after:
                monkeypatch.setattr(store.database, "on_change", Mock(side_effect=LadiError("dead")))
                return apply(seen, kind, *args, **fields)
        if dead:
            raise LadiError("dead")
        return apply(seen, kind, *args, **fields)

    monkeypatch.setattr(store.database, "apply", dying)


@pytest.fixture
def cutter():
    with SimulatedCutter() as cutter:
        yield cutter


def tcp(cutter):
    return LiveLink(LinkSettings(link="tcp", host="127.0.0.1", port=cutter.port, ready_from="cutter"))


@pytest.mark.parametrize(("state", "after"), [("sending", False), ("sending", True), ("delivered", False)])
def test_a_hot_folder_gets_one_file_even_if_the_cutter_takes_it_before_the_restart(store, state, after, monkeypatch):
    with monkeypatch.context() as patch:
        crash_at(state, after, store, patch)
        record = store.inspect("A")
    taken = store.take()
    store.restart()
    assert taken + store.take() == ["A.dxf"]
    assert store.states(record).count("delivered") == 1 and not list(store.hot.iterdir())


def test_a_share_that_is_gone_after_a_crash_holds_the_hide(store, monkeypatch):
    with monkeypatch.context() as patch:
        crash_at("sending", True, store, patch)
        record = store.inspect("A")
    store.hot.rename(store.hot.with_name("unmounted"))
    store.hot.mkdir()
    store.restart()
    assert store.now(record).state == "held" and not store.visible()


def test_hides_wait_for_a_missing_hot_folder(store):
    store.hot.rmdir()
    records = [store.inspect("A"), store.inspect("B", OTHER_HIDE)]
    assert [record.state for record in records] == ["pending"] * 2 and not store.hot.exists()
    assert "does not exist" in store.dispatch.delivery.fault
    store.hot.mkdir()
    store.restart()
    store.retry()
    assert store.visible() == ["A.dxf", "B.dxf"] and not store.dispatch.delivery.fault


@pytest.mark.parametrize(("state", "after", "jobs"), [("sending", True, 0), ("delivered", False, 1)])
def test_a_job_that_a_live_link_may_have_taken_is_held(open_store, cutter, state, after, jobs, monkeypatch):
    store = open_store(link=tcp(cutter))
    with monkeypatch.context() as patch:
        crash_at(state, after, store, patch)
        record = store.inspect("A")
    store.restart()
    store.retry()
    assert store.now(record).state == "held" and len(cutter.jobs) == jobs
    assert store.database.hide_map(record.capture_id).reasons[0].code == "unconfirmed"


def test_an_arrival_that_a_full_disk_kept_from_the_store_is_recorded_later(open_store, cutter, monkeypatch):
    store = open_store(link=tcp(cutter))
    with monkeypatch.context() as patch:
        crash_at("delivered", False, store, patch)
        record = store.inspect("A")
    store.retry()
    assert store.now(record).state == "delivered" and len(cutter.jobs) == 1


def test_the_operator_settles_an_unconfirmed_job_either_way(open_store, cutter):
    store, cutter.fault = open_store(link=tcp(cutter)), "no_receipt"
    arrived, lost = store.inspect("A"), store.inspect("B")
    cutter.fault = ""
    assert review.confirm(store.database, arrived).state == "delivered"
    assert store.send(review.release(store.database, lost)).state == "delivered"
    assert [name for name, _ in cutter.jobs] == ["A.dxf", "B.dxf", "B.dxf"]


def test_a_busy_cutter_is_asked_again_oldest_first(open_store, cutter):
    store, cutter.fault = open_store(link=tcp(cutter)), "busy"
    first, _ = store.inspect("A"), store.inspect("B")
    store.retry()
    assert store.states(first) == ["inspecting", "pending"]
    cutter.fault = ""
    store.retry()
    assert [name for name, _ in cutter.jobs] == ["A.dxf", "B.dxf"]


def test_the_operators_ready_counts_for_one_hide_and_one_attempt(open_store, cutter):
    link = tcp(cutter)
    link_of_operator = type(
        "Link", (), {"needs_operator": True, "when_stuck": "", "send": link.send, "arrived": link.arrived}
    )()
    store = open_store(link=link_of_operator)
    first, second = store.inspect("A"), store.inspect("B")
    cutter.stop()
    with pytest.raises(LadiError, match="refused"):
        store.send(first, operator_ready=True)
    cutter.start()
    store.retry()
    assert not cutter.jobs
    assert store.send(second, operator_ready=True).state == "delivered"
    with pytest.raises(LadiError, match="changed meanwhile"):
        store.send(second, operator_ready=True)
    assert [name for name, _ in cutter.jobs] == ["B.dxf"] and store.now(first).state == "pending"


def test_a_hide_rejected_while_it_is_offered_is_not_sent(store, monkeypatch):
    draw = delivery.cutter_file

    def reject_meanwhile(hide_map, profile):
        review.reject(store.database, store.database.search(delivery.Search())[0])
        return draw(hide_map, profile)

    monkeypatch.setattr(delivery, "cutter_file", reject_meanwhile)
    assert store.inspect("A").state == "rejected" and not list(store.hot.iterdir())


def test_a_map_that_cannot_be_drawn_is_held(store, monkeypatch):
    monkeypatch.setattr(delivery, "cutter_file", lambda *_: 1 / 0)
    assert store.inspect("A").state == "held" and not list(store.hot.iterdir())
