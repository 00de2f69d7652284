"""An id is inspected more than once."""

import threading
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest
import shapely
from export.readers import read_dxf
from export.samples import HELD, OTHER_HIDE, READY, fetch_table
from shapely import affinity

from ladi_ros.devices.cutters.live import LiveLink
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason, Zone
from ladi_ros.store import dispatch, review
from ladi_ros.store.record import Record
from ladi_ros.store.report import hide_sheet, lot_table

ONE_MORE_MARK = replace(READY, zones=(*READY.zones, Zone(shapely.box(30, 100, 50, 120), 3, "ring")))
TURNED = replace(ONE_MORE_MARK, outline=affinity.rotate(READY.outline, 13))
MIRRORED = replace(READY, outline=affinity.scale(READY.outline, -1))  # another hide, of equal area and perimeter
CUT_OFF = HideMap(READY.outline & shapely.box(0, 0, 200, 300), reasons=(Reason("cut_by_frame", "Move it."),))
EMPTY_TABLE = HideMap(None, reasons=(Reason("no_hide", "The table is empty."),))


def why(office, record):
    assert office.now(record).state == "held"
    return [reason.code for reason in office.database.hide_map(record.capture_id).reasons]


def take(office):
    (office.hot / "A.dxf").unlink()


@pytest.mark.parametrize(("hide_id", "lot"), [("A", "L"), ("a", "L"), (" A ", "l "), ("A", "")])
def test_the_same_hide_replaces_its_waiting_file_and_the_store_says_so(office, hide_id, lot):
    first, second = office.inspect("A", lot="L"), office.inspect(hide_id, TURNED, lot=lot)
    (name,) = office.visible()
    assert second.state == "delivered" and "DEFECT_3" in read_dxf((office.hot / name).read_bytes())
    assert office.states(first)[-3:] == ["delivered", "held", "rejected"] and not office.now(first).file
    assert [path.name for path in office.output.rglob("*.dxf")] == ["A.dxf"]
    assert b'"rejected"' in lot_table(office.database, "L").content.splitlines()[1]
    assert b"superseded" in hide_sheet(office.database, first.capture_id).content


def test_another_lot_is_no_namesake(office):
    first, _ = office.inspect("A", lot="1"), office.inspect("A", OTHER_HIDE, lot="2")
    assert office.visible() == ["A.dxf", "A~2.dxf"] and office.now(first) == first


def test_the_same_hide_under_a_corrected_lot_replaces_its_waiting_file(office):
    first, second = office.inspect("A", lot="L1"), office.inspect("A", TURNED, lot="L-1")
    assert (office.now(first).state, second.state, office.visible()) == ("rejected", "delivered", ["A.dxf"])


def test_a_zone_that_the_operator_drew_is_not_dropped_by_inspecting_again(office):
    drawn = review.edit(office.database, office.inspect("A", replace(READY, reasons=HELD.reasons)), ONE_MORE_MARK)
    office.dispatch.send(review.release(office.database, drawn))
    assert why(office, office.inspect("A")) == ["edited_before"] and not office.visible()


@pytest.mark.parametrize("taken", [False, True])
def test_a_capture_without_a_goal_counts_too(office, taken):
    office.inspect("A")
    if taken:
        take(office)
    second, _ = office.dispatch.file(Record("later", "A"), ONE_MORE_MARK, fetch_table)
    assert not office.visible()
    assert why(office, second) == ["already_sent"] if taken else second.state == "filed"


@pytest.mark.parametrize("pending", [False, True])
def test_a_failed_inspection_leaves_nothing_stale_and_nothing_lost(office, pending):
    if pending:
        office.hot.rmdir()
    first, second = office.inspect("A"), office.open("A")
    office.hot.mkdir(exist_ok=True)
    with pytest.raises(LadiError, match="inspected again"):
        review.release(office.database, office.now(first))
    office.dispatch.fail(second, "no frame")
    office.inspect("A", EMPTY_TABLE)
    office.restart()
    assert not office.visible() and not list(office.output.glob("*.dxf")) and why(office, first) == ["inspected_again"]
    assert office.dispatch.send(review.release(office.database, office.now(first))).state == "delivered"


def test_a_hide_that_slid_out_of_the_picture_is_delivered_once_it_is_moved_back(office):
    first, _ = office.inspect("A"), office.inspect("A", CUT_OFF)
    assert not office.visible()
    assert office.inspect("A", ONE_MORE_MARK).state == "delivered" and office.now(first).state == "rejected"


def test_two_hides_under_one_id_are_both_held(office):
    first, second = office.inspect("A"), office.inspect("A", MIRRORED)
    assert (why(office, first), why(office, second), office.visible()) == (["inspected_again"], ["duplicate_id"], [])


@pytest.mark.parametrize(
    ("hide_map", "hours", "held"), [(READY, 0, True), (MIRRORED, 23, True), (TURNED, 25, True), (MIRRORED, 25, False)]
)
def test_an_id_that_the_cutter_took_is_held_unless_it_was_reused(office, hide_map, hours, held, monkeypatch):
    office.inspect("A")
    take(office)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600 * hours)
    second = office.inspect("A", hide_map)
    if held:
        assert why(office, second) == ["already_sent"] and not office.visible()
        office.dispatch.send(review.release(office.database, second))
    assert office.visible() == ["A.dxf"]


