import hashlib
import time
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


def test_everything_about_a_hide_is_kept(store):
    capture = store.open("A", lot="L", recipe="brown")
    store.dispatch.deliver(replace(capture, calibration="table", recipe_digest="ab"), READY, fetch_table)
    store.dispatch.result_writer.image_store.keep_document(b"a recipe")
    store.restart()
    record = store.now(capture)
    assert (record.lot, record.recipe, record.recipe_digest, record.calibration) == ("L", "brown", "ab", "table")
    assert store.states(record) == ["inspecting", "pending", "sending", "delivered"]
    assert store.database.hide_map(record.capture_id) == READY and record.placement == PLACEMENT
    assert np.array_equal(store.dispatch.result_writer.image_store.image(record), IMAGE)
    assert (store.store / "documents" / hashlib.sha256(b"a recipe").hexdigest()).read_bytes() == b"a recipe"


@pytest.mark.parametrize("hide_id", ["../../x", "/etc/x", "..", "a\nb", "'; DROP TABLE hides; --", "皮" * 256, "{lot}"])
def test_a_hide_id_is_only_text(store, hide_id, tmp_path):
    assert store.inspect(hide_id).hide_id == hide_id and len(store.visible()) == 1
    assert {path.parent for path in tmp_path.rglob("*.dxf")} == {store.hot, store.output}


@pytest.mark.parametrize("field", ["hide_id", "lot", "recipe"])
def test_an_endless_text_is_refused_and_not_stored_whole(store, field):
    capture = Record("c", **{field: "x" * 10**6})
    with pytest.raises(LadiError, match="at most 256") as refusal:
        store.dispatch.open(capture, 600)
    store.dispatch.fail(capture, f"{refusal.value} {'x' * 10**6}")
    store.restart()
    assert store.now(capture).state == "failed" and (store.store / "hides.sqlite3").stat().st_size < 200_000


def test_redelivering_spares_a_later_hide_that_got_the_same_name(store):
    first = store.inspect("A", lot="1")
    (store.hot / "A.dxf").unlink()
    store.inspect("A", OTHER_HIDE, lot="2")
    store.send(review.redeliver(store.database, store.now(first)))
    assert "HOLE" not in read_dxf((store.hot / "A.dxf").read_bytes()) and store.visible() == ["A.dxf", "A~2.dxf"]


def test_files_can_be_named_by_lot(open_store):
    store = open_store(file_name="{lot}_{hide_id}")
    store.inspect("7", lot="a/b")
    assert store.visible() == ["a%2Fb_7.dxf"]
    with pytest.raises(LadiError, match="file_name"):
        replace(store.settings, file_name="{hide_id}{hide_id.__class__}")


def test_old_images_are_pruned_but_never_a_held_hides(open_store):
    store = open_store(keep_images=2)
    records = [store.inspect("held", HELD), *(store.inspect(f"h{number}") for number in range(4))]
    assert [store.now(record).has_image for record in records] == [True, False, False, True, True]
    assert len(list(store.store.glob("images/*"))) / 2 == len(list(store.output.rglob("*.overlay.png"))) == 3
    assert store.database.hide_map(records[1].capture_id) == READY


def test_too_little_room_fails_a_capture_at_once(open_store):
    store = open_store(min_free_mb=1e12)
    with pytest.raises(LadiError, match="disk of the store .* is full"):
        store.open("A")


def test_a_full_database_fails_the_capture_by_name_and_damages_nothing(store):
    earlier, capture = store.inspect("A"), store.open("B")
    store.database._sql.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
    with pytest.raises(LadiError, match="disk is full"):
        store.dispatch.deliver(capture, replace(READY, zones=READY.zones * 20), fetch_table)
    assert store.dispatch.fail(capture, "full " * 9000) and not store.dispatch.fail(capture, "again")
    with pytest.raises(LadiError, match="ended already"):
        store.dispatch.deliver(capture, OTHER_HIDE, fetch_table)
    store.database._sql.execute("PRAGMA max_page_count = 100000")
    store.dispatch.overdue()
    assert store.states(capture) == ["inspecting", "failed"] and store.now(earlier) == earlier
    assert store.inspect("C").state == "delivered" and store.visible() == ["A.dxf", "C.dxf"]


def test_an_invalid_map_is_refused_before_anything_is_sent(store):
    bow_tie = Zone(shapely.Polygon([(0, 0), (9, 9), (9, 0), (0, 9)]), 1, "ring")
    with pytest.raises(LadiError, match="not a valid polygon"):
        store.inspect("A", replace(READY, zones=(bow_tie,)))
    assert not store.visible()


def test_a_hide_without_a_goal_goes_to_the_cutter_only_when_released(store):
    record, files = store.dispatch.file(Record("c", stamp_ns=12_500_000_000), READY, fetch_table)
    store.restart()
    assert record.state == "filed" and files[-1].name == "frame-12-500000000.dxf" and not store.visible()
    assert store.send(review.release(store.database, record)).state == "delivered"


def test_a_store_serves_one_cell_and_is_tidied_at_start(store, open_store):
    with pytest.raises(LadiError, match="another cell"):
        open_store()
    store.inspect("A")
    (partial := store.store / "images" / ".1.partial").touch()
    store.restart()
    assert not partial.exists()


def test_the_cutter_does_not_wait_for_the_picture(store):
    seen = []
    record, files = store.dispatch.deliver(store.open("A"), READY, lambda: seen.extend(store.visible()))
    assert (
        seen == ["A.dxf"]
        and record.state == "delivered"
        and [path.suffix for path in files] == [".dxf", ".json", ".dxf"]
    )


@pytest.mark.parametrize("step_s", [-3600, 3600])
def test_time_limits_go_by_the_steady_clock(store, step_s, monkeypatch):
    abandoned, current = store.open("A"), store.open("B")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + step_s)
    for passed_s, overdue in ((0, []), (10, [abandoned]), (700, [abandoned, current])):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda now=time.monotonic, passed_s=passed_s: now() + passed_s)
            assert store.dispatch.overdue() == list(map(store.now, overdue))


def test_with_no_images_kept_no_overlay_stays_and_old_results_go_too(open_store):
    store = open_store(keep_images=0, keep_results=2)
    records = [store.inspect("held", HELD), *(store.inspect(f"h{number}") for number in range(4))]
    files = sorted(path.name for path in store.output.rglob("*.*"))
    assert files == ["h2.dxf", "h2.json", "h3.dxf", "h3.json", "held.dxf", "held.json", "held.overlay.png"]
    assert store.database.hide_map(records[1].capture_id) == READY


def test_a_stream_of_held_frames_does_not_fill_the_disk(open_store):
    store = open_store(keep_images=1, keep_results=2)
    for number in range(4):
        store.dispatch.file(Record(str(number), stamp_ns=number), HELD, fetch_table)
    store.dispatch.result_writer.finish()
    assert len(list(store.store.glob("images/*"))) == 2 and len(list(store.output.rglob("*.json"))) == 2
