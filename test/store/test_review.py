from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from export.samples import HELD, OTHER_HIDE, READY

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store import review
from ladi_ros.store.database import Conflict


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
    store.dispatch.delivery.retry()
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
    assert (store.visible(), store.now(edited).note) == ([], review.CUTTER_IS_BEHIND)
    store.dispatch.send(review.redeliver(store.database, edited))
    assert store.visible() == ["A.dxf"] and b"HOLE" not in (store.hot / "A.dxf").read_bytes()


def test_an_edit_takes_back_the_file_that_the_cutter_has_not_taken(store):
    edited = review.edit(store.database, store.inspect("A"), replace(READY, holes=()))
    store.restart()
    assert (store.visible(), store.now(edited).state) == ([], "held")
    store.dispatch.send(review.release(store.database, store.now(edited)))
    assert store.visible() == ["A.dxf"] and b"HOLE" not in (store.hot / "A.dxf").read_bytes()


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
    ],
)
def test_what_makes_no_sense_is_refused(store, hide_map, change, complaint):
    record = store.inspect("A", hide_map)
    with pytest.raises(LadiError, match=complaint):
        change(store.database, record)
    assert store.now(record) == record