@pytest.mark.parametrize("taken", [False, True])
def test_withdrawing_a_redelivery_does_not_forget_the_first_delivery(office, taken):
    first = office.inspect("A")
    if taken:
        take(office)
    office.dispatch.send(review.redeliver(office.database, first))
    assert office.inspect("A").state == ("held" if taken else "delivered")


@pytest.mark.parametrize("fault", ["", "no_receipt"])
def test_a_live_link_does_not_get_an_id_twice(open_office, fault):
    with SimulatedCutter() as cutter:
        settings = LinkSettings(link="tcp", host="127.0.0.1", port=cutter.port, ready_from="cutter")
        office, cutter.fault = open_office(link=LiveLink(settings)), fault
        office.inspect("A")
        cutter.fault = ""
        assert [why(office, office.inspect("A")) for _ in range(2)] == [["already_sent"]] * 2 and len(cutter.jobs) == 1


def test_a_file_that_was_on_its_way_is_withdrawn_when_it_lands(office, monkeypatch):
    office.hot.rmdir()
    first, begun, go_on, send = office.inspect("A"), threading.Event(), threading.Event(), office.link.send
    office.hot.mkdir()

    def slow(stem, suffix, render, begin):
        return send(stem, suffix, render, lambda *job: (begin(*job), begun.set(), go_on.wait(60)))

    monkeypatch.setattr(office.link, "send", slow)
    monkeypatch.setattr(dispatch, "wait", lambda futures, _: (go_on.set(), futures[0].result()))
    office.dispatch.retry()
    assert begun.wait(60)
    office.open("A")
    assert not office.visible() and why(office, first) == ["inspected_again"]


def test_a_file_on_a_share_that_was_away_is_withdrawn_before_the_new_one_is_sent(office):
    office.inspect("A")
    away = office.hot.rename(office.hot.with_name("away"))
    review.release(office.database, office.inspect("A", ONE_MORE_MARK))
    away.rename(office.hot)
    office.restart()
    assert office.visible() == ["A.dxf"] and "DEFECT_3" in read_dxf((office.hot / "A.dxf").read_bytes())


@pytest.mark.parametrize("later", [HELD, CUT_OFF])
def test_an_outdated_map_is_never_sent_whatever_became_of_the_later_one(office, later):
    held, delivered = office.inspect("A", HELD), office.inspect("A")
    take(office)
    review.reject(office.database, office.inspect("a", later))
    for change, record in ((review.release, held), (review.redeliver, delivered)):
        with pytest.raises(LadiError, match="inspected again"):
            change(office.database, office.now(record))


@pytest.mark.parametrize("first_map", [HELD, READY])
def test_a_map_is_outdated_by_the_same_hide_in_another_lot_for_good(office, first_map, monkeypatch):
    first = office.inspect("A", first_map, lot="L1")
    if office.visible():
        take(office)
    office.inspect("A", ONE_MORE_MARK, lot="L11")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 48 * 3600)
    with pytest.raises(LadiError, match="inspected again"):
        (review.release if first_map is HELD else review.redeliver)(office.database, office.now(first))


def test_a_mark_is_not_drawn_on_an_outdated_map_where_it_would_reach_nothing(office):
    first, _ = office.inspect("A", HELD), office.inspect("A")
    with pytest.raises(LadiError, match="inspected again"):
        review.edit(office.database, office.now(first), ONE_MORE_MARK)


@pytest.mark.parametrize(("grade", "held"), [(1, True), (9, False)])
def test_a_zone_that_the_operator_made_worse_is_not_undone(office, grade, held):
    regraded = replace(READY, zones=tuple(replace(zone, grade=grade) for zone in READY.zones))
    review.edit(office.database, office.inspect("A"), regraded)
    second = office.inspect("A")
    assert why(office, second) == ["edited_before"] if held else second.state == "delivered"


def test_a_hide_whose_outline_was_trimmed_is_still_known(office):
    trimmed = replace(READY, outline=READY.outline - shapely.box(0, 0, 200, 60))
    review.edit(office.database, office.inspect("A", replace(READY, reasons=HELD.reasons), lot="L1"), trimmed)
    assert why(office, office.inspect("A", lot="L11")) == ["edited_before"]


@pytest.mark.parametrize("fault", ["low disk", "full disk", "crash"])
def test_an_inspection_that_fails_as_it_opens_still_withdraws_the_earlier_map(office, fault, monkeypatch):
    office.hot.rmdir()
    first, second = office.inspect("A"), Record("second", "A")
    owner, step = {"low disk": (office.dispatch, "_check_room"), "full disk": (office.database, "add")}.get(
        fault, (office.dispatch, "_withdraw")
    )
    with monkeypatch.context() as patch, pytest.raises(LadiError):
        patch.setattr(owner, step, Mock(side_effect=LadiError(fault)))
        office.dispatch.open(second, 600)
    if fault == "full disk":
        office.dispatch.fail(second, fault)
    office.hot.mkdir()
    office.restart() if fault == "crash" else office.dispatch.courier.retry()
    assert not office.visible() and why(office, first) == ["inspected_again"]


def test_the_earlier_map_can_be_released_if_the_later_one_could_not_be_recorded(office, monkeypatch):
    first, second = office.inspect("A"), office.open("A")
    monkeypatch.setattr(office.dispatch.clerk.shelf, "keep_image", Mock(side_effect=OSError("full")))
    with pytest.raises(OSError, match="full"):
        office.dispatch.deliver(second, HELD, fetch_table)
    office.dispatch.fail(second, "full")
    assert office.dispatch.send(review.release(office.database, office.now(first))).state == "delivered"
