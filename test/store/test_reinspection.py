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
from ladi_ros.store import review
from ladi_ros.store.record import Record, Search
from ladi_ros.store.report import hide_sheet

ONE_MORE_MARK = replace(READY, zones=(*READY.zones, Zone(shapely.box(30, 100, 50, 120), 3, "ring")))
TURNED = replace(ONE_MORE_MARK, outline=affinity.rotate(READY.outline, 13))
MIRRORED = replace(READY, outline=affinity.scale(READY.outline, -1))  # another hide, of equal area and perimeter
CUT_OFF = HideMap(READY.outline & shapely.box(0, 0, 200, 300), reasons=(Reason("cut_by_frame", "Move it."),))
EMPTY_TABLE = HideMap(None, reasons=(Reason("no_hide", "The table is empty."),))


def why(store, record):
    assert store.now(record).state == "held"
    return [reason.code for reason in store.database.hide_map(record.capture_id).reasons]


def take(store):
    (store.hot / "A.dxf").unlink()


@pytest.mark.parametrize(
    ("hide_id", "lot"),
    [("Ä", "L"), ("ä", "L"), (" Ä ", "l "), ("Ä", ""), ("A\u0308", "L"), ("\ufeffÄ", "\ufeffL"), ("\x02Ä\x03\r", "L")],
)
def test_the_same_hide_takes_back_its_waiting_file_and_the_store_says_so(store, hide_id, lot):
    first, second = store.inspect("Ä", lot="L"), store.inspect(hide_id, TURNED, lot=lot)
    assert why(store, second) == ["already_sent"] and second.cutter == "earlier_map" and not store.visible()
    assert second.hide_id in "Ää" and store.send(review.release(store.database, second)).cutter == "this_map"
    (name,) = store.visible()
    assert name != "Ä.dxf" and "DEFECT_3" in read_dxf((store.hot / name).read_bytes())
    assert store.kinds(first)[-4:] == ["delivered", "withdrawn", "outdated", "rejected"] and not store.now(first).file
    assert [path.name for path in store.output.rglob("*.dxf")] == ["Ä.dxf"]
    assert b"superseded" in hide_sheet(store.database, first.capture_id).content


def test_a_map_that_never_left_the_cell_is_replaced_without_a_hold(store):
    store.hot.rmdir()
    first, second = store.inspect("A"), store.inspect("A", TURNED)
    store.hot.mkdir()
    store.retry()
    assert (store.now(first).state, store.now(second).state, store.visible()) == ("rejected", "delivered", ["A.dxf"])


def test_another_lot_is_no_same_id(store):
    first, _ = store.inspect("A", lot="1"), store.inspect("A", OTHER_HIDE, lot="2")
    assert store.visible() == ["A.dxf", "A~2.dxf"] and store.now(first) == first


def test_the_same_hide_under_a_corrected_lot_takes_back_its_waiting_file(store):
    first, second = store.inspect("A", lot="L1"), store.inspect("A", TURNED, lot="L-1")
    assert (store.now(first).state, why(store, second), store.visible()) == ("rejected", ["already_sent"], [])


def test_a_zone_that_the_operator_drew_is_not_dropped_by_inspecting_again(store):
    drawn = review.edit(store.database, store.inspect("A", replace(READY, reasons=HELD.reasons)), ONE_MORE_MARK)
    store.send(review.release(store.database, drawn))
    assert why(store, store.inspect("A")) == ["already_sent", "edited_before"] and not store.visible()


@pytest.mark.parametrize("taken", [False, True])
def test_a_capture_without_a_goal_counts_too(store, taken):
    store.inspect("A")
    if taken:
        take(store)
    second, _ = store.dispatch.file(Record("later", "A"), ONE_MORE_MARK, fetch_table)
    assert not store.visible()
    assert why(store, second) == ["already_sent"]


@pytest.mark.parametrize("pending", [False, True])
def test_a_failed_inspection_leaves_nothing_stale_and_nothing_lost(store, pending):
    if pending:
        store.hot.rmdir()
    first, second = store.inspect("A"), store.open("A")
    store.hot.mkdir(exist_ok=True)
    with pytest.raises(LadiError, match="inspected again"):
        review.release(store.database, store.now(first))
    store.dispatch.fail(second, "no frame")
    store.inspect("A", EMPTY_TABLE)
    store.restart()
    assert not store.visible() and not list(store.output.glob("*.dxf")) and why(store, first) == ["inspected_again"]
    assert store.send(review.release(store.database, store.now(first))).state == "delivered"


