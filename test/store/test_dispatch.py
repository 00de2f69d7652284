import hashlib
from dataclasses import replace

import numpy as np
import pytest
import shapely
from export.readers import read_dxf
from export.samples import HELD, IMAGE, OTHER_HIDE, PLACEMENT, READY, fetch_table

from ladi_ros.errors import LadiError
from ladi_ros.hide import Zone
from ladi_ros.store import review
from ladi_ros.store.record import Record


def test_everything_about_a_hide_is_kept(office):
    capture = office.open("A", lot="L", recipe="brown")
    office.dispatch.deliver(replace(capture, calibration="table", recipe_digest="ab"), READY, fetch_table)
    office.dispatch.clerk.shelf.keep_document(b"a recipe")
    office.restart()
    record = office.now(capture)
    assert (record.lot, record.recipe, record.recipe_digest, record.calibration) == ("L", "brown", "ab", "table")
    assert office.states(record) == ["inspecting", "pending", "sending", "delivered"]
    assert office.database.hide_map(record.capture_id) == READY and record.placement == PLACEMENT
    assert np.array_equal(office.dispatch.clerk.shelf.image(record), IMAGE)
    assert (office.store / "documents" / hashlib.sha256(b"a recipe").hexdigest()).read_bytes() == b"a recipe"


@pytest.mark.parametrize("hide_id", ["../../x", "/etc/x", "..", "a\nb", "'; DROP TABLE hides; --", "皮" * 256, "{lot}"])
def test_a_hide_id_is_only_text(office, hide_id, tmp_path):
    assert office.inspect(hide_id).hide_id == hide_id and len(office.visible()) == 1
    assert {path.parent for path in tmp_path.rglob("*.dxf")} == {office.hot, office.output}


def test_an_endless_id_is_refused(office):
    with pytest.raises(LadiError, match="at most 256"):
        office.open("x" * 257)


def test_redelivering_spares_a_later_hide_that_got_the_same_name(office):
    first = office.inspect("A", lot="1")
    (office.hot / "A.dxf").unlink()
    office.inspect("A", OTHER_HIDE, lot="2")
    office.dispatch.send(review.redeliver(office.database, office.now(first)))
    assert "HOLE" not in read_dxf((office.hot / "A.dxf").read_bytes()) and office.visible() == ["A.dxf", "A~2.dxf"]


def test_files_can_be_named_by_lot(open_office):
    office = open_office(file_name="{lot}_{hide_id}")
    office.inspect("7", lot="a/b")
    assert office.visible() == ["a%2Fb_7.dxf"]
    with pytest.raises(LadiError, match="file_name"):
        replace(office.settings, file_name="{hide_id}{hide_id.__class__}")


def test_old_images_are_pruned_but_never_a_held_hides(open_office):
    office = open_office(keep_images=2)
    records = [office.inspect("held", HELD), *(office.inspect(f"h{number}") for number in range(4))]
    assert [office.now(record).has_image for record in records] == [True, False, False, True, True]
    assert len(list((office.store / "images").iterdir())) == len(list(office.output.rglob("*.overlay.png"))) == 3
    assert office.database.hide_map(records[1].capture_id) == READY


def test_too_little_room_fails_a_capture_at_once(open_office):
    office = open_office(min_free_mb=1e12)
    with pytest.raises(LadiError, match="disk of the store .* is full"):
        office.open("A")


def test_a_full_database_fails_the_capture_by_name_and_damages_nothing(office):
    earlier, capture = office.inspect("A"), office.open("B")
    office.database._sql.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
    with pytest.raises(LadiError, match="disk is full"):
        office.dispatch.deliver(capture, replace(READY, zones=READY.zones * 20), fetch_table)
    assert office.dispatch.fail(capture, "full " * 9000) and not office.dispatch.fail(capture, "again")
    with pytest.raises(LadiError, match="ended already"):
        office.dispatch.deliver(capture, OTHER_HIDE, fetch_table)
    office.database._sql.execute("PRAGMA max_page_count = 100000")
    office.dispatch.overdue()
    assert office.states(capture) == ["inspecting", "failed"] and office.now(earlier) == earlier
    assert office.inspect("C").state == "delivered" and office.visible() == ["A.dxf", "C.dxf"]


def test_an_invalid_map_is_refused_before_anything_is_sent(office):
    bow_tie = Zone(shapely.Polygon([(0, 0), (9, 9), (9, 0), (0, 9)]), 1, "ring")
    with pytest.raises(LadiError, match="not a valid polygon"):
        office.inspect("A", replace(READY, zones=(bow_tie,)))
    assert not office.visible()


def test_a_hide_without_a_goal_goes_to_the_cutter_only_when_released(office):
    record, files = office.dispatch.file(Record("c", stamp_ns=12_500_000_000), READY, fetch_table)
    office.restart()
    assert record.state == "filed" and files[-1].name == "frame-12-500000000.dxf" and not office.visible()
    assert office.dispatch.send(review.release(office.database, record)).state == "delivered"


def test_a_store_serves_one_cell_and_is_tidied_at_start(office, open_office):
    with pytest.raises(LadiError, match="another cell"):
        open_office()
    office.inspect("A")
    (partial := office.store / "images" / ".1.partial").touch()
    office.restart()
    assert not partial.exists()


def test_the_cutter_does_not_wait_for_the_picture(office):
    seen = []
    record, files = office.dispatch.deliver(office.open("A"), READY, lambda: seen.extend(office.visible()))
    assert (
        seen == ["A.dxf"]
        and record.state == "delivered"
        and [path.suffix for path in files] == [".dxf", ".json", ".dxf"]
    )


def test_a_hide_left_open_is_overdue_soon_after_the_next_begins(office):
    abandoned, current = office.open("A"), office.open("B")
    assert office.now(abandoned).deadline < office.now(current).deadline - 500
