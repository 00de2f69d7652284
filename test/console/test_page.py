"""The page in Chromium, against the real nodes."""

import asyncio
import csv
import io
import os
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import ezdxf
import numpy as np
import pytest
import shapely

pytest.importorskip("rclpy", reason="needs ROS 2: run `scripts/env pytest`")

from console.driving import Line, expect, running_console
from ladi_ros.srv import GetHide, ListHides

from ladi_ros import msg
from ladi_ros.console import corrections
from ladi_ros.console.edit_session import EditSession
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.hide import Suspect
from ladi_ros.ros import qos
from ladi_ros.ros.console_client import ConsoleClient
from ladi_ros.ros.messages import hide_map_from_message, hide_map_to_message
from ladi_ros.simulation.relaying import laid_again
from ladi_ros.simulation.scoring import score
from ladi_ros.store.database import Conflict


@pytest.fixture(scope="module")
def line(browser, module_graph, tmp_path_factory):
    line = Line(module_graph, tmp_path_factory.mktemp("line"))
    with running_console(module_graph) as line.address:
        module_graph.wait_for_nodes(line.nodes)
        yield line


@pytest.fixture
def screen(line, open_page):
    return open_page(line.address)


def stored(line, hide_id, **search):
    capture = line.graph.call(ListHides, "list_hides", text=hide_id, **search).hides[0].capture
    return line.graph.call(GetHide, "get_hide", capture_id=capture.id)


def layers(path):
    shapes = {}
    for entity in ezdxf.readfile(path).modelspace():
        points = entity.points() if entity.dxftype() == "POLYLINE" else entity.get_points("xy")
        shapes.setdefault(entity.dxf.layer, []).append(shapely.Polygon([tuple(point)[:2] for point in points]))
    return {layer: shapely.union_all(polygons) for layer, polygons in shapes.items()}


def middle(shape):
    return shape.representative_point().coords


def clean_spot(hide_map):
    circle = shapely.maximum_inscribed_circle(hide_map.usable, 1)
    assert circle.length > 35
    return shapely.Point(circle.coords[0])


def loop(centre, radius):
    return centre.buffer(radius, quad_segs=3).exterior.coords[:-1]


def test_a_scanned_hide_is_inspected_by_the_button_alone(line, screen):
    line.lay()
    expect(screen.button("Inspect")).to_be_enabled()
    screen.page.keyboard.type("misread\nrun-1\n")
    screen.fill("Lot", "lot A")
    screen.press("Inspect")
    screen.sees("Inspecting run-1", "Sent to the cutter", "Grade 1: 4 zones", "1 hole")
    hide = stored(line, "run-1").hide
    screen.sees(f"{hide.usable_area:.2f} m² usable")
    screen.view()
    assert hide.capture.lot == "lot A" and (line.hot_folder / "run-1.dxf").exists()
    assert line.graph.call(ListHides, "list_hides", text="misread").total == 0
    expect(screen.page.get_by_label("Hide id")).to_have_value("")
    expect(screen.page.get_by_label("Hide id")).to_be_focused()
    screen.press("Inspect")  # a second tap
    screen.sees("Scan or type the hide id first", "run-1", "Sent to the cutter")
    assert line.graph.call(ListHides, "list_hides", lot="lot A").total == 1
    screen.page.reload()
    screen.sees("run-1", "Sent to the cutter")
    expect(screen.page.get_by_label("Lot", exact=True)).to_have_value("lot A")


def test_a_hide_is_stored_corrected_and_then_found_without_its_id(line, screen):
    hide = line.lay(seed=11)
    expect(screen.button("Inspect")).to_be_enabled()
    screen.pick("Afterwards", "Store it for later")
    screen.scan("kept-1")
    screen.press("Inspect")
    screen.sees("Stored for later")
    added = clean_spot(hide_map_from_message(stored(line, "kept-1").hide_map))
    screen.open_hide("Review", "kept-1")
    expect(screen.button("Release")).to_have_count(0)
    screen.press("Add a zone", "Grade 2")
    screen.sees("with one finger")
    screen.draw(loop(added, 20))
    screen.sees("Grade 2: 1 zone")
    assert not list(line.hot_folder.glob("kept-1*"))

    moved, laying = laid_again(hide)
    line.show(moved)
    screen.tab("Locate")
    screen.scan("unknown-1")
    screen.press("Find it")
    screen.sees("No hide is stored under the id unknown-1")
    expect(screen.page.get_by_label("Stored id")).to_have_value("")
    screen.press("Review it", "Reject")
    expect(screen.button("Release")).to_have_count(0)
    screen.answer("Reject")
    screen.press("Find it")
    screen.sees("Sent to the cutter", "kept-1", f"Turned {laying.turn_deg:.0f}°", "Rim as stored", "Grade 1: 4 zones")
    screen.view()
    assert layers(line.hot_folder / "kept-1.dxf")["DEFECT_2"].covers(laying.shape(added.buffer(20)))
    line.inspect("after-kept-1")  # or new pages would go on storing


