"""The cutter interface alone, with this test in the place of the other nodes."""

import csv
import io
import os
import socket
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from export.readers import good_leather, read_dxf
from export.samples import HELD, IMAGE, PLACEMENT, READY
from visualization_msgs.msg import MarkerArray

from ladi_ros import msg, srv
from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError
from ladi_ros.hide import Zone
from ladi_ros.ros import images, messages, qos


class Cell:
    def __init__(self, graph, folder, **parameters):
        self.graph, self.hot, self.output = graph, folder / "hot", folder / "out"
        self.hot.mkdir(exist_ok=True)
        folders = {"store_folder": folder / "store", "output_folder": self.output, "hot_folder": self.hot}
        graph.start(
            "cutter_interface",
            folders | {"retry_period_s": 0.1, "min_free_mb": 1, "hold_same_hide": False} | parameters,
        )
        self.outcomes = graph.listen(msg.Outcome, "outcome")
        self.changes = graph.listen(msg.HideRecord, "hide_changes")
        self.tables = graph.publisher(msg.TableImage, "table")
        self.maps = graph.publisher(msg.HideMap, "hide_map", qos.EVENTS)
        self.failures = graph.publisher(msg.Failure, "failure", qos.EVENTS)

    def open(self, hide_id, time_limit=600.0, **fields):
        capture = messages.new_capture(Time(sec=5), hide_id=hide_id, **fields)
        self.graph.call(srv.Announce, "open_hide", capture=capture, time_limit=time_limit)
        return capture

    def see(self, capture, hide_map):
        image = images.to_message(IMAGE, messages.header(capture))
        self.tables.publish(
            msg.TableImage(capture=capture, image=image, placement=messages.placement_to_message(PLACEMENT))
        )
        self.maps.publish(message := messages.hide_map_to_message(hide_map, capture))
        return message

    def inspect(self, hide_id, hide_map, **fields):
        message = self.see(self.open(hide_id, **fields), hide_map)
        return self.graph.call(srv.Deliver, "deliver", hide_map=message).outcome

    def outcomes_of(self, capture):
        return self.graph.wait(lambda: [one for one in self.outcomes if one.capture.id == capture.id], "an outcome")

    def get(self, capture):
        return self.graph.call(srv.GetHide, "get_hide", capture_id=capture.id)

    def change(self, service, hide):
        return self.graph.call(srv.ChangeHide, service, capture_id=hide.capture.id, revision=hide.revision).hide


@pytest.fixture(scope="module")
def cell(module_graph, tmp_path_factory):
    return Cell(module_graph, tmp_path_factory.mktemp("cell"))


def test_a_ready_hide_is_delivered_once(cell):
    message = cell.see(cell.open("../A 1", lot="L"), READY)
    outcome = cell.graph.call(srv.Deliver, "deliver", hide_map=message).outcome
    assert outcome.state == "delivered" and all(Path(file).is_file() for file in outcome.files)
    assert Path(outcome.files[0]).parent == cell.hot and len(outcome.files) == 4
    assert good_leather(read_dxf(Path(outcome.files[0]).read_bytes())).hausdorff_distance(READY.usable) < 0.3
    with pytest.raises(LadiError, match="ended already"):
        cell.graph.call(srv.Deliver, "deliver", hide_map=message)
    assert [event.state for event in cell.get(outcome.capture).events] == [
        "inspecting",
        "pending",
        "sending",
        "delivered",
    ]
    assert len(cell.outcomes_of(outcome.capture)) == 1


def test_without_a_goal_nothing_reaches_the_cutter_and_nothing_is_overwritten(cell):
    before, files = set(cell.hot.iterdir()), []
    for hide_map, state in [(READY, "filed"), (READY, "filed"), (HELD, "held")]:
        message = cell.see(capture := messages.new_capture(Time(sec=7)), hide_map)
        (outcome,) = cell.outcomes_of(capture)
        assert outcome.state == state
        files.append(Path(outcome.files[-1]).relative_to(cell.output))
    assert list(map(str, files)) == ["frame-7-000000000.dxf", "frame-7-000000000~2.dxf", "held/frame-7-000000000~3.dxf"]
    message.capture.id = "never opened"
    with pytest.raises(LadiError, match="no capture"):
        cell.graph.call(srv.Deliver, "deliver", hide_map=message)
    assert set(cell.hot.iterdir()) == before


def test_the_first_failure_counts_and_a_late_map_is_refused(cell):
    capture = cell.open("F")
    for text in ("no frame", "timed out"):
        cell.failures.publish(msg.Failure(capture=capture, stage="camera", code="error", text=text))
    cell.outcomes_of(capture)
    with pytest.raises(LadiError, match="No frame"):
        cell.graph.call(srv.Deliver, "deliver", hide_map=cell.see(capture, READY))
    (abandoned,) = cell.outcomes_of(cell.open("G", time_limit=0.1))
    assert abandoned.failure.code == "timeout"
    assert [(one.state, one.failure.text) for one in cell.outcomes_of(capture)] == [("failed", "no frame")]
    assert not (cell.hot / "F.dxf").exists()


