"""Hides that are stored on one table, and located on that or another."""

import json
import shutil
from dataclasses import replace

import pytest
import shapely
from export.readers import good_leather, read_dxf
from export.samples import HELD, fetch_table
from locating.test_locating import TURNED, free_spot, seen, skin, trace
from store.fixture import StoreFixture
from store.test_reinspection import why

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason, Zone
from ladi_ros.locating.stored_map import StoredMap
from ladi_ros.simulation.relaying import Laying
from ladi_ros.store import finding, review
from ladi_ros.store.database import Conflict
from ladi_ros.store.record import Search
from ladi_ros.store.report import hide_sheet

STORED, WIPED, OTHER = trace(skin()), seen(ink=False), trace(skin(1))
DOUBTFUL = replace(STORED, reasons=HELD.reasons)


@pytest.fixture(params=["one cell", "two cells"])
def benches(request, open_store, tmp_path):
    """The layout cell and the cutting cell."""
    layout = open_store(hold_same_hide=True)
    if request.param == "one cell":
        yield layout, layout
    else:
        (tmp_path / "cutting").mkdir()
        yield layout, (cutting := StoreFixture(tmp_path / "cutting", hold_same_hide=True))
        cutting.dispatch.close()


def keep(store, hide_id, hide_map=STORED, lot="L"):
    return store.inspect(hide_id, hide_map, store_only=True, lot=lot)


def locate(layout, cutting, hide_id, now=WIPED, cell="/cutting", max_stretch_mm=15):
    """As the node `cell` does it."""
    capture = cutting.open(hide_id, locate=True)
    found = finding.find(layout.database, capture, now, cell, max_stretch_mm)
    if found.stored:
        capture = replace(capture, hide_id=found.stored.hide_id, lot=found.stored.lot)
    record, _ = cutting.dispatch.deliver(capture, found.hide_map, fetch_table)
    cutting.dispatch.result_writer.finish()
    return cutting.now(record)


def with_scar(hide_map):
    return replace(hide_map, zones=(*hide_map.zones, Zone(free_spot(20), 3, "operator")))


@pytest.mark.parametrize("named", ["h1", ""])
def test_the_reviewed_map_is_delivered_where_the_hide_now_lies(benches, named):
    layout, cutting = benches
    stored, _ = keep(layout, "H1"), keep(layout, "H2", OTHER)
    review.edit(layout.database, stored, with_scar(STORED))
    layout.retry()
    assert stored.state == "stored" and not layout.visible() and (layout.output / "H1.dxf").exists()

    located = locate(layout, cutting, named)
    assert (located.state, located.hide_id, located.lot, cutting.visible()) == ("delivered", "H1", "L", ["H1.dxf"])
    cut = read_dxf((cutting.hot / "H1.dxf").read_bytes())
    assert shapely.hausdorff_distance(cut["DEFECT_3"][0], TURNED.shape(free_spot(20))) < 1
    assert all((good_leather(cut) & TURNED.shape(mark.zone)).area < 1 for mark in skin().marks)

    location = cutting.database.hide_map(located.capture_id).location
    assert location.stored_capture_id == stored.capture_id
    assert location.turn_deg == pytest.approx(TURNED.turn_deg, abs=0.05)
    assert location.shift_mm == pytest.approx(TURNED.shift_mm, abs=0.5)
    assert json.loads((cutting.output / f"{located.stem}.json").read_text())["located"]["turn_deg"] == location.turn_deg
    assert f"turned {location.turn_deg:.2f}°" in hide_sheet(cutting.database, located.capture_id).content.decode()
    assert layout.kinds(stored) == ["opened", "stored", "edited", "located"]
    assert layout.now(stored).has_image and located.has_image
    for store in benches:
        assert store.database.count(Search(hide_id="H1", counted=True)) == 1
        assert not store.database.count(Search(needs_review=True))