def test_a_held_hide_is_corrected_and_released_and_the_cutter_gets_the_edits(line, screen):
    first = hide_map_from_message(line.inspect("fix-1", held=True).hide_map)
    deleted, regraded, redrawn = (zone.shape for zone in sorted(first.zones, key=lambda z: z.shape.centroid.x)[:3])
    added = clean_spot(first)
    screen.tab("Review")
    screen.sees("reaches the edge of the picture")
    screen.open_hide("Review", "fix-1")

    def edit(zone, tool, drawing=None):
        if zone:
            screen.draw(middle(zone))
        screen.press(*tool)
        if drawing:
            screen.sees("with one finger")
            screen.draw(drawing)
        screen.sees("Tap a zone to change it")

    edit(regraded, ["Delete"])
    screen.press("Undo")
    screen.sees("Edited: undo")
    edit(deleted, ["Delete"])
    edit(regraded, ["Grade 3"])
    edit(redrawn, ["Redraw"], loop(redrawn.centroid, 12))
    edit(None, ["Add a zone", "Grade 2"], loop(added, 25))
    assert not list(line.hot_folder.glob("fix-1*"))
    screen.press("Release")
    screen.sees("that the cell had marked will be offered as good leather")
    screen.answer("Release")
    screen.sees("fix-1: sent to the cutter")

    cut = layers(line.hot_folder / "fix-1.dxf")
    assert cut["DEFECT_2"].contains(added.buffer(24)) and added.buffer(29).contains(cut["DEFECT_2"])
    assert cut["DEFECT_3"].symmetric_difference(regraded).area < 0.05 * regraded.area
    assert (cut["DEFECT_1"] & redrawn.buffer(1)).area == pytest.approx(np.pi * 14**2, rel=0.15)
    assert not cut["DEFECT_1"].intersects(deleted)
    maps = [hide_map_from_message(one) for event in stored(line, "fix-1").events for one in event.hide_map]
    assert maps[0] == first and [len(one.zones) - len(first.zones) for one in maps[1:7]] == [-1, 0, -1, -1, -1, 0]


def test_a_scan_reaches_the_id_from_anywhere_and_presses_nothing(line, screen):
    line.lay()
    hide_id, lot = screen.page.get_by_label("Hide id"), screen.page.get_by_label("Lot", exact=True)
    screen.fill("Lot", "lot S")
    screen.scan("scan-1")
    expect(hide_id).to_have_value("scan-1")
    expect(lot).to_have_value("lot S")
    screen.press("Inspect")
    screen.sees("Sent to the cutter")
    whole = screen.view()[1]
    for focus, text in (
        (screen.button("Zoom in").tap, "scan 2"),
        (hide_id.tap, "3"),
        (screen.button("Inspect").focus, "4"),
    ):
        focus()
        screen.scan(text)
        expect(hide_id).to_have_value(text)
    assert screen.view()[1] == pytest.approx(2 * whole)
    assert line.graph.call(ListHides, "list_hides", lot="lot S").total == 1


def test_undo_goes_one_step_whatever_a_glove_or_a_scanner_does_and_can_be_redone(line, screen):
    first = hide_map_from_message(line.inspect("undo-1", held=True).hide_map)
    screen.open_hide("Review", "undo-1")
    for count, zone in enumerate(first.zones[:3], 1):
        screen.draw(middle(zone.shape))
        screen.press("Grade 2")
        screen.sees(f"Grade 2: {count} zone")
    screen.tap_twice("Undo")
    screen.sees("Grade 2: 2 zones")
    screen.button("Undo").focus()
    screen.scan("next-1")
    screen.sees("Scanned next-1")
    screen.press("Redo")
    screen.sees("Edited: redo", "Grade 2: 3 zones")
    expect(screen.button("Redo")).to_be_disabled()
    assert [event.note for event in stored(line, "undo-1").events[5:]] == ["edited: undo", "edited: redo"]
    screen.tab("Run")
    expect(screen.page.get_by_label("Hide id")).to_have_value("next-1")


