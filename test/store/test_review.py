from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import shapely
from export.samples import HELD, OTHER_HIDE, READY, fetch_table, random_map

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import read_json
from ladi_ros.hide import HideMap, Reason, Suspect, Zone
from ladi_ros.store import review
from ladi_ros.store.database import Conflict
from ladi_ros.store.record import Search


def test_an_edit_keeps_the_first_result_and_cannot_lift_a_hold(store):
    record = review.edit(store.database, store.inspect("A", HELD), OTHER_HIDE, "by Line 2")
    maps = [event.hide_map for event in store.database.events(record.capture_id) if event.hide_map]
    assert maps == [HELD, replace(OTHER_HIDE, reasons=HELD.reasons)]
    assert (record.state, record.usable_mm2, record.note) == ("held", OTHER_HIDE.outline.area, "edited: by Line 2")


def test_of_many_who_release_at_once_one_succeeds(store):
    seen = store.inspect("A", HELD)
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(review.release, store.database, seen) for _ in range(8)]
    assert sum(isinstance(attempt.exception(), Conflict) for attempt in attempts) == 7
    store.retry()
    assert store.visible() == ["A.dxf"]


def test_nobody_releases_or_overwrites_an_edit_that_they_have_not_seen(store):
    seen = store.inspect("A", HELD)
    review.edit(store.database, seen, OTHER_HIDE)
    with pytest.raises(Conflict):
        review.release(store.database, seen)
    with pytest.raises(Conflict):
        review.edit(store.database, seen, READY)


def test_a_delivered_hide_goes_again_only_on_request(store):
    delivered = store.inspect("A")
    (store.hot / "A.dxf").unlink()
    edited = review.edit(store.database, delivered, replace(READY, holes=()))
    store.restart()
    assert (store.visible(), store.now(edited).standing) == ([], "correction not sent")
    assert store.database.search(Search(needs_review=True)) == [store.now(edited)]
    store.send(review.redeliver(store.database, edited))
    assert store.visible() == ["A.dxf"] and b"HOLE" not in (store.hot / "A.dxf").read_bytes()
    assert store.now(edited).cutter == "this_map" and not store.database.search(Search(needs_review=True))


def test_an_edit_that_is_taken_back_leaves_the_cutter_with_the_right_map(store):
    delivered = store.inspect("A")
    store.take()
    edited = review.edit(store.database, delivered, replace(READY, holes=()))
    assert (edited.cutter, review.edit(store.database, edited, READY).cutter) == ("earlier_map", "this_map")


def test_an_edit_takes_back_the_file_that_the_cutter_has_not_taken(store):
    edited = review.edit(store.database, store.inspect("A"), replace(READY, holes=()))
    store.restart()
    assert (store.visible(), store.now(edited).state) == ([], "held")
    store.send(review.release(store.database, store.now(edited)))
    assert store.visible() == ["A~2.dxf"] and b"HOLE" not in (store.hot / "A~2.dxf").read_bytes()


@pytest.mark.parametrize("rejected", [False, True])
def test_a_file_on_a_share_that_is_away_is_taken_back_when_that_returns(store, rejected):
    edited = review.edit(store.database, store.inspect("A"), replace(READY, holes=()))
    away = store.hot.rename(store.hot.with_name("away"))
    pending = review.redeliver(store.database, edited)
    if rejected:
        review.reject(store.database, pending)
    store.restart()
    away.rename(store.hot)
    store.restart()
    assert [b"HOLE" in (store.hot / name).read_bytes() for name in store.visible()] == [False] * (not rejected)


def test_a_rejected_hides_results_move_to_held(store):
    store.hot.rmdir()
    store.dispatch.result_writer.refile_later(review.reject(store.database, store.inspect("A")))
    store.hot.mkdir()
    store.restart()
    assert [path.parent.name for path in store.output.rglob("*.dxf")] == ["held"] and not store.visible()


@pytest.mark.parametrize(
    ("hide_map", "change", "complaint"),
    [
        (READY, review.release, "is delivered"),
        (READY, review.reject, "is delivered"),
        (HELD, review.redeliver, "is held"),
        (HELD, review.confirm, "never sent"),
        (HELD, lambda database, seen: review.edit(database, seen, HideMap(None)), "no outline"),
        (HideMap(None, reasons=(Reason("no_hide", "The table is empty."),)), review.release, "no outline"),
        (replace(READY, reasons=(Reason("off_table", "Move it."),)), review.release, "in doubt"),
    ],
)
def test_what_makes_no_sense_is_refused(store, hide_map, change, complaint):
    record = store.inspect("A", hide_map)
    with pytest.raises(LadiError, match=complaint):
        change(store.database, record)
    assert store.now(record) == record


def with_zones(shapes):
    return replace(READY, zones=tuple(Zone(shape, 1, "operator") for shape in shapes))


def lattice(count):
    places = [20 + 250 * number / count for number in range(count)]
    return with_zones([shapely.box(*box) for at in places for box in ((at, 0, at + 0.3, 300), (0, at, 300, at + 0.3))])


@pytest.mark.parametrize(
    ("edited", "complaint"),
    [
        (lattice(200), "cross each other too often"),
        (with_zones([shapely.box(0, 0, 1e30, 1e30)]), "over 500 mm from the hide"),
        (with_zones([shapely.box(0, 0, float("inf"), 5)]), "over 500 mm from the hide"),
        (replace(READY, outline=shapely.box(50, 50, 50.2, 50.2)), "less than a tenth"),
        (with_zones([shapely.box(0, 0, 1, 1)] * 600), "at most 500 shapes"),
        (with_zones([shapely.box(0, 0, 200, 200).segmentize(0.01)]), "50000 corners"),
    ],
)
def test_an_edit_past_the_limits_is_refused_before_any_area_is_worked_out(store, edited, complaint, monkeypatch):
    record = store.inspect("A", HELD)
    monkeypatch.setattr(HideMap, "areas", None)
    with pytest.raises(LadiError, match=complaint):
        review.edit(store.database, record, edited)


@pytest.mark.parametrize("seed", range(3))
def test_the_limits_leave_room_for_much_work_on_a_busy_map(store, seed):
    busy = replace(random_map(seed), reasons=HELD.reasons)
    edited = replace(busy, zones=busy.zones + lattice(20).zones)
    assert review.edit(store.database, store.inspect("A", busy), edited).revision == 3


SUSPECTS = (Suspect(shapely.box(40, 100, 44, 104), 3.0), Suspect(shapely.box(40, 130, 44, 134), 2.0))


@pytest.mark.parametrize("early", [False, True])
def test_suspects_are_kept_and_dismissed_without_touching_the_cutters_file(store, early):
    capture = store.open("A")
    if early:
        store.dispatch.add_suspects(capture.capture_id, SUSPECTS)
    seen, files = store.dispatch.deliver(capture, READY, fetch_table)
    job, drawing = files[0].read_bytes(), files[-1].stat().st_ino
    store.dispatch.add_suspects(capture.capture_id, SUSPECTS)
    store.dispatch.result_writer.finish()
    assert read_json(store.output / "A.json").suspects == SUSPECTS and files[-1].stat().st_ino == drawing
    unaware = review.edit(store.database, seen, READY)
    assert store.database.hide_map(seen.capture_id).suspects == SUSPECTS
    review.edit(store.database, unaware, replace(READY, suspects=(replace(SUSPECTS[0], score=0.0),)))
    store.restart()
    assert store.database.hide_map(seen.capture_id) == replace(READY, suspects=SUSPECTS[1:])
    assert (store.now(seen).standing, store.now(seen).cutter, files[0].read_bytes()) == ("delivered", "this_map", job)