def test_a_held_hide_is_edited_and_released_by_one_of_two_pages(cell):
    outcome = cell.inspect("B", HELD)
    assert outcome.state == "held" and outcome.reasons[0].code == "untaught_ink" and not (cell.hot / "B.dxf").exists()
    seen = cell.get(outcome.capture).hide
    scar = Zone(shapely.box(140, 240, 160, 260), 1, "operator")
    edit = {"capture_id": outcome.capture.id, "revision": seen.revision}
    edit["hide_map"] = messages.hide_map_to_message(replace(READY, zones=(*READY.zones, scar)), outcome.capture)
    edited = cell.graph.call(srv.EditHide, "edit_hide", **edit).hide
    assert edited.state == "held"
    other_page = cell.graph.node.create_client(srv.EditHide, "edit_hide")
    cell.graph.wait(other_page.service_is_ready)
    stale = cell.graph.result(other_page.call_async(srv.EditHide.Request(**edit)))
    assert stale.conflict and stale.hide.revision == edited.revision

    delivered = cell.change("release_hide", edited)
    with pytest.raises(LadiError, match="changed meanwhile"):
        cell.change("release_hide", edited)
    assert delivered.state == "delivered" and delivered.was_held
    assert (good_leather(read_dxf((cell.hot / "B.dxf").read_bytes())) & scar.shape).area == 0
    maps = [hide_map for event in cell.get(outcome.capture).events for hide_map in event.hide_map]
    assert [(len(one.defects), len(one.reasons)) for one in maps] == [(2, 1), (3, 1), (3, 0)]
    cell.graph.wait(lambda: (cell.output / "B.dxf").exists() and not (cell.output / "held/B.dxf").exists())
    cell.graph.wait(lambda: delivered in cell.changes)

    (cell.hot / "B.dxf").unlink()
    assert cell.change("redeliver_hide", delivered).state == "delivered" and (cell.hot / "B.dxf").exists()


def test_search_pictures_and_reports(cell):
    ready, held = (cell.inspect(name, hide_map, lot="Los 9") for name, hide_map in [("Süd-1", READY), ("Süd-2", HELD)])
    cell.change("reject_hide", cell.get(held.capture).hide)

    def found(**query):
        return [hide.capture.hide_id for hide in cell.graph.call(srv.ListHides, "list_hides", **query).hides]

    assert found(text="SÜD") == found(lot="Los 9") == ["Süd-2", "Süd-1"]
    assert found(states=["rejected"]) == ["Süd-2"] and found(until=Time(sec=1000)) == []

    def picture(kind):
        answer = cell.graph.call(srv.GetHideImage, "get_hide_image", capture_id=ready.capture.id, kind=kind)
        assert (answer.width, answer.height, answer.placement.resolution) == (400, 300, 0.001)
        return cv2.imdecode(np.frombuffer(answer.image.data, np.uint8), cv2.IMREAD_COLOR).astype(int)

    assert (picture("png") == IMAGE).all()
    assert abs(picture("jpeg") - IMAGE).max() < 40 < abs(picture("overlay") - IMAGE).max()
    assert (
        "Hide Süd-1"
        in bytes(cell.graph.call(srv.GetReport, "get_report", capture_id=ready.capture.id).content).decode()
    )
    table = bytes(cell.graph.call(srv.GetReport, "get_report", lot="Los 9").content).decode("utf-8-sig")
    assert [row["state"] for row in csv.DictReader(io.StringIO(table))] == ["delivered", "rejected"]


def test_an_mes_that_comes_and_goes_reads_every_change_once(cell):
    def read(after, **options):
        return cell.graph.call(srv.GetHideChanges, "get_hide_changes", after=after, **options)

    start = read(2**64 - 1)
    held = cell.inspect("M", HELD, lot="L")
    first = read(start.latest, limit=1)
    cell.change("release_hide", cell.get(held.capture).hide)
    cell.graph.restart("cutter_interface")
    cell.graph.connect()
    rest = read(first.events[-1].sequence, with_maps=True)
    assert [
        (one.capture.hide_id, one.kind, one.cutter, len(one.hide_map)) for one in (*first.events, *rest.events)
    ] == [
        ("M", "opened", "nothing", 0),
        ("M", "held", "nothing", 1),
        ("M", "released", "nothing", 1),
        ("M", "sending", "maybe_this_map", 0),
        ("M", "delivered", "this_map", 0),
    ]
    assert (start.events, rest.history, rest.latest) == ([], start.history, rest.events[-1].sequence)