def test_every_screen_says_that_a_correction_was_not_sent_and_reject_promises_nothing_false(line, screen):
    line.lay()
    screen.fill("Hide id", "late-1")
    screen.press("Inspect")
    screen.sees("Inspecting late-1", "Sent to the cutter")
    (line.hot_folder / "late-1.dxf").unlink()  # as the cutter would
    first = hide_map_from_message(stored(line, "late-1").hide_map)
    screen.press("Open")
    expect(screen.button("Back")).to_be_visible()
    screen.draw(middle(first.zones[0].shape))
    screen.press("Grade 2")
    screen.sees("Grade 2: 1 zone")
    screen.tab("Run")
    screen.sees("Review it", "Correction not sent")
    for tab in ("History", "Review"):
        screen.tab(tab)
        expect(screen.rows().filter(has_text="late-1")).to_contain_text("Correction not sent")
    screen.open_hide("Review", "late-1")
    screen.press("Drop the correction")
    screen.answer("Drop the correction")
    screen.sees("late-1: sent to the cutter")
    expect(screen.rows().filter(has_text="late-1")).to_have_count(0)
    assert hide_map_from_message(stored(line, "late-1").hide_map) == first

    line.graph.inspect(hide_id="late-1")
    screen.open_hide("Review", "late-1")
    screen.press("Reject")
    screen.sees("The cutter may have an earlier map of this hide, and could cut it")
    expect(screen.text("It will not be cut")).to_have_count(0)


def test_suspects_are_looked_at_in_turn_and_one_tap_settles_each(line, screen):
    result = line.inspect("odd-1", held=True)
    found = hide_map_from_message(result.hide_map)
    x, y = clean_spot(found).coords[0]
    suspects = tuple(Suspect(shapely.box(x + 12 * n, y, x + 12 * n + 4, y + 4), 5.0 - n) for n in range(3))
    late = line.graph.publisher(msg.HideMap, "suspects", qos.EVENTS)
    late.publish(hide_map_to_message(replace(found, suspects=suspects), result.outcome.capture))
    screen.open_hide("Review", "odd-1")
    whole = screen.view()[1]
    screen.press("3 suspects")
    line.graph.wait(lambda: screen.view()[1] >= 1.99 * whole, "a close look")
    for decision, left in (("Dismiss", "2 unmarked suspects"), ("Make a zone", "1 unmarked suspect")):
        screen.press(decision)
        screen.sees(left)
    screen.press("Skip")
    expect(screen.button("1 suspect")).to_be_visible()
    hide = stored(line, "odd-1")
    decided = hide_map_from_message(hide.hide_map)
    assert [round(one.score) for one in decided.suspects] == [3]
    assert [decided.usable.intersects(one.shape) for one in suspects] == [True, False, True]
    assert [event.note for event in hide.events[-2:]] == ["edited: suspect dismissed", "edited: suspect made a zone"]
    screen.press("Undo")
    expect(screen.button("2 suspects")).to_be_visible()
    assert [round(one.score) for one in stored(line, "odd-1").hide_map.suspects] == [4, 3]


def test_two_fingers_zoom_without_drawing_and_a_reason_shows_its_place(line, screen):
    first = hide_map_from_message(line.inspect("look-1", held=True).hide_map)
    screen.open_hide("Review", "look-1")
    expect(screen.button("Release")).to_be_visible()
    expect(screen.page.locator(".decisions .primary")).to_have_count(0)
    screen.press("Add a zone")
    screen.sees("with one finger")
    spot = clean_spot(first).coords
    (centre,), (_, whole) = screen.on_screen(spot), screen.view()
    screen.touch(*([centre + (side * apart, 0) for apart in (30, 50, 70, 90)] for side in (-1, 1)))
    assert screen.view()[1] == pytest.approx(3 * whole, rel=0.05)
    assert screen.on_screen(spot)[0] == pytest.approx(centre, abs=3)
    screen.press("Cancel")
    screen.sees("Tap a zone")
    (before,) = screen.on_screen(spot)
    screen.touch([(300, 300), (330, 320), (360, 340)])
    assert screen.on_screen(spot)[0] - before == pytest.approx((60, 40), abs=1)

    screen.press("Whole hide")
    assert screen.view()[1] == pytest.approx(whole)
    screen.press("Zoom in")
    assert screen.view()[1] == pytest.approx(2 * whole)
    screen.press("Show me")
    box = screen.page.locator("canvas:visible").bounding_box()
    target = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    line.graph.wait(lambda: np.allclose(screen.on_screen([first.reasons[0].at]), target, atol=2), seconds=30)
    line.inspect("LOOK-1", lot="L")  # moved to the middle, as the reason asks
    screen.sees("has been inspected again since")
    expect(screen.button("Release")).to_have_count(0)
    screen.press("Reject")
    screen.answer("Reject")
    screen.sees("look-1: rejected")
    rejected = stored(line, "look-1", states=["rejected"])
    assert hide_map_from_message(rejected.hide_map).zones == first.zones
    assert len(list(line.hot_folder.glob("LOOK-1*"))) == 1