@pytest.mark.parametrize("named", ["H1", ""])
def test_a_held_or_rejected_hide_is_never_delivered(benches, named):
    layout, cutting = benches
    stored = keep(layout, "H1", DOUBTFUL)

    def refusal():
        record = locate(layout, cutting, named)
        with pytest.raises(LadiError, match="lacks its stored zones"):
            review.release(cutting.database, record)
        return record.hide_id, record.counted, why(cutting, record)

    assert refusal() == ("H1", False, ["stored_held"])
    stored = review.release(layout.database, layout.now(stored))
    layout.retry()
    assert stored.state == "stored"
    review.reject(layout.database, stored)
    assert refusal() == ("H1", False, ["stored_rejected"])
    assert not layout.visible() and not cutting.visible()


@pytest.mark.parametrize("named", ["H1", ""])
def test_a_stored_hide_that_was_rejected_under_another_id_is_held(benches, named):
    layout, cutting = benches
    keep(layout, "H1"), keep(layout, "H2", OTHER)
    review.reject(layout.database, layout.inspect("X", DOUBTFUL))
    assert "doubted_since" in why(cutting, locate(layout, cutting, named))
    assert locate(layout, cutting, "H2", OTHER).state == "delivered"


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (replace(WIPED, reasons=(Reason("species_mismatch", ""),)), ["held_before"]),
        (
            replace(WIPED, reasons=(Reason("blurred", ""),), zones=(Zone(TURNED.shape(free_spot(20)), 1, "ring"),)),
            ["held_before"],
        ),
        (replace(WIPED, reasons=(Reason("blurred", ""),)), []),
    ],
)
def test_laying_a_hide_again_mends_the_picture_but_not_the_leather(benches, first, then):
    layout, cutting = benches
    keep(layout, "H1")
    assert locate(layout, cutting, "H1", first).state == "held"
    again = locate(layout, cutting, "H1", seen(Laying(100, (1500, 200)), ink=False))
    assert [reason.code for reason in cutting.database.hide_map(again.capture_id).reasons] == then


def test_a_hide_whose_locate_goal_failed_can_still_be_rejected(open_store):
    stored = keep(store := open_store(), "H1")
    finding.find(store.database, capture := store.open("H1", locate=True), WIPED, "/cutting", 15)
    with pytest.raises(LadiError, match="under way"):
        review.reject(store.database, store.now(stored))
    store.dispatch.fail(capture, "cancelled")
    review.reject(store.database, store.now(stored))
    assert why(store, locate(store, store, "H1")) == ["stored_rejected"]


def test_what_is_not_found_cannot_be_released_and_the_stored_hide_stays(benches):
    layout, cutting = benches
    stored, flipped = keep(layout, "H1"), seen(Laying(30, (2000, 0), flipped=True))
    tries = [("H1", OTHER, "other_hide"), ("", OTHER, "unknown_hide"), ("H9", WIPED, "not_stored")]
    for hide_id, now, code in [*tries, ("H1", flipped, "flipped")]:
        assert why(cutting, record := locate(layout, cutting, hide_id, now)) == [code]
        with pytest.raises(LadiError, match="was not found"):
            review.release(cutting.database, record)
    review.reject(cutting.database, record)  # this says nothing against the hide
    assert layout.now(stored) == stored
    assert locate(layout, cutting, "H1").state == "delivered"


def test_a_map_that_was_not_carried_over_is_held(store):
    assert why(store, store.inspect("H1", WIPED, locate=True)) == ["not_located"]


def test_a_stretched_hide_is_laid_again_but_a_rejected_one_stays_held(benches):
    layout, cutting = benches
    keep(layout, "H1"), keep(layout, "H2", OTHER)
    assert why(cutting, locate(layout, cutting, "H1", max_stretch_mm=0)) == ["stretched"]
    assert locate(layout, cutting, "H1").state == "delivered"
    review.reject(cutting.database, locate(layout, cutting, "H2", trace(skin(1), seed=1), max_stretch_mm=0))
    for named in ("", "H2"):
        assert why(cutting, locate(layout, cutting, named, OTHER)) == ["rejected_before"]
    assert cutting.visible() == ["H1.dxf"]


@pytest.mark.parametrize("named", ["H1", ""])
def test_a_hide_that_is_moved_once_more_has_its_job_taken_back(benches, named):
    layout, cutting = benches
    keep(layout, "H1")
    locate(layout, cutting, "H1")
    again = locate(layout, cutting, named, seen(Laying(10, (50, 50)), ink=False))
    assert why(cutting, again) == ["already_sent"] and not cutting.visible()
    assert cutting.send(review.release(cutting.database, again)).state == "delivered"
    assert len(cutting.database.hide_map(again.capture_id).zones) == len(STORED.zones)


