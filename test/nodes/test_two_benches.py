"""A cutting cell that locates the hides of another cell's store, which saw them at another scale and origin."""

import cv2
import numpy as np
import pytest
import shapely
from builtin_interfaces.msg import Time
from export.readers import good_leather, read_dxf
from ladi_ros.msg import Placement, Reason, TableImage
from ladi_ros.srv import Announce, ChangeHide, Deliver, GetHide

from ladi_ros.ros import images, messages
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.relaying import Laying, photograph, random_laying, traced

ELSEWHERE = Laying(0, (5000, -700))  # the layout table's origin


def test_the_cutting_cell_delivers_the_layout_cells_map(graph, tmp_path):
    rng, hide = np.random.default_rng(0), render_hide(3, (640, 540), 1.0, marks=["ring"] * 3, holes=1)
    laying = random_laying(rng, hide.truth.outline, 4)
    (tmp_path / "table").mkdir()
    cv2.imwrite(str(tmp_path / "table/1.bmp"), photograph(rng, hide, laying.truth(hide.truth), ink=False).image)
    nodes = {
        "cell": {"layout_cell": "/layout"},
        "lighting_control": {"driver": "simulated", "patterns": {"inspect": [100]}},
        "camera/camera_driver": {"driver": "folder", "folder": tmp_path / "table", "allow_repeats": True},
        "preprocessing": {"mm_per_px": 1.0},
        "segmentation": {"recipes": tmp_path / "recipes"},
        "postprocessing": {"suspects": "off"},
    }
    for name, folder in {
        "cutter_interface": tmp_path / "cutting",
        "layout/cutter_interface": tmp_path / "layout",
    }.items():
        nodes[name] = {f"{kind}_folder": folder / kind for kind in ("hot", "store", "output")}
        (folder / "hot").mkdir(parents=True)
    for name, parameters in nodes.items():
        graph.start(name, parameters)
    graph.connect()

    capture = messages.new_capture(Time(sec=1), hide_id="H1", lot="L7", store_only=True)
    graph.call(Announce, "layout/open_hide", capture=capture, time_limit=600.0)
    picture, scale = images.to_message(hide.image, messages.header(capture)), Placement(resolution=0.001)
    graph.publisher(TableImage, "layout/table").publish(TableImage(capture=capture, image=picture, placement=scale))
    stored = messages.hide_map_to_message(traced(rng, ELSEWHERE.truth(hide.truth)), capture)
    stored.reasons = [Reason(code="untaught_ink", text="Look at it.")]
    assert graph.call(Deliver, "layout/deliver", hide_map=stored).outcome.state == "held"

    outcome = graph.inspect(locate=True).outcome
    assert (outcome.state, outcome.capture.hide_id, outcome.reasons[0].code) == ("held", "H1", "stored_held")
    assert graph.call(ChangeHide, "layout/release_hide", capture_id=capture.id, revision=2).hide.state == "stored"

    result = graph.inspect(locate=True)
    assert (result.outcome.state, result.outcome.capture.lot) == ("delivered", "L7")
    (location,) = result.hide_map.location
    assert np.degrees(location.turn) == pytest.approx(laying.turn_deg, abs=0.2)
    assert (location.stored_capture_id, location.stretch) == (capture.id, pytest.approx(0.004, abs=0.001))
    offered = good_leather(read_dxf((tmp_path / "cutting/hot/H1.dxf").read_bytes()))
    marked = shapely.union_all([laying.shape(mark.zone) for mark in hide.truth.marks])
    assert marked.area > 1000 and (offered & marked).area == 0
    there = graph.call(GetHide, "layout/get_hide", capture_id=capture.id).hide
    assert (there.state, there.cutter, there.has_image) == ("located", "maybe_this_map", True)
    assert not list(tmp_path.glob("layout/hot/[!.]*"))

    assert "only one of" in graph.inspect(hide_id="H1", locate=True, store_only=True).outcome.failure.text