def test_two_pages_neither_undo_each_others_edits_nor_release_twice(line, open_page):
    first = hide_map_from_message(line.inspect("both-1", held=True).hide_map)
    one, other = screens = [open_page(line.address) for _ in range(2)]
    for screen in screens:
        screen.open_hide("Review", "both-1")
    one.draw(middle(first.zones[0].shape))
    one.press("Grade 2")
    other.sees("changed on another screen", "Grade 2: 1 zone")
    one.press("Release")
    one.sees("Release both-1?")
    other.draw(middle(first.zones[1].shape))
    other.press("Grade 3")
    other.sees("Grade 3: 1 zone")
    one.answer("Release")  # of zones that this page had not shown
    one.sees("changed elsewhere, so nothing was done", "Grade 3: 1 zone")
    expect(one.button("Undo")).to_be_disabled()
    assert stored(line, "both-1").hide.state == "held"

    for screen in screens:
        screen.press("Release")
        screen.sees("Release both-1?")
    one.answer("Release")
    one.sees("both-1: sent to the cutter")
    assert {"DEFECT_2", "DEFECT_3"} <= set(layers(line.hot_folder / "both-1.dxf"))
    (line.hot_folder / "both-1.dxf").unlink()  # as the cutter would
    other.answer("Release")
    other.sees("changed elsewhere, so nothing was done", "Sent to the cutter")

    other.draw(middle(first.zones[2].shape))
    other.press("Grade 2")
    other.sees("The cutter has the earlier zones")
    assert not list(line.hot_folder.glob("both-1*"))
    other.press("Send again")
    other.answer("Send again")
    other.sees("both-1: sent to the cutter")
    (again,) = line.hot_folder.glob("both-1*")
    assert layers(again)["DEFECT_2"].contains(first.zones[2].shape.representative_point())


def test_an_edit_from_a_page_that_has_not_heard_of_another_is_refused(line):
    capture_id = line.inspect("stale-1", held=True).outcome.capture.id
    cell = ConsoleClient(line.graph)
    line.graph.wait(lambda: cell.health.is_alive("cutter_interface"))
    one, other = (EditSession(cell, cell.details(capture_id)) for _ in range(2))
    zone = one.hide_map.zones[0]
    with ThreadPoolExecutor() as thread:  # Playwright has this thread's event loop
        thread.submit(asyncio.run, one.edit(partial(corrections.regrade, zone=zone, grade=2), "")).result()
        with pytest.raises(Conflict):
            thread.submit(asyncio.run, other.edit(partial(corrections.delete, zone=zone), "")).result()
    assert cell.details(capture_id).hide_map == one.hide_map and not other.can_undo


