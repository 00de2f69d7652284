"""Each hide reaches the cutter once, wherever the way there is broken."""

from pathlib import Path

import pytest
from export.samples import OTHER_HIDE

from ladi_ros.devices.cutters.live import LiveLink
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError
from ladi_ros.store import courier, review


def crash_at(state, after, office, monkeypatch):
    """From this change of state on, the store takes no more: as when the process dies, or the disk fills."""
    change, dead = office.database.change, []

    def dying(seen, new_state, *args, **fields):
        if new_state == state and not dead:
            dead.append(after and change(seen, new_state, *args, **fields))
            monkeypatch.setattr(Path, "unlink", lambda *_, **__: None)  # nor does anything get tidied up
        if dead:
            raise LadiError("dead")
        return change(seen, new_state, *args, **fields)

    monkeypatch.setattr(office.database, "change", dying)


def take_jobs(office):
    names = office.visible()
    for name in names:
        (office.hot / name).unlink()
    return names


@pytest.fixture
def cutter():
    with SimulatedCutter() as cutter:
        yield cutter


def tcp(cutter):
    return LiveLink(LinkSettings(link="tcp", host="127.0.0.1", port=cutter.port, ready_from="cutter"))


@pytest.mark.parametrize(("state", "after"), [("sending", False), ("sending", True), ("delivered", False)])
def test_a_hot_folder_gets_one_file_even_if_the_cutter_takes_it_before_the_restart(office, state, after, monkeypatch):
    with monkeypatch.context() as patch:
        crash_at(state, after, office, patch)
        record = office.inspect("A")
    taken = take_jobs(office)
    office.restart()
    assert taken + take_jobs(office) == ["A.dxf"]
    assert office.states(record).count("delivered") == 1 and not list(office.hot.iterdir())


def test_a_share_that_is_gone_after_a_crash_holds_the_hide(office, monkeypatch):
    with monkeypatch.context() as patch:
        crash_at("sending", True, office, patch)
        record = office.inspect("A")
    office.hot.rename(office.hot.with_name("unmounted"))
    office.hot.mkdir()
    office.restart()
    assert office.now(record).state == "held" and not office.visible()


def test_hides_wait_for_a_missing_hot_folder(office):
    office.hot.rmdir()
    records = [office.inspect("A"), office.inspect("B", OTHER_HIDE)]
    assert [record.state for record in records] == ["pending"] * 2 and not office.hot.exists()
    assert "does not exist" in office.dispatch.courier.fault
    office.hot.mkdir()
    office.restart()
    office.dispatch.courier.retry()
    assert office.visible() == ["A.dxf", "B.dxf"] and not office.dispatch.courier.fault


@pytest.mark.parametrize(("state", "after", "jobs"), [("sending", True, 0), ("delivered", False, 1)])
def test_a_job_that_a_live_link_may_have_taken_is_held(open_office, cutter, state, after, jobs, monkeypatch):
    office = open_office(link=tcp(cutter))
    with monkeypatch.context() as patch:
        crash_at(state, after, office, patch)
        record = office.inspect("A")
    office.restart()
    office.dispatch.courier.retry()
    assert office.now(record).state == "held" and len(cutter.jobs) == jobs
    assert office.database.hide_map(record.capture_id).reasons[0].code == "unconfirmed"


def test_an_arrival_that_a_full_disk_kept_from_the_store_is_recorded_later(open_office, cutter, monkeypatch):
    office = open_office(link=tcp(cutter))
    with monkeypatch.context() as patch:
        crash_at("delivered", False, office, patch)
        record = office.inspect("A")
    office.dispatch.courier.retry()
    assert office.now(record).state == "delivered" and len(cutter.jobs) == 1


def test_the_operator_settles_an_unconfirmed_job_either_way(open_office, cutter):
    office, cutter.fault = open_office(link=tcp(cutter)), "no_receipt"
    arrived, lost = office.inspect("A"), office.inspect("B")
    cutter.fault = ""
    assert review.confirm(office.database, arrived).state == "delivered"
    assert office.dispatch.send(review.release(office.database, lost)).state == "delivered"
    assert [name for name, _ in cutter.jobs] == ["A.dxf", "B.dxf", "B.dxf"]


def test_a_busy_cutter_is_asked_again_oldest_first(open_office, cutter):
    office, cutter.fault = open_office(link=tcp(cutter)), "busy"
    first, _ = office.inspect("A"), office.inspect("B")
    office.dispatch.courier.retry()
    assert office.states(first) == ["inspecting", "pending"]
    cutter.fault = ""
    office.dispatch.courier.retry()
    assert [name for name, _ in cutter.jobs] == ["A.dxf", "B.dxf"]


def test_the_operators_ready_counts_for_one_hide_and_one_attempt(open_office, cutter):
    link = tcp(cutter)
    link_of_operator = type("Link", (), {"needs_operator": True, "send": link.send, "arrived": link.arrived})()
    office = open_office(link=link_of_operator)
    first, second = office.inspect("A"), office.inspect("B")
    cutter.stop()
    with pytest.raises(LadiError, match="refused"):
        office.dispatch.send(first, operator_ready=True)
    cutter.start()
    office.dispatch.courier.retry()
    assert not cutter.jobs
    assert office.dispatch.send(second, operator_ready=True).state == "delivered"
    with pytest.raises(LadiError, match="changed meanwhile"):
        office.dispatch.send(second, operator_ready=True)
    assert [name for name, _ in cutter.jobs] == ["B.dxf"] and office.now(first).state == "pending"


def test_a_hide_rejected_while_it_is_offered_is_not_sent(office, monkeypatch):
    draw = courier.cutter_file

    def reject_meanwhile(hide_map, profile):
        review.reject(office.database, office.database.search(courier.Search())[0])
        return draw(hide_map, profile)

    monkeypatch.setattr(courier, "cutter_file", reject_meanwhile)
    assert office.inspect("A").state == "rejected" and not list(office.hot.iterdir())


def test_a_map_that_cannot_be_drawn_is_held(office, monkeypatch):
    monkeypatch.setattr(courier, "cutter_file", lambda *_: 1 / 0)
    assert office.inspect("A").state == "held" and not list(office.hot.iterdir())