def test_a_hide_that_slid_out_of_the_picture_is_delivered_once_it_is_moved_back(store):
    store.hot.rmdir()
    first, _ = store.inspect("A"), store.inspect("A", CUT_OFF)
    store.hot.mkdir()
    assert store.inspect("A", ONE_MORE_MARK).state == "delivered" and store.now(first).state == "rejected"


def test_two_hides_under_one_id_are_both_held(store):
    first, second = store.inspect("A"), store.inspect("A", MIRRORED)
    both = ["already_sent", "duplicate_id"]
    assert (why(store, first), why(store, second), store.visible()) == (["inspected_again"], both, [])


@pytest.mark.parametrize(
    ("hide_map", "hours", "held"), [(READY, 0, True), (MIRRORED, 23, True), (TURNED, 25, True), (MIRRORED, 25, False)]
)
def test_an_id_that_the_cutter_took_is_held_unless_it_was_reused(store, hide_map, hours, held, monkeypatch):
    store.inspect("A")
    take(store)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600 * hours)
    second = store.inspect("A", hide_map)
    if held:
        assert why(store, second) == ["already_sent"] and not store.visible()
        store.send(review.release(store.database, second))
    assert store.visible() == ["A.dxf"]


@pytest.mark.parametrize("taken", [False, True])
def test_withdrawing_a_redelivery_does_not_forget_the_first_delivery(store, taken):
    first = store.inspect("A")
    if taken:
        take(store)
    store.send(review.redeliver(store.database, first))
    assert store.inspect("A").state == "held"


@pytest.mark.parametrize("fault", ["", "no_receipt"])
def test_a_live_link_does_not_get_an_id_twice(open_store, fault):
    with SimulatedCutter() as cutter:
        settings = LinkSettings(link="tcp", host="127.0.0.1", port=cutter.port, ready_from="cutter")
        store, cutter.fault = open_store(link=LiveLink(settings)), fault
        store.inspect("A")
        cutter.fault = ""
        assert [why(store, store.inspect("A")) for _ in range(2)] == [["already_sent"]] * 2 and len(cutter.jobs) == 1


def test_a_file_that_was_on_its_way_is_withdrawn_when_it_lands(store, monkeypatch):
    store.hot.rmdir()
    first, begun, go_on, send = store.inspect("A"), threading.Event(), threading.Event(), store.link.send
    store.hot.mkdir()

    def slow(stem, suffix, render, begin):
        return send(stem, suffix, render, lambda *job: (begin(*job), begun.set(), go_on.wait(60)))

    monkeypatch.setattr(store.link, "send", slow)
    monkeypatch.setattr(store.dispatch.delivery.worker, "patience_s", 0)
    sending = store.dispatch.delivery.retry()
    assert begun.wait(60)
    store.open("A")
    go_on.set()
    sending.result(60)
    store.retry()
    assert not store.visible() and why(store, first) == ["inspected_again"]


def test_a_file_on_a_share_that_was_away_is_withdrawn_before_the_new_one_is_sent(store):
    store.inspect("A")
    away = store.hot.rename(store.hot.with_name("away"))
    review.release(store.database, store.inspect("A", ONE_MORE_MARK))
    away.rename(store.hot)
    store.restart()
    assert store.visible() == ["A~2.dxf"] and "DEFECT_3" in read_dxf((store.hot / "A~2.dxf").read_bytes())


@pytest.mark.parametrize("later", [HELD, CUT_OFF])
def test_an_outdated_map_is_never_sent_whatever_became_of_the_later_one(store, later):
    held, delivered = store.inspect("A", HELD), store.inspect("A")
    take(store)
    review.reject(store.database, store.inspect("a", later))
    for change, record in ((review.release, held), (review.redeliver, delivered)):
        with pytest.raises(LadiError, match="inspected again"):
            change(store.database, store.now(record))


@pytest.mark.parametrize("first_map", [HELD, READY])
def test_a_map_is_outdated_by_the_same_hide_in_another_lot_for_good(store, first_map, monkeypatch):
    first = store.inspect("A", first_map, lot="L1")
    if store.visible():
        take(store)
    store.inspect("A", ONE_MORE_MARK, lot="L11")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 48 * 3600)
    with pytest.raises(LadiError, match="inspected again"):
        (review.release if first_map is HELD else review.redeliver)(store.database, store.now(first))