def test_a_recipe_is_taught_by_touch_and_used_at_once(line, screen):
    hide = line.lay()
    truth = hide.truth
    pens = sorted({mark.pen for mark in truth.marks})
    assert pens == [1, 2]
    screen.tab("Teach")
    screen.press("Take a picture")
    screen.sees("Still to paint: Table, Leather, Pen 1")
    expect(screen.button("Try it")).to_be_disabled()
    screen.draw([(30, 30), (60, 30), (90, 30)])
    screen.press("Leather")
    screen.sees("on clean leather")
    screen.draw(loop(clean_spot(truth.hide_map()), 15))
    for pen, brush in zip(pens, ["Pen 1", "Add a pen"], strict=True):
        screen.press(brush)
        expect(screen.button(f"Pen {pen}")).to_have_attribute("aria-pressed", "true")
        stroke = shapely.LineString(next(mark for mark in truth.marks if mark.pen == pen).strokes[0])
        screen.draw([stroke.interpolate(share, normalized=True).coords[0] for share in np.linspace(0, 0.7, 14)])
    screen.page.reload()
    screen.tab("Teach")
    screen.press("Add a pen")
    expect(screen.button("Pen 3")).to_have_attribute("aria-pressed", "true")
    screen.draw([stroke.interpolate(share, normalized=True).coords[0] for share in np.linspace(0.4, 1, 14)])
    screen.sees("trace along")
    screen.press("Try it")
    screen.sees("Pen 2 and Pen 3 have the same ink")
    screen.press("Undo")
    screen.press("Try it")
    screen.sees("Found 4 zones and 1 hole")
    screen.press("Add a pen")
    expect(screen.button("Pen 4")).to_be_visible()
    screen.in_full_view("Check that every mark has its zone")
    screen.fill("Recipe name", "../brown")
    screen.press("Save the recipe")
    screen.sees("cannot name a recipe")
    screen.fill("Recipe name", "brown <b>calf")
    screen.press("Save the recipe")
    screen.sees("Run now uses brown <b>calf")
    looks = screen.page.locator(".notice").evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)")
    good = screen.page.locator(".notice.good")
    assert looks.count(good.evaluate("one => getComputedStyle(one).backgroundColor")) == 1  # errors may still show
    assert good.locator(".q-icon").inner_text() == "check_circle"
    screen.press("Save the recipe")
    screen.sees("There is a recipe of this name already")
    screen.answer("Go back")

    another = line.lay(seed=5, look=hide.look)
    screen.page.reload()
    expect(screen.button("Inspect")).to_be_enabled()
    screen.fill("Hide id", "taught-1")
    screen.press("Inspect")
    screen.sees("Inspecting taught-1", "Sent to the cutter")
    found = stored(line, "taught-1")
    assert found.hide.capture.recipe == "brown <b>calf"
    graded = score(hide_map_from_message(found.hide_map), another.truth)
    assert not (graded.lost or graded.wrong_pen or graded.false_zones)
    assert {"DEFECT_1", "DEFECT_2"} <= set(layers(line.hot_folder / "taught-1.dxf"))


