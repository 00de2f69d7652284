"""What the node does about suspects."""

import threading
from dataclasses import replace

import pytest
import rclpy
import shapely
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from ladi_ros.msg import ClassMask, HideMap, TableImage
from rclpy.signals import SignalHandlerOptions

from ladi_ros import inspection
from ladi_ros.errors import LadiError
from ladi_ros.nodes import postprocessing
from ladi_ros.ros import images, messages, qos
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS

SMOOTH = replace(LOOKS["camel-on-black"], grain=0.02, grain_mm=0.4, creases=0, wrinkles=0, glare=0)


@pytest.fixture(scope="module")
def hide():
    return render_hide(1, (1100, 900), 0.4, SMOOTH, marks=["ring"], holes=0, blemishes=4)


@pytest.fixture(scope="module")
def frame(hide):
    """Makes the table image and the classes of a new capture."""
    mask = inspection.segment(hide.image, hide.placement).mask

    def make(hide_id):
        capture = messages.new_capture(Time(), hide_id=hide_id)
        header, placement = messages.header(capture), messages.placement_to_message(hide.placement)
        table = TableImage(capture=capture, placement=placement, image=images.to_message(hide.image, header))
        return table, ClassMask(capture=capture, image=images.to_message(mask, header))

    return make


@pytest.mark.parametrize("mode", ["zone", "hold"])
def test_the_first_map_gives_suspects_up_or_is_held_for_them(graph, hide, frame, mode):
    graph.start("postprocessing", {"suspects": mode})
    maps, (table, classes) = graph.listen(HideMap, "hide_map"), frame("H1")
    graph.publisher(TableImage, "table", qos.FRAMES).publish(table)
    graph.publisher(ClassMask, "classes", qos.FRAMES).publish(classes)
    found = messages.hide_map_from_message(graph.wait(lambda: maps)[0])
    suspects = [suspect.shape for suspect in found.suspects]
    assert any(shapely.intersects(own.shape, suspects).any() for own in hide.truth.blemishes)
    assert set(shapely.intersects(found.usable, suspects)) == {mode == "hold"}
    assert {reason.code for reason in found.reasons} == ({"suspect"} if mode == "hold" else set())


def test_a_goals_search_gives_way_last_and_every_dropped_one_is_told(graph, frame, monkeypatch, capfd):
    """In this process, so that the first search can be kept running, and then fail."""
    begun, go_on = threading.Event(), threading.Event()

    def search(hide_map, *_):
        if begun.is_set():
            return hide_map
        begun.set()
        go_on.wait(120)
        raise LadiError("out of memory")

    monkeypatch.setattr(postprocessing, "second_look", search)
    rclpy.init(args=[], domain_id=graph.processes.domain, signal_handler_options=SignalHandlerOptions.NO)
    node = postprocessing.Postprocessing()
    try:
        node.join_roll_calls()
        shown, diagnostics = graph.listen(HideMap, "suspects"), graph.listen(DiagnosticArray, "/diagnostics")
        graph.wait(lambda: node.publish_diagnostics() or (diagnostics and node._suspects.get_subscription_count()))
        frames = [frame(hide_id) for hide_id in ("H1", "H2", "", "H3", "H4", "")]
        for table, classes in frames:
            node._map(table, classes)
            graph.wait(begun.is_set)
        go_on.set()
        graph.wait(lambda: len(shown) == 2)
        assert [one.capture.hide_id for one in shown] == ["H3", "H4"]
        graph.wait(lambda: node.publish_diagnostics() or "suspects: 4," in diagnostics[-1].status[0].message)
        assert diagnostics[-1].status[0].level == DiagnosticStatus.WARN
    finally:
        go_on.set()
        node.close()
        node.destroy_node()
        rclpy.shutdown()
    log = capfd.readouterr().err
    for name in ("hide H1", "hide H2", frames[2][0].capture.id, frames[5][0].capture.id):
        assert f"{name} was not searched" in log
