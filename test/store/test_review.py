from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from export.samples import HELD, OTHER_HIDE, READY

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason
from ladi_ros.store import review
from ladi_ros.store.database import Conflict


def test_an_edit_keeps_the_first_result_and_cannot_lift_a_hold(office):
    record = review.edit(office.database, office.inspect("A", HELD), OTHER_HIDE, "by Line 2")
    maps = [event.hide_map for event in office.database.events(record.capture_id) if event.hide_map]
    assert maps == [HELD, replace(OTHER_HIDE, reasons=HELD.reasons)]
    assert (record.state, record.usable_mm2, record.note) == ("held", OTHER_HIDE.outline.area, "edited: by Line 2")


def test_of_many_who_release_at_once_one_succeeds(office):
    seen = office.inspect("A", HELD)
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(review.release, office.database, seen) for _ in range(8)]
    assert sum(isinstance(attempt.exception(), Conflict) for attempt in attempts) == 7
    office.dispatch.courier.retry()
    assert office.visible() == ["A.dxf"]


def test_nobody_releases_or_overwrites_an_edit_that_they_have_not_seen(office):
    seen = office.inspect("A", HELD)
    review.edit(office.database, seen, OTHER_HIDE)
    with pytest.raises(Conflict):
        review.release(office.database, seen)
    with pytest.raises(Conflict):
        review.edit(office.database, seen, READY)


def test_a_delivered_hide_goes_again_only_on_request(office):
    delivered = office.inspect("A")
    (office.hot / "A.dxf").unlink()
    edited = review.edit(office.database, delivered, replace(READY, holes=()))
    office.restart()
    assert (office.visible(), office.now(edited).note) == ([], review.CUTTER_IS_BEHIND)
    office.dispatch.send(review.redeliver(office.database, edited))
    assert office.visible() == ["A.dxf"] and b"HOLE" not in (office.hot / "A.dxf").read_bytes()


def test_an_edit_takes_back_the_file_that_the_cutter_has_not_taken(office):
    edited = review.edit(office.database, office.inspect("A"), replace(READY, holes=()))
    office.restart()
    assert (office.visible(), office.now(edited).state) == ([], "held")
    office.dispatch.send(review.release(office.database, office.now(edited)))
    assert office.visible() == ["A.dxf"] and b"HOLE" not in (office.hot / "A.dxf").read_bytes()


@pytest.mark.parametrize("rejected", [False, True])
def test_a_file_on_a_share_that_is_away_is_taken_back_when_that_returns(office, rejected):
    edited = review.edit(office.database, office.inspect("A"), replace(READY, holes=()))
    away = office.hot.rename(office.hot.with_name("away"))
    pending = review.redeliver(office.database, edited)
    if rejected:
        review.reject(office.database, pending)
    office.restart()
    away.rename(office.hot)
    office.restart()
    assert [b"HOLE" in (office.hot / name).read_bytes() for name in office.visible()] == [False] * (not rejected)


def test_a_rejected_hides_results_move_to_held(office):
    office.hot.rmdir()
    office.dispatch.clerk.refile_later(review.reject(office.database, office.inspect("A")))
    office.hot.mkdir()
    office.restart()
    assert [path.parent.name for path in office.output.rglob("*.dxf")] == ["held"] and not office.visible()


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
def test_what_makes_no_sense_is_refused(office, hide_map, change, complaint):
    record = office.inspect("A", hide_map)
    with pytest.raises(LadiError, match=complaint):
        change(office.database, record)
    assert office.now(record) == record