def test_a_mark_is_not_drawn_on_an_outdated_map_where_it_would_reach_nothing(store):
    first, _ = store.inspect("A", HELD), store.inspect("A")
    with pytest.raises(LadiError, match="inspected again"):
        review.edit(store.database, store.now(first), ONE_MORE_MARK)


@pytest.mark.parametrize(("grade", "held"), [(1, True), (9, False)])
def test_a_zone_that_the_operator_made_worse_is_not_undone(store, grade, held):
    regraded = replace(READY, zones=tuple(replace(zone, grade=grade) for zone in READY.zones))
    review.edit(store.database, store.inspect("A"), regraded)
    assert why(store, store.inspect("A")) == ["already_sent"] + ["edited_before"] * held


def test_a_hide_whose_outline_was_trimmed_is_still_known(store):
    trimmed = replace(READY, outline=READY.outline - shapely.box(0, 0, 200, 60))
    review.edit(store.database, store.inspect("A", replace(READY, reasons=HELD.reasons), lot="L1"), trimmed)
    assert why(store, store.inspect("A", lot="L11")) == ["edited_before"]


@pytest.mark.parametrize("fault", ["low disk", "full disk", "crash"])
def test_an_inspection_that_fails_as_it_opens_still_withdraws_the_earlier_map(store, fault, monkeypatch):
    store.hot.rmdir()
    first, second = store.inspect("A"), Record("second", "A")
    owner, step = {"low disk": (store.dispatch, "_check_room"), "full disk": (store.database, "open")}.get(
        fault, (store.dispatch, "_withdraw")
    )
    with monkeypatch.context() as patch, pytest.raises(LadiError):
        patch.setattr(owner, step, Mock(side_effect=LadiError(fault)))
        store.dispatch.open(second, 600)
    if fault == "full disk":
        store.dispatch.fail(second, fault)
    store.hot.mkdir()
    store.restart() if fault == "crash" else store.retry()
    assert not store.visible() and why(store, first) == ["inspected_again"]


def test_the_earlier_map_can_be_released_if_the_later_one_could_not_be_recorded(store, monkeypatch):
    first, second = store.inspect("A"), store.open("A")
    monkeypatch.setattr(store.dispatch.result_writer.image_store, "keep_png", Mock(side_effect=OSError("full")))
    with pytest.raises(OSError, match="full"):
        store.dispatch.deliver(second, HELD, fetch_table)
    store.dispatch.fail(second, "full")
    assert store.send(review.release(store.database, store.now(first))).state == "delivered"


def test_the_same_hide_under_a_new_id_is_held_until_the_table_has_changed(open_store):
    store = open_store(hold_same_hide=True)
    store.inspect("A")
    store.dispatch.fail(store.open("B"), "no frame")
    for hide_id, hide_map in (("C", READY), ("D", TURNED)):
        repeat = store.inspect(hide_id, hide_map)
        assert why(store, repeat) == ["same_hide"] and "before it, A." in repeat.why_held and not repeat.counted
        review.reject(store.database, repeat)
    assert store.inspect("E", MIRRORED).state == "delivered"
    twin = store.send(review.release(store.database, store.inspect("F", MIRRORED)))
    assert twin.counted and store.visible() == ["A.dxf", "E.dxf", "F.dxf"]


def test_a_hide_that_was_rejected_for_its_wrong_id_passes_under_the_right_one(open_store):
    store = open_store(hold_same_hide=True)
    store.dispatch.file(Record("streamed"), READY, fetch_table)
    review.reject(store.database, store.inspect("wrong", HELD))
    assert store.inspect("right").state == "delivered"


def test_a_hide_counts_once_and_waits_in_review_once_however_it_was_laid(store):
    def listed(**flag):
        return [record.capture_id for record in store.database.search(Search(**flag))]

    store.inspect("A")
    take(store)
    *_, last = (store.inspect("A", hide_map) for hide_map in (CUT_OFF, EMPTY_TABLE, TURNED))
    assert listed(counted=True) == listed(needs_review=True) == [last.capture_id]
    store.hot.rmdir()
    twins = [store.inspect("B", hide_map).capture_id for hide_map in (READY, MIRRORED)]
    assert listed(counted=True) == listed(needs_review=True) == [*twins[::-1], last.capture_id]