def test_a_located_hide_is_closed_to_changes_that_would_not_reach_the_cutter(benches):
    layout, cutting = benches
    stored = keep(layout, "H1")
    locate(layout, cutting, "H1")
    for change in (review.reject, review.release, review.redeliver, lambda *both: review.edit(*both, STORED)):
        with pytest.raises(LadiError, match="is located"):
            change(layout.database, layout.now(stored))
    assert why(cutting, locate(layout, cutting, "H1", cell="/third"))[0] == "located_elsewhere"
    assert why(layout, keep(layout, "H1")) == ["already_sent"]


def test_an_edit_that_comes_while_the_hide_is_being_found_stops_the_goal(store, monkeypatch):
    stored, carried_to = keep(store, "H1"), StoredMap.carried_to

    def edited_meanwhile(*args, **options):
        review.edit(store.database, stored, with_scar(STORED))
        return carried_to(*args, **options)

    monkeypatch.setattr(StoredMap, "carried_to", edited_meanwhile)
    with pytest.raises(Conflict):
        locate(store, store, "H1")


def test_only_the_latest_inspection_is_located(benches):
    layout, cutting = benches
    first = keep(layout, "H1")
    layout.dispatch.fail(layout.open("H1", store_only=True), "the camera is lost")
    assert why(layout, first) == ["inspected_again"]
    assert why(cutting, locate(layout, cutting, "H1")) == ["stored_held"]
    keep(layout, "H1", with_scar(STORED))
    located = locate(layout, cutting, "")
    assert located.state == "delivered" and 3 in cutting.database.hide_map(located.capture_id).areas.by_grade


def test_one_id_in_two_lots_is_told_apart_by_shape_and_twins_need_their_ids(store):
    keep(store, "H1", lot="A"), keep(store, "H1", OTHER, lot="B"), keep(store, "twin")
    assert why(store, locate(store, store, "")) == ["several_hides"]
    assert (locate(store, store, "H1").lot, locate(store, store, "twin").state) == ("A", "delivered")


def test_leather_that_review_cut_from_the_outline_stays_given_up(store):
    corner = shapely.Point(STORED.outline.exterior.coords[0]).buffer(60)
    review.edit(store.database, keep(store, "H1"), replace(STORED, outline=STORED.outline - corner))
    located = locate(store, store, "H1")
    usable = store.database.hide_map(located.capture_id).usable
    assert located.state == "delivered" and (usable & TURNED.shape(corner & STORED.outline)).area < 1


def test_a_stored_hide_keeps_its_picture_until_well_after_it_is_located(open_store):
    store = open_store(keep_images=2)
    stored = keep(store, "H1")
    for number in range(3):
        store.inspect(f"other-{number}", HideMap(shapely.box(0, 0, 200 + 20 * number, 200)))
    located = locate(store, store, "H1")
    assert [one.number for one in store.database.search(Search()) if one.has_image] == [located.number, stored.number]


@pytest.mark.parametrize("laid", [False, True])
def test_a_restored_backup_holds_its_stored_hides(store, laid):
    stored = keep(store, "H1")
    if laid:
        locate(store, store, "H1", replace(WIPED, reasons=HELD.reasons))
    store.dispatch.close()
    shutil.copytree(store.store.rename(store.store.with_name("backup")), store.store)
    store.restart()
    assert why(store, stored) == ["restored"] and why(store, locate(store, store, "H1")) == ["stored_held"]


def test_totals_count_each_hide_once_and_only_what_passed(store):
    keep(store, "H1"), review.reject(store.database, keep(store, "H2", replace(OTHER, reasons=HELD.reasons)))
    located = locate(store, store, "H1")
    totals = store.database.totals(Search())
    assert [sum(getattr(one, name) for one in totals) for name in ("hides", "holds")] == [2, 1]
    assert sum(one.passed_mm2 for one in totals) == located.usable_mm2
    assert totals[-1].start <= located.time < totals[-1].start + 900