def test_history_finds_hides_and_gives_reports_in_which_text_stays_text(line, screen):
    name, lot = "<img src=x onerror=alert(1)>`${alert(2)}`{{7*7}}</script>", '=1+1"<i>é'
    line.inspect(name, held=True, lot=lot.upper())
    usable = line.inspect(name, lot=lot).hide_map.usable_area
    line.inspect("plain-1", held=True, lot=lot)
    screen.page.reload()
    screen.tab("History")
    screen.fill("Whole lot name", lot)
    screen.sees(f"2 hides · {usable:.1f} m² passed · 1 hold", "Holds, by hour")
    with screen.page.expect_download() as download:
        screen.press("Table of this lot (CSV)")
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    assert [(row["hide_id"], row["lot"]) for row in rows] == [(name, "'" + lot), ("plain-1", "'" + lot)]

    screen.pick("Status", "Held")
    expect(screen.rows().locator(".name")).to_have_text(["plain-1", name])
    screen.pick("Status", "Any")
    screen.fill("From", str(date.today() + timedelta(1)))
    screen.sees("No hide matches")
    screen.fill("From", str(date.today() - timedelta(1)))
    screen.fill("To", str(date.today()))
    screen.fill("Part of an id", "<IMG")
    expect(screen.rows().locator(".name")).to_have_text([name, name])
    screen.rows().first.tap()
    screen.press("Report")
    sheet = screen.page.frame_locator("iframe")
    expect(sheet.get_by_role("heading", level=1)).to_have_text(f"Hide {name}")
    expect(sheet.get_by_role("row", name="Usable")).to_contain_text(f"{usable:.3f}")
    assert sheet.get_by_role("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    with screen.page.expect_download() as download:
        screen.press("Save")
    assert f"{usable:.3f}" in download.value.path().read_text(encoding="utf-8")
    assert screen.page.locator("img").count() == 0


def test_a_device_fault_is_named_and_never_leaves_the_last_result_showing(line, screen):
    line.lay()
    screen.fill("Hide id", "fault-1")
    (line.folder / "table" / "table.bmp").unlink()
    screen.press("Inspect")
    screen.sees("No result for fault-1", "Put that right, then inspect the hide again")
    expect(screen.page.locator(".faults")).to_contain_text("Camera: there are no pictures")
    expect(screen.text("Sent to the cutter")).to_have_count(0)
    line.lay()
    screen.press("Inspect")
    screen.sees("Sent to the cutter", "Cell ready")


@contextmanager
def tcp_link(line, port, ready_from):
    def restart(**link):
        line.graph.kill("cutter_interface")
        line.graph.start("cutter_interface", line.nodes["cutter_interface"] | link)
        line.graph.wait_for_nodes(["cutter_interface"])

    restart(link="tcp", host="127.0.0.1", port=port, ready_from=ready_from)
    try:
        yield
    finally:
        restart()


def test_a_cutter_that_cannot_say_it_is_ready_waits_for_the_operator(line, screen):
    with socket.create_server(("127.0.0.1", 0)) as cutter, tcp_link(line, cutter.getsockname()[1], "operator"):
        line.inspect("live-1")
        screen.open_hide("Review", "live-1")
        screen.sees("Waiting for the cutter")
        expect(screen.button("Add a zone")).to_have_count(0)
        assert not select.select([cutter], [], [], 0)[0]
        screen.press("Send to the cutter")
        screen.answer("Send to the cutter")
        cutter.settimeout(60)
        with cutter.accept()[0] as connection, connection.makefile("rb") as job:
            assert b"DEFECT_1" in job.read()
        screen.sees("live-1: sent to the cutter")


def test_a_job_of_unknown_fate_is_confirmed_and_not_sent_again(line, screen):
    with SimulatedCutter() as cutter, tcp_link(line, cutter.port, "cutter"):
        cutter.fault = "drop_in_job"
        line.lay()
        line.graph.inspect(hide_id="lost-1")
        screen.tab("Review")
        screen.sees("may or may not have this hide")
        cutter.fault = ""
        screen.open_hide("Review", "lost-1")
        screen.press("The cutter has it")
        screen.answer("The cutter has it")
        screen.sees("lost-1: sent to the cutter")
        assert cutter.jobs == []


def test_a_node_that_restarts_or_a_cell_that_dies_ends_the_inspection_in_plain_words(line, screen):
    line.lay()
    for hide_id, node, words in (
        ("gone-1", "camera/camera_driver", re.compile("Camera (restarted|stopped.*). Inspect the hide again")),
        ("gone-2", "cell", "The cell went away during the inspection"),
    ):
        os.mkfifo(blocker := line.folder / "table" / f"{hide_id}.png")  # the camera waits for this picture
        screen.fill("Hide id", hide_id)
        screen.press("Inspect")
        expect(screen.page.locator(".stages .now")).to_have_text("Taking the picture")
        blocker.unlink()
        for name in {node, "camera/camera_driver"}:
            line.graph.restart(name)
        screen.sees(words)
    screen.tab("History")
    expect(screen.rows().first).to_contain_text("The cell stopped during the inspection")


def test_the_page_says_when_the_cell_goes_away_and_recovers(line, screen):
    line.inspect("away-1", held=True)
    screen.tab("History")
    expect(screen.rows().first).to_contain_text("away-1")
    screen.tab("Run")
    with line.graph.hanging("camera/camera_driver"):
        screen.fill("Hide id", "away-2")
        screen.press("Inspect")
        screen.sees("Inspecting away-2")
        screen.press("Stop")
        screen.sees("You stopped it")
        screen.scan("away-3")
        expect(screen.page.get_by_label("Hide id")).to_have_value("away-3")
        screen.scan("away-2")
        screen.press("Inspect")
        expect(screen.page.locator(".stages .now")).to_have_text("Taking the picture")
        for name in line.nodes:
            line.graph.kill(name)
    screen.sees("The cell is not answering", "The cell went away during the inspection")
    expect(screen.button("Inspect")).to_be_disabled()
    screen.tab("Review")
    screen.rows().filter(has_text="away-1").tap()
    screen.sees("Cutter link: not answering")
    screen.tab("History")
    screen.fill("Part of an id", "nothing like it")
    screen.sees("Waiting for the store")
    expect(screen.rows()).to_have_count(0)

    for name in line.nodes:
        line.graph.restart(name)
    expect(screen.page.locator(".lamp")).to_have_text("Cell ready")
    screen.open_hide("Review", "away-1")
    screen.press("Release")
    screen.answer("Release")
    screen.sees("away-1: sent to the cutter")
    line.lay()
    screen.tab("Run")
    screen.press("Inspect")
    screen.sees("Inspecting away-2", "m² usable")
    assert stored(line, "away-2").hide.state == "delivered"