def test_the_final_map_and_markers_are_latched_and_follow_the_hide(cell):
    held = cell.inspect("P", HELD)
    maps = cell.graph.listen(msg.HideMap, "final_map", qos.LATCHED)
    markers = cell.graph.listen(MarkerArray, "final_markers", qos.LATCHED)

    def shows(hide_id, zones, reasons):
        def seen():
            lines = sum(marker.ns.startswith("grade") for marker in markers[-1].markers)
            return maps[-1].capture.hide_id, len(maps[-1].defects), lines, [why.code for why in maps[-1].reasons]

        cell.graph.wait(lambda: maps and markers and seen() == (hide_id, zones, zones, reasons))

    shows("P", 2, ["untaught_ink"])
    edit = {"capture_id": held.capture.id, "revision": cell.get(held.capture).hide.revision}
    edit["hide_map"] = messages.hide_map_to_message(replace(READY, zones=READY.zones[:1]), held.capture)
    edited = cell.graph.call(srv.EditHide, "edit_hide", **edit).hide
    shows("P", 1, ["untaught_ink"])
    cell.change("reject_hide", edited)
    shows("P", 1, ["untaught_ink", "rejected"])
    capture = cell.open("Q")
    shows("Q", 0, ["not_inspected"])
    cell.graph.call(srv.Deliver, "deliver", hide_map=cell.see(capture, READY))
    shows("Q", 2, [])


def test_maps_whose_pictures_are_gone_do_not_each_wait_and_a_goal_goes_first(cell):
    goal = cell.see(cell.open("first"), READY)
    late = [messages.new_capture(Time(sec=100 + number)) for number in range(30)]
    for capture in late:
        cell.maps.publish(messages.hide_map_to_message(READY, capture))
    for number in range(5):
        cell.outcomes_of(cell.see(messages.new_capture(Time(sec=200 + number)), READY).capture)  # not 30 × 5 s later
    assert cell.graph.call(srv.Deliver, "deliver", hide_map=goal).outcome.files[2].endswith("first.overlay.png")
    assert [cell.outcomes_of(capture)[0].state for capture in late] == ["filed"] * 30


def test_a_hanging_share_is_named_while_the_services_answer(cell):
    diagnostics = cell.graph.listen(DiagnosticArray, "/diagnostics")
    cell.inspect("out", READY)
    staged = HotFolder(cell.hot, f"{socket.gethostname()}:{cell.hot.with_name('store')}").staged
    os.mkfifo(staged)  # opening it blocks, as on a share whose server has gone
    stuck = cell.inspect("stuck", READY)
    cell.graph.wait(lambda: "does not answer" in diagnostics[-1].status[0].message)
    again = cell.inspect("out", READY)
    assert (stuck.state, cell.change("reject_hide", cell.get(again.capture).hide).state) == ("pending", "rejected")
    assert cell.graph.call(srv.ListHides, "list_hides", states=["pending"]).total == 1
    with os.fdopen(os.open(staged, os.O_RDONLY | os.O_NONBLOCK)):
        staged.unlink()
    cell.graph.wait(lambda: (cell.hot / "stuck.dxf").exists() and not (cell.hot / "out.dxf").exists())


def test_a_hide_fails_once_its_cell_has_been_restarted(cell):
    states = cell.graph.publisher(msg.CellState, "state", qos.LATCHED)
    capture = cell.open("orphan")
    states.publish(msg.CellState(state="busy", capture=capture))
    cell.graph.connect()
    assert cell.get(capture).hide.state == "inspecting"
    states.publish(msg.CellState(state="not_ready"))
    assert "the cell stopped" in cell.outcomes_of(capture)[0].failure.text


def test_over_tcp_a_pending_hide_outlasts_a_crash_and_an_unconfirmed_one_is_held(graph, tmp_path):
    with SimulatedCutter() as cutter:
        cell = Cell(graph, tmp_path, link="tcp", host="127.0.0.1", port=cutter.port, ready_from="cutter")
        diagnostics = graph.listen(DiagnosticArray, "/diagnostics")
        cutter.fault = "no_receipt"
        lost = cell.inspect("lost", READY)
        assert (lost.state, lost.reasons[0].code) == ("held", "unconfirmed")
        cutter.stop()
        waiting = cell.inspect("waiting", READY)
        assert waiting.state == "pending"
        graph.wait(lambda: any("refused" in one.status[0].message for one in diagnostics), "the link's fault")
        graph.kill("cutter_interface")
        cutter.fault = ""
        cutter.start()
        graph.restart("cutter_interface")
        graph.wait(lambda: len(cutter.jobs) > 1)
        assert [name for name, _ in cutter.jobs] == ["lost.dxf", "waiting.dxf"]


def test_a_hot_folder_that_would_show_every_result_is_refused(graph, tmp_path):
    folders = {"store_folder": tmp_path / "store", "output_folder": tmp_path, "hot_folder": tmp_path}
    assert "output_folder must lie outside hot_folder" in graph.refusal("cutter_interface", folders)


def test_a_mistyped_hot_folder_is_refused_and_not_made(graph, tmp_path):
    folders = {"store_folder": tmp_path / "store", "output_folder": tmp_path / "out", "hot_folder": tmp_path / "cuter"}
    assert "cuter does not exist; make it, or mount its share" in graph.refusal("cutter_interface", folders)
    assert not any(folder.exists() for folder in folders.values())
